"""What a search by shape looks for."""

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.index.vectors import Ranking, Vectors, best, within_reach


class Point:
    """The sketches nearest to one vector."""

    euclidean = True  # whether a small change of a vector is known to change its distance by no more
    rounding = 1e-5  # bounds float32's error in `squares`, for a point of length 1
    spread = 0.0  # how far, squared, good results may lie from `modes`, beyond their own distance

    def __init__(self, point: Floats) -> None:
        self.point = point  # (dimensions,), float32
        self.modes = point[None]  # (modes, dimensions): where in the index to look
        self._base = 1 + float(point.dot(point))

    def squares(self, values: Floats, scale: Floats | None = None) -> Floats:
        """Squared distances, quickly and roughly, to (n, dimensions) vectors whose length times `scale` is 1."""
        products: Floats = values.dot(self.point * -2)
        if scale is not None:
            products *= scale
        products += self._base
        return products

    def distances(self, values: Floats) -> Floats:
        """Exact distances. Each depends on its own row alone, so identical sketches tie."""
        difference = values - self.point
        return np.asarray(np.sqrt(np.add.reduce(difference * difference, axis=1)))

    def nearest(self, among: Vectors, k: int) -> Ranking:
        if len(among.ids) > 4 * k:
            among = among.take(within_reach(self.squares(among.values), k, self.rounding * self._base))
        return best(among.ids, self.distances(among.values), k)
