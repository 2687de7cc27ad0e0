"""Filled shapes as strokes: painted on a canvas that suits their thickness, and traced."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.formats.svg.geometry import Box, join
from sketchsql.formats.svg.painting import Canvas, topmost
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.stationery import seen
from sketchsql.formats.svg.strokes import Line
from sketchsql.formats.svg.style import Colour
from sketchsql.tracing.colours import THICKNESS, inks, trace_colours
from sketchsql.tracing.solids import solid_from

_SMALLEST, _FINEST = 112, 4096  # pixels along the whole drawing's longer side
_NEAR_ENOUGH = 0.85  # of the pixels that the ink's thickness asks for


def traced_lines(shapes: Sequence[Shape], paper: Colour, drawn: Sequence[Line] = (), boldest: float = 0) -> list[Line]:
    """The strokes in shapes painted one over another, but for those that repeat lines already `drawn` with a pen.

    Ink up to `boldest` units thick is never solid.
    """
    colours = np.array([paper] + [seen(paint, paper) for shape in shapes if (paint := shape.fill or shape.stroke)])
    ink = inks(colours, np.array([0] + [shape.area for shape in shapes]))
    inked = [shape for shape, number in zip(shapes, ink[1:], strict=True) if number]
    if not inked:
        return []
    box = join([shape.box.grown(shape.width / 2).cut(shape.window) for shape in inked])
    if not min(box.width, box.height) > 0:
        return []
    size = join([box, *(line.shape.box.cut(line.shape.window) for line in drawn)]).size
    pen = median(line.shape.width for line in drawn) if drawn else None
    canvas, owners = _painted(shapes, ink, box, size, pen)
    corner, scale = canvas.corner, canvas.scale
    thickest = max(boldest, solid_from(size, pen)) * scale if boldest or drawn else None
    strokes = trace_colours(ink[owners], thickest, [(line.points - corner) * scale for line in drawn])
    lines = []
    for stroke in strokes:
        points = stroke / scale + corner
        under = np.bincount(canvas.look(owners, points), minlength=2)[1:] if len(shapes) > 1 else np.ones(1)
        lines.append(Line(points, shapes[int(under.argmax())] if under.any() else inked[0]))
    return lines


def _painted(shapes: Sequence[Shape], ink: Ints, box: Box, size: float, pen: float | None) -> tuple[Canvas, Ints]:
    """On the smallest canvas, and on a finer one if the ink or the `pen` is thin. `size` is the whole drawing's."""
    canvas = Canvas.over(box, _SMALLEST * box.size / size, shapes)
    owners = topmost(shapes, canvas)
    areas = np.bincount(owners.ravel(), minlength=len(ink)) / canvas.scale**2
    thickness = median(shapes[n - 1].thickness(areas[n]) + shapes[n - 1].width for n in np.flatnonzero(ink).tolist())
    pixel = max(min(thickness / THICKNESS, pen or np.inf), size / _FINEST)
    if pixel * canvas.scale > _NEAR_ENOUGH:
        return canvas, owners
    canvas = Canvas.over(box, box.size / pixel, shapes)
    return canvas, topmost(shapes, canvas)
