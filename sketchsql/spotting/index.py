"""The embedded groups of many pages, and the places among them that are most like a query."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Floats, Ints, offsets
from sketchsql.index.cells import ENTRY, decode, encode
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Vectors, best, within_reach
from sketchsql.ink import Batch
from sketchsql.spotting.groups import candidates

# `doubt` is −ln of the chance that the group is a symbol, in steps of _DOUBT_STEP.
CANDIDATE = np.dtype([("scale", ENTRY["scale"]), ("codes", ENTRY["codes"]), ("doubt", "u1"), ("size", "u1")])

_DOUBT_STEP = 1 / 16
_DOUBT_WEIGHT = 0.03  # squared distance for each unit of doubt
_EMBEDDED = 256  # groups copied out of a page at once
_SCANNED = 1024  # groups turned into floats at once: they stay in the processor's cache
_FIRST_LOOK = 128  # groups ranked before any is given; enough for ten places and the groups that overlap them
_ROUNDING = 1e-4  # bounds float32's error in a square that is worked out from a dot product


class Place(NamedTuple):
    """Some strokes of a sketch, and how far they are from a query. Places sort best first."""

    distance: float
    sketch: int
    strokes: tuple[int, ...]  # ascending; none stands for the whole drawing


def describe(page: Batch) -> tuple[np.ndarray, Ints]:
    """The candidates of a batch of one, (groups,) of CANDIDATE, and the strokes of each in turn."""
    groups, chances = candidates(page)
    found, bounds = np.empty(len(groups.sizes), CANDIDATE), offsets(groups.sizes)
    found["size"] = groups.sizes
    found["doubt"] = np.rint(-np.log(chances) / _DOUBT_STEP)
    for start in range(0, len(found), _EMBEDDED):
        stop = min(start + _EMBEDDED, len(found))
        embeddings = shape.embed(page.regroup(groups.strokes[bounds[start] : bounds[stop]], groups.sizes[start:stop]))
        if not np.isfinite(embeddings).all():
            raise FloatingPointError("the embedding of a group is not finite")
        entries = encode(Vectors(np.arange(start, stop), embeddings))
        found["scale"][start:stop], found["codes"][start:stop] = entries["scale"], entries["codes"]
    return found, groups.strokes


class Index:
    """Candidates of any number of pages. Those of one page are together, in the order that `describe` gave."""

    def __init__(self, sketches: Ints, groups: np.ndarray, strokes: Ints) -> None:
        self.sketches = sketches  # (groups,)
        self.groups = groups  # (groups,) of CANDIDATE
        self.strokes = strokes
        self._bounds = offsets(groups["size"].astype(np.intp))
        self._scale = groups["scale"].copy()
        self._penalty = groups["doubt"] * np.float32(_DOUBT_STEP * _DOUBT_WEIGHT)

    def without(self, ids: Ints) -> Self:
        kept: Bools = ~np.isin(self.sketches, ids)
        if kept.all():
            return self
        groups = self.groups.compress(kept)
        return type(self)(self.sketches[kept], groups, self.strokes[kept.repeat(self.groups["size"])])

    def joined(self, other: Self) -> Self:
        """These pages and others."""
        if not (len(self.groups) and len(other.groups)):
            return self if len(self.groups) else other
        groups = np.frombuffer(b"".join([self.groups.data, other.groups.data]), CANDIDATE)  # concatenate goes by field
        return type(self)(np.append(self.sketches, other.sketches), groups, np.append(self.strokes, other.strokes))

    def ranked(self, target: Point, within: Ints | None = None) -> Iterator[Place]:
        """Every group, best first, lazily. Its distance is √(|embedding − query|² + WEIGHT × doubt)."""
        rows = np.arange(len(self.groups)) if within is None else np.isin(self.sketches, within).nonzero()[0]
        squares = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _SCANNED):
            part = slice(start, start + _SCANNED)
            some = part if within is None else rows[part]
            codes = self.groups["codes"][some].astype(np.float32)
            squares[part] = target.squares(codes, self._scale[some]) + self._penalty[some]
        given, wanted = 0, _FIRST_LOOK
        while given < len(rows):
            near = rows[within_reach(squares, wanted, _ROUNDING)]
            near = near[self.sketches[near].argsort(kind="stable")]  # so that ties go by id
            order, distances = best(np.arange(len(near)), self._distances(target, near), wanted)
            for row, distance in zip(near[order[given:]].tolist(), distances[given:].tolist(), strict=True):
                strokes = self.strokes[self._bounds[row] : self._bounds[row + 1]]
                yield Place(distance, int(self.sketches[row]), tuple(strokes.tolist()))
            given, wanted = wanted, wanted * 4

    def _distances(self, target: Point, rows: Ints) -> Floats:
        """Each depends on its own row alone, so identical groups tie."""
        return np.asarray(np.sqrt(target.distances(decode(self.groups.take(rows))) ** 2 + self._penalty[rows]))


def apart(places: Iterable[Place]) -> Iterator[Place]:
    """The places that share no stroke with one given before."""
    taken: dict[int, set[int]] = {}  # an empty set stands for the whole drawing
    for place in places:
        used = taken.get(place.sketch)
        if used is None or (used and place.strokes and used.isdisjoint(place.strokes)):
            taken.setdefault(place.sketch, set()).update(place.strokes)
            yield place
