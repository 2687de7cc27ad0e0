"""What a search by shape looks for."""

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.index.vectors import Ranking, Vectors, best, within_reach

_ROUNDING = 1e-5  # bounds float32's error in a square of about 1 that is worked out from a dot product


class Point:
    """The sketches nearest to one vector."""

    def __init__(self, point: Floats) -> None:
        self.point = point  # (dimensions,), float32
        self._base = 1 + float(point @ point)

    def squares(self, values: Floats, scale: Floats | float = 1.0) -> Floats:
        """Squared distances, quickly and roughly, to vectors `values * scale` of length 1. `values` is (n, dimensions)."""
        return self._base - 2 * scale * (values @ self.point)

    def distances(self, values: Floats) -> Floats:
        """Exact distances. Each depends on its own row alone, so identical sketches tie."""
        difference = values - self.point
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", difference, difference)))

    def nearest(self, among: Vectors, k: int) -> Ranking:
        if len(among.ids) > 4 * k:
            among = among.take(within_reach(self.squares(among.values), k, _ROUNDING * self._base))
        return best(among.ids, self.distances(among.values), k)
