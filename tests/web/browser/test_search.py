"""Results, marks and labels."""

from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

import sketchsql
from sketchsql.synthetic import SYMBOLS, Writer
from sketchsql.synthetic.pages import diagram

from .user import OTHER_STAR, STAR, TAP, draw, open_sketch, put_on_pad, results, settle, sql, undo


def mark(page, sketch, verdict):
    page.click(f".found [data-id='{sketch}'] .{verdict}")


def refine(page):
    page.press("#refine", "Enter")
    expect(page.locator("#refine")).to_be_disabled()
    return results(page)


def test_marks_refine_survive_a_stray_tap_and_can_be_withdrawn(visit, path):
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    draw(page, STAR)
    before = results(page)
    assert len(before) == 15
    rejected, wanted = before[0], before[-1]
    mark(page, wanted, "yes")
    assert refine(page).index(wanted) < 14
    mark(page, rejected, "no")
    refined = refine(page)
    expect(page.locator("#progress")).to_have_text("Refined by 2 marks")
    expect(page.locator("#refine")).to_be_focused()
    assert refined == [sketch for (sketch,) in sql(path, "SELECT id FROM sketch_results ORDER BY rank LIMIT 15")]
    ratings = "SELECT sketch_id, relevant, round FROM sketch_ratings ORDER BY round"
    assert sql(path, ratings) == [(wanted, 1, 1), (rejected, 0, 2)]
    expect(page.locator("#statements figcaption").first).to_have_text("The results, with the marks applied")
    page.locator("#statements button").first.click()
    expect(page.locator("#messages")).to_contain_text("Copied")
    assert [row[0] for row in sql(path, page.evaluate("navigator.clipboard.readText()"))][:15] == refined

    draw(page, TAP)
    expect(page.locator("#progress")).to_have_text("2 marks to apply")
    page.click("#undo")
    assert results(page) == refined
    expect(page.locator("#progress")).to_have_text("Refined by 2 marks")

    expect(page.locator(f".found [data-id='{rejected}'] .no")).to_have_attribute("aria-pressed", "true")
    mark(page, rejected, "no")
    mark(page, wanted, "yes")
    assert (refine(page), sql(path, ratings)) == (before, [])


def test_a_mark_that_has_left_the_results_is_still_shown(visit, path):
    page = visit(path)
    draw(page, STAR)
    page.click("#more")
    everything = results(page)
    assert len(everything) == 24
    expect(page.locator("#more")).to_be_disabled()
    mark(page, everything[-1], "no")
    draw(page, [STAR[0][:2]])  # the same drawing to the eye, and a new query of 15
    refine(page)
    expect(page.locator(f"#aside [data-id='{everything[-1]}'] .no")).to_have_attribute("aria-pressed", "true")
    page.click("#more")
    assert len(results(page)) == 24
    expect(page.locator("#set-aside")).to_be_hidden()


def test_topology_offers_no_rejection_and_says_when_nothing_moved(visit, path, samples):
    page = visit(path)
    put_on_pad(page, 1)
    page.get_by_label("Topology").check()
    before = results(page)
    expect(page.locator("#results .no")).to_have_count(0)
    mark(page, before[0], "yes")
    assert refine(page) == before
    expect(page.locator("#progress")).to_contain_text("Nothing moved")
    mark(page, before[-1], "yes")
    assert refine(page) != before
    expect(page.locator("#progress")).to_have_text("Refined by 2 marks")


def test_teaching_changes_recognition_and_a_new_tab_knows_the_author(visit, path):
    first = visit(path)
    first.fill("#author", "ann")
    draw(first, STAR)
    expect(first.locator("#candidates li")).to_have_count(4)
    page = first.context.new_page()
    page.goto(first.url)
    expect(page.locator("#author")).to_have_value("ann")
    draw(page, STAR)
    page.fill("#label", "star")
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#count")).to_have_text("25 sketches")
    assert sql(path, "SELECT label, author FROM sketches WHERE id = 25") == [("star", "ann")]
    draw(page, OTHER_STAR)
    expect(page.locator("#verdict")).to_have_text("star")
    assert results(page)[0] == 25
    for method, verdict in [("complete", "On the way to star"), ("habit", "star")]:
        page.select_option("#recognizer", method)
        settle(page)
        expect(page.locator("#verdict")).to_have_text(verdict)


def test_teaching_can_be_undone(visit, path):
    page = visit(path)
    draw(page, STAR)
    page.click("#save")
    undo(page)
    expect(page.locator("#count")).to_have_text("24 sketches")
    assert sql(path, "SELECT max(id) FROM sketches") == [(24,)]


def test_the_habit_methods_do_not_name_a_scribble(visit, path):
    scribble = [[(10, 50), (60, 10), (15, 20), (70, 90), (30, 80), (90, 15), (20, 60), (80, 70), (45, 5), (95, 50)]]
    page = visit(path)
    page.select_option("#recognizer", "habit")
    with page.expect_response("**/api/candidates") as reply:
        draw(page, scribble)
    assert reply.value.json()["rows"][0]["score"] > 0
    expect(page.locator("#verdict")).to_have_text("Like nothing taught")
    expect(page.locator("#candidates li")).to_have_count(0)


def test_a_hit_inside_a_page_shows_its_strokes_and_its_file(visit, path):
    rng, names = np.random.default_rng(0), ["transistor", "lamp", "hex-nut", "speaker", "resistor", "bell", "ground"]
    symbols = [Writer(1).draw(SYMBOLS[name], rng, name) for name in names]
    with closing(sketchsql.connect(path)) as db:
        whole = db.add(diagram(symbols, rng, wired=False).ink, source="/notes/radio.xopp", meta={"page": 3})
        part = db.add(symbols[0], names[0])
    page = visit(path)
    put_on_pad(page, part)
    assert results(page)[0] == part
    page.get_by_label("Inside pages").check()
    settle(page)
    hit = page.locator(f"#results [data-id='{whole}']").first
    expect(hit.locator(".name")).to_have_text("radio.xopp, page 3")
    assert hit.locator(".highlight").get_attribute("d").count("M") == len(symbols[0])
    hit.locator(".picture").click()
    expect(page.locator("#detail .highlight")).to_be_visible()


def test_a_page_is_read_into_labelled_boxes(visit, path):
    rng, names = np.random.default_rng(0), ["transistor", "lamp", "hex-nut", "speaker"]
    drawn = [Writer(1).draw(SYMBOLS[name], rng, name) for name in names]
    with closing(sketchsql.connect(path)) as db:
        for name, ink in zip(names, drawn, strict=True):
            db.add(ink, name)
        whole = db.add(diagram(drawn, rng, wired=False).ink)
    page = visit(path)
    open_sketch(page, whole)
    page.click("#read")
    expect(page.locator("#page .box")).to_have_count(4)
    assert sorted(page.locator("#page .box").all_inner_texts()) == sorted(names)
    ink, boxes = page.locator("#page path").bounding_box(), [box.bounding_box() for box in page.locator(".box").all()]
    for start, extent in [("x", "width"), ("y", "height")]:
        covered = [min(box[start] for box in boxes), max(box[start] + box[extent] for box in boxes)]
        assert covered == pytest.approx([ink[start], ink[start] + ink[extent]], abs=10)
    page.locator("#symbols li", has_text="lamp").focus()
    expect(page.locator(".box:visible")).to_have_text(["lamp"])
    page.get_by_label("Shape").check()
    assert results(page)[0] == whole
    expect(page.locator("#page")).to_be_hidden()


def test_identical_drawings_share_a_card_with_all_their_names(visit, path):
    for alias in "xy":
        sql(path, "INSERT INTO sketches (ink, label) SELECT ink, ? FROM sketches WHERE id = 1", alias)
    [(label,)] = sql(path, "SELECT label FROM sketches WHERE id = 1")
    page = visit(path)
    put_on_pad(page, 1)
    found = results(page)
    assert (len(found), found[0], {25, 26} & set(found)) == (15, 1, set())
    expect(page.locator("#results .name").first).to_have_text(f"{label}, x, y")
    page.click("#results [data-id='1'] .picture")
    page.locator("#copies").get_by_role("button", name="y", exact=True).click()
    expect(page.locator("#detail-title")).to_have_text("y")
    page.click("#delete")
    expect(page.locator("#results .name").first).to_have_text(f"{label}, x")


def test_read_only_searches_and_offers_no_write(visit, path):
    page = visit(path, readonly=True)
    expect(page.locator("#readonly")).to_be_visible()
    page.click("#example")
    expect(page.locator("#results .card")).to_have_count(15)
    writes = page.locator("#save, #refine, .yes, #edit, #delete, #choose-import").locator("visible=true")
    expect(writes).to_have_count(0)
    open_sketch(page, 1)
    expect(writes).to_have_count(0)
