import os
import subprocess
import sys
from contextlib import closing

import apsw
import numpy as np
import pytest

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.cli import main
from sketchsql.index import cells
from sketchsql.synthetic import collection, vocabulary
from sketchsql.transfer import bundle

SAMPLES = list(collection(vocabulary(6), writers=3, each=1))
QUERY = SAMPLES[0].ink
SECRET = Ink([[[x, x + 3], [0, 400]] for x in range(0, 390, 30)] + [[[-9, 400], [y, y + 2]] for y in range(9, 390, 40)])


@pytest.fixture
def source(tmp_path):
    with closing(sketchsql.connect(tmp_path / "source.db")) as db, db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", SAMPLES)
    return tmp_path / "source.db"


def make(source, *options, name="out.db"):
    assert main(["bundle", str(source), str(source.with_name(name)), *options]) == 0
    return source.with_name(name)


def run(path, sql, *values):
    with closing(sketchsql.connect(path)) as db:
        return db.execute(sql, values).fetchall()


def plain(path, sql, *values):
    """As a tool without sketchsql would."""
    with closing(apsw.Connection(str(path))) as db:
        return db.execute(sql, values).fetchall()


def answers(db):
    return [
        db.search(QUERY, 8),
        db.search(QUERY, 8, "topology"),
        db.recognize(QUERY),
        db.recognize(QUERY, None, "habit"),
    ]


def test_a_bundle_is_whole_and_its_source_is_untouched(source):
    plain(source, "INSERT INTO sketches (ink, label) VALUES (?, 'late'), ('junk', NULL)", SECRET.to_json())
    before = source.read_bytes()
    out = make(source)
    assert source.read_bytes() == before
    assert sorted(path.name for path in out.parent.iterdir()) == ["out.db", "source.db"]
    assert plain(out, "SELECT * FROM sketches") == plain(source, "SELECT * FROM sketches")
    counts = [plain(out, f"SELECT count(*) FROM sketch_{name}")[0][0] for name in ("pending", "vectors", "errors")]
    assert counts == [0, len(SAMPLES) + 1, 1]
    assert plain(out, "PRAGMA freelist_count; PRAGMA integrity_check") == [(0,), ("ok",)]
    made = out.read_bytes()
    sketchsql.connect(out).close()
    assert out.read_bytes() == made  # nothing was left to derive


def test_a_bundle_of_an_open_wal_file_answers_from_read_only_media(source):
    with closing(sketchsql.connect(source)) as db:
        db.pragma("journal_mode", "wal")
        db.add(SAMPLES[0].ink, "only in the log")
        expected = [[match.id for match in found] for found in answers(db)[:2]], answers(db)[2:]
        out = make(source)
    assert out.read_bytes()[18:20] == b"\1\1"  # the header's word for the rollback journal
    # immutable=1 is how SQLite treats read-only media; unlike a file's mode, it binds root too.
    with closing(
        apsw.Connection(f"{out.as_uri()}?immutable=1", apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    ) as db:
        sketchsql.register(db)
        sql = "SELECT id FROM sketch_search(?, 8, ?)"
        assert [db.execute(sql, [QUERY, method]).get for method in ("shape", "topology")] == expected[0]
        assert list(db.execute("SELECT recognize(?1), recognize(?1, NULL, 'habit')", [QUERY]).get) == expected[1]


def test_the_apps_own_things_are_kept(source):
    run(
        source,
        """PRAGMA user_version = 7; PRAGMA application_id = 99;
           ALTER TABLE sketches ADD COLUMN price REAL; UPDATE sketches SET price = id * 1.5;
           CREATE TABLE parts (name); INSERT INTO parts (rowid, name) VALUES (40, 'bolt');
           CREATE VIEW dear AS SELECT id FROM sketches WHERE price > 25;
           CREATE INDEX by_strokes ON sketches (sketch_stroke_count(ink))""",
    )
    sql = "PRAGMA user_version; PRAGMA application_id; SELECT rowid, name FROM parts; SELECT id FROM dear ORDER BY id"
    assert run(make(source), sql) == [(7,), (99,), (40, "bolt"), (17,), (18,)]


def test_queries_are_left_out_unless_asked_for(source):
    with closing(sketchsql.connect(source)) as db:
        db.execute("""CREATE TABLE audit (ink);
                      CREATE TRIGGER audited AFTER DELETE ON sketch_queries
                      BEGIN INSERT INTO audit VALUES (OLD.ink); END""")
        query = db.ask(SECRET, 5)
        refined = [match.id for match in db.rate(query, [2, 8], [3])]
    out = make(source)
    assert SECRET.to_blob() not in out.read_bytes()
    assert plain(out, "SELECT 1 FROM sketch_queries UNION ALL SELECT 1 FROM sketch_ratings") == []
    with closing(sketchsql.connect(make(source, "--keep-queries", name="kept.db"), readonly=True)) as db:
        assert [match.id for match in db.results(query)] == refined


@pytest.mark.parametrize("options", [[], ["--keep-queries", "--vec0"]])
def test_no_trace_of_a_deleted_row_is_in_the_bytes(source, monkeypatch, options):
    monkeypatch.setattr(cells, "INDEXED_FROM", 10)
    gone = 0x5EC2E7_5EC2E7
    with closing(sketchsql.connect(source)) as db:
        db.execute("PRAGMA secure_delete = 0; CREATE VIRTUAL TABLE words USING fts5(label)").fetchall()
        db.execute("INSERT INTO sketches VALUES (?, ?, 'zlabel', 'aauthor', '/a/private/path', NULL)", [gone, SECRET])
        db.execute("INSERT INTO words VALUES ('indexedword'); INSERT INTO words VALUES ('kept')")
        db.execute("INSERT INTO sketch_files VALUES (1, '/an/imported/file', 0, 0)")
        db.rate(db.ask(gone), [gone])
        db.rebuild()
        traces = [
            SECRET.to_blob(),
            b"zlabel",
            b"aauthor",
            b"/a/private/path",
            b"/an/imported/file",
            b"indexedword",
        ]
        traces += [*db.execute("SELECT features, embedding FROM sketch_vectors WHERE sketch_id = ?", [gone]).get]
        traces += [gone.to_bytes(6, "big")]
        [(centre,)] = db.execute(
            "SELECT centre FROM sketch_cells JOIN sketch_cell_members ON cell = id AND sketch_id = ?", [gone]
        )
        traces.append(centre)
        assert [trace for trace in traces if trace not in source.read_bytes()] == []
        db.execute("ANALYZE; DELETE FROM sketches WHERE id = ?; DELETE FROM words WHERE rowid = 1", [gone])
    out = make(source, *options)
    assert [trace for trace in traces if trace in out.read_bytes()] == []
    assert plain(out, "SELECT count(*) > 0 FROM sqlite_stat1; SELECT label FROM words('kept')") == [(1,), ("kept",)]


def test_nothing_is_overwritten_by_accident(source, capsys):
    out, before = source.with_name("out.db"), source.read_bytes()
    out.write_text("precious")
    os.link(source, source.with_name("link.db"))
    source.with_name("open.db-wal").touch()
    for arguments, message in [
        ([source, out], "--force"),
        ([source, source, "--force"], "itself"),
        ([source, source.with_name("link.db"), "--force"], "itself"),
        ([source, f"{source}-journal"], "itself"),
        ([source, source.parent, "--force"], "folder"),
        ([source, source.parent / "no" / "out.db"], "does not exist"),
        ([source, source.with_name("open.db")], "open.db-wal"),
        ([source.with_name("absent.db"), out, "--force"], "no such file"),
        ([out, source.with_name("new.db")], "not a database"),
    ]:
        assert main(["bundle", *map(str, arguments)]) == 1
        assert message in capsys.readouterr().err
    assert (out.read_text(), source.read_bytes()) == ("precious", before)
    assert plain(make(source, "--force"), "SELECT count(*) FROM sketches") == [(len(SAMPLES),)]


def test_an_interruption_leaves_nothing(source, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(bundle, "tidy", interrupt)
    assert main(["bundle", str(source), str(source.with_name("out.db"))]) == 130
    assert list(source.parent.iterdir()) == [source]


def test_an_empty_database_can_be_bundled(tmp_path):
    sketchsql.connect(tmp_path / "empty.db").close()
    assert run(make(tmp_path / "empty.db", "--vec0"), "SELECT id FROM sketch_search(?)", QUERY) == []


@pytest.mark.parametrize(("column", "method"), [("embedding", "shape"), ("features", "topology")])
def test_vec0_gives_the_distances_of_sketch_search(source, column, method):
    out = make(source, "--vec0")
    sql = f"SELECT distance FROM sketch_vec_{column} WHERE {column} MATCH sketch_{column}(?) AND k = 6"
    expected = run(out, "SELECT distance FROM sketch_search(?, 6, ?)", QUERY, method)
    np.testing.assert_allclose(run(out, sql, QUERY), expected, atol=2e-3)


@pytest.mark.parametrize("tool", [run, plain])
def test_vec0_tables_freeze_the_sketches(source, tool):
    out = make(source, "--vec0")
    tool(out, "CREATE TABLE notes (text); INSERT INTO sketch_queries (sketch_id) VALUES (1)")
    for sql in (
        "INSERT OR IGNORE INTO sketches (ink) SELECT ink FROM sketches",
        "REPLACE INTO sketches (id, ink) SELECT 2, ink FROM sketches WHERE id = 1",
        "UPDATE sketches SET id = 99 WHERE id = 1",
        "DELETE FROM sketches",
    ):
        with pytest.raises(apsw.ConstraintError, match="frozen"):
            tool(out, sql)


def test_vec0_tables_outlive_a_rebuild_and_are_dropped_by_bundling_again(source):
    out = make(source, "--vec0")
    assert main(["rebuild", str(out)]) == 0
    with pytest.raises(apsw.ConstraintError, match="frozen"):
        run(out, "DELETE FROM sketches")
    thawed = make(out, name="thawed.db")
    assert plain(thawed, "DELETE FROM sketches; SELECT name FROM sqlite_schema WHERE name GLOB 'sketch_vec_*'") == []


def test_another_version_does_not_leave_vec0_tables_behind(source):
    out = make(source, "--vec0")
    plain(out, "UPDATE sketch_settings SET value = 'older' WHERE name LIKE 'version of %'")
    stored = out.read_bytes()
    with closing(sketchsql.connect(out)) as db:
        assert db.search(QUERY, 1)[0].id == 1
        with pytest.raises(SketchError, match="stale"):
            db.rebuild()
    assert out.read_bytes() == stored


def test_losing_the_triggers_does_not_leave_vec0_tables_behind(source):
    out = make(source, "--vec0")
    plain(
        out,
        """CREATE TABLE new (id INTEGER PRIMARY KEY, ink, label, author, source, meta);
           INSERT INTO new SELECT * FROM sketches WHERE id > 1;
           DROP TABLE sketches; ALTER TABLE new RENAME TO sketches""",
    )
    with pytest.raises(SketchError, match="stale"):
        sketchsql.connect(out)


def test_the_standard_library_reads_a_vec0_bundle(source):
    script = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute('SELECT count(*) FROM sketch_vectors'))"
    done = subprocess.run([sys.executable, "-c", script, make(source, "--vec0")], capture_output=True, text=True)
    assert done.stdout.strip() == f"({len(SAMPLES)},)"
