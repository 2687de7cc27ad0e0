"""The embedded groups of many pages, and the places among them that are most like a query."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Ints, offsets
from sketchsql.index.codes import ENTRY, decode, encode
from sketchsql.index.vectors import Vectors, best, within_reach
from sketchsql.ink import Batch
from sketchsql.spotting import networks
from sketchsql.spotting.groups import Survey
from sketchsql.spotting.pieces import cut
from sketchsql.spotting.proposals import GROWN
from sketchsql.spotting.query import Place, Query

REVISION = 4  # raise it with any change to how groups are chosen or stored: pages are then indexed again

# `doubt` is −ln of the chance that the group is a symbol, in steps of _DOUBT_STEP.
CANDIDATE = np.dtype([("scale", ENTRY["scale"]), ("codes", ENTRY["codes"]), ("doubt", "u1"), ("size", "<u4")])

_DOUBT_STEP = 1 / 16
_PER_STROKE = 1  # groups kept for each stroke of a page; twice as many find hardly more symbols
_ONE_SYMBOL = 0.9  # the chance from which a small drawing is one symbol after all, and has no groups
_SCANNED = 1024  # groups turned into floats at once: they stay in the processor's cache
_FIRST_LOOK = 128  # groups ranked before any is given; enough for ten places and the groups that overlap them
_ROUNDING = 1e-3  # bounds float32's error in a cost that is worked out from a dot product


def version() -> str:
    """A name for this code and these weights."""
    return f"{REVISION}-{networks.digest()}"


def describe(page: Batch, marked: Sequence[Iterable[int]] = ()) -> tuple[np.ndarray, Ints]:
    """The candidates of a batch of one, (groups,) of CANDIDATE, and the pieces of each in turn.

    `marked` are the file's own groups of strokes.
    """
    survey = Survey(cut(page), marked)
    kept = survey.likeliest(_PER_STROKE)
    whole = kept.groups.sizes == len(survey.pieces.stroke)  # that has an embedding already
    single = not marked and len(survey.pieces.stroke) <= GROWN and (kept.chances[whole] > _ONE_SYMBOL).any()
    kept = kept.take(np.flatnonzero(~whole & (not single)))
    found, done = np.empty(len(kept.odds), CANDIDATE), 0
    found["size"], found["doubt"] = kept.groups.sizes, np.rint(-np.log(kept.chances) / _DOUBT_STEP)
    for block in kept.groups.in_blocks(survey.pieces.batch):
        entries = encode(Vectors(np.arange(len(block)), shape.embed(block)))
        found["scale"][done:][: len(block)], found["codes"][done:][: len(block)] = entries["scale"], entries["codes"]
        done += len(block)
    return found, kept.groups.strokes


class Index:
    """Candidates of any number of pages. Those of one page are together, in the order that `describe` gave."""

    def __init__(self, sketches: Ints, groups: np.ndarray, strokes: Ints) -> None:
        self.sketches = sketches  # (groups,)
        self.groups = groups  # (groups,) of CANDIDATE
        self.strokes = strokes
        self._bounds = offsets(groups["size"].astype(np.intp))
        self._scale = groups["scale"].copy()
        self._doubt = groups["doubt"] * np.float32(_DOUBT_STEP)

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

    def ranked(self, query: Query, within: Ints | None) -> Iterator[Place]:
        """Every group of the sketches `within`, best first, lazily."""
        rows = np.arange(len(self.groups)) if within is None else np.isin(self.sketches, within).nonzero()[0]
        chosen = slice(None) if within is None else rows
        codes, products = self.groups["codes"][chosen], np.empty((len(query.points), len(rows)), np.float32)
        for start in range(0, len(rows), _SCANNED):
            part = slice(start, start + _SCANNED)
            np.matmul(query.points, codes[part].astype(np.float32).T, out=products[:, part])
        rough = query.rough_costs(products, self._scale[chosen], self._doubt[chosen])
        given, wanted = 0, _FIRST_LOOK
        while given < len(rows):
            near = rows[within_reach(rough, wanted, _ROUNDING)]
            near = near[self.sketches[near].argsort(kind="stable")]  # so that ties go by id
            vectors = decode(self.groups.take(near))
            order, costs = best(np.arange(len(near)), query.costs(vectors, self._doubt[near]).min(axis=0), wanted)
            for at, cost in zip(order[given:].tolist(), costs[given:].tolist(), strict=True):
                row = near[at]
                strokes = tuple(self.strokes[self._bounds[row] : self._bounds[row + 1]].tolist())
                yield Place(cost, int(self.sketches[row]), strokes, float(self._doubt[row]), vectors[at])
            given, wanted = wanted, wanted * 4
