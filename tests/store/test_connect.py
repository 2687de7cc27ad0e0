import gc
import json
import sqlite3
import weakref
from contextlib import closing

import apsw
import pytest
from shell import literal, shell

import sketchsql
from sketchsql import SketchError
from sketchsql.cli import main


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE Sketches (name)", "did not make"),
        ("CREATE TABLE sketch_settings (x)", "did not make"),
        ("CREATE VIEW sketch_topology AS SELECT 1", "did not make"),
    ],
)
def test_someone_elses_table_is_refused_untouched(connect, tmp_path, script, cause):
    shell(path := tmp_path / "theirs.db", script)
    stored = path.read_bytes()
    with pytest.raises(SketchError, match=cause):
        connect(path)
    assert path.read_bytes() == stored


@pytest.mark.parametrize("readonly", [False, True])
def test_a_newer_format_is_refused_untouched(path, readonly):
    shell(path, "UPDATE sketch_settings SET value = 99 WHERE name = 'format'; DELETE FROM sketches WHERE id = 1")
    stored = path.read_bytes()
    with pytest.raises(SketchError, match="format 99"):
        sketchsql.connect(path, readonly=readonly)
    assert path.read_bytes() == stored


def test_what_cannot_be_opened_says_why(tmp_path):
    (tmp_path / "text").write_text("not a database, " * 50)
    shell(tmp_path / "other.db", "CREATE TABLE t (x)")
    for name, readonly, cause in [
        ("absent.db", True, "no such file"),
        ("absent/a.db", False, "folder"),
        ("text", False, "not a database"),
        ("other.db", True, "not a sketchsql database"),
        ("", False, "not a readable file"),
    ]:
        with pytest.raises(SketchError, match=cause):
            sketchsql.connect(tmp_path / name, readonly=readonly)
    assert not (tmp_path / "absent.db").exists()


def test_a_read_only_connection_never_writes(path, samples):
    shell(path, f"INSERT INTO sketches (ink) VALUES ({literal(samples[30].ink)})")
    stored = path.read_bytes()
    with closing(sketchsql.connect(path, readonly=True)) as db:
        assert db.search(samples[30].ink, 1)[0].id == 25
        with pytest.raises(apsw.ReadOnlyError):
            db.add(samples[0].ink)
    assert path.read_bytes() == stored


def test_query_only_is_kept(path, samples):
    shell(path, f"INSERT INTO sketches (ink) VALUES ({literal(samples[30].ink)})")
    shell(path, "INSERT INTO sketch_queries (sketch_id) VALUES (25)")
    with closing(apsw.Connection(str(path))) as app:
        app.pragma("query_only", 1)
        sketchsql.register(app)
        assert app.execute("SELECT id FROM sketch_results WHERE rank = 1").get == 25
        assert (app.pragma("query_only"), app.execute("SELECT count(*) FROM sketch_pending").get) == (1, 1)


def test_register_refuses_an_open_transaction():
    with closing(apsw.Connection(":memory:")) as app, app, pytest.raises(SketchError, match="transaction"):
        sketchsql.register(app)


def test_a_standard_library_connection_gets_the_functions_and_no_table(samples):
    with closing(sqlite3.connect(":memory:")) as app:
        sketchsql.register(app)
        ink = samples[0].ink
        assert app.execute("SELECT sketch_similarity(?, sketch_json(?))", (ink, ink)).fetchall() == [(1.0,)]
        assert app.execute("SELECT count(*) FROM sqlite_master").fetchall() == [(0,)]


def test_sql_cannot_load_code(db):
    with pytest.raises(apsw.SQLError, match="not authorized"):
        db.execute("SELECT load_extension('absent')")


def test_a_dropped_connection_is_closed(samples):
    db = sketchsql.connect(":memory:")
    db.search(samples[0].ink, within=[db.add(samples[0].ink, "a")])
    db.recognize(samples[0].ink)
    alive = weakref.ref(db)
    del db
    gc.collect()
    assert alive() is None


def test_a_utf16_database_works(tmp_path, samples):
    shell(path := tmp_path / "wide.db", "PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (x)")
    with closing(sketchsql.connect(path)) as db:
        db.execute("INSERT INTO sketches (ink, label) VALUES (?, 'é')", (samples[0].ink.to_json(),))
        assert db.search(samples[0].ink, 1)[0].similarity == 1
        assert db.recognize(samples[0].ink) == db.recognize(samples[0].ink, method="habit") == "é"
        for note in ("first", "second"):
            (source := tmp_path / "in.ndjson").write_text(json.dumps({"drawing": [[[0, 9], [0, 9]]], "note": note}))
            db.import_files([source])
    out = tmp_path / "out.ndjson"
    assert main(["export", str(path), str(out)]) == 0
    first, second = out.read_text(encoding="utf-8").splitlines()
    assert json.loads(first)["word"] == "é"
    assert "second" in second
