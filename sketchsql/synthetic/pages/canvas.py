"""A page while it is drawn. Distances are in the usual size of a symbol."""

from typing import NamedTuple

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic.figures import Piece

_PIXELS = 80  # the usual size of a symbol on the finished page
_LATE = 0.15  # the share of symbols whose last stroke is added later
_DIGITS = 1  # decimals of a pixel that are kept


class Page(NamedTuple):
    """Wires and their junctions are in none of the lists."""

    ink: Ink
    symbols: list[list[int]]  # the strokes of each symbol that was given, in the order given
    letters: list[list[int]]  # those of each letter, or run of joined letters
    arrows: list[list[int]]

    def shuffled(self, rng: np.random.Generator) -> Page:
        """The same picture, drawn in a random order."""
        order, strokes = rng.permutation(len(self.ink)), self.ink.strokes
        now = order.argsort()
        groups = ([sorted(now[group].tolist()) for group in kind] for kind in self[1:])
        return Page(Ink([strokes[n] for n in order]), *groups)


class Canvas:
    """Strokes with the moment at which each is drawn, and the groups that they form."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.letters: list[list[int]] = []
        self.arrows: list[list[int]] = []
        self.boxes: list[tuple[complex, complex]] = []  # each symbol's centre, and its width + i height
        self._symbols: list[list[int]] = []
        self._tremor = rng.uniform(0, 0.17) ** 2
        self._strokes: list[Piece] = []
        self._moments: list[float] = []

    def page(self) -> Page:
        order = np.argsort(self._moments, kind="stable")
        now, points = order.argsort(), np.concatenate(self._strokes)
        shift = complex(points.real.min(), points.imag.min()) - 0.5 - 0.5j
        pixels = [((self._strokes[n] - shift) * _PIXELS).round(_DIGITS) for n in order]
        kinds = (self._symbols, self.letters, self.arrows)
        groups = ([sorted(now[group].tolist()) for group in kind] for kind in kinds)
        return Page(Ink([[stroke.real, stroke.imag] for stroke in pixels]), *groups)

    def add(self, strokes: list[Piece], delay: float = 0) -> list[int]:
        """Returns their numbers. They are drawn `delay` strokes later than their turn."""
        numbers = list(range(len(self._strokes), len(self._strokes) + len(strokes)))
        self._strokes += strokes
        self._moments += [number + delay for number in numbers]
        return numbers

    def symbol(self, ink: Ink, centre: complex, size: float) -> Piece:
        """Returns points all along it."""
        strokes = fitted(ink, centre, size)
        self._symbols.append(self.add(strokes))
        if len(strokes) > 1 and self.rng.random() < _LATE:
            self._moments[-1] += self.rng.uniform(2, 30)
        points = np.concatenate([dense(stroke, 40) for stroke in strokes])
        self.boxes.append((centre, complex(np.ptp(points.real), np.ptp(points.imag))))
        return points

    def shaky(self, corners: Piece) -> Piece:
        """A line through the corners, as this page's hand draws it."""
        points = dense(corners, 32)
        noise = self.rng.standard_normal(16).view(complex) * self._tremor
        points[[0, -1]] += noise[:2]  # hooks
        sway = noise[2:] * np.abs(np.diff(corners)).sum() ** 0.7 * np.array([0, 1, 1, 1, 1, 0])
        return np.asarray(points + np.interp(np.linspace(0, 5, 32), np.arange(6), sway))


def fitted(ink: Ink, centre: complex, size: float) -> list[Piece]:
    """The strokes, with that centre and longer side."""
    x0, y0, x1, y1 = ink.box
    scale = size / (max(x1 - x0, y1 - y0) or 1)
    return [(x + 1j * y - complex(x0 + x1, y0 + y1) / 2) * scale + centre for x, y, *_ in ink.split()]


def dense(corners: Piece, count: int) -> Piece:
    """That many points, evenly along a line."""
    along = np.zeros(len(corners))
    np.abs(corners[1:] - corners[:-1]).cumsum(out=along[1:])
    return np.asarray(np.interp(np.arange(count) * (along[-1] / (count - 1)), along, corners))


def smooth(points: Piece) -> Piece:
    return np.concatenate([points[:1], (points[:-2] + points[1:-1] + points[2:]) / 3, points[-1:]])
