"""Excalidraw's scenes and libraries, and the files that hold them."""

import base64
import io
import json
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from sketchsql import Ink, SketchError, formats


def read(text, name="", **options):
    return list(formats.read(io.BytesIO(text.encode()), name, reading=formats.Reading(**options)))


def ink(value, format=None):
    return Ink(formats.read_one(json.dumps(value), format).strokes)


def scene(*elements):
    return {"type": "excalidraw", "elements": [{"x": 0, "y": 0} | element for element in elements]}


BOX = {"type": "rectangle", "x": 10, "y": 20, "width": 40, "height": 20}
BEND = {"type": "line", "points": [[0, 0], [50, 50], [100, 0]]}


def test_turns_about_the_centre_of_the_box():
    assert ink(scene(BOX | {"angle": np.pi / 2})).box == pytest.approx((20, 10, 40, 50))
    leftwards = {"type": "line", "width": 40, "height": 0, "points": [[0, 0], [-40, 0]], "angle": np.pi / 2}
    assert ink(scene(leftwards)).box == pytest.approx((-20, -20, -20, 20))


@pytest.mark.parametrize("kind", ["rectangle", "diamond", "ellipse"])
def test_shapes_fill_their_box(kind):
    assert ink(scene(BOX | {"type": kind})).box == pytest.approx((10, 20, 50, 40))


@pytest.mark.parametrize("rounded", [{"roundness": {"type": 2}}, {"strokeSharpness": "round"}])
def test_rounding(rounded):
    assert ink(scene(BEND)).lengths.tolist() == [3]
    x, y = ink(scene(BEND | rounded)).channels[:2]
    assert (y.max(), np.interp(21.875, x, y)) == pytest.approx((50, 28.125), abs=0.1)
    x, y = ink(scene(BOX | rounded)).channels[:2]
    assert np.hypot(x - 10, y - 20).min() == pytest.approx(5 / 4 * 2**0.5, abs=0.05)


def test_arrowheads_are_drawn():
    arrow = {"type": "arrow", "points": [[0, 0], [100, 0]], "startArrowhead": "bar", "endArrowhead": "arrow"}
    _, bar, head = ink(scene(arrow)).strokes
    assert bar.x == pytest.approx(0)
    assert head.x == pytest.approx([76.5, 100, 76.5], abs=0.1)
    assert len(ink(scene(arrow | {"startArrowhead": None, "endArrowhead": None}))) == 1


def test_leaves_out_what_is_not_seen():
    unseen = [BOX | {"isDeleted": True}, BOX | {"strokeColor": "transparent"}, BOX | {"opacity": 0}, {"type": "text"}]
    free = {"type": "freedraw", "points": [[0, 0], [1, 1]], "pressures": [0.25, 0.5]}
    (stroke,) = ink(scene(*unseen, free)).strokes
    assert stroke.pressure.tolist() == [0.25, 0.5]


def test_libraries():
    old = {"type": "excalidrawlib", "library": [[{"type": "text"}], [BOX]]}
    new = {"type": "excalidrawlib", "libraryItems": [{"id": "k", "name": "fuse", "elements": [BOX]}]}
    assert [(item.label, item.meta) for item in read(json.dumps(old))] == [(None, {"item": 2})]
    assert [(item.label, item.key) for item in read(json.dumps(new))] == [("fuse", "k")]
    with pytest.raises(SketchError, match=r"item 1 .* 'width' is missing"):
        read(json.dumps(old | {"library": [[{"type": "ellipse"}]]}))


@pytest.mark.parametrize(
    ("head", "widths"),
    [
        ("cardinality_one", [0]),
        ("cardinality_many", [14]),
        ("crowfoot_many", [14]),
        ("cardinality_one_or_many", [14, 0]),
        ("cardinality_exactly_one", [0, 0]),
        ("cardinality_zero_or_one", [12, 0]),
        ("cardinality_zero_or_many", [14, 12]),
    ],
)
def test_cardinality_arrowheads(head, widths):
    _, *parts = ink(scene({"type": "arrow", "points": [[0, 0], [100, 0]], "endArrowhead": head})).strokes
    assert [round(np.ptp(part.x)) for part in parts] == widths
    assert all(70 < part.x.min() < 95 and abs(part.y.max() + part.y.min()) < 1e-6 for part in parts)
    if head.endswith("many"):
        assert parts[0].x[1] == parts[0].x.min()  # a crow's foot opens towards the tip


def test_a_sticky_note_is_a_box_with_text():
    drawing = formats.read_one(
        json.dumps(scene(BOX | {"type": "stickynote"}, {"type": "text", "text": "to do \ud83d"}))
    )
    assert (Ink(drawing.strokes).box, drawing.meta) == ((10, 20, 50, 40), {"text": "to do ?"})


FRAMED = scene(
    {"type": "frame", "id": "f", "name": "fuse", "width": 30, "height": 100},
    BOX | {"id": "a", "frameId": "f", "groupIds": ["inner", "outer"]},
    BOX | {"id": "unseen", "frameId": "f", "x": 500},
    BEND | {"id": "b", "groupIds": ["outer"]},
    BEND | {"id": "c"},
)


def test_a_frame_shows_only_what_is_inside_it():
    (drawing,) = read(json.dumps(FRAMED))
    assert Ink(drawing.strokes[:2]).box == pytest.approx((10, 20, 30, 40), abs=0.2)
    assert (drawing.elements, drawing.groups) == (["a", "a", "b", "c"], [[0, 1], [0, 1, 2]])


def test_a_scene_splits_into_its_frames():
    (drawing,) = read(json.dumps(FRAMED), groups=True)
    assert (drawing.label, drawing.key, drawing.meta, drawing.elements) == ("fuse", "f", {"frame": 1}, ["a", "a"])


def wrapped(data):
    return json.dumps({"encoding": "bstring", "compressed": True, "encoded": zlib.compress(data).decode("latin-1")})


def in_svg(payload):
    comments = ["payload-type:application/vnd.excalidraw+json", "payload-version:2", "payload-start"]
    inside = "".join(f"<!-- {comment} -->" for comment in comments) + base64.b64encode(payload.encode()).decode()
    return f'<svg><metadata>{inside}<!-- payload-end --></metadata><path stroke="red" d="M0 0h9"/></svg>'.encode()


def in_png(payload):
    file, chunks = io.BytesIO(), PngImagePlugin.PngInfo()
    chunks.add_text("application/vnd.excalidraw+json", payload)
    Image.new("L", (9, 9)).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


@pytest.mark.parametrize("export", [in_svg, in_png])
@pytest.mark.parametrize("pack", [wrapped, bytes.decode])
def test_an_export_is_read_from_its_scene(export, pack):
    assert Ink(formats.read_one(export(pack(json.dumps(scene(BOX)).encode()))).strokes) == ink(scene(BOX))


@pytest.mark.parametrize("payload", [wrapped(b" " * 2**23), wrapped(b"{")], ids=["too large", "cut short"])
def test_an_export_whose_scene_is_bad_can_be_read_as_it_looks(payload):
    with pytest.raises(SketchError, match="--format svg"):
        formats.read_one(in_svg(payload))
    assert Ink(formats.read_one(in_svg(payload), "svg").strokes).box == (0, 0, 9, 0)


def note(kind, block):
    example = "## Drawing\n```json\n{}\n```\n"
    return f"---\nexcalidraw-plugin: parsed\n---\n{example}%%\n## Drawing\n```{kind}\n{block}\n```\n%%"


# Made by lz-string's compressToBase64.
COMPRESSED = (
    "N4IgLgngDgpiBcIYA8DGBDANgSwCYCd0B3EAGiUxgFsYA7MAZwQG1RJYEQda5zkEADOQiDyUAPbZ6TeM2ZCBAXVLMA\n\n"
    "jOo2rSAJkWKAvqTbQ4iMCjBlwFzoErgAASB4ckDwf4F4NwAB7IfQaA"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_obsidian(line_end):
    (plain,) = read(note("json", json.dumps(scene(BOX), indent=1)).replace("\n", line_end))
    assert Ink(plain.strokes) == ink(scene(BOX))
    (packed,) = read(note("compressed-json", COMPRESSED).replace("\n", line_end))
    assert (Ink(packed.strokes).box, packed.meta) == ((0, 0, 1111111, 2), {"text": "Ω ✏️😀"})
    with pytest.raises(SketchError, match="cut short"):
        read(note("compressed-json", COMPRESSED[:60]))
