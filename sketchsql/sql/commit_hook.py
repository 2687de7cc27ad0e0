"""sketch_commit: a virtual table that holds nothing. An insert into it has SQLite call `Sync` inside the commit."""

from typing import Any, NoReturn, cast

import apsw

from sketchsql.errors import SketchError
from sketchsql.store import sync
from sketchsql.store.drivers import ApswDriver
from sketchsql.store.store import Store


def add_module(connection: apsw.Connection, store: Store) -> None:
    connection.create_module("sketch_commit", cast(Any, _Hook(store)), eponymous_only=True)


class _Hook:
    """Both the module and its one table."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._driver = cast(ApswDriver, store.driver)

    def Connect(self, connection: apsw.Connection, *_: Any) -> tuple[str, "_Hook"]:
        connection.vtab_config(apsw.SQLITE_VTAB_INNOCUOUS)
        return "CREATE TABLE x(unused)", self

    def UpdateInsertRow(self, *_: Any) -> int:
        return 0

    def Sync(self) -> None:
        connection = self._driver.connection
        rowid = connection.last_insert_rowid()
        try:
            sync.commit(self._store)
        except BaseException:
            self._driver.before_next_statement(_restore_savepoint)
            raise
        finally:
            connection.set_last_insert_rowid(rowid)

    def Rollback(self) -> None:
        self._store.parsed.clear()

    def BestIndex(self, *_: Any) -> NoReturn:
        raise SketchError("sketch_commit is the library's own, and has no rows")

    def Disconnect(self) -> None:
        """There is nothing to free."""


def _restore_savepoint(connection: apsw.Connection, sql: str) -> None:
    """A failed commit rolls everything back. `with connection:` then rolls back to its savepoint, which has gone, and
    would raise that failure in place of the real one, such as KeyboardInterrupt.
    """
    if sql.startswith('ROLLBACK TO SAVEPOINT "_apsw') and not connection.in_transaction:
        connection.execute(sql.removeprefix("ROLLBACK TO "))
