"""Taught drawings, and the few of them that a query is compared with closely."""

from typing import NamedTuple

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.index.vectors import within_reach
from sketchsql.ink import Batch
from sketchsql.recognition.auto.traces import trace

LABELS = 8  # on a shortlist
_EACH = 3  # examples of a label by the author, and as many by others
_MOST = 20  # examples on a shortlist
_LOOKED_AT = 64  # of the nearest examples


class Looks(NamedTuple):
    """What is compared of some drawings."""

    embeddings: Floats  # (n, DIMENSIONS)
    traces: Ints  # (n, BYTES)

    @classmethod
    def of(cls, batch: Batch) -> "Looks":
        return cls(shape.embed(batch), trace(batch))

    def part(self, rows: slice) -> "Looks":
        return Looks(self.embeddings[rows], self.traces[rows])


class Examples(NamedTuple):
    ids: Ints
    labels: np.ndarray  # of str objects
    own: Bools  # drawn by the author who asks
    embeddings: Floats
    traces: Ints

    def take(self, rows: Ints) -> "Examples":
        columns: list[np.ndarray] = [column.take(rows, axis=0) for column in self]
        return Examples(*columns)

    def joined(self, *others: "Examples") -> "Examples":
        """These and the others, in order of id. Of a sketch that is given twice, the one marked `own` is kept."""
        if not others:
            return self
        both = Examples(*map(np.concatenate, zip(self, *others, strict=True)))
        order = np.lexsort((~both.own, both.ids))
        return both.take(order[np.unique(both.ids[order], return_index=True)[1]])

    def nearest(self, query: Looks) -> "Examples":
        """Those from which a shortlist is drawn."""
        if len(self.ids) <= _LOOKED_AT:
            return self
        return self.take(within_reach(self.embeddings @ -query.embeddings[0], _LOOKED_AT)[: 4 * _LOOKED_AT])


def shortlist(examples: Examples, nearness: Floats, labels: int = LABELS, most: int = _MOST) -> Examples:
    """The nearest examples of the nearest labels."""
    order = np.lexsort((-examples.ids, -nearness))  # among equals, what was taught last
    rows = zip(order.tolist(), examples.labels[order].tolist(), examples.own[order].tolist(), strict=True)
    room: dict[str, list[int]] = {}
    first, rest = [], []
    for row, label, own in rows:
        if label not in room and len(room) < labels:
            room[label] = [_EACH - (not own), _EACH - own]
            first.append(row)
        elif label in room and room[label][own]:
            room[label][own] -= 1
            rest.append(row)
    return examples.take(np.array((first + rest)[:most]))
