"""A stored query's results, with its ratings applied."""

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.errors import SketchError
from sketchsql.index.feedback import MOST_RATINGS, Refined, rocchio
from sketchsql.index.targets import Point
from sketchsql.ink import Batch, as_ink
from sketchsql.methods import METHODS, TOPOLOGY, Method
from sketchsql.store import inks
from sketchsql.store.query.search import Result, derivation_of, ranked, vectors
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.state import HAPPENED
from sketchsql.store.store import Store

_RATINGS = """
    SELECT sketch_id, relevant, round FROM main.sketch_ratings WHERE query_id = ?1 AND typeof(sketch_id) = 'integer'"""
_NOT_OF_OLD_INK = f"""
    AND sketch_id NOT IN (
        SELECT sketch_id FROM sketch_old_ratings JOIN ({HAPPENED}) USING (subject, id) WHERE query_id = ?1)"""


def refine(store: Store, query: object) -> list[Result]:
    """No rows if the query, or its sketch, is gone or holds no valid ink."""
    with store.snapshot() as snapshot:
        asked = snapshot.rows("SELECT sketch_id, k, lower(method) FROM main.sketch_queries WHERE id = ?", query)
        if not asked or asked[0][2] not in METHODS:
            return []
        sketch, k, method = *asked[0][:2], METHODS[asked[0][2]]
        if sketch is None:
            start = _drawn(snapshot, method, query)
        else:
            start = vectors(snapshot, method, np.array([sketch] if isinstance(sketch, int) else [], np.int64)).values
        return list(ranked(store, method, _target(snapshot, method, query, start[0]), k)) if len(start) else []


def _drawn(snapshot: Snapshot, method: Method, query: object) -> Floats:
    """(1, dimensions), or (0, dimensions)."""
    derivation = derivation_of(method)
    stored = f"""
        SELECT query_id, {method.column} FROM sketch_query_vectors JOIN sketch_topologies AS t ON t.id = topology
        WHERE query_id = ? AND query_id NOT IN (SELECT id FROM sketch_writes WHERE subject = 'query')"""
    trusted = snapshot.logged and snapshot.stores(derivation) and snapshot.has("sketch_topologies")
    if trusted and (rows := snapshot.rows(stored, query)):
        return derivation.vectors(rows).values
    try:
        ink = as_ink(snapshot.value(f"SELECT {inks.RAW_INK} FROM main.sketch_queries WHERE id = ?", query))
    except SketchError:
        return derivation.vectors([]).values
    return method.describe(Batch.of([ink]))


def _target(snapshot: Snapshot, method: Method, query: object, start: Floats) -> Point:
    ratings = snapshot.rows(f"{_RATINGS} {_NOT_OF_OLD_INK if snapshot.logged else ''} ORDER BY sketch_id", query)
    ids, verdicts, rounds = np.array(ratings, np.int64).reshape(-1, 3).T
    rated = vectors(snapshot, method, ids)
    if not len(rated.ids):
        return Point(start)
    found = ids.searchsorted(rated.ids)
    relevant, rounds = verdicts[found] > 0, rounds[found]
    if method is TOPOLOGY:
        return Point(rocchio(start, rated.values[relevant], rounds[relevant]))
    latest = rounds.argsort(kind="stable")[-MOST_RATINGS:]
    return Refined(start, rated.values[latest], relevant[latest])
