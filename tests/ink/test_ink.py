import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, drawings

from sketchsql import Ink, SketchError
from sketchsql.ink import to_blobs

BAD = {
    "[]": "empty",
    "": "empty",
    "[[]]": "empty",
    "[[[], []]]": "empty",
    "[[[1, 2, 3], [1, 2]]]": "ragged",
    "[[[1, NaN], [1, 2]]]": "finite",
    "[[[1, 1e999], [1, 2]]]": "finite",
    '[[["1", "2"], [1, 2]]]': "numbers",
    "[[[1, null], [1, 2]]]": "numbers",
    '[[{"x": 1}]]': "both x and y",
    "[[[0, 0], [1, 1], [2, 0], [3, 1]]]": "'points'",
    "[[[1, 2], [3": "JSON",
    "[" * 100_000: "deep",
}


@given(drawings)
def test_whole_numbers_come_back_exactly(strokes):
    assert json.loads(Ink.from_blob(Ink(strokes).to_blob()).to_json()) == strokes


@given(drawings, st.floats(1e-9, 1e9), st.floats(-1e3, 1e3))
def test_any_scale_comes_back_without_visible_loss(strokes, scale, shift):
    ink = Ink([[(np.array(x) + shift) * scale, np.array(y) * scale] for x, y, *_ in strokes])
    back = Ink.from_blob(ink.to_blob())
    assert np.allclose(back.channels[:2], ink.channels[:2], rtol=0, atol=5e-3 * scale)  # half a 100,000th of 1,000
    assert Ink.from_blob(back.to_blob()) == back


@pytest.mark.parametrize("name", ODD)
def test_odd_ink_is_ordinary_ink(db, name):
    sketch = db.add(ODD[name])
    assert db.execute("SELECT count(*) FROM sketch_errors").get == 0
    for method in ("shape", "topology"):
        assert [(match.id, round(match.similarity, 3)) for match in db.search(ODD[name], 5, method)] == [(sketch, 1)]
    assert ElementTree.fromstring(db.execute("SELECT sketch_svg(ink) FROM sketches").get)[0].get("d").startswith("M")


@pytest.mark.parametrize("text", BAD, ids=lambda text: text[:30])
def test_bad_ink_fails_its_own_statement_and_no_other(db, text):
    with db:
        db.add(ODD["level"])
        for sql in (
            "INSERT INTO sketches (ink) VALUES ('[[[1], [2]]]'), (?)",
            "INSERT OR IGNORE INTO sketches (ink) VALUES (?)",
            "UPDATE sketches SET ink = ?",
            "INSERT INTO sketch_queries (ink) VALUES (?)",
            "SELECT sketch_ink(?)",
            "SELECT * FROM sketch_search(?, 1)",
        ):
            with pytest.raises(SketchError, match=BAD[text]):
                db.execute(sql, (text,))
    assert db.execute("SELECT sketch_json(ink) FROM sketches").get == "[[[0,50,100],[3,3,3]]]"


def test_the_layouts_agree(db):
    sql = "SELECT sketch_ink(?1) = sketch_ink(?2) AND sketch_ink(?1) = sketch_ink(?3, 'points')"
    objects = '[[{"x": 1, "y": 5, "t": 0}, {"x": 2, "y": 6, "t": 9}]]'
    assert db.execute(sql, ("[[[1, 2], [5, 6], [0, 9]]]", objects, "[[[1, 5, 0], [2, 6, 9]]]")).get == 1


def test_pressure_is_kept():
    ink = Ink.from_points([[[0, 0, 0, 0.25], [4, 4, 8, 0.75]], [[1, 1]]])
    assert Ink.from_json(Ink.from_blob(ink.to_blob()).to_json("objects")) == ink


def test_a_blob_is_no_vector():
    assert np.isnan(np.frombuffer(Ink(ODD["dot"]).to_blob()[:4], "<f4")[0])


@given(drawings, st.data())
def test_a_blob_that_is_cut_short_is_refused(strokes, data):
    blob = Ink(strokes).to_blob()
    with pytest.raises(SketchError):
        Ink.from_blob(blob[: data.draw(st.integers(0, len(blob) - 1))])


@pytest.mark.parametrize("name", ["ink", "json", "svg", "embedding", "features"])
def test_null_gives_null(db, name):
    assert db.execute(f"SELECT sketch_{name}(NULL)").fetchall() == [(None,)]


def test_a_picture_can_highlight_strokes(db):
    plain, marked = ElementTree.fromstring(db.execute("SELECT sketch_svg(?, 64, '[0, 2]')", (Ink(ODD["dots"]),)).get)
    assert (plain.get("d").count("M"), marked.get("d").count("M")) == (1, 2)
    with pytest.raises(SketchError, match="no stroke 3"):
        db.execute("SELECT sketch_svg(?, 64, '[3]')", (Ink(ODD["dots"]),))


def test_drawings_packed_together_get_the_blobs_that_they_get_alone():
    timed, pressed = [[1, 2], [3, 4], [5, 6]], [{"x": 1, "y": 2, "pressure": 0.3}]
    inks = [Ink(strokes) for strokes in ([timed], [[[1e50, -3e60], [1e-200, 0]]], [pressed, timed], [[[5], [0]]])]
    assert to_blobs(inks) == [ink.to_blob() for ink in inks]
