"""Every SQL function, and each as a scalar on a connection."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any

from sketchsql.ink import as_ink
from sketchsql.sql import curation, ink, pictures, recognition, search, spotting, strokes, topology
from sketchsql.sql.kinds import Function, Scalar, Table
from sketchsql.store.store import Store
from sketchsql.store.threads import one_blas_thread

FUNCTIONS: list[Function] = [
    function
    for module in (ink, pictures, search, topology, recognition, strokes, spotting, curation)
    for function in module.FUNCTIONS
]


def add_scalars(store: Store) -> None:
    # SQLite cannot read a schema that has an index or a generated column on a function that is not deterministic.
    schema = "SELECT lower(sql) FROM main.sqlite_schema WHERE type IN ('index', 'table') AND sql LIKE '%sketch%'"
    stored = "".join("".join(sql.split()) for (sql,) in store.rows(schema))
    call: Callable[..., Any]
    for function in FUNCTIONS:
        if isinstance(function, Table):
            call, required, deterministic = partial(_as_json, store, function), function.required, False
        else:
            call, required = _callable(store, function), function.required
            deterministic = function.portable or (not function.reads and f"{function.name}(" in stored)
        for arity in range(required, len(function.arguments.split()) + 1):
            store.driver.add_function(function.name, arity, call, deterministic)


def _callable(store: Store, function: Scalar) -> Callable[..., Any]:
    call = partial(function.call, store) if function.reads else function.call

    def null_safe(first: object, *rest: object) -> Any:
        return None if first is None else call(first, *rest)

    def on_one_thread(*values: object) -> Any:
        with one_blas_thread:
            return null_safe(*values)

    if function.portable:
        return null_safe
    held = on_one_thread if function.blas else null_safe
    # SQLite works out a constant call once only if it is deterministic, and would otherwise repeat it for every row.
    return held if function.reads else lru_cache(maxsize=4, typed=True)(held)


def _as_json(store: Store, function: Table, *given: object) -> str:
    """A table-valued function's rows as an array of objects. JSON has no blobs, so ink in them is JSON text."""
    values = [value for value, _ in zip_longest(given, function.arguments.split())]
    with one_blas_thread:
        rows = () if function.required and values[0] is None else function.call(store, *values)
        names = function.names
        return _ENCODER.encode([dict(zip(names, row, strict=True)) for row in rows])


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda blob: as_ink(blob).to_json())
