"""The pieces that a page's symbols are made of: a pen's strokes whole, and traced lines cut at junctions and corners.

A tracer goes straight on where lines meet, so one of its strokes may run along a wire and round half of a symbol.
"""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Ints, offsets, owners, ranges
from sketchsql.ink import Batch

_EVEN = (0.8, 1.45)  # of the median step: a traced line's steps are level, diagonal or between
_EVEN_SHARE = 0.9  # of the steps inside strokes that are that even, in a traced page. A hand's are under 0.7
_FEWEST_STEPS = 60  # from which that can be told
_TOUCH = 1.6  # steps: lines this near each other meet
_ARM = 3  # steps on each side of a point, over which its turn is measured
_CORNER = 1.0  # radians
_LONG, _LONGER = 12, 2.5  # a corner is cut if one arm has this many steps, and is this many times the other
_MOST_POINTS = 256  # of one piece; more would not show in an embedding, and each group copies its pieces


class Pieces(NamedTuple):
    """Piece i is the points from `first[i]` to `last[i]` of stroke `stroke[i]`. They are in the order of the ink."""

    batch: Batch  # of one drawing, with a stroke for each piece
    stroke: Ints
    first: Ints
    last: Ints
    traced: bool


def cut(page: Batch) -> Pieces:
    """The pieces of a batch of one."""
    bounds, stroke = offsets(page.lengths), owners(page.lengths)
    first, last = bounds[:-1], bounds[1:] - 1
    if step := traced_step(page):
        ends = np.zeros(len(stroke), bool)
        ends[first] = ends[last] = True
        place = np.arange(len(stroke))
        inner = np.minimum(place - first[stroke], last[stroke] - place)  # steps to the nearer end
        cuts = _junctions(page.points / step, stroke) & (inner > 1)
        cuts = (cuts | _corners(page.points, inner, ends | cuts)).nonzero()[0]
        first, last = np.sort(np.append(first, cuts)), np.sort(np.append(last, cuts))
    lengths = np.minimum(last - first + 1, _MOST_POINTS)
    piece, stride = owners(lengths), (last - first) / np.maximum(lengths - 1, 1)
    kept = first[piece] + np.rint(ranges(np.zeros_like(lengths), lengths) * stride[piece]).astype(np.intp)
    counts = np.array([len(lengths)])
    batch = Batch(page.drawn[kept], page.time[kept], lengths, counts)
    batch.centre, batch.size = page.centre, page.size  # though the points that were left out may have set its box
    start = bounds[stroke[first]]
    return Pieces(batch, stroke[first], first - start, last - start, bool(step))


def traced_step(page: Batch) -> float:
    """The distance between a traced page's points, or 0 for other ink. A tracer's are even, and have no times."""
    if not np.isnan(page.time).all():
        return 0
    stroke = owners(page.lengths)
    steps = np.abs(np.diff(page.points))[:-1][stroke[:-2] == stroke[2:]]  # a stroke's last step is what was left over
    if len(steps) < _FEWEST_STEPS:
        return 0
    step = float(np.median(steps))
    return step if np.mean((steps > _EVEN[0] * step) & (steps < _EVEN[1] * step)) >= _EVEN_SHARE else 0


def _junctions(points: np.ndarray, stroke: Ints) -> Bools:
    """(points,): where a line comes nearest to another, or to a far part of itself. `points` are in steps."""
    from scipy.spatial import KDTree

    xy, place = np.column_stack([points.real, points.imag]), np.arange(len(points))
    xy += 1e-4 * (place[:, None] * 0.6180339887 % 1)  # a tree cannot split copies of one point
    gaps, others = KDTree(xy).query(xy, 6, distance_upper_bound=_TOUCH)
    along = (np.abs(others - place[:, None]) <= _ARM) & (stroke.take(others, mode="clip") == stroke[:, None])
    return _least_around(np.where(along, np.inf, gaps).min(axis=1))


def _corners(points: np.ndarray, inner: Ints, stops: Bools) -> Bools:
    """(points,): the corners at which a long run meets a short one, as a wire meets the zigzag of a resistor."""
    turns = np.abs(np.angle((np.roll(points, -_ARM) - points) * (points - np.roll(points, _ARM)).conj()))
    corners = _least_around(np.where((turns > _CORNER) & (inner >= _ARM), -turns, np.inf)) & ~stops
    at = (corners | stops).nonzero()[0]
    shorter, longer = np.sort([np.diff(at, prepend=0), np.diff(at, append=len(points))], axis=0)
    corners[at] &= (longer >= _LONG) & (longer >= _LONGER * shorter) & (shorter > 1)
    return corners


def _least_around(values: np.ndarray) -> Bools:
    """The finite values that are the least within two places each way. Of equals, the first."""
    padded = np.pad(values, 2, constant_values=np.inf)
    return np.asarray(
        (values < np.minimum(padded[:-4], padded[1:-3])) & (values <= np.minimum(padded[3:-1], padded[4:]))
    )
