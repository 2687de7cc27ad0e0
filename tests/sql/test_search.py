import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import drawings

import sketchsql
from sketchsql import Ink, SketchError

METHODS = {"shape": "embedding", "shape-exact": "embedding", "topology": "features"}


@pytest.fixture(scope="module")
def library(samples):
    """Four writers' sketches, and copies of the first ten."""
    with closing(sketchsql.connect(":memory:")) as db:
        with db:
            db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples[:96] + samples[:10])
        yield db


def test_another_writers_sketch_finds_its_own_kind(library, samples):
    right = [match.label == label for ink, label, _ in samples[96:] for match in library.search(ink, 5)]
    assert np.mean(right) > 0.9


@pytest.mark.parametrize("method", METHODS)
@given(strokes=drawings, k=st.integers(0, 120), within=st.none() | st.lists(st.integers(-5, 120)))
def test_results_are_the_nearest_by_sqlite_vecs_distance(library, method, strokes, k, within):
    column = METHODS[method]
    sql = f"SELECT sketch_id, vec_distance_l2({column}, sketch_{column}(?1)) FROM sketch_vectors"
    truth = {i: d for i, d in library.execute(sql, (Ink(strokes),)) if within is None or i in within}
    found = library.search(strokes, k, method, within)
    assert [match.rank for match in found] == list(range(1, min(k, len(truth)) + 1))
    assert [match.distance for match in found] == pytest.approx(sorted(truth.values())[:k], abs=1e-4)
    assert [match.distance for match in found] == pytest.approx([truth[match.id] for match in found], abs=1e-4)
    assert found == sorted(found, key=lambda match: (match.distance, match.id))
    assert found == library.search(strokes, 200, method, within)[:k]


@pytest.mark.parametrize("method", METHODS)
def test_a_stream_is_the_whole_ranking(library, samples, method):
    sql = "SELECT id, rank, distance FROM sketch_search(?, ?, ?)"
    streamed = library.execute(sql, (samples[100].ink, None, method)).fetchall()
    assert len(streamed) == 106
    assert streamed == library.execute(sql, (samples[100].ink, 10**15, method)).fetchall()


def test_a_filter_fills_its_page_without_k_and_sees_only_k_rows_with_it(library, samples):
    sql = "SELECT id FROM sketch_search(?, ?) JOIN sketches USING (id) WHERE label = ? ORDER BY rank LIMIT 4"
    other = samples[10].label
    assert len(library.execute(sql, (samples[0].ink, None, other)).fetchall()) == 4
    assert library.execute(sql, (samples[0].ink, 3, other)).fetchall() == []
    plan = str(library.execute(f"EXPLAIN QUERY PLAN {sql}", (samples[0].ink, None, other)).fetchall())
    assert "TEMP B-TREE" not in plan  # a sort would read the whole stream


def test_correlated_joins_and_constraints_on_id(library, samples):
    sql = "SELECT s.id, r.id FROM sketches AS s, sketch_search(s.ink, 2) AS r WHERE s.id <= 2 AND r.id <> s.id"
    assert library.execute(sql).fetchall() == [(1, 97), (2, 98)]
    sql = "SELECT rank FROM sketch_search(?, 2) WHERE id IN (SELECT id FROM sketches WHERE id > ?)"
    assert library.execute(sql, (samples[0].ink, 90)).fetchall() == [(2,)]
    assert library.execute(sql, (samples[0].ink, 900)).fetchall() == []


def test_a_vector_searches_by_its_own_method(library, samples):
    for method, column in METHODS.items():
        vector = library.execute(f"SELECT sketch_{column}(?)", (samples[100].ink,)).get
        assert library.search(vector) == library.search(samples[100].ink, method=method)


def test_json_in_a_blob_of_a_vectors_size_is_ink(library):
    text = json.dumps([[[0, 10, 10], [0, 0, 10]]]).ljust(32)
    assert library.search(text.encode()) == library.search(text)


@pytest.mark.parametrize("method", METHODS)
def test_similarity_is_the_papers_formula(library, samples, method):
    query = samples[100].ink
    for match in library.search(query, 106, method)[::10]:
        sql = "SELECT sketch_similarity(?1, ?2, ?3), sketch_similarity(?1, ?2, ?3, 0.9)"
        usual, given = library.execute(sql, (query, match.ink, method)).get
        assert usual == pytest.approx(match.similarity, abs=1e-4)
        assert given == pytest.approx(max(0, 1 - match.distance / 0.9), abs=1e-4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("* FROM sketch_search(:ink, -1)", "k must be"),
        ("* FROM sketch_search(:ink, 'ten')", "k must be"),
        ("* FROM sketch_search(:ink, 1, 'fast')", "unknown method"),
        ("* FROM sketch_search(:ink, 1, NULL, 7)", "JSON array of ids"),
        ("* FROM sketch_search(:ink, 1, NULL, '[1.5]')", "JSON array of ids"),
        ("* FROM sketch_search(sketch_features(:ink), 1, 'shape')", "cannot be compared"),
        ("* FROM sketch_search(unhex(printf('%.64c', 'F')), 1)", "not finite"),
        ("* FROM sketch_search", "needs its first argument"),
        ("sketch_similarity(sketch_features(:ink), sketch_embedding(:ink))", "cannot be compared"),
        ("sketch_similarity(:ink, :ink, NULL, 0)", "threshold"),
    ],
)
def test_a_bad_argument_is_named(library, samples, call, cause):
    with pytest.raises(SketchError, match=cause):
        library.execute(f"SELECT {call}", {"ink": samples[0].ink}).fetchall()


def test_nothing_to_find(db, library, samples):
    assert db.search(samples[0].ink) == db.search(samples[0].ink, method="topology") == []
    assert library.execute("SELECT * FROM sketch_search(NULL)").fetchall() == []
