"""Each sketch's lines, arcs and ellipses."""

import numpy as np

from sketchsql import topology
from sketchsql.store.derived.derivation import CLOSE, Derivation
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks


class _Primitives(Derivation):
    name, table = "primitives", "sketch_primitives"

    def version(self) -> str:
        return str(topology.VERSION)

    def compute(self, inks: Inks) -> list[Row]:
        return inks.shared(topology.segment).rows(np.array(inks.ids))

    def verify(self, stored: Row, computed: Row) -> bool:
        return all(map(_alike, stored, computed, strict=True))


def _alike(found: object, wanted: object) -> bool:
    if isinstance(found, float) and isinstance(wanted, float):
        return abs(found - wanted) <= CLOSE * abs(wanted)
    return found == wanted


DERIVATION = _Primitives()
