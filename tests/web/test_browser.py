"""The pad, in real Chromium."""

import shutil
import threading
from contextlib import ExitStack, closing

import numpy as np
import pytest

import sketchsql
from sketchsql.ink import as_ink
from sketchsql.synthetic import SYMBOLS, Writer
from sketchsql.synthetic.pages import diagram
from sketchsql.web.runner import Runner

pytest.importorskip("flask", reason="needs the serve extra")
pytest.importorskip("playwright", reason="needs the test extra")
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from sketchsql.web.app import create_app

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
expect.set_options(timeout=30_000)

# Strokes of (x, y), in percent of the pad's height.
STAR = [[(26, 88), (50, 12), (74, 88), (10, 40), (90, 40), (26, 88)]]
OTHER_STAR = [[(29, 85), (52, 15), (72, 86), (14, 43), (88, 41), (30, 84)]]
PLUS = [[(20, 50), (80, 50)], [(50, 20), (50, 80)]]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=CHROMIUM)) as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Serves a file and opens its page. Whatever the page logs or throws fails the test."""
    complaints = []
    with ExitStack() as stack:

        def open_page(path, readonly=False, **device):
            runner = stack.enter_context(closing(Runner(sketchsql.connect(path, readonly=readonly))))
            server = make_server("127.0.0.1", 0, create_app(runner, path.name, readonly), threaded=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            page = stack.enter_context(closing(browser.new_page(**device)))
            page.on("pageerror", lambda error: complaints.append(error.message))
            page.on("console", lambda message: complaints.append(message.text))
            page.goto(f"http://127.0.0.1:{server.port}/")
            expect(page.locator("#count")).to_contain_text("sketch")
            return page

        yield open_page
    assert complaints == []


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def on_screen(page, stroke):
    box = page.locator("#pad").bounding_box()
    return [(box["x"] + x * box["height"] / 100, box["y"] + y * box["height"] / 100) for x, y in stroke]


def draw(page, strokes):
    for stroke in strokes:
        first, *rest = on_screen(page, stroke)
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()
    settle(page)


def open_sketch(page, sketch):
    page.get_by_role("link", name="Browse").click()
    page.click(f"#stored [data-id='{sketch}'] .picture")


def put_on_pad(page, sketch):
    open_sketch(page, sketch)
    page.click("#like")
    expect(page.locator("#results .card").first).to_be_visible()
    settle(page)


def results(page):
    settle(page)
    return page.locator("#results .card").evaluate_all("cards => cards.map(card => Number(card.dataset.id))")


def read(path, sql):
    with closing(sketchsql.connect(path, readonly=True)) as db:
        return db.execute(sql).fetchall()


def test_draw_search_rate_teach_and_see_recognition_change(visit, path):
    page = visit(path)
    draw(page, STAR)
    before = results(page)
    assert len(before) == 15
    expect(page.locator("#candidates li")).to_have_count(4)
    expect(page.locator("#verdict")).not_to_have_text("star")
    expect(page.locator("#statements")).to_contain_text("sketch_search(:ink, :k, :method)")

    page.click(f"#results [data-id='{before[0]}'] .no")
    page.click(f"#results [data-id='{before[-1]}'] .yes")
    page.click("#refine")
    expect(page.locator("#progress")).to_have_text("Refined by 1 round of ratings")
    after = results(page)
    assert after.index(before[-1]) < [*after, before[0]].index(before[0])
    assert after == [sketch for (sketch,) in read(path, "SELECT id FROM sketch_results ORDER BY rank")]
    page.click(f"#results [data-id='{after[-1]}'] .no")
    page.click("#refine")
    expect(page.locator("#progress")).to_have_text("Refined by 2 rounds of ratings")
    ratings = read(path, "SELECT sketch_id, relevant, round FROM sketch_ratings")
    assert {(before[-1], 1, 1), (after[-1], 0, 2)} <= set(ratings)

    page.fill("#author", "ann")
    page.fill("#label", "star")
    page.get_by_role("button", name="Teach").click()
    expect(page.locator("#count")).to_have_text("25 sketches")
    assert read(path, "SELECT label, author FROM sketches WHERE id = 25") == [("star", "ann")]
    page.reload()
    expect(page.locator("#author")).to_have_value("ann")
    draw(page, OTHER_STAR)
    expect(page.locator("#verdict")).to_have_text("star")
    assert results(page)[0] == 25
    for method, verdict in [("complete", "On the way to star"), ("habit", "star")]:
        page.select_option("#recognizer", method)
        expect(page.locator("#verdict")).to_have_text(verdict)


def test_undo_structure_and_the_keyboard_on_an_empty_database(visit, tmp_path):
    page = visit(tmp_path / "empty.db")
    expect(page.locator("#no-results")).to_contain_text("Teach it your first symbol")
    page.check("#structure")
    draw(page, PLUS)
    chips = page.locator("#relations li")
    expect(chips).to_have_text(["2 lines", "cross × 1"])
    expect(page.locator("#overlay path.line")).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(chips).to_have_text(["1 line"])
    page.click("#redo")
    expect(chips).to_have_text(["2 lines", "cross × 1"])
    page.click("#clear")
    expect(chips).to_have_count(0)
    page.focus("#pad")
    for key in ["Space", "ArrowRight", "ArrowRight", "Space"]:
        page.keyboard.press(key)
    expect(chips).to_have_text(["1 line"])


def test_a_finger_and_a_pen_draw_on_a_phone(visit, path):
    page = visit(path, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    send = page.context.new_cdp_session(page).send
    for kind, (x, y) in zip(["touchStart", "touchMove"], on_screen(page, PLUS[1]), strict=True):
        send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    start, end = on_screen(page, PLUS[0])
    pen = {"pointerType": "pen", "button": "left", "force": 0.25}
    for kind, (x, y) in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
        send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **pen})
    assert len(results(page)) == 15
    assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [360, 0]
    page.get_by_role("button", name="Save unlabelled").click()
    expect(page.locator("#count")).to_have_text("25 sketches")
    finger, pen = as_ink(read(path, "SELECT ink FROM sketches WHERE label IS NULL")[0][0]).strokes
    assert np.ptp(finger.y) == pytest.approx(np.ptp(pen.x), abs=1) == 0.6 * 460
    assert (finger.pressure, pen.pressure[0]) == (None, 0.25)


def test_the_methods_and_a_hit_inside_a_page(visit, path):
    rng, names = np.random.default_rng(0), ["transistor", "lamp", "hex-nut", "speaker", "resistor", "bell", "ground"]
    symbols = [Writer(1).draw(SYMBOLS[name], rng, name) for name in names]
    with closing(sketchsql.connect(path)) as db:
        whole, part = db.add(diagram(symbols, rng, wired=False).ink), db.add(symbols[0])
        by_topology = [match.id for match in db.search(symbols[0], 3, "topology")]
    page = visit(path)
    put_on_pad(page, part)
    assert results(page)[0] == part
    page.get_by_label("Topology").check()
    assert results(page)[:3] == by_topology
    page.get_by_label("Inside pages").check()
    hit = page.locator(f"#results [data-id='{whole}'] .picture").first
    assert hit.locator(".highlight").get_attribute("d").count("M") == len(symbols[0])
    hit.click()
    expect(page.locator("#detail .highlight")).to_be_visible()


def test_browse_relabel_and_delete_with_markup_for_a_label(visit, path, samples):
    with closing(sketchsql.connect(path)) as db, db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples[24:60])
    page = visit(path)
    page.get_by_role("link", name="Browse").click()
    page.click("#older")
    expect(page.locator("#stored .card")).to_have_count(6)
    open_sketch(page, 1)
    page.fill("#new-label", MARKUP)
    page.get_by_role("button", name="Relabel").click()
    page.select_option("#filter", label=f"{MARKUP} (1)")
    expect(page.locator("#stored b")).to_have_text([MARKUP])
    put_on_pad(page, 1)
    expect(page.locator("#results b").first).to_have_text(MARKUP)
    expect(page.locator("#candidates")).to_contain_text(MARKUP)
    open_sketch(page, 1)
    expect(page.locator("#detail-title")).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
    page.click("#delete")
    page.click("#really")
    expect(page.locator("#count")).to_have_text("59 sketches")
    expect(page.locator("#stored .card")).to_have_count(54)
    assert read(path, "SELECT min(id) FROM sketches") == [(2,)]


def test_answering_a_question(visit, path):
    page = visit(path)
    page.fill("#author", "writer-01")
    page.get_by_role("link", name="Strokes").click()
    question = page.locator("#questions .card").first
    asked = question.locator(".note").inner_text().partition(":")[0]
    question.locator(".picture").click()
    expect(page.locator("#detail .highlight")).to_have_count(1)
    page.click("#close")
    question.locator("select").select_option("hook")
    question.get_by_role("button", name="Answer").click()
    expect(page.locator("#message")).to_have_text("Learned: hook.")
    expect(page.locator("#questions")).not_to_contain_text(f"{asked}:")
    assert read(path, "SELECT author, class FROM sketch_stroke_labels") == [("writer-01", "hook")]


def test_read_only_searches_and_offers_no_write(visit, path):
    page = visit(path, readonly=True)
    expect(page.locator("#readonly")).to_be_visible()
    page.click("#example")
    page.locator("#results .picture").first.click()
    expect(page.locator("#like")).to_be_visible()
    expect(page.locator("#save, #refine, .yes, #relabel, #delete").locator("visible=true")).to_have_count(0)
