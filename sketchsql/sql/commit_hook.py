"""sketch_commit: a virtual table that holds nothing. An insert into it has SQLite call `Sync` inside the commit."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

import apsw

from sketchsql.errors import SketchError
from sketchsql.store import sync
from sketchsql.store.drivers import ApswDriver
from sketchsql.store.store import Store

# No statement uses this second table, so SQLite disconnects it as soon as the TEMP objects are dropped.
CREATE_WATCH = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.sketch_watch USING sketch_commit"


def add_module(connection: apsw.Connection, store: Store, restore: Callable[[], None]) -> None:
    """`restore` is called soon after the TEMP objects may have been dropped, as they are by PRAGMA temp_store."""
    connection.create_module("sketch_commit", cast(Any, _Hook(store, restore)), eponymous=True)


class _Hook:
    """The module, and its tables."""

    def __init__(self, store: Store, restore: Callable[[], None]) -> None:
        self._store, self._restore = store, restore
        self._driver = cast(ApswDriver, store.driver)
        self._written = False

    def Connect(self, connection: apsw.Connection, *_: Any) -> tuple[str, _Hook]:
        connection.vtab_config(apsw.SQLITE_VTAB_INNOCUOUS)
        return "CREATE TABLE x(unused)", self

    Create = Connect

    def UpdateInsertRow(self, *_: Any) -> int:
        self._written = True
        return 0

    def Sync(self) -> None:
        if not self._written:  # making the table calls it too
            return
        connection = self._driver.connection
        rowid = connection.last_insert_rowid()
        try:
            sync.commit(self._store)
        finally:
            connection.set_last_insert_rowid(rowid)

    def Commit(self) -> None:
        self._written = False
        self._store.parsed.clear()

    Rollback = Commit

    def BestIndex(self, *_: Any) -> NoReturn:
        raise SketchError("sketch_commit is the library's own, and has no rows")

    def Disconnect(self) -> None:
        """SQLite is about to read the schema again, or to close."""
        self._driver.before_next_statement(self._restore)

    Destroy = Disconnect
