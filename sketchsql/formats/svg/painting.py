"""Shapes as pixels, by resvg.

It never gets the user's file, which could make it open others. It gets markup written here, from numbers and path data.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np
import resvg_py
from PIL import Image

from sketchsql.arrays import Ints, Points
from sketchsql.formats.svg.geometry import Box, join
from sketchsql.formats.svg.shape import Shape, Stencil
from sketchsql.formats.svg.style import Paint
from sketchsql.limits import MAX_PICTURE_BYTES, THUMBNAIL_PIXELS

LARGEST = 2048  # pixels along a canvas's longer side
_MOST_PAINTED = 1e9  # pixels, over all shapes and stencils: about a second. Past it the canvas is made coarser
_LAYER = 20  # what a stencil costs, in canvases painted


class Canvas(NamedTuple):
    """A grid of pixels over a part of the page."""

    corner: complex
    scale: float  # pixels in a unit
    width: int
    height: int

    @classmethod
    def over(cls, box: Box, side: float, shapes: Sequence[Shape]) -> Canvas:
        """With `side` pixels along the longer side, or as many as painting `shapes` on it allows."""
        size = box.size or 1
        covered = sum(min(shape.box.size / size, 1) ** 2 for shape in shapes) + _LAYER * _layers(shapes)
        scale = min(side, LARGEST, (_MOST_PAINTED / max(covered, 1)) ** 0.5) / size
        return cls(complex(box.left, box.top), scale, int(box.width * scale) + 1, int(box.height * scale) + 1)

    @property
    def box(self) -> Box:
        x, y = self.corner.real, self.corner.imag
        return Box(x, y, x + self.width / self.scale, y + self.height / self.scale)

    def look(self, pixels: Ints, points: Points) -> Ints:
        """The values of `pixels` (rows, columns) at points of the page; 0 off the canvas."""
        at = (points - self.corner) * self.scale
        on = (at.real >= 0) & (at.real < self.width) & (at.imag >= 0) & (at.imag < self.height)
        at = np.where(on, at, 0)
        return np.asarray(pixels[at.imag.astype(np.intp), at.real.astype(np.intp)] * on)


def topmost(shapes: Sequence[Shape], canvas: Canvas) -> Ints:
    """(rows, columns): which of the shapes was painted last on each pixel, counted from 1; 0 for none."""
    numbered = []
    for number, shape in enumerate(shapes, 1):
        paint = Paint((number % 256 / 255, number // 256 % 256 / 255, number // 65536 / 255), 1)
        numbered.append(replace(shape, fill=shape.fill and paint, stroke=shape.stroke and paint))
    image = Image.open(io.BytesIO(_png(_Markup(canvas).of(numbered, smooth=False))), formats=["PNG"])
    packed = np.frombuffer(image.tobytes(), "<u4").reshape(canvas.height, canvas.width)
    return np.asarray(np.where(packed >> 24 == 255, np.minimum(packed & 0xFFFFFF, len(shapes)), 0), np.intp)


def picture(shapes: Sequence[Shape], paper: Paint | None = None) -> bytes | None:
    """How the shapes look: a small SVG, or a PNG if that would not be small."""
    box = join([shape.box.grown(shape.width / 2).cut(shape.window) for shape in shapes])
    canvas = Canvas.over(box.grown(box.size / 32), THUMBNAIL_PIXELS - 1, shapes)
    markup = _Markup(canvas).of(shapes, smooth=True, paper=paper)
    data = markup.encode() if len(markup) <= MAX_PICTURE_BYTES else _png(markup)
    return data if len(data) <= MAX_PICTURE_BYTES else None


def _png(markup: str) -> bytes:
    return resvg_py.svg_to_bytes(markup, skip_system_fonts=True)


def _layers(shapes: Sequence[Shape]) -> int:
    runs = groupby(shapes, lambda shape: shape.stencils)
    return sum(1 + len(stencil.shapes) // _LAYER + _layers(stencil.shapes) for run, _ in runs for stencil in run)


class _Markup:
    """In pixels, so that the renderer's 32-bit numbers serve for a page of any size."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._names: dict[Stencil | Box, str] = {}
        self._definitions: list[str] = []

    def of(self, shapes: Sequence[Shape], smooth: bool, paper: Paint | None = None) -> str:
        _, _, width, height = self._canvas
        body = self._shapes(shapes)
        under = f'<rect width="{width}" height="{height}"{_paint("fill", paper)}/>' if paper else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'stroke-linecap="round" stroke-linejoin="round" shape-rendering="{"auto" if smooth else "crispEdges"}">'
            f"{''.join(self._definitions)}{under}{body}</svg>"
        )

    def _shapes(self, shapes: Iterable[Shape]) -> str:
        parts = []
        for (stencils, window), run in groupby(shapes, lambda shape: (shape.stencils, self._window(shape))):
            groups = [f'<g mask="url(#{self._name(stencil)})">' for stencil in stencils]
            groups += [f'<g clip-path="url(#{self._name(window)})">'] if window else []
            parts += [*groups, *map(self._path, run), "</g>" * len(groups)]
        return "".join(parts)

    def _window(self, shape: Shape) -> Box | None:
        seen = shape.box.grown(shape.width / 2).cut(self._canvas.box)
        return None if shape.window.grown(1 / self._canvas.scale).holds(seen) else shape.window.cut(self._canvas.box)

    def _name(self, what: Stencil | Box) -> str:
        if what not in self._names:
            name = self._names[what] = f"s{len(self._names)}"
            corner, scale, width, height = self._canvas
            if isinstance(what, Box):
                x, y = (what.left - corner.real) * scale, (what.top - corner.imag) * scale
                sides = f'x="{x:g}" y="{y:g}" width="{what.width * scale:g}" height="{what.height * scale:g}"'
                definition = f'<clipPath id="{name}"><rect {sides}/></clipPath>'
            else:
                sides = f'maskUnits="userSpaceOnUse" x="0" y="0" width="{width}" height="{height}"'
                definition = f'<mask id="{name}" {sides}>{self._shapes(map(_stark, what.shapes))}</mask>'
            self._definitions.append(definition)
        return self._names[what]

    def _path(self, shape: Shape) -> str:
        corner, scale, _, _ = self._canvas
        m = shape.matrix
        numbers = " ".join(f"{n * scale:.7g}" for n in (m.a, m.b, m.c, m.d, m.e - corner.real, m.f - corner.imag))
        style = _paint("fill", shape.fill) + ' fill-rule="evenodd"' * shape.even_odd
        if shape.stroke:
            width = shape.width / (abs(m.determinant) ** 0.5 or 1)
            style += f'{_paint("stroke", shape.stroke)} stroke-width="{width:.4g}"'
        return f'<path transform="matrix({numbers})"{style} d={quoteattr(shape.data)}/>'


def _paint(name: str, paint: Paint | None) -> str:
    if paint is None:
        return f' {name}="none"'
    text = f' {name}="#{bytes(round(255 * channel) for channel in paint.colour).hex()}"'
    return text if paint.opacity == 1 else f'{text} {name}-opacity="{paint.opacity:.2g}"'


def _stark(shape: Shape) -> Shape:
    """In black or white: a mask shows a shape or hides it."""

    def stark(paint: Paint | None) -> Paint | None:
        light = float(paint is not None and sum(paint.colour) > 1)
        return paint and Paint((light, light, light), 1)

    return replace(shape, fill=stark(shape.fill), stroke=stark(shape.stroke))
