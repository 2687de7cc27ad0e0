"""Work one file from many connections, threads and processes, with timeouts, forks and kills. Nothing may be lost.

    python -m tools.soak [--seconds 600] [--seed 0]

Half of the time is spent in each journal mode. A worker notes a label once the row that bears it is committed. At the
end, and after some kills, every noted row must be stored and found, and the file must pass `check`.
"""

import argparse
import json
import multiprocessing
import os
import random
import signal
import sqlite3
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import closing, suppress
from itertools import count, islice
from pathlib import Path

import apsw

import sketchsql
from sketchsql.index import cells
from sketchsql.store.check import check
from sketchsql.synthetic import collection

_INKS = [sample.ink for sample in islice(collection(writers=3, each=1), 120)]
_INSERT = "INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)"
_WORKERS = 2
_WAIT = 120  # seconds for a lock


class Timeout(Exception):
    pass


class Worker:
    """One thread's connections, and the jobs that it picks from."""

    def __init__(self, path: Path, seed: int) -> None:
        self.path, self.rng, self.labels = path, random.Random(seed), (f"{seed}-{number}" for number in count())
        self.ours = sketchsql.connect(path)
        self.ours.set_busy_timeout(_WAIT * 1000)
        self.standard = sqlite3.connect(path, _WAIT)
        self.sketches = sketchsql.Sketches(self.standard)

    def row(self, author: str | None = None) -> tuple[bytes, str, str | None]:
        return self.rng.choice(_INKS).to_blob(), next(self.labels), author

    def note(self, job: str, *labels: str) -> None:
        descriptor = os.open(f"{self.path}.notes", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(descriptor, json.dumps([job, *labels]).encode() + b"\n")
        os.close(descriptor)

    def add(self) -> None:
        self.ours.add(*(row := self.row()))
        self.note("add", row[1])

    def add_on_sqlite3(self) -> None:
        with self.standard:
            self.sketches.add(*(first := self.row()))
            self.standard.execute(_INSERT, second := self.row())
        self.note("add_on_sqlite3", first[1], second[1])

    def another_tool(self) -> None:
        """A connection without sketchsql, of either kind, that opens, writes and closes."""
        if self.rng.random() < 0.5:
            connection = sqlite3.connect(self.path, _WAIT)
        else:
            connection = apsw.Connection(str(self.path))
            connection.set_busy_timeout(_WAIT * 1000)
        with closing(connection), connection:
            connection.execute("INSERT INTO notes VALUES (?)", [self.rng.randbytes(5000)])
            connection.execute(_INSERT, row := self.row())
        self.note("another_tool", row[1])

    def regroup_the_index(self) -> None:
        with self.ours.batch():
            self.ours.execute("DELETE FROM sketches WHERE author = 'passing'")
            self.ours.executemany(_INSERT, [self.row("passing") for _ in range(self.rng.choice([0, 150, 600]))])
        self.note("regroup_the_index")

    def import_a_file(self) -> None:
        label = next(self.labels)
        lines = (json.dumps({"word": label, "drawing": json.loads(ink.to_json())}) for ink in self.rng.sample(_INKS, 5))
        (file := self.path.with_name(f"{label}.ndjson")).write_text("\n".join(lines))
        assert self.ours.import_files([file]).added == 5
        self.note("import_a_file", label)

    def search(self) -> None:
        sql = "SELECT (SELECT count(*) FROM sketches), json_array_length(sketch_search(?))"
        [(stored, found)] = self.rng.choice([self.ours, self.standard]).execute(sql, [_INKS[0]]).fetchall()
        assert stored == found, "a search missed a row"
        self.note("search")

    def time_out(self) -> None:
        row, on_sqlite3 = self.row(), self.rng.random() < 0.5
        try:
            signal.setitimer(signal.ITIMER_REAL, self.rng.uniform(1e-5, 0.01))
            (self.sketches if on_sqlite3 else self.ours).add(*row)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except Timeout:
            self.standard.commit()  # whatever is there must be whole
            self.note("time_out")
        else:
            self.standard.commit()
            self.note("add", row[1])

    def fork(self) -> None:
        """The child tries the connection that it inherits, then writes through one of its own."""
        self.standard.close()  # the standard library's must not cross a fork
        row, inherited = self.row(), self.row()
        if not (child := os.fork()):
            try:
                with suppress(sketchsql.SketchError):
                    self.ours.add(*inherited)
                    self.note("add", inherited[1])
                with closing(sketchsql.connect(self.path)) as own:
                    own.set_busy_timeout(_WAIT * 1000)
                    own.add(*row)
                self.ours.close()
                self.note("fork", row[1])
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        self.add()
        assert os.waitpid(child, 0)[1] == 0, "a forked child failed"
        self.standard = sqlite3.connect(self.path, _WAIT)
        self.sketches = sketchsql.Sketches(self.standard)

    def work(self) -> None:
        jobs = [self.add, self.add_on_sqlite3, self.another_tool] * 3
        self.rng.choice([*jobs, self.regroup_the_index, self.import_a_file, self.search])()

    def with_a_thread(self) -> None:
        def beside(seed: int) -> None:
            worker = Worker(self.path, seed)
            for _ in range(5):
                worker.work()
            worker.ours.close()
            worker.standard.close()

        (thread := threading.Thread(target=beside, args=[self.rng.getrandbits(48)])).start()
        while thread.is_alive():
            self.work()
        self.note("with_a_thread")


def _work(path: Path, seed: int) -> None:
    def time_is_up(*_: object) -> None:
        raise Timeout

    def fail(failure: threading.ExceptHookArgs) -> None:
        traceback.print_exception(failure.exc_value)
        os._exit(1)

    os.setpgid(0, 0)
    threading.excepthook = fail
    signal.signal(signal.SIGALRM, time_is_up)
    cells.INDEXED_FROM, cells.USUAL_SIZE, cells.LARGEST_SIZE, cells.SMALLEST_SIZE = 100, 20, 40, 4
    worker = Worker(path, seed)
    worker.add()  # so that no import is interrupted
    while True:
        worker.rng.choice([worker.work] * 4 + [worker.time_out] * 4 + [worker.fork, worker.with_a_thread])()


def soak(path: Path, mode: str, seconds: float, rng: random.Random) -> Counter[str]:
    """How often each job was done. Raises AssertionError if anything is wrong."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["sketchsql.database", "sketchsql.synthetic", "sketchsql.transfer.importing"])
    with closing(sketchsql.connect(path)) as db:
        db.execute(f"PRAGMA journal_mode = {mode}; CREATE TABLE notes (data)").fetchall()
    Path(f"{path}.notes").touch()
    workers, kills, end = [], 0, time.monotonic() + seconds

    def kill(worker: multiprocessing.Process) -> None:
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.kill()
        worker.join()
        assert worker.exitcode == -signal.SIGKILL, "a worker failed by itself"

    try:
        while time.monotonic() < end:
            while len(workers) < _WORKERS:
                workers.append(context.Process(target=_work, args=(path, rng.getrandbits(48))))
                workers[-1].start()
            time.sleep(rng.uniform(0.2, 3))
            kill(workers.pop(rng.randrange(_WORKERS)))
            kills += 1
            if kills % 20 == 0:
                while workers:
                    kill(workers.pop())
                _verify(path)
    finally:
        for worker in workers:
            kill(worker)
    return _verify(path) + Counter(kill=kills)


def _verify(path: Path) -> Counter[str]:
    notes = [json.loads(line) for line in Path(f"{path}.notes").read_text().splitlines()]
    noted = {label for _, *labels in notes for label in labels}
    with closing(sketchsql.connect(path)) as db:
        assert check(db.store) == []  # it starts with SQLite's integrity_check
        assert db.execute("SELECT count(*) FROM sketch_errors").get == 0, "good ink was taken for bad"
        found = db.execute("SELECT label FROM sketch_search(?) JOIN sketches USING (id)", [_INKS[0]])
        assert noted <= {label for (label,) in found}, "a committed row is lost"
    return Counter(job for job, *_ in notes) + Counter({"noted labels": len(noted)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for mode in ("delete", "wal"):
            done = soak(Path(scratch, f"{mode}.db"), mode, args.seconds / 2, random.Random(f"{args.seed} {mode}"))
            print(f"{mode}: {json.dumps(dict(sorted(done.items())))}", flush=True)
    print("Nothing was lost, stale or damaged.", file=sys.stderr)
