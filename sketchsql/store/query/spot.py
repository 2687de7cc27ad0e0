"""The places most like a symbol: groups of strokes inside pages, and whole drawings."""

import heapq
import math
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.ink import Ink
from sketchsql.methods import SHAPE, similarity
from sketchsql.results import Hit
from sketchsql.spotting import POOL, Place, Query, apart
from sketchsql.store import inks
from sketchsql.store.derived.pages import PAGES, unpack
from sketchsql.store.query import shape
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_FIRST_PAGE = 10  # hits of a stream that are found before the first is given
_GROWTH = 4


class _Pages(Cache):
    """`index` has the groups of strokes of every page."""

    def reload(self, snapshot: Snapshot) -> None:
        self.index = unpack(snapshot.derived(PAGES))

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        if len(changed):
            self.index = self.index.without(changed).joined(unpack(snapshot.derived(PAGES, changed)))


def spot(store: Store, query: Query, k: int | None, within: Ints | None) -> Iterator[Hit]:
    """Best first, and no two with a stroke in common. With no k, ever more are looked for as rows are read."""
    given: list[Place] = []
    size = _FIRST_PAGE if k is None else k
    while size:
        with store.snapshot() as snapshot:
            places = list(islice(apart(chain(given, _ranked(snapshot, query, size, within))), len(given), size))
            hits = _hits(snapshot, places, len(given) + 1)
        yield from hits
        given += places
        size = size * _GROWTH if k is None and len(given) == size else 0


def _ranked(snapshot: Snapshot, query: Query, k: int, within: Ints | None) -> Iterator[Place]:
    """All groups and the k best whole drawings. That is enough: a drawing gives way only to a better hit inside it."""
    k = max(k, POOL)  # the pool, and so the first hits, must be the same for any k
    ids = [shape.nearest(snapshot, Point(point), k, within, exact=False).ids for point in query.points]
    wholes = query.wholes(shape.embeddings(snapshot, np.unique(np.concatenate(ids))))
    return query.expanded(heapq.merge(wholes, snapshot.cache(_Pages).index.ranked(query, within)))


def _hits(snapshot: Snapshot, places: list[Place], first: int) -> list[Hit]:
    boxes = {
        sketch: _boxes(ink)
        for rows in inks.read(snapshot, np.unique([place.sketch for place in places]))
        for sketch, ink in zip(rows.ids, rows.inks, strict=True)
    }
    hits = []
    for rank, (cost, sketch, some, *_) in enumerate(places, first):
        if sketch not in boxes or max(some, default=0) >= len(boxes[sketch]):
            raise DamageError(f"the index names strokes that sketch {sketch} does not have")
        strokes = list(some or range(len(boxes[sketch])))
        chosen = boxes[sketch][strokes]
        box = (*chosen[:, :2].min(axis=0).tolist(), *chosen[:, 2:].max(axis=0).tolist())
        hits.append(Hit(sketch, rank, similarity(math.sqrt(cost), SHAPE.threshold), strokes, box))
    return hits


def _boxes(ink: Ink) -> Floats:
    """(strokes, 4): x0, y0, x1, y1, exactly as drawn."""
    xy, starts = ink.channels[:2], offsets(ink.lengths)[:-1]
    return np.concatenate([np.minimum.reduceat(xy, starts, axis=1), np.maximum.reduceat(xy, starts, axis=1)]).T
