"""The peers, each in a file of its own and given the very vectors that sketchsql stored."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import apsw
import apsw.sqlite_extra
import sqlite_vec

Search = Callable[[bytes], list[int]]
_CACHE = -32 * 1024  # as sketchsql.connect sets it


def _open(path: Path, source: Path) -> apsw.Connection:
    db = apsw.Connection(str(path))
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    apsw.sqlite_extra.load(db, "vec1")
    db.pragma("cache_size", _CACHE)
    db.execute("ATTACH ? AS source", (str(source),))
    return db


def vec0(source: Path, column: str) -> Search:
    """sqlite-vec's exact scan of a column of sketch_vectors."""
    db = _open(source.with_suffix(f".vec0-{column}"), source)
    if not db.table_exists("main", "v"):
        size = db.execute(f"SELECT vec_length({column}) FROM sketch_vectors LIMIT 1").get
        with db:
            db.execute(f"CREATE VIRTUAL TABLE v USING vec0(vector float[{size}])")
            db.execute(f"INSERT INTO v (rowid, vector) SELECT sketch_id, {column} FROM sketch_vectors")
    db.execute("DETACH source")
    return lambda vector: [
        row[0] for row in db.execute("SELECT rowid FROM v WHERE vector MATCH ? AND k = 10", (vector,))
    ]


def vec1(source: Path) -> dict[str, Search]:
    """SQLite's inverted file, with √n buckets as its manual advises: whole vectors, and product codes with reranking.

    Each is offered with several numbers of probes, and the caller takes the fastest that has the recall it needs.
    """
    searches = {}
    for codesize in (0, 24):
        db = _open(source.with_suffix(f".vec1-{codesize}"), source)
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
            for probes in (2, 3, 4, 6, 8, 11, 16, 22, 32, 48):
                name = f"codesize {codesize}, K {k}, nprobe {probes}"
                searches[name] = _asker(db, sql, json.dumps({"K": k, "nprobe": probes}))
    return searches


def _asker(db: apsw.Connection, sql: str, options: str) -> Search:
    return lambda vector: [row[0] for row in db.execute(sql, (vector, options))]
