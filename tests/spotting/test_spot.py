"""Finding a symbol inside pages, through SQL, Python and the command line."""

import json
import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inks import ODD, drawings
from pages import CROWDED, drawn, moved, part, row_of
from shell import literal, shell

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.cli import main
from sketchsql.synthetic import SYMBOLS, clean
from sketchsql.synthetic.figures import ellipse, rectangle
from sketchsql.synthetic.pages import diagram, flowchart, notes

NAMES = ["transistor", "gate-valve", "hex-nut", "speaker", "lamp"]


def places(hits):
    return [(hit.id, hit.strokes) for hit in hits]


def stored(db):
    return [sketch for (sketch,) in db.execute("SELECT sketch_id FROM sketch_pages ORDER BY 1")]


def afresh(db, query, k):
    """The answer of a new database with the same rows."""
    with closing(sketchsql.connect(":memory:")) as other:
        with other:
            other.executemany(
                "INSERT INTO sketches (id, ink) VALUES (?, ?)", db.execute("SELECT id, ink FROM sketches")
            )
        return other.spot(query, k)


TRANSISTOR, VALVE, NUT, SPEAKER, LAMP = INKS = drawn(NAMES)
QUERY = drawn(["transistor"], writer=2)[0]  # by a hand that is on no page
WITH, WITH_SYMBOLS = row_of([VALVE, TRANSISTOR, NUT])
WITHOUT, _ = row_of([NUT, SPEAKER, VALVE])
WANTED = WITH_SYMBOLS[1]


@pytest.fixture
def file(tmp_path):
    """A closed file of two pages. The second has the transistor."""
    with closing(sketchsql.connect(path := tmp_path / "pages.db")) as db, db:
        db.add(WITHOUT, source="first")
        db.add(WITH, source="second")
    return path


@pytest.fixture
def pages(file):
    with closing(sketchsql.connect(file)) as db:
        yield db


def test_a_hit_has_the_symbols_strokes_and_their_box_as_stored(pages):
    [(sketch, rank, similarity, strokes, *box, _, _)] = pages.execute(
        "SELECT * FROM sketch_spot(?, 1)", [QUERY.to_blob()]
    )
    assert (sketch, rank, json.loads(strokes)) == (2, 1, WANTED)
    assert 0.3 < similarity < 1
    assert box == pytest.approx(part(WITH, WANTED).box, abs=0.05)


@pytest.mark.parametrize(("x", "y", "size"), [(0, 250, 100), (250, 150, 15), (-900, -700, 800), (5000, 3000, 60)])
@pytest.mark.parametrize("unit", [1e-3, 1e4])
def test_any_place_and_size(db, x, y, size, unit):
    db.add([np.multiply(stroke, unit) for stroke in moved(WITHOUT, 0, 0, 500) + moved(TRANSISTOR, x, y, size)])
    [hit] = db.spot(Ink(moved(QUERY, -1e6, 1e6, 7)), 1)
    assert hit.strokes == list(range(len(WITHOUT), len(WITHOUT) + len(TRANSISTOR)))
    assert hit.box[:2] == pytest.approx((x * unit, y * unit), abs=unit)


def test_a_turned_symbol_is_found_behind_an_upright_one(db):
    page, symbols = row_of([Ink([[-y, x] for x, y, *_ in TRANSISTOR.split()]), VALVE, TRANSISTOR])
    db.add(page)
    upright, turned = db.spot(TRANSISTOR, 2)
    assert (upright.strokes, turned.strokes) == (symbols[2], symbols[0])
    assert upright.similarity > turned.similarity > 0.4


def test_several_hits_on_a_page_share_no_stroke(db):
    page, symbols = row_of([TRANSISTOR, VALVE, *drawn(["transistor", "hex-nut", "transistor"], writer=3)])
    db.add(page)
    hits = db.spot(QUERY, 100)
    assert sorted(hit.strokes for hit in hits[:3]) == symbols[::2]
    strokes = [stroke for hit in hits for stroke in hit.strokes]
    assert len(hits) > 3
    assert len(strokes) == len(set(strokes))


def test_either_of_two_plain_shapes_side_by_side(db):
    shapes = [clean(rectangle(0, 5 + 4j)), clean(ellipse(0, 1))]
    with db.batch():
        db.add(VALVE)
        ids = [db.add(moved(shapes[0], 0, 0) + moved(shapes[1], apart, 0)) for apart in (130, -160, 300)]
    for sketch in ids:
        assert [db.spot(shape, 1, [sketch], pages=True)[0].strokes for shape in shapes] == [[0], [1]]


def test_a_symbol_that_was_finished_last(db):
    order = [n for n in range(len(WITH)) if n != WANTED[-1]] + WANTED[-1:]
    db.add(part(WITH, order))
    assert db.spot(QUERY, 1)[0].strokes == [*WANTED[:-1], len(WITH) - 1]


def test_wires_that_touch_a_symbol_are_left_out(db):
    nuts = [stroke for x in (0, 400) for stroke in moved(clean(SYMBOLS["hex-nut"]), x, 0)]
    middle = Ink(nuts).box[3] / 2
    wires = [[[-250, 2], [middle] * 2], [[98, 402], [middle] * 2], [[498, 700, 700], [middle, middle, 300]]]
    half = len(nuts) // 2
    db.add([wires[0], *nuts[:half], wires[1], *nuts[half:], wires[2]])
    assert sorted(hit.strokes for hit in db.spot(NUT, 2)) == [list(range(n, n + half)) for n in (1, half + 2)]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("layout", [diagram, notes])
def test_another_hand_finds_the_symbols_of_wired_diagrams_and_of_notes(db, layout, shuffled):
    rng = np.random.default_rng(1)
    made = [layout(drawn(NAMES, writer), rng) for writer in range(10, 14)]
    made = [page.shuffled(rng) if shuffled else page for page in made]
    for page in made:
        db.add(page.ink)
    right = [
        2 * len(truth & set(hit.strokes)) > len(truth | set(hit.strokes))
        for number, query in enumerate(INKS)
        for hit in db.spot(query, len(made))
        for truth in [set(made[hit.id - 1].symbols[number])]
    ]
    assert sum(right) >= 17  # of 20


def test_within_narrows_before_the_top_k(pages):
    pages.add(TRANSISTOR)
    everywhere = places(pages.spot(QUERY, 100))
    assert [hit.id for hit in pages.spot(QUERY, 2, within=[1, 99])] == [1, 1]
    assert sorted(places(pages.spot(QUERY, 2, within=[3, 2]))) == sorted(everywhere[:2])
    assert pages.spot(QUERY, within=[]) == []
    sql = "SELECT id FROM sketch_spot(?, 1, (SELECT json_group_array(id) FROM sketches WHERE source = 'first'))"
    assert pages.execute(sql, [QUERY.to_blob()]).get == 1


def test_pages_leaves_out_whole_sketches(pages):
    for writer in range(3, 8):
        pages.add(drawn(["transistor"], writer)[0])
    pages.add(QUERY)
    assert pages.spot(QUERY, 1)[0].id == 8
    hits = pages.spot(QUERY, 100, pages=True)
    assert (places(hits)[0], {hit.id for hit in hits}) == ((2, WANTED), {1, 2})
    assert pages.execute("SELECT id FROM sketch_spot(?, 1, NULL, TRUE)", [QUERY.to_blob()]).get == 2
    with pytest.raises(SketchError, match="pages must be"):
        pages.execute("SELECT id FROM sketch_spot(?, 1, NULL, 'yes')", [QUERY.to_blob()])


def test_a_copy_of_an_item_with_many_strokes(db):
    page, symbols = row_of([VALVE, CROWDED, NUT])
    db.add([*page.strokes, [[300, 400], [40, 40]]])
    [hit] = db.spot(CROWDED, 1)
    assert (hit.strokes, hit.similarity > 0.75) == (symbols[1], True)


def test_letters_are_not_taken_for_small_circles(db):
    rng, ring, box = np.random.default_rng(3), clean(ellipse(0, 1)), clean(rectangle(0, 5 + 2j))
    made = [flowchart([box, ring, box, box, ring, box], rng, [ring]) for _ in range(5)]
    for page in made:
        db.add(page.ink)
    assert sum(len(page.letters) for page in made) > 50
    assert sum(hit.strokes in made[hit.id - 1].symbols[1::3] for hit in db.spot(ring, 10)) >= 9


def test_a_group_that_only_the_file_knows_of(pages, file):
    scattered = [WITH_SYMBOLS[0][0], WANTED[1], WITH_SYMBOLS[2][-1]]
    query = part(WITH, scattered)
    for groups, found in ((f"[{scattered}]", True), ("[[99]]", False), (f"[[], {scattered}]", True), ("{", False)):
        shell(file, f"REPLACE INTO sketch_origins (sketch_id, groups) VALUES (2, '{groups}')")
        assert (places(pages.spot(query, 1)) == [(2, scattered)]) == found
    pages.execute("UPDATE sketch_origins SET groups = ?", [f"[{scattered}]"])
    assert places(pages.spot(query, 1)) == [(2, scattered)]
    assert main(["check", str(file)]) == 0
    pages.execute("DELETE FROM sketch_origins")
    assert places(pages.spot(query, 1)) != [(2, scattered)]


def test_a_hit_names_the_elements_of_the_imported_file(db, tmp_path):
    lines = (" ".join(f"{x:.1f},{y:.1f}" for x, y in stroke[:2].T) for stroke in WITH.split())
    shapes = "".join(f'<polyline id="p{n}" points="{points}"/>' for n, points in enumerate(lines))
    (path := tmp_path / "page.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-9 -9 520 120" fill="none" stroke="black">{shapes}</svg>'
    )
    db.import_files([path])
    db.add(QUERY)
    assert sorted(db.spot(QUERY, 1, pages=True)[0].elements) == sorted(f"p{n}" for n in WANTED)
    rows = db.execute("SELECT id, json_array_length(elements) FROM sketch_spot(?, 2)", [QUERY.to_blob()])
    assert rows.fetchall() == [(2, None), (1, len(WANTED))]


def test_without_k_every_hit_is_streamed_and_copies_tie_by_id(db):
    with db:
        for _ in range(25):
            db.add(WITH)
    sql = "SELECT id, rank, similarity, strokes FROM sketch_spot(?, ?)"
    stream = db.execute(sql, [QUERY.to_blob(), None]).fetchall()
    assert len(stream) >= 75
    assert stream == db.execute(sql, [QUERY.to_blob(), 10_000]).fetchall()
    assert stream[:3] == db.execute(sql, [QUERY.to_blob(), 3]).fetchall()
    assert [(row[0], json.loads(row[3])) for row in stream[:25]] == [(sketch, WANTED) for sketch in range(1, 26)]


def test_single_symbols_have_no_index_and_are_found_whole(path, samples):
    with closing(sketchsql.connect(path)) as db:
        assert stored(db) == []
        [hit] = db.spot(samples[4].ink, 1)
    assert (hit.id, hit.strokes) == (5, list(range(len(samples[4].ink))))
    assert hit.similarity == pytest.approx(1, abs=0.01)


def test_a_small_page_does_not_load_scipy():
    code = """import sys, sketchsql
db = sketchsql.connect(":memory:")
db.add(sys.stdin.read())
print(db.execute("SELECT count(*) FROM sketch_pages").get, "scipy" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", code], input=WITH.to_json(), capture_output=True, text=True)
    assert done.stdout == "1 False\n"


def test_a_query_reads_the_index_and_embeds_no_page(file, monkeypatch):
    embed, embedded = sketchsql.shape.embed, []
    monkeypatch.setattr("sketchsql.shape.embed", lambda batch: embedded.append(len(batch)) or embed(batch))
    with closing(sketchsql.connect(file)) as db:
        assert places(db.spot(QUERY, 1)) == [(2, WANTED)]
    assert sum(embedded) == 4  # the query at each quarter turn


@pytest.mark.parametrize(
    ("change", "best", "indexed"),
    [
        (f"UPDATE sketches SET ink = iif(id = 1, {literal(WITH)}, {literal(WITHOUT)})", 1, [1, 2]),
        (f"REPLACE INTO sketches (id, ink) VALUES (2, {literal(VALVE)}), (1, {literal(WITH)})", 1, [1]),
        (f"DELETE FROM sketches WHERE id = 2; INSERT INTO sketches (id, ink) VALUES (7, {literal(WITH)})", 7, [1, 7]),
        ("UPDATE sketches SET id = 9 WHERE id = 2", 9, [1, 9]),
        ("UPDATE sketches SET label = 'page'", 2, [1, 2]),
        ("DELETE FROM sketches WHERE id = 1", 2, [2]),
    ],
    ids=["redrawn", "replaced", "deleted and added", "renumbered", "relabelled", "deleted"],
)
class TestChanges:
    def test_ours_show_at_once_and_roll_back(self, pages, change, best, indexed):
        before = pages.spot(QUERY)
        pages.execute(f"BEGIN; {change}")
        during = pages.spot(QUERY)
        assert places(during)[0] == (best, WANTED)
        pages.execute("ROLLBACK")
        assert (pages.spot(QUERY), stored(pages)) == (before, [1, 2])
        pages.execute(change)
        assert pages.spot(QUERY) == during == afresh(pages, QUERY, 10)
        assert stored(pages) == indexed

    def test_another_tools_show_in_a_read_only_file(self, file, change, best, indexed):
        with closing(sketchsql.connect(file, readonly=True)) as db:
            assert places(db.spot(QUERY, 1)) == [(2, WANTED)]
            shell(file, change)
            written, hits = file.read_bytes(), db.spot(QUERY)
            assert places(hits)[0] == (best, WANTED)
        with closing(sketchsql.connect(file, readonly=True)) as db:
            assert db.spot(QUERY) == hits
        assert file.read_bytes() == written
        with closing(sketchsql.connect(file)) as db:
            assert (db.spot(QUERY), stored(db)) == (hits, indexed)


def test_a_page_that_another_tool_spoiled_is_left_out(pages, file):
    pages.spot(QUERY)
    shell(file, "UPDATE sketches SET ink = 'not ink' WHERE id = 2")
    assert {hit.id for hit in pages.spot(QUERY)} == {1}


def test_the_index_of_another_version_is_not_used(file):
    shell(file, "UPDATE sketch_settings SET value = 'old' WHERE name = 'version of pages'")
    shell(file, "UPDATE sketch_pages SET strokes = ''")
    for readonly in (True, False):
        with closing(sketchsql.connect(file, readonly=readonly)) as db:
            assert places(db.spot(QUERY, 1)) == [(2, WANTED)]


@pytest.mark.parametrize(
    "damage",
    [
        "candidates = substr(candidates, 2)",
        "candidates = 'text'",
        "candidates = CAST(x'ffffffff' || substr(candidates, 5) AS BLOB)",
        "strokes = substr(strokes, 5)",
        "strokes = CAST(replace(hex(zeroblob(length(strokes))), '00', 'z') AS BLOB)",
    ],
)
def test_a_damaged_index_is_an_error_that_rebuild_mends(file, damage):
    shell(file, f"UPDATE sketch_pages SET {damage}")
    with closing(sketchsql.connect(file)) as db, pytest.raises(SketchError, match="rebuild"):
        db.spot(QUERY)
    assert main(["rebuild", str(file)]) == 0
    with closing(sketchsql.connect(file)) as db:
        assert places(db.spot(QUERY, 1)) == [(2, WANTED)]


def test_nothing_to_find_and_bad_arguments(db, pages):
    assert db.spot(QUERY) == pages.spot(QUERY, 0) == pages.execute("SELECT * FROM sketch_spot(NULL)").fetchall() == []
    for arguments in (["[]", 1, None], [QUERY.to_blob(), -1, None], [QUERY.to_blob(), 1, "two"]):
        with pytest.raises(SketchError):
            pages.execute("SELECT * FROM sketch_spot(?, ?, ?)", arguments)


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_odd_ink_as_a_query_and_piled_up_as_a_page(db, odd, caplog):
    db.add(odd * 70)
    assert [(hit.id, 0 <= hit.similarity <= 1) for hit in db.spot(odd, 1)] == [(1, True)]
    assert not caplog.records


def test_search_inside_prints_hits_and_draws_them(file, tmp_path, capsys):
    (query := tmp_path / "query.json").write_text(QUERY.to_json())
    sheet = tmp_path / "hits.svg"
    assert main(["search", str(file), str(query), "--inside", "-k", "2", "--json", "--sheet", str(sheet)]) == 0
    best, second = json.loads(capsys.readouterr().out)
    assert (best["id"], best["source"], best["strokes"], second["rank"]) == (2, "second", WANTED, 2)
    assert [best[side] for side in ("x0", "y0", "x1", "y1")] == pytest.approx(part(WITH, WANTED).box, abs=0.05)
    assert len(ElementTree.parse(sheet).findall(".//{*}svg")) == 3


def test_sketch_svg_highlights_the_hit(pages):
    sql = "SELECT sketch_svg(s.ink, 504, r.strokes) FROM sketch_spot(?, 1) AS r JOIN sketches AS s USING (id)"
    rest, marked = ElementTree.fromstring(pages.execute(sql, [QUERY.to_blob()]).get)
    assert marked.get("class") == "highlight"
    assert (marked.get("d").count("M"), rest.get("d").count("M")) == (len(WANTED), len(WITH) - len(WANTED))
    starts = [float(stroke.split()[0]) for stroke in marked.get("d").split("M")[1:]]
    assert all(195 < x < 310 for x in starts)  # the middle one of three


@settings(max_examples=25)
@given(st.lists(st.lists(drawings, min_size=1, max_size=6), min_size=1, max_size=3), drawings, st.integers(1, 12))
def test_hits_are_ranked_apart_and_boxed_whatever_is_drawn(sheets, query, k):
    with closing(sketchsql.connect(":memory:")) as db:
        inks = {}
        for sheet in sheets:
            page = Ink([[np.add(s[0], 1200 * n), s[1]] for n, drawing in enumerate(sheet) for s in drawing])
            inks[db.add(page)] = Ink.from_blob(page.to_blob())
        hits = db.spot(query, 1000)
        assert db.spot(query, k) == hits[:k]
    assert {hit.id for hit in hits} == set(inks)
    assert [hit.rank for hit in hits] == list(range(1, len(hits) + 1))
    similarities = [1, *(hit.similarity for hit in hits), 0]
    assert similarities == sorted(similarities, reverse=True)
    used = [(hit.id, stroke) for hit in hits for stroke in hit.strokes]
    assert len(used) == len(set(used))
    for hit in hits:
        assert hit.strokes == sorted(hit.strokes)
        assert hit.box == part(inks[hit.id], hit.strokes).box
