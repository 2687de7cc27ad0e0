"""SVG path data as points. svgelements reads the commands; its own `Path` and `Arc` are several times slower."""

import cmath
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import svgelements

from sketchsql.formats import curves
from sketchsql.limits import MAX_POINTS

_BARE_POINT = re.compile(r"\.(?<=\d\.)(?!\d)")  # as in "10.", which SVG allows and the lexer does not
_POLYLINE = re.compile(r"\s*M[-+.,\deL\s]*")
_SEPARATORS = str.maketrans("ML,", "   ")
_Pair = tuple[float, float]


def subpaths(data: str) -> Iterator[np.ndarray]:
    """The complex points of each subpath that draws something. Bad data is a ValueError."""
    if _POLYLINE.fullmatch(data):  # how handwriting is usually exported, and ten times faster without the lexer
        with suppress(ValueError):
            points = np.array(data.translate(_SEPARATORS).split(maxsplit=2 * MAX_POINTS), float).view(complex)
            if len(points) > 1 and np.isfinite(points).all():
                return iter([points])
    data = _BARE_POINT.sub("", data)
    lexer, pen = svgelements.SVGLexicalParser(), _Pen()
    try:
        lexer.parse(pen, data)
        complete = lexer.pos == len(data)  # at a character that it does not know, it stops and says nothing
    except ValueError, TypeError:
        complete = False
    if pen.count > MAX_POINTS:
        raise ValueError(curves.TOO_MANY_POINTS)
    if not complete:
        raise ValueError(f"its data cannot be read near {data[max(lexer.pos - 10, 0) : lexer.pos + 10]!r}")
    return (curves.flatten(np.array(cubics)) for cubics in pen.subpaths if cubics)


class _Point(NamedTuple):
    x: float
    y: float


class _Pen:
    """What the lexer calls for each command. It has made pairs absolute; only `h` and `v` are still relative."""

    def __init__(self) -> None:
        self.subpaths: list[list[curves.Cubic]] = []
        self.count = 0
        self._at = self._first = 0j
        self._handles: dict[str, complex] = {}  # the last command's last control point, by its kind

    @property
    def current_point(self) -> _Point:
        return _Point(self._at.real, self._at.imag)

    def start(self) -> None:
        pass

    def _draw(self, cubic: curves.Cubic, /, **handles: complex) -> None:
        self.count += 1
        if not self.subpaths or self.count > MAX_POINTS:
            raise ValueError
        self.subpaths[-1].append(cubic)
        self._at, self._handles = cubic[3], handles

    def _reflected(self, kind: str) -> _Pair:
        point = 2 * self._at - self._handles.get(kind, self._at)
        return point.real, point.imag

    def move(self, end: _Pair, relative: bool) -> None:
        self._at = self._first = complex(*end)
        self._handles = {}
        if not self.subpaths or self.subpaths[-1]:
            self.subpaths.append([])

    def closed(self, relative: bool) -> None:
        if self._at != self._first or not (self.subpaths and self.subpaths[-1]):
            self._draw(curves.line(self._at, self._first))
        self.move((self._first.real, self._first.imag), relative)

    def line(self, end: _Pair, relative: bool) -> None:
        self._draw(curves.line(self._at, complex(*end)))

    def horizontal(self, x: float, relative: bool) -> None:
        self.line((x + relative * self._at.real, self._at.imag), relative)

    def vertical(self, y: float, relative: bool) -> None:
        self.line((self._at.real, y + relative * self._at.imag), relative)

    def quad(self, control: _Pair, end: _Pair, relative: bool) -> None:
        self._draw(curves.quadratic(self._at, complex(*control), complex(*end)), quad=complex(*control))

    def smooth_quad(self, end: _Pair, relative: bool) -> None:
        self.quad(self._reflected("quad"), end, relative)

    def cubic(self, first: _Pair, second: _Pair, end: _Pair, relative: bool) -> None:
        self._draw((self._at, complex(*first), complex(*second), complex(*end)), cubic=complex(*second))

    def smooth_cubic(self, second: _Pair, end: _Pair, relative: bool) -> None:
        self.cubic(self._reflected("cubic"), second, end, relative)

    def arc(self, rx: float, ry: float, turn: float, large: bool, sweep: bool, end: _Pair, relative: bool) -> None:
        """As cubics of at most an eighth of a turn, whose handles are 4/3 tan(angle / 4) of the tangent."""
        axis = cmath.rect(1, math.radians(turn))
        half = (complex(*end) - self._at) / 2 / axis
        # In the frame where the ellipse is a unit circle, half of the chord is the sine of half of the angle.
        x, y = (half.real / abs(rx), half.imag / abs(ry)) if rx and ry else (0, 0)
        if not (sine := math.hypot(x, y)):
            self.line(end, relative)
            return
        major, minor = abs(rx) * axis * max(sine, 1), abs(ry) * 1j * axis * max(sine, 1)  # radii that reach the end
        shorter, way = 2 * math.asin(min(sine, 1)), 1 if sweep else -1
        angle = way * (math.tau - shorter if large else shorter)
        start = math.atan2(y, x) - way * math.pi / 2 - angle / 2
        centre = self._at - major * math.cos(start) - minor * math.sin(start)
        pieces = max(math.ceil(abs(angle) / (math.pi / 4)), 1)
        angles = [start + angle * piece / pieces for piece in range(pieces + 1)]
        reach = 4 / 3 * math.tan(angle / pieces / 4)
        for a, b in pairwise(angles):
            stop = complex(*end) if b == angles[-1] else centre + major * math.cos(b) + minor * math.sin(b)
            out, back = (reach * (minor * math.cos(at) - major * math.sin(at)) for at in (a, b))
            self._draw((self._at, self._at + out, stop - back, stop))
