"""The TEMP objects of our connections. They are never stored, since they name functions that other tools lack.

Triggers check each row at the statement that brings it. With apsw they also see that it is derived inside the commit.
sqlite3 cannot tell of a commit, so there they derive it at once.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from weakref import WeakSet

from sketchsql.errors import SketchError
from sketchsql.sql import checks, commit_hook, registry, table
from sketchsql.store import sync
from sketchsql.store.drivers import ApswDriver, Sqlite3Driver
from sketchsql.store.inks import as_bytes
from sketchsql.store.store import Store

_INK = as_bytes("NEW.ink")
_CHECKED = {  # the arguments of checks.check
    "sketches": f"'ink', {_INK}",
    "sketch_queries": f"'query', {_INK}, NEW.sketch_id, NEW.k, NEW.method",
    "sketch_ratings": "'rating', NEW.query_id, NEW.sketch_id, NEW.relevant",
    "sketch_stroke_labels": f"'stroke', {_INK}, NEW.class",
}
_SUBJECTS = {"sketches": "sketch", "sketch_queries": "query"}  # as sketch_writes names them
_IDS = {"INSERT": ["NEW.id"], "UPDATE": ["OLD.id", "NEW.id"], "DELETE": ["OLD.id"]}
_VIEW = "CREATE TEMP VIEW IF NOT EXISTS sketch_results (query_id, rank, id, distance, similarity) AS SELECT q.id,"
_LAST = "sketch_temp_last"  # while this trigger is there, so is everything else
_have_functions = WeakSet[Store]()


def _add_functions(store: Store) -> None:
    """Those that the triggers call. Unlike the triggers, they outlast a rollback."""
    driver = store.driver
    _have_functions.add(store)
    driver.add_function("sketch_check", -1, partial(checks.check if driver.syncs_at_commit else checks.fault, store))
    driver.add_function("sketch_same_drawing", 2, checks.same_drawing)
    if isinstance(driver, ApswDriver):
        commit_hook.add_module(driver.connection, store, partial(_restore, store))
        driver.add_function("sketch_paused", 1, store.paused.__contains__)
    elif isinstance(driver, Sqlite3Driver):
        driver.add_function("sketch_sync", 0, partial(sync.commit, store))
        # Not through the driver: with no Python code to run, a signal's exception cannot be lost in the call.
        driver.connection.create_function("sketch_paused", 1, store.paused.__contains__)


def present(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM temp.sqlite_schema WHERE name = ?", _LAST))


def add_all(store: Store) -> None:
    if present(store):
        return
    tracked = store.state().tracked
    if store not in _have_functions:
        _add_functions(store)
    with _allowed(store):
        if store.driver.syncs_at_commit:
            for statement in (*table.statements(registry.FUNCTIONS), commit_hook.CREATE_WATCH):
                store.run(statement)
        add_view(store)
        # A file that is not tracked could not be repaired just now, and lacks tables that the triggers name.
        for number, trigger in enumerate(_triggers(store.driver.syncs_at_commit) if tracked else ()):
            store.run(f"CREATE TEMP TRIGGER IF NOT EXISTS sketch_temp_{number} {trigger}")
        store.run(f"CREATE TEMP TRIGGER {_LAST} BEFORE DELETE ON main.sketches WHEN FALSE BEGIN SELECT 1; END")


def _restore(store: Store) -> None:
    if not store.driver.in_transaction:
        with suppress(SketchError):  # our tables are gone; the app's own statement must not fail for that
            add_all(store)
    store.rows("PRAGMA temp.table_info(sketch_watch)")  # this connects it, so that it is told of the next time too


def add_view(store: Store) -> None:
    """sketch_results, if the file has our tables."""
    if store.driver.syncs_at_commit:
        view = f"{_VIEW} r.rank, r.id, r.distance, r.similarity FROM main.sketch_queries AS q, sketch_refine(q.id) AS r"
    else:
        columns = ", ".join(f"r.value ->> '{name}'" for name in ("rank", "id", "distance", "similarity"))
        view = f"{_VIEW} {columns} FROM main.sketch_queries AS q, json_each(sketch_refine(q.id)) AS r"
    if store.rows("PRAGMA main.table_info(sketch_queries)"):
        with _allowed(store):
            store.run(view)


@contextmanager
def _allowed(store: Store) -> Iterator[None]:
    """`query_only` forbids TEMP objects too."""
    if not store.value("PRAGMA query_only"):
        yield
        return
    try:
        store.run("PRAGMA query_only = 0")
        yield
    finally:
        store.run("PRAGMA query_only = 1")


def _triggers(syncs_at_commit: bool) -> Iterator[str]:
    """SQLite runs TEMP triggers before stored ones, whether ours or the app's."""
    for name, arguments in _CHECKED.items():
        for event, ids in _IDS.items():
            if name == "sketch_ratings" and event != "INSERT":  # deriving does these itself, inside the commit
                continue
            before, after, ink_changed = [], [], "NEW.ink IS NOT OLD.ink"
            if event != "DELETE":
                wanted = f"AND {ink_changed}" if (name, event) == ("sketches", "UPDATE") else ""
                before.append(_check(arguments, f"NOT sketch_paused('checks') {wanted}", syncs_at_commit))
            if event == "UPDATE" and name in _SUBJECTS:  # the same drawing in another form keeps its ratings
                after.append(f"""
                    DELETE FROM sketch_writes WHERE subject = '{_SUBJECTS[name]}' AND id = OLD.id AND {ink_changed}
                        AND sketch_same_drawing({as_bytes("was")}, {_INK})""")
            if syncs_at_commit:
                before.append("INSERT INTO sketch_commit VALUES (NULL)")
            else:
                after += _derive_now(name, event, ids)
            for time, statements in (("BEFORE", before), ("AFTER", after)):
                if statements:
                    yield f"{time} {event} ON main.{name} BEGIN {'; '.join(statements)}; END"


def _check(arguments: str, condition: str, raises: bool) -> str:
    check = f"SELECT sketch_check({arguments}) AS fault WHERE {condition}"
    if raises:
        return check
    # sqlite3 hides a function's exception, and RAISE took only fixed text until 3.47. A bad JSON path is quoted whole.
    fail = "RAISE(ABORT, fault)" if sqlite3.sqlite_version_info >= (3, 47) else "json_extract('{}', fault)"
    return f"SELECT {fail} FROM ({check} LIMIT 1) WHERE fault NOT NULL"


def _derive_now(name: str, event: str, ids: list[str]) -> Iterator[str]:
    """The stored AFTER trigger has yet to run, so this confirms the write for it."""
    now, listed = "NOT sketch_paused('deriving')", ", ".join(ids)
    if name in _SUBJECTS:
        changed = "AND (NEW.id <> OLD.id OR NEW.ink IS NOT OLD.ink)" if event == "UPDATE" else ""
        which = f"subject = '{_SUBJECTS[name]}' AND id IN ({listed})"
        yield f"UPDATE sketch_writes SET confirmed = 1 WHERE {which} {changed} AND {now}"
    if name == "sketch_stroke_labels":
        yield f"INSERT INTO sketch_log (sketch_id) SELECT NULL WHERE {now}"
    if name != "sketch_ratings":
        yield f"SELECT sketch_sync() WHERE {now}"
