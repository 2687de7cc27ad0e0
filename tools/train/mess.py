"""What people and devices do to one drawing without changing what it means, where cleaning cannot undo it.

Each change takes and gives a pool's `points` and `first` for one drawing of size 1.
"""

import cmath

import numpy as np

from sketchsql.arrays import Bools
from tools.train.pool import SPACING

Marks = tuple[np.ndarray, Bools]


def retraced(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """All of it, or a stretch of it, gone over again once or twice by a hand that drifts."""
    start, end = (0, len(points)) if rng.random() < 0.6 else np.add(np.sort(rng.integers(len(points), size=2)), [0, 1])
    again, lifts = points[start:end], first[start:end].copy()
    lifts[0] = True
    stroke, miss = lifts.cumsum() - 1, rng.uniform(0.008, 0.025)
    for _ in range(1 + (rng.random() < 0.25)):
        shift, twist = _noise(rng, 2 * (stroke[-1] + 1)).reshape(2, -1)[:, stroke]
        drift = _noise(rng, 1) * np.sin(np.arange(len(again)) * rng.uniform(0.03, 0.25) + rng.uniform(0, 7))
        points = np.concatenate([points, again + miss * (0.8 * shift + twist * again + 0.5 * drift)])
        first = np.concatenate([first, lifts])
    return points, first


def dashed(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """A pen that skips, evenly or at random. Half of the time the dashes run backwards, which cleaning leaves."""
    period = rng.uniform(0.09, 0.3) / SPACING
    phase = np.cumsum(rng.exponential(1, len(points)) if rng.random() < 0.3 else np.ones(len(points))) / period
    inked = (phase % 1 < rng.uniform(0.6, 0.9)) | first
    points, first = points[inked], (first | np.roll(~inked, 1))[inked]
    if rng.random() < 0.5:
        points = points[np.lexsort((-np.arange(len(first)), first.cumsum()))]
    return points, first


def sparse(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """A device that reports few points."""
    kept = first | np.roll(first, -1) | (np.arange(len(points)) % rng.integers(3, 9) == 0)
    return points[kept], first[kept]


def gridded(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """A device with few pixels."""
    if rng.random() < 0.4:
        points, first = sparse(points, first, rng)
    cells = rng.uniform(11, 40)
    return np.round(points * cells + rng.random() + 1j * rng.random()) / cells, first


def shaky(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    return points + _noise(rng, len(points)) * rng.uniform(0.004, 0.014), first


def marked(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """A tap or a tick beside the drawing, too near for cleaning to be sure of it."""
    place = cmath.rect(rng.uniform(0.9, 1.6), rng.uniform(0, 7))
    tick = place + _noise(rng, 1) * rng.choice([0, 0.02, 0.1])
    return np.concatenate([points, [place], tick]), np.concatenate([first, [True, False]])


def hooked(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """The pen drags as it lands or lifts."""
    points = points.copy()
    ends = np.flatnonzero((first != np.roll(first, -1)) & (rng.random(len(first)) < 0.5))
    points[ends] += _noise(rng, len(ends)) * 0.045
    return points, first


def unlifted(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    """The pen stays down between strokes that nearly meet."""
    lifts = first & (np.abs(points - np.roll(points, 1)) > rng.uniform(0.05, 0.2))
    lifts[0] = True
    return points, lifts


# How often a drawing suffers each change. It suffers one at most.
ODDS = {
    retraced: 0.08,
    dashed: 0.025,
    sparse: 0.025,
    gridded: 0.03,
    shaky: 0.02,
    marked: 0.025,
    hooked: 0.03,
    unlifted: 0.04,
}
_BOUNDS = np.cumsum(list(ODDS.values()))


def messed(points: np.ndarray, first: Bools, rng: np.random.Generator) -> Marks:
    which = _BOUNDS.searchsorted(rng.random())
    return list(ODDS)[which](points, first, rng) if which < len(ODDS) else (points, first)


def _noise(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.standard_normal(2 * count).view(complex)
