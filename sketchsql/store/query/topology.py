"""Exact search by the 8-D vector. Many sketches share one, so the distinct vectors are searched first."""

import math

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.index.vectors import Ranking, Vectors, best, kth_least
from sketchsql.store.derived.topology import FEATURES
from sketchsql.store.snapshot import Cache, Snapshot

# Distances are square roots of sums of surds, so many are equal on paper and differ only in float32's last bits.
_TIED = 1e-6  # of the length of the vectors compared

_MEMBERS = """
    SELECT sketch_id FROM sketch_topology_ids WHERE topology = ? AND sketch_id NOT IN carray(?)
    ORDER BY sketch_id LIMIT ? + 0"""  # with a bare ?, SQLite would plan it again for each run


def nearest(snapshot: Snapshot, point: Floats, k: int, within: Ints | None) -> Ranking:
    """The k nearest sketches, among `within` if it is given."""
    late = snapshot.late(FEATURES)
    if within is None and snapshot.stores(FEATURES):
        found = snapshot.cache(_Distinct).members(snapshot, point, k, late)
        if len(late):
            found = found.joined(FEATURES.vectors(snapshot.derived(FEATURES, late)))
    else:
        found = FEATURES.vectors(snapshot.derived(FEATURES, within))
    difference = np.subtract(found.values, point, dtype=float)
    distances = np.sqrt(np.vecdot(difference, difference))
    order = distances.argsort()
    return best(found.ids[order], _tied(distances[order], 1 + math.hypot(*point.tolist())), k)


def _tied(distances: Floats, length: float) -> Floats:
    """Each of these ascending distances, or the least of those that differ from it by rounding alone."""
    later = distances[1:]
    later *= later * (1 - _TIED) - distances[:-1] > _TIED * length
    return np.maximum.accumulate(distances)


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
        values = point.tolist()
        squares = np.array([*[-2 * value for value in values], 1], np.float32) @ self._columns  # less |point|²
        length, count = math.hypot(*values) ** 2, k
        while True:
            kth = kth_least(squares, count) if count < len(squares) else np.inf
            near = (squares <= kth + _blur(kth, length)).nonzero()[0]
            ids, rows, reach = list[int](), list[int](), np.inf
            for square, row in sorted(zip(squares[near].tolist(), near.tolist(), strict=True)):
                if square > reach:
                    break
                members = snapshot.rows(_MEMBERS, self._ids.item(row), hidden, k)
                ids += [member for (member,) in members]
                rows += [row] * len(members)
                if len(ids) >= k and reach == np.inf:
                    reach = square + _blur(square, length)
            if reach <= kth + _blur(kth, length):
                return Vectors(np.array(ids, np.int64), self._columns[:-1].take(rows, axis=1).T)
            count *= 4


def _blur(square: float, length: float) -> float:
    """How far apart float32 can put two rough squares that tie. `length` is the point's, squared."""
    return 20 * _TIED * (1 + 2 * length + abs(square))
