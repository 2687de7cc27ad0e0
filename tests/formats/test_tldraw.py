import base64
import io
import json

import numpy as np
import pytest

from sketchsql import Ink, SketchError, formats

PAGE = {"typeName": "page", "id": "page:page", "index": "a1"}


def shape(kind, id="s", parent="page:page", at=(0, 0), rotation=0, **props):
    place = {"x": at[0], "y": at[1], "rotation": rotation, "parentId": parent, "index": id}
    return {"typeName": "shape", "id": id, "type": kind, "props": props} | place


def file(*records, version=4):
    schema = {"sequences": {"com.tldraw.shape.draw": version}}
    return {"tldrawFileFormatVersion": 1, "schema": schema, "records": [PAGE, *records]}


def read(value, **options):
    return list(formats.read(io.BytesIO(json.dumps(value).encode()), reading=formats.Reading(**options)))


def ink(*records, **options):
    (drawing,) = read(file(*records, **options))
    return Ink(drawing.strokes)


def packed(*arrays):
    return base64.b64encode(b"".join(np.array(values, kind).tobytes() for kind, values in arrays)).decode()


@pytest.mark.parametrize(
    ("version", "segment"),
    [
        (2, {"points": [{"x": 1, "y": 2, "z": 0.5}, {"x": 4, "y": 0, "z": 0.25}]}),
        (3, {"points": packed(("<f2", [1, 2, 0.5, 4, 0, 0.25]))}),
        (4, {"path": packed(("<f4", [1, 2, 0.5]), ("<f2", [3, -2, -0.25]))}),
        (5, {"path": packed(("<f4", [1, 2]), ("<f2", [3, -2])), "dim": 2}),
        (6, {"path": "oGwMkDwM/Y1E"}),
    ],
)
def test_every_way_of_storing_points(version, segment):
    (stroke,) = ink(shape("draw", at=(10, 0), segments=[segment], isPen=True, scaleX=2), version=version).strokes
    assert (stroke.x.tolist(), stroke.y.tolist()) == ([12, 18], [2, 0])
    assert stroke.pressure is None if "dim" in segment else stroke.pressure.tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    "kind",
    [
        *("rectangle", "ellipse", "triangle", "diamond", "star", "pentagon", "hexagon", "octagon", "rhombus", "oval"),
        *("rhombus-2", "trapezoid", "cloud", "x-box", "check-box", "heart"),
        *("arrow-left", "arrow-right", "arrow-up", "arrow-down"),
    ],
)
@pytest.mark.parametrize("size", [(200, 90), (90, 200)])
def test_ready_made_shapes_fill_their_box(kind, size):
    drawn = ink(shape("geo", geo=kind, w=size[0], h=size[1] - 10, growY=10))
    assert drawn.box == pytest.approx((0, 0, *size), abs=1)
    assert len(drawn) == {"x-box": 3, "check-box": 2}.get(kind, 1)


def test_shapes_move_and_turn_with_their_groups():
    group = shape("group", "g", at=(100, 0), rotation=np.pi / 2)
    line = shape(
        "line", "b", "g", (10, 0), points={"z": {"index": "a2", "x": 5, "y": 0}, "y": {"index": "a1", "x": 0, "y": 0}}
    )
    (drawing,) = read(file(line, group, shape("note", "a", text="hello")))
    assert (drawing.elements, drawing.groups, drawing.meta) == (["a", "b"], [[1]], {"page": 1, "text": "hello"})
    assert [*drawing.strokes[1].x, *drawing.strokes[1].y] == pytest.approx([100, 100, 10, 15])


def test_pages_are_in_order_and_hold_only_ink():
    words = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": t}]} for t in "ab"]}
    records = [PAGE | {"id": "page:first", "index": "a0"}, shape("geo", parent="page:first", w=1, h=1)]
    records += [shape("highlight", "h"), shape("text", "t", richText=words), shape("geo", "g", w=2, h=2)]
    snapshot = {"document": {"store": {record["id"]: record for record in [PAGE, *records]}, "schema": {}}}
    for value in (file(*records), snapshot):
        assert [(page.meta, len(page.strokes)) for page in read(value)] == [
            ({"page": 1}, 1),
            ({"page": 2, "text": "a\nb"}, 1),
        ]


def test_a_frame_hides_what_is_outside_it_and_names_what_is_inside():
    records = shape("frame", "f", at=(100, 0), w=50, h=50, name="fuse"), shape("geo", "g", "f", (10, 10), w=90, h=20)
    assert ink(*records).box == pytest.approx((110, 10, 150, 30), abs=0.1)
    assert [drawing.label for drawing in read(file(*records), groups=True)] == ["fuse"]


@pytest.mark.parametrize("old", [False, True])
def test_a_bound_arrow_stops_short_of_its_shape(old):
    bound = {"normalizedAnchor": {"x": 0.1, "y": 0.1}, "isPrecise": False, "isExact": False}
    end = bound | {"type": "binding", "boundShapeId": "box"} if old else {"x": 2, "y": 0}
    binding = {
        "typeName": "binding",
        "type": "arrow",
        "fromId": "a",
        "toId": "box",
        "props": bound | {"terminal": "end"},
    }
    arrow = shape("arrow", "a", at=(0, 50), start={"x": 0, "y": 0}, end=end, arrowheadEnd="arrow", size="s")
    shaft, head, _ = ink(arrow, shape("geo", "box", at=(200, 0), w=100, h=100), *[binding][old:]).strokes
    assert [*shaft.x, *shaft.y, head.x[1]] == pytest.approx([0, 188, 50, 50, 188])


def test_an_arrow_bends():
    arrow = shape("arrow", start={"x": 0, "y": 0}, end={"x": 200, "y": 0}, bend=50)
    assert ink(arrow).box == pytest.approx((0, 0, 200, 50), abs=0.1)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (file(shape("draw")), "page 1 is not as tldraw writes it: 'segments' is missing"),
        (file(shape("draw", segments=[]), version=7), "reads up to 6"),
        (file(shape("draw", segments=[{"path": "oGw"}]), version=6), "damaged"),
        ({"document": {"pages": {}, "pageStates": {}}}, "first version"),
    ],
)
def test_what_cannot_be_read_is_named(value, message):
    with pytest.raises(SketchError, match=message):
        read(value)
