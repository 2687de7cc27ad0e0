"""Erased ink stays erased, in Xournal++ and signature_pad."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql import Ink, formats


def xournal(strokes, eraser='tool="eraser"'):
    body = "".join(
        f"<stroke {eraser if radius else ''} width='{2 * radius or 1}'>{' '.join(map(str, np.ravel(points)))}</stroke>"
        for points, radius in strokes
    )
    return f'<xournal><page><background type="solid" color="white"/><layer>{body}</layer></page></xournal>'


def white_pen(strokes):
    return xournal(strokes, 'color="#FFFFFFFF"')


def signature_pad(strokes):
    return json.dumps(
        [
            {"points": [{"x": x, "y": y, "time": 10 * x} for x, y in points], "minWidth": radius, "maxWidth": radius}
            | {"compositeOperation": "destination-out" if radius else "source-over"}
            for points, radius in strokes
        ]
    )


@pytest.mark.parametrize("write", [xournal, white_pen, signature_pad])
def test_an_eraser_cuts_what_was_drawn_before_it(write):
    strokes = [
        ([(0, 0), (10, 0), (100, 0)], 0),
        ([(49, 20), (51, 22)], 0),
        ([(50, -30), (50, 30)], 4),
        ([(40, 9), (60, 9)], 0),
    ]
    drawing = formats.read_one(write(strokes))
    left, right, later = Ink(drawing.strokes).strokes
    assert [*left.x, *right.x, *later.x] == pytest.approx([0, 10, 46, 54, 100, 40, 60], abs=0.6)
    assert drawing.elements == [1, 1, 4]
    if write is signature_pad:
        assert right.time == pytest.approx(10 * right.x)


LINES = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=4)


@given(LINES, LINES, st.integers(1, 9))
def test_no_ink_is_left_under_an_eraser(pen, eraser, radius):
    def along(points):
        return np.interp(np.linspace(0, len(points) - 1, 300), range(len(points)), points)

    path = along([complex(*point) for point in eraser])
    _, *left = formats.read_one(xournal([([(900, 900)], 0), (pen, 0), (eraser, radius)])).strokes
    for stroke in left:
        assert np.abs(along(stroke.x + 1j * stroke.y)[:, None] - path).min() > 0.95 * radius
    if np.abs(along([complex(*point) for point in pen])[:, None] - path).min(axis=1).max() > 1.5 * radius:
        assert left
