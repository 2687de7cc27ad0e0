"""The steps that turn a copy of a database into a bundle. None of them is ever run on the original."""

import re
from importlib.util import find_spec

import apsw

from sketchsql.errors import SketchError
from sketchsql.methods import SHAPE, TOPOLOGY
from sketchsql.store import repair
from sketchsql.store.store import Store

_COUNTED = ("sketches", "sketch_queries", "sketch_stroke_labels")  # our tables with AUTOINCREMENT
_FULL_TEXT = re.compile(r"CREATE\s+VIRTUAL\s+TABLE\s.*\sUSING\s+fts[345]\b", re.IGNORECASE | re.DOTALL)
_CHUNK = 256  # vectors that vec0 makes room for at a time; its default would add half a megabyte to a small file
_WRITES = ("insert", "update", "delete")
_FROZEN = "sketches is frozen, since this bundle has vec0 tables: edit the original, and bundle it again"


def strip(db: apsw.Connection, keep_queries: bool) -> None:
    """Take out what is not shipped."""
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)  # an app's audit trigger would keep what is deleted here
    for name in (*_WRITES, "restamp"):
        db.execute(f"DROP TRIGGER IF EXISTS sketch_vec_{name}")
    db.execute(
        """DELETE FROM sketch_queries WHERE NOT ? OR (ink IS NULL AND sketch_id NOT IN (SELECT id FROM main.sketches));
           DELETE FROM sketch_ratings
           WHERE query_id NOT IN (SELECT id FROM sketch_queries) OR sketch_id NOT IN (SELECT id FROM main.sketches);
           DELETE FROM sketch_imports;
           DELETE FROM sketch_files""",
        [keep_queries],
    )
    for table in _COUNTED:
        db.execute(
            f"UPDATE sqlite_sequence SET seq = (SELECT coalesce(max(id), 0) FROM {table}) WHERE name = '{table}'"
        )


def tidy(store: Store) -> None:
    """Renew whatever can hold a deleted row's values: the index's centres and the distinct vectors, for two."""
    for method in (SHAPE, TOPOLOGY):
        store.run(f"DROP TABLE IF EXISTS sketch_vec_{method.column}")
    repair.rebuild(store)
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
    if not find_spec("sqlite_vec"):
        raise SketchError("--vec0 needs sqlite-vec: pip install 'sketchsql[vec]'")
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
