"""Drawings that are alike enough to be given one label."""

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats, Ints
from sketchsql.curation.neighbours import neighbours

_LINKED = 15  # nearest drawings
_REACH = 0.55  # of the distance between unlike symbols: further drawings are not linked
_ROUNDS = 30
_SMALLEST = 3  # drawings in a cluster


def clusters(vectors: Floats) -> list[Ints]:
    """The rows of each cluster of (n, dimensions), the most typical first; and the largest cluster first.

    By label propagation: each row starts alone, and again and again joins the cluster that its neighbours are most in.
    """
    from scipy.sparse import csr_array

    count, rng = len(vectors), np.random.default_rng(0)
    near, distances = neighbours(vectors, _LINKED)
    weights = np.maximum(1 - distances / (_REACH * shape.THRESHOLD), 0).ravel()
    each = np.arange(count)
    if not weights.any():
        return []
    links = csr_array((weights, near.ravel(), np.arange(count + 1) * near.shape[1]), (count, count))
    links, cluster = (links + links.T).tocoo(), each
    for _ in range(_ROUNDS):
        votes = csr_array((links.data, (links.row, cluster[links.col])), (count, count))
        moving = (rng.random(count) < 0.7) & (votes.sum(axis=1) > 0)  # all at once, pairs would swap for ever
        cluster = np.where(moving, votes.argmax(axis=1), cluster)
    found = [
        rows
        for rows in np.split(cluster.argsort(kind="stable"), np.bincount(cluster).cumsum())
        if len(rows) >= _SMALLEST
    ]
    found = [rows[np.argsort(-vectors[rows] @ vectors[rows].mean(axis=0), kind="stable")] for rows in found]
    return sorted(found, key=lambda rows: (-len(rows), rows.min()))
