"""Xournal++ and Xournal notebooks: one drawing a page, in points (1/72 inch)."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.hiding import Eraser, erase
from sketchsql.formats.page import Page
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_POINTS

_NOT_INK = {"text": "typed text", "teximage": "typed text", "image": "images", "highlighter": "highlighter strokes"}
_WHITE = "#ffffffff"


def read(root: Element, reading: Reading) -> Iterator[Drawing]:
    for number, page in enumerate(root.findall("page"), 1):
        try:
            yield _page(page, reading).drawing("page", number)
        except SketchError as error:
            reading.on_fault(f"page {number}: {error}")


def _page(source: Element, reading: Reading) -> Page:
    """Whiteout, and a pen in the paper's colour, are saved as strokes that cover those before them."""
    background = source.find("background[@type='solid']")
    paper = None if background is None else _colour(background)
    pens: dict[int, Stroke] = {}
    erasers, page = [], Page(reading)
    for number, element in enumerate(source.iterfind("layer/*"), 1):
        tool = element.get("tool", "pen")
        if reason := _NOT_INK.get(element.tag) or _NOT_INK.get(tool):
            reading.skipped[reason] += 1
            page.add_text(element.text if element.tag == "text" else element.get("text"))
        elif element.tag == "stroke" and (values := (element.text or "").split(maxsplit=2 * MAX_POINTS)):
            with blame(element):
                widths = element.get("width", "").split(maxsplit=MAX_POINTS)
                stroke = _stroke(values, widths)
                if tool == "eraser" or (paper and _colour(element) == paper):
                    reading.skipped["eraser strokes"] += 1
                    erasers.append(Eraser(stroke, float(widths[0] if widths else 0) / 2, len(pens), reading))
                else:
                    pens[number] = stroke
    with blame(source):
        for number, left in zip(pens, erase(list(pens.values()), erasers, reading), strict=True):
            page.add(left, number)
    return page


def _colour(element: Element) -> str:
    return element.get("color", "").lower().replace("white", _WHITE)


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
