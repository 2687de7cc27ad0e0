"""Labelled drawings, kept as evenly spaced points, from which training batches are drawn."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sketchsql import Ink
from sketchsql.arrays import Ints, offsets, ranges
from sketchsql.ink import Batch
from sketchsql.synthetic.figures import Figure

SPACING = 0.025  # of a drawing's size between points: finer than a pixel of the maps


@dataclass
class Pool:
    points: np.ndarray  # (points,) complex64, each drawing in a box of size 1 about 0
    first: np.ndarray  # (points,) bool: the point starts a stroke
    sizes: Ints  # (drawings,): points in each
    labels: Ints  # (drawings,), counted from 0

    def __post_init__(self) -> None:
        self.starts = offsets(self.sizes)
        self.members = np.bincount(self.labels)
        self._by_label, self._label_starts = np.argsort(self.labels, kind="stable"), offsets(self.members)

    @classmethod
    def of(cls, batch: Batch, labels: Sequence[object]) -> Self:
        arc = batch.arc()
        pieces = (arc.length / SPACING).astype(int) + 1
        bounds = offsets(pieces + 1)
        first = np.zeros(bounds[-1], bool)
        first[bounds[:-1]] = True
        points = arc.resample(pieces).astype(np.complex64)
        return cls(points, first, np.diff(bounds[offsets(batch.counts)]), np.unique(labels, return_inverse=True)[1])

    @classmethod
    def joined(cls, pools: Sequence["Pool"]) -> Self:
        """All the drawings of the pools, whose classes stay apart."""
        shifts = offsets(np.array([len(pool.members) for pool in pools]))
        fields = (np.concatenate([getattr(pool, name) for pool in pools]) for name in ("points", "first", "sizes"))
        return cls(*fields, np.concatenate([pool.labels + shift for pool, shift in zip(pools, shifts, strict=False)]))

    def take(self, drawings: Ints) -> "Pool":
        chosen = ranges(self.starts[drawings], self.sizes[drawings])
        labels = np.unique(self.labels[drawings], return_inverse=True)[1]
        return Pool(self.points[chosen], self.first[chosen], self.sizes[drawings], labels)

    def examples(self, labels: Ints, rng: np.random.Generator) -> Ints:
        """A random drawing of each of these classes."""
        return self._by_label[self._label_starts[labels] + rng.integers(self.members[labels])]

    def figures(self) -> list[list[Figure]]:
        """For each class, its drawings as lists of strokes."""
        classes: list[list[Figure]] = [[] for _ in self.members]
        for label, start, end in zip(self.labels, self.starts, self.starts[1:], strict=False):
            cuts = np.flatnonzero(self.first[start:end])[1:]
            classes[label].append(np.split(self.points[start:end].astype(complex), cuts))
        return classes

    def batch(self) -> Batch:
        lengths = np.diff(np.flatnonzero(self.first), append=len(self.first))
        counts = np.add.reduceat(self.first, self.starts[:-1], dtype=int)
        return Batch.fitted(self.points.astype(complex), np.full(len(self.points), np.nan), lengths, counts)


def read(path: Path) -> Pool:
    """The drawings of a gzipped Quick, Draw! file."""
    with gzip.open(path, "rt") as lines:
        words, inks = zip(*((row["word"], Ink(row["drawing"])) for row in map(json.loads, lines)), strict=True)
    return Pool.of(Batch.of(inks), words)
