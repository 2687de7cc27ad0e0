"""Stroked paths as pen strokes: in their own order and direction, whole where they are seen and cut where not."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Ints, Points
from sketchsql.formats.drawing import Reading
from sketchsql.formats.svg.geometry import Box, join, matrix
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.stationery import UNSEEN, contrast, seen
from sketchsql.formats.svg.style import Colour, Paint
from sketchsql.tracing.polylines import kept_parts

_OVERSHOOT = 0.1  # of the page's size: a stroke that runs off it by no more than this is kept whole
_OPAQUE = 0.9  # opacity
_MEETS = 1e-4  # of the drawing's size: ends that are this near differ only by rounding
_SAMPLES = 1024  # along the drawing's size, at which a line is tested for being seen
_MOST_SAMPLES = 2**16  # on one line, however long
_PIXELS = 50  # painted in the time that testing one point takes
_FEW = 64  # shapes: a drawing with fewer needs a quarter of those samples


class Line(NamedTuple):
    points: Points
    shape: Shape


def pen_lines(
    shapes: Sequence[Shape], pens: Sequence[Shape], paper: Colour, reading: Reading
) -> tuple[list[Line], list[Shape]]:
    """What can be seen of `pens`, which are among `shapes`; and those pens that only erase, in the paper's colour."""
    if not pens:
        return [], []
    sight = _Sight(shapes, pens, paper, reading)
    lines = []
    for pen in pens:
        tests = sight.tests(pen)
        parts = [part for line in pen.lines for part in sight.parts(line, tests)] if tests else pen.lines
        lines += [Line(part, pen) for part in parts]
        if not parts:
            reading.skipped["hidden or erased strokes"] += 1
    return _joined(lines, _MEETS * sight.box.size), sight.erasers


def _joined(lines: list[Line], gap: float) -> list[Line]:
    """Programs that vary a pen's width write each stroke as many short paths."""
    runs: list[list[Line]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        if last and abs(last.points[-1] - line.points[0]) <= gap and _is_piece(last) and _is_piece(line):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [
        Line(np.concatenate([first.points, *(line.points[1:] for line in rest)]), first.shape) if rest else first
        for first, *rest in runs
    ]


def _is_piece(line: Line) -> bool:
    """Not a ring or a dot."""
    return bool(line.points[0] != line.points[-1])


_Test = Callable[[Points], Bools]


class _Sight:
    """Where a pen's line shows: within its clipping, not under later paint, and not on paint of its own colour."""

    def __init__(self, shapes: Sequence[Shape], pens: Sequence[Shape], paper: Colour, reading: Reading) -> None:
        self._spend = reading.spend
        self._paper, self._order = paper, {shape: number for number, shape in enumerate(shapes)}
        self.box = join([pen.box.cut(pen.window.grown(_OVERSHOOT * pen.window.size)) for pen in pens])
        self._step = (self.box.size or 1) / (_SAMPLES if len(shapes) > _FEW else _SAMPLES / 4)
        self._margin = min(max(pen.width for pen in pens), self.box.size)
        fills = [shape for shape in shapes if shape.fill and shape.fill.opacity > _OPAQUE and shape.area]
        self._fills = [shape for shape in fills if shape.is_closed or not shape.stroke]
        self._fill_boxes = np.array([shape.box for shape in self._fills]).reshape(-1, 4)
        self._fill_colours = np.array([paper] + [seen(shape.fill, paper) for shape in self._fills if shape.fill])
        self._layers: dict[object, Callable[[Points], Ints]] = {}
        self._stencilled = defaultdict(list)
        for pen in pens:
            self._stencilled[pen.stencils].append(pen)
        self.erasers = [pen for pen in pens if pen.stroke and pen.stroke.opacity > _OPAQUE and self._is_blank(pen)]

    def _is_blank(self, pen: Shape) -> bool:
        return contrast(pen.stroke, self._paper) < UNSEEN

    def tests(self, pen: Shape) -> list[_Test]:
        """None at all for the usual stroke, which nothing touches."""
        tests: list[_Test] = []
        if not pen.window.grown(_OVERSHOOT * pen.window.size).holds(pen.box):
            tests.append(lambda points: _inside(points, pen.window.grown(pen.width / 2)))
        elif not pen.window.holds(pen.box):
            window = pen.window.grown(pen.width / 2)
            tests.append(lambda points: np.full(len(points), _inside(points, window).any()))
        if pen.stencils:
            tests.append(lambda points: self._stencil(pen)(points) > 0)
        if self._is_blank(pen):
            return [*tests, lambda points: self._is_on_a_fill(pen, points)]
        if self._may_be_covered(pen):
            tests.append(lambda points: self._is_uncovered(pen, points))
        if (earlier := self._before(pen, self.erasers)) < len(self.erasers):
            tests.append(lambda points: self._topmost("stroke", points) <= earlier)
        return tests

    def parts(self, line: Points, tests: list[_Test]) -> list[Points]:
        def shows(points: Points) -> Bools:
            self._spend(len(points))
            return reduce(np.logical_and, (test(points) for test in tests))

        return kept_parts(line, self._step, shows, _MOST_SAMPLES)

    def _may_be_covered(self, pen: Shape) -> bool:
        """By a later fill of another colour. With many of those, it is quicker to look."""
        later = np.arange(self._before(pen, self._fills), len(self._fills))[: _FEW + 1]
        if not 0 < len(later) <= _FEW:
            return len(later) > 0
        boxes = self._fill_boxes[later]
        near = (boxes[:, :2] <= pen.box[2:]).all(axis=1) & (boxes[:, 2:] >= pen.box[:2]).all(axis=1)
        return bool((near & self._differs(pen, later + 1)).any())

    def _differs(self, pen: Shape, fills: Ints) -> Bools:
        """From each of these fills, counted from 1; 0 is the paper."""
        assert pen.stroke
        difference = np.abs(self._fill_colours[fills] - pen.stroke.colour).max(axis=1)
        return np.asarray(difference * pen.stroke.opacity >= UNSEEN)

    def _is_on_a_fill(self, pen: Shape, points: Points) -> Bools:
        """Only there does a pen of the paper's colour show."""
        if not self._fills:
            return np.zeros(len(points), bool)
        fill = self._topmost("fill", points)
        return self._differs(pen, fill) & (fill <= self._before(pen, self._fills))

    def _is_uncovered(self, pen: Shape, points: Points) -> Bools:
        """Half of a line still shows along the edge of a fill, so both of its sides are tried."""
        along = np.gradient(points) if len(points) > 1 else np.ones(1)
        aside = 1j * np.exp(1j * np.angle(along)) * (pen.width / 2 + self._step)
        fills = self._topmost("fill", np.concatenate([points + aside, points - aside]))
        covered = self._differs(pen, fills) & (fills > self._before(pen, self._fills))
        return np.asarray(~covered.reshape(2, -1).all(axis=0))

    def _before(self, pen: Shape, shapes: Sequence[Shape]) -> int:
        """How many of `shapes` were painted before the pen's line."""
        return bisect(shapes, self._order[pen], key=self._order.__getitem__)

    def _topmost(self, paint: str, points: Points) -> Ints:
        """Which of the fills, or of the erasers, is on top."""
        if paint not in self._layers:
            fills = (replace(shape, stroke=None) for shape in self._fills)
            shapes = list(fills if paint == "fill" else (replace(shape, fill=None) for shape in self.erasers))
            self._layers[paint] = self._painted(shapes, self.box.grown(self._margin))
        return self._layers[paint](points)

    def _stencil(self, pen: Shape) -> Callable[[Points], Ints]:
        if pen.stencils not in self._layers:
            box = join([alike.box for alike in self._stencilled[pen.stencils]]).cut(self.box)
            left, top, right, bottom = wide = box.grown(4 * self._step)
            data, corners = f"M{left} {top}H{right}V{bottom}H{left}z", np.array(wide).view(complex)
            sheet = Shape([corners], data, matrix(""), Paint((0, 0, 0), 1), stencils=pen.stencils)
            self._layers = {key: layer for key, layer in self._layers.items() if isinstance(key, str)}  # one at a time
            self._layers[pen.stencils] = self._painted([sheet], box)
        return self._layers[pen.stencils]

    def _painted(self, shapes: list[Shape], box: Box) -> Callable[[Points], Ints]:
        from sketchsql.formats.svg.painting import Canvas, topmost

        box = box.grown(2 * self._step)
        if min(box.width, box.height) <= 0:
            return lambda points: np.zeros(len(points), np.intp)
        canvas = Canvas.over(box, box.size / self._step, shapes)
        self._spend(canvas.width * canvas.height // _PIXELS)
        pixels = topmost(shapes, canvas)
        return lambda points: canvas.look(pixels, points)


def _inside(points: Points, box: Box) -> Bools:
    x, y = points.real, points.imag
    return (x >= box.left) & (x <= box.right) & (y >= box.top) & (y <= box.bottom)
