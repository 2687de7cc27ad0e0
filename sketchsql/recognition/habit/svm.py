"""The stroke classifier: one two-class SVM for each pair of classes, and its active incremental learning."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Self

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets

CLASSES = (
    "dot", "line", "arc", "angle", "bracket", "hook", "wave",
    "zigzag", "coil", "spiral", "ellipse", "triangle", "box", "arrow",
)  # fmt: skip
PAIRS = np.array(list(combinations(range(len(CLASSES)), 2)))
# (classes, pairs): +1 where the class is that machine's first, −1 where it is its second, else 0.
SIDES = np.eye(len(CLASSES))[:, PAIRS[:, 0]] - np.eye(len(CLASSES))[:, PAIRS[:, 1]]
MACHINES = np.nonzero(SIDES)[1].reshape(len(CLASSES), -1)  # (classes, classes − 1): the machines of each class
_SIGNS = np.take_along_axis(SIDES, MACHINES, axis=1)

GAMMA = 0.06  # of the kernel exp(−GAMMA |a − b|²); 0.03 to 0.25 do equally well on generated strokes
COST = 10.0  # the SVM's C
# The paper's "near enough" to a hyperplane, where the support vectors lie at 1. Asking about everything within 1 takes
# ten times the answers, and gains 0.2 points of accuracy on generated strokes.
MARGIN = 0.25
_CHUNK = 64  # strokes scored at once, which keeps the kernel matrix in the processor's cache


@dataclass(frozen=True, eq=False)
class StrokeSVM:
    """The machines as plain arrays. Machine p is f(x) = Σ_i weights[i, p] K(vectors[i], x) + bias[p]."""

    vectors: Floats  # (support, features)
    classes: Ints  # (support,)
    costs: Floats  # (support,): each vector's C
    weights: Floats  # (support, pairs): α y, and 0 where the vector does not support that machine
    bias: Floats  # (pairs,)

    @classmethod
    def train(cls, features: Floats, classes: Ints) -> Self:
        """The paper's step 1: Γ = Train(IS), WS = IS_SV. Every class must be among `classes`, (strokes,)."""
        weights, bias = np.zeros((0, len(PAIRS))), np.zeros(len(PAIRS))
        empty = cls(features[:0], classes[:0], np.zeros(0), weights, bias)
        return empty.retrained(features, classes, SIDES[classes] != 0)

    def learn(self, features: Floats, classes: Ints, cost: float = COST) -> Self:
        """The paper's steps 2 and 3: WS gains NS, Γ = Train(WS), WS = WS_SV.

        Each machine takes only the answers that lie near its own hyperplane or on its wrong side, so for one
        answer most machines are not trained at all.
        """
        sides = SIDES[classes]
        return self.retrained(features, classes, (sides != 0) & (sides * self.decisions(features) < MARGIN), cost)

    def retrained(self, features: Floats, classes: Ints, given: Bools, cost: float = COST) -> Self:
        """Each machine trained on its support vectors and the strokes that `given`, (strokes, pairs), hands to it."""
        if not given.any():
            return self
        from sklearn import config_context
        from sklearn.svm import SVC

        vectors, labels = np.concatenate([self.vectors, features]), np.concatenate([self.classes, classes])
        costs = np.concatenate([self.costs, np.full(len(classes), cost)])
        weights, bias = np.concatenate([self.weights, given.astype(float)]), self.bias.copy()
        machine = SVC(C=1, gamma=GAMMA, random_state=np.random.RandomState(0))
        # scikit-learn's checks of its input take longer than training on so few vectors.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for pair in np.flatnonzero(given.any(axis=0)):
                working = np.flatnonzero(weights[:, pair])
                machine.fit(vectors[working], labels[working] == PAIRS[pair, 0], sample_weight=costs[working])
                weights[working, pair] = 0
                weights[working[machine.support_], pair] = machine.dual_coef_[0]
                bias[pair] = machine.intercept_[0]
        keep = weights.any(axis=1)
        return type(self)(vectors[keep], labels[keep], costs[keep], weights[keep], bias)

    def decisions(self, features: Floats) -> Floats:
        """(strokes, pairs): each machine's f(x), above 0 for its first class."""
        rows = np.ones((len(features), features.shape[1] + 2))
        rows[:, :-2], rows[:, -2] = features, (features * features).sum(axis=1)
        exponents, blocks = self._by_class
        sums = np.empty((len(features), *MACHINES.shape))
        for start in range(0, len(features), _CHUNK):
            kernel = rows[start : start + _CHUNK] @ exponents
            np.exp(kernel, out=kernel)
            for kind, (members, weights) in enumerate(blocks):
                np.matmul(kernel[:, members], weights, out=sums[start : start + _CHUNK, kind])
        first, second = PAIRS.T
        return np.asarray(sums[:, first, second - 1] + sums[:, second, first] + self.bias)

    def classify(self, features: Floats) -> tuple[Ints, Floats]:
        """Each stroke's class, and its margin: min f(x) over that class's machines, signed in its favour.

        The class is the one with the greatest margin. A stroke whose margin is below `MARGIN` is worth a question.
        """
        margins = (self.decisions(features)[:, MACHINES] * _SIGNS).min(axis=2)
        return margins.argmax(axis=1), margins.max(axis=1)

    @cached_property
    def _by_class(self) -> tuple[Floats, list[tuple[slice, Floats]]]:
        """The vectors sorted by class, since each supports only its own class's 13 machines of the 91.

        [x, |x|², 1] times the first array is −GAMMA |x − vector|². Then come each class's columns and their weights.
        """
        order = self.classes.argsort(kind="stable")
        vectors, weights = self.vectors[order], self.weights[order[:, None], MACHINES[self.classes[order]]]
        squares = (vectors**2).sum(axis=1)
        exponents = np.ascontiguousarray(GAMMA * np.vstack([2 * vectors.T, -np.ones_like(squares), -squares]))
        bounds = offsets(np.bincount(self.classes)).tolist()
        return exponents, [(slice(a, b), weights[a:b]) for a, b in pairwise(bounds)]
