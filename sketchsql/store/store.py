"""One connection's view of the file: its statements, its snapshot, and how far the derived tables can be trusted."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast, overload

import apsw
import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.store import schema
from sketchsql.store.versions import stamp

T = TypeVar("T")


class Condition(NamedTuple):
    """What can be relied on."""

    wanting: tuple[str, ...]  # parts of the schema that are missing or altered
    logged: bool  # the triggers are in place, so every change is in the log
    usable: bool  # the derived tables are there, and were filled by this version
    leaky: bool  # `sketches` has a UNIQUE index, through which REPLACE can delete a row and fire no trigger


class Mark(NamedTuple):
    """A state of the file. Equal marks mean equal sketches, stroke labels and derived rows."""

    condition: Condition
    seq: int | None  # the last entry of the log; None if the log cannot be relied on
    token: object


class Store:
    """Runs the library's own statements on a connection, and keeps that connection's caches."""

    mark: Mark  # as of the open snapshot

    def __init__(self, db: apsw.Connection) -> None:
        self._db = weakref.ref(db)  # the connection holds this, through SQLite, where the collector cannot see a cycle
        self._apsw = apsw  # at exit, apsw crashes if its module is freed before a connection with virtual tables
        self._parts: dict[object, Any] = {}
        self._schema_version: int | None = None
        self._held = False
        self._fresh = False  # whether `mark` was taken since the schema last changed

    @property
    def db(self) -> apsw.Connection:
        return cast(apsw.Connection, self._db())

    def part(self, kind: Callable[["Store"], T]) -> T:
        """This connection's one `kind(store)`, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return cast(T, self._parts[kind])

    def run(self, sql: str, *values: Any) -> apsw.Cursor:
        """Execute. An array of ids binds to `carray(?)`."""
        return self._cursor().execute(sql, [_bindable(value) for value in values])

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._cursor().executemany(sql, rows)

    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        return self.run(sql, *values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def ids(self, sql: str, *values: Any) -> Ints:
        """The one column of every row."""
        return np.fromiter((row[0] for row in self.run(sql, *values)), np.int64)

    @overload
    def text(self, raw: bytes) -> str: ...
    @overload
    def text(self, raw: None) -> None: ...
    def text(self, raw: bytes | None) -> str | None:
        """A column that was cast to a blob, since another tool may have stored text that is not valid."""
        return None if raw is None else raw.decode(self._encoding, "replace")

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM sketch_settings WHERE name = ?", name)

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO sketch_settings (name, value) VALUES (?, ?)", name, value)

    def _cursor(self) -> apsw.Cursor:
        db = self.db
        cursor = apsw.Cursor(db)  # an app's own cursor factory or row tracer must not reshape our rows
        if db.row_trace is not None:
            cursor.row_trace = lambda _, row: row
        return cursor

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Statements inside see one state of the file, which `mark` names. It nests. Do not write or yield in it."""
        if self._held:
            yield
            return
        hold = self.run("SELECT 1 FROM main.sqlite_schema")  # an unfinished statement keeps the read transaction open
        try:
            self.observe()
            self._held = True
            yield
        finally:
            self._held = False
            hold.close(force=True)

    def observe(self) -> None:
        """Bring `mark` up to date."""
        version = self.value("PRAGMA main.schema_version")
        if version != self._schema_version:
            self._inspect()
            self._schema_version = version
        condition, last = self._structure, []
        if condition.logged:
            last = self.rows("SELECT seq, token FROM sketch_log ORDER BY seq DESC LIMIT 1")
            if last and self._fresh and last[0] == self.mark[1:]:
                return
        condition = condition._replace(usable=condition.usable and self.setting("derived") == stamp())
        self.mark = Mark(condition, *last[0]) if last else Mark(condition, None, self._unlogged_token())
        self._fresh = True

    def _unlogged_token(self) -> object:
        if self.db.txn_state("main") == apsw.SQLITE_TXN_WRITE:
            return os.urandom(8)  # no counter tells of a rollback, so nothing seen inside a transaction is kept
        return self.value("PRAGMA main.data_version"), self.db.total_changes()

    def stored_parts(self) -> dict[str, str]:
        """The SQL of everything in the file whose name could be one of ours."""
        return dict(self.rows("SELECT lower(name), sql FROM main.sqlite_schema WHERE name LIKE 'sketch%'"))

    def _inspect(self) -> None:
        found, parts = self.stored_parts(), schema.parts()
        self._encoding: str = self.value("PRAGMA main.encoding")
        if "sketch_settings" not in found:
            raise SketchError("this is not a sketchsql database")
        if (version := self.setting("format")) != schema.FORMAT:
            raise SketchError(
                f"the file is in format {version}; this sketchsql reads format {schema.FORMAT}: upgrade it"
            )
        columns = {name.lower(): key for _, name, *_, key in self.rows("PRAGMA main.table_info(sketches)")}
        if not columns:
            raise SketchError("the table sketches is missing: if it was renamed, rename it back")
        if missing := {"id", "ink", "label", "author", "source", "meta"} - set(columns):
            raise SketchError(f"the table sketches has lost its column {', '.join(sorted(missing))}")
        indexes = self.rows("PRAGMA main.index_list(sketches)")
        if not columns["id"] or any(origin == "pk" for *_, origin, _ in indexes):
            raise SketchError("the column sketches.id must be INTEGER PRIMARY KEY")
        wanting = tuple(schema.wanting(found))
        kinds = {parts[name].kind for name in wanting}
        leaky = any(unique for _, _, unique, *_ in indexes)
        usable = "table" not in kinds and not {"sketch_vectors", "sketch_by_topology"} & set(wanting)
        self._structure = Condition(wanting, not kinds & {"table", "trigger"}, usable, leaky)
        self._fresh = False

    def changes_since(self, mark: Mark | None) -> Ints | None:
        """The sketches added, changed or deleted since then, in order of id; None if the log cannot tell."""
        if mark is None or mark.seq is None or mark.condition != self.mark.condition:
            return None
        entries = self.rows("SELECT seq, token, sketch_id FROM sketch_log WHERE seq >= ? ORDER BY seq", mark.seq)
        if not entries or entries[0][:2] != mark[1:]:
            return None
        changed = {entry[2] for entry in entries[1:] if entry[2] is not None}
        return np.array(sorted(changed.union(self.part(_Leaks).ids().tolist())), np.int64)

    def leaked(self) -> Ints:
        """Sketches that REPLACE deleted through a user's UNIQUE index, whose derived rows are still there."""
        return self.part(_Leaks).ids()


class _Leaks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark: Mark | None = None
        self._ids: Ints = np.empty(0, np.int64)

    def ids(self) -> Ints:
        store = self._store
        if not store.mark.condition.leaky:
            return self._ids[:0]
        if self._mark != store.mark:
            self._ids = store.ids("""
                SELECT sketch_id FROM (
                    SELECT sketch_id FROM sketch_derived
                    UNION ALL SELECT sketch_id FROM sketch_errors UNION ALL SELECT sketch_id FROM sketch_pending)
                WHERE sketch_id NOT IN (SELECT id FROM sketches)""")
            self._mark = store.mark
        return self._ids


def _bindable(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    # An array cannot be empty, but carray(NULL) has no rows.
    return apsw.carray(np.ascontiguousarray(value, np.int64), flags=apsw.SQLITE_CARRAY_INT64) if len(value) else None
