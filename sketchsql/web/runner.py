"""Running a named statement, and putting its rows in a form that JavaScript reads without loss."""

import json
import math
import re
import threading
from contextlib import suppress
from typing import Any

import apsw

from sketchsql.database import Database
from sketchsql.errors import SketchError
from sketchsql.thumbnail import thumbnail
from sketchsql.web.statements import Statement

MOST_ROWS = 2000  # the largest k
_IDS = {"id", "sketch_id", "query_id", "from_id"}  # they travel as text: they have 64 bits, and a JavaScript number 53


class Runner:
    """The server's one connection, used by one request at a time."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()

    def run(self, statement: Statement, given: dict[str, object]) -> dict[str, Any]:
        """The rows, the statement, and the statement with its values written in."""
        values = {name: _value(name, given.get(name)) for name in re.findall(r":(\w+)", statement.sql)}
        reply: dict[str, Any] = {"sql": statement.sql}
        columns: list[str] = []

        def note(cursor: apsw.Cursor, *_: object) -> bool:
            reply["expanded"] = cursor.expanded_sql
            columns.extend(name for name, _ in cursor.get_description())
            return True

        with self._lock:
            cursor = self._db.cursor()
            cursor.exec_trace = note
            try:
                rows = cursor.execute(statement.sql, values).fetchall()
            except UnicodeDecodeError:  # another tool stored text that is not UTF-8: read text as bytes
                cursor.close(force=True)
                raw = ", ".join(f"iif(typeof({name}) = 'text', CAST({name} AS BLOB), {name})" for name in columns)
                rows = self._db.execute(f"SELECT {raw} FROM ({statement.sql})", values).fetchall()
        return reply | {"rows": [_row(dict(zip(columns, row, strict=True)), statement.size) for row in rows]}

    def close(self) -> None:
        """Waits for the statement in progress."""
        with self._lock:
            self._db.close()


def _value(name: str, value: object) -> Any:
    if name in _IDS:
        if not (isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,19}", value) and -(2**63) <= int(value) < 2**63):
            raise SketchError(f"{name} must be a 64-bit integer, written as text")
        return int(value)
    if name in ("k", "round"):
        if not (type(value) is int and 0 < value <= MOST_ROWS):
            raise SketchError(f"{name} must be a whole number from 1 to {MOST_ROWS}")
        return value
    if value is not None and not (isinstance(value, str) and not re.search("[\ud800-\udfff]", value)):
        raise SketchError(f"{name} must be valid text")
    return value


def _row(row: dict[str, Any], size: int) -> dict[str, object]:
    shown = {name: _cell(name, value) for name, value in row.items() if name != "ink"}
    if "ink" in row:
        shown["picture"] = thumbnail(row["ink"], size, _strokes(row.get("strokes") or "[]"))
    return shown


def _strokes(text: str) -> list[int]:
    with suppress(ValueError, RecursionError):
        numbers = json.loads(text)
        if isinstance(numbers, list) and all(type(number) is int for number in numbers):
            return numbers
    raise SketchError("strokes must be a JSON array of their numbers")


def _cell(name: str, value: object) -> object:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if name in _IDS or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
