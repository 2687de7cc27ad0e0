"""Art in flat colours: the strongest is traced, then with the next, and so on. A line is kept only once."""

from collections.abc import Sequence

import numpy as np

from sketchsql.arrays import Floats, Ints, Points
from sketchsql.tracing.pixels import extent
from sketchsql.tracing.polylines import kept_parts, subdivided
from sketchsql.tracing.solids import solid_from, trace_mask

THICKNESS = 5  # pixels across ink of the mean thickness as art is traced, so that its hairlines have one or two
_UNSEEN = 0.06  # the difference in a channel below which a colour is the paper's
_ALIKE = 0.25  # the difference below which two inks are shades of one
_MOST_INKS = 6
_SAME_LINE = 0.6  # of the thickest line's width: an outline is inset by less than half of this, on each side of an edge
_MOST_POINTS = 2e6  # added to the earlier lines, to measure the distance from them
_NEW = 0.7  # of a stroke: if this much of it is no repeat, it only crosses other lines, and is kept whole


def inks(colours: Floats, areas: Floats) -> Ints:
    """The ink of each of `colours` (colours, 3), of which the first is the paper's.

    0 is paper, and 1 the ink that stands out most. Shades join the ink that covers the larger of `areas` (colours,).
    """
    strength = np.abs(colours - colours[0]).max(axis=1)
    left, chosen = np.where(strength < _UNSEEN, -1, areas), list[int]()
    while left.max() >= 0 and len(chosen) < _MOST_INKS:
        chosen.append(int(left.argmax()))
        left[np.abs(colours - colours[chosen[-1]]).max(axis=1) < _ALIKE] = -1
    if len(chosen) < 2:
        return np.asarray(strength >= _UNSEEN, np.uint8)
    chosen.sort(key=lambda ink: -np.abs(colours[ink] - colours[0]).sum())
    nearest = np.abs(colours[:, None] - colours[chosen]).max(axis=2).argmin(axis=1)
    return np.where(strength < _UNSEEN, 0, nearest + 1).astype(np.uint8)


def trace_colours(ink: Ints, thickest: float | None = None, drawn: Sequence[Points] = ()) -> list[Points]:
    """The strokes in (rows, columns) of inks' numbers, less those that repeat lines already `drawn`."""
    if ink.max() <= 1 and not drawn:
        return trace_mask(ink > 0, thickest)
    if not ink.any():
        return []
    thickest = thickest or solid_from(extent(ink > 0))
    strokes: list[Points] = []
    for number in range(1, ink.max() + 1):
        found = trace_mask((ink > 0) & (ink <= number), thickest)
        strokes += _without_repeats(found, [*drawn, *strokes], _SAME_LINE * thickest / 2)
    return strokes


def _without_repeats(strokes: list[Points], earlier: list[Points], reach: float) -> list[Points]:
    if not (strokes and earlier):
        return strokes
    from scipy.spatial import KDTree

    step = max(reach / 2, 1)
    tree = KDTree(
        np.concatenate([subdivided(line, step, _MOST_POINTS / len(earlier))[0] for line in earlier])
        .view(float)
        .reshape(-1, 2)
    )

    def is_new(points: Points) -> np.ndarray:
        new = tree.query(points.view(float).reshape(-1, 2), distance_upper_bound=reach)[0] == np.inf
        return np.asarray(new | (new.mean() >= _NEW))

    return [part for stroke in strokes for part in kept_parts(stroke, step, is_new)]
