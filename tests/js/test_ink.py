"""The package takes the ink that Python takes, and refuses what Python refuses."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, drawings

from sketchsql import Ink, SketchError
from sketchsql.ink import as_ink

PRESSED = [[{"x": 0.5, "y": 2, "pressure": 0.25}, {"x": 7.125, "y": -1, "pressure": 1}], [[1, 2], [3, 4], [5, 9]]]
GOOD = [
    *ODD.values(),
    PRESSED,
    [[{"X": 1, "Y": 2, "Time": 3, "p": 0.5, "colour": "red"}]],
    [[{"x": 1, "y": 2, "t": None}]],
    "\ufeff [[[1, 2], [3, 4]]]\r\n",
    b"[[[1, 2], [3, 4]]]",
]
BAD = {
    "is empty": [[], "", " ", [[]], [[[], []]]],
    "array of strokes": [None, 7, {"strokes": []}, [{"x": 1, "y": 2}], "{}"],
    "not valid JSON": ["[[[1, 2], [3, 4]]", b"\x89PNG"],
    "fromPoints": [[[1, 2], [3, 4]], [[[0, 0], [1, 1], [2, 2], [3, 3]]]],
    "ragged": [[[[1, 2], [3]]], [[[1], 3]], [[[1], None]], [[{"x": 1, "y": 2, "t": 0}, {"x": 1, "y": 2}]]],
    "not a finite number": [[[[1, "2"], [3, 4]]], [[[1, None], [3, 4]]], [[[True], [True]]], "[[[1e999], [0]]]"],
    "beyond the limit": [[[[1e101], [0]]]],
    "both x and y": [[[{"x": 1}]]],
    "mixes": [[[{"x": 1, "y": 2}, [1, 2]]]],
    "the limit is": [[[[0], [0]]] * 100_001],
}


def read(js, value):
    return Ink(js("return readInk(value)", value=value))


def test_every_layout_is_read_as_python_reads_it(in_node):
    for value in GOOD:
        ink = as_ink(json.dumps(value) if isinstance(value, list) else value)
        assert read(in_node, value) == ink
        assert read(in_node, ink.to_blob()) == Ink.from_blob(ink.to_blob())


@given(drawings, st.sampled_from([1, 0.001, 1 / 3, 1e9]))
def test_any_blob_is_decoded_exactly(in_node, strokes, unit):
    blob = Ink([[[value * unit for value in channel] for channel in stroke] for stroke in strokes]).to_blob()
    assert read(in_node, blob) == Ink.from_blob(blob)


@pytest.mark.parametrize("cause", BAD)
def test_bad_ink_is_refused_by_both(in_node, cause):
    for value in BAD[cause]:
        with pytest.raises(SketchError, match=cause):
            read(in_node, value)
        with pytest.raises(SketchError):
            as_ink(value)


def test_what_only_javascript_can_write(in_node):
    code = "return readInk([[Float32Array.of(1, 2), Int16Array.of(3, 4)], [Object.create({x: 5, y: 6})]])"
    assert Ink(in_node(code)) == Ink([[[1, 2], [3, 4]], [[5], [6]]])
    for value in ("[[[NaN], [0]]]", "[[[1, , 3], [1, 2, 3]]]", "[, [[0], [0]]]", "[[[1n], [0]]]", "undefined"):
        with pytest.raises(SketchError):
            in_node(f"readInk({value})")


def test_pairs_are_read_as_python_reads_them(in_node):
    for pairs in ([[[0, 1], [2, 3]], [[4, 5, 6, 0.5]]], [[0, 1, 2], [3, 4, 5]]):
        assert Ink(in_node("return fromPoints(pairs)", pairs=pairs)) == Ink.from_points(pairs)
    with pytest.raises(SketchError, match="ragged"):
        in_node("fromPoints([[[0, 1], [2, 3, 4]]])")


def test_a_damaged_blob_is_refused(in_node):
    blob = Ink(PRESSED).to_blob()
    damaged = [blob[:size] for size in range(4, len(blob) - 4, 3)]
    damaged += [blob[:at] + bytes([blob[at] + 1]) + blob[at + 1 :] for at in range(4, 15)]
    for value in damaged:
        with pytest.raises(SketchError, match="ink blob"):
            read(in_node, value)
