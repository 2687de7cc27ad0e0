"""What signature_pad's `toData()` returns: a list of strokes, each with its `points` of `{x, y, time, pressure}`."""

from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats import layouts
from sketchsql.formats.drawing import Drawing, Reading


def read(groups: Any, reading: Reading) -> Drawing:
    if not (isinstance(groups, list) and all(isinstance(group, dict) and "points" in group for group in groups)):
        raise SketchError('signature_pad data is a list of objects that each have "points"')
    drawn = []
    for group in groups:
        if group.get("compositeOperation") == "destination-out":
            reading.skipped["eraser strokes"] += 1
        elif group["points"]:
            drawn.append(group["points"])
    return Drawing(layouts.from_arrays(drawn))
