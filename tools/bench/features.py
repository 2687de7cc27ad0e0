"""The speed of what the main benchmark leaves out, in a small file and a large one.

    python -m tools.bench.features WORK_DIR [--data DATA_DIR] [--parts PART ...]

Times are milliseconds: median / 99th percentile, or one figure for what is run once. WORK_DIR is as for tools.bench.
"""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw
import numpy as np

import sketchsql
from sketchsql.synthetic import Sample
from sketchsql.web.app import create_app
from sketchsql.web.runner import Runner
from tools.bench import corpus, files, report
from tools.bench.report import Rows
from tools.bench.timing import timed

_ADDED = 2000  # in one batch


def connections(path: Path, queries: list[Sample]) -> Rows:
    """An app's own connection, with ink as JSON."""
    texts = [sample.ink.to_json() for sample in queries]
    for name, connect in (("apsw", apsw.Connection), ("sqlite3", sqlite3.connect)):
        with _copy(path) as copy, closing(connect(str(copy))) as connection:
            yield from _on_connection(name, connection, texts)


def _on_connection(name: str, connection: apsw.Connection | sqlite3.Connection, texts: list[str]) -> Rows:
    sketches = sketchsql.Sketches(connection)

    def add_one(text: str) -> None:
        with connection:
            sketches.add(text)

    def add_all(some: list[str]) -> None:
        with connection, sketches.batch():
            for text in some:
                sketches.add(text)

    yield f"on {name}: `search`", timed(sketches.search, texts[:300])
    yield f"on {name}: `recognize`", timed(sketches.recognize, texts[300:600])
    yield f"on {name}: `add`, committed", timed(add_one, texts[600:700])
    yield f"on {name}: `add` in a batch, a sketch", f"{timed(add_all, [(texts * 2)[:_ADDED]]).median / _ADDED:.3g}"


def within(path: Path, queries: list[Sample]) -> Rows:
    """Other ids in each call, as when many users share a file."""
    inks, rng = [sample.ink for sample in queries[:40]], np.random.default_rng(0)
    with closing(sketchsql.connect(path, readonly=True)) as db:
        ids = np.array(db.execute("SELECT id FROM sketches").get)
        for name, count in (("100 rows", 100), ("half of the rows", len(ids) // 2)):
            calls = [(ink, json.dumps(np.sort(rng.choice(ids, count, replace=False)).tolist())) for ink in inks]
            for call in ("sketch_search(?, 10, NULL, ?)", "recognize(?, NULL, NULL, ?)"):
                timing = timed(lambda values, call=call: db.execute(f"SELECT {call}", values).get, calls)
                yield f"`{call.partition('(')[0]}` within {name}, other ones each time", timing


def curation(path: Path, queries: list[Sample]) -> Rows:
    with _copy(path) as copy, closing(sketchsql.connect(copy)) as db:
        yield "`duplicates`", _once(db.duplicates)
        yield "… then `suspects`", _once(db.suspects)
        db.execute("UPDATE sketches SET label = 'changed' WHERE id = 1")
        yield "… and again, after one label has changed", _once(db.suspects)
        db.execute("UPDATE sketches SET label = NULL")
        yield "`clusters`", _once(db.clusters)


def questions(path: Path, queries: list[Sample]) -> Rows:
    with _copy(path) as copy, closing(sketchsql.connect(copy)) as db:
        db.execute("UPDATE sketches SET author = iif(id % 10, author, 'ann')")
        ask = "SELECT * FROM sketch_questions('ann')"
        yield "`sketch_questions`, for a tenth of the rows", _once(lambda: db.execute(ask).fetchall())


def pad(path: Path, queries: list[Sample]) -> Rows:
    """Its requests, through Flask but with no socket. Each reply has its pictures."""
    texts = [sample.ink.to_json() for sample in queries[:40]]
    with _copy(path) as copy, closing(Runner(sketchsql.connect(copy))) as runner:
        client = create_app(runner, path.name, readonly=False).test_client()

        def post(statement: str, values: dict[str, object]) -> None:
            reply = client.post(f"/api/{statement}", json=values)
            if reply.status_code != 200:
                raise RuntimeError(reply.json)

        for name, statement, values in (
            ("a search, for 15 cards", "search", {"k": 90, "cards": 15}),
            ("the likely labels", "candidates", {"k": 5}),
            ("what a drawing may become", "complete", {"k": 5}),
            ("Teach", "teach", {"label": "taught"}),
            ("the list of labels", "labels", {"k": 2000}),
            ("a page of Browse", "browse", {"k": 60, "from_id": str(2**62)}),
        ):
            requests = [values | {"ink": text} for text in texts]
            yield f"the pad: {name}", timed(lambda one, statement=statement: post(statement, one), requests)


def _once(work: Callable[[], object]) -> str:
    return f"{timed(lambda _: work(), [None]).median:,.0f}"


@contextmanager
def _copy(path: Path) -> Iterator[Path]:
    copy = Path(shutil.copy(path, path.with_suffix(".copy")))
    try:
        yield copy
    finally:
        copy.unlink()


def main() -> None:
    parts = {part.__name__: part for part in (connections, within, curation, questions, pad)}
    parser = report.parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_100, 30_000])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    corpus.save_all(args.work, args.data)
    queries, columns = corpus.load(args.work / corpus.QUERIED), {}
    for size in args.sizes:
        files.grow(path := args.work / f"{size}.db", None, args.work / corpus.SEARCHED, size)
        columns[f"{size:,} sketches"] = report.echoed(row for part in args.parts for row in parts[part](path, queries))
    report.print_table(columns)


if __name__ == "__main__":
    main()
