"""Finding a symbol inside larger drawings."""

import json
from collections.abc import Iterator

from sketchsql.results import Hit
from sketchsql.spotting import Query
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Table
from sketchsql.store.query import spot as query
from sketchsql.store.store import Store

_HIT = "id INTEGER, rank INTEGER, similarity REAL, strokes TEXT, x0 REAL, y0 REAL, x1 REAL, y1 REAL"


def spot(store: Store, ink: object, k: object, within: object) -> Iterator[Hit]:
    return query.spot(store, Query.of(arguments.batch(ink)), arguments.count(k), arguments.ids(within))


def _spot(store: Store, ink: object, k: object, within: object) -> Iterator[tuple[object, ...]]:
    hits = spot(store, ink, k, within)
    return (
        (hit.id, hit.rank, hit.similarity, json.dumps(hit.strokes, separators=(",", ":")), *hit.box) for hit in hits
    )


FUNCTIONS: list[Function] = [Table("sketch_spot", "ink k within", _HIT, _spot)]
