import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from photographs import agreement
from PIL import Image, ImageDraw

from sketchsql.tracing.pictures import trace_picture
from sketchsql.tracing.polylines import kept_parts
from sketchsql.tracing.solids import trace_mask

RING = 60 + 60j + 48 * np.exp(2j * np.pi * np.linspace(0, 1, 80))
PLUS = [[35 + 60j, 85 + 60j], [60 + 35j, 60 + 85j]]


def drawn(lines, width=7, on=None, ink=1):
    image = on or Image.new("1", (120, 120))
    for line in lines:
        ImageDraw.Draw(image).line([(point.real, point.imag) for point in line], ink, width, "curve")
    return np.asarray(image)  # whose true is 255


def disc():
    image = Image.new("1", (120, 120))
    ImageDraw.Draw(image).ellipse((10, 10, 110, 110), 1)
    return image


@pytest.mark.parametrize("degrees", [35, 50, 70, 90])
def test_lines_go_straight_on_where_they_cross(degrees):
    lines = [60 + 60j + np.array([-50, 50]) * np.exp(1j * np.radians(angle)) for angle in (10, 10 + degrees)]
    strokes = trace_mask(drawn(lines))
    assert len(strokes) == 2
    assert all(max(agreement([stroke], [line], 5) for stroke in strokes) == 1 for line in lines)


def test_a_branch_ends_on_the_line_that_it_meets():
    bar, stem = trace_mask(drawn([[10 + 20j, 110 + 20j], [60 + 20j, 60 + 110j]]))
    assert np.abs(bar - stem[0]).min() < 3
    assert bar[0].real < bar[-1].real


def test_solid_ink_gives_its_outline():
    (outline,) = trace_mask(np.asarray(disc()))
    assert outline[0] == outline[-1]
    assert agreement([outline], [RING], 3) == 1


def test_a_knock_out_gives_its_centre_lines():
    strokes = trace_mask(drawn(PLUS, on=disc(), ink=0))
    assert len(strokes) == 3
    assert agreement(strokes, [RING, *PLUS], 5) == 1


def test_a_line_joined_to_solid_ink_stays_one_line():
    image = Image.new("1", (120, 120))
    ImageDraw.Draw(image).rectangle((10, 10, 60, 60), 1)
    square = [12 + 12j, 58 + 12j, 58 + 58j, 12 + 58j, 12 + 12j]
    assert agreement(trace_mask(drawn([[35 + 60j, 35 + 115j]], on=image)), [square, [35 + 58j, 35 + 113j]], 4) > 0.97


def test_a_small_solid_on_a_page_of_thin_lines_gives_its_outline():
    ink = np.zeros((600, 600), bool)
    ink[10:13, 10:590] = ink[100:590, 10:13] = ink[300:360, 300:400] = True
    assert [np.ptp(stroke.imag) > 45 for stroke in trace_mask(ink) if stroke[0] == stroke[-1]] == [True]


@settings(max_examples=150)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)), st.integers(1, 9))
def test_any_mask_gives_strokes_that_lie_on_it(cells, scale):
    ink = cells.repeat(scale, axis=0).repeat(scale, axis=1)
    strokes = trace_mask(ink)
    assert bool(strokes) == ink.any()
    for stroke in strokes:
        assert 0 < stroke.real.min() <= stroke.real.max() < ink.shape[1]
        assert 0 < stroke.imag.min() <= stroke.imag.max() < ink.shape[0]


@settings(max_examples=60)
@given(arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(3))), st.sampled_from([1, 7]))
def test_any_picture_can_be_traced(cells, scale):
    rgb = cells.repeat(scale, axis=0).repeat(scale, axis=1)
    assert all(0 <= stroke.real.min() <= stroke.real.max() <= rgb.shape[1] for stroke in trace_picture(rgb))


def test_a_ring_that_is_cut_once_is_one_part():
    (part,) = kept_parts(np.array([0, 9, 9 + 9j, 9j, 0]), 0.1, lambda points: points.imag < 5)
    assert part == pytest.approx([5j, 0, 9, 9 + 5j], abs=0.11)
