"""Xournal++ and Xournal notebooks: one drawing a page, in points (1/72 inch)."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_POINTS

_NOT_INK = {"text": "typed text", "teximage": "typed text", "image": "images"}
_NOT_PENS = {"highlighter": "highlighter strokes", "eraser": "eraser strokes"}


def read(root: Element, reading: Reading) -> Iterator[Drawing]:
    for number, page in enumerate(root.findall("page"), 1):
        try:
            yield Drawing(list(_strokes(page, reading)), meta={"page": number}, place=f"page {number}")
        except SketchError as error:
            reading.on_fault(f"page {number}: {error}")


def _strokes(page: Element, reading: Reading) -> Iterator[Stroke]:
    for element in page.iterfind("layer/*"):
        if reason := _NOT_INK.get(element.tag) or _NOT_PENS.get(element.get("tool", "pen")):
            reading.skipped[reason] += 1
        elif element.tag == "stroke" and (values := (element.text or "").split(maxsplit=2 * MAX_POINTS)):
            with blame(element):
                yield _stroke(values, element.get("width", "").split(maxsplit=MAX_POINTS))


def _stroke(values: list[str], widths: list[str]) -> Stroke:
    """`widths` is the pen's width, then, from a pressure-sensitive pen, the width of each segment."""
    if len(values) > 2 * MAX_POINTS:
        raise ValueError(f"it has more than the limit of {MAX_POINTS:,} points")
    if len(values) % 2:
        raise ValueError("it has an odd number of coordinates")
    x, y = np.array(values, float).reshape(-1, 2).T
    if len(widths) < max(len(x), 2):
        return Stroke(x, y)
    with np.errstate(all="ignore"):
        pressure = np.array([*widths[1:], widths[-1]][: len(x)], float) / float(widths[0])
    return Stroke(x, y, pressure=pressure if np.isfinite(pressure).all() else None)
