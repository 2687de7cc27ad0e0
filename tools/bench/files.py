"""Building the benchmark's databases. Each insert runs in a process of its own, so that its memory can be measured."""

import json
import multiprocessing
import shutil
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import apsw

import sketchsql
from sketchsql.synthetic import Sample
from tools.bench.timing import peak_megabytes

_COMMIT = 50_000  # rows in a transaction


def save(path: Path, samples: Iterable[Sample], size: int) -> Path:
    """Ink blobs in a plain table, from which they are inserted: making them is no part of what is timed."""
    if not path.exists():
        db = apsw.Connection(str(part := path.with_suffix(".part")))
        with db:
            db.execute("DROP TABLE IF EXISTS corpus; CREATE TABLE corpus (ink, label, author)")
            rows = ((ink.to_blob(), label, author) for ink, label, author in islice(samples, size))
            db.executemany("INSERT INTO corpus VALUES (?, ?, ?)", rows)
        db.close()
        part.rename(path)
    return path


def rows(path: Path, count: int = -1) -> list[tuple[bytes, str, str | None]]:
    """What `save` stored."""
    with closing(apsw.Connection(str(path))) as db:
        return db.execute("SELECT * FROM corpus LIMIT ?", [count]).fetchall()


def grow(path: Path, smaller: Path | None, corpus: Path, size: int) -> dict[str, float]:
    """Make `path` from a copy of `smaller` and more of the corpus, unless it is there. Returns what that cost."""
    record = path.with_suffix(".json")
    if not record.exists():
        path.unlink(missing_ok=True)
        if smaller:
            shutil.copy(smaller, path)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
            record.write_text(json.dumps(child.submit(_insert, path, corpus, size).result()))
    sketchsql.connect(path).close()  # which derives it again, if a model has changed since
    return json.loads(record.read_text())


def _insert(path: Path, corpus: Path, size: int) -> dict[str, float]:
    db, source = sketchsql.connect(path), apsw.Connection(str(corpus))
    first = db.execute("SELECT count(*) FROM sketches").get
    for done in range(first, size, _COMMIT):
        rows = source.execute("SELECT * FROM corpus WHERE rowid BETWEEN ? AND ?", (done + 1, min(done + _COMMIT, size)))
        with db:
            db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", rows)
    db.close()
    return {"megabytes": peak_megabytes(), "bytes": path.stat().st_size / size}
