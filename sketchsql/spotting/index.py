"""The embedded groups of many pages, and the places among them that are most like a query."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Floats, Ints, offsets, owners, ranges
from sketchsql.index.codes import ENTRY, decode, encode
from sketchsql.index.vectors import Vectors, best, within_reach
from sketchsql.ink import Batch
from sketchsql.spotting import networks
from sketchsql.spotting.detection import judge
from sketchsql.spotting.groups import Survey
from sketchsql.spotting.pieces import cut, traced_step
from sketchsql.spotting.proposals import GROWN, Groups
from sketchsql.spotting.query import Place, Query

REVISION = 4  # raise it with any change to how groups are chosen or stored: pages are then indexed again

# `doubt` is −ln of the chance that the group is a symbol, in steps of _DOUBT_STEP.
CANDIDATE = np.dtype([("scale", ENTRY["scale"]), ("codes", ENTRY["codes"]), ("doubt", "u1"), ("size", "<u4")])

_DOUBT_STEP = 1 / 16
_PER_STROKE = 1  # groups kept for each stroke of a page; twice as many find hardly more symbols
_ONE_SYMBOL = 0.9  # the chance from which a small drawing is one symbol after all, and has no groups
_HALF_CHANCE = 0.5  # that either side of a drawing's gap is a symbol: a symbol of two parts is cut too
_SCANNED = 1024  # groups turned into floats at once: they stay in the processor's cache
_FIRST_LOOK = 128  # groups ranked before any is given; enough for ten places and the groups that overlap them
_ROUNDING = 1e-3  # bounds float32's error in a cost that is worked out from a dot product


def version() -> str:
    """A name for this code and these weights."""
    return f"{REVISION}-{networks.digest()}"


class Described(NamedTuple):
    place: int  # of the page, in its batch
    candidates: np.ndarray  # (groups,) of CANDIDATE
    pieces: Ints  # of each candidate in turn


def describe(batch: Batch, marked: Callable[[int], Sequence[Iterable[int]]]) -> Iterator[Described]:
    """The drawings that are pages, in no order. `marked` gives the file's own groups of strokes for a place."""
    verdicts, pairs = judge(batch), []
    places = (verdicts.tangled | verdicts.pair).nonzero()[0].tolist()
    for place, page in zip(places, batch.slices(places, 1), strict=True):
        if (own := marked(place)) or verdicts.tangled[place] or traced_step(page):
            yield _surveyed(place, page, own)
        else:
            pairs.append(place)
    if pairs:
        yield from _halved(np.array(pairs), batch, verdicts.beyond)


def _surveyed(place: int, page: Batch, marked: Sequence[Iterable[int]]) -> Described:
    pieces = cut(page)
    kept = Survey(pieces, marked).likeliest(_PER_STROKE)
    whole = kept.groups.sizes == len(pieces.stroke)  # that has an embedding already
    single = not marked and len(pieces.stroke) <= GROWN and (kept.chances[whole] > _ONE_SYMBOL).any()
    kept = kept.take(np.flatnonzero(~whole & (not single)))
    return Described(place, _candidates(kept.groups, kept.chances, pieces.batch), kept.groups.strokes)


def _halved(places: Ints, batch: Batch, beyond: Bools) -> Iterator[Described]:
    """Drawings whose candidates are the two sides of a gap."""
    firsts, counts = offsets(batch.counts)[places], batch.counts[places]
    strokes = ranges(firsts, counts)
    half = 2 * owners(counts) + beyond[strokes]
    groups = Groups(strokes[half.argsort(kind="stable")], np.bincount(half))
    found = _candidates(groups, _HALF_CHANCE, batch).reshape(-1, 2)
    pieces = np.split(groups.strokes - firsts.repeat(counts), counts.cumsum()[:-1])
    return map(Described, places.tolist(), found, pieces, strict=True)


def _candidates(groups: Groups, chances: Floats | float, ink: Batch) -> np.ndarray:
    found, done = np.empty(len(groups.sizes), CANDIDATE), 0
    found["size"], found["doubt"] = groups.sizes, np.rint(-np.log(chances) / _DOUBT_STEP)
    for block in groups.in_blocks(ink):
        entries = encode(Vectors(np.arange(len(block)), shape.embed(block)))
        found["scale"][done:][: len(block)], found["codes"][done:][: len(block)] = entries["scale"], entries["codes"]
        done += len(block)
    return found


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
