"""TrueType, OpenType and WOFF fonts: each glyph, traced. The em is 1000 units, and the baseline is y = 0."""

import io
import struct
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont, TTLibError

from sketchsql.errors import SketchError
from sketchsql.formats import curves
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.tracing import Fill, trace_fills

_EM = 1000
_BOLDEST = 240  # units: the stems of a bold face are still lines, however small the glyph
_DAMAGE = (TTLibError, struct.error, zlib.error, AssertionError, LookupError, ValueError, TypeError, AttributeError)
_Pair = tuple[float, float]


def read(data: bytes, reading: Reading) -> Iterator[Drawing]:
    with _blame("the font"):
        font = TTFont(io.BytesIO(data), fontNumber=0)
        names, glyphs, scale = font.getBestCmap() or {}, font.getGlyphSet(), _EM / font["head"].unitsPerEm
    for code, name in sorted(names.items()):
        if reading.characters is None or code in reading.characters:
            place = f"U+{code:04X}"
            with _blame(place):
                pen = _Pen(glyphs)
                glyphs[name].draw(pen)
                rings = [curves.flatten(np.array(cubics)).conj() * scale for cubics in pen.rings if cubics]
            strokes = trace_fills([Fill(rings)], _BOLDEST) if rings else []
            yield Drawing(
                [Stroke(points.real, points.imag) for points in strokes],
                label=chr(code),
                meta={"name": unicodedata.name(chr(code), name), "codepoint": place},
                key=place,
                place=place,
            )


@contextmanager
def _blame(what: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise SketchError(f"{what} is damaged: {str(error)[:100]}") from None


class _Pen(BasePen):  # type: ignore[misc]
    def __init__(self, glyphs: Any) -> None:
        super().__init__(glyphs)
        self.rings: list[list[curves.Cubic]] = []

    def _moveTo(self, point: _Pair) -> None:
        self.rings.append([])

    def _lineTo(self, point: _Pair) -> None:
        self.rings[-1].append(curves.line(complex(*self._getCurrentPoint()), complex(*point)))

    def _curveToOne(self, first: _Pair, second: _Pair, end: _Pair) -> None:
        self.rings[-1].append((complex(*self._getCurrentPoint()), complex(*first), complex(*second), complex(*end)))
