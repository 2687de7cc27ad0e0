"""The Datasette plugin: ink as thumbnails, and the functions that read no table.

It uses Datasette's own connections and opens none: two copies of SQLite on one file defeat each other's locks.
"""

import sqlite3
from base64 import b64encode

import numpy as np
from datasette import hookimpl
from markupsafe import Markup

import sketchsql
from sketchsql.ink.blob import MAGIC
from sketchsql.methods import METHODS
from sketchsql.thumbnail import thumbnail

_SIZE = 72  # pixels
_NUMBERS = 8  # shown of a vector
_VECTORS = {method.column: 4 * method.dimensions for method in METHODS.values()}  # their sizes in bytes
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="'  # how sketch_svg's text starts


@hookimpl  # type: ignore[misc, untyped-decorator, unused-ignore]
def prepare_connection(conn: sqlite3.Connection) -> None:
    sketchsql.register(conn)


@hookimpl  # type: ignore[misc, untyped-decorator, unused-ignore]
def render_cell(value: object, column: str) -> Markup | None:
    """Pictures of ink blobs, of JSON in a column named ink, and of what sketch_svg returns; vectors as numbers."""
    if isinstance(value, bytes) and _VECTORS.get(column) == len(value):
        numbers = np.frombuffer(value, "<f4")
        shown = ", ".join(f"{number:.3g}" for number in numbers[:_NUMBERS])
        return Markup("[{}{}]").format(shown, ", …" if len(numbers) > _NUMBERS else "")
    if isinstance(value, str) and value.startswith(_PICTURE):
        picture: str | None = value
    elif column == "ink" or (isinstance(value, bytes) and value.startswith(MAGIC)):
        picture = thumbnail(value, _SIZE)
    else:
        picture = None
    if picture is None:
        return None
    # Anyone can store text that starts like ours. As an image it can run no script and load nothing.
    source = b64encode(picture.encode()).decode()
    return Markup('<img class="sketch" alt="sketch" src="data:image/svg+xml;base64,{}">').format(source)
