"""Inks that every feature must take in its stride, and a strategy for arbitrary ones."""

import numpy as np
from hypothesis import strategies as st

from sketchsql import Ink
from sketchsql.ink import Batch

ODD = {
    "dot": [[[5], [7]]],
    "dot at the origin": [[[0], [0], [0]]],
    "dots": [[[0], [0]], [[10], [0]], [[5], [9]]],
    "level": [[[0, 50, 100], [3, 3, 3]]],
    "upright": [[[3, 3], [0, 100]]],
    "repeated points": [[[1, 1, 1, 9, 9, 9], [2, 2, 2, 5, 5, 5], [0, 0, 1, 1, 2, 2]]],
    "one point repeated": [[[4, 4, 4], [4, 4, 4], [0, 10, 20]]],
    "time steps back": [[[0, 10, 20, 20], [0, 5, 0, 20], [100, 120, 90, 130]]],
    "time stands still": [[[0, 10, 20, 20], [0, 5, 0, 20], [7, 7, 7, 7]]],
    "time on one stroke": [[[0, 10], [0, 0], [0, 50]], [[5, 5], [-5, 5]]],
    "there and back": [[[0, 10, 0], [0, 0, 0]]],
    "tiny": [[[0, 3e-12, 3e-12], [0, 0, 4e-12]]],
    "far off": [[[1e12, 1e12 + 30, 1e12 + 30], [-1e12, -1e12, -1e12 + 40]]],
    "huge": [[[0, 3e90, 3e90], [0, 0, 4e90]]],
}


def _stroke(size):
    channel = st.lists(st.integers(-500, 500), min_size=size, max_size=size)
    return st.lists(channel, min_size=2, max_size=3)


drawings = st.lists(st.integers(1, 12).flatmap(_stroke), min_size=1, max_size=5)


def batch_of(*figures):
    """A batch of drawings whose strokes are lists of complex points."""
    return Batch.of([Ink([[np.real(stroke), np.imag(stroke)] for stroke in strokes]) for strokes in figures])


def even(stroke, spacing):
    """A stroke of complex points, with its points about that far apart."""
    along = np.concatenate([[0], np.abs(np.diff(stroke)).cumsum()])
    return np.interp(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, stroke)


def begun(ink, share):
    """The drawing with only that share of its points."""
    left, strokes = max(2, int(share * ink.lengths.sum())), []
    for stroke in ink.strokes:
        if left > 0:
            strokes.append([channel[:left] for channel in stroke[:3] if channel is not None])
        left -= len(stroke.x)
    return Ink(strokes)
