"""Search by shape: a scan in memory for a small file, the index for a large one, and the backlog laid over both."""

from collections.abc import Callable

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.index.cells import shortlist
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Ranking, best
from sketchsql.methods import SHAPE
from sketchsql.store import vectors
from sketchsql.store.cells import ROUND, Cells
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store

_FEW = 2_000  # ids in a filter; so few are quicker to read than to look for in the index


def nearest(store: Store, target: Point, k: int, within: Ints | None, exact: bool) -> Ranking:
    """The k best sketches, among `within` (ascending) if it is given. Call it inside a snapshot."""
    cells = store.part(Cells)
    centres = cells.centres()
    if centres is None:
        everything = store.part(_Everything)
        everything.refresh()
        return target.nearest(everything.vectors if within is None else everything.vectors.only(within), k)
    if within is not None and len(within) <= _FEW:
        return target.nearest(vectors.vectors(store, SHAPE, within), k)
    backlog = store.part(vectors.Backlog)
    backlog.refresh()
    ids = shortlist(centres, cells.read, target, k, _admission(within, backlog.ids), exact)
    found = [target.nearest(vectors.stored(store, SHAPE, ids[at : at + ROUND]), k) for at in range(0, len(ids), ROUND)]
    if len(backlog.ids) or not found:
        found.append(target.nearest(backlog.vectors(SHAPE, within), k))
    if len(found) == 1:
        return found[0]
    return best(np.concatenate([part.ids for part in found]), np.concatenate([part.distances for part in found]), k)


def _admission(within: Ints | None, hidden: Ints) -> Callable[[Ints], Bools] | None:
    if within is not None:
        allowed = np.setdiff1d(within, hidden, assume_unique=True) if len(hidden) else within
        return lambda ids: _among(ids, allowed)
    return (lambda ids: ~_among(ids, hidden)) if len(hidden) else None


def _among(ids: Ints, ordered: Ints) -> Bools:
    if not len(ordered):
        return np.zeros(len(ids), bool)
    return np.asarray(ordered.take(ordered.searchsorted(ids), mode="clip") == ids)


class _Everything(Mirror):
    """Every sketch's embedding."""

    def reload(self) -> None:
        store = self.store
        ids = vectors.outdated(store)
        if store.mark.condition.usable:
            ids = np.union1d(ids, store.ids("SELECT sketch_id FROM sketch_derived"))
        self.vectors = vectors.vectors(store, SHAPE, ids)

    def update(self, changed: Ints) -> None:
        if len(changed):
            self.vectors = self.vectors.without(changed).joined(vectors.vectors(self.store, SHAPE, changed))
