"""SVG: each visible subpath is a stroke, in the units of the root's viewBox. Filled shapes are traced.

svgelements reads paths, shapes, lengths, colours and transforms. The walk through the document is ours, because
its own draws masks, markers and unused symbols, and follows `<use>` without a limit.
"""

from collections import ChainMap
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import svgelements

from sketchsql.errors import SketchError
from sketchsql.formats import svgpath, svgstyle
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH, MAX_POINTS, MAX_STROKES, MAX_SVG_ELEMENTS

_SHAPES = {
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
}
_NEEDED = {"rect": ("width", "height"), "circle": ("r",), "ellipse": ("rx", "ry")}  # or the shape is not drawn
_DRAWN = {*_SHAPES, "path", "polyline", "polygon"}
_CONTAINERS = {"svg", "g", "a", "switch", "use"}
_NOT_INK = {"text": "typed text", "flowRoot": "typed text", "foreignObject": "typed text", "image": "images"}
_WALKED = {*_DRAWN, *_CONTAINERS, *_NOT_INK}
_LONGEST = 2000  # characters in a transform, length or viewBox; svgelements takes quadratic time over some
_WHITE = 0xFFFFFF
_COVERS = 0.95  # of the page's width and height: a filled rectangle this large is the paper
_RECTANGLE = 5  # points


class _Node(NamedTuple):
    """What is the same for every copy of an element."""

    style: svgstyle.Style
    children: list[Element]
    size: int  # the elements that it draws
    height: int  # the levels of them


class _Shape(NamedTuple):
    subpaths: list[np.ndarray]
    fill: int | None  # its colour, if it has a fill and no stroke
    even_odd: bool


def read(root: Element, reading: Reading) -> list[Drawing]:
    with blame(root), np.errstate(all="ignore"):
        shapes, paper = _Document(root, reading).shapes()
    strokes = [points for shape in shapes if shape.fill is None for points in shape.subpaths]
    if filled := [shape for shape in shapes if shape.fill is not None]:
        from sketchsql.tracing import Fill, trace_fills

        knocks_out = any(shape.fill != paper for shape in shapes)
        size = max(np.ptp(axis(np.concatenate(strokes))) for axis in (np.real, np.imag)) if strokes else 0
        fills = [Fill(shape.subpaths, shape.even_odd, knocks_out and shape.fill == paper) for shape in filled]
        strokes += trace_fills(fills, size / 10)
    return [Drawing([Stroke(points.real, points.imag) for points in strokes])]


class _Document:
    def __init__(self, root: Element, reading: Reading) -> None:
        self._root, self._reading = root, reading
        self._by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self._sheet = svgstyle.Stylesheet(root)
        self._nodes: dict[Element, _Node] = {}
        self._outlines: dict[Element, list[np.ndarray]] = {}
        self._found: list[_Shape] = []
        self._strokes = self._points = 0
        box = _viewbox(root)
        self._width: float = box.width if box else _side(root, "width")
        self._height: float = box.height if box else _side(root, "height")

    def shapes(self) -> tuple[list[_Shape], int]:
        """What is visible, less the paper; and the paper's colour."""
        self._walk(self._root, None, svgstyle.INITIAL, svgelements.Matrix())
        paper, shapes = _WHITE, []
        for shape in self._found:
            if shape.fill is not None and len(self._found) > 1 and self._covers_page(shape):
                paper = shape.fill
            else:
                shapes.append(shape)
        if len(shapes) < len(self._found):
            self._reading.skipped["backgrounds"] += len(self._found) - len(shapes)
        return shapes, paper

    def _covers_page(self, shape: _Shape) -> bool:
        points = shape.subpaths[0]
        area = abs((points[:-1].conj() * points[1:]).imag.sum()) / 2
        return (
            len(shape.subpaths) == 1 and len(points) <= _RECTANGLE and area >= _COVERS**2 * self._width * self._height
        )

    def _children(self, element: Element) -> list[Element]:
        if element.tag == "use":  # only a reference into this file is followed
            link = element.get("href", "").strip()
            return [self._by_id[link[1:]]] if link.startswith("#") and link[1:] in self._by_id else []
        children = [child for child in element if child.tag in _WALKED]
        if element.tag == "switch":
            return [child for child in children if not child.get("requiredExtensions")][:1]
        return children if element.tag in _CONTAINERS or element.tag == "symbol" else []

    def _node(self, element: Element, depth: int = 0) -> _Node:
        """Sizes are known before any copy is made, so a bomb costs nothing."""
        if element not in self._nodes and depth <= MAX_DEPTH:
            children = self._children(element)
            nodes = [self._node(child, depth + 1) for child in children]
            size, height = 1 + sum(node.size for node in nodes), 1 + max((node.height for node in nodes), default=0)
            self._nodes[element] = _Node(self._sheet.own(element), children, size, height)
        if depth > MAX_DEPTH or self._nodes[element].height > MAX_DEPTH:
            raise SketchError(f"<use> elements refer to themselves, or nest deeper than the limit of {MAX_DEPTH}")
        if self._nodes[element].size > MAX_SVG_ELEMENTS:
            raise SketchError(f"the SVG draws more than the limit of {MAX_SVG_ELEMENTS:,} elements")
        return self._nodes[element]

    def _walk(self, element: Element, parent: Element | None, inherited: svgstyle.Style, matrix: Any) -> None:
        own, children, _, _ = self._node(element)
        style = inherited | own
        if svgstyle.hides(own):
            self._reading.skipped["invisible shapes"] += 1
        elif element.tag in _NOT_INK:
            self._reading.skipped[_NOT_INK[element.tag]] += 1
        else:
            with blame(element):
                if transform := self._transform(element, parent):
                    matrix = _matrix(transform) * matrix
                if element.tag in _DRAWN:
                    self._draw(element, style, matrix)
            if element.tag == "use" and not children:
                self._reading.skipped["links to other files or missing shapes"] += 1
            for child in children:
                self._walk(child, element, style, matrix)

    def _transform(self, element: Element, parent: Element | None) -> str:
        transform = _short(element.get("transform", ""))
        if parent is None or element.tag not in ("use", "svg", "symbol"):
            return transform
        x, y = _length(element.get("x", "0"), self._width), _length(element.get("y", "0"), self._height)
        transform += f" translate({x}, {y})"
        if element.tag != "use" and (box := _viewbox(element)):
            sizes = ChainMap(parent.attrib if parent.tag == "use" else {}, element.attrib)
            width = _length(sizes.get("width", "100%"), self._width if np.isfinite(self._width) else box.width)
            height = _length(sizes.get("height", "100%"), self._height if np.isfinite(self._height) else box.height)
            aspect = _short(element.get("preserveAspectRatio", "xMidYMid"))
            transform += " " + box.viewbox_transform(0, 0, width, height, box.x, box.y, box.width, box.height, aspect)
        return transform

    def _draw(self, element: Element, style: svgstyle.Style, matrix: Any) -> None:
        stroke = svgstyle.paint(style, "stroke")
        fill = None if element.tag == "line" else svgstyle.paint(style, "fill")
        if stroke is None and fill is None:
            self._reading.skipped["invisible shapes"] += 1
        elif element.tag == "rect" and element.get("width") == "100%" and not np.isfinite(self._width):
            self._reading.skipped["backgrounds"] += 1  # as wide as whatever shows it
        elif outline := self._outline(element):
            across, down, shift = complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f)
            placed = [points.real * across + points.imag * down + shift for points in outline]
            self._found.append(_Shape(placed, fill if stroke is None else None, style["fill-rule"] == "evenodd"))

    def _outline(self, element: Element) -> list[np.ndarray]:
        outline = []
        for points in (
            self._outlines[element] if element in self._outlines else svgpath.subpaths(self._path_data(element))
        ):
            outline.append(points)
            self._strokes, self._points = self._strokes + 1, self._points + len(points)
            if self._strokes > MAX_STROKES or self._points > MAX_POINTS:
                raise SketchError(f"the SVG passes the limit of {MAX_STROKES:,} strokes or {MAX_POINTS:,} points")
        self._outlines[element] = outline
        return outline

    def _path_data(self, element: Element) -> str:
        if element.tag == "path":
            return "" if element.get("d") == "none" else element.get("d", "")
        if element.tag not in _SHAPES:
            points = element.get("points", "").strip()
            return points and f"M{points}{'Z' if element.tag == 'polygon' else ''}"
        wholes = dict.fromkeys(("x", "x1", "x2", "cx", "rx", "r", "width"), self._width)
        wholes |= dict.fromkeys(("y", "y1", "y2", "cy", "ry", "height"), self._height)
        sizes = {
            name: _length(text, wholes[name]) for name, text in element.items() if name in wholes and text != "auto"
        }
        if not np.isfinite(list(sizes.values())).all():
            raise ValueError("a size is not finite, or is a percentage of a page that has no size")
        if not all(sizes.get(name, 0) > 0 for name in _NEEDED.get(element.tag, ())):
            return ""
        return str(_SHAPES[element.tag](sizes).d(transformed=False))


def _short(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError(f"an attribute is longer than the limit of {_LONGEST:,} characters")
    return text


def _length(text: str, whole: float) -> float:
    if not svgelements.REGEX_LENGTH.match(_short(text).strip()):
        raise ValueError(f"{text!r} is not a length")
    value = svgelements.Length(text).value(ppi=96, relative_length=whole, font_size=16, font_height=8)
    if not isinstance(value, float | int):
        raise ValueError(f"the length {text!r} has an unknown unit")
    return value


def _side(root: Element, name: str) -> float:
    """Infinite if the page takes its size from whatever shows it."""
    return np.inf if root.get(name, "auto") in ("auto", "") else _length(root.attrib[name], np.inf)


def _viewbox(element: Element) -> Any:
    box = svgelements.Viewbox(_short(element.get("viewBox", "")))
    return box if box.width and box.height else None


@lru_cache(256)
def _matrix(transform: str) -> Any:
    try:
        matrix = svgelements.Matrix(transform, ppi=96)
        return svgelements.Matrix(*(float(getattr(matrix, name)) for name in "abcdef"))  # a percentage stays a Length
    except (AttributeError, IndexError, TypeError, ValueError):
        raise ValueError(f"its transform {transform!r} cannot be read") from None
