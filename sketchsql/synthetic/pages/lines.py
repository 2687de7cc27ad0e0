"""The wires and arrows between a page's symbols."""

from itertools import pairwise

import numpy as np

from sketchsql.synthetic.figures import Piece
from sketchsql.synthetic.pages.canvas import Canvas, dense, smooth
from sketchsql.synthetic.pages.writing import Pen

_SPIRAL = np.exp(1j * np.linspace(0, 15, 20)) * np.linspace(1, 0, 20)  # a dot that is filled in


class Lines:
    """One hand's way with lines. `flow`, 1 for rightwards and 1j for down, is the way that the page runs."""

    def __init__(self, canvas: Canvas, pen: Pen, flow: complex, arrows: bool, square: bool) -> None:
        rng = self._rng = canvas.rng
        self._canvas, self._pen, self._flow, self._arrows, self._square = canvas, pen, flow, arrows, square
        self._lifts = rng.choice([0.05, 0.25, 0.7])  # how often the pen is lifted at a corner
        self._slip = rng.choice([0.02, 0.04, 0.07])  # how far a line misses its symbol
        self._barb, self._head = rng.uniform(0.07, 0.25), int(rng.integers(6))
        self._height = rng.uniform(0.25, 0.85)  # of a label
        self._wires: list[Piece] = []

    def stub(self, points: Piece, size: float, delay: float, onwards: bool = False) -> None:
        """A short, straight lead out of a symbol, which may end at a label or the corner of a longer wire."""
        rng, canvas = self._rng, self._canvas
        side = self._flow * (1 if onwards else complex(rng.choice([-1, -1, -1, -1, 1, 1, 1, 1j, -1j])))
        start, kind = self._port(points, side), rng.random()
        end = start + side * size * np.exp(rng.normal(-0.5, 0.55) + 1j * rng.normal(0, 0.08))
        stroke = canvas.shaky(np.array([start, end]))
        canvas.add([stroke if rng.random() < 0.5 else stroke[::-1]], delay)
        if kind > 0.7 and not onwards:
            canvas.add([canvas.shaky(end + np.array([0, side * 1j * rng.normal(0, 1)]))], delay)
        elif kind > 0.55 or onwards:
            self._label(end, side)

    def bus(self, start: complex, end: complex) -> None:
        """A long wire from a label, from which later wires may branch."""
        self._label(start, (start - end) / abs(end - start))
        self._wires.append(self._canvas.shaky(np.array([start, end])))
        self._canvas.add(self._wires[-1:])

    def connect(self, source: Piece | None, target: Piece, delay: float) -> complex | None:
        """A line to the target from the source, another wire, or the open. Returns a point on it, if drawn."""
        rng, canvas = self._rng, self._canvas
        branches = bool(self._wires) and self._square and not self._arrows and rng.random() < 0.3
        corners = self._route(source, target, branches)
        if self._square:
            cuts = [0, *(n for n in range(1, len(corners) - 1) if rng.random() < self._lifts), len(corners) - 1]
            strokes = [canvas.shaky(corners[a : b + 1]) for a, b in pairwise(cuts)]
        else:
            strokes = [canvas.shaky(corners[[0, -1]] if rng.random() < 0.5 else smooth(dense(corners, 7)))]
        middle = np.concatenate(strokes)[4:-4]
        centres, sides = np.array(canvas.boxes).T[..., None]
        through = (abs((middle - centres).real) < 0.35 * sides.real) & (
            abs((middle - centres).imag) < 0.35 * sides.imag
        )
        if through.any() and rng.random() < 0.95:
            return None  # people seldom draw through a symbol
        self._wires += strokes
        if self._arrows:
            canvas.arrows.append(canvas.add(self._with_head(strokes), delay))
        else:
            canvas.add(strokes, delay)
            if branches and rng.random() < 0.6:
                canvas.add([corners[0] + _SPIRAL * rng.uniform(0.02, 0.1)], delay)
            elif source is None and not branches and rng.random() < 0.7:
                self._label(corners[0], -self._flow)
        return complex(middle[len(middle) // 3])

    def _label(self, end: complex, side: complex) -> None:
        """A letter beyond the end of a wire."""
        place = end + side * self._height * self._rng.uniform(0.6, 1.3)
        self._pen.word(place, self._height * self._rng.uniform(0.8, 1.2), 1, centred=True)

    def _route(self, source: Piece | None, target: Piece, branches: bool) -> Piece:
        """The corners of a line."""
        rng, heading = self._rng, self._flow
        if source is not None and (source / heading).real.max() > (target / heading).real.min():
            heading *= 1j if (source / heading).imag.mean() < (target / heading).imag.mean() else -1j
        end = self._port(target, -heading)
        if branches:
            start = complex(rng.choice(self._wires[-rng.integers(1, min(6, len(self._wires)) + 1)]))
        elif source is None:
            start = end - heading * complex(rng.uniform(0.3, 2), rng.normal(0, 0.1))
        elif self._arrows and self._square and rng.random() < 0.25:  # out by one side, and round
            side = heading * complex(rng.choice([1j, -1j]))
            start, end = self._port(source, side), self._port(target, side)
            out = max((start / side).real, (end / side).real) + rng.uniform(0.3, 1.2)
            return np.array([start, *(side * complex(out, (point / side).imag) for point in (start, end)), end])
        else:
            start = self._port(source, heading)
        span = (end - start) / heading
        if abs(span.imag) < 0.25:
            return np.array([start, end if self._arrows else self._port(target, -heading, start)])
        if branches or rng.random() < 0.2:
            return np.array([start, start + heading * 1j * span.imag, end])
        bend = span.real * rng.uniform(0.2, 0.8)
        return np.asarray(start + heading * np.array([0, bend, bend + 1j * span.imag, span]))

    def _with_head(self, shaft: list[Piece]) -> list[Piece]:
        rng, tip = self._rng, shaft[-1][-1]
        back = self._barb * np.exp(rng.normal(0, 0.25) + 1j * np.angle(shaft[-1][-5] - tip))
        left, right = tip + back * np.exp(1j * rng.normal([0.6, -0.6], 0.15))
        heads = [
            [[left, tip, right]],
            [[left, tip, right]],
            [[left, tip], [right, tip]],
            [[left, tip, right, left]],
            [[left, tip, right, left, (tip + right) / 2, (tip + left) / 2, right, tip]],
            [[tip, left, tip, right]],
        ]
        head = [self._canvas.shaky(np.array(corners)) for corners in heads[self._head]]
        return [*shaft[:-1], np.append(shaft[-1], head)] if self._head == len(heads) - 1 else shaft + head

    def _port(self, points: Piece, side: complex, facing: complex | None = None) -> complex:
        """Where a line that comes from that side meets the ink, give or take a slip."""
        turned, reach = points / side, 0.1 if self._arrows else 0.35
        level = turned.imag.min() + np.ptp(turned.imag) * (0.5 + self._rng.uniform(-reach, reach))
        level = level if facing is None else (facing / side).imag
        met = points[(turned.real - 4 * np.abs(turned.imag - level)).argmax()]
        return complex(met + side * self._rng.laplace(0, self._slip))
