"""The habit forest: the order in which an author draws each symbol's strokes, as trees with prediction lists."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.recognition.answer import Answer, best_first
from sketchsql.recognition.habit.models import fuzzy_matrix
from sketchsql.recognition.habit.strokes import Description, membership

DEPTH = 32  # strokes of a drawing that count; nobody has a habit for what follows
OTHERS = 0.5  # what a match in everyone's forest counts for, beside the same match in the author's own

# The paper gives a path no weight once one stroke fails to match. Here a mismatch keeps a share of the weight, so
# that one slip does not lose a symbol. The shares were chosen on Omniglot.
WRONG_CLASS = 0.1
WRONG_DIRECTION = 0.1  # or relation
WRONG_SENSE = 0.2
MISSING_STROKE = 0.002  # for each stroke too many or too few

_MISSING = {False: MISSING_STROKE ** np.arange(DEPTH), True: 0.0 ** np.arange(DEPTH)}  # by whether matching is exact


class _Tally:
    """Rows of three integers and a count of each, as columns. A row keeps its place while its count is above 0."""

    def __init__(self) -> None:
        self._places: dict[tuple[int, int, int], int] = {}
        self._free: list[int] = []
        self._columns = np.zeros((4, 8), np.intp)

    def change(self, row: tuple[int, int, int], by: int) -> int:
        """Add to the row's count, and return its place."""
        place = self._places.get(row)
        if place is None:
            place = self._places[row] = self._free.pop() if self._free else len(self._places)
            if place == self._columns.shape[1]:
                self._columns = np.concatenate([self._columns, np.zeros_like(self._columns)], axis=1)
            self._columns[:3, place] = row
        self._columns[3, place] += by
        if by < 0 and not self._columns[3, place]:
            self._free.append(self._places.pop(row))
        return place

    def columns(self) -> Ints:
        """(4, places): the three integers and the count, which is 0 in a free place."""
        return self._columns[:, : len(self._places) + len(self._free)]


class _Level(NamedTuple):
    """All nodes at one depth, so that a query weighs them together."""

    nodes: _Tally  # parent, class and sense, direction and relation
    predictions: _Tally  # the paper's GList: node, label, strokes still to come; the count is its weight


class HabitForest:
    """Each taught drawing is a path from a root, with one node a stroke; drawings that begin alike share nodes.

    Scores depend on which drawings the forest holds, and not on the order in which they came and went.
    """

    def __init__(self) -> None:
        self._levels: list[_Level] = []
        self._labels: dict[str, int] = {}
        self._examples: list[int] = []  # of each label

    def add(self, steps: Ints, label: str, times: int = 1) -> None:
        """Learn one drawing, given as the `steps` of its description."""
        if label not in self._labels:
            self._labels[label] = len(self._labels)
            self._examples.append(0)
        while len(self._levels) < min(len(steps), DEPTH):
            self._levels.append(_Level(_Tally(), _Tally()))
        self._change(steps, self._labels[label], times)

    def remove(self, steps: Ints, label: str) -> None:
        """Forget a drawing that was added."""
        self._change(steps, self._labels[label], -1)

    def _change(self, steps: Ints, label: int, by: int) -> None:
        self._examples[label] += by
        path, node = steps[:DEPTH].tolist(), 0
        for depth, (kind, sense, direction, relation) in enumerate(path):
            nodes, predictions = self._levels[depth]
            node = nodes.change((node, kind * 3 + sense, direction * 9 + relation), by)
            predictions.change((node, label, len(path) - depth - 1), by)

    def scores(self, drawing: Description, *, exact: bool = False) -> dict[str, float]:
        """Every label's score, from 0 to 1: (Σ g · weight / the label's examples) ^ (1 / strokes).

        A node's g is g' · s · r · R, where g' is its parent's and the rest is `stroke_weights`. The sum is over the
        prediction lists at the drawing's depth, and over paths that end sooner. The root keeps the order of the
        labels, and makes the scores of short and long drawings comparable. Exact matching scores 0 for a label that
        was never drawn in just this way.
        """
        if not self._levels:
            return {}
        shapes, places = stroke_weights(drawing, exact)
        strokes = len(shapes)
        missing = _MISSING[exact]
        g, found, weights = np.ones(1), [], []
        for depth, level in enumerate(self._levels[:strokes]):
            nodes = level.nodes.columns()
            g = g[nodes[0]] * shapes[depth][nodes[1]] * places[depth][nodes[2]]
            predictions = level.predictions.columns()
            if depth == strokes - 1:
                node, label, to_come, count = predictions
                weights.append(g[node] * count * missing[to_come])
            else:
                node, label, _, count = predictions.take((predictions[2] == 0).nonzero()[0], axis=1)
                weights.append(g[node] * count * missing[strokes - 1 - depth])
            found.append(label)
        weight = np.concatenate(weights)
        order = weight.argsort()  # sums in a fixed order give the same bits, however the forest grew
        totals = np.bincount(np.concatenate(found)[order], weight[order], len(self._labels))
        scores = (totals / np.maximum(self._examples, 1)) ** (1 / strokes)
        rows = zip(self._labels, scores.tolist(), self._examples, strict=True)
        return {name: score for name, score, examples in rows if examples}


def answer(drawing: Description, own: HabitForest, everyone: HabitForest, exact: bool) -> Answer:
    """Each label scores max(the author's forest's, OTHERS · everyone's). A drawing is known if any scores above 0."""
    scores = everyone.scores(drawing, exact=exact)
    if own is not everyone:
        mine = own.scores(drawing, exact=exact)
        scores = {label: max(OTHERS * score, mine.get(label, 0.0)) for label, score in scores.items()}
    return Answer(any(scores.values()), iter(best_first(scores.items())))


def stroke_weights(drawing: Description, exact: bool) -> tuple[Floats, Floats]:
    """How each stroke fits each class and sense, (strokes, 14 · 3), and direction and relation, (strokes, 9 · 9).

    These are the paper's R and s · r, scaled so that the stroke's own description has 1.
    """
    steps = drawing.steps[:DEPTH]
    shapes = _shape_weights()[steps[:, 0], steps[:, 1]]
    if exact:
        shapes, sides = np.floor(shapes), np.eye(9)[steps[:, 2:]]
    else:
        sides = np.asarray(WRONG_DIRECTION + (1 - WRONG_DIRECTION) * membership(drawing.angles[:DEPTH]), float)
        sides /= sides.max(axis=2, keepdims=True)
    return shapes, (sides[:, 0, :, None] * sides[:, 1, None]).reshape(len(steps), -1)


@cache
def _shape_weights() -> Floats:
    """(14, 3, 14 · 3): for a stroke of each class and sense, the weight of a node of each."""
    classes = fuzzy_matrix() + WRONG_CLASS
    senses = WRONG_SENSE ** (np.abs(np.arange(3)[:, None] - np.arange(3)) / 2)
    return np.kron(classes / classes.max(axis=1, keepdims=True), senses).reshape(len(classes), 3, -1)
