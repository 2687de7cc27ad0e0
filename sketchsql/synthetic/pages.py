"""Pages of diagrams and notes, made of given symbols, with the strokes of each symbol marked."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic.figures import Piece

_PIXELS = 80  # the usual size of a symbol on the page; all other distances here are in these sizes
_LATE = 0.15  # the share of symbols whose last stroke is added later
_DIGITS = 1  # decimals of a pixel that are kept


class Page(NamedTuple):
    ink: Ink
    symbols: list[list[int]]  # the strokes of each symbol that was given, in the order given
    others: list[list[int]]  # those of each letter, arrow and frame. Wires and junctions are in neither list

    def shuffled(self, rng: np.random.Generator) -> "Page":
        """The same picture, drawn in a random order."""
        order, strokes = rng.permutation(len(self.ink)), self.ink.strokes
        now = order.argsort()
        symbols, others = ([sorted(now[group].tolist()) for group in groups] for groups in self[1:])
        return Page(Ink([strokes[n] for n in order]), symbols, others)


def diagram(symbols: Sequence[Ink], rng: np.random.Generator, letters: Sequence[Ink] = (), wired: bool = True) -> Page:
    """The symbols on a loose grid, joined by wires or arrows that touch them, with a few labels.

    Labels are made of `letters`, or of squiggles if there are none.
    """
    sheet = _Sheet(rng, letters)
    rows = int(rng.integers(1, int(len(symbols) ** 0.5) + 2))
    pitch = rng.uniform(1.4, 3.2) + 1j * rng.uniform(1.3, 2.4)
    variety, busy, wires_last = rng.choice([0.1, 0.2, 0.3, 0.7]), rng.uniform(0.5, 2.5) * wired, rng.random() < 0.4
    style = str(rng.choice(["square", "square", "square", "curved", "arrows"]))
    stubs = rng.choice([0, 0.7, 1.5, 2.5]) * wired
    captions = rng.random() < 0.12
    placed: list[Piece] = []
    for number, ink in enumerate(symbols):
        column, row = divmod(number, rows)
        size = min(np.exp(rng.normal(0, variety)), 0.9 * min(pitch.real, pitch.imag))
        slack = (pitch - size * (1 + 1j)) * 0.4
        centre = (
            column * pitch.real
            + rng.uniform(-1, 1) * slack.real
            + 1j * (row * pitch.imag + rng.uniform(-1, 1) * slack.imag)
        )
        placed.append(sheet.symbol(ink, centre, size))
        if rng.random() < 0.04:
            sheet.frame(centre, size * rng.uniform(0.65, 0.85))
        if captions and len(ink) <= 4:  # as in a flowchart
            sheet.word(centre - size * 0.27, size * rng.uniform(0.12, 0.2), int(rng.integers(2, 5)))
        elif rng.random() < 0.2:
            height = rng.uniform(0.2, 0.45)
            sheet.word(
                centre - size / 2 + 1j * (size / 2 + height) * rng.choice([-1, 1]), height, int(rng.integers(1, 5))
            )
        delay = len(symbols) * 10 * wires_last
        for _ in range(rng.poisson(stubs)):
            sheet.stub(placed[-1], size, delay)
        for _ in range(rng.poisson(busy)):
            earlier = placed[max(0, (column - 2) * rows) : column * rows + (row if rng.random() < 0.2 else 0)]
            sheet.connect(earlier[rng.integers(len(earlier))] if earlier else None, placed[-1], style, delay)
    return sheet.page()


def notes(symbols: Sequence[Ink], rng: np.random.Generator, letters: Sequence[Ink] = (), words: int = 20) -> Page:
    """Lines of about that many words, with the symbols among them."""
    sheet = _Sheet(rng, letters)
    height = rng.uniform(0.15, 0.8)
    width, at = height * (10 + 4 * np.sqrt(words)), 0j
    waiting = iter(symbols)
    for is_symbol in rng.permutation(len(symbols) + words) < len(symbols):
        if at.real > width:
            at = 1j * (at.imag + max(1.3, 2 * height))
        if is_symbol:
            size = rng.uniform(0.8, 1.2)
            sheet.symbol(next(waiting), at + size / 2, size)
            at += size
        else:
            at = sheet.word(at, height, int(rng.integers(1, 7)))
        at += height * rng.uniform(0.4, 1)
    return sheet.page()


class _Sheet:
    """Strokes with the moment at which each is drawn, and the groups that they form."""

    def __init__(self, rng: np.random.Generator, letters: Sequence[Ink]) -> None:
        self._rng, self._letters = rng, letters
        self._tremor = rng.uniform(0, 0.16) ** 2
        self._strokes: list[Piece] = []
        self._moments: list[float] = []
        self._symbols: list[list[int]] = []
        self._others: list[list[int]] = []
        self._wires: list[Piece] = []
        self._places: list[tuple[complex, float]] = []  # each symbol's centre and size

    def page(self) -> Page:
        order = np.argsort(self._moments, kind="stable")
        now, corner = order.argsort(), np.concatenate(self._strokes)
        shift = complex(corner.real.min(), corner.imag.min()) - 0.5 - 0.5j
        pixels = [((self._strokes[n] - shift) * _PIXELS).round(_DIGITS) for n in order]
        symbols, others = ([sorted(now[g].tolist()) for g in groups] for groups in (self._symbols, self._others))
        return Page(Ink([[stroke.real, stroke.imag] for stroke in pixels]), symbols, others)

    def symbol(self, ink: Ink, centre: complex, size: float) -> Piece:
        """Returns its points."""
        strokes = _fitted(ink, centre, size)
        self._symbols.append(self._add(strokes))
        self._places.append((centre, size))
        if len(strokes) > 1 and self._rng.random() < _LATE:
            self._moments[-1] += self._rng.uniform(2, 30)
        return np.concatenate([_dense(stroke, 16) for stroke in strokes])

    def word(self, start: complex, height: float, count: int) -> complex:
        """Returns where it ends."""
        rng = self._rng
        for _ in range(count):
            if self._letters:
                letter = self._letters[int(rng.integers(len(self._letters)))]
                strokes = _fitted(letter, 0, height * rng.uniform(0.7, 1.1))
            else:
                knots = rng.uniform(-0.5, 0.5, (rng.integers(1, 3), 4, 2)) @ np.array([0.7, 1j]) * height
                strokes = [_smooth(_dense(stroke, 16)) for stroke in knots]
            x = np.concatenate(strokes).real
            self._others.append(self._add([stroke + start - x.min() for stroke in strokes]))
            start += np.ptp(x) + height * rng.uniform(0, 0.25)
        return start

    def frame(self, centre: complex, reach: float) -> None:
        corners = centre + reach * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])
        self._others.append(self._add([self._shaky(corners)]))

    def stub(self, points: Piece, size: float, delay: float) -> None:
        """A short, straight lead out of a symbol, which may end at a ring, a label or the corner of a longer wire."""
        rng = self._rng
        side = complex(rng.choice([-1, -1, -1, 1, 1, 1j, -1j]))
        start, kind = self._port(points, side), rng.random()
        if kind < 0.06:  # a terminal, which is a mark of its own
            radius = size * rng.uniform(0.05, 0.12)
            self._others.append(self._add([start + radius * (side + np.exp(1j * np.linspace(0, 6.5, 14)))], delay))
            start += 2 * radius * side
        end = start + side * size * np.exp(rng.normal(-0.4, 0.5) + 1j * rng.normal(0, 0.08))
        stroke = self._shaky(np.array([start, end]))
        self._add([stroke if rng.random() < 0.5 else stroke[::-1]], delay)
        if kind > 0.75:
            self._add([self._shaky(end + np.array([0, side * 1j * rng.normal(0, 1)]))], delay)
        elif kind > 0.65:
            self.word(end + 0.3 * side - 0.15, rng.uniform(0.3, 0.5), 1)

    def connect(self, source: Piece | None, target: Piece, style: str, delay: float) -> None:
        """A line to the target from the source, from another wire, or from a label in the open."""
        rng = self._rng
        heading = 1 if source is None or source.real.max() < target.real.min() else 1j
        start, end = self._port(target if source is None else source, heading), self._port(target, -heading)
        if source is None:
            start = end - rng.uniform(0.3, 2) + 1j * rng.normal(0, 0.1)
            if rng.random() < 0.5:
                self.word(start - 0.55, rng.uniform(0.3, 0.5), 1)
        elif self._wires and style == "square" and rng.random() < 0.25:
            start = complex(rng.choice(self._wires[-rng.integers(1, min(4, len(self._wires)) + 1)]))
            if rng.random() < 0.5:
                self._add(
                    [start + np.exp(1j * np.linspace(0, 15, 20)) * np.linspace(rng.uniform(0.02, 0.07), 0, 20)], delay
                )
        span = (end - start) / heading
        bend = span.real * rng.uniform(0.2, 0.8) * (rng.random() < 0.8)
        corners = start + heading * np.array([0, bend, bend + 1j * span.imag, span])
        if style == "square":
            cuts = [0, *(n for n in (1, 2) if rng.random() < 0.25 and abs(span.imag) > 0.2 and bend), 3]
            strokes = [self._shaky(corners[a : b + 1]) for a, b in pairwise(cuts)]
        else:
            strokes = [self._shaky(corners[[0, 3]] if rng.random() < 0.5 else _smooth(_dense(corners, 7)))]
        middle = np.concatenate(strokes)[4:-4]
        if any(np.abs(middle - centre).min() < 0.4 * size for centre, size in self._places) and rng.random() < 0.9:
            return  # people seldom draw through a symbol
        self._wires += strokes
        if style == "arrows":
            barb = rng.uniform(0.1, 0.25) * np.exp(1j * np.angle(strokes[0][-4] - end))
            head = self._shaky(end + barb * np.array([np.exp(0.5j), 0, np.exp(-0.5j)]))
            self._others.append(self._add([*strokes, head], delay))
        else:
            self._add(strokes, delay)

    def _port(self, points: Piece, side: complex) -> complex:
        """Where a line that comes from that side meets the ink, give or take a slip."""
        turned = points / side
        level = turned.imag.min() + np.ptp(turned.imag) * self._rng.uniform(0.15, 0.85)
        met = points[(turned.real - 4 * np.abs(turned.imag - level)).argmax()]
        return complex(met + side * self._rng.laplace(0, 0.05))

    def _shaky(self, corners: Piece) -> Piece:
        points = _dense(corners, 32)
        tremor = self._rng.normal(0, self._tremor * np.abs(np.diff(corners)).sum() ** 0.7, (6, 2)) @ np.array([1, 1j])
        points[[0, -1]] += self._rng.normal(0, self._tremor, (2, 2)) @ np.array([1, 1j])  # hooks
        points += np.interp(np.linspace(0, 5, 32), np.arange(6), tremor * np.array([0, 1, 1, 1, 1, 0]))
        return points

    def _add(self, strokes: list[Piece], delay: float = 0) -> list[int]:
        numbers = list(range(len(self._strokes), len(self._strokes) + len(strokes)))
        self._strokes += strokes
        self._moments += [number + delay for number in numbers]
        return numbers


def _fitted(ink: Ink, centre: complex, size: float) -> list[Piece]:
    x0, y0, x1, y1 = ink.box
    scale = size / (max(x1 - x0, y1 - y0) or 1)
    return [(x + 1j * y - complex(x0 + x1, y0 + y1) / 2) * scale + centre for x, y, *_ in ink.split()]


def _dense(corners: Piece, count: int) -> Piece:
    along = np.append(0, np.abs(np.diff(corners)).cumsum())
    return np.asarray(np.interp(np.linspace(0, along[-1], count), along, corners))


def _smooth(points: Piece) -> Piece:
    return np.concatenate([points[:1], (points[:-2] + points[1:-1] + points[2:]) / 3, points[-1:]])
