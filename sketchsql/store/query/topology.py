"""Exact search by the 8-D vector. Many sketches share one, so the distinct vectors are searched first."""

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.index.vectors import Ranking, Vectors, best
from sketchsql.store.derived.topology import FEATURES
from sketchsql.store.snapshot import Cache, Snapshot

# Distances are square roots of sums of surds, so many are equal on paper and differ only in float32's last bits.
_TIED = 1e-6  # of the length of the vectors compared

_MEMBERS = """
    SELECT d.sketch_id, t.features FROM sketch_topologies AS t CROSS JOIN sketch_topology_ids AS d
    WHERE t.id IN carray(?) AND d.sketch_id IN (
        SELECT sketch_id FROM sketch_topology_ids WHERE topology = t.id AND sketch_id NOT IN carray(?)
        ORDER BY sketch_id LIMIT ?)"""


def nearest(snapshot: Snapshot, point: Floats, k: int, within: Ints | None) -> Ranking:
    """The k nearest sketches, among `within` if it is given."""
    late = snapshot.late(FEATURES)
    found = FEATURES.vectors(snapshot.derived(FEATURES, late if within is None else within))
    if within is None and snapshot.stores(FEATURES):
        found = found.joined(snapshot.cache(_Distinct).members(snapshot, point, k, late))
    distances = np.sqrt(_squares(found, point))
    return best(found.ids, _tied(distances, 1 + float(np.linalg.norm(point))), k)


def _squares(vectors: Vectors, point: Floats) -> Floats:
    return np.asarray(np.square(vectors.values.astype(np.float64) - point).sum(axis=1))


def _tied(distances: Floats, length: float) -> Floats:
    """Each distance, or the least of those that differ from it by rounding alone."""
    values, where = np.unique(distances, return_inverse=True)
    first = np.diff(values, prepend=-np.inf) > _TIED * (length + values)
    return np.asarray(values[first][first.cumsum() - 1][where])


class _Distinct(Cache):
    """sketch_topologies, to which rows are only added. Some may have lost all their sketches."""

    def reload(self, snapshot: Snapshot) -> None:
        self._ids: Ints = np.empty(0, np.int64)
        self._columns: Floats = np.empty((FEATURES.dimensions + 1, 0), np.float32)  # each vector, over its square
        self.update(snapshot, self._ids)

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        last = int(self._ids[-1]) if len(self._ids) else 0
        if rows := snapshot.rows("SELECT id, features FROM sketch_topologies WHERE id > ? ORDER BY id", last):
            ids, values = FEATURES.vectors(rows)
            self._ids = np.concatenate([self._ids, ids])
            self._columns = np.hstack([self._columns, np.vstack([values.T, (values * values).sum(axis=1)])])

    def members(self, snapshot: Snapshot, point: Floats, k: int, hidden: Ints) -> Vectors:
        """Sketches among which are the k nearest, in no order."""
        squares = np.append(-2 * point, np.float32(1)) @ self._columns  # less |point|², which is the same for all
        length = float(point @ point)
        count = k
        while True:
            kth = float(np.partition(squares, count - 1)[count - 1]) if count < len(squares) else np.inf
            near = (squares <= kth + 20 * _TIED * (1 + 2 * length + abs(kth))).nonzero()[0]
            found = FEATURES.vectors(snapshot.rows(_MEMBERS, self._ids[near], hidden, k))
            if len(near) == len(squares) or (_squares(found, point) <= kth + length).sum() >= k:
                return found
            count *= 4
