"""Ink as a picture."""

from sketchsql.errors import SketchError
from sketchsql.ink import as_ink, svg
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Scalar


def _svg(ink: object, size: object = None, highlight: object = None) -> str:
    if isinstance(size, str) and highlight is None:  # sketch_svg(ink, strokes)
        size, highlight = None, size
    pixels = arguments.count(size, "size")
    try:
        strokes = arguments.ids(highlight)
    except SketchError:
        raise SketchError("the strokes to highlight must be a JSON array of their numbers, from 0") from None
    return as_ink(ink).to_svg(svg.SIZE if pixels is None else pixels, () if strokes is None else strokes.tolist())


FUNCTIONS: list[Function] = [Scalar("sketch_svg", "ink size highlight", _svg)]
