"""Answers do not depend on what SQLite's planner makes of a statement."""

import sqlite3
from contextlib import closing

import apsw
import pytest
from shell import shell

import sketchsql


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("arg_ink = ?1 AND (arg_k = 2 OR arg_k = 3)", 5),
        ("(arg_ink = ?1 AND arg_k = 2) OR (arg_ink = ?1 AND arg_k = 3)", 5),
        ("(arg_ink = ?1 AND arg_k = 2) OR (arg_ink = sketch_json(?1) AND arg_k = 2)", 4),
        ("(arg_ink = ?1 AND arg_k = 2) OR (arg_ink = ?1 AND arg_k = 1 + 1)", 2),
        ("arg_ink = ?1 AND (arg_k = 2 OR arg_method = 'topology')", 26),
    ],
)
def test_an_or_of_calls_gives_the_rows_of_each(path, samples, condition, rows):
    with closing(sketchsql.connect(path)) as db:
        assert len(db.execute(f"SELECT id FROM sketch_search WHERE {condition}", [samples[0].ink]).fetchall()) == rows


@pytest.mark.parametrize("call", ["embedding(ink)", "features(ink)", "similarity(ink, ink)", "ink(ink)"])
def test_what_differs_between_machines_stays_out_of_indexes(connect, path, call):
    with closing(connect(path)) as db:
        for sql in ("CREATE INDEX mine ON sketches (sketch_{})", "ALTER TABLE sketches ADD mine AS (sketch_{})"):
            with pytest.raises((apsw.SQLError, sqlite3.OperationalError), match="non-deterministic"):
                db.execute(sql.format(call))


def test_a_file_that_has_such_an_index_still_opens(connect, path):
    with closing(apsw.Connection(str(path))) as old:
        old.create_scalar_function("sketch_embedding", len, 1, deterministic=True)
        old.execute("CREATE INDEX mine ON sketches (sketch_embedding(ink))")
    shell(path, "UPDATE sketch_settings SET value = 'older' WHERE name = 'version of embedding'")
    with closing(connect(path)) as db:
        db.execute("CREATE TABLE other (x); VACUUM; DELETE FROM sketches WHERE id = 1")
        assert db.execute("PRAGMA integrity_check").get == "ok"


def test_a_constant_call_is_worked_out_once(path, samples, monkeypatch):
    from sketchsql.sql import arguments

    calls, real = [], arguments.batch
    monkeypatch.setattr(arguments, "batch", lambda ink: calls.append(ink) or real(ink))
    with closing(sketchsql.connect(path)) as db:
        sql = "SELECT sum(length(embedding) = length(sketch_embedding(?))) FROM sketch_vectors"
        assert (db.execute(sql, [samples[0].ink]).get, len(calls)) == (24, 1)
