"""What is timed. Each function yields rows of a name and a figure, for one file."""

import shutil
import subprocess
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

import sketchsql
from sketchsql import Database, Ink
from sketchsql.synthetic import Sample
from tools.bench import peers
from tools.bench.report import Rows
from tools.bench.timing import Timing, timed

_TOP = "SELECT id, distance FROM sketch_search(?, 10, ?)"
_SLOW = 40  # queries for what scans every row
_INDEXED_BY_VEC1 = 10_000  # rows, from which it is worth comparing
_NEW_PROCESS = """
import sys, sketchsql
from tools.bench.timing import peak_megabytes
db = sketchsql.connect(sys.argv[1])
db.execute(sys.argv[2], (sys.argv[3],)).fetchall()
print(peak_megabytes())
"""


class Truth:
    """Exact float search, in numpy."""

    def __init__(self, db: Database, vectors: list[bytes]) -> None:
        self.queries = np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1)
        last = db.execute("SELECT max(id) FROM sketches").get
        self.stored = np.zeros((last + 1, self.queries.shape[1]), np.float32)
        for sketch, blob in db.execute("SELECT sketch_id, embedding FROM sketch_vectors"):
            self.stored[sketch] = np.frombuffer(blob, "<f4")
        blocks = np.array_split(self.queries, len(vectors) // 50 + 1)
        self.tenth = np.concatenate([np.partition(block @ self.stored.T, -10)[:, -10] for block in blocks])

    def recall(self, answers: list[list[int]]) -> float:
        """The share of the ten results that are as near as the true tenth, so that copies count as one another."""
        hits = [
            (self.stored[ids] @ query >= tenth - 1e-6).sum()
            for ids, query, tenth in zip(answers, self.queries, self.tenth, strict=False)
        ]
        return float(np.mean(hits)) / 10


def _top(db: Database, method: str = "shape") -> peers.Search:
    return lambda query: [row[0] for row in db.execute(_TOP, (query, method))]


def _beside(ours: Timing, theirs: Timing) -> str:
    return f"{theirs} ({theirs.median / ours.median:.1f}×)"


def search(path: Path, queries: list[Sample]) -> Rows:
    blobs = [sample.ink.to_blob() for sample in queries]
    with closing(sketchsql.connect(path)) as db:

        def described(column: str, blob: bytes) -> bytes:
            return db.execute(f"SELECT sketch_{column}(?)", (blob,)).get

        vectors = [described("embedding", blob) for blob in blobs]
        truth, ours, scan = Truth(db, vectors), timed(_top(db), blobs), peers.vec0(path, "embedding")
        yield "top 10, from ink", ours
        yield (
            "… our embedding, then vec0",
            _beside(ours, timed(lambda blob: scan(described("embedding", blob)), blobs[:_SLOW])),
        )
        yield "… recall", f"{truth.recall(ours.answers):.3f}"
        with closing(sketchsql.connect(path)) as fresh:  # so that it has none of these queries' cells in memory
            ours = timed(_top(fresh), vectors)
        yield "top 10, from a vector", ours
        if len(truth.stored) > _INDEXED_BY_VEC1:
            theirs = fastest_vec1(path, vectors, truth, ours)
            yield "… vec1 at the same recall", _beside(ours, theirs) if theirs else "never reached it"
        yield "top 10, 'shape-exact', from a vector", timed(_top(db, "shape-exact"), vectors[:_SLOW])
        features = [described("features", blob) for blob in blobs]
        ours = timed(_top(db, "topology"), features)
        yield "'topology' top 10, from a vector", ours
        yield "… vec0", _beside(ours, timed(peers.vec0(path, "features"), features[:_SLOW]))
        yield "'topology' top 10, from ink", timed(_top(db, "topology"), blobs[:300])
        sql = "SELECT max(sketch_similarity(embedding, ?)) FROM (SELECT embedding FROM sketch_vectors LIMIT 1000)"
        yield (
            "`sketch_similarity` over 1,000 stored vectors",
            timed(lambda v: db.execute(sql, (v,)).get, vectors[:_SLOW]),
        )


def fastest_vec1(path: Path, vectors: list[bytes], truth: Truth, ours: Timing) -> Timing | None:
    """At its fastest setting whose recall is within 0.002 of ours, if it has one."""
    enough, reached = truth.recall(ours.answers) - 0.002, []
    for ever_wider in peers.vec1(path):
        timings = (timed(search, vectors) for search in ever_wider)
        reached += islice((timing for timing in timings if truth.recall(timing.answers) >= enough), 1)
    return min(reached, key=lambda timing: timing.median, default=None)


def feedback(path: Path, queries: list[Sample]) -> Rows:
    """Three rounds of rating 20 results by label. The transaction is rolled back, so no disk flush is timed."""
    with closing(sketchsql.connect(path)) as db:
        ids = [db.ask(sample.ink) for sample in queries[:100]]
        sql = "SELECT id FROM sketch_results WHERE query_id = ? ORDER BY rank"
        rate = """INSERT INTO sketch_ratings (query_id, sketch_id, relevant, round)
                  SELECT ?, id, label IS ?, ? FROM sketches WHERE id IN (SELECT value FROM json_each(?))"""
        db.execute("BEGIN")
        seconds = []
        for query, sample in zip(ids, queries, strict=False):
            shown = db.execute(sql, (query,)).get
            for turn in (1, 2, 3):
                started = time.perf_counter()
                db.execute(rate, (query, sample.label, turn, str(shown)))
                shown = db.execute(sql, (query,)).get
                seconds.append(time.perf_counter() - started)
        yield "a feedback round: 20 ratings, then the top 20", Timing.of(seconds, [])
        top = "SELECT id FROM sketch_search(?, 20)"
        yield "… a search for the top 20", timed(lambda s: db.execute(top, (s.ink,)).get, queries[100:400])
        view = "SELECT id FROM sketch_topology_results WHERE query_id = ?"
        yield "… the stored view `sketch_topology_results`", timed(lambda q: db.execute(view, (q,)).get, ids[:10])
        db.execute("ROLLBACK; DELETE FROM sketch_queries")


def writes(path: Path, queries: list[Sample]) -> Rows:
    with closing(sketchsql.connect(path)) as db:
        first = db.execute("SELECT max(id) + 1 FROM sketches").get
        for name, sql, shift in (
            ("insert", "INSERT INTO sketches (id, ink) VALUES (:id, :ink)", 0),
            ("update", "UPDATE sketches SET ink = :ink WHERE id = :id", 100),
            ("delete", "DELETE FROM sketches WHERE id = :id", 200),
        ):

            def step(n: int, sql: str = sql, shift: int = shift) -> None:
                db.execute(sql, {"id": first + n, "ink": queries[n + shift].ink})
                _top(db)(queries[n + shift + 300].ink)

            yield f"one {name}, committed, then a search", timed(step, range(100))


def new_process(path: Path, ink: Ink, sql: str) -> Timing:
    """Its answers are its peak memory, in MB."""
    line = [sys.executable, "-c", _NEW_PROCESS, path, sql, ink.to_json()]
    return timed(lambda _: float(subprocess.check_output(line)), range(9))


def start(path: Path, ink: Ink, name: str, sql: str) -> Rows:
    timing = new_process(path, ink, sql)
    yield f"new process, open, first {name}", f"{timing}, {max(timing.answers):.0f} MB"


def command(path: Path, ink: Ink) -> Rows:
    line = [sys.executable, "-m", "sketchsql", "search", path, "-"]
    yield "`sketchsql search`", timed(lambda _: subprocess.check_output(line, input=ink.to_json(), text=True), range(9))


def churn(path: Path, others: list[Sample], queries: list[Sample]) -> Rows:
    """In a copy, half of the rows are deleted and replaced by another kind of drawing. Half of the queries are too."""
    copy = Path(shutil.copy(path, path.with_suffix(".churn")))
    with closing(sketchsql.connect(copy)) as db:
        db.execute("DELETE FROM sketches WHERE id % 2")
        for at in range(250, len(others), 5000):
            with db:
                db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", others[at : at + 5000])
        vectors = [db.execute("SELECT sketch_embedding(?)", (s.ink,)).get for s in others[:250] + queries[:250]]
        yield "recall after half is replaced", f"{Truth(db, vectors).recall(list(map(_top(db), vectors))):.3f}"
    copy.unlink()


def unknown_classes(path: Path, queries: list[Sample]) -> Rows:
    """In a copy, every row with the label of one of the queries is deleted."""
    queries = list({sample.label: sample for sample in queries}.values())[-150:]  # the rarer classes come last
    copy = Path(shutil.copy(path, path.with_suffix(".unknown")))
    with closing(sketchsql.connect(copy)) as db:
        with db:
            db.executemany("DELETE FROM sketches WHERE label = ?", [[sample.label] for sample in queries])
        vectors = [db.execute("SELECT sketch_embedding(?)", (sample.ink,)).get for sample in queries]
        yield "recall for classes that the file lacks", f"{Truth(db, vectors).recall(list(map(_top(db), vectors))):.3f}"
    copy.unlink()


def recognition(path: Path, tests: list[Sample], dollar_q: Path | None = None) -> Rows:
    rows = [(ink.to_blob(), author) for ink, _, author in tests]
    with closing(sketchsql.connect(path)) as db:
        ours = timed(lambda row: db.execute("SELECT recognize(?, ?)", row).get, rows)
        within = db.execute("SELECT json_group_array(id) FROM sketches WHERE id % 2 AND id <= 20000").get
        narrowed = timed(lambda row: db.execute("SELECT recognize(?, ?, NULL, ?)", (*row, within)).get, rows)
    yield "`recognize`", ours
    yield "… right", _right(tests, ours)
    yield "… with `within`, repeated", narrowed
    if dollar_q:
        theirs = peers.dollar_q(dollar_q, path, tests)
        yield "the authors' $Q, in Node", _beside(ours, theirs)
        yield "… right, by $Q", _right(tests, theirs)
    yield from start(path, tests[0].ink, "answer", "SELECT recognize(?)")


def _right(tests: list[Sample], timing: Timing) -> str:
    return f"{np.mean([test.label == label for test, label in zip(tests, timing.answers, strict=True)]):.3f}"
