"""Derivations that store one vector for each sketch."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from sketchsql.errors import DamageError, SketchError
from sketchsql.index.vectors import Vectors
from sketchsql.store.derived.derivation import CLOSE, Derivation
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks


class VectorDerivation(Derivation):
    """A row is an id and a blob."""

    dimensions: int
    dtype: np.dtype[Any] = np.dtype("<f4")
    tolerance = CLOSE  # in each dimension

    @abstractmethod
    def describe(self, inks: Inks) -> np.ndarray:
        """(sketches, dimensions)"""

    def compute(self, inks: Inks) -> list[Row]:
        values = self.describe(inks).astype(self.dtype)
        if not np.isfinite(values).all():
            raise SketchError(f"the ink's {self.name} is not finite")
        return list(zip(inks.ids, map(np.ndarray.tobytes, values), strict=True))

    def verify(self, stored: Row, computed: Row) -> bool:
        try:
            found, wanted = self.vectors([stored, computed]).values.astype(float)
        except DamageError:
            return False
        return bool((np.abs(found - wanted) <= self.tolerance).all())

    def vectors(self, rows: Sequence[Row]) -> Vectors:
        """Rows as arrays."""
        try:
            values = np.frombuffer(b"".join([row[1] for row in rows]), self.dtype).reshape(len(rows), self.dimensions)
        except TypeError, ValueError:
            raise DamageError("a stored vector has the wrong size") from None
        if self.dtype.kind == "f" and not (np.abs(values) < 1e9).all():
            raise DamageError("a stored vector is out of range")
        return Vectors(np.array([row[0] for row in rows], np.int64), values)
