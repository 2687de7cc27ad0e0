"""The JSON in `sketch_origins`. Any tool may write it, so what does not fit the ink is None."""

from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats.layouts import parse_json


def groups(value: object, strokes: int) -> list[list[int]] | None:
    """The file's own groups, of a drawing with that many strokes."""
    listed = _array(value)
    if listed is None or not all(isinstance(group, list) for group in listed):
        return None
    return listed if all(type(n) is int and 0 <= n < strokes for group in listed for n in group) else None


def elements(value: object, strokes: int) -> list[str | int | None] | None:
    """The id or number in the file of each of that many strokes."""
    listed = _array(value)
    return listed if listed and len(listed) == strokes and set(map(type, listed)) <= {str, int, type(None)} else None


def _array(value: object) -> list[Any] | None:
    try:
        parsed = parse_json(value) if isinstance(value, str | bytes) else None
    except SketchError:
        return None
    return parsed if isinstance(parsed, list) else None
