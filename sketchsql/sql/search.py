"""Vectors, similarity, search and feedback."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial

from sketchsql.arrays import Floats
from sketchsql.errors import SketchError
from sketchsql.index.targets import Point
from sketchsql.methods import METHODS, SHAPE, TOPOLOGY, Method, similarity
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Scalar, Table
from sketchsql.store.query.feedback import refine
from sketchsql.store.query.search import Result, ranked
from sketchsql.store.store import Store

_RESULT = "id INTEGER, rank INTEGER, distance REAL, similarity REAL"


def _vector(method: Method, ink: object) -> bytes:
    vector: bytes = method.describe(arguments.batch(ink)).astype("<f4").tobytes()
    return vector


@lru_cache(maxsize=2)  # over a table, one operand is the same in every row
def _operand(value: object, method: str) -> Floats:
    return arguments.vector(value, METHODS[method])


def _similarity(a: object, b: object, method: object = None, threshold: object = None) -> float | None:
    if b is None:
        return None
    chosen = arguments.method(method, a, b)
    if threshold is None:
        threshold = chosen.threshold
    elif not (isinstance(threshold, int | float) and threshold > 0):
        raise SketchError(f"the threshold must be a number above 0, not {arguments.shown(threshold)}")
    difference = _operand(a, chosen.name) - _operand(b, chosen.name)
    return similarity(math.sqrt(difference.dot(difference)), threshold)


def search(store: Store, ink: object, k: object, method: object, within: object) -> Iterator[Result]:
    chosen = arguments.method(method, ink)
    return ranked(store, chosen, Point(arguments.vector(ink, chosen)), arguments.count(k), arguments.ids(within))


FUNCTIONS: list[Function] = [
    Scalar("sketch_embedding", "ink", partial(_vector, SHAPE), blas=False),
    Scalar("sketch_features", "ink", partial(_vector, TOPOLOGY), blas=False),
    Scalar("sketch_similarity", "a b method threshold", _similarity, required=2, blas=False),
    Table("sketch_search", "ink k method within", _RESULT, search),
    Table("sketch_refine", "query_id", _RESULT, refine),
]
