"""Excalidraw scenes (one drawing) and libraries (one an item). Shapes are read clean, without their sketchy jitter."""

from typing import Any

import numpy as np

from sketchsql.arrays import allow_overflow
from sketchsql.formats import curves, layouts, whiteboard
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.whiteboard import Frame, Shape

_LINES = ("line", "arrow", "freedraw", "draw")
_BOXES = ("rectangle", "diamond", "ellipse", "stickynote")
_FRAMES = ("frame", "magicframe")
_NOT_INK = {"text": "typed text", "image": "images"}
_CORNER = 0.25  # of a side: how much of it a rounded corner takes
_ADAPTIVE, _LARGEST_CORNER = 3, 32  # the kind of roundness whose corners stop growing, and where, in pixels
_ARROW_LENGTH, _HEAD_LENGTH = 25, 15  # pixels: the plain arrowhead, and the others
# Arrowheads point along +x, with their tip at 0 and a length of 1.
_WING, _WIDE_WING = -np.exp(1j * np.radians(20)), -np.exp(1j * np.radians(25))
_CROWS_FOOT = np.array([-1 - _WIDE_WING, -1, -1 - _WIDE_WING.conjugate()])
_ONE = np.array([_WIDE_WING, _WIDE_WING.conjugate()]) * 4 / 3
_ZERO = curves.ellipse(-1.5, 0.4, 0.4)
_HEADS = {
    "arrow": [np.array([_WING, 0, _WING.conjugate()])],
    "bar": [np.array([-1j, 1j])],
    "dot": [curves.ellipse(0, 0.5, 0.5)],
    "circle": [curves.ellipse(0, 0.5, 0.5)],
    "triangle": [np.array([0, _WIDE_WING, _WIDE_WING.conjugate(), 0])],
    "diamond": [np.array([0, _WIDE_WING, 2 * _WIDE_WING.real, _WIDE_WING.conjugate(), 0])],
    "cardinality_one": [_ONE],
    "cardinality_many": [_CROWS_FOOT],
    "cardinality_one_or_many": [_CROWS_FOOT, _ONE + 1 / 3],
    "cardinality_exactly_one": [_ONE + 2 / 3, _ONE],
    "cardinality_zero_or_one": [_ZERO, _ONE + 2 / 3],
    "cardinality_zero_or_many": [_CROWS_FOOT, _ZERO],
}


@allow_overflow
def read(document: Any, reading: Reading) -> list[Drawing]:
    with layouts.written_by("Excalidraw", "the scene"):
        if "elements" in document:
            shapes = _shapes(document["elements"], reading)
            return whiteboard.frames(shapes, reading) or [whiteboard.page(shapes, reading).drawing()]
        items = list(document["libraryItems" if "libraryItems" in document else "library"])
    drawings = []
    for number, item in enumerate(items, 1):
        with layouts.written_by("Excalidraw", f"item {number}"):
            if isinstance(item, list):  # the first version of the format: an item is its elements, with no name
                item = {"elements": item, "id": item[0].get("id") if item else None}
            label, key = (str(item[name]) if item.get(name) else None for name in ("name", "id"))
            page = whiteboard.page(_shapes(item["elements"], reading), reading)
            drawings.append(page.drawing("item", number, label=label, key=key))
    return drawings


def _shapes(elements: Any, reading: Reading) -> list[Shape]:
    elements = [element for element in elements if not element.get("isDeleted")]
    frames = {element.get("id"): [_frame(element)] for element in elements if element["type"] in _FRAMES}
    return [
        Shape(
            element.get("id"),
            _strokes(element, reading),
            element.get("originalText") or element.get("text") or element.get("name"),
            element.get("groupIds") or (),
            frames.get(element["frameId"], ()) if element.get("frameId") else (),
        )
        for element in elements
    ]


def _frame(element: Any) -> Frame:
    corner, size = complex(element["x"], element["y"]), complex(element["width"], element["height"])
    return Frame(str(element.get("id")), str(element.get("name") or "") or None, corner, size)


def _strokes(element: Any, reading: Reading) -> list[Stroke]:
    kind, strokes = element["type"], []
    if kind not in _LINES + _BOXES:
        reading.skipped[_NOT_INK.get(kind, "frames and embeds")] += 1
    elif _invisible(element):
        reading.skipped["invisible shapes"] += 1
    elif _highlights(element):
        reading.skipped["highlighter strokes"] += 1
    elif kind in _BOXES or element["points"]:
        outline = _box(element) if kind in _BOXES else _line(element)
        centre = complex(outline.real.min() + outline.real.max(), outline.imag.min() + outline.imag.max()) / 2
        origin, turn = complex(element["x"], element["y"]), np.exp(1j * float(element.get("angle") or 0))
        for part in [outline, *_arrowheads(element, outline)]:
            reading.spend(len(part))
            points = origin + centre + (part - centre) * turn
            pressure = element.get("pressures") if kind == "freedraw" else None
            strokes.append(
                Stroke(points.real, points.imag, None, pressure if len(pressure or ()) == len(part) else None)
            )
    return strokes


def _highlights(element: Any) -> bool:
    """Obsidian's plugin has a highlighter among its pens."""
    options = (element.get("customData") or {}).get("strokeOptions")
    return isinstance(options, dict) and bool(options.get("highlighter"))


def _invisible(element: Any) -> bool:
    unfilled = element.get("backgroundColor", "transparent") == "transparent"
    return bool(element.get("opacity") == 0 or (element.get("strokeColor") == "transparent" and unfilled))


def _rounded(element: Any) -> bool:
    return bool(element.get("roundness") or element.get("strokeSharpness") == "round") and not element.get("elbowed")


def _line(element: Any) -> np.ndarray:
    points = np.array([complex(point[0], point[1]) for point in element["points"]])
    if element["type"] != "freedraw" and _rounded(element) and len(points) > 2:
        return curves.flatten(curves.spline(points))
    return points


def _box(element: Any) -> np.ndarray:
    width, height = float(element["width"]), float(element["height"])
    if element["type"] == "ellipse":
        return curves.ellipse(complex(width, height) / 2, width / 2, height / 2)
    corners = np.array([0, width, complex(width, height), 1j * height])
    if element["type"] == "diamond":
        corners = (corners + np.roll(corners, -1)) / 2
    if not (_rounded(element) and width and height):
        return np.append(corners, corners[0])
    sides = np.roll(corners, -1) - corners
    radius = _CORNER * float(np.abs(sides).min())
    if (element.get("roundness") or {}).get("type") == _ADAPTIVE:
        radius = min(radius, _LARGEST_CORNER)
    cuts = radius * sides / np.abs(sides)
    cubics = []
    for start, end, cut, next_cut in zip(corners, corners + sides, cuts, np.roll(cuts, -1), strict=True):
        cubics += [curves.line(start + cut, end - cut), curves.quadratic(end - cut, end, end + next_cut)]
    return curves.flatten(np.array(cubics))


def _arrowheads(element: Any, shaft: np.ndarray) -> list[np.ndarray]:
    """They are not among the element's points. Each is at most half as long as the segment that it ends."""
    if element["type"] != "arrow" or len(shaft) < 2:
        return []
    heads = []
    for name, step in ((element.get("startArrowhead"), 1), (element.get("endArrowhead", "arrow"), -1)):
        points = shaft[::step]
        behind = points[points != points[0]]
        if name and len(behind):
            tip, before = (complex(point[0], point[1]) for point in element["points"][::step][:2])
            length = min(_ARROW_LENGTH if name == "arrow" else _HEAD_LENGTH, abs(tip - before) / 2 or np.inf)
            direction = (tip - behind[0]) / abs(tip - behind[0])
            parts = _HEADS.get(name.removesuffix("_outline").replace("crowfoot", "cardinality"), _HEADS["arrow"])
            heads += [tip + length * direction * part for part in parts]
    return heads
