"""TrueType, OpenType and WOFF fonts: each glyph, traced. The em is 1000 units, and the baseline is y = 0."""

import io
import struct
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont, TTLibError

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.svg import fills, geometry, painting, path
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.stationery import WHITE
from sketchsql.formats.svg.style import BLACK

_EM = 1000
_BOLDEST = 240  # units: the stems of a bold face are still lines, however small the glyph
_DAMAGE = (TTLibError, struct.error, zlib.error, AssertionError, LookupError, ValueError, TypeError, AttributeError)


def read(data: bytes, reading: Reading) -> Iterator[Drawing]:
    with _blame("the font"):
        font = TTFont(io.BytesIO(data), fontNumber=0)
        names, glyphs, scale = font.getBestCmap() or {}, font.getGlyphSet(), _EM / font["head"].unitsPerEm
    for code, name in sorted(names.items()):
        if reading.characters is None or code in reading.characters:
            yield _drawing(code, name, glyphs, scale)


def _drawing(code: int, name: str, glyphs: Any, scale: float) -> Drawing:
    place = f"U+{code:04X}"
    with _blame(place):
        pen, upright = SVGPathPen(glyphs, "{:g}".format), geometry.matrix(f"scale({scale},{-scale})")
        glyphs[name].draw(pen)
        outline = pen.getCommands()
        rings = [geometry.placed(ring, upright) for ring in path.subpaths(outline)]
    shapes = [Shape(rings, outline, upright, BLACK)]
    lines = fills.traced_lines(shapes, WHITE, boldest=_BOLDEST) if rings else []
    return Drawing(
        [Stroke(line.points.real, line.points.imag) for line in lines],
        label=chr(code),
        meta={"name": unicodedata.name(chr(code), name), "codepoint": place},
        key=place,
        place=place,
        picture=painting.picture(shapes) if lines else None,
    )


@contextmanager
def _blame(what: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise SketchError(f"{what} is damaged: {str(error)[:100]}") from None
