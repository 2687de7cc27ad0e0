"""tldraw files and store snapshots: one drawing a page, in pixels. Shapes are read clean, without their wobble."""

import cmath
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Points, allow_overflow
from sketchsql.errors import SketchError
from sketchsql.formats import curves, layouts, tldrawarrows, tldrawgeo, tldrawpath, whiteboard
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.whiteboard import Frame, Shape
from sketchsql.limits import MAX_DEPTH

_NOT_INK = {"text": "typed text", "image": "images", "highlight": "highlighter strokes", "group": None}
_NOTE = 200  # pixels along a sticky note's side
_LINE_HEIGHTS = {"s": 24, "m": 32, "l": 49, "xl": 59}  # pixels, of text


class _Placed(NamedTuple):
    """A shape's record, and how its own coordinates lie on the page."""

    record: Any
    origin: complex
    turn: complex
    groups: tuple[str, ...] = ()
    frames: tuple[Frame, ...] = ()

    def on_page(self, points: Any) -> Any:
        return self.origin + points * self.turn


@allow_overflow
def read(file: Any, reading: Reading) -> list[Drawing]:
    with layouts.written_by("tldraw", "the file"):
        board = _Board(file.get("document", file), reading)
    pages = []
    for number, page in enumerate(board.pages, 1):
        with layouts.written_by("tldraw", f"page {number}"):
            pages.append(board.shapes(page))
    with layouts.written_by("tldraw", "the file"):
        return whiteboard.frames([shape for shapes in pages for shape in shapes], reading) or [
            whiteboard.page(shapes, reading).drawing("page", number, key=_key(page))
            for number, (page, shapes) in enumerate(zip(board.pages, pages, strict=True), 1)
        ]


def _key(page: Any) -> str | None:
    return None if page["id"] == "page:page" else str(page["id"])  # every file's first page has that id


class _Board:
    def __init__(self, document: Any, reading: Reading) -> None:
        if "pages" in document:
            raise SketchError("this is from tldraw's first version: open it at tldraw.com, and save a copy")
        self._reading = reading
        records = document["records"] if "records" in document else document["store"].values()
        self._version = document.get("schema", {}).get("sequences", {}).get("com.tldraw.shape.draw", 0)
        self.pages: list[Any] = []
        self._children: dict[str, list[Any]] = {}
        self._bindings: dict[tuple[str, str], Any] = {}
        for record in sorted(records, key=lambda record: record.get("index", "")):
            if record["typeName"] == "page":
                self.pages.append(record)
            elif record["typeName"] == "shape":
                self._children.setdefault(record["parentId"], []).append(record)
            elif record["typeName"] == "binding" and record["type"] == "arrow":
                binding = record["props"] | {"boundShapeId": record["toId"]}
                self._bindings[record["fromId"], binding["terminal"]] = binding

    def shapes(self, page: Any) -> list[Shape]:
        placed = {shape.record["id"]: shape for shape in self._placed(_Placed(page, 0, 1), 0)}
        outlines = {name: self._strokes(shape.record) for name, shape in placed.items()}
        shapes = []
        for name, shape in placed.items():
            props = shape.record.get("props", {})
            lines = [(shape.on_page(points), pressure) for points, pressure in outlines[name]]
            if shape.record["type"] == "arrow":
                start, end = (self._terminal(shape, side, placed, outlines) for side in ("start", "end"))
                lines = [(points, None) for points in tldrawarrows.lines(start, end, shape.turn, props, self._reading)]
            if props.get("dash") == "none" and props.get("fill", "none") == "none":
                self._reading.skipped["invisible shapes"] += 1
                lines = []
            self._reading.spend(sum(len(points) for points, _ in lines))
            strokes = [Stroke(points.real, points.imag, None, pressure) for points, pressure in lines]
            shapes.append(Shape(name, strokes, _text(shape.record), shape.groups, shape.frames))
        return shapes

    def _placed(self, parent: _Placed, depth: int) -> Iterator[_Placed]:
        """The shapes inside a page, frame or group, from back to front."""
        if depth > MAX_DEPTH:
            raise ValueError(f"its groups nest deeper than the limit of {MAX_DEPTH}")
        for record in self._children.pop(parent.record["id"], ()):
            if record.get("opacity") == 0:
                self._reading.skipped["invisible shapes"] += 1
                continue
            origin = parent.on_page(complex(record["x"], record["y"]))
            shape = _Placed(record, origin, parent.turn * cmath.rect(1, record.get("rotation", 0)), *parent[3:])
            yield shape
            if record["type"] == "frame":
                name = str(record["props"].get("name") or "") or None
                frame = Frame(str(record["id"]), name, origin, _size(record), shape.turn)
                yield from self._placed(shape._replace(frames=(*shape.frames, frame)), depth + 1)
            else:
                yield from self._placed(shape._replace(groups=(*shape.groups, record["id"])), depth + 1)

    def _strokes(self, record: Any) -> list[tuple[Points, Any]]:
        """Points in the shape's own coordinates, and their pressures. An arrow needs the other shapes first."""
        kind, props = record["type"], record.get("props", {})
        if kind == "draw":
            return tldrawpath.strokes(props, self._version)
        if kind == "line":
            return [(_line(props), None)]
        if kind in ("geo", "note"):
            return [(points, None) for points in tldrawgeo.outlines(props, _size(record))]
        if kind != "arrow" and (reason := _NOT_INK.get(kind, "frames and embeds")):
            self._reading.skipped[reason] += 1
        return []

    def _terminal(
        self, arrow: _Placed, side: str, placed: dict[str, _Placed], outlines: dict[str, Any]
    ) -> tldrawarrows.Terminal:
        """An end that is bound to a shape is not stored as a point: it follows the shape."""
        own = arrow.record["props"][side]
        binding = self._bindings.get((arrow.record["id"], side), own)
        target = placed.get(binding.get("boundShapeId"))
        if target is None:
            return tldrawarrows.Terminal(arrow.on_page(complex(own.get("x", 0), own.get("y", 0))))
        lines = outlines[target.record["id"]]
        outline = lines[0][0] if lines else tldrawgeo.outlines({}, _size(target.record))[0]
        self._reading.spend(len(outline))
        anchor = binding["normalizedAnchor"] if binding.get("isPrecise", True) else {"x": 0.5, "y": 0.5}
        x, y = (row.min() + np.ptp(row) * anchor[axis] for row, axis in ((outline.real, "x"), (outline.imag, "y")))
        edge = None if binding.get("isExact") else target.on_page(outline)
        return tldrawarrows.Terminal(target.on_page(complex(x, y)), edge)


def _size(record: Any) -> complex:
    props = record.get("props", {})
    if record["type"] == "note":
        return complex(_NOTE, _NOTE + props.get("growY", 0)) * float(props.get("scale", 1))
    if record["type"] == "text":
        height = (_text(record).count("\n") + 1) * _LINE_HEIGHTS.get(props.get("size"), _LINE_HEIGHTS["m"])
        return complex(props["w"], height) * float(props.get("scale", 1))
    return complex(props.get("w", 0), props.get("h", 0) + props.get("growY", 0))


def _line(props: Any) -> Points:
    handles = props.get("points") or props["handles"]
    if isinstance(handles, dict):
        handles = sorted(handles.values(), key=lambda handle: handle["index"])
    points = np.array([complex(handle["x"], handle["y"]) for handle in handles])
    return curves.flatten(curves.spline(points)) if props.get("spline") == "cubic" and len(points) > 2 else points


def _text(record: Any) -> str:
    props = record.get("props", {})
    if "richText" in props:
        return _plain(props["richText"]).strip()
    return str(props.get("name" if record["type"] == "frame" else "text") or "")


def _plain(node: Any) -> str:
    """The words of a rich text document."""
    inner = "".join(map(_plain, node.get("content", ())))
    return f"{node.get('text', '')}{inner}" + "\n" * (node.get("type") in ("paragraph", "heading", "hardBreak"))
