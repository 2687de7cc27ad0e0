"""Reading a page into labelled symbols, through SQL, Python and the command line."""

import io
import json
import sqlite3
from contextlib import closing
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inks import ODD, drawings
from pages import CROWDED, drawn, moved, part, photograph, row_of

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.cli import main
from sketchsql.ink import as_ink
from sketchsql.spotting.packing import best_apart
from sketchsql.spotting.proposals import Groups
from sketchsql.synthetic import Writer
from sketchsql.synthetic.figures import ellipse, polygon, rectangle
from sketchsql.synthetic.pages import diagram, flowchart, notes

NAMES = ["transistor", "gate-valve", "hex-nut", "speaker", "lamp"]
BOXES = {"step": rectangle(0, 5 + 2j), "choice": polygon(-3, -2j, 3, 2j), "join": ellipse(0, 1)}
PAGE, STROKES = row_of(drawn(NAMES[:3], writer=9))


def boxes(names, writer):
    hand, rng = Writer(writer), np.random.default_rng(writer)
    return [hand.draw(BOXES[name], rng, name) for name in names]


def teach(db, names=NAMES, draw=drawn):
    with db.batch():
        for writer in range(1, 4):
            for name, ink in zip(names, draw(names, writer), strict=True):
                db.add(ink, name, f"writer-{writer}")
    return db


@pytest.fixture
def taught(db):
    return teach(db)


def read(db, *arguments, **options):
    return sorted((symbol.strokes, symbol.label) for symbol in db.symbols(*arguments, **options))


def f1(db, pages, names):
    found = [read(db, page.ink) for page in pages]
    right = sum(
        label == name and 2 * len({*strokes} & {*truth}) > len({*strokes} | {*truth})
        for page, symbols in zip(pages, found, strict=True)
        for strokes, label in symbols
        for truth, name in zip(page.symbols, names, strict=True)
    )
    return 2 * right / (sum(map(len, found)) + len(pages) * len(names))


def test_each_symbol_has_its_label_strokes_and_box(taught):
    rows = taught.execute("SELECT * FROM sketch_symbols(?) ORDER BY x0", [PAGE.to_json()]).fetchall()
    assert [(row[0], json.loads(row[2])) for row in rows] == list(zip(NAMES, STROKES, strict=False))
    for (_, score, _, *box, spans), strokes in zip(rows, STROKES, strict=True):
        assert 0.5 < score <= 1
        assert tuple(box) == part(PAGE, strokes).box
        assert json.loads(spans) == [[n, 0, PAGE.lengths[n] - 1] for n in strokes]


def test_on_a_sqlite3_connection():
    with closing(sqlite3.connect(":memory:")) as connection:
        expected = [symbol.label for symbol in teach(sketchsql.Sketches(connection)).symbols(PAGE)]
        [(rows,)] = connection.execute("SELECT sketch_symbols(?)", [PAGE])
    assert [row["label"] for row in json.loads(rows)] == expected
    assert sorted(expected) == sorted(NAMES[:3])


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("layout", [diagram, notes])
def test_wires_and_words_are_left_out(taught, layout, shuffled):
    rng = np.random.default_rng(1)
    pages = [layout(drawn(NAMES, writer), rng) for writer in range(10, 14)]
    assert f1(taught, [page.shuffled(rng) if shuffled else page for page in pages], NAMES) >= 0.85


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_flowchart_whose_words_are_full_of_rings(db, shuffled):
    rng, names = np.random.default_rng(2), 2 * list(BOXES)
    pages = [flowchart(boxes(names, writer), rng, boxes(["join"], writer)) for writer in range(10, 14)]
    assert sum(len(page.letters) for page in pages) > 40
    pages = [page.shuffled(rng) if shuffled else page for page in pages]
    assert f1(teach(db, list(BOXES), boxes), pages, names) >= 0.85


def test_only_what_is_taught_is_read_and_teaching_shows_at_once(db):
    assert db.symbols(PAGE) == []
    teach(db, NAMES[1:])
    assert read(db, PAGE) == list(zip(STROKES[1:], NAMES[1:], strict=False))
    db.execute("BEGIN")
    teach(db, NAMES[:1])
    db.execute("UPDATE sketches SET label = 'nut' WHERE label = 'hex-nut'")
    assert [label for _, label in read(db, PAGE)] == [*NAMES[:2], "nut"]
    db.execute("ROLLBACK")
    assert [label for _, label in read(db, PAGE)] == NAMES[1:3]


def test_within_keeps_other_rows_from_teaching(taught):
    ids = [sketch for (sketch,) in taught.execute("SELECT id FROM sketches WHERE label IN ('gate-valve', 'hex-nut')")]
    assert [label for _, label in read(taught, PAGE, within=ids)] == NAMES[1:3]
    assert taught.symbols(PAGE, within=[]) == []


def test_with_an_author_a_symbol_has_the_label_that_recognition_gives(taught):
    for writer, author in enumerate(["ann", "bob"] * 3, 20):
        taught.add(drawn(["hex-nut"], writer)[0], f"{author}'s nut", author)
    for author in ("ann", "bob", "writer-1"):
        assert read(taught, PAGE, author)[2][1] == taught.candidates(part(PAGE, STROKES[2]), author)[0].label


def test_a_page_that_is_turned(taught):
    assert read(taught, Ink([[-y, x] for x, y, *_ in PAGE.split()])) == list(zip(STROKES, NAMES, strict=False))


def test_a_drawing_of_one_symbol_is_that_symbol(taught):
    [lamp] = drawn(["lamp"], writer=9)
    assert read(taught, lamp) == [(list(range(len(lamp))), "lamp")]


def test_a_library_item_of_many_strokes(taught):
    taught.add(CROWDED, "grille")
    page, strokes = row_of([*drawn(NAMES[:1], writer=9), CROWDED, CROWDED])
    assert read(taught, page) == list(zip(strokes, ["transistor", "grille", "grille"], strict=True))


def test_a_photograph_in_which_a_wire_runs_on_into_two_symbols(db):
    steps = [stroke for x in (100, 400) for stroke in moved(boxes(["step"], 9)[0], x, 100, 150)]
    top = min(stroke[1].min() for stroke in steps) + 3
    picture = photograph(Ink([*steps, [[20, 640, 640], [top, top, 300]]]))
    teach(db, list(BOXES), boxes)
    page = as_ink(db.execute("SELECT sketch_ink(?)", [picture]).get)
    left, right = sorted(db.symbols(page), key=lambda symbol: symbol.box)
    assert max(np.ptp(stroke.x) for stroke in page.strokes) > 450
    assert (left.label, right.label) == ("step", "step")
    assert [*left.box[::2], *right.box[::2]] == pytest.approx([100, 250, 400, 550], abs=12)
    assert left.strokes and right.strokes and not {*left.strokes} & {*right.strokes}
    db.add(page)
    hits = db.spot(boxes(["step"], 5)[0], 2, pages=True)
    assert sorted(hit.box[0] for hit in hits) == pytest.approx([100, 400], abs=12)


def test_bad_arguments(taught):
    assert taught.execute("SELECT * FROM sketch_symbols(NULL)").fetchall() == []
    for groups in ("[[0, 99]]", "[[-1]]", "[0]", "[[0.5]]", "{", 3):
        with pytest.raises(SketchError, match="groups must be"):
            taught.execute("SELECT * FROM sketch_symbols(?, NULL, NULL, ?)", [PAGE.to_blob(), groups])
    assert read(taught, PAGE, groups=[[], [0, 0], *STROKES]) == read(taught, PAGE)


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_odd_ink_as_a_page_and_as_an_example(db, odd):
    db.add(odd, "odd")
    assert all(
        symbol.label == "odd" and 0 < symbol.score <= 1 for times in (1, 30) for symbol in db.symbols(odd * times)
    )


@settings(max_examples=15)
@given(st.lists(drawings, min_size=1, max_size=6))
def test_no_two_symbols_share_a_stroke_whatever_is_drawn(inks):
    page = Ink([[np.add(s[0], 600 * n), s[1]] for n, drawing in enumerate(inks) for s in drawing])
    with closing(sketchsql.connect(":memory:")) as db:
        for number, ink in enumerate(inks):
            db.add(ink, f"label {number}")
        found = db.symbols(page)
    used = [stroke for symbol in found for stroke in symbol.strokes]
    assert len(used) == len(set(used))
    assert [symbol.score for symbol in found] == sorted((symbol.score for symbol in found), reverse=True)


@given(st.lists(st.tuples(st.sets(st.integers(0, 7), min_size=1, max_size=4), st.integers(-2, 9)), max_size=6))
def test_the_chosen_groups_are_the_best_that_share_no_stroke(offers):
    def gain(chosen):
        strokes = [stroke for n in chosen for stroke in offers[n][0]]
        return sum(offers[n][1] for n in chosen) if len(strokes) == len(set(strokes)) else -1

    every = [chosen for size in range(len(offers) + 1) for chosen in combinations(range(len(offers)), size)]
    chosen = best_apart(Groups.of([strokes for strokes, _ in offers]), np.array([worth for _, worth in offers], float))
    assert gain(chosen) == max(map(gain, every))


def test_recognize_inside_prints_symbols_and_draws_their_boxes(tmp_path, capsys, monkeypatch):
    path, sheet = tmp_path / "taught.db", tmp_path / "page.svg"
    with closing(sketchsql.connect(path)) as db:
        teach(db).execute("UPDATE sketches SET label = '<nut> & \x01' WHERE label = 'hex-nut'")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PAGE.to_json().encode())))
    assert main(["recognize", str(path), "-", "--inside", "--json", "--sheet", str(sheet)]) == 0
    assert sorted(row["strokes"] for row in json.loads(capsys.readouterr().out)) == STROKES
    labels = sorted((float(text.get("x")), text.text) for text in ElementTree.parse(sheet).findall(".//{*}text"))
    assert [label for _, label in labels] == [*NAMES[:2], r"<nut> & \x01"]
    (page := tmp_path / "page.json").write_text(PAGE.to_json())
    for where, message in (("label = 'speaker'", "the page has nothing taught"), ("0", "nothing is taught yet")):
        assert main(["recognize", str(path), str(page), "--inside", "--where", where]) == 0
        assert message in capsys.readouterr().err
