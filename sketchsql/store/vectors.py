"""The current vector of any sketch: stored where it has been derived, and worked out in memory where it has not."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.index.vectors import Vectors
from sketchsql.ink import Batch
from sketchsql.methods import Method
from sketchsql.recognition.auto import traces
from sketchsql.store import inks
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store


class _Bytes(NamedTuple):
    """A column that holds a byte for each dimension, and is no search method."""

    column: str
    dimensions: int
    describe: Callable[[Batch], Ints]


TRACE = _Bytes("trace", traces.BYTES, traces.trace)
Kind = Method | _Bytes


def vectors(store: Store, method: Kind, ids: Ints) -> Vectors:
    """The vectors of those `ids` that exist and hold valid ink, in order of id. Call it inside a snapshot."""
    backlog = store.part(Backlog)
    backlog.refresh()
    if not len(backlog.ids):
        return stored(store, method, ids)
    late = np.isin(ids, backlog.ids)
    return stored(store, method, ids[~late]).joined(backlog.vectors(method, ids[late]))


def stored(store: Store, method: Kind, ids: Ints) -> Vectors:
    """The same from the derived tables alone."""
    table = "sketch_derived" if method is TRACE else "sketch_vectors"
    sql = f"SELECT sketch_id, {method.column} FROM {table} WHERE sketch_id IN carray(?) ORDER BY sketch_id"
    return unpack(store.rows(sql, ids) if len(ids) and store.mark.condition.usable else [], method)


def unpack(rows: Sequence[tuple[Any, ...]], method: Kind) -> Vectors:
    """Rows of an id and a blob."""
    return Vectors(np.array([row[0] for row in rows], np.int64), matrix([row[1] for row in rows], method))


def matrix(blobs: Sequence[bytes], method: Kind) -> np.ndarray:
    try:
        flat = np.frombuffer(b"".join(blobs), "i1" if method is TRACE else "<f4")
        values = flat.reshape(len(blobs), method.dimensions)
    except (TypeError, ValueError):
        raise DamageError("a stored vector has the wrong size") from None
    if method is not TRACE and not (np.abs(values) < 1e9).all():
        raise DamageError("a stored vector is out of range")
    return values


def outdated(store: Store) -> Ints:
    """The sketches that the derived tables lack or are wrong about, in order. Searches hide what is stored of them."""
    condition = store.mark.condition
    if not condition.usable:
        return store.ids("SELECT id FROM sketches ORDER BY id")
    pending = store.ids("SELECT sketch_id FROM sketch_pending ORDER BY sketch_id")
    if not condition.logged:
        underived = store.ids("SELECT id FROM sketches WHERE id NOT IN (SELECT sketch_id FROM sketch_derived)")
        return np.unique(np.concatenate([pending, underived, redrawn(store)]))
    return np.union1d(pending, store.leaked()) if condition.leaky else pending


def redrawn(store: Store) -> Ints:
    """The derived sketches whose ink has changed or gone without a trigger firing. It reads every row."""
    sql = f"SELECT sketch_id, checksum, {inks.RAW_INK} FROM sketch_derived LEFT JOIN sketches ON id = sketch_id"
    return np.fromiter((sketch for sketch, was, raw in store.run(sql) if was != inks.checksum(raw)), np.int64)


class Backlog(Mirror):
    """The outdated sketches, `ids`: those of an open transaction, another tool's writes, or a read-only old file."""

    ids: Ints

    def reload(self) -> None:
        self.ids = outdated(self.store)
        self._known: dict[str, tuple[Ints, Vectors]] = {}  # by column: the ids tried, and the vectors of the valid ones

    def update(self, changed: Ints) -> None:
        self.ids = outdated(self.store)
        if not len(self.ids):
            self._known = {}
        for column, (tried, known) in self._known.items():
            tried = tried[np.isin(tried, self.ids) & ~np.isin(tried, changed)]
            self._known[column] = tried, known.only(tried)

    def vectors(self, method: Kind, ids: Ints | None = None) -> Vectors:
        """The vectors of all of them, or of those among `ids`. Each is worked out once."""
        tried, known = self._known.get(method.column) or (self.ids[:0], unpack([], method))
        wanted = self.ids if ids is None else np.intersect1d(ids, self.ids)
        if len(new := np.setdiff1d(wanted, tried, assume_unique=True)):
            batches = (rows for rows in inks.read(self.store, new) if rows.ids)
            known = known.joined(*(Vectors(np.array(r.ids), method.describe(Batch.of(r.inks))) for r in batches))
            self._known[method.column] = np.concatenate([tried, new]), known
        return known if ids is None else known.only(wanted)
