"""Quick, Draw! records: `{"word": label, "writer": author, "drawing": strokes, ...}`. Other keys become `meta`."""

from collections.abc import Callable
from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Stroke

EXPORTED = "sketchsql"  # the key under which `export` puts what belongs to one database: id and source
VECTORS = ("features", "embedding")  # derived, so not read back
_RESERVED = frozenset({"drawing", "pressure", "word", "label", "writer", "author", "meta", EXPORTED, *VECTORS})


def is_record(value: Any) -> bool:
    return isinstance(value, dict) and "drawing" in value


def read(record: Any, layout: Callable[[Any], list[Stroke]], place: str = "") -> Drawing:
    """One record, which is used up. `layout` reads its strokes."""
    if not is_record(record):
        raise SketchError(f'{place} has no "drawing" key')
    strokes = layout(record.pop("drawing"))
    if isinstance(record.get("pressure"), list):
        pressures = record.pop("pressure")
        if len(pressures) != len(strokes):
            raise SketchError('"pressure" needs one list, or null, for each stroke')
        strokes = [stroke._replace(pressure=pressure) for stroke, pressure in zip(strokes, pressures, strict=True)]
    label, author = _name(record, "word", "label"), _name(record, "writer", "author")
    if EXPORTED in record:
        for name in (EXPORTED, *VECTORS):
            record.pop(name, None)
    key = record.get("key_id")
    meta = record["meta"] if len(record) == 1 and "meta" in record else record or None
    return Drawing(strokes, label, author, meta, str(key) if isinstance(key, str | int) else None, place)


def _name(record: dict[str, Any], key: str, other_key: str) -> str | None:
    key = key if key in record else other_key
    value = record.pop(key, None)
    if isinstance(value, list | dict):
        raise SketchError(f'"{key}" must be text')
    return None if value is None or value != value else str(value)  # a data frame writes NaN for a missing value


def fields(label: str | None, author: str | None, meta: Any) -> dict[str, Any]:
    """The keys from which `read` gives these back. Those of `meta` stand beside the rest unless one would clash."""
    named = {key: value for key, value in (("word", label), ("writer", author)) if value is not None}
    if isinstance(meta, dict) and meta and _RESERVED.isdisjoint(meta):
        return named | meta
    return named if meta is None else named | {"meta": meta}
