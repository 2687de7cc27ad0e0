"""The file is plain SQLite; SQL is the whole interface; what users wrote is the only truth."""

from contextlib import closing

import apsw
import pytest
from shell import literal, run_shell, shell

import sketchsql

REBUILD = """
    BEGIN;
    CREATE TABLE new (id INTEGER PRIMARY KEY, ink, label TEXT, author TEXT, source TEXT, meta TEXT, note TEXT);
    INSERT INTO new SELECT *, NULL FROM sketches;
    DROP TABLE sketches;
    ALTER TABLE new RENAME TO sketches;
    COMMIT;
"""


def exact(db, ink):
    """The ids of the sketches that are this very ink."""
    sql = "SELECT value ->> 'id' FROM json_each(sketch_search(?)) WHERE value ->> 'distance' < 1e-4 ORDER BY 1"
    return [sketch for (sketch,) in db.execute(sql, (ink,))]


def every(db, ink, method="shape"):
    sql = "SELECT value ->> 'id' FROM json_each(sketch_search(?, NULL, ?))"
    return sorted(sketch for (sketch,) in db.execute(sql, (ink, method)))


def count(db, table):
    return db.execute(f"SELECT count(*) FROM {table}").get


@pytest.mark.parametrize("readonly", [False, True])
@pytest.mark.parametrize("first", ["", REBUILD], ids=["as made", "rebuilt by copy and rename"])
def test_another_tools_writes_are_seen_by_the_next_search(connect, path, samples, readonly, first):
    a, b, c = (sample.ink for sample in samples[30:33])
    with closing(connect(path, readonly=readonly)) as db:
        assert exact(db, a) == []
        shell(path, f"{first} INSERT INTO sketches (id, ink) VALUES (100, {literal(a)})")
        assert exact(db, a) == [100]
        shell(path, f"UPDATE sketches SET ink = {literal(b)} WHERE id IN (1, 100)")
        assert (exact(db, a), exact(db, b), exact(db, samples[0].ink)) == ([], [1, 100], [])
        shell(path, f"REPLACE INTO sketches (id, ink) VALUES (2, {literal(c)})")
        assert (exact(db, c), exact(db, samples[1].ink)) == ([2], [])
        shell(path, "DELETE FROM sketches WHERE id IN (3, 100); UPDATE OR REPLACE sketches SET id = 5 WHERE id = 4")
        assert exact(db, samples[3].ink) == [5]
        assert every(db, a) == every(db, a, "topology") == [1, 2, *range(5, 25)]
        assert 2 in [match.id for match in db.search(c, 24, "topology") if match.distance == 0]


def test_derived_tables_are_never_wrong_only_missing_what_is_pending(connect, path, samples):
    shell(path, f"UPDATE sketches SET ink = {literal(samples[30].ink)} WHERE id = 1; DELETE FROM sketches WHERE id = 2")
    assert shell(path, "SELECT * FROM sketch_pending") == [(1,), (2,)]
    for table in ("sketch_vectors", "sketch_topology", "sketch_primitives"):
        assert shell(path, f"SELECT min(sketch_id) FROM {table}") == [(3,)]
    connect(path).close()
    assert shell(path, "SELECT * FROM sketch_pending") == []
    assert shell(path, "SELECT count(*), min(sketch_id) FROM sketch_vectors") == [(23, 1)]


@pytest.mark.parametrize("first", ["", REBUILD], ids=["as made", "rebuilt by copy and rename"])
def test_a_commit_of_ours_derives_another_tools_rows(connect, path, samples, first):
    with closing(connect(path)) as db:
        shell(path, f"{first} INSERT INTO sketches (id, ink) VALUES (100, {literal(samples[30].ink)})")
        db.add(samples[31].ink)
        assert (count(db, "sketch_pending"), count(db, "sketch_vectors")) == (0, 26)
        shell(path, "DELETE FROM sketches WHERE id = 100")
        assert 100 not in every(db, samples[0].ink)


def test_ratings_survive_a_rebuild_of_the_table_unless_their_ink_changed(connect, path, samples):
    with closing(connect(path)) as db:
        db.rate(db.ask(1), [2, 3, 4])
    shell(path, f"{REBUILD} UPDATE sketches SET ink = {literal(samples[30].ink)} WHERE id = 2")
    shell(path, "DELETE FROM sketches WHERE id = 3")
    with closing(connect(path)) as db:
        assert db.execute("SELECT sketch_id FROM sketch_ratings").fetchall() == [(4,)]
        assert exact(db, samples[30].ink) == [2]


def test_rename_vacuum_dump_and_restore_in_the_stock_shell(connect, path, tmp_path, samples):
    with closing(connect(path)) as db:
        query = db.ask(samples[40].ink)
        before = db.rate(query, [1], [9])
    shell(
        path,
        """
        CREATE TABLE mine (x); ALTER TABLE mine RENAME TO ours;
        ALTER TABLE sketches RENAME TO drawings; ALTER TABLE drawings RENAME TO sketches;
        ALTER TABLE sketches ADD COLUMN note; VACUUM""",
    )
    copy = tmp_path / "copy.db"
    run_shell(copy, run_shell(path, ".dump"))
    for (name,) in shell(copy, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"):
        shell(copy, f"SELECT count(*) FROM {name}")
    for file in (path, copy):
        stored = file.read_bytes()
        with closing(connect(file)) as db:
            assert db.results(query) == before
        assert file.read_bytes() == stored  # nothing needed mending


def test_a_table_left_renamed_is_reported_and_nothing_is_dropped(connect, path):
    shell(path, "ALTER TABLE sketches RENAME TO drawings")
    stored = path.read_bytes()
    with pytest.raises(sketchsql.SketchError, match="rename it back"):
        connect(path)
    assert path.read_bytes() == stored


@pytest.mark.parametrize("junk", ["NULL", "'hello'", "x'00ff'", "42", "'[]'", "CAST(x'5bff' AS TEXT)", "x'534bff7f01'"])
def test_a_junk_row_is_listed_and_blocks_nothing(connect, path, samples, junk):
    shell(path, f"INSERT INTO sketches (id, ink, label) VALUES (99, {junk}, 'junk')")
    with closing(connect(path, readonly=True)) as db:
        assert every(db, samples[0].ink) == list(range(1, 25))
    with closing(connect(path)) as db:
        assert db.execute("SELECT sketch_id, length(message) > 5 FROM sketch_errors").fetchall() == [(99, 1)]
        assert db.recognize(samples[0].ink) == samples[0].label
        db.execute("UPDATE sketches SET label = 'still junk' WHERE id = 99")
        db.execute("UPDATE sketches SET ink = ? WHERE id = 99", (samples[30].ink,))
        assert (count(db, "sketch_errors"), exact(db, samples[30].ink)) == (0, [99])


def test_rollback_and_savepoints_undo_everything(connect, path, samples):
    a, b = samples[30].ink, samples[31].ink
    dump = run_shell(path, ".dump")
    with closing(connect(path)) as db:
        db.execute("BEGIN; INSERT INTO sketches (id, ink) VALUES (50, ?); SAVEPOINT s", (a,))
        db.execute("DELETE FROM sketches WHERE id < 51; INSERT INTO sketches (id, ink) VALUES (50, ?)", (b,))
        assert (every(db, a), exact(db, b)) == ([50], [50])
        db.execute("ROLLBACK TO s")
        assert (len(every(db, a)), exact(db, a), exact(db, b)) == (25, [50], [])
        db.execute("ROLLBACK")
        assert every(db, a) == list(range(1, 25))
    assert run_shell(path, ".dump") == dump


@pytest.mark.parametrize("readonly", [False, True])
def test_a_row_that_replace_removes_through_a_unique_index_is_gone(connect, path, samples, readonly):
    shell(path, "CREATE UNIQUE INDEX one_each ON sketches (source); UPDATE sketches SET source = id")
    with closing(connect(path, readonly=readonly)) as db:
        assert exact(db, samples[0].ink) == [1]
        shell(path, f"REPLACE INTO sketches (ink, source) VALUES ({literal(samples[30].ink)}, '1')")
        assert every(db, samples[0].ink) == every(db, samples[0].ink, "topology") == list(range(2, 26))
    connect(path).close()
    assert shell(path, "SELECT min(sketch_id) FROM sketch_vectors") == [(2,)]


def test_vectors_of_another_version_are_never_used(connect, path, samples):
    shell(
        path,
        """UPDATE sketch_settings SET value = 'older' WHERE name = 'version of embedding';
           UPDATE sketch_embeddings SET embedding = zeroblob(512)""",
    )
    for readonly in (True, False):
        with closing(connect(path, readonly=readonly)) as db:
            assert exact(db, samples[4].ink) == [5]
    with closing(connect(path)) as db:
        sql = "SELECT sum(embedding = sketch_embedding(ink)) FROM sketch_vectors JOIN sketches ON id = sketch_id"
        assert db.execute(sql).get == 24


def test_an_apps_own_database_keeps_its_settings(tmp_path, samples):
    app = apsw.Connection(str(tmp_path / "app.db"))
    app.execute("PRAGMA journal_mode = WAL; PRAGMA user_version = 7; PRAGMA application_id = 9").fetchall()
    app.execute("CREATE TABLE notes (text); PRAGMA trusted_schema = OFF")
    sketchsql.register(app)
    sketchsql.register(app)
    app.row_trace = lambda cursor, row: {"row": row}
    with app:
        app.execute("INSERT INTO sketches (ink) VALUES (?); INSERT INTO notes (rowid) VALUES (77)", (samples[0].ink,))
    assert app.last_insert_rowid() == 77
    assert list(app.execute("SELECT id FROM sketch_search(?, 1)", (samples[0].ink,))) == [{"row": (1,)}]
    app.row_trace = None
    assert [app.pragma(name) for name in ("journal_mode", "user_version", "application_id")] == ["wal", 7, 9]
    names = app.execute("SELECT name FROM sqlite_schema WHERE name NOT LIKE 'sketch%' AND name NOT LIKE 'sqlite%'")
    assert names.fetchall() == [("notes",)]
    assert count(app, "sqlite_schema WHERE sql LIKE '%VIRTUAL%'") == 0
    app.close()


def test_a_new_file_is_one_file_once_closed(path):
    assert list(path.parent.iterdir()) == [path]
