"""What is plainly not the drawing is cleaned away, and all that may be the drawing stays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, batch_of, drawings, even

from sketchsql import Ink, shape
from sketchsql.ink import Batch

ROUND = np.exp(2j * np.pi * np.linspace(0, 1, 61))
FLAG = [np.array([-50j, 50j]), np.array([-50j, 45 - 30j, -10j]), np.array([-25 + 50j, 25 + 50j])]
WITH_DOTS = {
    "i": [[0, 60j], [-25j]],
    "i with a high dot": [[0, 30j], [4 - 40j]],
    "j": [[0, 40j, -8 + 50j, -25 + 42j], [-45j]],
    "exclamation mark": [[0, 50j], [95j]],
    "division sign": [[-30, 30], [-25j], [25j]],
    "semicolon": [[0, 5j, -5 + 15j], [-20j]],
    "colon": [[0], [30j]],
    "colon with a slip": [[0, 1], [30j]],
    "ellipsis with a slip": [[0], [20, 21 + 1j], [40]],
    "therefore, with one dot scribbled": [1.5 * ROUND, [-25 + 40j], [25 + 40j]],
    "dotted note": [10 * ROUND, [22]],
    "word and full stops": [10 * ROUND, [30], [45], [60], [75]],
    "two letters far apart": [10 * ROUND, 8 * ROUND + 90],
}


def read(strokes):
    (reading,) = shape.read(batch_of(strokes))
    return reading


def count(reading):
    return int((reading.down == 0).sum())


def dashes(strokes, on, off):
    return [s[i : i + on] for s in (even(s, 1) for s in strokes) for i in range(0, len(s), on + off)]


@given(st.floats(1.5, 12), st.floats(0, 7), st.sampled_from([0, 1, 8j, 20 + 10j]), st.integers(0, 3))
def test_a_far_tap_or_tick_is_dropped_whenever_it_was_made(distance, angle, slip, moment):
    mark = 10 + 100 * distance * np.exp(1j * angle) + np.array([-slip, slip]) / 2
    messy, tidy = read([*FLAG[:moment], mark, *FLAG[moment:]]), read(FLAG)
    assert messy.path == pytest.approx(tidy.path, abs=1e-6)
    assert messy.vector == pytest.approx(tidy.vector, abs=1e-3)


def test_several_stray_marks_are_dropped_and_so_is_one_among_dashes():
    assert count(read([[300], *FLAG, [-250j, 5 - 250j], 3 * ROUND - 200 + 200j])) == len(FLAG)
    circle = dashes([50 * ROUND], 8, 4)
    assert read([*circle[:9], [300j], *circle[9:]]).path == pytest.approx(read(circle).path, abs=1e-6)


@pytest.mark.parametrize("name", WITH_DOTS)
def test_a_dot_that_belongs_stays(name):
    strokes = WITH_DOTS[name]
    assert count(read(strokes)) == len(strokes)


def test_a_dot_changes_the_vector_and_its_slip_hardly_does():
    stem, dotted, slipped = (read([[0, 60j], *dot]).vector for dot in ([], [[-25j]], [[-25j, 1 - 25j]]))
    assert np.linalg.norm(dotted - slipped) < 0.25 * np.linalg.norm(dotted - stem)


@pytest.mark.parametrize("slip", [[0, 1], [0, 0, 1j, 1j], [0, -1 + 1j], [0, 0.4, 0.4 + 0.3j]])
def test_a_lone_tap_that_slips_by_a_pixel_is_a_dot(slip):
    assert read([120 + 80j + np.array(slip)]).vector.tolist() == read([[5 + 5j]]).vector.tolist()


@pytest.mark.parametrize("line", [[0, 1], [0.2, 0.3], [120, 125], 30 + np.linspace(0, 1, 20)])
def test_a_short_line_in_other_units_is_a_line(line):
    assert read([line]).vector == pytest.approx(read([[0, 100]]).vector, abs=1e-3)


@pytest.mark.parametrize("size", [2, 5, 17])
def test_pieces_that_meet_are_one_stroke(size):
    whole = even(50 * ROUND, 1)
    pieces, tidy = read([whole[i : i + size] for i in range(0, len(whole) - 1, size - 1)]), read([whole])
    assert (count(pieces), pieces.dashed[0]) == (1, 0)
    assert pieces.vector == pytest.approx(tidy.vector, abs=1e-3)


@pytest.mark.parametrize(("on", "off"), [(1, 5), (5, 2), (10, 4), (20, 8)])
def test_dashes_and_dots_are_bridged_and_reported(on, off):
    dashed, solid = read(dashes([50 * ROUND], on, off)), read([50 * ROUND])
    assert (count(dashed), solid.dashed[0]) == (1, 0)
    assert dashed.dashed[0] == pytest.approx((off + 1) / (on + off), abs=0.04)
    assert dashed.vector @ solid.vector > 0.9


def test_hatching_is_not_taken_for_dashes():
    assert count(read([[8 * i, 8 * i + 10j] for i in range(12)])) == 12


@given(st.one_of(drawings, st.sampled_from(list(ODD.values()))))
def test_the_path_is_evenly_sampled_in_a_box_of_size_one(drawing):
    (reading,) = shape.read(Batch.of([Ink(drawing)]))
    assert np.abs(reading.path).max() <= 0.5 + 1e-6
    assert reading.down[0] == 0 and 1 <= count(reading) <= len(drawing)
    assert (np.hypot(*np.diff(reading.path)) * reading.down[1:] < 0.0251).all()
    assert 0 <= reading.dashed[0] <= 1 + 1e-6


def test_the_path_keeps_the_order_and_direction_of_the_pen():
    reading = read([[100, 0], [50 - 20j, 50 + 20j]])
    second = np.flatnonzero(reading.down == 0)[1]
    corners = reading.path[:, [0, second - 1, second, -1]].T
    assert corners == pytest.approx(np.array([[0.5, 0], [-0.5, 0], [0, -0.2], [0, 0.2]]), abs=1e-6)
