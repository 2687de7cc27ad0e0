"""A connection of the standard library's sqlite3."""

import ctypes
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.store.drivers.base import Cursor, Driver, Row

_OLDEST = (3, 38)  # the first with JSON built in, and its ->> operator


class Sqlite3Driver(Driver):
    """Such a connection cannot be referred to weakly, so this keeps its address."""

    Error = sqlite3.Error
    syncs_at_commit = False

    def __init__(self, connection: sqlite3.Connection) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise SketchError(f"this Python's sqlite3 is SQLite {sqlite3.sqlite_version}; sketchsql needs 3.38")
        self._address: ctypes.py_object[sqlite3.Connection] | None = ctypes.cast(id(connection), ctypes.py_object)

    def detach(self) -> None:
        self._address = None

    @property
    def connection(self) -> sqlite3.Connection:
        if self._address is None:
            raise sqlite3.ProgrammingError("Cannot operate on a closed database.")
        return self._address.value

    def execute(self, sql: str, values: Sequence[Any]) -> Cursor:
        connection = self.connection
        bound = [json.dumps(one.tolist()) if type(one) is np.ndarray else one for one in values]
        cursor = sqlite3.Cursor(connection).execute(_translated(sql), bound)
        return cursor if connection.text_factory is str else _PlainText(cursor)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        sqlite3.Cursor(self.connection).executemany(_translated(sql), rows)

    def add_function(self, name: str, arity: int, call: Callable[..., Any], deterministic: bool = False) -> None:
        def remembering(*values: Any) -> Any:
            try:
                return call(*values)
            except BaseException as error:
                self.last_error = error.with_traceback(None)  # its frames would keep the connection alive
                raise

        self.connection.create_function(name, arity, remembering, deterministic=deterministic)

    def load_extension(self, path: str) -> None:
        connection = self.connection
        if not hasattr(connection, "enable_load_extension"):  # some builds of Python leave it out
            return
        try:
            connection.load_extension(path)
        except sqlite3.OperationalError:  # the only way to learn that it is not allowed
            connection.enable_load_extension(True)
            try:
                connection.load_extension(path)
            finally:
                connection.enable_load_extension(False)

    def begin_implicitly(self) -> None:
        connection = self.connection
        legacy = not isinstance(getattr(connection, "autocommit", None), bool)
        if legacy and connection.isolation_level is not None and not connection.in_transaction:
            self.execute("BEGIN IMMEDIATE", ())

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    @property
    def has_uncommitted(self) -> bool:
        return self.connection.in_transaction and self.connection.total_changes > 0

    @property
    def readonly(self) -> bool:
        return False

    def code(self, error: Exception) -> int:
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


@lru_cache(maxsize=512)
def _translated(sql: str) -> str:
    """sqlite3 has no carray. And it begins a transaction before a statement whose first word writes, which nobody
    would commit if the statement came from inside a trigger; an empty statement in front hides that word.
    """
    return ";" + re.sub(r"carray\((\?\d*)\)", r"(SELECT value FROM json_each(\1))", sql)


class _PlainText:
    """A cursor that gives text as `str`, though the app has set another `text_factory`."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self._cursor, self.close = cursor, cursor.close

    def fetchall(self) -> list[Row]:
        connection = self._cursor.connection
        theirs, connection.text_factory = connection.text_factory, str
        try:
            return self._cursor.fetchall()
        finally:
            connection.text_factory = theirs

    def __iter__(self) -> Iterator[Row]:
        return iter(self.fetchall())
