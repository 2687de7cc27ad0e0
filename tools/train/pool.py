"""Labelled drawings, kept as evenly spaced points, from which training batches are drawn."""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from sketchsql import Ink
from sketchsql.arrays import Bools, Ints, offsets, ranges
from sketchsql.ink import Batch
from sketchsql.synthetic.figures import Figure

SPACING = 0.025  # of a drawing's size between points: finer than a pixel of the maps


@dataclass
class Pool:
    points: np.ndarray  # (points,) complex64, each drawing in a box of size 1 about 0
    first: Bools  # (points,): the point starts a stroke
    sizes: Ints  # (drawings,): points in each
    names: np.ndarray  # (drawings,) str: each one's class

    @classmethod
    def of(cls, inks: Sequence[Ink], names: Sequence[str]) -> Self:
        batch = Batch.of(inks)
        arc = batch.arc()
        pieces = (arc.length / SPACING).astype(int) + 1
        bounds = offsets(pieces + 1)
        first = np.zeros(bounds[-1], bool)
        first[bounds[:-1]] = True
        points = arc.resample(pieces).astype(np.complex64)
        return cls(points, first, np.diff(bounds[offsets(batch.counts)]), np.array(names))

    @classmethod
    def joined(cls, pools: Sequence[Pool]) -> Self:
        return cls(*(np.concatenate([getattr(pool, field.name) for pool in pools]) for field in fields(cls)))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            return cls(*file.values())

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial.npz")
        np.savez(partial, *astuple(self))
        partial.replace(path)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def labels(self) -> Ints:
        """Each drawing's class, numbered from 0 in the order of the names."""
        return np.unique(self.names, return_inverse=True)[1]

    @cached_property
    def classes(self) -> list[Ints]:
        """The drawings of each class."""
        return np.split(np.argsort(self.labels, kind="stable"), np.bincount(self.labels).cumsum()[:-1])

    def take(self, drawings: Ints) -> Pool:
        chosen = ranges(self.starts[drawings], self.sizes[drawings])
        return Pool(self.points[chosen], self.first[chosen], self.sizes[drawings], self.names[drawings])

    def where(self, wanted: Bools) -> Pool:
        return self.take(np.flatnonzero(wanted))

    def drawings(self) -> Iterator[tuple[np.ndarray, Bools]]:
        """Each drawing's part of `points` and of `first`."""
        return ((self.points[a:b], self.first[a:b]) for a, b in pairwise(self.starts.tolist()))

    def strokes(self) -> list[Figure]:
        """Each drawing as a list of strokes."""
        return [np.split(points.astype(complex), np.flatnonzero(first)[1:]) for points, first in self.drawings()]

    def figures(self) -> list[list[Figure]]:
        """For each class, its drawings as lists of strokes."""
        strokes = self.strokes()
        return [[strokes[i] for i in members] for members in self.classes]

    def batch(self) -> Batch:
        lengths = np.diff(np.flatnonzero(self.first), append=len(self.first))
        counts = np.add.reduceat(self.first, self.starts[:-1], dtype=int)
        return Batch(self.points.astype(complex), np.full(len(self.points), np.nan), lengths, counts)


def rows(path: Path) -> Iterator[dict[str, Any]]:
    """The lines of a gzipped ndjson file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def read(path: Path) -> Pool:
    """The drawings of a gzipped Quick, Draw! file."""
    words, inks = zip(*((row["word"], Ink(row["drawing"])) for row in rows(path)), strict=True)
    return Pool.of(inks, words)
