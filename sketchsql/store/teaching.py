"""What the labelled rows teach."""

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.ink import Batch
from sketchsql.methods import SHAPE
from sketchsql.store import vectors
from sketchsql.store.mirror import Mirror


class Teaching(Mirror):
    def reload(self) -> None:
        sql = "SELECT id, CAST(label AS BLOB) FROM sketches WHERE typeof(label) = 'text'"
        labels = {sketch: label.decode(errors="replace") for sketch, label in self.store.rows(sql)}
        self._vectors = vectors.vectors(self.store, SHAPE, np.array(sorted(labels), np.int64))
        self._labels = [labels[sketch] for sketch in self._vectors.ids.tolist()]

    def update(self, changed: Ints) -> None:
        self.reload()

    def scores(self, drawing: Batch) -> dict[str, float]:
        """Each label's likeness to the drawing, from its nearest example."""
        with self.store.snapshot():
            self.refresh()
        likeness = (self._vectors.values @ SHAPE.describe(drawing)[0]).clip(0, 1).tolist()
        return {label: score for score, label in sorted(zip(likeness, self._labels, strict=True))}
