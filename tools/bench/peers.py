"""The peers. Each is given the very vectors, or the very ink, that sketchsql stored."""

import json
import math
import subprocess
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw
import apsw.sqlite_extra
import sqlite_vec

import sketchsql
from sketchsql.synthetic import Sample
from tools.bench.timing import Timing

Search = Callable[[bytes], list[int]]
_PROBES = (2, 3, 4, 6, 8, 11, 16, 22, 32, 48)  # the numbers of buckets that vec1 is tried with
_CACHE = -32 * 1024  # as sketchsql.connect sets it


def _open(name: str, source: Path) -> apsw.Connection:
    """The peer's own file. Its name has a checksum of one vector, so that a new model's vectors get a new file."""
    with closing(apsw.Connection(str(source))) as db:
        checksum = zlib.crc32(db.execute("SELECT embedding FROM sketch_vectors WHERE sketch_id = 1").get)
    db = apsw.Connection(str(source.with_suffix(f".{name}-{checksum:08x}")))
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    apsw.sqlite_extra.load(db, "vec1")
    db.pragma("cache_size", _CACHE)
    db.execute("ATTACH ? AS source", (str(source),))
    return db


def vec0(source: Path, column: str) -> Search:
    """sqlite-vec's exact scan of a column of sketch_vectors."""
    db = _open(f"vec0-{column}", source)
    if not db.table_exists("main", "v"):
        size = db.execute(f"SELECT vec_length({column}) FROM sketch_vectors LIMIT 1").get
        with db:
            db.execute(f"CREATE VIRTUAL TABLE v USING vec0(vector float[{size}])")
            db.execute(f"INSERT INTO v (rowid, vector) SELECT sketch_id, {column} FROM sketch_vectors")
    db.execute("DETACH source")
    return lambda vector: [
        row[0] for row in db.execute("SELECT rowid FROM v WHERE vector MATCH ? AND k = 10", (vector,))
    ]


def vec1(source: Path) -> list[list[Search]]:
    """SQLite's inverted file, with √n buckets as its manual advises: whole vectors, and product codes with reranking.

    Each list is one way to search, reading ever more buckets. The caller takes the first with the recall it needs.
    """
    searches = []
    for codesize in (0, 24):
        db = _open(f"vec1-{codesize}", source)
        if not db.table_exists("main", "v"):
            count = db.execute("SELECT count(*) FROM sketch_vectors").get
            buckets = round(math.sqrt(count))
            options = json.dumps({"nbucket": buckets, "codesize": codesize, "nthread": 2})
            step = count // (64 * buckets) or 1
            sample = f"SELECT vec1_train(embedding, ?) FROM sketch_vectors WHERE sketch_id % {step} = 0"
            with db:
                db.execute("CREATE VIRTUAL TABLE v USING vec1(vector)")
                db.execute("INSERT INTO v (rowid, vector) SELECT sketch_id, embedding FROM sketch_vectors")
                db.execute("INSERT INTO v (cmd, arg) VALUES ('rebuild', ?)", (db.execute(sample, (options,)).get,))
        db.execute("DETACH source")
        sql = "SELECT rowid FROM v(?1, ?2)" + (" ORDER BY vec1_l2_distance(vector, ?1) LIMIT 10" if codesize else "")
        for k in (30, 60, 120) if codesize else (10,):
            searches.append([_asker(db, sql, json.dumps({"K": k, "nprobe": probes})) for probes in _PROBES])
    return searches


def _asker(db: apsw.Connection, sql: str, options: str) -> Search:
    return lambda vector: [row[0] for row in db.execute(sql, (vector, options))]


def dollar_q(script: Path, source: Path, tests: list[Sample]) -> Timing:
    """The authors' $Q in Node, taught the rows of `source`. It is handed each test as its own points, in memory."""
    with closing(sketchsql.connect(source, readonly=True)) as db:
        examples = [
            (json.loads(ink), label) for ink, label in db.execute("SELECT sketch_json(ink), label FROM sketches")
        ]
    given = json.dumps({"examples": examples, "tests": [json.loads(test.ink.to_json()) for test in tests]})
    output = subprocess.check_output(["node", Path(__file__).with_name("dollar_q.js"), script], input=given, text=True)
    return Timing.of(*map(list, zip(*json.loads(output), strict=True)))
