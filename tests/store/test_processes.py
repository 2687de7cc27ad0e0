"""Two copies of SQLite, forks and thread pools. Each test is a program of its own, since these belong to a process."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest
from shell import shell

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX locks and fork")

START = """
import os, sqlite3, subprocess, sys, threading, time
import apsw, pytest, sketchsql
from sketchsql import SketchError
from sketchsql.synthetic import collection

path = sys.argv[1]
inks = [sample.ink for _, sample in zip(range(60), collection(seed=7))]
INSERT = "INSERT INTO sketches (ink) VALUES (?)"

def in_child(work):
    if not (child := os.fork()):
        work()
        sys.exit()
    return lambda: os.waitpid(child, 0)[1]

def locked_for_others():
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True).returncode != 0
"""
SMALL = "from sketchsql.index import cells; cells.INDEXED_FROM, cells.USUAL_SIZE, cells.LARGEST_SIZE = 100, 20, 40"
MODES = pytest.mark.parametrize("mode", ["delete", "wal"])


def run(path, program, mode="delete", rows=None):
    shell(path, f"PRAGMA journal_mode = {mode}; CREATE TABLE notes (text)")
    variables = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    line = [sys.executable, "-c", START + dedent(program), str(path)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=240, env=variables)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert shell(path, "PRAGMA integrity_check") == [("ok",)]
    if rows is not None:
        assert (
            shell(path, "SELECT count(*) FROM sketches UNION ALL SELECT count(*) FROM sketch_vectors") == [(rows,)] * 2
        )


@MODES
def test_sqlite3_and_apsw_see_each_others_locks(path, mode):
    program = """
        early = sqlite3.connect(path, timeout=0)
        early.execute("SELECT * FROM notes").fetchall()
        db = sketchsql.connect(path)
        db.set_busy_timeout(0)
        for ink in inks[:5]:
            db.add(ink)
            app = sqlite3.connect(path)
            with app:
                app.execute("INSERT INTO notes VALUES (?)", ["x" * 5000])
            app.close()
        plain = apsw.Connection(path)
        assert (apsw.vfs_names()[0], plain.open_vfs, plain.vfsname("main")) == ("unix",) * 3
        for holder in (early, plain, db):
            holder.execute("BEGIN IMMEDIATE")
            sqlite3.connect(path).close(), apsw.Connection(path).close(), sketchsql.connect(path).close()
            assert locked_for_others()
            for other in {early, plain, db} - {holder}:
                with pytest.raises((apsw.BusyError, sqlite3.OperationalError), match="locked"):
                    other.execute("INSERT INTO notes VALUES ('through')")
            holder.execute("COMMIT")
    """
    run(path, program, mode, rows=29)
    assert shell(path, "SELECT count(*) FROM notes") == [(5,)]


def test_where_locks_cannot_be_shared_the_second_to_open_is_refused(path):
    program = """
        elsewhere = apsw.Connection(path + "-other")
        first = sqlite3.connect(path)
        with pytest.raises(SketchError, match="Use sketchsql.Sketches"):
            sketchsql.connect(path)
        first.close()
        db, second = sketchsql.connect(path), sketchsql.connect(path)
        os.symlink(path, path + "-link")
        for name in (path, f"file:{path}?mode=ro", path + "-link"):
            with pytest.raises(SketchError, match="another copy of SQLite"):
                sqlite3.connect(name, uri=True)
        sqlite3.connect(path + "-third").close()
        db.add(inks[0])
        db.close(), second.close()
        sqlite3.connect(path).close()
    """
    run(path, program, rows=25)


def test_opening_does_not_wait_for_a_lock_that_this_thread_holds(path):
    program = """
        sketchsql.connect(path).close()
        app = sqlite3.connect(path)
        with app:
            app.execute(INSERT, [inks[0]])
        app.execute("INSERT INTO notes VALUES ('open')")
        started = time.monotonic()
        assert sketchsql.connect(path).search(inks[0], 1)[0].id == 25
        assert time.monotonic() - started < 25  # a statement waits for 30
    """
    run(path, program)


def test_a_thread_that_outlives_the_main_one_can_commit(path):
    program = f"""
        def late():
            threading.main_thread().join()
            with db:
                db.executemany(INSERT, zip(inks * 20))
                db.execute("INSERT INTO sketch_stroke_labels VALUES (1, 'ann', '[[[0, 9, 9], [0, 0, 9]]]', 'line')")

        {SMALL}
        db = sketchsql.connect(path)
        threading.Thread(target=late).start()
    """
    run(path, program, rows=1224)


def test_a_forked_child_can_regroup_the_index(path):
    program = f"""
        {SMALL}

        def grow():
            db = sketchsql.connect(path)
            with db:
                db.executemany(INSERT, zip(inks * 10))
            db.close()

        grow()
        assert in_child(grow)() == 0
    """
    run(path, program, rows=1224)


@MODES
def test_a_child_leaves_its_parents_transaction_alone(path, mode):
    program = """
        db = sketchsql.connect(path)
        db.pragma("cache_size", 1)  # so that the transaction reaches the file

        def child():
            for use in (lambda: db.add(inks[0]), lambda: db.execute("COMMIT"), lambda: sketchsql.connect(path)):
                with pytest.raises(SketchError, match="fork"):
                    use()
            db.close()

        with db:
            db.executemany(INSERT, zip(inks * 5))
            assert in_child(child)() == 0  # it leaves through this block
            db.add(inks[0])
    """
    run(path, program, mode, rows=325)


@MODES
def test_a_child_can_go_on_after_its_parent_closes(path, mode):
    program = f"""
        db = sketchsql.connect(path)
        db.add(inks[0])
        to_parent, to_child = os.pipe(), os.pipe()

        def child():
            if {mode == "wal"}:
                with pytest.raises(SketchError, match="connect again"):
                    db.search(inks[0])
            else:
                assert db.search(inks[0], 1)[0].id == 25
            own = sketchsql.connect(path)
            own.add(inks[1])
            os.write(to_parent[1], b".")
            os.read(to_child[0], 1)
            own.add(inks[2])
            os._exit(0)

        wait = in_child(child)
        os.close(to_parent[1])
        os.read(to_parent[0], 1)
        db.close()
        os.write(to_child[1], b".")
        assert wait() == 0
    """
    run(path, program, mode, rows=27)


def test_no_thread_pool_is_woken_and_the_hosts_settings_stay(path):
    program = """
        import numpy, threadpoolctl

        def threads():
            return {library["filepath"]: library["num_threads"] for library in threadpoolctl.threadpool_info()}

        def commit():
            with sketchsql.connect(":memory:") as db:
                db.executemany("INSERT INTO sketches (ink, label) VALUES (?, random() % 50)", zip(inks * 18))
            made.append(db)

        threadpoolctl.threadpool_limits(3)
        before, made = threads(), []
        workers = [threading.Thread(target=commit) for _ in range(2)]
        [worker.start() for worker in workers], [worker.join() for worker in workers]
        assert before.items() <= threads().items() and 3 in before.values()

        db = made[0]
        with db:
            db.executemany(INSERT, zip(inks * 70))  # BLAS would share out a product of this size
        query = db.ask(1)
        time.sleep(0.5)
        process, thread = time.process_time(), time.thread_time()
        for ink in inks[:8]:
            db.search(ink), db.complete(ink), db.recognize(ink), db.spot(ink), db.rate(query, range(1, 200))
            db.execute("SELECT recognize(?1), sketch_search(?1, 5), count(*) FROM sketch_search(?1, 5)", [ink]).get
        mine = time.thread_time() - thread
        assert time.process_time() - process < 1.05 * mine
    """
    run(path, program)
