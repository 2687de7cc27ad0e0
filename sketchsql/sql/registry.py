"""Putting the functions on a connection."""

import sqlite3
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import apsw
import sqlite_vec

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.sql import ink, pictures, recognition, search, spotting, strokes, topology
from sketchsql.sql.guard import Guard
from sketchsql.sql.kinds import Function, Scalar
from sketchsql.sql.table import TableFunction
from sketchsql.store import schema, upkeep
from sketchsql.store.store import Store

FUNCTIONS: list[Function] = [
    function
    for module in (ink, pictures, search, topology, recognition, strokes, spotting)
    for function in module.FUNCTIONS
]


def register(connection: apsw.Connection | sqlite3.Connection) -> None:
    """Add sketchsql to an app's own connection, and its tables to that database if it has none yet.

    A connection of the standard library's gets only the functions that read no table.
    """
    if isinstance(connection, sqlite3.Connection):
        _register_standard(connection)
    elif isinstance(connection, apsw.Connection):
        if "sketch_guard" not in {name for (name,) in Store(connection).rows("PRAGMA module_list")}:
            attach(connection)
    else:
        raise SketchError(f"register takes an apsw or sqlite3 connection, not {type(connection).__name__}")


def attach(db: apsw.Connection) -> Store:
    if db.in_transaction:
        raise SketchError("register must be called outside a transaction, since a rollback would undo part of it")
    store = Store(db)
    _load_sqlite_vec(db)
    query_only = store.value("PRAGMA query_only")
    upkeep.prepare(store, writable=not (query_only or db.readonly("main")))
    for function in FUNCTIONS:
        if isinstance(function, Scalar):
            call = _null_safe(partial(function.call, store) if function.reads else function.call)
            for arity in _arities(function):
                pure = not function.reads
                db.create_scalar_function(function.name, call, arity, deterministic=pure, flags=apsw.SQLITE_INNOCUOUS)
        else:
            module = cast(Any, TableFunction(store, function))
            db.create_module(function.name, module, use_bestindex_object=True, eponymous_only=True, read_only=True)
    db.create_module("sketch_guard", cast(Any, Guard(store)), eponymous_only=True)
    store.run("PRAGMA query_only = 0")  # it forbids TEMP objects too
    try:
        store.run(schema.connection_script())
    finally:
        store.run(f"PRAGMA query_only = {int(query_only)}")
    db.convert_binding = partial(_bind, db.convert_binding)
    return store


def _load_sqlite_vec(db: apsw.Connection) -> None:
    """This allows the C call alone, and briefly: SQL in a file must never be able to load code."""
    allowed = db.config(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, -1)
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1)
    try:
        db.load_extension(sqlite_vec.loadable_path())
    finally:
        db.config(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, allowed)


def _register_standard(connection: sqlite3.Connection) -> None:
    for function in FUNCTIONS:
        if isinstance(function, Scalar) and not function.reads:
            for arity in _arities(function):
                connection.create_function(function.name, arity, _null_safe(function.call), deterministic=True)
    if hasattr(connection, "enable_load_extension"):  # some builds of Python leave it out
        connection.enable_load_extension(True)
        try:
            connection.load_extension(sqlite_vec.loadable_path())
        finally:
            connection.enable_load_extension(False)


def _arities(function: Scalar) -> range:
    return range(function.required, len(function.arguments.split()) + 1)


def _null_safe(call: Callable[..., Any]) -> Callable[..., Any]:
    return lambda first, *rest: None if first is None else call(first, *rest)


def _bind(previous: Callable[..., Any] | None, cursor: apsw.Cursor, number: int, value: object) -> Any:
    if isinstance(value, Ink):
        return value.to_blob()
    if previous is None:
        hint = "; for strokes, pass Ink(strokes)" if isinstance(value, list) else ""
        raise TypeError(f"a value of type {type(value).__name__} cannot be bound{hint}")
    return previous(cursor, number, value)
