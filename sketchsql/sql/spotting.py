"""Symbols inside larger drawings."""

import json
from collections.abc import Iterator

from sketchsql.errors import SketchError
from sketchsql.ink import as_ink
from sketchsql.results import Hit, Symbol
from sketchsql.spotting import Query
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Table
from sketchsql.store import origins
from sketchsql.store.query import spot as spotting
from sketchsql.store.query import symbols as reading
from sketchsql.store.store import Store

_PLACE = "strokes TEXT, x0 REAL, y0 REAL, x1 REAL, y1 REAL, spans TEXT"
_HIT = f"id INTEGER, rank INTEGER, similarity REAL, {_PLACE}, elements TEXT"
_json = json.JSONEncoder(separators=(",", ":")).encode


def spot(store: Store, ink: object, k: object, within: object, pages: object) -> Iterator[Hit]:
    if pages not in (None, 0, 1):
        raise SketchError(f"pages must be TRUE or FALSE, not {arguments.shown(pages)}")
    query = Query.of(arguments.batch(ink))
    return spotting.spot(store, query, arguments.count(k), arguments.ids(within), wholes=not pages)


def symbols(store: Store, ink: object, author: object, within: object, groups: object) -> list[Symbol]:
    page = as_ink(ink)
    marked = [] if groups is None else origins.groups(groups, len(page))
    if marked is None:
        raise SketchError(f"groups must be a JSON array of arrays of stroke numbers, from 0 to {len(page) - 1}")
    return reading.symbols(store, page, arguments.author(author), arguments.ids(within), marked)


def _spot(store: Store, ink: object, k: object, within: object, pages: object) -> Iterator[tuple[object, ...]]:
    return (
        (
            *hit[:3],
            _json(hit.strokes),
            *hit.box,
            _json(hit.spans),
            None if hit.elements is None else _json(hit.elements),
        )
        for hit in spot(store, ink, k, within, pages)
    )


def _symbols(store: Store, ink: object, author: object, within: object, groups: object) -> list[tuple[object, ...]]:
    found = symbols(store, ink, author, within, groups)
    return [(one.label, one.score, _json(one.strokes), *one.box, _json(one.spans)) for one in found]


FUNCTIONS: list[Function] = [
    Table("sketch_spot", "ink k within pages", _HIT, _spot),
    Table("sketch_symbols", "ink author within groups", f"label TEXT, score REAL, {_PLACE}", _symbols),
]
