"""A slow read holds up neither a quick one nor a write."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import sketchsql
from sketchsql.web.connections import Connections

ENDLESS = """
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
    SELECT count(*) FROM n, sketches, sketch_questions('writer-01', 1)"""
COUNT = "SELECT count(*) FROM sketches"


def test_a_slow_read_makes_way_and_then_sees_the_write(path):
    begun = threading.Event()

    def slow(db):
        """It never ends by itself until a sketch has been deleted."""
        with db:
            count = db.execute(COUNT).get
            begun.set()
            return db.execute(ENDLESS).get if count == 24 else count

    with ThreadPoolExecutor(1) as pool, closing(Connections(sketchsql.connect(path))) as connections:
        answer = pool.submit(connections.read_slowly, slow)
        assert begun.wait(60)
        with connections.reading() as db:
            assert db.execute(COUNT).get == 24
        with connections.writing() as db:
            db.execute("DELETE FROM sketches WHERE id = 1")
        assert answer.result(60) == 23


def test_a_database_in_memory_can_be_read_slowly(db, samples):
    db.add(samples[0].ink)
    assert Connections(db).read_slowly(lambda same: same.execute(COUNT).get) == 1
