"""Search by shape: the index of a large file, and a scan in memory of whatever the index lacks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.index.cells import ENTRY, Entries, shortlist
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Ranking, Vectors, best
from sketchsql.store.derived import ROUND, cells
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.snapshot import Cache, Snapshot

_FEW = 2_000  # ids in a filter; so few are quicker to read than to look for in the index
_CACHED_BYTES = 128 * 2**20  # of cells


def nearest(snapshot: Snapshot, target: Point, k: int, within: Ints | None, exact: bool) -> Ranking:
    """The k best sketches, among `within` (ascending) if it is given."""
    index = snapshot.cache(_Index)
    if index.centres is None:
        return target.nearest(snapshot.cache(_Unindexed).among(within), k)
    if within is not None and len(within) <= _FEW:
        return target.nearest(embeddings(snapshot, within), k)
    ids = shortlist(index.centres, partial(index.read, snapshot), target, k, _admission(within, index.late), exact)
    parts = (EMBEDDING.vectors(EMBEDDING.load(snapshot, ids[at : at + ROUND])) for at in range(0, len(ids), ROUND))
    found = [target.nearest(part, k) for part in parts]
    if len(index.late) or not found:
        found.append(target.nearest(snapshot.cache(_Unindexed).among(within), k))
    if len(found) == 1:
        return found[0]
    return best(np.concatenate([part.ids for part in found]), np.concatenate([part.distances for part in found]), k)


def embeddings(snapshot: Snapshot, ids: Ints | None) -> Vectors:
    """The current embeddings of those `ids` that exist and hold valid ink, or of all, in order of id."""
    return EMBEDDING.vectors(snapshot.derived(EMBEDDING, ids))


def _admission(within: Ints | None, hidden: Ints) -> Callable[[Ints], Bools] | None:
    if within is not None:
        allowed = np.setdiff1d(within, hidden, assume_unique=True) if len(hidden) else within
        return lambda ids: _among(ids, allowed)
    return (lambda ids: ~_among(ids, hidden)) if len(hidden) else None


def _among(ids: Ints, ordered: Ints) -> Bools:
    if not len(ordered):
        return np.zeros(len(ids), bool)
    return np.asarray(ordered.take(ordered.searchsorted(ids), mode="clip") == ids)


class _Index(Cache):
    """`centres` is None if the file has no index. What the cells say of the sketches that are `late` is hidden."""

    def reload(self, snapshot: Snapshot) -> None:
        self.centres = cells.centres(snapshot) if snapshot.stores(EMBEDDING) else None
        self.late = snapshot.late(EMBEDDING)
        self._cells: dict[int, bytes] = {}
        self._bytes = 0

    def read(self, snapshot: Snapshot, ids: Ints) -> Entries:
        if self._bytes > _CACHED_BYTES:
            self._cells, self._bytes = {}, 0
        wanted, cached = ids.tolist(), self._cells
        if missing := [cell for cell in wanted if cell not in cached]:
            for cell, blob in cells.blobs(snapshot, np.array(missing)).items():
                cached[cell] = blob
                self._bytes += len(blob)
        return np.frombuffer(b"".join([cached[cell] for cell in wanted]), ENTRY)


class _Unindexed(Cache):
    """The embeddings that the index lacks: in a small file, all of them."""

    def reload(self, snapshot: Snapshot) -> None:
        index = snapshot.cache(_Index)
        self._all = index.centres is None
        self._vectors = embeddings(snapshot, None if self._all else index.late)

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        if not (self._all and snapshot.cache(_Index).centres is None):
            self.reload(snapshot)
        elif len(changed):
            self._vectors = self._vectors.without(changed).joined(embeddings(snapshot, changed))

    def among(self, within: Ints | None) -> Vectors:
        return self._vectors if within is None else self._vectors.only(within)
