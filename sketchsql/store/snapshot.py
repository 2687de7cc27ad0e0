"""One state of the file as queries read it, and the caches that follow the file from state to state."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from operator import itemgetter
from typing import cast

import numpy as np

from sketchsql.arrays import Ints, union
from sketchsql.store import inks, slim
from sketchsql.store.derived import Derivation, Row, computed
from sketchsql.store.drivers import Driver
from sketchsql.store.state import Mark
from sketchsql.store.statements import Statements

_KEYED_BYTES = 128 * 2**20  # in all the caches that have a key, such as an author; the least recently used go first
_LEAST_BYTES = 2**16  # that one of those counts for, which bounds their number


class Cache(ABC):
    """Something in memory that follows the rows. Only `Snapshot.cache` hands one out, so it is always up to date."""

    size = 0  # in bytes, roughly; it matters only for a cache that has a key

    @abstractmethod
    def reload(self, snapshot: Snapshot) -> None:
        """Start over: on first use, after a rollback, or after more changes than the log holds."""

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        """These sketches, perhaps none, were added, redrawn, relabelled or deleted. The ids are in order."""
        self.reload(snapshot)


class Snapshot(Statements):
    """Get it from `Store.snapshot`, and use it only inside that block."""

    mark: Mark

    def __init__(self, driver: Driver) -> None:
        super().__init__(driver)
        self._caches: dict[tuple[Hashable, ...], tuple[Cache, Mark]] = {}
        self._unlogged: tuple[Mark, Ints] | None = None

    def cache[C: Cache](self, kind: type[C], *key: Hashable) -> C:
        """This connection's `kind(*key)`, brought up to date. It costs nothing when nothing has changed."""
        name = kind, *key
        cache, mark = self._caches.pop(name, (None, None))  # if the work below is interrupted, it starts over
        if cache is None:
            self._make_room()
            cache = kind(*key)
        if mark is not self.mark and mark != self.mark:
            if (changed := self._changes_since(mark)) is None:
                cache.reload(self)
            else:
                cache.update(self, changed)
        self._caches[name] = cache, self.mark
        return cast(C, cache)

    def derived(self, derivation: Derivation, ids: Ints | None = None) -> list[Row]:
        """The current rows of these sketches, or of all, in order of id: stored, or else computed in memory."""
        late = self.late(derivation)
        if not len(late):
            return self.stored(derivation, ids)
        hidden = set(late.tolist()) if ids is None else set(ids[np.isin(ids, late)].tolist())
        rows = [row for row in self.stored(derivation, ids) if row[0] not in hidden]
        return sorted(rows + self.cache(_Backlog).rows(self, derivation, hidden), key=itemgetter(0))

    def stored(self, derivation: Derivation, ids: Ints | None = None) -> list[Row]:
        """From the tables alone, which are wrong or silent about the sketches that are `late`."""
        return derivation.load(self, ids) if self.stores(derivation) and (ids is None or len(ids)) else []

    def stores(self, derivation: Derivation) -> bool:
        """Whether the derivation's tables may be read at all."""
        return self.mark.state.stores(derivation)

    def late(self, derivation: Derivation) -> Ints:
        """The sketches not derived yet, in order: those of an open transaction, another tool or another version."""
        return self.cache(_Backlog).ids(self, derivation)

    def has(self, table: str) -> bool:
        """A read-only file may be damaged, or of an older format."""
        return self.mark.state.has(table)

    @property
    def logged(self) -> bool:
        """Whether the triggers have seen every change."""
        return self.mark.state.logged

    def _changes_since(self, mark: Mark | None) -> Ints | None:
        """The sketches added, changed or deleted since then, in order of id; None if the log cannot tell."""
        if mark is None or mark.seq is None or mark.state != self.mark.state:
            return None
        entries = self.rows("SELECT seq, token, sketch_id FROM sketch_log WHERE seq >= ? ORDER BY seq", mark.seq)
        if not entries or entries[0][:2] != mark[1:]:
            return None
        changed = {entry[2] for entry in entries[1:] if entry[2] is not None}
        return np.array(sorted(changed.union(self.unlogged().tolist())), np.int64)

    def unlogged(self) -> Ints:
        """`State.unlogged`, asked once for each mark."""
        if self._unlogged is None or self._unlogged[0] != self.mark:
            self._unlogged = self.mark, self.mark.state.unlogged(self)
        return self._unlogged[1]

    def _make_room(self) -> None:
        sizes = {name: max(cache.size, _LEAST_BYTES) for name, (cache, _) in self._caches.items() if len(name) > 1}
        excess = sum(sizes.values()) - _KEYED_BYTES
        for name, size in sizes.items():
            if excess > 0:
                del self._caches[name]
                excess -= size


class _Backlog(Cache):
    """Which sketches are late, and the rows that have been computed for them. Each is computed once."""

    def reload(self, snapshot: Snapshot) -> None:
        self._rows: dict[Derivation, dict[int, list[Row]]] = {}
        self.update(snapshot, np.empty(0, np.int64))

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        self._pending = union(snapshot.mark.state.pending(snapshot), snapshot.unlogged())
        self._ids: dict[Derivation, Ints] = {}
        for derivation, known in self._rows.items():
            late = self.ids(snapshot, derivation)
            for sketch in known.keys() - set(np.setdiff1d(late, changed, assume_unique=True).tolist()):
                del known[sketch]

    def ids(self, snapshot: Snapshot, derivation: Derivation) -> Ints:
        if derivation not in self._ids:
            outdated = snapshot.mark.state.outdated(snapshot, derivation)
            self._ids[derivation] = union(self._pending, outdated) if len(outdated) else self._pending
        return self._ids[derivation]

    def rows(self, snapshot: Snapshot, derivation: Derivation, ids: set[int]) -> list[Row]:
        known = self._rows.setdefault(derivation, {})
        if new := ids - known.keys():
            found: dict[int, list[Row]] = {sketch: [] for sketch in new}
            if snapshot.mark.state.slim:
                found |= slim.kept(snapshot, derivation, np.setdiff1d(list(new), snapshot.unlogged()))
            lacking = np.array(sorted(sketch for sketch in new if not found[sketch]), np.int64)
            batches = inks.read(snapshot, lacking, groups=snapshot.has("sketch_origins"))
            for _, rows in computed([derivation], batches):
                for row in rows[derivation]:
                    found[row[0]].append(row)
            known |= found
        return [row for sketch in ids for row in known[sketch]]
