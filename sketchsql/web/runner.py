"""What the page's requests do to the database."""

import re
import secrets
import zlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import apsw

from sketchsql.database import Database
from sketchsql.errors import SketchError
from sketchsql.store.inks import as_bytes
from sketchsql.thumbnail import media_type
from sketchsql.transfer.importing import ImportOptions, import_upload
from sketchsql.transfer.origins import pictures
from sketchsql.web.connections import Connections
from sketchsql.web.rows import MOST_ROWS, checked, for_page, without_repeats
from sketchsql.web.statements import Cards, Kind, Statement
from sketchsql.web.undo import Undo

Reply = dict[str, Any]


class Runner:
    """Any thread may call it. The reply to an edit, or to its undoing, has the new `version`."""

    def __init__(self, db: Database) -> None:
        self._connections = Connections(db)
        self._undo = Undo()
        self._last_edit = secrets.token_hex(8)

    def run(self, statement: Statement, given: dict[str, object]) -> Reply:
        """The rows, the statement, and the statement with its values written in. For an edit, also `undo`."""
        values = {name: checked(name, given.get(name)) for name in re.findall(r":(\w+)", statement.sql)}
        execute = partial(_execute, statement, values)
        if statement.kind is Kind.SLOW_READ:
            reply = self._connections.read_slowly(execute)
        elif statement.kind is Kind.EDIT:
            with self._connections.writing() as db, self._undo.record(db) as token:
                reply = execute(db) | {"undo": token} | self._edited(db)
        else:
            with self._connections.writing() if statement.writes else self._connections.reading() as db:
                reply = execute(db)
        rows = reply["rows"]
        if statement.cards is Cards.DISTINCT:
            reply["found"], rows = len(rows), without_repeats(rows, checked("cards", given.get("cards", MOST_ROWS)))
        if statement.cards is not Cards.NONE:
            rows = self._with_originals(rows)
        return reply | {"rows": [for_page(row, statement.size) for row in rows]}

    def original(self, sketch: str) -> bytes | None:
        """The picture that a sketch was traced from."""
        with self._connections.reading() as db:
            return next(iter(pictures(db.store, [checked("id", sketch)]).values()), None)

    def undo(self, token: object) -> Reply:
        with self._connections.writing() as db:
            self._undo.take_back(db, checked("token", token))
            return self._edited(db)

    def read_file(self, data: bytes) -> Reply:
        """The strokes of the one drawing or picture in a file."""
        with self._connections.reading() as db:
            return {"json": db.execute("SELECT sketch_json(sketch_ink(?))", [data]).get}

    def import_file(self, data: bytes, given: Mapping[str, str]) -> Reply:
        """The file's `name` is only text: nothing is opened by it, and nothing is written under it.

        `undo`, from the reply for an earlier file, makes the two one import.
        """
        if not given.get("name"):
            raise SketchError("the file needs a name")
        options = ImportOptions(**{name: checked(name, given.get(name) or None) for name in ("label_from", "author")})
        with self._connections.writing() as db, self._undo.record(db, given.get("undo")) as token:
            summary = import_upload(db.store, given["name"], data, options)
            self._edited(db)  # the reply does not say so, or every view would be read again after each file
        errors = [fault.message for fault in summary.errors]
        return {"added": summary.added, "unchanged": summary.unchanged, "errors": errors, "undo": token}

    def version(self) -> str:
        """It changes with each edit of ours, and each commit by another program."""
        with self._connections.reading() as db:
            return self._version(db)

    def close(self) -> None:
        self._connections.close()

    def _with_originals(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Each picture's address. It has a checksum, since a page keeps what it has loaded from an address."""
        with self._connections.reading() as db:
            found = pictures(db.store, [row["id"] for row in rows])
        addresses = {
            sketch: {"original": f"/original/{sketch}?{zlib.crc32(picture)}"}
            for sketch, picture in found.items()
            if media_type(picture)
        }
        return [row | addresses.get(row["id"], {}) for row in rows]

    def _version(self, db: Database) -> str:
        return f"{self._last_edit} {db.pragma('data_version')}"

    def _edited(self, db: Database) -> Reply:
        self._last_edit = secrets.token_hex(8)
        return {"version": self._version(db)}


def _execute(statement: Statement, values: dict[str, Any], db: Database) -> Reply:
    reply: Reply = {"caption": statement.caption, "sql": statement.sql}
    columns: list[str] = []

    def note(cursor: apsw.Cursor, *_: object) -> bool:
        reply["expanded"] = cursor.expanded_sql
        columns.extend(name for name, _ in cursor.get_description())
        return True

    cursor = db.cursor()
    cursor.exec_trace = note
    try:
        rows = cursor.execute(statement.sql, values).fetchall()
    except UnicodeDecodeError:  # another tool stored text that is not UTF-8: read text as bytes
        cursor.close(force=True)
        raw = ", ".join(map(as_bytes, columns))
        rows = db.execute(f"SELECT {raw} FROM ({statement.sql})", values).fetchall()
    if statement.if_none and not rows:
        raise SketchError(statement.if_none.format(**values))
    return reply | {"rows": [dict(zip(columns, row, strict=True)) for row in rows]}
