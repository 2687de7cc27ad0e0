"""Simulated writers, who draw a figure as a hand would. Distances are shares of the figure's longer side."""

import cmath
import random
from itertools import pairwise

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.ink import Ink
from sketchsql.synthetic.figures import TOUCH, Figure, Piece, normalised

Plan = list[list[Piece]]  # strokes in the order drawn, each a run of pieces in the direction drawn

_SAMPLE = 12  # milliseconds between the points that the pen reports
_SHORT = 0.25  # below this length a piece's errors shrink with it, so that small details survive


class Writer:
    """One hand. The seed fixes its style, and its habit for each named figure.

    >>> from sketchsql.synthetic.figures import ellipse
    >>> len(Writer(1).draw(ellipse(0, 1), np.random.default_rng(0), "circle"))
    1
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        style = random.Random(f"writer {seed}")
        care = style.uniform(0.5, 1.5)  # an untidy writer is untidy in every way
        self.wobble = care * style.uniform(0.002, 0.006)  # the line's tremor
        self.aim = care * style.uniform(0.008, 0.018)  # how far a corner or an end misses its place
        self.warp = care * style.uniform(0.015, 0.035)  # how far the parts' proportions drift
        self.overshoot = style.gauss(0.004, 0.012)  # past a stroke's end; below 0 it leaves gaps
        self.hooks = style.random() ** 2 * 0.6  # the share of stroke ends that have one
        self.slant = style.gauss(0.02, 0.06)  # x per y
        self.stretch = style.gauss(0, 0.09)  # log of width over height
        self.size = style.uniform(120, 320)  # pixels
        self.pace = style.uniform(300, 700)  # milliseconds for a piece of length 1
        self.joins = style.uniform(0.35, 1)  # how often the pen stays down where two pieces meet
        self.reverses = style.uniform(0.03, 0.3)  # how often a stroke runs up or leftwards
        self.clockwise = style.betavariate(0.5, 0.8)  # how often a closed curve runs that way
        self.opening = cmath.rect(1, style.gauss(-1.6, 0.7))  # the side on which a closed curve starts
        self.reading = cmath.rect(1, style.uniform(0, 1.6))  # the way across the figure: from rightwards to down
        self.large_first = style.uniform(0, 1)  # how much sooner long pieces are drawn
        self.departures = style.uniform(0.03, 0.2)  # how often a drawing ignores the habit

    def draw(self, figure: Figure, rng: np.random.Generator, name: str = "") -> Ink:
        """One drawing, in pixels and milliseconds. `name` picks the habit; `rng` gives all the noise."""
        departure = rng.random()
        habit = random.Random(f"{self.seed} {name} {departure if departure < self.departures else ''}")
        plan = self._plan(normalised(figure), habit)
        points, lengths = self._trace(plan, rng)
        points = self._distort(points, rng)
        pauses = rng.uniform(0.2, 0.7, len(plan)) * self.pace
        time = (np.arange(len(points)) * _SAMPLE + (pauses.cumsum() - pauses[0]).repeat(lengths)).round()
        x, y = points.real.round(1), points.imag.round(1)
        return Ink([[x[a:b], y[a:b], time[a:b]] for a, b in pairwise(offsets(lengths).tolist())])

    def _plan(self, figure: Figure, habit: random.Random) -> Plan:
        """The order of the pieces, their directions, and which are drawn without lifting the pen."""

        def lateness(piece: Piece) -> float:
            first, middle, last = complex(piece[0]), complex(piece[len(piece) // 2]), complex(piece[-1])
            reach = max(abs(last - first), 2 * abs(middle - first) if len(piece) > 2 else 0)
            return ((first + last) / 2 / self.reading).real - self.large_first * reach + habit.gauss(0, 0.15)

        waiting = [(piece, complex(piece[0]), complex(piece[-1])) for piece in sorted(figure, key=lateness)]
        plan = []
        while waiting:
            piece, first, last = waiting.pop(0)
            if abs(last - first) < TOUCH:
                plan.append([self._open(piece, habit)])
                continue
            if ((last - first).real + 1.2 * (last - first).imag < 0) != (habit.random() < self.reverses):
                piece, last = piece[::-1], first
            stroke = [piece]
            while habit.random() < self.joins**0.5:
                meets = (i for i, (_, a, b) in enumerate(waiting) if (abs(a - last) < TOUCH) != (abs(b - last) < TOUCH))
                if (index := next(meets, None)) is None:
                    break
                piece, a, b = waiting.pop(index)
                piece, last = (piece, b) if abs(a - last) < TOUCH else (piece[::-1], a)
                stroke.append(piece)
            plan.append(stroke)
        return plan

    def _open(self, loop: Piece, habit: random.Random) -> Piece:
        """A closed curve, from the writer's starting point and in the writer's direction."""
        if len(loop) < 3:
            return loop
        if ((loop[:-1].conj() * loop[1:]).imag.sum() > 0) != (habit.random() < self.clockwise):
            loop = loop[::-1]
        start = int((loop[:-1] / (self.opening * cmath.rect(1, habit.gauss(0, 0.4)))).real.argmax())
        return np.concatenate([loop[start:-1], loop[: start + 1]])

    def _trace(self, plan: Plan, rng: np.random.Generator) -> tuple[Piece, Ints]:
        """The pen's points at even times, (points,), and how many each stroke has, (strokes,)."""
        pieces = [piece for stroke in plan for piece in stroke]
        strokes = offsets(np.array([len(stroke) for stroke in plan]))
        first, last = strokes[:-1], strokes[1:] - 1  # each stroke's first and last piece
        path, bounds = np.concatenate(pieces), offsets(np.array([len(piece) for piece in pieces]))
        along = np.concatenate([[0], (np.abs(np.diff(path)) + TOUCH).cumsum()])
        start = along[bounds[:-1]]
        length = along[bounds[1:] - 1] - start

        # A piece twice as long takes only about 1.4 times as long, as with real hands.
        counts = (np.sqrt(length) * self.pace * rng.uniform(0.85, 1.15) / _SAMPLE).astype(int) + 3
        piece, samples = owners(counts), offsets(counts)
        done = _ease((np.arange(len(piece)) - samples[piece]) / (counts - 1)[piece])
        points = np.asarray(np.interp(start[piece] + done * length[piece], along, path), complex)

        # Each piece misses both its ends and bows a little; within a stroke it starts where the last one ended.
        detail = np.minimum(length / _SHORT, 1) ** 0.7
        begin, end, bow = _noise(rng, 3 * len(pieces)).reshape(3, -1) * self.aim * detail
        heads, tails = samples[first], samples[last + 1] - 1
        past = rng.normal(self.overshoot, self.aim * 0.7, (2, len(plan)))
        lifted = begin[first] + 0.5 * past[0] * detail[first] * _unit(points[heads] - points[heads + 1])
        end[last] += past[1] * detail[last] * _unit(points[tails] - points[tails - 1])
        begin[1:] = end[:-1]
        begin[first] = lifted
        points += begin[piece] * (1 - done) + end[piece] * done + bow[piece] * 2 * done * (1 - done)

        ends = np.concatenate([heads, tails])
        tips = points[ends]
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4  # rounds the corners
        points[ends] = tips + _noise(rng, len(ends)) * 0.015 * (rng.random(len(ends)) < self.hooks)
        return points, tails + 1 - heads

    def _distort(self, points: Piece, rng: np.random.Generator) -> Piece:
        """Tremor, a smooth warp, slant, proportions and tilt; then the drawing is put on the page."""
        knots = np.arange(len(points) // 6 + 2)
        points = points + np.interp(np.arange(len(points)) / 6, knots, _noise(rng, len(knots)) * self.wobble)
        waves, sway = _noise(rng, 6).reshape(2, 3)
        points += np.sin((points[:, None] * waves * 2.5).real + rng.uniform(0, 7, 3)) @ (sway * self.warp * 0.7)
        slant, stretch, tilt, size = rng.normal([self.slant, self.stretch, 0, 0], [0.03, 0.07, 0.035, 0.12]).tolist()
        points = (points.real - slant * points.imag) * np.exp(stretch) + 1j * points.imag
        place = complex(*rng.uniform(1, 1.5, 2))
        return np.asarray((points * cmath.exp(complex(size, tilt)) + place) * self.size, complex)


def _ease(time: Floats) -> Floats:
    """The share of a piece drawn at each share of its time: mostly minimum jerk, 10t³ - 15t⁴ + 6t⁵, so slow at ends."""
    return np.asarray(0.25 * time + 0.75 * time**3 * (10 + time * (6 * time - 15)))


def _noise(rng: np.random.Generator, count: int) -> Piece:
    return rng.standard_normal(2 * count).view(np.complex128)


def _unit(steps: Piece) -> Piece:
    return steps / (np.abs(steps) + TOUCH)
