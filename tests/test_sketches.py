"""The Python API on an app's own connection."""

import gc
import json
import os
import sqlite3
from contextlib import closing

import apsw
import numpy as np
import pytest
from shell import shell

import sketchsql
from sketchsql import SketchError, Sketches
from sketchsql.sql.kinds import Table
from sketchsql.sql.registry import FUNCTIONS
from sketchsql.store.check import check

INSERT = "INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)"
SETTINGS = [{}, {"isolation_level": "IMMEDIATE"}, {"isolation_level": None}]
SETTINGS += [{"autocommit": False}, {"autocommit": True}]


def derived(path):
    return shell(
        path,
        "SELECT (SELECT count(*) FROM sketches), (SELECT count(*) FROM sketch_pending), count(*) FROM sketch_vectors",
    )[0]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_it_joins_the_callers_transaction_and_never_commits_it(path, samples, tmp_path, settings):
    (file := tmp_path / "one.json").write_text(samples[32].ink.to_json())
    with closing(sqlite3.connect(path, **settings)) as connection:
        for ending, rows in (("ROLLBACK", 24), ("COMMIT", 27)):
            sketches = Sketches(connection)
            if settings in ({"isolation_level": None}, {"autocommit": True}):
                connection.execute("BEGIN")
            key = sketches.add(samples[30].ink, "new")
            connection.execute(INSERT, samples[31])
            sketches.import_files([file])
            assert sketches.rate(sketches.ask(key), [key])[0].id == key
            assert connection.execute("SELECT recognize(?)", [samples[30].ink]).fetchone() == ("new",)
            assert (connection.in_transaction, derived(path)) == (True, (24, 0, 24))
            connection.rollback() if settings == {"autocommit": False} and rows == 24 else connection.execute(ending)
            assert (derived(path), len(sketches.search(samples[0].ink, 99))) == ((rows, 0, rows), rows)


@pytest.mark.parametrize("module", [sqlite3.connect, apsw.Connection])
def test_tables_made_in_a_transaction_that_is_rolled_back_are_made_again(tmp_path, samples, module):
    with closing(module(str(tmp_path / "app.db"))) as connection:
        connection.execute("BEGIN")
        sketches = Sketches(connection)
        sketches.add(samples[0].ink)
        connection.execute("ROLLBACK")
        assert list(connection.execute("SELECT * FROM sqlite_schema")) == []
        assert sketches.search(samples[0].ink) == []
        assert sketches.add(samples[1].ink) == sketches.search(samples[1].ink)[0].id


def test_any_way_of_writing_leaves_the_file_derived_and_no_transaction_open(path, samples):
    ink = samples[30].ink.to_json()
    with closing(sqlite3.connect(path)) as connection:
        sketches = Sketches(connection)
        connection.executescript(f"INSERT INTO sketches (ink) VALUES ('{ink}'); DELETE FROM sketches WHERE id = 1")
        connection.execute("WITH one AS (SELECT ? AS ink) INSERT INTO sketches (ink) SELECT ink FROM one", [ink])
        assert (connection.in_transaction, derived(path)) == (False, (25, 0, 25))
        with connection:
            connection.executemany(INSERT, samples[31:34])
            assert connection.execute(INSERT, samples[34]).lastrowid == 30
            assert connection.execute("UPDATE sketches SET ink = ?, id = id + 100 WHERE id < 5", [ink]).rowcount == 3
            connection.execute("INSERT INTO sketches (ink) SELECT ink FROM sketches LIMIT 2")
            connection.execute("INSERT OR IGNORE INTO sketches (id, ink) VALUES (9, ?)", [ink])
            connection.execute("REPLACE INTO sketches (id, ink) VALUES (10, ?)", [ink])
            connection.execute("INSERT INTO sketch_queries (ink) VALUES (?)", [ink])
            connection.execute("INSERT INTO sketch_stroke_labels VALUES (1, 'ann', '[[[0, 9], [0, 9]]]', 'line')")
        assert (derived(path), check(sketches.store)) == ((31, 0, 31), [])
    assert shell(path, "SELECT count(*) FROM sketch_query_points UNION SELECT count(*) FROM sketch_models") == [(1,)]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # once Datasette has been imported
def test_bad_ink_names_its_cause(path, samples):
    ragged = "[[[0, 1], [0]]]"
    with closing(sqlite3.connect(path)) as connection:
        sketches = Sketches(connection)
        for call in (sketches.add, sketches.search, sketches.recognize, sketches.ask, sketches.complete):
            with pytest.raises(SketchError, match="ragged"):
                call(ragged)
        with pytest.raises(sqlite3.Error, match="ragged"):
            connection.execute("INSERT INTO sketches (ink) VALUES (?), (?)", [samples[0].ink, ragged])
        with pytest.raises(sqlite3.Error, match="ragged"), sketches.batch():
            sketches.add(samples[0].ink)
            connection.execute("UPDATE sketches SET ink = ?", [ragged])
        with pytest.raises(sqlite3.OperationalError):
            connection.execute("SELECT recognize(?)", [ragged])
        assert "ragged" in str(sketches.last_error)
        with pytest.raises(SketchError, match="no sketch 99"):
            sketches.rate(sketches.ask(1), [99])
        connection.commit()
    assert derived(path) == (24, 0, 24)


@pytest.mark.parametrize("function", [one for one in FUNCTIONS if isinstance(one, Table)], ids=lambda one: one.name)
def test_the_scalar_form_has_the_same_rows(connect, path, samples, function):
    first = {"ink": samples[3].ink, "query_id": 1, "author": samples[0].author}.get(function.arguments.split()[0])
    with closing(sketchsql.connect(path)) as ours, closing(connect(path)) as db:
        ours.ask(1)
        rows = ours.execute(f"SELECT * FROM {function.name}(?)", [first]).fetchall()
        rows = [[sketchsql.Ink.from_blob(v).to_json() if isinstance(v, bytes) else v for v in row] for row in rows]
        found = json.loads(db.execute(f"SELECT {function.name}(?)", [first]).get)
        assert found == [dict(zip(function.names, row, strict=True)) for row in rows]
        assert db.execute(f"SELECT {function.name}(NULL)").get == "[]"


def test_the_apps_factories_are_kept_and_do_not_matter(path, samples):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory, connection.text_factory = lambda _, row: {"row": row}, bytes
        sketches = Sketches(connection)
        sketches.add(samples[30].ink, "é")
        assert sketches.recognize(samples[30].ink) == sketches.results(sketches.ask(25))[0].label == "é"
        assert connection.execute("SELECT 'a'").fetchone() == {"row": (b"a",)}


@pytest.mark.skipif(not hasattr(sqlite3.Connection, "enable_load_extension"), reason="this Python loads none")
@pytest.mark.parametrize("allowed", [False, True])
def test_extension_loading_is_left_as_it_was(allowed):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.enable_load_extension(allowed)
        Sketches(connection)
        with pytest.raises(sqlite3.OperationalError) as refusal:
            connection.load_extension("absent")
        assert ("not authorized" in str(refusal.value)) != allowed


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a list of descriptors")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_dropped_connection_is_closed_and_a_closed_one_says_so(path, samples):
    gc.collect()
    before = len(os.listdir("/dev/fd"))
    for _ in range(3):
        Sketches(sqlite3.connect(path)).add(samples[0].ink)  # it would wait for the last one's lock
        gc.collect()
    assert len(os.listdir("/dev/fd")) == before
    sketches = Sketches(connection := sqlite3.connect(path))
    assert Sketches(connection).store is sketches.store
    connection.close()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        sketches.search(samples[0].ink)


def test_values_as_programs_really_pass_them(connect, path, samples):
    shell(path, "UPDATE sketches SET label = CAST(x'e9' AS TEXT), author = CAST(x'ff' AS TEXT) WHERE id = 1")
    with closing(connect(path)) as db:
        assert db.search(samples[0].ink, np.int64(1), within=np.arange(5))[0][4:6] == ("\ufffd", "\ufffd")
        query = db.ask(np.int64(1), np.int32(3))
        assert db.rate(np.int64(query), np.array([1]))[0].label == db.recognize(samples[0].ink, within=[1]) == "\ufffd"
        key = db.add(samples[0].ink, np.str_("a"), np.int64(7), meta={"x": float("nan"), "n": np.int64(3)})
        assert db.execute("SELECT author, meta FROM sketches WHERE id = ?", [key]).get == ("7", '{"x":null,"n":3}')
        for bad in ({"meta": {"x": object()}}, {"label": "\ud800"}, {"meta": {"x": "\ud800"}}):
            with pytest.raises(SketchError):
                db.add(samples[0].ink, **bad)
