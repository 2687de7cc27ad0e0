"""A shape with its style, place and clipping worked out: all that the rest of the reader needs to know of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Points
from sketchsql.formats.svg.geometry import Box, area
from sketchsql.formats.svg.style import Paint

_FULL = 0.999  # of its box: a shape that fills this much is an upright rectangle


class Origin(NamedTuple):
    """Where in the file a shape comes from."""

    element: str | int | None = None  # its id or number; for a copy, that of the <use>
    groups: tuple[int, ...] = ()  # numbers for the groups that it is in
    is_text: bool = False  # a letter that was turned into an outline


@dataclass(frozen=True, eq=False)
class Shape:
    lines: list[Points]  # its subpaths, in the units of the page
    data: str  # its path data, which `matrix` puts on the page
    matrix: Any
    fill: Paint | None
    stroke: Paint | None = None
    width: float = 0  # of the stroke, in the units of the page
    even_odd: bool = False
    window: Box = field(default_factory=Box)  # it is seen only in here
    stencils: tuple[Stencil, ...] = ()  # and only through all of these
    origin: Origin = field(default_factory=Origin)

    @cached_property
    def box(self) -> Box:
        return Box.around(self.lines)

    @cached_property
    def area(self) -> float:
        """Too small if separate rings run opposite ways, since each then counts as a hole in the other."""
        return abs(sum(map(area, self.lines)))

    @cached_property
    def perimeter(self) -> float:
        return float(sum(np.abs(line[1:] - line[:-1]).sum() + abs(line[-1] - line[0]) for line in self.lines))

    def thickness(self, painted_area: float = 0) -> float:
        """Twice the area over the perimeter: a line's width, or a disc's radius."""
        return 2 * max(self.area, painted_area) / (self.perimeter or 1)

    @property
    def is_closed(self) -> bool:
        return all(line[0] == line[-1] for line in self.lines)

    @property
    def is_rectangle(self) -> bool:
        return len(self.lines) == 1 and self.area >= _FULL * self.box.width * self.box.height > 0


@dataclass(frozen=True, eq=False)
class Stencil:
    """A clipping path or a mask. Light paint lets a shape be seen; dark paint, or none, hides it."""

    shapes: list[Shape]
