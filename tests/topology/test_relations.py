"""Primitives to relations, spectra and the 8-D vector."""

import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, drawings

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.ink import Batch
from sketchsql.synthetic import SYMBOLS, Writer, clean
from sketchsql.synthetic.figures import arc, ellipse, line, moved, rectangle
from sketchsql.topology import RELATIONS, relation_counts, segment, spectrum
from sketchsql.topology.pairs import near_pairs

pytestmark = pytest.mark.filterwarnings("error")

RING = ellipse(0, 5)
PAIRS = {
    "a corner": (line(0, 10) + line(0, 8j), "adjacent"),
    "a corner left open": (line(0.5, 10) + line(0.5j, 8j), "adjacent"),
    "a corner overshot": (line(-0.8, 10) + line(-0.8j, 8j), "adjacent"),
    "a D, which meets twice": (line(-5j, 5j) + arc(0, 5, -90, 90), "adjacent"),
    "a T": (line(-5, 5) + line(0, 8j), "half_cross"),
    "a T that falls short": (line(-5, 5) + line(0.5j, 8j), "half_cross"),
    "a T that overshoots": (line(-5, 5) + line(-0.5j, 8j), "half_cross"),
    "a T with a short bar": (line(-1, 1) + line(0, 10j), "half_cross"),
    "a line that ends on an arc": (arc(0, 5, 0, 180) + line(5j, 12j), "half_cross"),
    "a line that ends on an ellipse": (RING + line(5, 12), "half_cross"),
    "a radius": (RING + line(0, 5), "half_cross"),
    "an X": (line(0, 8 + 8j) + line(8, 8j), "cross"),
    "a line through an arc": (arc(0, 5, 0, 180) + line(1j, 9j), "cross"),
    "two arcs crossed": (arc(0, 5, -20, 110) + arc(5, 5, 70, 200), "cross"),
    "a P": (line(0, 12j) + arc(3j, 3, -90, 90), "adjacent half_cross"),
    "an equals sign": (line(0, 10) + line(10 + 3j, 3j), "parallel"),
    "nested arcs": (arc(0, 5, -60, 60) + arc(3, 5, -60, 60), "parallel"),
    "a line through an ellipse": (RING + line(-8, 8), "cut"),
    "a line into an ellipse": (RING + line(0, 9), "cut"),
    "a chord": (RING + line(-4 + 3j, 4 + 3j), "cut"),
    "an arc through an ellipse": (RING + arc(6j, 7, 180, 360), "cut"),
    "a long line through a small ellipse": (ellipse(3, 0.6) + line(-10, 10), "cut"),
    "a wheel on a road": (RING + line(-7 + 5j, 7 + 5j), "tangent"),
    "an arc on a line": (arc(0, 5, 0, 180) + line(-7 + 5j, 7 + 5j), "tangent"),
    "arcs back to back": (arc(0, 5, -70, 70) + arc(10, 5, 110, 250), "tangent"),
    "ellipses that touch": (RING + ellipse(8, 3), "tangent"),
    "ellipses that touch inside": (RING + ellipse(2.5, 2.5), "tangent"),
    "a line in an ellipse": (RING + line(-2, 2), "contain"),
    "an ellipse in an ellipse": (RING + ellipse(0.5, 2.5, 1.5), "contain"),
    "linked rings": (RING + ellipse(6, 4), "ellipse_cross"),
    "equal ellipses crossed": (ellipse(0, 6, 2.5) + ellipse(0, 2.5, 6), "ellipse_cross"),
    "lines apart": (line(0, 10) + line(5 + 3j, 5 + 9j), ""),
    "lines that do not face each other": (line(0, 5) + line(7 + 3j, 12 + 3j), ""),
    "brackets": (arc(0, 5, -60, 60) + arc(0, 5, 120, 240), ""),
    "ellipses apart": (RING + ellipse(11, 3), ""),
}


@pytest.fixture(scope="module")
def db():
    with closing(sketchsql.connect(":memory:")) as connection:
        yield connection


def ink(strokes):
    return Ink([[np.real(stroke), np.imag(stroke)] for stroke in strokes])


def vector(db, drawing):
    return np.frombuffer(db.execute("SELECT sketch_features(?)", [drawing]).get, "<f4")


def counts(db, drawing):
    return {name: round(value**2 / 2) for name, value in zip(RELATIONS, vector(db, drawing), strict=True) if value}


@pytest.mark.parametrize("name", PAIRS)
def test_two_primitives_have_the_relation_that_they_show(db, name):
    figure, relations = PAIRS[name]
    for strokes in (figure, figure[::-1], moved(figure, 3j, 2 - 1j)):
        assert db.execute("SELECT count(*) FROM sketch_segments(?)", [ink(strokes)]).get == 2
        found = db.execute("SELECT relation, a, b FROM sketch_relations(?)", [ink(strokes)]).fetchall()
        assert found == [(relation, 0, 1) for relation in relations.split()]


def test_a_square_has_the_spectrum_of_a_cycle_by_falling_absolute_value(db):
    rows = db.execute("SELECT relation, seq, eigenvalue FROM sketch_spectra(?)", [clean(rectangle(0, 1 + 1j))])
    spectra = {"adjacent": [2, -2, 0, 0], "parallel": [1, 1, -1, -1]}
    assert rows.fetchall() == [(name, *row) for name in RELATIONS for row in enumerate(spectra.get(name, [0] * 4))]


@given(st.sets(st.tuples(st.integers(0, 14), st.integers(0, 14)).filter(lambda edge: edge[0] < edge[1]), max_size=20))
def test_the_spectrum_by_components_is_that_of_the_whole_matrix(edges):
    edges = np.array(sorted(edges), int).reshape(-1, 2)
    matrix = np.zeros((15, 15))
    matrix[tuple(edges.T)] = 1
    values = spectrum(edges, 15)
    assert np.sort(values) == pytest.approx(np.linalg.eigvalsh(matrix + matrix.T), abs=1e-8)
    assert (np.diff(np.abs(values)) <= 0).all()


def test_the_stored_vector_is_the_norm_of_each_spectrum(db):
    rng = np.random.default_rng(0)
    inks = [Writer(seed).draw(figure, rng) for seed, figure in enumerate(SYMBOLS.values())]
    inks += [ink(figure) for figure, _ in PAIRS.values()] + [Ink(strokes) for strokes in ODD.values()]
    with db:
        db.executemany("INSERT INTO sketches(id, ink) VALUES (?, ?)", enumerate(inks))
    stored = np.array(db.execute(f"SELECT {', '.join(RELATIONS)} FROM sketch_topology ORDER BY sketch_id").fetchall())
    squares = np.zeros((len(inks), 8))
    sql = "SELECT id, relation, sum(eigenvalue * eigenvalue) FROM sketches, sketch_spectra(ink) GROUP BY 1, 2"
    for key, relation, total in db.execute(sql):
        squares[key, RELATIONS.index(relation)] = total
    assert stored.any(axis=0).all()
    assert stored == pytest.approx(np.sqrt(squares), abs=1e-5)


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_clean_figure_keeps_its_vector_when_moved_scaled_turned_reordered_or_reversed(name):
    rng = np.random.default_rng(list(SYMBOLS).index(name))
    strokes = [x + 1j * y for x, y, *_ in clean(SYMBOLS[name]).strokes]
    variants = [strokes]
    for _ in range(12):
        turn, shift = np.exp(complex(*rng.uniform(-7, 7, 2))), complex(*rng.uniform(-1e4, 1e4, 2))
        variants.append([strokes[i][:: rng.choice([1, -1])] * turn + shift for i in rng.permutation(len(strokes))])
    found = relation_counts(segment(Batch.of([ink(variant) for variant in variants])))
    assert found[0].any()
    assert (found == found[0]).all()


@given(
    st.sampled_from(sorted(PAIRS)),
    st.complex_numbers(min_magnitude=1e-3, max_magnitude=1e3),
    st.complex_numbers(max_magnitude=1e5),
    st.permutations([0, 1]),
    st.tuples(*[st.sampled_from([1, -1])] * 2),
)
def test_a_relation_holds_in_any_pose_order_and_direction(db, name, turn, shift, order, ways):
    figure, relations = PAIRS[name]
    varied = [figure[i][::way] * turn + shift for i, way in zip(order, ways, strict=True)]
    assert counts(db, ink(varied).to_json()) == dict.fromkeys(relations.split(), 1)


@given(st.lists(drawings, min_size=2, max_size=5))
def test_counts_do_not_depend_on_the_rest_of_the_batch(strokes):
    inks = [Ink(drawing) for drawing in strokes]
    alone = [relation_counts(segment(Batch.of([one])))[0].tolist() for one in inks]
    assert relation_counts(segment(Batch.of(inks))).tolist() == alone


@given(st.integers(0, 10**6))
def test_the_grid_finds_every_pair_of_discs_that_overlap_once(seed):
    rng = np.random.default_rng(seed)
    drawing = np.repeat([0, 2, 3], [150, 10, 200])
    centre, radius = rng.uniform(0, 100, 720).view(complex), rng.lognormal(0, 1.2, 360)
    overlap = (np.abs(centre[:, None] - centre) < radius[:, None] + radius) & (drawing[:, None] == drawing)
    found = np.concatenate([np.array(chunk) for chunk in near_pairs(drawing, centre, radius)], axis=1)
    assert sorted(found.T.tolist()) == np.argwhere(np.triu(overlap, 1)).tolist()


def within_memory(megabytes, work):
    tracemalloc.start()
    try:
        result = work()
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()
    return result


@pytest.mark.parametrize("columns", [1, 30])
def test_a_page_of_5000_strokes_has_the_relations_of_its_symbols(db, columns):
    symbol = rectangle(0, 10 + 10j) + ellipse(5 + 5j, 2)
    page = ink([stroke + 80 * complex(*divmod(n, columns)) for n in range(1000) for stroke in symbol])
    # Every pair of its 5,000 primitives would take 200 MB in indices alone.
    assert within_memory(100, lambda: counts(db, page)) == {"adjacent": 4000, "parallel": 2000}
    sql = "SELECT count(*), sum(eigenvalue = 2) FROM sketch_spectra(?) WHERE relation = 'adjacent'"
    assert db.execute(sql, [page]).get == (5000, 1000)


@pytest.mark.parametrize(("figure", "kind"), [(line(0, 10), "line"), (RING, "ellipse")])
def test_a_stack_of_one_stroke_is_one_primitive(db, figure, kind):
    stack = ink(figure * 5000)
    assert within_memory(150, lambda: db.execute("SELECT kind FROM sketch_segments(?)", [stack]).get) == kind


@pytest.mark.parametrize("shape", [(1, 500_000), (3000, 20)])
def test_a_dense_scribble_is_bounded(db, shape):
    rng = np.random.default_rng(0)
    scribble = ink(rng.uniform(0, 1000, shape) + 1j * rng.uniform(0, 1000, shape))
    assert within_memory(200, lambda: vector(db, scribble)).any()


def test_a_graph_too_large_for_a_spectrum_is_refused(db):
    fence = ink([[x + 0j, x + 10j] for x in range(0, 40_000, 10)])
    with pytest.raises(SketchError, match="too large for a spectrum"):
        db.execute("SELECT count(*) FROM sketch_spectra(?)", [fence]).fetchall()


@pytest.mark.parametrize("function", ["sketch_segments", "sketch_relations", "sketch_spectra"])
def test_null_gives_no_rows_and_bad_ink_an_error(db, function):
    assert db.execute(f"SELECT count(*) FROM {function}(NULL)").get == 0
    with pytest.raises(SketchError, match="ink"):
        db.execute(f"SELECT count(*) FROM {function}(7)").fetchall()
