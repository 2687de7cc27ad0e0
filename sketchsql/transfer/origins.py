"""The table `sketch_origins`: what leads from an imported sketch back to its file, and how it looked there."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sketchsql.formats import Drawing
from sketchsql.store.store import Store


class Origin(NamedTuple):
    elements: str | None  # JSON
    groups: str | None  # JSON
    picture: bytes | None


def of(drawing: Drawing) -> Origin:
    elements, groups = (
        json.dumps(value, separators=(",", ":")) if value else None for value in (drawing.elements, drawing.groups)
    )
    return Origin(elements, groups, drawing.picture)


def stored(store: Store, sketch: int) -> Origin:
    rows = store.rows("SELECT elements, groups, picture FROM main.sketch_origins WHERE sketch_id = ?", sketch)
    return Origin(*rows[0]) if rows else Origin(None, None, None)


def write(store: Store, origins: Iterable[tuple[int, Origin]]) -> None:
    """After the ink, since writing that deletes the sketch's origin."""
    rows = [(sketch, *origin) for sketch, origin in origins if any(origin)]
    store.run_many("REPLACE INTO main.sketch_origins (sketch_id, elements, groups, picture) VALUES (?, ?, ?, ?)", rows)


def replace(store: Store, sketch: int, new: Origin) -> None:
    store.run("DELETE FROM main.sketch_origins WHERE sketch_id = ?", sketch)
    write(store, [(sketch, new)])


def pictures(store: Store, ids: Iterable[int]) -> dict[int, bytes]:
    """The original pictures of those sketches that have one."""
    select = (
        "SELECT sketch_id, picture FROM main.sketch_origins WHERE sketch_id IN carray(?) AND typeof(picture) = 'blob'"
    )
    with store.snapshot() as snapshot:
        return dict(snapshot.rows(select, np.fromiter(ids, np.int64))) if snapshot.has("sketch_origins") else {}
