"""Search by shape: the index of a large file, and a scan in memory of whatever the index lacks."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

import numpy as np

from sketchsql.arrays import Bools, Ints, among
from sketchsql.index import probing
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Ranking, Vectors, merged
from sketchsql.store.derived import cells
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.snapshot import Cache, Snapshot

_FEW = 2_000  # ids in a filter; so few are quicker to read than to look for in the index
_KEPT_CELLS = 1_000  # about 30 MB. Fresh memory for more would cost more than reading them again
_SCANNED_CELLS = 8_000  # kept once a search has read them all: about 250 MB, and all those of a million sketches


def nearest(snapshot: Snapshot, target: Point, k: int, within: Ints | None, exact: bool) -> Ranking:
    """The k best sketches, among `within` (ascending) if it is given."""
    index = snapshot.cache(_Index)
    if index.centres is None:
        return target.nearest(snapshot.cache(_Unindexed).among(within), k)
    if within is not None and len(within) <= _FEW:
        return target.nearest(embeddings(snapshot, within), k)
    if exact:
        index.room = _SCANNED_CELLS
    search = probing.exactly_nearest if exact else probing.nearest
    found = search(index.centres, partial(index.read, snapshot), target, k, _admission(within, index.late))
    return merged([found, target.nearest(snapshot.cache(_Unindexed).among(within), k)], k) if len(index.late) else found


def embeddings(snapshot: Snapshot, ids: Ints | None) -> Vectors:
    """The current embeddings of those `ids` that exist and hold valid ink, or of all, in order of id."""
    return EMBEDDING.vectors(snapshot.derived(EMBEDDING, ids))


def _admission(within: Ints | None, hidden: Ints) -> Callable[[Ints], Bools] | None:
    if within is not None:
        allowed = np.setdiff1d(within, hidden, assume_unique=True) if len(hidden) else within
        return lambda ids: among(ids, allowed)
    return (lambda ids: ~among(ids, hidden)) if len(hidden) else None


class _Index(Cache):
    """`centres` is None if the file has no index. What the cells say of the sketches that are `late` is hidden."""

    room = _KEPT_CELLS

    def reload(self, snapshot: Snapshot) -> None:
        self.centres = cells.centres(snapshot) if snapshot.stores(EMBEDDING) else None
        self.late = snapshot.late(EMBEDDING)
        self._cells = OrderedDict[int, probing.Cell]()

    def read(self, snapshot: Snapshot, ids: list[int]) -> list[probing.Cell]:
        kept = self._cells
        if missing := [cell for cell in ids if cell not in kept]:
            for cell, blob in cells.blobs(snapshot, np.array(missing)).items():
                kept[cell] = probing.Cell(blob)
        found = [kept[cell] for cell in ids]
        while len(kept) > self.room:
            kept.popitem(last=False)
        return found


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
