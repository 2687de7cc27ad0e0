"""Whether a row that is being written to one of users' tables is valid."""

from typing import Any

from sketchsql.errors import SketchError
from sketchsql.sql import arguments
from sketchsql.store import inks
from sketchsql.store.classifiers import parse_answer
from sketchsql.store.store import Store


def check(store: Store, *row: Any) -> None:
    """`row` is a kind, and the columns that matter. Raises SketchError with the cause."""
    match row:
        case "ink", ink:
            store.parsed.add(ink)
        case "query", ink, sketch, k, method:
            if (ink is None) == (sketch is None):
                raise SketchError("a query needs either ink or a sketch_id, and not both")
            if ink is not None:
                inks.parse(ink)
            arguments.count(k)
            arguments.method(method)
        case "rating", query, sketch, relevant:
            if relevant not in (0, 1):
                raise SketchError(f"relevant must be 1 or 0, not {arguments.shown(relevant)}")
            for table, name, key in (("sketch_queries", "query", query), ("sketches", "sketch", sketch)):
                if not store.value(f"SELECT 1 FROM main.{table} WHERE id = ?", key):
                    raise SketchError(f"there is no {name} {arguments.shown(key)}")
        case "stroke", ink, name:
            parse_answer(ink, name)


def fault(store: Store, *row: Any) -> str | None:
    """The same as a message, or None."""
    try:
        check(store, *row)
    except SketchError as error:
        return f"sketchsql: {error}"
    return None


def same_drawing(old: object, new: object) -> bool:
    """Whether two values are one drawing, such as JSON text and its ink blob."""
    try:
        return inks.parse(old).to_blob() == inks.parse(new).to_blob()
    except SketchError:
        return False
