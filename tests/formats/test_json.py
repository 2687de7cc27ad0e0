"""Quick, Draw!, plain JSON, signature_pad and Excalidraw."""

import gzip
import io
import json

import numpy as np
import pytest

from sketchsql import Ink, SketchError, formats

STROKES = [[[0, 10], [5, 6]]]


def read(text, name="", **options):
    return list(formats.read(io.BytesIO(text.encode()), name, reading=formats.Reading(**options)))


def ink(value, format=None):
    return Ink(formats.read_one(json.dumps(value), format).strokes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_ndjson(pack, encoding):
    record = {"word": "façade", "writer": 7, "key_id": "007", "drawing": STROKES}
    text = f"\r\n{json.dumps(record, ensure_ascii=False)}\r\n\r\n{STROKES}"
    first, second = formats.read(io.BytesIO(pack(text.encode(encoding))))
    assert (first.label, first.author, first.meta, first.place) == ("façade", "7", {"key_id": "007"}, "line 2")
    assert Ink(first.strokes) == Ink(second.strokes) == Ink(STROKES)


def test_ndjson_is_streamed():
    stream = io.BytesIO(f"{STROKES}\n".encode() * 100_000)
    next(formats.read(stream))
    assert stream.tell() < 200_000


def test_bad_lines_cost_no_others():
    faults = []
    drawings = read(f'{{"drawing": [\n{STROKES}\n{{"word": "a"}}\n{STROKES}', "a.ndjson", on_fault=faults.append)
    assert [drawing.place for drawing in drawings] == ["line 2", "line 4"]
    assert [fault[:7] for fault in faults] == ["line 1:", "line 3:"]


def test_one_value_may_take_many_lines():
    records = [{"label": name, "drawing": STROKES} for name in "ab"]
    for name in ("a.json", "a.ndjson"):
        assert [drawing.label for drawing in read(json.dumps(records, indent=1), name)] == ["a", "b"]


def test_pairs_need_their_format_named():
    pairs = [[[0, 5], [10, 6], [1, 1], [2, 2]]]
    with pytest.raises(SketchError, match="points"):
        ink(pairs)
    assert ink(pairs, "points") == Ink([[[0, 10, 1, 2], [5, 6, 1, 2]]])


@pytest.mark.parametrize(
    ("data", "format", "message"),
    [
        ("", None, "empty"),
        ("[]", None, "empty"),
        (f"{STROKES}\n{STROKES}", None, "several"),
        ("[]", "dxf", "unknown format"),
    ],
)
def test_read_one_needs_exactly_one(data, format, message):
    with pytest.raises(SketchError, match=message):
        formats.read_one(data, format)


def test_signature_pad():
    point = {"x": 1, "y": 2, "time": 1523730547109, "pressure": 0.5}
    groups = [{"points": [point]}, {"points": []}, {"points": [point], "compositeOperation": "destination-out"}]
    assert ink(groups) == Ink([[point]])


def scene(*elements):
    return {"type": "excalidraw", "elements": [{"x": 0, "y": 0} | element for element in elements]}


BOX = {"type": "rectangle", "x": 10, "y": 20, "width": 40, "height": 20}
BEND = {"type": "line", "points": [[0, 0], [50, 50], [100, 0]]}


def test_excalidraw_turns_about_the_centre_of_the_box():
    assert ink(scene(BOX | {"angle": np.pi / 2})).box == pytest.approx((20, 10, 40, 50))
    leftwards = {"type": "line", "width": 40, "height": 0, "points": [[0, 0], [-40, 0]], "angle": np.pi / 2}
    assert ink(scene(leftwards)).box == pytest.approx((-20, -20, -20, 20))


@pytest.mark.parametrize("kind", ["rectangle", "diamond", "ellipse"])
def test_excalidraw_shapes_fill_their_box(kind):
    assert ink(scene(BOX | {"type": kind})).box == pytest.approx((10, 20, 50, 40))


@pytest.mark.parametrize("rounded", [{"roundness": {"type": 2}}, {"strokeSharpness": "round"}])
def test_excalidraw_rounding(rounded):
    assert ink(scene(BEND)).lengths.tolist() == [3]
    x, y = ink(scene(BEND | rounded)).channels[:2]
    assert (y.max(), np.interp(21.875, x, y)) == pytest.approx((50, 28.125), abs=0.1)
    x, y = ink(scene(BOX | rounded)).channels[:2]
    assert np.hypot(x - 10, y - 20).min() == pytest.approx(5 / 4 * 2**0.5, abs=0.05)


def test_excalidraw_arrowheads_are_drawn():
    arrow = {"type": "arrow", "points": [[0, 0], [100, 0]], "startArrowhead": "bar", "endArrowhead": "arrow"}
    _, bar, head = ink(scene(arrow)).strokes
    assert bar.x == pytest.approx(0)
    assert head.x == pytest.approx([76.5, 100, 76.5], abs=0.1)
    assert len(ink(scene(arrow | {"startArrowhead": None, "endArrowhead": None}))) == 1


def test_excalidraw_leaves_out_what_is_not_seen():
    unseen = [BOX | {"isDeleted": True}, BOX | {"strokeColor": "transparent"}, BOX | {"opacity": 0}, {"type": "text"}]
    free = {"type": "freedraw", "points": [[0, 0], [1, 1]], "pressures": [0.25, 0.5]}
    (stroke,) = ink(scene(*unseen, free)).strokes
    assert stroke.pressure.tolist() == [0.25, 0.5]


def test_excalidraw_libraries():
    old = {"type": "excalidrawlib", "library": [[{"type": "text"}], [BOX]]}
    new = {"type": "excalidrawlib", "libraryItems": [{"id": "k", "name": "fuse", "elements": [BOX]}]}
    assert [(item.label, item.meta) for item in read(json.dumps(old))] == [(None, {"item": 2})]
    assert [(item.label, item.key) for item in read(json.dumps(new))] == [("fuse", "k")]
    with pytest.raises(SketchError, match=r"item 1 .* 'width' is missing"):
        read(json.dumps(old | {"library": [[{"type": "ellipse"}]]}))
