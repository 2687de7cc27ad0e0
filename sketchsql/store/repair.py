"""Making the schema, migrating it, and mending it. This runs when a connection opens, and in `rebuild`."""

import sqlite3

from sketchsql import topology
from sketchsql.errors import SketchError
from sketchsql.store import schema, sync
from sketchsql.store.classifiers import Classifiers
from sketchsql.store.derived import DERIVATIONS, Derivation
from sketchsql.store.state import stored_parts, version_setting
from sketchsql.store.store import Store

_PATIENCE = 100  # milliseconds to wait for the write lock, for work that answers do not depend on
_STALE = "the vec0 tables of this bundle would go stale"
_CANNOT_WRITE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL)


def prepare(store: Store, writable: bool) -> None:
    """Make a new file's schema, or check an old one's. If it can be written now, mend it and derive what waits."""
    if writable and _format(store) is None:
        _install(store)
    if _is_due(store, writable):
        try:
            _try_the_lock(store)
            _catch_up(store)
        except store.driver.Error as error:
            if store.driver.code(error) not in _CANNOT_WRITE:  # answers are right without it
                raise


def rebuild(store: Store) -> None:
    """Drop all that is derived, and derive it again."""
    state = store.state()
    if state.slim:
        raise SketchError("a slim bundle lacks the ink to derive from: rebuild the original, and bundle it again")
    if state.frozen and not state.sound():
        raise SketchError(f"{_STALE}: rebuild the original, and bundle it again")
    with store.transaction():
        _mend(store)  # first, since the checksums tell which ratings belong to ink that has gone
        for name, part in schema.parts().items():
            if part.derived and part.kind == "table":
                store.run(f"DELETE FROM main.{name}")
        store.run("DELETE FROM main.sketch_settings WHERE name <> 'format'")
        store.run("INSERT INTO sketch_pending SELECT id FROM main.sketches")
        store.watcher.forget()
        _mend(store)
    _catch_up(store)


def _format(store: Store) -> object:
    """None if the database has nothing of ours yet."""
    found = stored_parts(store)  # first, in case another process is making the schema
    columns = {row[1] for row in store.rows("PRAGMA main.table_info(sketch_settings)")}
    if columns >= {"name", "value"} and (version := store.setting("format")) is not None:
        return version
    if taken := [name for name in found if name in schema.parts()]:
        raise SketchError(f"the database has a {taken[0]} that sketchsql did not make; rename it, or use another file")
    return None


def _install(store: Store) -> None:
    try:
        with store.transaction():
            if _format(store) is None:  # again, now that no other process can be doing this
                for name in schema.parts():
                    _create(store, name)
                store.set("format", schema.FORMAT)
                _mend(store)
    except store.driver.Error as error:
        if store.driver.code(error) == sqlite3.SQLITE_READONLY:
            raise SketchError("this is not a sketchsql database, and it is read-only") from None
        raise


def _create(store: Store, name: str) -> None:
    store.run(schema.parts()[name].sql.replace(name, f"main.{name}", 1))  # not on an app's TEMP table of that name


def _is_due(store: Store, writable: bool) -> bool:
    with store.snapshot() as snapshot:
        state = snapshot.mark.state
        if state.frozen and writable and "sketch_vec_insert" not in stored_parts(store):
            raise SketchError(f"{_STALE}: open it read-only, or bundle it again")
        if state.frozen or state.slim or not writable:
            return False
        if not state.sound() or snapshot.mark.seq is None or len(snapshot.unlogged()):
            return True
        waiting = """
            SELECT 1 FROM sketch_pending UNION ALL SELECT 1 FROM sketch_outdated UNION ALL SELECT 1 FROM sketch_writes
            UNION ALL SELECT 1 FROM sketch_query_vectors WHERE embedding IS NULL LIMIT 1"""
        classifiers = snapshot.cache(Classifiers)
        return bool(store.value(waiting) or classifiers.due(store) or classifiers.unsaved(store))


def _try_the_lock(store: Store) -> None:
    """Fail soon if it is taken: it may be held by the very thread that is opening this connection."""
    wait = store.value("PRAGMA busy_timeout")
    if wait > _PATIENCE:  # it is 0 with an app's own busy handler, which setting a time would remove
        try:
            store.rows(f"PRAGMA busy_timeout = {_PATIENCE}")
            with store.transaction():
                store.run("DELETE FROM main.sketch_settings WHERE FALSE")
        finally:
            store.rows(f"PRAGMA busy_timeout = {wait}")


def _catch_up(store: Store) -> None:
    """In several transactions, so that other writers get a turn and an interruption costs little."""
    more = True
    while more:
        with store.transaction():
            _mend(store)
            more = sync.step(store) or sync.upgrade(store)
            if not more:
                with store.snapshot() as snapshot:
                    classifiers = snapshot.cache(Classifiers)
                classifiers.save(store)


def _mend(store: Store) -> None:
    """Migrate, put back what the schema lacks, and mark what must be derived because of that or of a new version."""
    mark = store.watcher.mark()
    if mark.state.sound() and mark.seq is not None:
        return
    for version in range(store.setting("format"), schema.FORMAT):
        for statement in schema.migration(version):
            store.run(statement)
        store.set("format", version + 1)
    missing = store.state().missing
    for name, part in schema.parts().items():
        if name in missing or part.table in missing:  # a table takes its indexes and triggers with it
            store.run(f"DROP {part.kind} IF EXISTS main.{name}")
            _create(store, name)
    for derivation in DERIVATIONS:
        if not mark.state.stores(derivation):
            _start_over(store, derivation)
    store.set("topology_threshold", topology.THRESHOLD)
    sync.notice_unlogged(store, store.state()._replace(logged=mark.state.logged))  # as before the triggers were back
    sync.restart_log(store)
    _reindex(store)


def _start_over(store: Store, derivation: Derivation) -> None:
    """Empty its tables, and have every derived sketch wait for it."""
    for name, part in schema.parts().items():
        if part.file == derivation.name and part.kind == "table":
            store.run(f"DELETE FROM main.{name}")
    derivation.emptied(store)
    store.run("DELETE FROM sketch_outdated WHERE derivation = ?", derivation.name)
    store.run("INSERT INTO sketch_outdated SELECT ?, sketch_id FROM sketch_checksums", derivation.name)
    store.set(version_setting(derivation), derivation.version())


def _reindex(store: Store) -> None:
    """A file may have an index of its own on one of our functions, whose results a new version changes."""
    sql = "SELECT name FROM main.sqlite_schema WHERE type = 'index' AND lower(sql) GLOB '*(*sketch_*(*'"
    for (name,) in store.rows(sql):
        if name not in schema.parts():
            store.run('REINDEX main."' + name.replace('"', '""') + '"')
