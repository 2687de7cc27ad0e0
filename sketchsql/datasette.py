"""The Datasette plugin: the SQL on Datasette's own connections, ink as thumbnails, and each sketch's neighbours."""

import json
import sqlite3
from base64 import b64encode
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np
from datasette import hookimpl
from markupsafe import Markup

import sketchsql
from sketchsql.errors import SketchError
from sketchsql.ink.blob import MAGIC
from sketchsql.methods import METHODS
from sketchsql.sql.attach import attach
from sketchsql.sql.search import search
from sketchsql.store.inks import RAW_INK
from sketchsql.thumbnail import thumbnail

_SIZE = 72  # pixels
_NUMBERS = 8  # shown of a vector
_NEIGHBOURS = 12
_VECTORS = {method.column: 4 * method.dimensions for method in METHODS.values()}  # their sizes in bytes
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="'  # how sketch_svg's text starts
_CARD = Markup('<a href="{}" style="display: inline-block; margin: 0.6em; text-align: center">{}<br>{} {:.2f}</a>')


@hookimpl  # type: ignore[misc, untyped-decorator, unused-ignore]
def prepare_connection(conn: sqlite3.Connection) -> None:
    sketchsql.register(conn)


@hookimpl  # type: ignore[misc, untyped-decorator, unused-ignore]
def extra_body_script(
    view_name: str, database: str, table: str, request: Any, datasette: Any
) -> Callable[[], Awaitable[str]] | None:
    """On the page of a row of `sketches`. Datasette has no hook for a page's content, so a script puts it there."""
    if view_name != "row" or table != "sketches":
        return None

    async def script() -> str:
        page, sketch = datasette.urls.table(database, table), request.url_vars["pks"].replace("~2D", "-")
        cards = await datasette.get_database(database).execute_fn(lambda conn: _neighbours(conn, sketch, page))
        text = json.dumps(f'<h2>Most alike</h2><div class="sketch-neighbours">{cards}</div>').replace("<", r"\u003c")
        return f'document.querySelector("section.content").insertAdjacentHTML("beforeend", {text});' if cards else ""

    return script


def _neighbours(connection: sqlite3.Connection, sketch: str, page: str) -> Markup:
    store, row = attach(connection), f"SELECT id, CAST(label AS BLOB), {RAW_INK} FROM main.sketches WHERE id = ?"
    cards = []
    try:
        with store.snapshot():
            for own, _, ink in store.rows(row, sketch):
                for other, _, _, similarity in search(store, ink, _NEIGHBOURS + 1, None, None):
                    [(_, label, drawn)] = store.rows(row, other)
                    if other != own:
                        image = _image(thumbnail(drawn, _SIZE))
                        cards.append(
                            _CARD.format(f"{page}/{other}", image, store.text(label) or f"#{other}", similarity)
                        )
    except SketchError:  # the row holds no ink, or the table is not ours
        return Markup()
    return Markup().join(cards[:_NEIGHBOURS])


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
    return _image(picture)


def _image(picture: str | None) -> Markup | None:
    if picture is None:
        return None
    # Anyone can store text that starts like ours. As an image it can run no script and load nothing.
    source = b64encode(picture.encode()).decode()
    return Markup('<img class="sketch" alt="sketch" src="data:image/svg+xml;base64,{}">').format(source)
