"""An apsw connection."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, cast

import apsw
import numpy as np

from sketchsql.store.drivers.base import Cursor, Driver


class ApswDriver(Driver):
    Error = apsw.Error
    syncs_at_commit = True

    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = weakref.ref(connection)
        self._apsw = apsw  # at exit, apsw crashes if its module is freed before a connection with virtual tables

    @property
    def connection(self) -> apsw.Connection:
        return cast(apsw.Connection, self._connection())

    def execute(self, sql: str, values: Sequence[Any]) -> Cursor:
        if values:
            values = [_carray(one) if type(one) is np.ndarray else one for one in values]
        return self._cursor().execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._cursor().executemany(sql, rows)

    def _cursor(self) -> apsw.Cursor:
        connection: Any = self._connection()
        cursor = apsw.Cursor(connection)
        if connection.row_trace is not None:
            cursor.row_trace = lambda _, row: row
        return cursor

    def add_function(self, name: str, arity: int, call: Callable[..., Any], deterministic: bool = False) -> None:
        flags = apsw.SQLITE_INNOCUOUS
        self.connection.create_scalar_function(name, call, arity, deterministic=deterministic, flags=flags)

    def load_extension(self, path: str) -> None:
        connection, setting = self.connection, apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION
        allowed = connection.config(setting, -1)
        connection.config(setting, 1)  # this allows the C call alone: SQL in a file must never be able to load code
        try:
            connection.load_extension(path)
        finally:
            connection.config(setting, allowed)

    def begin_implicitly(self) -> None:
        """apsw never does."""

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    @property
    def has_uncommitted(self) -> bool:
        return self.connection.txn_state("main") == apsw.SQLITE_TXN_WRITE

    @property
    def readonly(self) -> bool:
        return self.connection.readonly("main")

    def code(self, error: Exception) -> int:
        return getattr(error, "result", apsw.SQLITE_ERROR)

    def before_next_statement(self, work: Callable[[], None]) -> None:
        """For callbacks in which no SQL can be run. If the connection is closing, nothing happens."""

        def trace(cursor: Any, sql: str, values: Any) -> bool:
            self.connection.exec_trace = theirs
            work()
            return theirs(cursor, sql, values) if theirs else True

        if self._connection() is not None:
            with suppress(apsw.ConnectionClosedError):
                theirs, self.connection.exec_trace = self.connection.exec_trace, trace


def _carray(ids: np.ndarray) -> Any:
    # An array cannot be empty, but carray(NULL) has no rows.
    return apsw.carray(np.ascontiguousarray(ids, np.int64), flags=apsw.SQLITE_CARRAY_INT64) if len(ids) else None
