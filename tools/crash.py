"""Kill a writer at random moments, and see that no committed row is lost and no answer is stale.

    python -m tools.crash [--kills 200]

The writer takes turns at importing, committing single rows, and growing and shrinking the index, in both journal modes.
"""

import argparse
import json
import multiprocessing
import random
import tempfile
import time
from contextlib import closing, redirect_stdout
from io import StringIO
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

import sketchsql
from sketchsql import cli
from sketchsql.index import cells
from sketchsql.store.check import check
from sketchsql.synthetic import collection

_INKS = [sample.ink for sample in islice(collection(writers=3, each=1), 120)]


def _write(path: Path, job: str, committed: Connection) -> None:
    """Write for ever, reporting a label once its rows are committed."""
    cells.INDEXED_FROM, cells.USUAL_SIZE, cells.LARGEST_SIZE, cells.SMALLEST_SIZE = 100, 20, 40, 4
    db = sketchsql.connect(path)
    committed.send(None)
    for turn in count():
        name = f"{time.time_ns()}-{turn}"
        if job == "commit":
            db.add(_INKS[turn % len(_INKS)], name)
        elif job == "index":
            with db:
                db.execute("DELETE FROM sketches WHERE author = 'passing'")
                db.executemany("INSERT INTO sketches (ink, author) VALUES (?, 'passing')", zip(_INKS * (turn % 2)))
                db.add(_INKS[0], name)
        else:
            lines = (json.dumps({"word": name, "drawing": json.loads(ink.to_json())}) for ink in _INKS[:20])
            (file := path.with_name(f"{name}.ndjson")).write_text("\n".join(lines))
            with redirect_stdout(StringIO()):
                assert cli.main(["import", str(path), str(file)]) == 0
        committed.send(name)


def crash(folder: Path, kills: int) -> int:
    """Returns how many kills left a transaction to be undone. Raises AssertionError if anything is wrong."""
    context, rng, interrupted = multiprocessing.get_context("forkserver"), random.Random(0), 0
    context.set_forkserver_preload(["sketchsql.database", "sketchsql.synthetic", "sklearn.cluster"])
    written: dict[Path, set[str]] = {}
    for kill in range(kills):
        names = written.setdefault(path := folder / f"{kill // 3}.db", set())
        with closing(sketchsql.connect(path)) as db:
            db.pragma("journal_mode", ("delete", "wal")[kill // 3 % 2])
        reports, committed = context.Pipe(duplex=False)
        writer = context.Process(target=_write, args=(path, ("index", "import", "commit")[kill % 3], committed))
        writer.start()
        committed.close()
        reports.recv()
        time.sleep(rng.uniform(0.01, 0.4))
        assert writer.is_alive(), "the writer failed by itself"
        writer.kill()
        writer.join()
        try:
            while True:
                names.add(reports.recv())
        except EOFError:
            interrupted += any(Path(f"{path}-{suffix}").exists() for suffix in ("journal", "wal"))
        _verify(path, names)
    return interrupted


def _verify(path: Path, names: set[str]) -> None:
    with closing(sketchsql.connect(path)) as db:
        assert names <= {label for (label,) in db.execute("SELECT label FROM sketches")}, "a committed row is lost"
        assert check(db.store) == []
        found = sorted(sketch for (sketch,) in db.execute("SELECT id FROM sketch_search(?)", (_INKS[0],)))
        assert found == [sketch for (sketch,) in db.execute("SELECT id FROM sketches ORDER BY id")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{kills} kills, {crash(Path(scratch), kills)} of which left a journal. Nothing was lost or stale.")
