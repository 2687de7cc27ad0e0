"""Ink is replaced only on evidence that it is the same drawing, edited."""

import json
from itertools import pairwise

import numpy as np
import pytest
from desk import line, notebook
from PIL import Image, ImageDraw

import sketchsql
from sketchsql import Ink
from sketchsql.formats import Drawing, Stroke, xournal
from sketchsql.transfer import importing


def scribble(seed, count=5):
    """Strokes as a pen gives them: (2, points) each."""
    random = np.random.default_rng(seed)
    return [random.uniform(0, 200, (2, 1)) + random.normal(1, 4, (2, 30)).cumsum(axis=1) for _ in range(count)]


def text(strokes):
    return json.dumps([np.round(stroke, 3).tolist() for stroke in strokes])


def record(strokes, **fields):
    return json.dumps({"drawing": json.loads(text(strokes))} | fields) + "\n"


def pages(*drawings):
    bodies = ("".join(f"<stroke>{' '.join(map(str, s.T.ravel()))}</stroke>" for s in page) for page in drawings)
    return "<xournal>" + "".join(f"<page><layer>{body}</layer></page>" for body in bodies) + "</xournal>"


def svg(strokes):
    lines = (f'<polyline fill="none" stroke="red" points="{" ".join(map(str, s.T.ravel()))}"/>' for s in strokes)
    return f"<svg>{''.join(lines)}</svg>"


FIRST, OTHER = scribble(1), scribble(2)
FRAME = np.array([[0, 300, 300, 0, 0], [0, 0, 300, 300, 0]])
FILES = {"a.json": text, "a.ndjson": record, "a.xopp": pages, "a.svg": svg}


@pytest.mark.parametrize("name", FILES)
def test_another_drawing_under_the_same_name_gets_its_own_row(desk, name):
    desk.write(name, FILES[name](FIRST))
    desk.run(name, "--label", "first")
    (before,) = desk.column("ink")
    desk.write(name, FILES[name](OTHER))
    assert desk.run(name) == {"added": 1, "gone": 1}
    assert desk.run(name) == {"unchanged": 1, "gone": 1}
    assert (desk.column("ink")[0], desk.column("label")) == (before, ["first", None])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(record(FIRST) + line(1), record(OTHER) + line(1), id="one line among others"),
        pytest.param(pages(scribble(3), FIRST), pages(scribble(3), OTHER), id="one page among others"),
        pytest.param(text([FRAME, *FIRST]), text([FRAME, *OTHER]), id="on the same template"),
        pytest.param(record(FIRST, key_id=0), record(OTHER, key_id=0), id="ids that only count lines"),
        pytest.param(record(FIRST, key_id="new"), record(OTHER, key_id="new"), id="an id that is given again"),
        pytest.param(
            line(1, key_id=1) + record(FIRST, key_id=2), line(1, key_id=1) + record(OTHER, key_id=2), id="the last id"
        ),
        pytest.param(record(FIRST, key_id="a"), record(FIRST[1:], key_id="b"), id="another id"),
        pytest.param(record(FIRST, word="wall"), record(FIRST + OTHER, word="house"), id="another label"),
        pytest.param(record(FIRST, writer="a"), record(FIRST + OTHER, writer="b"), id="another author"),
        pytest.param("[[[0,9],[0,0]],[[0,0],[0,9]]]", "[[[0,9],[4,4]],[[4,4],[0,9]]]", id="the same straight lines"),
        pytest.param(text(FIRST), text([s * 1e90 for s in OTHER]), id="far larger"),
        pytest.param(text(scribble(4, 400)), text(scribble(5, 400)), id="two crowded pages"),
    ],
)
def test_what_is_no_evidence_of_an_edit(desk, old, new):
    desk.write("a", old)
    desk.run("a")
    before = desk.column("ink")
    desk.write("a", new)
    assert desk.run("a").items() >= {"added": 1, "gone": 1}.items()
    assert desk.column("ink")[:-1] == before


def test_the_same_symbol_drawn_again_is_another_drawing(desk, samples):
    inks = [sample[0] for sample in sorted(samples, key=lambda sample: sample[1])[:20]]
    for ink in inks:
        desk.write("drawing.json", ink.to_json())
        assert desk.run("drawing.json", "--label", "same")["added"] == 1


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "edited",
    [
        pytest.param(FIRST + OTHER * 3, id="added to"),
        pytest.param(FIRST[1:], id="first stroke erased"),
        pytest.param([OTHER[0], *FIRST[1:]], id="first stroke redrawn"),
        pytest.param([s[:, :-3] for s in FIRST], id="shortened"),
        pytest.param([s + 40 * n for n, s in enumerate(FIRST, 1)], id="rearranged"),
        pytest.param([s * 2.5 + 7 for s in FIRST], id="resized"),
        pytest.param([np.round(s, 1) for s in FIRST], id="rounded"),
    ],
)
def test_an_edited_drawing_keeps_its_row(desk, name, edited):
    desk.write(name, FILES[name](FIRST))
    desk.run(name, "--label", "first")
    desk.write(name, FILES[name](edited))
    assert desk.run(name) == {"updated": 1}
    assert desk.sql("SELECT id, label, sketch_stroke_count(ink) FROM sketches") == [(1, "first", len(edited))]


def test_an_edited_page_is_found_after_a_page_before_it_was_deleted(desk):
    desk.write("a.xopp", pages(OTHER, FIRST))
    desk.run("a.xopp")
    desk.write("a.xopp", pages(FIRST[1:]))
    assert desk.run("a.xopp") == {"updated": 1, "gone": 1}
    assert desk.column("sketch_stroke_count(ink)") == [5, 4]


def test_a_better_reader_brings_its_ink_to_the_rows_of_an_unchanged_file(desk, monkeypatch):
    desk.write("a.xopp", notebook([1], [2], [3]))
    desk.run("a.xopp")
    better = [Drawing([Stroke(*OTHER[n])], meta={"page": n}, place=f"page {n}") for n in (1, 3)]
    monkeypatch.setattr(xournal, "read", lambda *_: better)
    assert desk.run("a.xopp") == {"updated": 2, "gone": 1}
    assert [Ink.from_blob(ink).lengths[0] for ink in desk.column("ink")] == [30, 3, 30]


def test_an_import_that_was_cut_short_is_no_evidence(desk, monkeypatch):
    monkeypatch.setattr(importing, "_COMMIT_POINTS", 1)
    desk.write("a.xopp", pages(FIRST, scribble(3)))
    desk.run("a.xopp")
    desk.write("a.xopp", pages(OTHER, scribble(4)))

    def interrupt(drawings, fraction):
        if drawings == 2:
            raise KeyboardInterrupt

    db = sketchsql.connect("a.db")
    with pytest.raises(KeyboardInterrupt):
        importing.import_files(db.store, ["a.xopp"], progress=interrupt)
    db.close()
    assert desk.run("a.xopp") == {"added": 2, "gone": 2}


def test_a_large_file_that_changed_only_at_its_end_has_changed(desk):
    for page in ([1], [9]):
        desk.write("a.xopp", notebook(page).replace("<page>", " " * 2**20 + "<page>"))
        assert desk.run("a.xopp")["added"] == 1


def test_a_long_new_list_under_an_old_name_is_added(desk):
    for start, end in pairwise((0, 150, 300)):
        desk.write("a.ndjson", "".join(record(scribble(seed, 1)) for seed in range(start, end)))
        assert desk.run("a.ndjson")["added"] == 150


def test_an_edited_picture_keeps_its_row_and_another_gets_its_own(desk):
    def save(strokes):
        image = Image.new("L", (300, 300), 255)
        for stroke in strokes:
            ImageDraw.Draw(image).line(list(map(tuple, stroke.T)), width=3)
        image.save("scan.png")
        return desk.run("scan.png")

    assert [save(FIRST), save([*FIRST, OTHER[0]]), save(scribble(3))] == [
        {"added": 1},
        {"updated": 1},
        {"added": 1, "gone": 1},
    ]
