"""Relevance feedback: from a query and its rated results to a better thing to look for."""

import math
from functools import cached_property

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.index.codes import Codes, rounded
from sketchsql.index.targets import Point

ALPHA, BETA = 0.2, 0.8

# Chosen on held-out Quick, Draw! classes.
_GAMMA = 1.5  # a rating's influence halves at a distance of 0.7
_DOUBT = 0.1  # λ: how far a rating may be overruled by its neighbours'
_UNLIKE = 2.0  # the least square wanted at an irrelevant sketch: the usual one between two classes
_KNEE = 0.1  # s can fall below 0. It is bent upwards over this range, which keeps the order
_APART = 0.6  # the square of the distance at which relevant sketches count as another mode
_MODES = 6
MOST_RATINGS = 500  # the latest that count: the regression's cost grows as their cube


def rocchio(start: Floats, relevant: Floats, rounds: Ints) -> Floats:
    """The retrieval paper's rule: for each round in order, q = α q + β mean(that round's relevant vectors)."""
    point = start.astype(np.float64)
    for turn in np.unique(rounds):
        point = ALPHA * point + BETA * relevant[rounds == turn].mean(axis=0, dtype=np.float64)
    return point.astype(np.float32)


class Refined(Point):
    """The sketches most like the relevant ones, and least like the others.

    The square of the distance from the relevant sketches' mean is corrected by Gaussian-process regression, so that it
    is near 0 at each relevant sketch and large at each irrelevant one:

        s(x) = |x − mean|² + Σ wᵢ exp(−γ |x − xᵢ|²),   w = (K + λI)⁻¹ (wanted − |xᵢ − mean|²)

    So a class may have several modes, and a rejected sketch pushes away only what is like it.
    """

    rounding = 1e-3

    def __init__(self, start: Floats, rated: Floats, relevant: Bools) -> None:
        """`rated` is (n, dimensions), and `relevant` (n,). The query counts as relevant."""
        anchors, good = np.vstack([start, rated]).astype(np.float64), np.append(True, relevant)
        mean = anchors[good].sum(axis=0)
        mean /= np.linalg.norm(mean) or 1
        super().__init__(mean.astype(np.float32))
        cosines, plain = anchors @ anchors.T, 2 - 2 * anchors @ mean
        kernel = np.exp(2 * _GAMMA * (cosines - 1)) + _DOUBT * np.eye(len(anchors))
        weights = np.linalg.solve(kernel, np.where(good, 0, np.maximum(plain, _UNLIKE)) - plain)
        self._precise = np.vstack([-2 * mean, 2 * _GAMMA * anchors]).T, weights * np.exp(-2 * _GAMMA)
        self._quick = self._precise[0].astype(np.float32, order="C"), self._precise[1].astype(np.float32)
        self._find_modes(anchors[good], plain[good])

    def _find_modes(self, relevant: Floats, squares: Floats) -> None:
        """The index is searched round the mean, and round the relevant sketches that lie far from it."""
        self._modes = [self.point]
        while len(self._modes) < _MODES and squares.max() > _APART:
            farthest = relevant[squares.argmax()]
            self._modes.append(farthest)
            squares = np.minimum(squares, 2 - 2 * relevant @ farthest)
        self.spread = float(squares.mean())

    def squares(self, values: Floats) -> Floats:
        return _corrected(values @ self._quick[0], self._quick[1])

    @cached_property
    def codes(self) -> Codes:
        return rounded(self._quick[0].T.copy())

    @cached_property
    def modes(self) -> Codes:
        return rounded(np.array(self._modes))

    def squares_at(self, apart: Floats) -> Floats:
        directions, weights = self._quick
        return _corrected((1 - apart.T) * np.linalg.norm(directions, axis=0), weights)

    def code_error(self) -> float:
        """No bound is known."""
        return math.inf

    def distances(self, values: Floats) -> Floats:
        # In double precision and then rounded, because a row's place in a matrix product can change its last bits.
        directions, weights = self._precise
        return np.asarray(np.sqrt(_corrected(values.astype(np.float64) @ directions, weights)), np.float32)


def _corrected(products: Floats, weights: Floats) -> Floats:
    """s, from (n, directions) products of vectors with the directions. They are used up."""
    plain = products[:, 0] + 2
    squares = plain + np.exp(products, out=products)[:, 1:] @ weights
    return np.asarray((squares + np.sqrt(squares * squares + _KNEE**2)) / 2)
