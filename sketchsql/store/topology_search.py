"""Exact search by the 8-D vector. Many sketches share one, so the distinct vectors are searched first."""

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.index.vectors import Ranking, best
from sketchsql.methods import TOPOLOGY
from sketchsql.store import vectors
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store

# Distances are square roots of sums of surds, so many are equal on paper and differ only in float32's last bits.
_TIED = 1e-6  # of the length of the vectors compared

_MEMBERS = """
    SELECT d.sketch_id, vec_distance_l2(t.features, ?1)
    FROM sketch_topologies AS t CROSS JOIN sketch_derived AS d
    WHERE t.id IN carray(?2) AND d.sketch_id IN (
        SELECT sketch_id FROM sketch_derived WHERE topology = t.id AND sketch_id NOT IN carray(?3)
        ORDER BY sketch_id LIMIT ?4)"""
_CHOSEN = "SELECT sketch_id, vec_distance_l2(features, ?) FROM sketch_vectors WHERE sketch_id IN carray(?)"


def nearest(store: Store, point: Floats, k: int, within: Ints | None) -> Ranking:
    """The k nearest sketches by sqlite-vec's distance, among `within` if it is given. Call it inside a snapshot."""
    backlog = store.part(vectors.Backlog)
    backlog.refresh()
    query, length = point.astype("<f4").tobytes(), 1 + float(np.linalg.norm(point))
    rows: list[tuple[int, float]] = []
    if store.mark.condition.usable and within is not None:
        rows = store.rows(_CHOSEN, query, np.setdiff1d(within, backlog.ids, assume_unique=True))
    elif store.mark.condition.usable:
        distinct = store.part(_Distinct)
        distinct.refresh()
        rows = distinct.members(point, k, backlog.ids)
    if len(backlog.ids):
        late = backlog.vectors(TOPOLOGY, within)
        for sketch, value in zip(late.ids.tolist(), late.values, strict=True):
            rows.append((sketch, store.value("SELECT vec_distance_l2(?, ?)", value.astype("<f4").tobytes(), query)))
    ids, distances = np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows], np.float64)
    return best(ids, _tied(distances, length), k)


def _tied(distances: Floats, length: float) -> Floats:
    """Each distance, or the least of those that differ from it by rounding alone."""
    values, where = np.unique(distances, return_inverse=True)
    first = np.diff(values, prepend=-np.inf) > _TIED * (length + values)
    return np.asarray(values[first][first.cumsum() - 1][where])


class _Distinct(Mirror):
    """sketch_topologies, to which rows are only added. Some may have lost all their sketches."""

    def reload(self) -> None:
        self._ids: Ints = np.empty(0, np.int64)
        self._columns: Floats = np.empty((TOPOLOGY.dimensions + 1, 0), np.float32)  # each vector, over its square
        self.update(self._ids)

    def update(self, changed: Ints) -> None:
        last = int(self._ids[-1]) if len(self._ids) else 0
        if rows := self.store.rows("SELECT id, features FROM sketch_topologies WHERE id > ? ORDER BY id", last):
            ids, values = vectors.unpack(rows, TOPOLOGY)
            self._ids = np.concatenate([self._ids, ids])
            self._columns = np.hstack([self._columns, np.vstack([values.T, (values * values).sum(axis=1)])])

    def members(self, point: Floats, k: int, hidden: Ints) -> list[tuple[int, float]]:
        """Sketches with their distances, among which are the k nearest."""
        squares = np.append(-2 * point, np.float32(1)) @ self._columns  # less |point|², which is the same for all
        length = float(point @ point)
        count = k
        while True:
            kth = float(np.partition(squares, count - 1)[count - 1]) if count < len(squares) else np.inf
            near = (squares <= kth + 20 * _TIED * (1 + 2 * length + abs(kth))).nonzero()[0]
            rows = self.store.rows(_MEMBERS, point.astype("<f4").tobytes(), self._ids[near], hidden, k)
            if len(near) == len(squares) or sum(distance**2 <= kth + length for _, distance in rows) >= k:
                return rows
            count *= 4
