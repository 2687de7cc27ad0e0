"""Whether one drawing is another after an edit.

Looking alike is no evidence: two drawings of one symbol look alike. The evidence is that the old strokes are still
there, line for line, or under ids that no other drawing would have.
"""

import re
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, offsets
from sketchsql.ink import Arc, Batch, Ink


class _Tolerance(NamedTuple):
    """How far a line may have shifted: the smaller of a fraction of the drawing's size and one of the stroke's."""

    of_drawing: float
    of_stroke: float


_PEN = _Tolerance(0.001, 0.02)  # saving again only rounds the points, and no hand repeats a line so closely
_TRACED = _Tolerance(0.01, 0.05)  # an edit anywhere in a picture can shift all its traced lines by a pixel or two
_ROUNDING = 1e-5  # of the drawing's size: what storing may do to a dot
_ALONG = np.linspace(0, 1, 24)  # where each stroke is sampled, as fractions of its length
_MOSTLY = 0.7  # of those samples: how many must still be on ink, for a stroke that was shortened or partly erased
_DISTINCTIVE = 8  # points, from which a stroke's form is its own; unrelated drawings share straight lines and boxes
_RANDOM_ID = re.compile(r'"(?=[^"]*[A-Z])[\w:-]{20,40}"')  # as Excalidraw and tldraw make them; "path1" is in any file
_MOST_SAMPLES = 1_000_000  # along all the strokes that are searched


def has_same_elements(old: str | None, new: str | None) -> bool:
    """Whether most of the old strokes' elements are still there, by their random ids. Both are JSON arrays."""
    before, after = (_RANDOM_ID.findall(text) if isinstance(text, str) else [] for text in (old, new))
    kept = set(after)
    return sum(name in kept for name in before) > (str(old).count(",") + 1) / 2


def is_edit(old: Ink, new: Ink, traced: bool) -> bool:
    """Whether most of `old` is still in `new`: in place, moved stroke by stroke, or moved and resized as a whole."""
    both = Batch.of([old, new])
    fitted = np.split(both.points, [old.channels.shape[1]])
    with np.errstate(all="ignore"):
        in_place = (fitted[1] * both.size[1] + both.centre[1] - both.centre[0]) / both.size[0]
    tolerance = _TRACED if traced else _PEN
    before = _Strokes(fitted[0], old, tolerance)
    if np.abs(in_place).max() < 1 / _ROUNDING:
        after = _Strokes(in_place, new, tolerance)
        kept = before.lie_on(after) | before.are_moved_in(after)
        shares = before.shares(kept)
        only_erased = max(shares) >= 0.5 and bool(after.lie_on(before).all())
        if min(shares) > 0.5 or only_erased:
            return True
    if len(old) != len(new) or len(fitted[0]) < _DISTINCTIVE:
        return False
    resized = _Strokes(fitted[1], new, _PEN)
    return bool((np.abs(resized.samples - before.samples) <= _PEN.of_drawing).all())


class _Strokes:
    """A drawing's strokes. `points`, (points,) complex, are in units of the old drawing's size."""

    def __init__(self, points: np.ndarray, ink: Ink, tolerance: _Tolerance) -> None:
        self._arc = Arc(points, ink.lengths)
        self._distinctive = ink.lengths >= _DISTINCTIVE
        self.samples = self._arc.at(np.arange(len(ink))[:, None], _ALONG)  # (strokes, samples)
        xy, starts = _real(points), offsets(ink.lengths)[:-1]
        size = (np.maximum.reduceat(xy, starts) - np.minimum.reduceat(xy, starts)).max(axis=1)
        self._reach = (size * tolerance.of_stroke).clip(_ROUNDING, tolerance.of_drawing)  # (strokes,)

    def shares(self, chosen: Bools) -> tuple[float, float]:
        """The part of the drawing that some strokes are, by number and by length."""
        return float(chosen.mean()), float(np.average(chosen, weights=self._arc.length + _ROUNDING))

    def lie_on(self, other: _Strokes) -> Bools:
        """For each stroke, whether the other drawing has ink along it."""
        step = max(float(np.median(self._reach)), other._arc.length.sum() / _MOST_SAMPLES)
        ink = np.append(other._arc.resample((other._arc.length / step).astype(np.intp) + 1), other.samples)
        distance = _nearest(_real(ink), _real(self.samples.ravel()), self._reach.max()).reshape(self.samples.shape)
        return np.asarray((distance <= self._reach[:, None]).mean(axis=1) >= _MOSTLY)

    def are_moved_in(self, other: _Strokes) -> Bools:
        """For each stroke, whether the other drawing has one of just its form and size, anywhere."""
        own, others = (_real(strokes.samples[:, 2::3] - strokes.samples[:, :1]) for strokes in (self, other))
        reach = np.minimum(self._reach, _PEN.of_drawing)
        return np.asarray(self._distinctive & (_nearest(others, own, _PEN.of_drawing) <= reach))


def _real(points: np.ndarray) -> Floats:
    """(rows,) or (rows, n) complex, as (rows, 2) or (rows, 2n)."""
    return np.ascontiguousarray(points).view(np.float64).reshape(len(points), -1)


def _nearest(among: Floats, rows: Floats, bound: float) -> Floats:
    """Each row's distance to the nearest of `among`, in its worst coordinate; infinite if well past `bound`."""
    from scipy.spatial import KDTree

    if len(among) > len(_ALONG) ** 3:  # a tree cannot split rows that are equal, and would search them all
        among = np.unique(among, axis=0)
    tree = KDTree(among, balanced_tree=False, compact_nodes=False)
    return np.asarray(tree.query(rows, p=np.inf, distance_upper_bound=2 * bound)[0])
