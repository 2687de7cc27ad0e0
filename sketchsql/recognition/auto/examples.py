"""Taught drawings, in the form that the graphs take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.index.vectors import within_reach
from sketchsql.recognition.auto.descriptions import Descriptions

_NEAREST = 64


@dataclass(frozen=True)
class Examples:
    """Labelled sketches, in order of id."""

    ids: Ints
    labels: np.ndarray  # of str objects
    descriptions: Descriptions

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def names(self) -> list[str]:
        """The labels, each once and in order. So a tie between two does not turn on which was taught first."""
        return sorted(set(self.labels.tolist()))

    @cached_property
    def numbers(self) -> Ints:
        """Each example's label, as its place in `names`."""
        places = {name: place for place, name in enumerate(self.names)}
        return np.array([places[label] for label in self.labels.tolist()], np.int64)

    def take(self, rows: Ints) -> Examples:
        return Examples(self.ids[rows], self.labels[rows], self.descriptions.take(rows))

    def joined(self, *others: Examples) -> Examples:
        """These and the others, with each sketch once."""
        parts = (self, *others)
        ids, rows = np.unique(np.concatenate([part.ids for part in parts]), return_index=True)
        labels = np.concatenate([part.labels for part in parts])
        return Examples(ids, labels[rows], Descriptions.joined(part.descriptions for part in parts).take(rows))

    def nearest(self, query: Descriptions, own: Bools) -> Examples:
        """As many of the author's own, and of the others, as a shortlist could use."""
        distances = self.descriptions.vectors @ -query.vectors
        sides = [rows for rows in (np.flatnonzero(own), np.flatnonzero(~own)) if len(rows)]
        near = [rows[within_reach(distances[rows], _NEAREST)[: 4 * _NEAREST]] for rows in sides]
        return self.take(np.sort(np.concatenate(near))) if near else self

    def inputs(self, query: Descriptions, own: Bools) -> dict[str, np.ndarray]:
        """A graph's inputs, for one drawing. `own`, (examples,), marks those by the author who asks."""
        vectors, traces = self.descriptions
        taught = {"vectors": vectors, "traces": traces, "labels": self.numbers, "own": own}
        return {"vector": query.vectors, "trace": query.traces, **taught}
