"""SVG: each visible subpath is a stroke, in the units of the root's viewBox. A filled shape gives its outline.

svgelements reads paths, shapes, lengths, colours and transforms. The walk through the document is ours, because
its own draws masks, markers and unused symbols, and follows `<use>` without a limit.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import svgelements

from sketchsql.errors import SketchError
from sketchsql.formats import svgpath
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH, MAX_SVG_ELEMENTS

_SHAPES = {
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
}
_DRAWN = {*_SHAPES, "path", "polyline", "polygon"}
_CONTAINERS = {"svg", "g", "a", "switch", "use"}
_NOT_INK = {"text": "typed text", "flowRoot": "typed text", "foreignObject": "typed text", "image": "images"}
_INHERITED = {
    "fill": "black",
    "stroke": "none",
    "color": "black",
    "visibility": "visible",
    "fill-opacity": "1",
    "stroke-opacity": "1",
    "stroke-width": "1",
}
_PROPERTIES = {*_INHERITED, "display", "opacity"}
_ZERO = re.compile(r"(0+\.?0*|\.0+)(%|[a-z]{2})?")
_WHITE = 0xFFFFFF
_COVERS = 0.95  # of the page's width and height: a filled rectangle this large is the paper
_RECTANGLE = 5  # points


class _Shape(NamedTuple):
    subpaths: list[np.ndarray]
    fill: int | None  # its colour, if it has a fill and no stroke


def read(root: Element, reading: Reading) -> list[Drawing]:
    with blame(root), np.errstate(all="ignore"):
        shapes = _Document(root, reading).shapes()
    strokes = [Stroke(points.real, points.imag) for shape in shapes for points in shape.subpaths]
    return [Drawing(strokes)]


class _Document:
    def __init__(self, root: Element, reading: Reading) -> None:
        self._root, self._reading = root, reading
        self._by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self._rules = _stylesheet("".join(style.text or "" for style in root.iter("style")))
        self._styles: dict[Element, dict[str, str]] = {}
        self._outlines: dict[Element, list[np.ndarray]] = {}
        self._sizes: dict[Element, int] = {}
        self._found: list[_Shape] = []
        box = _viewbox(root)
        self._width = box.width if box else _length(root.get("width", "100%"), np.inf)
        self._height = box.height if box else _length(root.get("height", "100%"), np.inf)

    def shapes(self) -> list[_Shape]:
        """What is visible, less the paper and shapes that only paint over in its colour."""
        self._measure(self._root, 0)
        self._walk(self._root, _INHERITED, svgelements.Matrix())
        paper, shapes = _WHITE, []
        for shape in self._found:
            if shape.fill is not None and len(self._found) > 1 and self._covers_page(shape):
                paper = shape.fill
            else:
                shapes.append(shape)
        shapes = [shape for shape in shapes if shape.fill != paper] or shapes
        if len(shapes) < len(self._found):
            self._reading.skipped["backgrounds"] += len(self._found) - len(shapes)
        return shapes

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
        children = [
            child for child in element if child.tag in _DRAWN or child.tag in _CONTAINERS or child.tag in _NOT_INK
        ]
        if element.tag == "switch":
            return [child for child in children if not child.get("requiredExtensions")][:1]
        return children if element.tag in _CONTAINERS or element.tag == "symbol" else []

    def _measure(self, element: Element, depth: int) -> int:
        """How many elements this one draws. It is known before any is copied, so a bomb costs nothing."""
        if depth > MAX_DEPTH:
            raise SketchError(f"<use> elements refer to themselves, or nest deeper than the limit of {MAX_DEPTH}")
        if element not in self._sizes:
            self._sizes[element] = 1 + sum(self._measure(child, depth + 1) for child in self._children(element))
        if self._sizes[element] > MAX_SVG_ELEMENTS:
            raise SketchError(f"the SVG draws more than the limit of {MAX_SVG_ELEMENTS:,} elements")
        return self._sizes[element]

    def _walk(
        self, element: Element, inherited: dict[str, str], matrix: Any, parent: Element | None = None, depth: int = 0
    ) -> None:
        if depth > MAX_DEPTH:
            raise SketchError(f"<use> elements nest deeper than the limit of {MAX_DEPTH}")
        own = self._style(element)
        style = {name: own.get(name, value) for name, value in inherited.items()}
        if own.get("display") == "none" or _ZERO.fullmatch(own.get("opacity", "1")):
            self._reading.skipped["invisible shapes"] += 1
        elif element.tag in _NOT_INK:
            self._reading.skipped[_NOT_INK[element.tag]] += 1
        else:
            with blame(element):
                if transform := self._transform(element, parent):
                    matrix = _matrix(transform) * matrix
                if element.tag in _DRAWN:
                    self._draw(element, style, matrix)
            children = self._children(element)
            if element.tag == "use" and not children:
                self._reading.skipped["links to other files or missing shapes"] += 1
            for child in children:
                self._walk(child, style, matrix, element, depth + 1)

    def _style(self, element: Element) -> dict[str, str]:
        """The element's own properties: its attributes, then the stylesheet's rules for it, then its `style`."""
        if element not in self._styles:
            tag, classes = element.tag, element.get("class", "").split()
            selectors = [
                ["*"],
                [tag],
                [f".{name}" for name in classes],
                [f"{tag}.{name}" for name in classes],
                [f"#{element.get('id')}"],
            ]
            style = {name: value.strip().lower() for name, value in element.items() if name in _PROPERTIES}
            for equals in selectors if self._rules else ():
                for _, declarations in sorted(
                    (self._rules[name] for name in equals if name in self._rules), key=lambda rule: rule[0]
                ):
                    style |= declarations
            style |= _declarations(element.get("style", ""))
            self._styles[element] = {name: value for name, value in style.items() if value not in ("inherit", "")}
        return self._styles[element]

    def _transform(self, element: Element, parent: Element | None) -> str:
        transform = element.get("transform", "")
        if parent is None or element.tag not in ("use", "svg", "symbol"):
            return transform
        x, y = _length(element.get("x", "0"), self._width), _length(element.get("y", "0"), self._height)
        transform += f" translate({x}, {y})"
        if element.tag != "use" and (box := _viewbox(element)):
            sizes = element.attrib | (parent.attrib if parent.tag == "use" else {})
            width = _length(sizes.get("width", "100%"), self._width if np.isfinite(self._width) else box.width)
            height = _length(sizes.get("height", "100%"), self._height if np.isfinite(self._height) else box.height)
            aspect = element.get("preserveAspectRatio")
            transform += " " + box.viewbox_transform(0, 0, width, height, box.x, box.y, box.width, box.height, aspect)
        return transform

    def _draw(self, element: Element, style: dict[str, str], matrix: Any) -> None:
        stroke = None if _ZERO.fullmatch(style["stroke-width"]) else _paint(style, "stroke")
        fill = None if element.tag == "line" else _paint(style, "fill")
        if style["visibility"] in ("hidden", "collapse") or (stroke is None and fill is None):
            self._reading.skipped["invisible shapes"] += 1
        elif stroke is None and element.tag == "rect" and element.get("width") == element.get("height") == "100%":
            if np.isfinite(self._width * self._height):
                self._found.append(_Shape(self._outline(element), fill))
            else:
                self._reading.skipped["backgrounds"] += 1
        elif outline := self._outline(element):
            self._reading.spend(sum(map(len, outline)))
            across, down, shift = complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f)
            placed = [points.real * across + points.imag * down + shift for points in outline]
            self._found.append(_Shape(placed, fill if stroke is None else None))

    def _outline(self, element: Element) -> list[np.ndarray]:
        if element not in self._outlines:
            self._outlines[element] = svgpath.subpaths(self._path_data(element))
        return self._outlines[element]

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
        if element.tag != "line" and not any(sizes.get(name, 0) > 0 for name in ("width", "r", "rx")):
            return ""
        return str(_SHAPES[element.tag](sizes).d(transformed=False))


def _length(text: str, whole: float) -> float:
    if not svgelements.REGEX_LENGTH.fullmatch(text.strip()[:100]):
        raise ValueError(f"{text!r} is not a length")
    value = svgelements.Length(text).value(ppi=96, relative_length=whole, font_size=16, font_height=8)
    if not isinstance(value, float | int):
        raise ValueError(f"the length {text!r} has an unknown unit")
    return value


def _viewbox(element: Element) -> Any:
    box = svgelements.Viewbox(element.get("viewBox", ""))
    return box if box.width and box.height else None


@lru_cache(256)
def _matrix(transform: str) -> Any:
    try:
        return svgelements.Matrix(transform, ppi=96)
    except (IndexError, TypeError, ValueError):
        raise ValueError(f"its transform {transform!r} cannot be read") from None


def _paint(style: dict[str, str], name: str) -> int | None:
    """The RGB colour of the stroke or fill; None if it cannot be seen."""
    if _ZERO.fullmatch(style[f"{name}-opacity"]):
        return None
    return _colour(style["color"] if style[name] == "currentcolor" else style[name])


@lru_cache(256)
def _colour(text: str) -> int | None:
    colour = svgelements.Color(text[:100])
    return int(colour.rgb) if colour.alpha else None


def _stylesheet(css: str) -> dict[str, tuple[int, dict[str, str]]]:
    """Each selector's place in the sheet, and its declarations. Of `g .pen`, only `.pen` is matched."""
    rules: dict[str, tuple[int, dict[str, str]]] = {}
    for place, rule in enumerate(re.sub(r"(?s)/\*.*?(\*/|\Z)", "", css).split("}")):
        selectors, _, body = rule.rpartition("{")
        declarations = _declarations(body)
        for words in map(str.split, selectors.split(",")):
            if words and "{" not in selectors:
                rules[words[-1]] = place, rules.get(words[-1], (0, {}))[1] | declarations
    return rules


def _declarations(text: str) -> dict[str, str]:
    pairs = (declaration.lower().partition(":") for declaration in text.split(";"))
    return {
        name.strip(): value.replace("!important", "").strip() for name, _, value in pairs if name.strip() in _PROPERTIES
    }
