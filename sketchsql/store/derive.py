"""Filling the derived tables for the sketches and queries that are pending. All of it runs in a write transaction."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sketchsql import shape, topology
from sketchsql.arrays import Floats, Ints
from sketchsql.errors import SketchError
from sketchsql.index.vectors import Vectors
from sketchsql.ink import Batch, as_ink
from sketchsql.methods import SHAPE
from sketchsql.store import cells, inks, pages, parallel, vectors
from sketchsql.store.store import Store

_TOPOLOGY = "(SELECT id FROM sketch_topologies WHERE features = ?)"


class Derived(NamedTuple):
    """Everything that is stored of one batch."""

    rows: inks.Rows
    embeddings: Floats
    features: Floats
    traces: Ints
    primitives: list[tuple[Any, ...]]
    pages: list[pages.Row]


def derive(rows: inks.Rows) -> Derived:
    batch = Batch.of(rows.inks)
    ids, primitives, embeddings = np.array(rows.ids), topology.segment(batch), shape.embed(batch)
    features = topology.features(topology.relation_counts(primitives))
    if not (np.isfinite(embeddings).all() and np.isfinite(features).all()):
        raise SketchError("its vectors are not finite")
    traces, groups = vectors.TRACE.describe(batch), list(pages.describe(ids, batch))
    return Derived(rows, embeddings, features, traces, primitives.rows(ids), groups)


def each(rows: inks.Rows) -> Iterator[Derived]:
    """Derive what can be. An exception would roll back an app's transaction, so failures go to `rows.errors`."""
    try:
        whole = [derive(rows)] if rows.ids else []
    except Exception as error:
        if len(rows.ids) == 1:
            rows.errors.append((rows.ids[0], f"the ink could not be described: {error!r}"))
            return
        for half in (slice(0, len(rows.ids) // 2), slice(len(rows.ids) // 2, None)):
            yield from each(inks.Rows(rows.ids[half], rows.inks[half], rows.checksums[half], rows.errors))
    else:
        yield from whole


def batches(store: Store, ids: Ints) -> Iterator[tuple[inks.Rows, list[Derived]]]:
    """The sketches among `ids`, read and derived a batch at a time."""
    return parallel.mapped(lambda rows: (rows, list(each(rows))), inks.read(store, ids))


def sketches(store: Store) -> bool:
    """Derive one round of pending sketches. Returns whether there were any."""
    ids = store.ids("SELECT sketch_id FROM sketch_pending ORDER BY sketch_id LIMIT ?", cells.ROUND)
    if not len(ids):
        return False
    added = []
    for rows, parts in batches(store, ids):
        for derived in parts:
            _write(store, derived)
            added.append(Vectors(np.array(derived.rows.ids), derived.embeddings))
        store.run_many("REPLACE INTO sketch_errors (sketch_id, message) VALUES (?, ?)", rows.errors)
    cells.update(store, ids, vectors.unpack([], SHAPE).joined(*added))
    store.run("DELETE FROM sketch_pending WHERE sketch_id <= ?", int(ids[-1]))
    store.run("INSERT INTO sketch_log (sketch_id) VALUES (NULL)")
    return True


def _write(store: Store, derived: Derived) -> None:
    rows, features, embeddings = derived.rows, _intern(store, derived.features), _blobs(derived.embeddings)
    store.run_many(
        f"REPLACE INTO sketch_derived VALUES (?, ?, {_TOPOLOGY}, ?, ?)",
        zip(rows.ids, rows.checksums, features, embeddings, map(bytes, derived.traces), strict=True),
    )
    store.run_many(f"REPLACE INTO sketch_primitives VALUES ({', '.join('?' * 14)})", derived.primitives)
    store.run_many("REPLACE INTO sketch_pages (sketch_id, candidates, strokes) VALUES (?, ?, ?)", derived.pages)


def _intern(store: Store, features: Floats) -> list[bytes]:
    """See that sketch_topologies has these vectors, and return their blobs."""
    blobs = _blobs(features)
    # Each is the root of a whole number. The columns get it in double precision, so that ties in the views are exact.
    columns = np.sqrt(np.rint(features.astype(np.float64) ** 2)).tolist()
    store.run_many(
        "INSERT INTO sketch_topologies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        ((blob, *row) for blob, row in dict(zip(blobs, columns, strict=True)).items()),
    )
    return blobs


def _blobs(values: Floats) -> list[bytes]:
    return [row.tobytes() for row in values.astype("<f4")]


def queries(store: Store) -> None:
    """Derive the pending queries, so that the stored views can answer them in any tool."""
    pending: Ints = store.ids("SELECT query_id FROM sketch_query_vectors WHERE embedding IS NULL")
    sql = f"UPDATE sketch_query_vectors SET topology = {_TOPOLOGY}, embedding = ? WHERE query_id = ?"
    for query in pending.tolist():
        try:
            ink = as_ink(store.value(f"SELECT {inks.RAW_INK} FROM sketch_queries WHERE id = ?", query))
            found = list(each(inks.Rows([query], [ink], [0])))
        except SketchError:
            found = []
        values = (*_intern(store, found[0].features), *_blobs(found[0].embeddings)) if found else (None, b"")
        store.run(sql, *values, query)
