import io
import json
import subprocess
import sys
import zipfile

import pytest

from sketchsql import Ink, SketchError, formats

rmscene = pytest.importorskip("rmscene")
items = rmscene.scene_items
Id, Value = rmscene.CrdtId, rmscene.LwwValue
LAYER, FIRST_CHARACTER = Id(0, 11), 16  # as `simple_text_document` numbers them


def item(number, value):
    return rmscene.CrdtSequenceItem(Id(1, number), Id(0, 0), Id(0, 0), 0, value)


def line(number, tool="FINELINER_2", parent=LAYER):
    points = [items.Point(x, 2 * x, 0, 0, 1, 51) for x in (1, 2)]
    return rmscene.SceneLineItemBlock(
        parent, item(number, items.Line(items.PenColor.BLACK, items.Pen[tool], points, 1, 0))
    )


def group(number, **properties):
    node = Id(1, number)
    values = {name: Value(Id(1, 1), value) for name, value in properties.items()}
    return [
        rmscene.SceneTreeBlock(node, Id(0, 0), True, LAYER),
        rmscene.TreeNodeBlock(items.Group(node, **values)),
        rmscene.SceneGroupItemBlock(LAYER, item(number + 1, node)),
        line(number + 2, parent=node),
    ]


def page(*blocks):
    file = io.BytesIO()
    rmscene.write_blocks(file, [*rmscene.simple_text_document("a\nb"), *blocks])
    return file.getvalue()


def test_only_visible_pens_are_ink():
    others = [line(50 + n, tool) for n, tool in enumerate(["HIGHLIGHTER_2", "SHADER", "ERASER", "ERASER_AREA"])]
    (stroke,) = formats.read_one(page(line(40), *others, *group(60, visible=False))).strokes
    assert stroke == ((1, 2), (2, 4), None, (0.2, 0.2))


def test_ink_beside_text_moves_with_its_line():
    def box(character):
        anchor = {"anchor_id": Id(1, character), "anchor_type": 2, "anchor_threshold": 1, "anchor_origin_x": -400}
        return Ink(formats.read_one(page(*group(60, **anchor))).strokes).box

    first, second = box(FIRST_CHARACTER), box(FIRST_CHARACTER + 2)
    assert (first[0], second[0], second[1] - first[1]) == (-399, -399, 70)


def test_strokes_keep_their_ids_and_the_page_its_text():
    drawing = formats.read_one(page(line(40), *group(60)))
    assert (sorted(drawing.elements), drawing.meta) == (["1:40", "1:62"], {"text": "a\nb"})


@pytest.mark.parametrize(
    "contents",
    [
        {"pages": ["z", "blank", "old", "a"]},
        {
            "cPages": {
                "pages": [
                    {"id": "a", "idx": {"value": "bd"}},
                    {"id": "deleted", "idx": {"value": "b"}, "deleted": {"value": 1}},
                    {"id": "old", "idx": {"value": "bc"}},
                    {"id": "z", "idx": {"value": "ba"}},
                    {"id": "blank", "idx": {"value": "bb"}},
                ]
            }
        },
    ],
)
def test_a_notebook_gives_its_pages_in_order(contents):
    file, faults = io.BytesIO(), []
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("n.content", json.dumps(contents))
        for name, data in {"a": page(line(40)), "deleted": page(line(41)), "z": page(line(42)), "old": b"v5"}.items():
            archive.writestr(f"n/{name}.rm", data)
    pages = formats.read(io.BytesIO(file.getvalue()), reading=formats.Reading(on_fault=faults.append))
    assert [(page.meta["page"], page.key, page.elements) for page in pages] == [(1, "z", ["1:42"]), (4, "a", ["1:40"])]
    assert [fault[:25] for fault in faults] == ["page 3: not a version 6 r"]


def test_a_page_that_is_cut_short_is_refused():
    with pytest.raises(SketchError, match="damaged"):
        formats.read_one(page(line(40), line(41))[:-20])


def test_the_callers_timeout_is_not_taken_for_damage(monkeypatch):
    def time_out(reader):
        raise TimeoutError

    data = page(line(40))
    monkeypatch.setattr(rmscene.SceneLineItemBlock, "from_stream", time_out)
    with pytest.raises(TimeoutError):
        formats.read_one(data)


def test_an_older_page_says_what_to_do():
    with pytest.raises(SketchError, match="export it as SVG"):
        formats.read_one(b"reMarkable .lines file, version=5" + bytes(20))


def test_a_missing_extra_is_named():
    code = "import sys, sketchsql.formats as f; sys.modules['rmscene'] = None; f.read_one(b'reMarkable .lines')"
    assert "pip install 'rmscene" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
