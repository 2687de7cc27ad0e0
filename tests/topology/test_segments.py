"""Ink to lines, arcs and ellipses: `sketch_segments` and `sketch_primitives`."""

from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, drawings

import sketchsql
from sketchsql import Ink
from sketchsql.ink import Batch
from sketchsql.synthetic import SYMBOLS, Writer, clean, figures
from sketchsql.topology import segment

pytestmark = pytest.mark.filterwarnings("error")

A, B, C, D = 0, 300, 300 + 300j, 300j  # a square's corners


@pytest.fixture(scope="module")
def db():
    with closing(sketchsql.connect(":memory:")) as connection:
        yield connection


def ink(*strokes):
    return Ink([[np.real(stroke), np.imag(stroke)] for stroke in strokes])


def bow(start, stop, rx=150, ry=150):
    return figures.arc(0, rx, start, stop, ry)[0]


def select(db, columns, drawing):
    return db.execute(f"SELECT {columns} FROM sketch_segments(?)", [drawing]).fetchall()


def kinds(db, drawing):
    return [kind for (kind,) in select(db, "kind", drawing)]


SQUARES = {
    "one stroke": [[A, B, C, D, A]],
    "four strokes": [[A, B], [D, C], [A, D], [B, C]],
    "two strokes": [[A, D, C], [A, B, C]],
    "begun mid-side": [[140, B, C, D, A, 140]],
    "begun mid-side, with a gap": [[150, B, C, D, A, 135]],
    "a side in two strokes": [[A, 160], [150 + 3j, B], [B, C, D, A]],
    "hooks": [[15 + 20j, A, B, C, D, A, 20 - 12j]],
    "hooks on every stroke": [[a + (b - a) * (0.04 + 0.06j), a, b] for a, b in [(A, B), (B, C), (C, D), (D, A)]],
    "overshot corners": [[a - (b - a) * 0.07, b + (b - a) * 0.07] for a, b in [(A, B), (B, C), (C, D), (D, A)]],
    "run on past the start": [[A, B, C, D, 6j, 130 + 8j]],
    "a side retraced": [[A, B, 4j, B + 7j, C, D, A]],
    "drawn twice": [[A, B, C, D, A], np.array([A, B, C, D, A]) + 6 + 5j],
}


@pytest.mark.parametrize("way", SQUARES)
def test_a_square_is_its_four_sides_however_it_was_drawn(db, way):
    drawing = ink(*SQUARES[way])
    assert kinds(db, drawing) == ["line"] * 4
    middles = np.array([complex(*row) for row in select(db, "(x0 + x1) / 2, (y0 + y1) / 2", drawing)])
    assert np.abs(middles[:, None] - [150, 300 + 150j, 150 + 300j, 150j]).min(axis=0).max() < 15
    assert db.execute("SELECT count(*) FROM sketch_relations(?) WHERE relation = 'adjacent'", [drawing]).get == 4


ELLIPSES = {
    "one stroke": [(20, 380)],
    "backwards": [(100, -260)],
    "left open": [(90, 425)],
    "overshot": [(0, 440)],
    "twice round": [(0, 720)],
    "upper and lower halves": [(0, 180), (360, 180)],
    "left and right halves": [(-90, 90), (270, 90)],
    "slanting halves": [(50, 230), (410, 230)],
    "three strokes": [(0, 120), (120, 240), (240, 360)],
    "a gap patched": [(0, 270), (260, 370)],
    "partly retraced": [(0, 360), (40, 150)],
    "drawn twice": [(0, 360), (90, 450)],
}


@pytest.mark.parametrize("ry", [150, 100, 70])
@pytest.mark.parametrize("way", ELLIPSES)
def test_an_ellipse_is_one_ellipse_however_it_was_drawn(db, way, ry):
    drawing = ink(*[bow(*angles, ry=ry) * np.exp(0.5j) + 400 + 200j for angles in ELLIPSES[way]])
    assert kinds(db, drawing) == ["ellipse"]
    [(*geometry, angle, x0, sweep)] = select(db, "cx, cy, rx, ry, angle, x0, sweep", drawing)
    assert geometry == pytest.approx([400, 200, 150, ry], abs=4)
    assert ry == 150 or angle == pytest.approx(np.degrees(0.5), abs=2)
    assert (x0, sweep) == (None, None)


def test_a_tail_that_leaves_an_ellipse_is_a_line_and_one_that_follows_it_is_not(db):
    assert kinds(db, ink([*bow(90, 450), 500j])) == ["ellipse", "line"]
    assert kinds(db, ink([*bow(90, 450), -110 + 160j])) == ["ellipse"]


@pytest.mark.parametrize(("start", "stop"), [(30, 150), (150, 30), (200, 480), (300, 220)])
def test_an_arc_runs_from_its_angle_through_its_sweep(db, start, stop):
    points = bow(start, stop) + 500
    [(kind, *row)] = select(db, "kind, x0, y0, x1, y1, cx, cy, rx, ry, angle, sweep", ink(points))
    ends = [points[0].real, points[0].imag, points[-1].real, points[-1].imag]
    assert kind == "arc"
    assert row == pytest.approx([*ends, 500, 0, 150, 150, start, stop - start], abs=2)


def test_lines_keep_the_order_and_direction_drawn_and_a_dot_gives_nothing(db):
    rows = select(db, "seq, stroke, x0, y0, x1, y1, cx", ink([50 + 50j], [C, B], [A, D]))
    assert rows == [(0, 1, 300, 300, 300, 0, None), (1, 2, 0, 0, 0, 300, None)]


@pytest.mark.parametrize("sides", [3, 4, 5, 6, 8])
def test_a_polygon_is_not_a_circle(db, sides):
    assert kinds(db, clean(figures.regular(0, 1, sides))) == ["line"] * sides


def test_lines_and_arcs_are_told_apart_where_they_meet_without_a_corner(db):
    assert kinds(db, ink([150 - 400j, *bow(0, 180), -150 - 400j])) == ["line", "arc", "line"]
    assert kinds(db, ink([*bow(-90, -270), *bow(-90, 90) + 300j])) == ["arc", "arc"]


def test_blunt_corners_are_corners_only_where_the_pen_slowed(db):
    along = np.arange(101) / 10
    path = np.interp(along, np.arange(11), 150 * np.exp(2j * np.pi * np.arange(11) / 10))
    at_corner = np.abs(along - along.round()) < 0.15

    def drawn(pause):
        return Ink([[path.real, path.imag, np.cumsum(10 + pause * at_corner)]])

    assert kinds(db, drawn(pause=0)) == ["ellipse"]
    assert kinds(db, drawn(pause=60)) == ["line"] * 10


def test_simulated_writers_draw_plain_shapes_as_their_primitives():
    rng = np.random.default_rng(0)
    shapes = [
        (figures.regular(0, 1, 3), ["line"] * 3),
        (figures.rectangle(0, 2 + 1j), ["line"] * 4),
        (figures.ellipse(0, 1), ["ellipse"]),
        (figures.ellipse(0, 2, 1), ["ellipse"]),
    ]
    for figure, expected in shapes:
        rows = segment(Batch.of([Writer(seed).draw(figure, rng) for seed in range(60)])).rows(range(60))
        assert sum([row[3] for row in rows if row[0] == seed] == expected for seed in range(60)) >= 57


def test_a_symbol_on_a_page_keeps_its_primitives(db):
    symbol = [np.array([A, B, C, D, A]), bow(0, 360, 80, 80) + 150 + 150j]
    page = ink(*[stroke + 900 * complex(x, y) for x in range(20) for y in range(20) for stroke in symbol])
    assert Counter(kinds(db, page)) == {"line": 1600, "ellipse": 400}


def test_stored_primitives_are_the_segments(db):
    drawing = Writer(3).draw(SYMBOLS["control-valve"], np.random.default_rng(0))
    key = db.execute("INSERT INTO sketches(ink) VALUES (?) RETURNING id", [drawing]).get
    stored = db.execute("SELECT * FROM sketch_primitives WHERE sketch_id = ? ORDER BY seq", [key]).fetchall()
    assert len(stored) > 5
    assert [row[1:] for row in stored] == select(db, "*", drawing)


@pytest.mark.parametrize("name", ODD)
def test_odd_ink_gives_finite_primitives_within_its_box(db, name):
    drawing = Ink(ODD[name])
    x0, y0, x1, y1 = drawing.box
    margin = 0.05 * max(x1 - x0, y1 - y0)
    rows = select(db, "x0, y0, x1, y1", drawing)
    assert bool(rows) == ("dot" not in name and name != "one point repeated")
    for row in rows:
        assert all(x0 - margin <= x <= x1 + margin for x in row[::2])
        assert all(y0 - margin <= y <= y1 + margin for y in row[1::2])


@given(st.lists(drawings | st.sampled_from(list(ODD.values())), min_size=2, max_size=5))
def test_primitives_do_not_depend_on_the_rest_of_the_batch(strokes):
    inks = [Ink(drawing) for drawing in strokes]
    together = segment(Batch.of(inks)).rows(range(len(inks)))
    assert together == [row for key, one in enumerate(inks) for row in segment(Batch.of([one])).rows([key])]
    assert all(np.isfinite(value) for row in together for value in row[4:] if value is not None)


def test_handwritten_primitives_do_not_depend_on_the_rest_of_the_batch():
    rng = np.random.default_rng(0)
    inks = [Writer(seed).draw(figure, rng) for seed in range(3) for figure in SYMBOLS.values()]
    alone = [row for key, one in enumerate(inks) for row in segment(Batch.of([one])).rows([key])]
    assert segment(Batch.of(inks)).rows(range(len(inks))) == alone
