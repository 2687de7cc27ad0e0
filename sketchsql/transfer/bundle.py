"""The steps that turn a copy of a database into a bundle. None of them is ever run on the original."""

import re

import apsw

from sketchsql.errors import SketchError
from sketchsql.methods import SHAPE, TOPOLOGY
from sketchsql.store.store import Store
from sketchsql.store.versions import stamp

_COUNTED = ("sketches", "sketch_queries", "sketch_stroke_labels")  # our tables with AUTOINCREMENT
_FULL_TEXT = re.compile(r"CREATE\s+VIRTUAL\s+TABLE\s.*\sUSING\s+fts[345]\b", re.IGNORECASE | re.DOTALL)
_CHUNK = 256  # vectors that vec0 makes room for at a time; its default would add half a megabyte to a small file
_WRITES = ("insert", "update", "delete")
_FROZEN = "sketches is frozen, since this bundle has vec0 tables: edit the original, and bundle it again"
_OUTDATED = "the vec0 tables of this bundle would go stale: open it read-only, or bundle it again"


def strip(store: Store, keep_queries: bool) -> None:
    """Take out what is not shipped, and unstamp the derived tables, so that the next `connect` starts them afresh.

    Mending them would not do: the index's centres and the list of distinct vectors both remember deleted rows.
    """
    store.db.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)  # an app's audit trigger would keep what is deleted here
    for name in (*_WRITES, "restamp"):
        store.run(f"DROP TRIGGER IF EXISTS sketch_vec_{name}")
    store.run(
        """DELETE FROM sketch_queries WHERE NOT ? OR (ink IS NULL AND sketch_id NOT IN (SELECT id FROM sketches));
           DELETE FROM sketch_ratings
           WHERE query_id NOT IN (SELECT id FROM sketch_queries) OR sketch_id NOT IN (SELECT id FROM sketches);
           DELETE FROM sketch_imports;
           DELETE FROM sketch_files;
           DELETE FROM sketch_settings WHERE name = 'derived'""",
        keep_queries,
    )
    for table in _COUNTED:
        store.run(f"UPDATE sqlite_sequence SET seq = (SELECT coalesce(max(id), 0) FROM {table}) WHERE name = ?", table)


def tidy(store: Store) -> None:
    """After the derivation: renew whatever else of SQLite's can hold a deleted row's values."""
    if store.value("SELECT 1 FROM sketch_pending") or store.setting("derived") != stamp():
        raise SketchError("the copy could not be derived; is the disk full?")
    for method in (SHAPE, TOPOLOGY):
        store.run(f"DROP TABLE IF EXISTS sketch_vec_{method.column}")
    tables = store.rows("SELECT name, sql FROM sqlite_schema WHERE type = 'table'")
    for name, sql in tables:
        if _FULL_TEXT.match(sql):
            quoted = '"' + name.replace('"', '""') + '"'
            store.run(f"INSERT INTO {quoted} ({quoted}) VALUES ('optimize')")
    if statistics := [name for name, _ in tables if re.fullmatch(r"sqlite_stat\d", name)]:  # they sample index keys
        for name in statistics:
            store.run(f"DROP TABLE {name}")
        store.run("ANALYZE main")


def add_vec0(store: Store) -> None:
    """Copy the vectors into sqlite-vec's tables, and refuse from then on whatever would leave those behind.

    No trigger can keep them current, since one that names a virtual table fails in every tool that lacks sqlite-vec.
    """
    for method in (SHAPE, TOPOLOGY):
        store.run(f"""
            CREATE VIRTUAL TABLE sketch_vec_{method.column} USING vec0(
                sketch_id INTEGER PRIMARY KEY, {method.column} float[{method.dimensions}], chunk_size={_CHUNK});
            INSERT INTO sketch_vec_{method.column} (sketch_id, {method.column})
            SELECT sketch_id, {method.column} FROM sketch_vectors ORDER BY sketch_id""")
    for write in _WRITES:
        store.run(f"""
            CREATE TRIGGER sketch_vec_{write} BEFORE {write.upper()} ON sketches
            BEGIN SELECT RAISE(ABORT, '{_FROZEN}'); END""")
    # The library writes a setting when it derives for another version, and when it finds that triggers were lost.
    store.run(f"""
        CREATE TRIGGER sketch_vec_restamp BEFORE INSERT ON sketch_settings
        WHEN (NEW.name = 'derived' AND NEW.value IS NOT {apsw.format_sql_value(stamp())})
            OR NOT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'sketch_vec_insert')
        BEGIN SELECT RAISE(ABORT, '{_OUTDATED}'); END""")
