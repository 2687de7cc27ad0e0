"""The pen's path, which recognition compares."""

import numpy as np

from sketchsql.recognition.auto import traces
from sketchsql.store.derived.vectors import VectorDerivation
from sketchsql.store.inks import Inks


class _Trace(VectorDerivation):
    name, table, dimensions = "trace", "sketch_traces", traces.BYTES
    dtype, tolerance = np.dtype("i1"), 1

    def version(self) -> str:
        return str(traces.REVISION)

    def describe(self, inks: Inks) -> np.ndarray:
        return traces.trace(inks.batch)


DERIVATION = TRACE = _Trace()
