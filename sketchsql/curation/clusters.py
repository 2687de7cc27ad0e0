"""Drawings that are alike enough to be given one label."""

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats, Ints, owners
from sketchsql.curation.neighbours import neighbours

_LINKED = 15  # nearest drawings
_REACH = 0.55  # of the distance between unlike symbols: further drawings are not linked
_ROUNDS = 30
_MOVING = 0.7  # the share of rows that may move in a round. If all did, pairs would swap for ever
_SMALLEST = 3  # drawings in a cluster


def clusters(vectors: Floats) -> list[Ints]:
    """The rows of each cluster of (n, dimensions), the most typical first; and the largest cluster first.

    By label propagation: each row starts alone, and again and again joins the cluster that its neighbours are most in.
    """
    from scipy.sparse import csr_array

    count, rng = len(vectors), np.random.default_rng(0)
    near, distances = neighbours(vectors, _LINKED)
    weights = np.maximum(1 - distances / (_REACH * shape.THRESHOLD), 0).ravel()
    if not weights.any():
        return []
    links = csr_array((weights, near.ravel(), np.arange(count + 1) * near.shape[1]), (count, count))
    links, cluster = (links + links.T).tocoo(), np.arange(count)
    for _ in range(_ROUNDS):
        votes = csr_array((links.data, (links.row, cluster[links.col])), (count, count))
        row, most = owners(np.diff(votes.indptr)), votes.max(axis=1).toarray().ravel()
        moving = rng.random(count) < _MOVING
        won = ((votes.data == most[row]) & moving[row]).nonzero()[0]
        cluster[row[won]] = votes.indices[won]
    members = np.split(cluster.argsort(kind="stable"), np.bincount(cluster).cumsum())
    found = [rows for rows in members if len(rows) >= _SMALLEST]
    found = [rows[np.argsort(-vectors[rows] @ vectors[rows].mean(axis=0), kind="stable")] for rows in found]
    return sorted(found, key=lambda rows: (-len(rows), rows.min()))
