"""`within`: only those rows teach."""

import json
from contextlib import closing

import pytest

import sketchsql

INSERT = "INSERT INTO sketches (id, ink, label, author) VALUES (?, ?, ?, ?)"


def answers(db, ink, author, within=None):
    by_method = [db.candidates(ink, author, 3, method, within) for method in ("auto", "habit", "habit-exact")]
    ranked = [
        [(one.label, round(one.score, 4)) for one in found]
        for found in (*by_method, db.complete(ink, author, 3, within))
    ]
    return db.recognize(ink, author, within=within), ranked


def test_the_answers_are_those_of_a_file_with_only_those_rows(connect, path, samples):
    rows = [(key, *sample) for key, sample in enumerate(samples[:60], 1)]
    with closing(connect(path)) as db, closing(sketchsql.connect(":memory:")) as small:
        with db.batch():
            db.executemany(INSERT, rows[24:])
        with small:
            small.executemany(INSERT, rows[::3])
        within = [row[0] for row in rows[::3]] + [999]
        for change in (
            "SELECT 1",
            "UPDATE sketches SET label = 'renamed' WHERE id < 12",
            "DELETE FROM sketches WHERE id < 9",
        ):
            db.execute(change), small.execute(change).fetchall()
            for ink, _, _ in samples[70:76]:
                for author in (None, samples[0].author):
                    assert answers(db, ink, author, within) == answers(small, ink, author)
        assert answers(db, samples[0].ink, None, []) == (None, [[]] * 4)


@pytest.mark.parametrize("count", [30, 100], ids=["few", "too many to hold"])
def test_in_a_large_file_no_other_row_teaches(db, samples, small_cells, count):
    with db:
        for key, (ink, label, _) in enumerate(samples * 2):
            db.execute(INSERT, (key, ink, label if key < count else "private", "ann"))
    for ink, label, _ in samples[:30:5]:
        assert db.recognize(ink, "ann", within=range(count)) == label
        assert "private" not in {one.label for one in db.candidates(ink, "ann", 99, within=range(count))}
        assert "private" not in {one.label for one in db.complete(ink, "ann", 99, within=range(count))}


def test_a_row_can_be_judged_without_itself(connect, path, samples):
    others = "(SELECT json_group_array(id) FROM sketches WHERE id <> s.id)"
    with closing(connect(path)) as db:
        db.execute("UPDATE sketches SET label = 'wrong' WHERE id = 1")
        sql = f"SELECT sketch_candidates(ink, NULL, 1, NULL, {others}) FROM sketches AS s WHERE id = 1"
        assert json.loads(db.execute(sql).get)[0]["label"] == samples[0].label
