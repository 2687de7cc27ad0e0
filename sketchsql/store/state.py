"""What condition the file is in, and so which stored rows can be believed. No other module works that out."""

import os
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints, union
from sketchsql.errors import SketchError
from sketchsql.store import inks, schema
from sketchsql.store.derived import DERIVATIONS, Derivation
from sketchsql.store.statements import Statements

# Announced writes that happened, though an app's trigger kept ours from confirming them.
HAPPENED = """
    SELECT subject, id FROM sketch_writes AS w WHERE was IS NOT iif(subject = 'sketch',
        (SELECT ink FROM main.sketches WHERE id = w.id),
        (SELECT coalesce(ink, sketch_id) FROM main.sketch_queries WHERE id = w.id))"""
_NONE: Ints = np.empty(0, np.int64)


class State(NamedTuple):
    missing: frozenset[str]  # parts of the schema that are absent or altered
    tracked: bool  # the tables that track changes, and the triggers between them, are whole
    logged: bool  # so are the triggers on users' tables: every change is in the log
    leaky: bool  # `sketches` has a UNIQUE index, through which REPLACE can delete a row and fire no trigger
    frozen: bool  # it is a bundle with copies of its vectors, so deriving again would leave those behind
    slim: bool  # it is a bundle with less than the ink that was drawn, so it stores no derivation and is never repaired
    current: frozenset[str]  # the derivations whose tables are whole, and were filled by this version

    def has(self, table: str) -> bool:
        return table not in self.missing

    def stores(self, derivation: Derivation) -> bool:
        return derivation.name in self.current

    def sound(self) -> bool:
        """Whether nothing needs repair."""
        return not self.missing and len(self.current) == len(DERIVATIONS)

    def unlogged(self, sql: Statements) -> Ints:
        """The sketches that were added, redrawn or deleted with no trigger of ours making them pending."""
        if not self.tracked:
            return _NONE
        underived = """
            SELECT id FROM main.sketches
            WHERE id NOT IN sketch_pending AND id NOT IN (SELECT sketch_id FROM sketch_checksums)"""
        if self.logged:  # then it can only be a new row whose AFTER trigger was skipped, and a new id is the highest
            underived += """
                AND id NOT IN (SELECT sketch_id FROM sketch_errors)
                AND (id > (SELECT coalesce(max(sketch_id), -2) FROM sketch_checksums) OR id = -1)"""
        ids = sql.ids(f"SELECT id FROM ({HAPPENED}) WHERE subject = 'sketch' UNION ALL {underived}")
        return union(ids, self.replaced(sql))

    def replaced(self, sql: Statements) -> Ints:
        """Those of `unlogged` whose old drawing is gone. Unless the file is `logged`, this reads all the ink."""
        gone = _NONE
        if self.tracked and (self.leaky or not self.logged):
            gone = sql.ids("""
                SELECT sketch_id FROM (
                    SELECT sketch_id FROM sketch_checksums UNION ALL SELECT sketch_id FROM sketch_errors)
                WHERE sketch_id NOT IN (SELECT id FROM main.sketches)""")
        if self.tracked and not self.logged:
            rows = sql.run(
                f"SELECT id, checksum, {inks.RAW_INK} FROM sketch_checksums JOIN main.sketches ON id = sketch_id"
            )
            changed = np.fromiter((sketch for sketch, was, raw in rows if was != inks.checksum(raw)), np.int64)
            gone = np.concatenate([gone, changed])
        return gone

    def pending(self, sql: Statements) -> Ints:
        return sql.ids("SELECT sketch_id FROM sketch_pending ORDER BY sketch_id") if self.tracked else _NONE

    def outdated(self, sql: Statements, derivation: Derivation) -> Ints:
        """The sketches that lack this derivation because of its version, in order."""
        if not self.stores(derivation):
            return sql.ids("SELECT id FROM main.sketches ORDER BY id")
        return sql.ids("SELECT sketch_id FROM sketch_outdated WHERE derivation = ? ORDER BY 1", derivation.name)


class Mark(NamedTuple):
    """A moment of the file. Equal marks mean equal sketches, stroke labels and derived rows."""

    state: State
    seq: int | None  # the last entry of the log; None if the log cannot be relied on
    token: object


class Watcher:
    """Takes marks of one connection's file, reading as little as it can."""

    def __init__(self, sql: Statements) -> None:
        self._sql = sql
        self.forget()

    def forget(self) -> None:
        """Read everything next time: after a rollback, the schema's version may repeat."""
        self._schema_version: int | None = None
        self._mark: Mark | None = None

    def mark(self) -> Mark:
        sql = self._sql
        version = sql.value("PRAGMA main.schema_version")
        if version != self._schema_version:
            self._mark, self._structure = None, _structure(sql)
            self._schema_version = version
        state = self._structure
        last = sql.rows("SELECT seq, token FROM sketch_log ORDER BY seq DESC LIMIT 1") if state.logged else []
        if not (last and self._mark and last[0] == self._mark[1:]):
            stored = dict[str, str](
                sql.rows("SELECT name, value FROM main.sketch_settings WHERE name LIKE 'version of %'")
            )
            same = {one.name for one in DERIVATIONS if stored.get(version_setting(one)) == one.version()}
            state = state._replace(current=state.current & same)
            self._mark = Mark(state, *last[0]) if last else Mark(state, None, self._unlogged_token())
        return self._mark

    def _unlogged_token(self) -> object:
        if self._sql.driver.has_uncommitted:
            return os.urandom(8)  # no counter tells of a rollback, so nothing seen inside a transaction is kept
        return self._sql.value("PRAGMA main.data_version"), self._sql.value("SELECT total_changes()")


def version_setting(derivation: Derivation) -> str:
    return f"version of {derivation.name}"


def stored_parts(sql: Statements) -> dict[str, str]:
    """The SQL of everything in the file whose name could be one of ours."""
    return dict(sql.rows("SELECT lower(name), sql FROM main.sqlite_schema WHERE name LIKE 'sketch%'"))


def _structure(sql: Statements) -> State:
    """All that the schema tells. `current` is not yet narrowed by versions."""
    found = stored_parts(sql)
    if "sketch_settings" not in found:
        raise SketchError("this is not a sketchsql database")
    if (version := sql.setting("format")) not in range(1, schema.FORMAT + 1):
        raise SketchError(f"the file is in format {version}; this sketchsql reads up to {schema.FORMAT}: upgrade it")
    columns = {name.lower(): key for _, name, *_, key in sql.rows("PRAGMA main.table_info(sketches)")}
    if not columns:
        raise SketchError("the table sketches is missing: if it was renamed, rename it back")
    if lost := {"id", "ink", "label", "author", "source", "meta"} - set(columns):
        raise SketchError(f"the table sketches has lost its column {', '.join(sorted(lost))}")
    indexes = sql.rows("PRAGMA main.index_list(sketches)")
    if not columns["id"] or any(origin == "pk" for *_, origin, _ in indexes):
        raise SketchError("the column sketches.id must be INTEGER PRIMARY KEY")

    parts, missing = schema.parts(), schema.missing(found)
    absent = [parts[name] for name in missing]
    tracking = [part for part in absent if part.file == "changes" or (part.kind == "table" and not part.derived)]
    tracked = all(part.kind == "trigger" and not parts[part.table].derived for part in tracking)
    whole = {one.name for one in DERIVATIONS} - {part.file for part in absent} if tracked else ()
    leaky = any(unique for _, _, unique, *_ in indexes)
    slim = "sketch_bundle" in found and bool(sql.value("SELECT value FROM main.sketch_bundle WHERE name = 'slim'"))
    return State(missing, tracked, not tracking, leaky, "sketch_vec_embedding" in found, slim, frozenset(whole))
