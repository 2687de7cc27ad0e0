"""TrueType, OpenType and WOFF fonts: each glyph, traced. The em is 1000 units, and the baseline is y = 0."""

import io
import struct
import sys
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import brotli
from fontTools.misc.psCharStrings import T2OutlineExtractor
from fontTools.misc.sstruct import Error as StructError
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont, TTLibError, sfnt, woff2

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, NotInkError, Reading, Stroke
from sketchsql.formats.svg import fills, geometry, painting, path
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.stationery import WHITE
from sketchsql.formats.svg.style import BLACK
from sketchsql.limits import MAX_FILE_BYTES, MAX_GLYPH_PARTS

_EM = 1000
_BOLDEST = 240  # units: the stems of a bold face are still lines, however small the glyph
_SYMBOLS = [(3, 0)]  # the character map of a font like Wingdings, which has none for Unicode
_DIRECTORIES = {  # the size of a packed font's header, and what follows it for each table
    b"wOFF": (sfnt.woffDirectorySize, sfnt.WOFFDirectoryEntry),
    b"wOF2": (woff2.woff2DirectorySize, woff2.WOFF2DirectoryEntry),
}
_DAMAGE = (  # fontTools reads a table when it is first used, and lets out whatever that raises
    *(TTLibError, StructError, struct.error, zlib.error, brotli.error),
    *(AssertionError, AttributeError, ArithmeticError, LookupError, RuntimeError, TypeError, ValueError, EOFError),
)


def read(data: bytes, reading: Reading) -> Iterator[Drawing]:
    with _blame("the font"):
        if _unpacked_size(data) > MAX_FILE_BYTES:
            raise SketchError(f"the font unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
        font = TTFont(io.BytesIO(data), fontNumber=0)
        if not any(table in font for table in ("glyf", "CFF ", "CFF2")):
            raise NotInkError("the font has no outlines; for one of pictures, import its PNG or SVG files")
        names = font.getBestCmap() or font.getBestCmap(_SYMBOLS) or {}
        glyphs, scale = font.getGlyphSet(), _EM / font["head"].unitsPerEm
    for code, name in sorted(names.items()):
        wanted = code <= sys.maxunicode and (reading.characters is None or code in reading.characters)
        if wanted and unicodedata.category(chr(code)) not in ("Cc", "Cs"):  # those cannot be labels
            try:
                drawing = _drawing(code, name, glyphs, scale)
            except SketchError as error:
                reading.on_fault(str(error))
            else:
                yield drawing


def _unpacked_size(data: bytes) -> int:
    """As its directory says, to which fontTools holds it."""
    if data[:4] not in _DIRECTORIES:
        return len(data)
    start, kind = _DIRECTORIES[data[:4]]
    file, entry, size = io.BytesIO(data), kind(), 0
    file.seek(start)
    for _ in range(int.from_bytes(data[12:14])):
        entry.fromFile(file)
        size += max(entry.origLength, entry.length)
    return size


def _drawing(code: int, name: str, glyphs: Any, scale: float) -> Drawing:
    place = f"U+{code:04X}"
    with _blame(f"the glyph for {place}"):
        pen, upright = _Pen(glyphs), geometry.matrix(f"scale({scale},{-scale})")
        pen.limit_program(name)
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


class _Pen(SVGPathPen):  # type: ignore[misc]
    """Counts its work: glyphs are made of other glyphs and of subroutines, so a small font can ask for billions."""

    def __init__(self, glyphs: Any) -> None:
        super().__init__(glyphs, self._written)
        self._parts = 0

    def limit_program(self, name: str) -> None:
        """In a CFF font, where a glyph is a program, count its steps too."""
        if hasattr(self.glyphSet, "charStrings"):
            self.glyphSet.charStrings[name].outlineExtractor = partial(_Interpreter, self._count)

    def _count(self, parts: int = 1) -> None:
        self._parts += parts
        if self._parts > MAX_GLYPH_PARTS:
            raise ValueError(f"it has more than the limit of {MAX_GLYPH_PARTS:,} coordinates, components and steps")

    def _written(self, number: float) -> str:
        self._count()
        return f"{number:g}"

    def addComponent(self, name: str, transformation: Any) -> None:
        self._count()
        self.limit_program(name)
        super().addComponent(name, transformation)


class _Interpreter(T2OutlineExtractor):  # type: ignore[misc]
    """Tells `count` the length of each program and subroutine that it is about to run."""

    def __init__(self, count: Callable[[int], None], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._count = count

    def execute(self, program: Any, **options: Any) -> None:
        self._count(len(program.bytecode or program.program))
        super().execute(program, **options)


@contextmanager
def _blame(what: str) -> Iterator[None]:
    try:
        yield
    except SketchError:
        raise
    except _DAMAGE as error:
        raise SketchError(f"{what} is damaged: {str(error)[:100]}") from None
