"""A file of each released format opens, whole. Never write these files again: they stand for what users have stored."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from shell import shell

from sketchsql.cli import main

RELEASED = [1]
USERS_ROWS = [
    "SELECT id, hex(ink), label, author, source, meta, note FROM sketches",
    "SELECT id, hex(ink), sketch_id, k, method FROM sketch_queries",
    "SELECT query_id, sketch_id, relevant, round FROM sketch_ratings",
    "SELECT id, author, ink, class FROM sketch_stroke_labels",
]


@pytest.mark.parametrize("readonly", [True, False])
@pytest.mark.parametrize("version", RELEASED)
def test_it_opens_with_all_that_users_wrote(connect, tmp_path, version, readonly):
    path = shutil.copy(Path(__file__).parents[1] / "files" / f"format-{version}.db", tmp_path)
    before = [shell(path, sql) for sql in USERS_ROWS]
    assert list(map(len, before)) == [7, 2, 3, 1]
    with closing(connect(path, readonly=readonly)) as db:
        for sketch, ink, label, author in db.execute("SELECT id, ink, label, author FROM sketches").fetchall():
            assert db.search(ink, 1)[0][:3] == (sketch, 1, pytest.approx(0, abs=1e-3))
            assert db.recognize(ink, author) == label
        assert {match.id for match in db.results(1)[:2]} == {1, 4}
    assert [shell(path, sql) for sql in USERS_ROWS] == before
    assert readonly or main(["check", path]) == 0


@pytest.mark.parametrize("readonly", [True, False])
def test_sketches_that_a_timeout_put_among_the_errors_are_found_again(connect, tmp_path, readonly):
    path = shutil.copy(Path(__file__).parents[1] / "files" / "format-1.db", tmp_path)
    shell(path, "DELETE FROM sketch_derived WHERE sketch_id = 2")
    shell(path, "INSERT INTO sketch_errors VALUES (2, 'the ink could not be described: Timeout()')")
    with closing(connect(path, readonly=readonly)) as db:
        assert db.search(db.execute("SELECT ink FROM sketches WHERE id = 2").get, 1)[0].id == 2
    assert readonly or shell(path, "SELECT * FROM sketch_errors") == []
    assert len(shell(path, USERS_ROWS[2])) == 3
