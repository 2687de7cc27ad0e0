"""sketch_guard: the virtual table that the TEMP triggers write to. It holds nothing.

An insert into it checks a row at the statement that brings it, and enrols the table in the transaction, so that
SQLite calls `Sync` inside the commit.
"""

from collections.abc import Sequence
from typing import Any, NoReturn

import apsw

from sketchsql.errors import SketchError
from sketchsql.ink import as_ink
from sketchsql.sql import arguments
from sketchsql.store import habits, inks, upkeep
from sketchsql.store.store import Store


class Guard:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._checked = store.part(inks.Checked)

    def Connect(self, db: apsw.Connection, *_: Any) -> tuple[str, "Guard"]:
        db.vtab_config(apsw.SQLITE_VTAB_INNOCUOUS)
        return "CREATE TABLE x(kind, a, b, c, d)", self

    def UpdateInsertRow(self, rowid: int | None, fields: Sequence[Any]) -> int:
        match fields:
            case "ink", ink, *_:
                self._checked.add(ink)
            case "query", ink, sketch, k, method:
                self._check_query(ink, sketch, k, method)
            case "rating", query, sketch, relevant, _:
                self._check_rating(query, sketch, relevant)
            case "stroke", _, ink, name, _:
                habits.check_label(ink, name)
        return 0

    def _check_query(self, ink: object, sketch: object, k: object, method: object) -> None:
        if (ink is None) == (sketch is None):
            raise SketchError("a query needs either ink or a sketch_id, and not both")
        if ink is not None:
            as_ink(ink)
        arguments.count(k)
        arguments.method(method)

    def _check_rating(self, query: object, sketch: object, relevant: object) -> None:
        if relevant not in (0, 1):
            raise SketchError(f"relevant must be 1 or 0, not {arguments.shown(relevant)}")
        for table, name, key in (("sketch_queries", "query", query), ("sketches", "sketch", sketch)):
            if not self._store.value(f"SELECT 1 FROM {table} WHERE id = ?", key):
                raise SketchError(f"there is no {name} {arguments.shown(key)}")

    def Sync(self) -> None:
        db = self._store.db
        rowid = db.last_insert_rowid()
        try:
            upkeep.commit(self._store)
        finally:
            db.set_last_insert_rowid(rowid)

    def Rollback(self) -> None:
        self._checked.clear()

    def BestIndex(self, *_: Any) -> NoReturn:
        raise SketchError("sketch_guard is the library's own, and has no rows")

    def Disconnect(self) -> None:
        """There is nothing to free."""
