"""Making the schema, and bringing a file's derived tables back in line with its rows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import apsw

from sketchsql import topology
from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.store import derive, habits, inks, schema, vectors
from sketchsql.store.store import Condition, Store
from sketchsql.store.versions import stamp


def prepare(store: Store, writable: bool) -> None:
    """Make a new file's schema, or check an old one's; then, if it is writable, derive whatever is pending."""
    if writable and _format(store) in (None, *schema.MIGRATIONS):
        with _transaction(store):
            _install(store)
    with store.snapshot():
        behind = writable and _behind(store)
    if behind:
        with suppress(apsw.BusyError, apsw.ReadOnlyError, apsw.FullError):  # searches are right without it
            _catch_up_in_steps(store)


def commit(store: Store) -> None:
    """Everything that is due when a transaction that wrote to our tables commits."""
    store.observe()
    condition = store.mark.condition
    # SQLite allows no change of schema here. What cannot be done without one waits for the next connect.
    if "sketch_log_redrawn" in condition.wanting or (condition.wanting and not condition.usable):
        return
    _reconcile(store, condition)
    while _step(store):
        pass


def rebuild(store: Store) -> None:
    """Drop all that is derived, and derive it again."""
    with _transaction(store):
        for name, part in schema.parts().items():
            if part.derived and part.kind == "table":
                store.run(f"DROP TABLE IF EXISTS main.{name}")
        _repair(store)
        store.run(schema.connection_script())
    _catch_up_in_steps(store)


def _catch_up_in_steps(store: Store) -> None:
    """In several transactions, so that other writers get a turn and an interruption costs little."""
    more = True
    while more:
        with _transaction(store):
            _repair(store)
            more = _step(store)


@contextmanager
def _transaction(store: Store) -> Iterator[None]:
    store.run("BEGIN IMMEDIATE")
    try:
        yield
        store.run("COMMIT")
    finally:
        if store.db.in_transaction:
            store.run("ROLLBACK")


def _format(store: Store) -> object:
    """None if the database has nothing of ours yet."""
    found = store.stored_parts()
    if "sketch_settings" in found:
        with suppress(apsw.SQLError):
            if (version := store.setting("format")) is not None:
                return version
    if taken := [name for name in schema.parts() if name in found]:
        raise SketchError(f"the database has a {taken[0]} that sketchsql did not make; rename it, or use another file")
    return None


def _install(store: Store) -> None:
    version = _format(store)  # again, now that no other process can be doing this
    if version is None:
        for part in schema.parts().values():
            store.run(part.sql)
        store.set("format", schema.FORMAT)
        _reset(store)
    while isinstance(version, int) and version in schema.MIGRATIONS:
        store.run(schema.MIGRATIONS[version])
        version += 1
        store.set("format", version)


def _behind(store: Store) -> bool:
    condition = store.mark.condition
    if condition.wanting or not condition.usable or store.mark.seq is None or len(store.leaked()):
        return True
    sql = "SELECT 1 FROM sketch_pending UNION ALL SELECT 1 FROM sketch_query_vectors WHERE embedding IS NULL LIMIT 1"
    return bool(store.value(sql)) or habits.behind(store)


def _step(store: Store) -> bool:
    """Do some of what is due. Returns whether more may be left."""
    store.observe()
    _forget(store, store.leaked())
    if derive.sketches(store) and store.value("SELECT 1 FROM sketch_pending LIMIT 1"):
        return True
    derive.queries(store)
    habits.commit(store)
    if store.mark.seq is None:
        store.run("INSERT INTO sketch_log (sketch_id) VALUES (NULL)")
    store.part(inks.Checked).clear()
    return False


def _repair(store: Store) -> None:
    """Put back what is missing from the schema, and mark what changed while it was."""
    store.observe()
    condition = store.mark.condition
    if condition.wanting:
        for name, part in schema.parts().items():
            if name in condition.wanting or name not in store.stored_parts():  # a table takes its indexes with it
                store.run(f"DROP {part.kind} IF EXISTS main.{name}; {part.sql}")
    _reconcile(store, condition)


def _reconcile(store: Store, condition: Condition) -> None:
    """Mark as pending whatever the log may have missed, or another version derived."""
    if not condition.logged:
        _forget(store, vectors.redrawn(store))
        store.run("""
            DELETE FROM sketch_ratings
            WHERE sketch_id NOT IN (SELECT id FROM sketches) OR query_id NOT IN (SELECT id FROM sketch_queries);
            INSERT INTO sketch_log (sketch_id, redrawn)
            SELECT id, 1 FROM sketches WHERE id NOT IN (SELECT sketch_id FROM sketch_derived)
            UNION SELECT sketch_id, 1 FROM sketch_errors""")
        _restart(store)
    if not condition.usable:
        _reset(store)


def _forget(store: Store, ids: Ints) -> None:
    """Do what the triggers would have done, had they seen these sketches go or change."""
    if len(ids):
        store.run("DELETE FROM sketch_ratings WHERE sketch_id IN carray(?)", ids)
        store.run("INSERT INTO sketch_log (sketch_id, redrawn) SELECT value, 1 FROM carray(?)", ids)


def _reset(store: Store) -> None:
    """Empty the derived tables, and mark every sketch as pending."""
    for name, part in schema.parts().items():
        if part.derived and part.kind == "table":
            store.run(f"DELETE FROM {name}")
    store.run("DELETE FROM sketch_settings WHERE name <> 'format'")
    store.run("INSERT INTO sketch_pending (sketch_id) SELECT id FROM sketches")
    store.set("derived", stamp())
    store.set("topology_threshold", topology.THRESHOLD)
    _restart(store)


def _restart(store: Store) -> None:
    """Make every connection drop its caches, and mark every query as pending."""
    store.run("""
        DELETE FROM sketch_log;
        INSERT INTO sketch_log (sketch_id) VALUES (NULL);
        REPLACE INTO sketch_settings (name, value) VALUES ('stroke_labels', random());
        DELETE FROM sketch_query_vectors;
        INSERT INTO sketch_query_vectors (query_id) SELECT id FROM sketch_queries WHERE ink IS NOT NULL""")
