"""The walk through an SVG document, which gives its shapes in the order in which they are painted.

It is ours because no library gives them with their pen order: renderers give pixels, and svgelements' own walk draws
masks and unused symbols, and follows `<use>` without a limit. Only references into the same file are followed.
"""

import re
from collections import ChainMap
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.arrays import Points
from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Reading
from sketchsql.formats.svg import geometry, path
from sketchsql.formats.svg.geometry import DRAWN, Box, length
from sketchsql.formats.svg.shape import Origin, Shape, Stencil
from sketchsql.formats.svg.style import INITIAL, NOT_INHERITED, Paint, Style, Stylesheet, colour, resolved, share
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH, MAX_POINTS, MAX_STROKES, MAX_SVG_ELEMENTS

_CONTAINERS = {"svg", "g", "a", "switch", "use"}
_TEMPLATES = {"symbol", "marker", "clipPath", "mask"}  # drawn only where they are referred to
_NOT_INK = {"text": "typed text", "flowRoot": "typed text", "foreignObject": "typed text", "image": "images"}
_WALKED = {*DRAWN, *_CONTAINERS, *_NOT_INK}
_MOVES = {"transform", "translate", "rotate", "scale"}
_URL = re.compile(r"""url\(\s*["']?([^"')]*)["']?\s*\)\s*(.*)""", re.IGNORECASE)
_GLYPH = re.compile(r"#(glyph[-\d]|font_\d|DejaVu[-\w]*-\w|g\d+-\d+$)")  # by cairo, MuPDF, Matplotlib and dvisvgm
_LAYER = "{http://www.inkscape.org/namespaces/inkscape}groupmode"
_BLENDED = 0.5  # the opacity that a multiplied colour counts as: what is under it shows
_IDENTITY = geometry.matrix("")
_WHITE = Paint((1, 1, 1), 1)
_TOO_DEEP = f"elements refer to themselves, or nest deeper than the limit of {MAX_DEPTH}"
_TOO_MANY = f"the SVG draws more than the limit of {MAX_SVG_ELEMENTS:,} elements"


class _Node(NamedTuple):
    """What is the same for every copy of an element."""

    style: Style
    children: list[Element]
    size: int  # the elements that it draws
    height: int  # the levels of them


class _Context(NamedTuple):
    """What an element takes from those round it."""

    viewport: Box
    style: Style = INITIAL
    matrix: Any = _IDENTITY
    opacity: float = 1
    window: Box = Box()
    stencils: tuple[Stencil, ...] = ()
    origin: Origin = Origin()
    above: tuple[Element, ...] = ()


class Document:
    def __init__(self, root: Element, reading: Reading) -> None:
        self._root, self._reading = root, reading
        self._numbers = {element: number for number, element in enumerate(root.iter())}
        self._by_id = {element.get("id"): element for element in reversed(self._numbers)}
        self._sheet = Stylesheet(root)
        self._nodes: dict[Element, _Node] = {}
        self._outlines: dict[tuple[Element, Box], tuple[str, list[Points]]] = {}
        self._gradients: dict[Element, Paint | None] = {}
        self._visits, self._strokes, self._points = count(1), 0, 0
        own = self._own(root, INITIAL)
        self.page = geometry.page(root)
        self._window = Box() if own.get("overflow") == "visible" else self.page
        self.background = colour(own.get("background-color", own.get("background", "none")), unknown=None)

    def shapes(self) -> list[Shape]:
        return self._walk(self._root, _Context(self.page, window=self._window))

    def _children(self, element: Element) -> list[Element]:
        if element.tag == "use":
            return [target] if (target := self._target(element.get("href", ""))) is not None else []
        children = [child for child in element if child.tag in _WALKED]
        if element.tag == "switch":
            return [child for child in children if not child.get("requiredExtensions")][:1]
        return children if element.tag in _CONTAINERS or element.tag in _TEMPLATES else []

    def _target(self, link: str) -> Element | None:
        link = found[1].strip() if (found := _URL.match(link)) else link.strip()
        return self._by_id.get(link[1:]) if link.startswith("#") else None

    def _node(self, element: Element, depth: int = 0) -> _Node:
        """Sizes are known before any copy is made, so a bomb costs nothing."""
        if element not in self._nodes and depth <= MAX_DEPTH:
            children = self._children(element)
            nodes = [self._node(child, depth + 1) for child in children]
            size, height = 1 + sum(node.size for node in nodes), 1 + max((node.height for node in nodes), default=0)
            self._nodes[element] = _Node(self._sheet.own(element), children, size, height)
            self._reading.spend(len(self._nodes[element].style))
        if depth > MAX_DEPTH or self._nodes[element].height > MAX_DEPTH:
            raise SketchError(_TOO_DEEP)
        if self._nodes[element].size > MAX_SVG_ELEMENTS:
            raise SketchError(_TOO_MANY)
        return self._nodes[element]

    def _own(self, element: Element, inherited: Style) -> Style:
        return resolved(self._node(element).style, inherited)

    def _walk(self, element: Element, context: _Context) -> list[Shape]:
        visit = next(self._visits)
        if visit > MAX_SVG_ELEMENTS or len(context.above) > MAX_DEPTH:
            raise SketchError(_TOO_MANY if visit > MAX_SVG_ELEMENTS else _TOO_DEEP)
        own = self._own(element, context.style)
        self._reading.spend(len(own) + len(context.style))  # variables can make a style as long as they like
        opacity = context.opacity * share(own.get("opacity", "1"))
        opacity *= _BLENDED if own.get("mix-blend-mode") in ("multiply", "darken") else 1
        if own.get("display", "").lower() == "none" or not opacity:
            return self._skip("invisible shapes")
        if element.tag in _NOT_INK:
            return self._skip(_NOT_INK[element.tag])
        context = context._replace(
            style=context.style | {name: value for name, value in own.items() if name not in NOT_INHERITED},
            opacity=opacity,
            origin=self._origin(element, context, visit),
            above=(*context.above, element),
        )
        with blame(element):
            if not _MOVES.isdisjoint(own):
                own_box = own.get("transform-box") == "fill-box"
                moved = geometry.transform(own, self._bounds(element, context) if own_box else context.viewport)
                context = context._replace(matrix=moved * context.matrix)
            if element.tag in ("use", "svg", "symbol") and element is not self._root:
                context = self._inside(element, own, context)
            for name in ("clip-path", "mask"):
                if (stencil := self._target(own.get(name, ""))) is not None and stencil not in context.above:
                    context = self._through(stencil, element, context)
            return self._content(element, context)

    def _content(self, element: Element, context: _Context) -> list[Shape]:
        if element.tag in DRAWN:
            return self._draw(element, context)
        children = self._node(element).children
        if element.tag == "use" and not children:
            return self._skip("links to other files or missing shapes")
        return [shape for child in children for shape in self._walk(child, context)]

    def _skip(self, what: str) -> list[Shape]:
        self._reading.skipped[what] += 1
        return []

    def _origin(self, element: Element, context: _Context, visit: int) -> Origin:
        name, groups, is_text = context.origin
        if name is None and (element.tag == "use" or element.tag in DRAWN):
            name = element.get("id") or self._numbers[element]
        if element.tag in ("g", "use") and element.get(_LAYER) != "layer":
            groups = (*groups, visit)
        inkscape = "aria-label" in element.attrib and element.get("id", "").startswith(("text", "flowRoot"))
        return Origin(name, groups, is_text or inkscape or bool(_GLYPH.match(element.get("href", ""))))

    def _bounds(self, element: Element, context: _Context) -> Box:
        """In the element's own units."""
        skipped = self._reading.skipped.copy()
        shapes = self._content(element, context._replace(matrix=_IDENTITY))
        self._reading.skipped -= self._reading.skipped - skipped  # they are counted when they are drawn
        return geometry.join([shape.box for shape in shapes] or [Box(0, 0, 0, 0)])

    def _inside(self, element: Element, own: Style, context: _Context) -> _Context:
        """For the content of a <use>, a <symbol> or an inner <svg>."""
        outer, parent = context.viewport, context.above[-2]
        corner = complex(length(element.get("x", "0"), outer.width), length(element.get("y", "0"), outer.height))
        context = context._replace(matrix=geometry.moving(corner) * context.matrix)
        if element.tag == "use" or not (box := geometry.viewbox(element)):
            return context
        sizes = ChainMap(parent.attrib if parent.tag == "use" else {}, element.attrib)
        width = length(sizes.get("width", "100%"), outer.width if outer.width < np.inf else box.width)
        height = length(sizes.get("height", "100%"), outer.height if outer.height < np.inf else box.height)
        if own.get("overflow") not in ("visible", "auto"):
            corners = geometry.placed(np.array([0, width, complex(width, height), 1j * height]), context.matrix)
            context = context._replace(window=context.window.cut(Box.around([corners])))
        return context._replace(viewport=box, matrix=geometry.fitting(box, width, height, sizes) * context.matrix)

    def _through(self, stencil: Element, element: Element, context: _Context) -> _Context:
        """`context`, as seen through a clipping path or a mask."""
        if stencil.tag not in ("clipPath", "mask"):
            return context
        matrix = context.matrix
        if "objectBoundingBox" in (stencil.get("clipPathUnits"), stencil.get("maskContentUnits")):
            box = self._bounds(element, context)
            matrix = geometry.matrix(f"matrix({box.width} 0 0 {box.height} {box.left} {box.top})") * matrix
        shapes = self._walk(stencil, _Context(context.viewport, matrix=matrix, above=context.above))
        if stencil.tag == "clipPath" or self._own(stencil, INITIAL).get("mask-type") == "alpha":
            shapes = [replace(s, fill=s.fill and _WHITE, stroke=s.stroke and _WHITE) for s in shapes]
        if len(shapes) == 1 and shapes[0].fill == _WHITE and shapes[0].is_rectangle:  # by far the commonest
            return context._replace(window=context.window.cut(shapes[0].box))
        return context._replace(stencils=(*context.stencils, Stencil(shapes)))

    def _draw(self, element: Element, context: _Context) -> list[Shape]:
        style, matrix = context.style, context.matrix
        clips = any(above.tag == "clipPath" for above in context.above)
        fill = _WHITE if clips else None if element.tag == "line" else self._paint("fill", context)
        stroke = None if clips else self._paint("stroke", context)
        width = geometry.pen_width(style["stroke-width"], context.viewport) if stroke else 0
        if not (fill or width > 0) or style["visibility"].lower() in ("hidden", "collapse"):
            return self._skip("invisible shapes")
        if element.tag == "rect" and element.get("width") == "100%" and context.viewport.width == np.inf:
            self.background = fill or self.background  # as wide as whatever shows it
            return self._skip("backgrounds")
        data, lines = self._outline(element, context.viewport)
        if not lines:
            return []
        scaled = self._node(element).style.get("vector-effect") != "non-scaling-stroke"
        shape = Shape(
            lines if matrix is _IDENTITY else [geometry.placed(line, matrix) for line in lines],
            data,
            matrix,
            fill,
            stroke if width > 0 else None,
            width * abs(matrix.determinant) ** (scaled / 2),
            style["clip-rule" if clips else "fill-rule"] == "evenodd",
            context.window,
            context.stencils,
            context.origin,
        )
        if not np.isfinite([shape.box.size, shape.width]).all():
            raise ValueError("a coordinate is not finite")
        start = self._marker("marker-start", lines[0], width, context)
        return [shape, *start, *self._marker("marker-end", lines[-1][::-1], width, context)]

    def _marker(self, name: str, line: Points, width: float, context: _Context) -> list[Shape]:
        """The arrowhead, or other mark, on the first point of `line`."""
        marker = self._target(context.style[name])
        if marker is None or marker.tag != "marker" or marker in context.above:
            return []
        orient = marker.get("orient", "0")
        if orient.startswith("auto"):
            inwards = line[(line != line[0]).argmax()] - line[0]
            orient = f"{np.angle(inwards if (name, orient) == ('marker-start', 'auto') else -inwards, deg=True)}"
        sizes = [length(marker.get(side, "3"), 1) for side in ("markerWidth", "markerHeight")]
        box = geometry.viewbox(marker)
        fit = geometry.fitting(box, sizes[0], sizes[1], marker.attrib) if box else _IDENTITY
        x, y = (length(marker.get(axis, "0"), 1) for axis in ("refX", "refY"))
        scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else width or 1
        matrix = fit * geometry.moving(-complex(fit.point_in_matrix_space((x, y))))
        matrix = matrix * geometry.matrix(f"rotate({orient}) scale({scale})") * geometry.moving(line[0])
        style = INITIAL | {f"context-{paint}": context.style[paint] for paint in ("fill", "stroke")}
        shapes = self._walk(marker, context._replace(style=style, matrix=matrix * context.matrix))
        return [replace(shape, stroke=shape.stroke or shape.fill) for shape in shapes]  # too small for the tracer

    def _paint(self, name: str, context: _Context) -> Paint | None:
        """Of the 'fill' or the 'stroke'. A gradient is its mean colour; a pattern is the texture of paper, not ink."""
        style = context.style
        text = style.get(style[name], "none") if style[name].startswith("context-") else style[name]
        if not (link := _URL.match(text)):
            paint = colour(text, style["color"])
        elif (server := self._target(text)) is None:
            paint = colour(link[2] or "none", style["color"])
        else:
            paint = self._gradient(server) if server.tag.endswith("Gradient") else None
        opacity = paint.opacity * share(style[f"{name}-opacity"]) * context.opacity if paint else 0
        return Paint(paint.colour, opacity) if paint and opacity else None

    def _gradient(self, gradient: Element) -> Paint | None:
        if gradient not in self._gradients:
            source: Element | None = gradient
            for _ in range(MAX_DEPTH):  # one without stops has those of the one that it links to
                if source is not None and source.find("stop") is None:
                    source = self._target(source.get("href", ""))
            styles = [] if source is None else [self._own(stop, INITIAL) for stop in source.findall("stop")]
            stops = [(colour(own.get("stop-color", "black")), share(own.get("stop-opacity", "1"))) for own in styles]
            seen = np.array([(*paint.colour, paint.opacity * opacity) for paint, opacity in stops if paint and opacity])
            red, green, blue, opacity = seen.mean(axis=0).tolist() if len(seen) else (0, 0, 0, 0)
            self._gradients[gradient] = Paint((red, green, blue), opacity * len(seen) / len(stops)) if opacity else None
        return self._gradients[gradient]

    def _outline(self, element: Element, viewport: Box) -> tuple[str, list[Points]]:
        known = self._outlines.get((element, viewport))
        data = known[0] if known else geometry.path_data(element, viewport)
        self._reading.spend(len(data) // 16)  # each copy is written out for the renderer
        lines = []
        for line in known[1] if known else path.subpaths(data):
            lines.append(line)
            self._strokes, self._points = self._strokes + 1, self._points + len(line)
            if self._strokes > MAX_STROKES or self._points > MAX_POINTS:
                raise SketchError(f"the SVG passes the limit of {MAX_STROKES:,} strokes or {MAX_POINTS:,} points")
        self._outlines[element, viewport] = data, lines
        return data, lines
