"""What a search by shape looks for."""

from functools import cached_property

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.index.codes import Codes, rounded
from sketchsql.index.vectors import Ranking, Vectors, best, within_reach


class Point:
    """The sketches nearest to one vector."""

    rounding = 1e-5  # bounds float32's error in `squares`, for a point of length 1
    spread = 0.0  # how far, squared, good results may lie from `modes`, beyond their own distance

    def __init__(self, point: Floats) -> None:
        self.point = point  # (dimensions,), float32
        self._base = 1 + float(point.dot(point))

    def squares(self, values: Floats) -> Floats:
        """Squared distances, quickly and roughly, to (n, dimensions) unit vectors."""
        products: Floats = values.dot(self.point * -2)
        products += self._base
        return products

    @cached_property
    def codes(self) -> Codes:
        """The directions that `squares_at` measures from."""
        return rounded(self.point[None])

    @property
    def modes(self) -> Codes:
        """The directions in which to look in the index."""
        return self.codes

    def squares_at(self, apart: Floats) -> Floats:
        """Rough squared distances from (codes, n) of `codes.apart`. Any length of the point gives the order of 1."""
        return np.asarray(apart[0] * 2)

    def code_error(self) -> float:
        """The most by which the root of one of `squares_at` can be out."""
        unit, rough = (one / (np.linalg.norm(one) or 1) for one in (self.point.astype(float), self.codes[0]))
        return float(np.linalg.norm(unit - rough))

    def distances(self, values: Floats) -> Floats:
        """Exact distances. Each depends on its own row alone, so identical sketches tie."""
        difference = values - self.point
        return np.asarray(np.sqrt(np.add.reduce(difference * difference, axis=1)))

    def nearest(self, among: Vectors, k: int) -> Ranking:
        if len(among.ids) > 4 * k:
            among = among.take(within_reach(self.squares(among.values), k, self.rounding * self._base))
        return best(among.ids, self.distances(among.values), k)
