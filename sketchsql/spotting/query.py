"""What spotting looks for, and how the places that it finds are ranked."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Vectors
from sketchsql.ink import Batch

POOL = 64  # the best places, overlapping or not, that are ranked a second time

_TURNS = np.array([1, 1j, -1, -1j])
# Costs are squared distances; two drawings of one symbol are about 0.3 apart, and of unlike symbols 2.
_TURN_COSTS = np.array([[0], [0.3], [0.3], [0.3]], np.float32)  # the least at which upright symbols lose nothing
_DOUBT_COST = 0.05  # for each unit of doubt
_DOUBT_SHARE = 0.1  # of the squared distance, for each unit of doubt: a close copy needs less to vouch for it
_COPY = 0.03  # the squared distance below which a place is so close a copy that doubt counts for less and less
_GUIDES = 5  # the best hits, towards which the query is moved


class Place(NamedTuple):
    """Some strokes of a sketch, and what it costs to take them for the query. Places sort best first."""

    cost: float
    sketch: int
    strokes: tuple[int, ...]  # ascending; none stands for the whole drawing
    doubt: float  # −ln of the chance that they are one whole symbol
    vector: Floats


class Query:
    """A symbol at each quarter turn. `points`, (4, dimensions), starts with the upright one."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    @classmethod
    def of(cls, symbol: Batch) -> Self:
        """From a batch of one."""
        points, copies = (symbol.points * _TURNS[:, None]).ravel(), len(_TURNS)
        time, lengths = np.tile(symbol.time, copies), np.tile(symbol.lengths, copies)
        return cls(shape.embed(Batch(points, time, lengths, symbol.counts.repeat(copies))))

    def costs(self, vectors: Floats, doubt: Floats) -> Floats:
        """(4, n): for each turn and each of (n, dimensions). Each depends on its own row alone, so copies tie."""
        return _cost(np.square([Point(point).distances(vectors) for point in self.points]), doubt)

    def rough_costs(self, products: Floats, scale: Floats, doubt: Floats) -> Floats:
        """(n,): the least of those, for vectors `codes * scale` of length 1. It overwrites `points @ codes.T`."""
        products *= -2 * scale
        products += 2
        return np.asarray(_cost(products, doubt).min(axis=0))

    def wholes(self, drawings: Vectors) -> list[Place]:
        """Whole drawings as places, best first."""
        costs = self.costs(drawings.values, np.zeros(1, np.float32)).min(axis=0).tolist()
        rows = zip(costs, drawings.ids.tolist(), drawings.values, strict=True)
        return sorted(Place(cost, sketch, (), 0.0, vector) for cost, sketch, vector in rows)

    def expanded(self, places: Iterator[Place]) -> Iterator[Place]:
        """Query expansion. The best hits show how the symbol is drawn in this file, and places like them move up.

        Each turn's point q becomes (q + Σ w e) / (1 + Σ w), over the vectors e of the guides that match at that turn,
        with w = max(0, 1 − cost). A place in the pool takes the lesser of its two costs, so the rest stay behind it.
        """
        if not (pool := list(islice(places, POOL))):
            return places
        costs = self.costs(*_columns(guides := list(islice(apart(pool), _GUIDES))))
        weights = np.maximum(1 - costs, 0) * (costs == costs.min(axis=0))
        moved = Query((self.points + weights @ _columns(guides)[0]) / (1 + weights.sum(axis=1, keepdims=True)))
        again = moved.costs(*_columns(pool)).min(axis=0).tolist()
        return chain(sorted(p._replace(cost=min(p.cost, cost)) for p, cost in zip(pool, again, strict=True)), places)


def _cost(squares: Floats, doubt: Floats) -> Floats:
    """d² + doubt × (SHARE × d² + COST × min(1, d² / COPY)) + the cost of the turn, in place of `squares`, (4, n)."""
    squares += doubt * (_DOUBT_SHARE * squares + _DOUBT_COST * np.minimum(squares / _COPY, 1))
    squares += _TURN_COSTS
    return squares


def _columns(places: list[Place]) -> tuple[Floats, Floats]:
    return np.array([place.vector for place in places]), np.array([place.doubt for place in places], np.float32)


def apart(places: Iterable[Place]) -> Iterator[Place]:
    """The places that share no stroke with one given before."""
    taken: dict[int, set[int]] = {}  # an empty set stands for the whole drawing
    for place in places:
        used = taken.get(place.sketch)
        if used is None or (used and place.strokes and used.isdisjoint(place.strokes)):
            taken.setdefault(place.sketch, set()).update(place.strokes)
            yield place
