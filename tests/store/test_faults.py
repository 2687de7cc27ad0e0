"""Kills, a full disk, interruptions, locks, other processes and threads. No committed row is lost, no answer stale."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Lock

import apsw
import pytest
from shell import literal, shell

import sketchsql
from sketchsql.store.check import check

INSERT = "INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)"
WORKER = """
import sys, sketchsql
from sketchsql.synthetic import collection
path, role, number = sys.argv[1:]
db = sketchsql.connect(path, readonly=role == "reader")
for _, (ink, label, _) in zip(range(25), collection(seed=int(number) + 1)):
    if role == "writer":
        assert db.add(ink, label) == db.search(ink, 1)[0].id
    else:
        sql = "SELECT (SELECT count(*) FROM sketches), (SELECT count(*) FROM sketch_search(?))"
        stored, found = db.execute(sql, (ink,)).get
        assert stored == found
        assert db.candidates(ink)
"""


def found(db, ink):
    return db.execute("SELECT count(*) FROM sketch_search(?)", (ink,)).get


@pytest.mark.skipif(sys.platform == "win32", reason="needs a fork server")
def test_a_short_soak_loses_nothing():
    line = [sys.executable, "-m", "tools.soak", "--seconds", "16"]
    done = subprocess.run(line, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("noted labels") == 2


@pytest.mark.parametrize("room", [1, 12, 25])
def test_a_full_disk_fails_the_transaction_whole(path, samples, room):
    with closing(sketchsql.connect(path)) as db:
        db.pragma("max_page_count", db.pragma("page_count") + room)
        with pytest.raises(apsw.FullError):
            db.execute("BEGIN")
            db.executemany(INSERT, samples)
            db.execute("COMMIT")
        if db.in_transaction:
            db.execute("ROLLBACK")
        assert (found(db, samples[0].ink), check(db.store)) == (24, [])
        db.pragma("max_page_count", 10**6)
        db.add(samples[30].ink)
        assert found(db, samples[0].ink) == 25


def test_a_locked_file_still_answers_and_a_commit_can_be_retried(path, samples, monkeypatch):
    monkeypatch.setattr("sketchsql.database._WAIT", 10)
    shell(path, f"INSERT INTO sketches (ink) VALUES ({literal(samples[30].ink)})")
    with closing(apsw.Connection(str(path))) as other:
        other.execute("BEGIN IMMEDIATE")
        with closing(sketchsql.connect(path)) as db:
            assert db.search(samples[30].ink, 1)[0].id == 25
            with pytest.raises(apsw.BusyError):
                db.add(samples[31].ink)
            other.execute("ROLLBACK; BEGIN; SELECT count(*) FROM sketches").fetchall()
            db.execute("BEGIN")
            db.add(samples[31].ink)
            with pytest.raises(apsw.BusyError):
                db.execute("COMMIT")
            db.add(samples[32].ink)
            other.execute("COMMIT")
            db.execute("COMMIT")
            assert (db.execute("SELECT count(*) FROM sketch_vectors").get, check(db.store)) == (27, [])


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_two_writers_and_two_readers(path, samples, mode):
    shell(path, f"PRAGMA journal_mode = {mode}")
    roles = ["writer", "writer", "reader", "reader"]
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, path, role, str(n)]) for n, role in enumerate(roles)]
    assert [worker.wait() for worker in workers] == [0] * 4
    with closing(sketchsql.connect(path, readonly=True)) as db:
        assert (found(db, samples[0].ink), check(db.store)) == (74, [])


@pytest.mark.parametrize("shared", [True, False])
def test_threads(path, samples, shared):
    turn = Lock()
    with closing(sketchsql.connect(path)) as common:

        def work(sample):
            db = common if shared else sketchsql.connect(path)
            with turn if shared else closing(db):  # apsw lets one thread at a time use a connection
                return db.add(sample.ink) == db.search(sample.ink, 1)[0].id

        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(work, samples[24:64]))
        assert (found(common, samples[0].ink), check(common.store)) == (64, [])


def test_an_apps_own_triggers_and_columns(path, samples):
    with closing(sketchsql.connect(path)) as db:
        db.execute("""
            PRAGMA foreign_keys = ON; PRAGMA recursive_triggers = ON;
            ALTER TABLE sketches ADD COLUMN added TEXT;
            CREATE TABLE inbox (ink);
            CREATE TABLE notes (sketch INTEGER REFERENCES sketches ON DELETE CASCADE);
            CREATE TRIGGER file AFTER INSERT ON inbox BEGIN INSERT INTO sketches (ink) VALUES (NEW.ink); END;
            CREATE TRIGGER stamp AFTER INSERT ON sketches BEGIN
                UPDATE sketches SET added = 'today' WHERE id = NEW.id; INSERT INTO notes VALUES (NEW.id);
            END""")
        db.execute("INSERT INTO inbox VALUES (?)", (samples[30].ink,))
        assert (db.changes(), db.last_insert_rowid()) == (1, 1)
        assert (
            db.execute("SELECT added FROM sketches JOIN sketch_vectors ON sketch_id = id WHERE id = 25").get == "today"
        )
        db.execute("DELETE FROM sketches WHERE id = 25")
        assert (db.execute("SELECT count(*) FROM notes").get, check(db.store)) == (0, [])


def test_writing_while_a_stream_is_open(path, samples):
    with closing(sketchsql.connect(path)) as db:
        db.execute(
            "INSERT INTO sketches (ink) SELECT ink FROM sketch_search(?) JOIN sketches USING (id)", (samples[0].ink,)
        )
        for (sketch,) in db.execute("SELECT id FROM sketch_search(?)", (samples[0].ink,)):
            db.execute("DELETE FROM sketches WHERE id = ?", (sketch,))
        assert db.execute("SELECT count(*) FROM sketches").get == 0
