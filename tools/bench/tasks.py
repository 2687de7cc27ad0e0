"""What `tools.bench.released` times. It runs in a version's own folder, through names that both versions have."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

import sketchsql
from tests.inks import begun
from tools.bench import corpus, files, measures
from tools.bench.timing import timed

Figures = dict[str, float]
_WORK = next(folder for folder in (Path.cwd(), Path.cwd().parent) if (folder / corpus.SEARCHED).exists())
_INSERT = "INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)"
_TOP = "SELECT id FROM sketch_search(?, 10)"
_BULK = 20_000


def build() -> Figures:
    for size in (1_100, corpus.LARGEST):
        files.grow(Path(f"{size}.db"), None, _WORK / corpus.SEARCHED, size)
    for name, size in (("labelled-few", corpus.FEW_LABELLED), ("labelled-many", corpus.MANY_LABELLED)):
        files.grow(Path(f"{name}.db"), None, _WORK / corpus.LABELLED, size)
    return {}


def recognize() -> Figures:
    tests, figures = [(ink, author) for ink, _, author in files.rows(_WORK / corpus.TESTS)], {}
    for file, name in (("few", "150 classes of 7"), ("many", "100,000 rows")):
        with closing(sketchsql.connect(f"labelled-{file}.db")) as db:
            figures[f"`recognize`, {name}"] = timed(
                lambda row: db.execute("SELECT recognize(?, ?)", row).get, tests
            ).median
    unfinished = [(begun(sketchsql.Ink.from_blob(ink), 0.6).to_blob(), author) for ink, author in tests[:200]]
    with closing(sketchsql.connect("labelled-few.db")) as db:
        seconds = [
            _seconds(lambda row=row: db.execute("SELECT * FROM sketch_complete(?, ?, 3)", row).get)
            for row in unfinished
        ]
    return figures | {"`sketch_complete`, first call": seconds[0] * 1e3, "… mean of 200": float(np.mean(seconds)) * 1e3}


def search() -> Figures:
    inks, figures = [row[0] for row in files.rows(_WORK / corpus.QUERIED)], {}
    for size in (1_100, corpus.LARGEST):
        with closing(sketchsql.connect(f"{size}.db")) as db:
            timing = timed(lambda ink: db.execute(_TOP, [ink]).get, inks)
            figures[f"top 10 from ink, {size:,}"] = timing.median
            vectors = [db.execute("SELECT sketch_embedding(?)", [ink]).get for ink in inks]
    with closing(sketchsql.connect(f"{corpus.LARGEST}.db")) as db:  # with none of these queries' cells in memory
        figures["… from a vector"] = timed(lambda vector: db.execute(_TOP, [vector]).get, vectors).median
        figures["… recall"] = measures.Truth(db, vectors[:300]).recall(timing.answers[:300])
    return figures


def vec1() -> Figures:
    """SQLite's own index beside this version, from the same vectors."""
    path = Path(f"{corpus.LARGEST}.db")
    with closing(sketchsql.connect(path)) as db:
        vectors = [db.execute("SELECT sketch_embedding(?)", row[:1]).get for row in files.rows(_WORK / corpus.QUERIED)]
        ours, truth = timed(lambda vector: db.execute(_TOP, [vector]).get, vectors), measures.Truth(db, vectors)
    theirs = measures.fastest_vec1(path, vectors, truth, ours)
    return {"ours": ours.median, "theirs": theirs.median if theirs else float("inf")}


def insert() -> Figures:
    rows = files.rows(_WORK / corpus.SEARCHED, _BULK)
    if not (file := _WORK / "bulk.ndjson").exists():
        drawings = ((sketchsql.Ink.from_blob(ink).to_json(), json.dumps(label)) for ink, label, _ in rows)
        file.write_text("".join(f'{{"word":{label},"drawing":{drawing}}}\n' for drawing, label in drawings))

    def bulk() -> None:
        with closing(sketchsql.connect("scratch.db")) as db, db:
            db.executemany(_INSERT, rows)

    line, figures = [sys.executable, "-m", "sketchsql", "import", "scratch.db", file], {}
    for name, work in (("bulk insert", bulk), ("`sketchsql import`", lambda: subprocess.check_output(line))):
        Path("scratch.db").unlink(missing_ok=True)
        figures[f"{name}, a sketch"] = _seconds(work) / _BULK * 1e3
    with closing(sketchsql.connect(shutil.copy("1100.db", "scratch.db"))) as db:
        timing = timed(lambda row: (db.execute(_INSERT, row), db.execute(_TOP, row[:1]).get), rows[-150:])
    return figures | {"one insert, committed, then a search": timing.median}


def start() -> Figures:
    [(ink, *_)] = files.rows(_WORK / corpus.QUERIED, 1)
    figures = {}
    for name, file, sql in (
        ("search", f"{corpus.LARGEST}.db", _TOP),
        ("`recognize`", "labelled-few.db", "SELECT recognize(?)"),
    ):
        timing = measures.new_process(Path(file), sketchsql.Ink.from_blob(ink), sql)
        figures |= {f"a new process's first {name}": timing.median, f"… its memory in MB ({name})": max(timing.answers)}
    return figures


def _seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(json.dumps({task.__name__: task for task in (build, recognize, search, vec1, insert, start)}[sys.argv[1]]()))
