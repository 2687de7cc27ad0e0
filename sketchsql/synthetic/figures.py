"""Figures: ideal drawings, and the pieces that they are built from.

A figure is a list of smooth pieces. Each piece is a polyline of complex points x + iy, with y down, so a corner lies
between two pieces. Every builder returns a figure, and figures are combined with `+`.

>>> flag = line(0, 2j) + line(0, 1 + 0.5j, 1j)
>>> len(flag), len(clean(flag))
(3, 2)
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sketchsql.errors import SketchError
from sketchsql.ink import Ink

type Piece = NDArray[np.complex128]
Figure = list[Piece]

TOUCH = 1e-6  # of a figure's longer side: ends this near are one point
_STEP = 10  # degrees between an arc's points: its chords stray by under 0.4% of the radius
_CLEAN_SIZE = 200  # pixels along a clean drawing's longer side


def line(*points: complex) -> Figure:
    """Straight pieces from each point to the next."""
    return [np.array(ends, complex) for ends in pairwise(points)]


def polygon(*corners: complex) -> Figure:
    return line(*corners, corners[0])


def rectangle(corner: complex, opposite: complex) -> Figure:
    return polygon(corner, complex(opposite.real, corner.imag), opposite, complex(corner.real, opposite.imag))


def regular(centre: complex, radius: float, sides: int, start: float = 0) -> Figure:
    """A regular polygon whose first corner lies at `start` degrees."""
    return polygon(*centre + radius * np.exp(1j * np.radians(start + np.arange(sides) * 360 / sides)))


def arc(centre: complex, radius: float, start: float, end: float, height: float | None = None) -> Figure:
    """From `start` to `end` degrees, 0 being right and 90 down. `height` is an elliptical arc's upright radius."""
    angles = np.radians(np.linspace(start, end, max(5, int(abs(end - start) / _STEP) + 1)))
    return [centre + radius * np.cos(angles) + 1j * (radius if height is None else height) * np.sin(angles)]


def ellipse(centre: complex, radius: float, height: float | None = None) -> Figure:
    """A circle, or with `height` (the upright radius) an ellipse."""
    return arc(centre, radius, -90, 270, height)


def curve(start: complex, control: complex, end: complex) -> Figure:
    """A quadratic Bézier curve."""
    t = np.linspace(0, 1, 13, dtype=complex)
    return [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end]


def wave(start: complex, end: complex, amplitude: float, periods: float = 1) -> Figure:
    """A sine wave along the line from `start` to `end`."""
    t = np.linspace(0, 1, int(24 * periods) + 1)
    across = -1j * amplitude * (end - start) / abs(end - start)
    return [start + t * (end - start) + across * np.sin(2 * np.pi * periods * t)]


def arrow(tail: complex, tip: complex, head: float) -> Figure:
    """A line with an open head whose barbs are `head` long."""
    back = head * (tail - tip) / abs(tail - tip)
    return line(tail, tip) + line(tip + back * np.exp(0.5j), tip, tip + back * np.exp(-0.5j))


def moved(figure: Figure, shift: complex = 0, scale: complex = 1) -> Figure:
    """The figure multiplied by `scale`, which turns it too if it is complex, and then shifted."""
    return [piece * scale + shift for piece in figure]


def normalised(figure: Figure) -> Figure:
    """The figure centred on 0, with its longer side 1."""
    if not figure or not all(len(piece) for piece in figure):
        raise SketchError("a figure needs at least one piece, and each piece at least one point")
    points = np.concatenate(figure)
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    side = max((high - low).real, (high - low).imag) or 1.0
    return moved(figure, -(low + high) / 2 / side, 1 / side)


def clean(figure: Figure) -> Ink:
    """The figure as a drawing program would give it: exact, with no time. Pieces that run on are one stroke."""
    strokes: Figure = []
    for piece in normalised(figure):
        if strokes and abs(strokes[-1][-1] - piece[0]) < TOUCH:
            strokes[-1] = np.concatenate([strokes[-1], piece[1:]])
        else:
            strokes.append(piece)
    pixels = moved(strokes, _CLEAN_SIZE * (0.5 + 0.5j), _CLEAN_SIZE)
    return Ink([[stroke.real.round(2), stroke.imag.round(2)] for stroke in pixels])
