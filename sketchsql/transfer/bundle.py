"""The steps that turn a copy of a database into a bundle. None of them is ever run on the original."""

import re
from importlib.util import find_spec
from pathlib import PureWindowsPath

import apsw

from sketchsql import portable
from sketchsql.errors import SketchError
from sketchsql.ink.ink import to_blobs
from sketchsql.methods import SHAPE, TOPOLOGY
from sketchsql.sql.attach import attach
from sketchsql.store import inks, repair, schema, slim, sync
from sketchsql.store.derived import ROUND
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.derived.trace import TRACE
from sketchsql.store.state import version_setting
from sketchsql.store.store import Store
from sketchsql.transfer.thinning import thinned

_COUNTED = ("sketches", "sketch_queries", "sketch_stroke_labels")  # our tables with AUTOINCREMENT
_FULL_TEXT = re.compile(r"CREATE\s+VIRTUAL\s+TABLE\s.*\sUSING\s+fts[345]\b", re.IGNORECASE | re.DOTALL)
_CHUNK = 256  # vectors that vec0 makes room for at a time; its default would add half a megabyte to a small file
_SLIM_PAGE = 1024  # bytes; each of some forty tables and indexes takes a page, even if it is empty
_WRITES = ("insert", "update", "delete")
_FROZEN = "sketches is frozen, since this bundle has vec0 tables: edit the original, and bundle it again"


def strip(db: apsw.Connection, keep_queries: bool) -> None:
    """Take out what is not shipped."""
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)  # an app's audit trigger would keep what is deleted here
    _drop_folders(attach(db))  # attaching also loads sqlite-vec, which alone can drop its tables
    for method in (SHAPE, TOPOLOGY):
        db.execute(f"DROP TABLE IF EXISTS sketch_vec_{method.column}")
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


def derive(store: Store) -> None:
    """Afresh, since the index's centres and the distinct vectors both remember deleted rows."""
    if not store.state().slim:
        repair.rebuild(store)


def carry(store: Store) -> None:
    """Store the graphs, and each sketch as they describe it."""
    ids = store.ids("SELECT id FROM main.sketches ORDER BY id")
    facts = {
        "interface": portable.INTERFACE,
        "dimensions": EMBEDDING.dimensions,
        "trace bytes": TRACE.dimensions,
        "threshold": SHAPE.threshold,
        **{version_setting(one): one.version() for one in slim.COLUMNS},
    }
    with store.transaction():
        sync.commit(store)  # a slim bundle is not caught up by connecting
        for some in (ids[at : at + ROUND] for at in range(0, len(ids), ROUND)):
            with store.snapshot() as snapshot:
                shapes, traces = EMBEDDING.vectors(snapshot.derived(EMBEDDING, some)), snapshot.derived(TRACE, some)
            codes = dict(zip(shapes.ids.tolist(), map(portable.pack, shapes.values), strict=True))
            rows = ((sketch, codes[sketch].tobytes(), trace) for sketch, trace in traces)
            store.run_many("REPLACE INTO sketch_descriptions VALUES (?, ?, ?)", rows)
        store.run("DELETE FROM sketch_descriptions WHERE sketch_id NOT IN (SELECT id FROM main.sketches)")
        store.run("DELETE FROM sketch_graphs")
        graphs = ((name, graph.path.read_bytes()) for name, graph in portable.GRAPHS.items())
        store.run_many("INSERT INTO sketch_graphs VALUES (?, ?)", graphs)
        store.run_many("REPLACE INTO sketch_bundle VALUES (?, ?)", facts.items())


def make_slim(store: Store, keep_ink: bool) -> None:
    """Leave out all that the carried graphs do not read. Stored triggers must be off: they would drop descriptions."""
    with sync.writing(store):
        if keep_ink:
            _thin(store)
        else:
            store.run("UPDATE main.sketches SET ink = NULL")
        rows = store.run(f"SELECT id, {inks.RAW_INK} FROM main.sketches JOIN sketch_descriptions ON id = sketch_id")
        store.run_many("REPLACE INTO sketch_checksums VALUES (?, ?)", [(key, inks.checksum(raw)) for key, raw in rows])
        store.run("DELETE FROM sketch_errors WHERE sketch_id IN (SELECT sketch_id FROM sketch_descriptions)")
        store.run("DELETE FROM sketch_origins WHERE picture IS NULL OR NOT ?", keep_ink)
        store.run("UPDATE sketch_origins SET elements = NULL, groups = NULL")
        for table in ("sketch_stroke_labels", "sketch_models", "sketch_outdated"):
            store.run(f"DELETE FROM main.{table}")
        for name in slim.left_out():
            store.run(f"DROP {schema.parts()[name].kind} IF EXISTS main.{name}")
        store.run("DELETE FROM main.sketch_settings WHERE name <> 'format'")
        store.run("REPLACE INTO sketch_bundle VALUES ('slim', 1)")
        sync.restart_log(store)
    store.run(f"PRAGMA main.page_size = {_SLIM_PAGE}")  # the last VACUUM applies it


def _thin(store: Store) -> None:
    ids = store.ids("SELECT sketch_id FROM sketch_descriptions ORDER BY 1")
    for rows in inks.read(store, ids):
        if rows.ids:
            blobs = to_blobs([thinned(ink) for ink in rows.inks])
            store.run_many("UPDATE main.sketches SET ink = ? WHERE id = ?", zip(blobs, rows.ids, strict=True))


def _drop_folders(store: Store) -> None:
    """`import` records whole paths, which tell an app's users of the maker's computer."""
    rows = store.rows("SELECT id, CAST(source AS BLOB) FROM main.sketches WHERE source IS NOT NULL")
    paths = ((sketch, PureWindowsPath(store.text(source))) for sketch, source in rows)  # it takes either separator
    names = [(path.name, sketch) for sketch, path in paths if path.root]
    store.run_many("UPDATE main.sketches SET source = ? WHERE id = ?", names)


def tidy(store: Store) -> None:
    """Renew whatever of SQLite's own can hold a deleted row's values."""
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
