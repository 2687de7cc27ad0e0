"""A small picture of a stored value, for pages that show many at once."""

from collections.abc import Collection

import numpy as np

from sketchsql.arrays import offsets
from sketchsql.errors import SketchError
from sketchsql.ink import as_ink, svg

_GRAIN = 1.0  # pixels: a run of points inside one such square is drawn as its first
_MOST_POINTS = 20_000  # in a picture, besides the strokes' ends: about 250 kB


def thumbnail(value: object, size: int, highlight: Collection[int] = ()) -> str | None:
    """An SVG picture without the points that would not show; None if the value is not ink."""
    try:
        ink = as_ink(value)
    except SketchError:
        return None
    points, bounds = ink.channels[:2], offsets(ink.lengths)
    longest = float(np.ptp(points, axis=1).max()) or 1.0
    squares = np.floor((points - points.min(axis=1, keepdims=True)) / longest * (size / _GRAIN))
    moved = np.flatnonzero(np.diff(squares, axis=1).any(axis=0)) + 1
    kept = np.unique(np.concatenate([moved[:: len(moved) // _MOST_POINTS + 1], bounds[:-1], bounds[1:] - 1]))
    return svg.picture(np.split(points[:, kept], kept.searchsorted(bounds[1:-1]), axis=1), size, highlight)
