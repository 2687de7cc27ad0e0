"""Ink cut down to what a small picture of it shows."""

import math

import numpy as np

from sketchsql.arrays import Bools, Points, offsets
from sketchsql.ink import Ink
from sketchsql.limits import THUMBNAIL_PIXELS

TOLERANCE = 0.5 / THUMBNAIL_PIXELS  # of a drawing's longer side: half a pixel of a thumbnail
_LONGEST_RUN = 256  # of points that are dropped together, which bounds the rounds that a long zigzag takes
_FINEST = 1e-300  # a smaller drawing is a dot


def thinned(ink: Ink) -> Ink:
    """Every stroke, in its order, direction and units, with few points and few digits, and no time or pressure."""
    x0, y0, x1, y1 = ink.box
    size, corner, bounds = max(x1 - x0, y1 - y0, _FINEST), x0 + 1j * y0, offsets(ink.lengths)
    points = ink.channels[0] + 1j * ink.channels[1] - corner
    kept = np.arange(len(points)) % _LONGEST_RUN == 0
    kept[bounds[:-1]] = kept[bounds[1:] - 1] = True
    rows = _corners(points / size, kept).nonzero()[0]
    grid = 10.0 ** math.floor(math.log10(size * TOLERANCE))  # the ink blob packs steps of a decimal unit best
    strokes = np.split((points[rows] / grid).round() * grid + corner, rows.searchsorted(bounds[1:-1]))
    return Ink([[stroke.real, stroke.imag] for stroke in strokes])


def _corners(points: Points, kept: Bools) -> Bools:
    """Douglas and Peucker's choice, in all runs at once: the point farthest from each chord, until none is far."""
    while True:
        ends, run = kept.nonzero()[0], kept.cumsum() - 1
        start = points[ends[run]]
        chord, offset = points[ends.take(run + 1, mode="clip")] - start, points - start
        along = (offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, _FINEST)
        gaps = np.abs(offset - along.clip(0, 1) * chord)
        farthest = ((gaps > TOLERANCE) & (gaps == np.maximum.reduceat(gaps, ends)[run])).nonzero()[0]
        if not len(farthest):
            return kept
        kept[farthest[np.diff(run[farthest], prepend=-1) > 0]] = True
