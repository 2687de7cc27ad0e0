from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import literal, shell

import sketchsql
from sketchsql import SketchError


def by_formula(vectors, start, rounds, k):
    """The point after Rocchio's rounds, and the k nearest ids with their distances."""
    point = vectors[start]
    for relevant in filter(None, rounds):
        point = 0.2 * point + 0.8 * np.mean([vectors[i] for i in relevant], axis=0)
    ranked = sorted((round(float(np.linalg.norm(vector - point)), 8), i) for i, vector in vectors.items())[:k]
    return point, [i for _, i in ranked], [distance for distance, _ in ranked]


def table(rows):
    return {row[0]: np.array(row[1:]) for row in rows}


def test_three_rounds_in_the_stock_shell(path):
    vectors = table(shell(path, "SELECT * FROM sketch_topology"))
    shell(path, "INSERT INTO sketch_queries (id, sketch_id, k, method) VALUES (1, 5, 10, 'topology')")
    rounds = []
    for number, (good, bad) in enumerate([([6, 9, 14], [1]), ([], [2, 3]), ([20], [4])], 1):
        rows = ", ".join(f"(1, {i}, {int(i in good)}, {number})" for i in good + bad)
        shell(path, f"INSERT INTO sketch_ratings (query_id, sketch_id, relevant, round) VALUES {rows}")
        rounds.append(good)
        point, ids, distances = by_formula(vectors, 5, rounds, 10)
        assert shell(path, "SELECT * FROM sketch_query_points")[0][1:] == pytest.approx(point)
        found = shell(path, "SELECT id, distance FROM sketch_topology_results WHERE query_id = 1 ORDER BY rank")
        assert [i for i, _ in found] == ids
        assert [distance for _, distance in found] == pytest.approx(distances, abs=1e-6)


@pytest.fixture(scope="module")
def library(samples):
    with closing(sketchsql.connect(":memory:")) as db:
        with db:
            db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples)
        yield db


@given(st.integers(1, 120), st.lists(st.tuples(st.integers(1, 120), st.integers(0, 5)), max_size=12), st.booleans())
def test_both_views_follow_the_formula(library, samples, start, ratings, as_ink):
    query = library.ask(samples[start - 1].ink if as_ink else start, 15, "topology")
    sql = "INSERT INTO sketch_ratings (query_id, sketch_id, round, relevant) VALUES (?, ?, ?, 1)"
    library.executemany(sql, [(query, *rating) for rating in ratings])
    rounds = [[i for i, turn in dict(ratings).items() if turn == number] for number in range(6)]
    _, ids, distances = by_formula(table(library.execute("SELECT * FROM sketch_topology")), start, rounds, 15)
    sql = "SELECT id, distance, similarity FROM {} WHERE query_id = ? ORDER BY rank"
    stored, ours = (
        np.array(library.execute(sql.format(view), (query,)).fetchall())
        for view in ("sketch_topology_results", "sketch_results")
    )
    assert stored[:, 0].tolist() == ids
    assert stored[:, 1] == pytest.approx(distances, abs=1e-4)
    assert ours == pytest.approx(stored, abs=1e-4)


def test_ratings_pull_a_second_kind_in_and_push_a_rejected_one_out(library, samples):
    query = library.ask(samples[0].ink, 20)
    before = library.results(query)
    assert before == library.search(samples[0].ink, 20)
    rejected = next(match for match in before if match.label != samples[0].label)
    wanted = library.search(samples[0].ink, 120)[-1]
    after = library.rate(query, [match.id for match in before[:3]] + [wanted.id], [rejected.id])
    assert [match.label for match in after].count(wanted.label) >= 5
    assert [match.label for match in after].count(samples[0].label) >= 8
    assert rejected.label not in [match.label for match in after]
    assert len(library.results(library.ask(1, 500))) == 120


def test_rate_opens_the_next_round_and_rating_again_replaces(library):
    query = library.ask(1)
    library.rate(query, [2, 3], [4])
    library.rate(query, irrelevant=[3])
    sql = "SELECT sketch_id, relevant, round FROM sketch_ratings WHERE query_id = ? ORDER BY sketch_id"
    assert library.execute(sql, (query,)).fetchall() == [(2, 1, 1), (3, 0, 2), (4, 0, 1)]
    for arguments, cause in (((query, [5, 999]), "no sketch 999"), ((10**9, [1]), "no query")):
        with pytest.raises(SketchError, match=cause):
            library.rate(*arguments)
    assert len(library.execute(sql, (query,)).fetchall()) == 3


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("DELETE FROM sketches WHERE id = 24; INSERT INTO sketches (id, ink) VALUES (24, {ink})", [(1, 2)]),
        ("REPLACE INTO sketches (id, ink) VALUES (24, {ink})", [(1, 2)]),
        ("UPDATE sketches SET ink = {ink} WHERE id = 24", [(1, 2)]),
        ("UPDATE OR REPLACE sketches SET id = 24 WHERE id = 3", [(1, 2)]),
        ("UPDATE OR REPLACE sketches SET id = 24 WHERE id = 2", [(1, 24)]),
        ("UPDATE sketches SET label = 'new', ink = ink", [(1, 2), (1, 24)]),
        ("UPDATE sketches SET rowid = rowid + 100", [(1, 102), (1, 124)]),
        ("INSERT OR IGNORE INTO sketches (id, ink) VALUES (24, {ink})", [(1, 2), (1, 24)]),
        ("UPDATE sketch_queries SET k = 5, method = 'topology', id = 7", [(7, 2), (7, 24)]),
        ("UPDATE sketch_queries SET sketch_id = 9", []),
        ("UPDATE sketch_queries SET sketch_id = NULL, ink = {ink}", []),
        ("REPLACE INTO sketch_queries (id, sketch_id) VALUES (1, 9)", []),
        ("DELETE FROM sketch_queries", []),
    ],
)
def test_ratings_never_pass_to_another_drawing(path, samples, change, left):
    shell(path, "INSERT INTO sketch_queries (id, sketch_id) VALUES (1, 1)")
    shell(path, "INSERT INTO sketch_ratings (query_id, sketch_id, relevant) VALUES (1, 2, 1), (1, 24, 1)")
    shell(path, change.format(ink=literal(samples[40].ink)))
    assert shell(path, "SELECT query_id, sketch_id FROM sketch_ratings ORDER BY 2") == left


def test_another_tools_queries_are_answered_and_a_junk_one_blocks_nothing(path, samples):
    shell(path, f"INSERT INTO sketch_queries (ink, k) VALUES ('junk', 1), ({literal(samples[6].ink)}, 1)")
    shell(path, "INSERT INTO sketch_queries (sketch_id) VALUES (999)")
    for readonly in (True, False):
        with closing(sketchsql.connect(path, readonly=readonly)) as db:
            assert db.execute("SELECT query_id, id FROM sketch_results").fetchall() == [(2, 7)]
    assert shell(path, "SELECT query_id, distance FROM sketch_topology_results") == [(2, 0)]
