"""The pen's path, which recognition compares."""

import numpy as np

from sketchsql.recognition import auto
from sketchsql.store.derived.embedding import readings
from sketchsql.store.derived.vectors import VectorDerivation
from sketchsql.store.inks import Inks


class _Trace(VectorDerivation):
    name, table, dimensions = "trace", "sketch_traces", auto.TRACE_BYTES
    dtype, tolerance = np.dtype("i1"), 1

    def version(self) -> str:
        return auto.trace_version()

    def describe(self, inks: Inks) -> np.ndarray:
        return np.array([auto.trace(reading) for reading in inks.shared(readings)])


DERIVATION = TRACE = _Trace()
