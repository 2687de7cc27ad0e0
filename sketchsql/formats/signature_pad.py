"""What signature_pad's `toData()` returns: a list of strokes, each with its `points` of `{x, y, time, pressure}`."""

from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats import layouts
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.hiding import Eraser, erase
from sketchsql.formats.page import Page

_RADII = {"minWidth": 0.5, "maxWidth": 2.5}  # pixels, by default: the pen's radius when it is fast and when it is slow


def read(groups: Any, reading: Reading) -> Drawing:
    if not (isinstance(groups, list) and all(isinstance(group, dict) and "points" in group for group in groups)):
        raise SketchError('signature_pad data is a list of objects that each have "points"')
    drawn = [(number, group) for number, group in enumerate(groups, 1) if group["points"]]
    pens: dict[int, Stroke] = {}
    erasers, page = [], Page(reading)
    with layouts.written_by("signature_pad", "the data"):
        for (number, group), stroke in zip(drawn, layouts.from_arrays([g["points"] for _, g in drawn]), strict=True):
            if group.get("compositeOperation") == "destination-out":
                reading.skipped["eraser strokes"] += 1
                erasers.append(Eraser(stroke, _radius(group), len(pens), reading))
            else:
                pens[number] = stroke
        for number, left in zip(pens, erase(list(pens.values()), erasers, reading), strict=True):
            page.add(left, number)
    return page.drawing()


def _radius(group: dict[str, Any]) -> float:
    dot = group.get("dotSize") if len(group["points"]) == 1 else None
    return float(dot or sum(group.get(name, default) for name, default in _RADII.items()) / 2)
