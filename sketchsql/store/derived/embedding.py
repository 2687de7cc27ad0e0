"""The shape embedding, and in a large file its index."""

from collections.abc import Iterator

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Ints
from sketchsql.index.vectors import Vectors
from sketchsql.ink import Batch
from sketchsql.store.derived import cells
from sketchsql.store.derived.vectors import VectorDerivation
from sketchsql.store.inks import Inks
from sketchsql.store.statements import Statements


def readings(batch: Batch) -> list[shape.Reading]:
    """One run of the graph serves the pen trace too."""
    return list(shape.read(batch))


class _Embedding(VectorDerivation):
    name, table, dimensions = "embedding", "sketch_embeddings", shape.DIMENSIONS

    def version(self) -> str:
        return shape.version()

    def describe(self, inks: Inks) -> np.ndarray:
        return np.array([reading.vector for reading in inks.shared(readings)])

    def finish(self, sql: Statements, changed: Ints) -> None:
        cells.update(sql, changed, lambda ids: self._stored(sql, ids))

    def emptied(self, sql: Statements) -> None:
        cells.clear(sql)

    def problems(self, sql: Statements, late: Ints) -> Iterator[tuple[int | None, str, str]]:
        return cells.problems(sql, late, lambda ids: self._stored(sql, ids))

    def _stored(self, sql: Statements, ids: Ints) -> Vectors:
        return self.vectors(self.load(sql, ids))


DERIVATION = EMBEDDING = _Embedding()
