"""Putting sketchsql on a connection of either kind."""

import sqlite3
import weakref
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import apsw

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.sql import registry, table, temporary
from sketchsql.store import repair
from sketchsql.store.drivers import ApswDriver, Driver, Sqlite3Driver, locks
from sketchsql.store.store import Store

Connection = apsw.Connection | sqlite3.Connection

_stores: dict[int, Store] = {}  # by the id of an open connection


def register(connection: Connection) -> None:
    """Add sketchsql's SQL to an app's own connection.

    An apsw connection also gets our tables if its database has none. With a `sqlite3` one, nothing is written.
    """
    if isinstance(connection, apsw.Connection):
        if connection.in_transaction and id(connection) not in _stores:
            raise SketchError("register must be called outside a transaction, since a rollback would undo part of it")
        set_up(attach(connection))
    else:
        temporary.add_view(attach(connection))


def attach(connection: Connection) -> Store:
    """The connection's one store. The first call adds the functions; none writes anything."""
    if not isinstance(connection, Connection):
        raise SketchError(f"sketchsql needs an apsw or sqlite3 connection, not {type(connection).__name__}")
    key = id(connection)
    if key not in _stores:
        store = Store(ApswDriver(connection) if isinstance(connection, apsw.Connection) else Sqlite3Driver(connection))
        _load_sqlite_vec(store.driver)
        registry.add_scalars(store)
        if isinstance(connection, apsw.Connection):
            if connection.filename:
                locks.guard(connection.filename, opened=True)
            table.add_modules(connection, store, registry.FUNCTIONS)
            connection.convert_binding = partial(_bind, connection.convert_binding)
        _remember(key, store)
    return _stores[key]


def set_up(store: Store) -> None:
    """See that the file has our tables, and the connection our TEMP objects. A rollback may have undone either."""
    if not temporary.present(store):
        store.watcher.forget()
        repair.prepare(store, writable=not (store.value("PRAGMA query_only") or store.driver.readonly))
        temporary.add_all(store)


def _remember(key: int, store: Store) -> None:
    """Until the connection closes, which is when SQLite lets go of its functions."""

    def witness() -> None: ...

    def forget() -> None:
        del _stores[key]
        store.driver.detach()

    _stores[key] = store
    store.driver.add_function("sketch_attached", 0, witness)
    weakref.finalize(witness, forget).atexit = False


def _load_sqlite_vec(driver: Driver) -> None:
    """It is for users' own SQL; nothing here needs it."""
    if (package := find_spec("sqlite_vec")) and package.origin:
        driver.load_extension(str(Path(package.origin).with_name("vec0")))


def _bind(previous: Any, cursor: apsw.Cursor, number: int, value: object) -> Any:
    if isinstance(value, Ink):
        return value.to_blob()
    if previous is None:
        hint = "; for strokes, pass Ink(strokes)" if isinstance(value, list) else ""
        raise TypeError(f"a value of type {type(value).__name__} cannot be bound{hint}")
    return previous(cursor, number, value)
