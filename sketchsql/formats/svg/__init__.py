"""SVG as it is seen, in the units of the root's viewBox. Stroked paths are pen strokes; filled shapes are traced."""

from collections import defaultdict
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.svg import stationery
from sketchsql.formats.svg.document import Document
from sketchsql.formats.svg.geometry import Box, join
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.stationery import UNSEEN, WHITE, contrast
from sketchsql.formats.svg.strokes import Line, pen_lines
from sketchsql.formats.svg.style import Colour, Paint
from sketchsql.formats.xmltree import blame

_ICON_PEN = 0.13  # of the page: how thick two lines of an icon are where they cross
_SLENDER = 0.12  # of a shape's size: the mean thickness below which it is a line drawn as an outline


def read(root: Element, reading: Reading) -> list[Drawing]:
    with blame(root), np.errstate(all="ignore"):
        document, skipped = Document(root, reading), reading.skipped
        everything = document.shapes()
        shapes = [shape for shape in everything if shape.box.grown(shape.width / 2).meets(shape.window)]
        if len(shapes) < len(everything):
            skipped["shapes off the page"] += len(everything) - len(shapes)
        shapes, paper = stationery.on_paper(shapes, document.page, document.background, skipped)
        shapes = stationery.without_ruling(shapes, document.page, paper, skipped)
        shapes = stationery.without_highlighters(shapes, paper, skipped)
        shapes = stationery.without_text(shapes, paper, skipped)

        pens = [shape for shape in shapes if _is_pen(shape, paper)]
        lines, erasers = pen_lines(shapes, pens, paper, reading)
        picture = None
        if len(pens) < len(shapes):
            from sketchsql.formats.svg import fills, painting

            painted = _painted(shapes, set(pens), set(erasers) - {line.shape for line in lines}, paper)
            if traced := fills.traced_lines(painted, paper, lines, _boldest(shapes, document.page)):
                order = {shape.origin: number for number, shape in reversed(list(enumerate(shapes)))}
                lines = sorted(lines + traced, key=lambda line: order[line.shape.origin])
                picture = painting.picture(shapes, None if paper == WHITE else Paint(paper, 1))
    strokes = [Stroke(line.points.real, line.points.imag) for line in lines]
    elements = [line.shape.origin.element for line in lines]
    return [Drawing(strokes, elements=elements, groups=_groups(lines), picture=picture)]


def _is_pen(shape: Shape, paper: Colour) -> bool:
    """A stroke round a fill is no pen if it cannot be seen, or only makes a filled glyph bolder."""
    if not (shape.stroke and shape.fill and shape.is_closed):
        return bool(shape.stroke)
    if contrast(shape.stroke, paper) < UNSEEN <= contrast(shape.fill, paper):
        return False
    return contrast(shape.stroke, shape.fill.colour) >= UNSEEN or shape.thickness() >= _SLENDER * shape.box.size


def _boldest(shapes: list[Shape], page: Box) -> float:
    """An icon set draws a small symbol with the same pen as one that fills its square."""
    size = join([shape.box for shape in shapes]).size
    return _ICON_PEN * page.size if page.width == page.height and 0.25 < size / page.size < 0.6 else 0


def _painted(shapes: list[Shape], pens: set[Shape], erasers: set[Shape], paper: Colour) -> list[Shape]:
    """What the tracer is shown: the fills, and what covers them. A pen's own fill is given by its stroke."""
    painted = []
    for shape in shapes:
        if shape not in pens:
            bolder = shape.fill and shape.stroke and contrast(shape.stroke, shape.fill.colour) < UNSEEN
            painted.append(shape if bolder or not shape.stroke else replace(shape, stroke=None, width=0))
        elif shape in erasers:
            painted.append(replace(shape, fill=None))
        elif shape.fill and shape.is_closed and shape.fill.opacity == 1:
            painted.append(replace(shape, fill=Paint(paper, 1), stroke=None, width=0))
    return painted


def _groups(lines: list[Line]) -> list[list[int]] | None:
    """The strokes of each <g> and <use>, but for one that holds a single stroke, or all of them."""
    members = defaultdict(list)
    for number, line in enumerate(lines):
        for group in line.shape.origin.groups:
            members[group].append(number)
    distinct = dict.fromkeys(tuple(strokes) for strokes in members.values() if 1 < len(strokes) < len(lines))
    return list(map(list, distinct)) or None
