"""The places most like a symbol: groups of strokes inside pages, and whole drawings."""

import heapq
import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.methods import SHAPE, similarity
from sketchsql.results import Hit
from sketchsql.spotting import POOL, Locator, Place, Query, apart
from sketchsql.store import inks, origins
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


def spot(store: Store, query: Query, k: int | None, within: Ints | None, wholes: bool) -> Iterator[Hit]:
    """Best first, and no two with a stroke in common. With no k, ever more are looked for as rows are read.

    Whole drawings are among them if `wholes` is set.
    """
    given: list[Place] = []
    pages: dict[int, _Page] = {}
    size = _FIRST_PAGE if k is None else k
    while size:
        with store.snapshot() as snapshot:
            ranked = snapshot.cache(_Pages).index.ranked(query, within)
            if wholes:
                ranked = heapq.merge(_wholes(snapshot, query, size, within), ranked)
            places = list(islice(apart(chain(given, query.expanded(ranked))), len(given), size))
            pages = _read(snapshot, places, pages)
        for rank, place in enumerate(places, len(given) + 1):
            yield pages[place.sketch].hit(place, rank)
        given += places
        size = size * _GROWTH if k is None and len(given) == size else 0


def _wholes(snapshot: Snapshot, query: Query, k: int, within: Ints | None) -> list[Place]:
    """The k best whole drawings. That is enough: a drawing gives way only to a better hit inside it."""
    k = max(k, POOL)  # the pool, and so the first hits, must be the same for any k
    ids = [shape.nearest(snapshot, Point(point), k, within, exact=False).ids for point in query.points]
    return query.wholes(shape.embeddings(snapshot, np.unique(np.concatenate(ids))))


class _Page(NamedTuple):
    """A sketch that has a hit."""

    locator: Locator
    elements: list[str | int | None] | None

    def hit(self, place: Place, rank: int) -> Hit:
        if max(place.strokes, default=0) >= self.locator.count:
            raise DamageError(f"the index names strokes that sketch {place.sketch} does not have")
        where, elements = self.locator.locate(place.strokes or range(self.locator.count)), None
        if self.elements:
            named = dict.fromkeys(self.elements[stroke] for stroke, _, _ in where.spans)
            elements = [element for element in named if element is not None]
        return Hit(place.sketch, rank, similarity(math.sqrt(place.cost), SHAPE.threshold), *where, elements)


def _read(snapshot: Snapshot, places: list[Place], before: dict[int, _Page]) -> dict[int, _Page]:
    """The sketches of these places, with those read before."""
    ids, pages = np.array(sorted({place.sketch for place in places}), np.int64), dict(before)
    sql = "SELECT sketch_id, CAST(elements AS BLOB) FROM main.sketch_origins WHERE sketch_id IN carray(?)"
    elements: dict[int, object] = dict(snapshot.run(sql, ids) if snapshot.has("sketch_origins") else [])
    for sketch, ink in zip(ids.tolist(), inks.exactly(snapshot, ids), strict=True):
        if sketch not in before or before[sketch].locator.ink != ink:
            pages[sketch] = _Page(Locator(ink), origins.elements(elements.get(sketch), len(ink)))
    return pages
