"""The index behind sketch_search. Its thresholds are lowered, so that a thousand sketches make many cells."""

from contextlib import closing

import numpy as np
import pytest
from shell import literal, shell

import sketchsql
from sketchsql.store.check import check
from sketchsql.synthetic import collection, vocabulary

INSERT = "INSERT INTO sketches (ink) VALUES (?)"


@pytest.fixture(scope="module")
def kinds():
    """Two sets of ink with no symbol in common. The last 40 of each are left for queries."""
    symbols, rng = list(vocabulary(110).items()), np.random.default_rng(0)
    sets = [[(sample.ink,) for sample in collection(dict(part), each=2)] for part in (symbols[:55], symbols[55:])]
    return [[rows[i] for i in rng.permutation(len(rows))] for rows in sets]


@pytest.fixture
def indexed(tmp_path, small_cells, kinds):
    with closing(sketchsql.connect(tmp_path / "indexed.db")) as db:
        for at in range(0, 1000, 250):
            with db:
                db.executemany(INSERT, kinds[0][at : at + 250])
        assert db.execute("SELECT count(*) FROM sketch_cells").get > 30
        yield db


def truth(db, ink, k, within=None):
    sql = "SELECT sketch_id FROM sketch_vectors ORDER BY vec_distance_l2(embedding, sketch_embedding(?)), sketch_id"
    return [sketch for (sketch,) in db.execute(sql, (ink,)) if within is None or sketch in within][:k]


def recall(db, queries, k=10, within=None):
    found = [{match.id for match in db.search(ink, k, within=within)} for (ink,) in queries]
    return np.mean([len(ids & set(truth(db, ink, k, within))) / k for ids, (ink,) in zip(found, queries, strict=True)])


def test_recall_with_any_k_and_filter(indexed, kinds):
    queries = kinds[0][-40:]
    assert recall(indexed, queries) >= 0.97
    assert recall(indexed, queries, 300) >= 0.97
    assert recall(indexed, queries, within=range(1, 1000, 9)) >= 0.97
    assert recall(indexed, queries, within=range(1, 1000, 50)) == 1


def test_exact_is_exact(indexed, kinds):
    for (ink,) in kinds[1][-10:]:
        assert [match.id for match in indexed.search(ink, 20, "shape-exact")] == truth(indexed, ink, 20)


def test_the_index_gives_the_very_distances_that_the_stored_vectors_do(indexed, kinds):
    for (ink,) in kinds[1][-10:]:
        found = indexed.search(ink, 20)
        assert found == indexed.search(ink, 20, within=[match.id for match in found])  # so few bypass the index


def test_a_vector_of_any_length_may_be_the_query(indexed):
    for vector in np.random.default_rng(0).normal(size=(4, 96)) * [[0], [1e-20], [0.1], [1e6]]:
        query = vector.astype("<f4").tobytes()
        sql = "SELECT vec_distance_l2(embedding, ?) AS d FROM sketch_vectors ORDER BY d LIMIT 5"
        nearest = pytest.approx(indexed.execute(sql, [query]).get, rel=1e-5)
        assert [match.distance for match in indexed.search(query, 5, "shape-exact")] == nearest
        assert len(indexed.search(query, 5)) == 5


def test_a_stream_gives_every_row_once(indexed, kinds):
    query = kinds[1][-1]
    ids, ranks = np.array(indexed.execute("SELECT id, rank FROM sketch_search(?)", query).fetchall()).T
    assert sorted(ids) == ranks.tolist() == list(range(1, 1001))
    assert len(set(ids[:100]) & set(truth(indexed, *query, 100))) >= 95


def test_recall_after_half_is_replaced_by_other_drawings(indexed, kinds):
    indexed.execute("DELETE FROM sketches WHERE id % 2 OR id > 900")
    for at in range(0, 600, 20):
        with indexed:
            indexed.executemany(INSERT, kinds[1][at : at + 20])
    assert recall(indexed, kinds[0][-20:] + kinds[1][-20:]) >= 0.97
    assert check(indexed.store) == []
    assert indexed.execute("SELECT max(n) FROM (SELECT count(*) AS n FROM sketch_cell_members GROUP BY cell)").get <= 40


def test_many_copies_tie_by_id_and_hide_nothing(indexed, kinds):
    for _ in range(4):
        with indexed:
            indexed.executemany(INSERT, [kinds[0][0]] * 150)
    assert [match.id for match in indexed.search(*kinds[0][0], 5)] == [1, 1001, 1002, 1003, 1004]
    assert recall(indexed, kinds[0][-40:]) >= 0.97
    assert check(indexed.store) == []


def test_the_index_goes_when_the_file_is_small_again(indexed, kinds):
    indexed.execute("DELETE FROM sketches WHERE id > 30")
    assert indexed.execute("SELECT count(*) FROM sketch_cells").get == 0
    assert recall(indexed, kinds[0][-5:]) == 1


def test_uncommitted_and_foreign_writes_lie_over_the_index(indexed, kinds):
    (old,), (new,) = kinds[0][0], kinds[1][0]
    shell(indexed.filename, f"UPDATE sketches SET ink = {literal(new)} WHERE id = 1")
    assert indexed.search(new, 1)[0].id == 1 != indexed.search(old, 1)[0].id
    indexed.execute("BEGIN; DELETE FROM sketches WHERE id < 998; INSERT INTO sketches (id, ink) VALUES (5, ?)", (old,))
    assert sorted(match.id for match in indexed.search(old)) == [5, 998, 999, 1000]
    indexed.execute("ROLLBACK")
    assert len(indexed.search(old, 2000)) == 1000


def test_feedback_finds_a_second_mode_in_other_cells(indexed):
    far = indexed.search(indexed.execute("SELECT ink FROM sketches WHERE id = 1").get, 1000)[-1].id
    found, exact = (
        {match.id for match in indexed.rate(indexed.ask(1, 20, m), [far])} for m in ("shape", "shape-exact")
    )
    assert {1, far} <= found
    assert len(found & exact) >= 18


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE sketch_cell_entries SET entries = x'00'",
        "UPDATE sketch_cell_entries SET entries = CAST(replace(hex(entries), '0', '\x7f') AS BLOB)",
        "DELETE FROM sketch_cell_entries",
        "UPDATE sketch_cells SET centre = 7",
        "DELETE FROM sketch_cells",
    ],
)
def test_a_damaged_index_is_reported_blocks_no_write_and_is_mended(indexed, kinds, damage):
    shell(indexed.filename, damage)
    with closing(sketchsql.connect(indexed.filename)) as db:
        assert check(db.store)
        with pytest.raises(sketchsql.SketchError, match="rebuild"):
            db.search(*kinds[0][0])
        db.execute(INSERT, kinds[1][0])
        assert check(db.store) == []
        assert db.search(*kinds[0][0], 1)[0].id == 1


@pytest.mark.parametrize("jitter", [0, 0.002], ids=["copies", "near copies"])
def test_crowds_of_one_drawing_hide_no_other(db, small_cells, kinds, jitter):
    rng, others = np.random.default_rng(0), kinds[0][:300]
    for at in range(0, 300, 30):
        with db:
            db.executemany(INSERT, others[at : at + 30])
            for (ink,) in kinds[0][:2]:
                size = jitter * np.ptp(ink.channels[0])
                copies = ([s[:2] + rng.normal(0, size, s[:2].shape) for s in ink.split()] for _ in range(100))
                db.executemany(INSERT, [(sketchsql.Ink(copy),) for copy in copies])
    assert [n for n, (ink,) in enumerate(others) if db.search(ink, 1)[0].distance > 1e-4] == []
