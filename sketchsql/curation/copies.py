"""Copies of one drawing: the same lines, whatever their place, size, stroke order and spacing of points."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.curation.neighbours import neighbours
from sketchsql.ink import Batch, Ink

# Distances are shares of a drawing's longer side.
_FARTHEST = 0.03  # from any point of one copy to the other: less than a dot's distance from the rest of an icon
_MEAN = 0.005  # and on average. One hand does not repeat itself so closely
_STEP = 0.004  # between the points that are compared
_MOST_POINTS = 20_000  # of those, however long the ink
_GESTURE = 3  # strokes, up to which direction counts: a swipe to the left is no copy of one to the right
_SENSE = 0.4  # the least that turning such a stroke round changes
_GRID, _BLUR = np.linspace(-0.5, 0.5, 7), 0.09  # where a fingerprint samples the ink, and how widely
_ALIKE = 0.07  # the distance between fingerprints, beyond which two drawings are not compared
_RECENT = 50  # different drawings before it in a ranking, with which a row is compared
_TRIED = 6  # of a drawing's nearest fingerprints


def fingerprints(batch: Batch) -> Floats:
    """(drawings, cells): a small blurred picture of each, of length 1. Copies have nearly the same."""
    points, weights, counts = _sampled(batch, _BLUR / 4)
    across, down = (np.exp(-0.5 * ((axis[:, None] - _GRID) / _BLUR) ** 2) for axis in (points.real, points.imag))
    bounds = offsets(counts).tolist()
    across *= weights[:, None]
    maps = np.array([(down[a:b].T @ across[a:b]).ravel() for a, b in pairwise(bounds)])
    return np.asarray(maps / np.linalg.norm(maps, axis=1, keepdims=True), np.float32)


def same(one: Ink, other: Ink) -> bool:
    """Whether each lies along the other; and, if they may be gestures, runs the same way."""
    from scipy.spatial import KDTree

    both = Batch.of([one, other])
    if len(one) == len(other) <= _GESTURE and np.abs(np.subtract(*map(_sense, both.slices([0, 1], 1)))).max() > _SENSE:
        return False
    points, _, counts = _sampled(both, _STEP)
    sides = [np.unique(side).view(np.float64).reshape(-1, 2) for side in np.split(points, counts[:1])]
    gaps = (KDTree(a).query(b, distance_upper_bound=_FARTHEST)[0] for a, b in (sides, sides[::-1]))
    return all(gap.mean() <= _MEAN for gap in gaps)  # a gap beyond the bound is infinite


def _sense(drawing: Batch) -> np.ndarray:
    """Sums that a stroke's direction changes and their order does not: the way moved, outwards, and round."""
    points, bounds = drawing.points, offsets(drawing.lengths)
    starts, ends = points[bounds[:-1]], points[bounds[1:] - 1]
    swept = (points[:-1].conj() * points[1:]).imag
    swept[bounds[1:-1] - 1] = 0
    return np.array([(ends - starts).sum(), (np.abs(ends) - np.abs(starts)).sum(), swept.sum()])


def copies(prints: Floats, ink: Callable[[int], Ink]) -> Ints:
    """(n,): for each of (n, cells) fingerprints, the first row that is the same drawing. `ink` gives a row's."""
    _, first, exact = np.unique(prints.view(f"V{prints.itemsize * prints.shape[1]}"), True, True)
    exact, first = first.argsort().argsort()[exact.ravel()], np.sort(first)
    near, distances = neighbours(prints[first], _TRIED)
    one, place = (distances < _ALIKE).nonzero()
    original = np.arange(len(first))
    # Each is compared with an original and never with a copy of it, so that no chain leads to another drawing.
    for later, earlier in np.unique(np.sort([one, near[one, place]], axis=0)[::-1].T, axis=0).tolist():
        if original[later] == later and same(ink(first[later]), ink(first[original[earlier]])):
            original[later] = original[earlier]
    return first[original[exact]]


def distinct[Row](rows: Iterable[Row], k: int, ink: Callable[[Row], Ink]) -> list[list[Row]]:
    """The first k different drawings among ranked rows, each as the list of its rows. Copies rank close together, so
    reading stops at the next different drawing.
    """
    found: list[list[Row]] = []
    shown: deque[tuple[Ink, Floats, list[Row]]] = deque(maxlen=_RECENT)
    for row in rows:
        drawing = ink(row)
        mine = fingerprints(Batch.of([drawing]))[0]
        for other, theirs, kin in shown:
            if np.linalg.norm(mine - theirs) < _ALIKE and (drawing == other or same(drawing, other)):
                kin.append(row)
                break
        else:
            if len(found) >= k:
                break
            found.append([row])
            shown.append((drawing, mine, found[-1]))
    return found


def _sampled(batch: Batch, step: float) -> tuple[np.ndarray, Floats, Ints]:
    """Points about `step` apart along all the ink, the length that each stands for, and how many each drawing has."""
    arc, drawing = batch.arc(), owners(batch.counts)
    steps = np.maximum(step, np.bincount(drawing, arc.length) / _MOST_POINTS)[drawing]
    pieces = (arc.length / steps).astype(np.intp) + 1
    weights = ((arc.length + _STEP) / (pieces + 1)).repeat(pieces + 1)
    return arc.resample(pieces), weights, np.bincount(drawing, pieces + 1).astype(np.intp)
