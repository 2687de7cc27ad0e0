"""Lines, arcs and ellipses as flat arrays: their geometry, and their rows in SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints

KINDS = ("line", "arc", "ellipse")
LINE, ARC, ELLIPSE = range(3)
STRAIGHT = 1e-9  # the curvature given to a line, so that one formula serves lines and arcs
DIGITS = 2.3  # rows keep at least this many decimal digits of a drawing's unit: one part in 200


class Shapes(NamedTuple):
    """Geometry, in each drawing's unit. Every array is (shapes,), and points are complex.

    A line or arc is the path of constant curvature that runs `half` each way from its middle.
    """

    kind: Ints
    middle: np.ndarray  # of the path; an ellipse's centre
    heading: np.ndarray  # unit vector: the tangent there; an ellipse's longer axis
    half: Floats  # half of the length; an ellipse's longer radius
    bend: Floats  # curvature, positive from x towards y
    minor: Floats  # an ellipse's shorter radius

    def pick(self, index: np.ndarray) -> Shapes:
        return Shapes(*[column[index] for column in self])

    def size(self) -> Floats:
        """A key that orders shapes by length, with every ellipse after every line and arc."""
        return np.asarray(self.half + (self.kind == ELLIPSE) * (1e6 + self.minor))

    def sweep(self) -> Floats:
        """The angle through which each line or arc turns, in radians."""
        return np.asarray(2 * self.half * np.abs(self.bend))

    def at(self, along: Floats) -> np.ndarray:
        """The point of each line or arc at a distance from its middle. `along` is (shapes,) or (n, shapes)."""
        angle = self.bend * along / 2
        sine = np.sin(angle)
        return np.asarray(self.middle + self.heading * (np.cos(angle) + 1j * sine) * (2 * sine / self.bend))

    def ends(self) -> np.ndarray:
        """(2, shapes): where each line or arc starts and stops."""
        return self.at(np.array([-self.half, self.half]))

    def locate(self, points: np.ndarray) -> tuple[Floats, Floats]:
        """How far along each line or arc the points lie, from its middle, and how far to its side."""
        local = (points - self.middle) * self.heading.conj()
        x, y = local.real, local.imag
        across, towards = self.bend * x, 1 - self.bend * y
        aside = (y + y * towards - across * x) / (1 + np.sqrt(across * across + towards * towards))
        return np.arctan2(across, towards) / self.bend, aside

    def outline(self, angle: Floats) -> np.ndarray:
        """The point of each ellipse at an eccentric angle. `angle` is (n, 1)."""
        return np.asarray(self.middle + self.heading * (self.half * np.cos(angle) + 1j * (self.minor * np.sin(angle))))

    def outside(self, points: np.ndarray) -> Floats:
        """How far outside each ellipse the points lie, negative within: exact on its axes and near its outline."""
        local = (points - self.middle) * self.heading.conj()
        x, y = (local.real / self.half) ** 2, (local.imag / self.minor) ** 2 + 1e-12
        radius = np.sqrt(x + y)
        distance = (radius - 1) * radius / np.sqrt(x / self.half**2 + y / self.minor**2)
        return np.asarray(np.maximum(distance, -self.minor))


@dataclass(frozen=True)
class Primitives:
    """The primitives of a batch, by drawing and then in the order drawn. `shape * unit + origin` is on the ink."""

    shapes: Shapes
    drawing: Ints  # (primitives,)
    stroke: Ints  # (primitives,): the first stroke that has a part in it
    origin: np.ndarray  # (drawings,) complex
    unit: Floats  # (drawings,)

    def __len__(self) -> int:
        return len(self.drawing)

    @property
    def seq(self) -> Ints:
        """Each primitive's number in its drawing."""
        return np.arange(len(self)) - self.drawing.searchsorted(self.drawing)

    def rows(self, ids: Sequence[Any] | Ints) -> list[tuple[Any, ...]]:
        """`(ids[drawing], seq, stroke, kind, x0, y0, x1, y1, cx, cy, rx, ry, angle, sweep)`, in the ink's coordinates.

        A line has only its ends. An arc runs from `angle` through `sweep` degrees, from x towards y, about its
        centre. An ellipse has no ends and no sweep, and `angle` is that of its longer radius, `rx`.
        """
        shapes, unit, origin = self.shapes, self.unit[self.drawing], self.origin[self.drawing]
        is_arc = shapes.kind == ARC
        ends = shapes.ends()
        centre = shapes.middle + 1j * shapes.heading * (is_arc / shapes.bend)
        points = np.array([*ends, centre]) * unit + origin
        table = np.empty((10, len(self)))
        table[0:6:2], table[1:6:2] = points.real, points.imag
        table[6:8] = np.where(is_arc, 1 / np.abs(shapes.bend), (shapes.half, shapes.minor)) * unit
        # Whole numbers take less room in SQLite, and are fine enough for a drawing of 200 pixels or more.
        power = 10 ** np.maximum(np.ceil(DIGITS - np.log10(unit + 1e-300)), 0)
        table[:8] = np.rint(table[:8] * power) / power
        angle = np.rint(np.angle(np.where(is_arc, ends[0] - centre, shapes.heading), deg=True))
        table[8], table[9] = angle % np.where(is_arc, 360, 180), np.rint(np.degrees(2 * shapes.half * shapes.bend))

        cells = np.empty((14, len(self)), object)
        cells[0], cells[1], cells[2] = np.asarray(ids, object)[self.drawing], self.seq, self.stroke
        cells[3] = _NAMES[shapes.kind]
        applies = _APPLIES[:, shapes.kind]
        cells[4:][applies] = table[applies] + 0.0  # no negative zero
        return list(zip(*cells.tolist(), strict=True))


_NAMES = np.array(KINDS, object)
_APPLIES = np.array([[1] * 4 + [0] * 6, [1] * 10, [0] * 4 + [1] * 5 + [0]], bool).T  # (geometry columns, kinds)
