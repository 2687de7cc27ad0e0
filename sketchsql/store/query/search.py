"""Ranked results, for either method: the best k, or all of them lazily."""

from collections.abc import Iterator
from itertools import count, repeat

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Ranking, Vectors
from sketchsql.methods import TOPOLOGY, Method, similarity
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.derived.topology import FEATURES
from sketchsql.store.derived.vectors import VectorDerivation
from sketchsql.store.query import shape, topology
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.store import Store

Result = tuple[int, int, float, float]  # id, rank, distance, similarity
_FIRST_PAGE = 24  # results of a stream that cost one ordinary search
_GROWTH = 6


def derivation_of(method: Method) -> VectorDerivation:
    return FEATURES if method is TOPOLOGY else EMBEDDING


def vectors(snapshot: Snapshot, method: Method, ids: Ints) -> Vectors:
    """The current vectors of those `ids` that exist and hold valid ink, in order of id."""
    derivation = derivation_of(method)
    return derivation.vectors(snapshot.derived(derivation, ids))


def nearest(store: Store, method: Method, target: Point, k: int, within: Ints | None = None) -> Ranking:
    with store.snapshot() as snapshot:
        if method is TOPOLOGY:
            return topology.nearest(snapshot, target.point, k, within)
        return shape.nearest(snapshot, target, k, within, method.exact)


def ranked(store: Store, method: Method, target: Point, k: int | None, within: Ints | None = None) -> Iterator[Result]:
    """Best first. With no k, ever longer searches are run as rows are read, each giving what the last did not."""
    if k is None:
        return _stream(store, method, target, within)
    return _results(method, *nearest(store, method, target, k, within), 1) if k else iter(())


def _stream(store: Store, method: Method, target: Point, within: Ints | None) -> Iterator[Result]:
    given, size = np.empty(0, np.int64), _FIRST_PAGE
    while True:
        ids, distances = nearest(store, method, target, size, within)
        new = ~np.isin(ids, given)
        yield from _results(method, ids[new], distances[new], len(given) + 1)
        if len(ids) < size:
            return
        given, size = np.concatenate([given, ids[new]]), size * _GROWTH


def _results(method: Method, ids: Ints, distances: Floats, first: int) -> Iterator[Result]:
    listed = distances.tolist()
    return zip(ids.tolist(), count(first), listed, map(similarity, listed, repeat(method.threshold)))
