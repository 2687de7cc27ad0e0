"""Values on their way between JavaScript and SQLite, without loss."""

import json
import math
import re
from contextlib import suppress
from typing import Any

from sketchsql.curation import distinct
from sketchsql.errors import SketchError
from sketchsql.ink import as_ink
from sketchsql.thumbnail import thumbnail

MOST_ROWS = 2000  # the largest k
_IDS = {"id", "sketch_id", "query_id", "from_id", "like_id"}  # they travel as text: a JavaScript number has 53 bits
_COUNTS = {"k", "round", "cards"}


def checked(name: str, value: object) -> Any:
    """What the page sent for a parameter, ready to be bound."""
    if name in _IDS:
        if not (isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,19}", value) and -(2**63) <= int(value) < 2**63):
            raise SketchError(f"{name} must be a 64-bit integer, written as text")
        return int(value)
    if name in _COUNTS:
        if not (type(value) is int and 0 < value <= MOST_ROWS):
            raise SketchError(f"{name} must be a whole number from 1 to {MOST_ROWS}")
        return value
    if value is not None and not (isinstance(value, str) and not re.search("[\ud800-\udfff]", value)):
        raise SketchError(f"{name} must be valid text")
    return value


def for_page(row: dict[str, Any], size: int) -> dict[str, object]:
    """A column named `ink` or `…_ink` becomes a picture of that size. In `ink`, the row's `strokes` are highlighted."""
    shown: dict[str, object] = {}
    for name, value in row.items():
        if name.endswith("ink"):
            highlighted = _strokes(row.get("strokes") or "[]") if name == "ink" else []
            shown[name.removesuffix("ink") + "picture"] = thumbnail(value, size, highlighted)
        elif name == "copies":
            shown[name] = [for_page(copy, size) for copy in value]
        else:
            shown[name] = _cell(name, value)
    return shown


def without_repeats(rows: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """The first row of each of the first `count` different drawings, with the ids and labels of its `copies`."""
    if any(row["ink"] is None for row in rows):  # a bundle without ink
        return rows[:count]
    return [
        first | {"copies": [{"id": copy["id"], "label": copy["label"]} for copy in copies]}
        for first, *copies in distinct(rows, count, lambda row: as_ink(row["ink"]))
    ]


def _strokes(text: str) -> list[int]:
    with suppress(ValueError, RecursionError):
        numbers = json.loads(text)
        if isinstance(numbers, list) and all(type(number) is int for number in numbers):
            return numbers
    raise SketchError("strokes must be a JSON array of their numbers")


def _cell(name: str, value: object) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if name in _IDS or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
