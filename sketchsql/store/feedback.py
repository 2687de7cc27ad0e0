"""A stored query's results, with its ratings applied."""

from collections.abc import Iterator

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.errors import SketchError
from sketchsql.index.feedback import MOST_RATINGS, Refined, rocchio
from sketchsql.index.targets import Point
from sketchsql.ink import Batch, as_ink
from sketchsql.methods import METHODS, TOPOLOGY, Method
from sketchsql.store import inks, vectors
from sketchsql.store.search import Result, search
from sketchsql.store.store import Store


def refine(store: Store, query: int) -> Iterator[Result]:
    """No rows if the query, or its sketch, is gone or holds no valid ink."""
    with store.snapshot():
        asked = store.rows("SELECT sketch_id, k, lower(method) FROM sketch_queries WHERE id = ?", query)
        if not asked or asked[0][2] not in METHODS:
            return iter(())
        sketch, k, method = *asked[0][:2], METHODS[asked[0][2]]
        start = _drawn(store, method, query) if sketch is None else _stored(store, method, sketch)
        if not len(start):
            return iter(())
        return iter(list(search(store, method, _target(store, method, query, start[0]), k)))


def _stored(store: Store, method: Method, sketch: object) -> Floats:
    return vectors.vectors(store, method, np.array([sketch] if isinstance(sketch, int) else [], np.int64)).values


def _drawn(store: Store, method: Method, query: int) -> Floats:
    """(1, dimensions), or (0, dimensions)."""
    condition = store.mark.condition
    sql = f"""SELECT {method.column} FROM sketch_query_vectors JOIN sketch_topologies AS t ON t.id = topology
              WHERE query_id = ?"""
    if condition.usable and condition.logged and (blob := store.value(sql, query)):
        return vectors.matrix([blob], method)
    try:
        ink = as_ink(store.value(f"SELECT {inks.RAW_INK} FROM sketch_queries WHERE id = ?", query))
    except SketchError:
        return vectors.matrix([], method)
    return method.describe(Batch.of([ink]))


def _target(store: Store, method: Method, query: int, start: Floats) -> Point:
    sql = """SELECT sketch_id, relevant, round FROM sketch_ratings
             WHERE query_id = ? AND typeof(sketch_id) = 'integer' ORDER BY sketch_id"""
    ids, verdicts, rounds = np.array(store.rows(sql, query), np.int64).reshape(-1, 3).T
    rated = vectors.vectors(store, method, ids)
    if not len(rated.ids):
        return Point(start)
    found = ids.searchsorted(rated.ids)
    relevant, rounds = verdicts[found] > 0, rounds[found]
    if method is TOPOLOGY:
        return Point(rocchio(start, rated.values[relevant], rounds[relevant]))
    latest = rounds.argsort(kind="stable")[-MOST_RATINGS:]
    return Refined(start, rated.values[latest], relevant[latest])
