"""The surface, with a mouse, a keyboard, a finger and a pen."""

import numpy as np
import pytest
from playwright.sync_api import expect

from sketchsql.ink import as_ink

from .user import PLUS, STAR, draw, held, on_screen, press_along, results, settle, sql

UPRIGHT, SIDEWAYS = {"width": 390, "height": 720}, {"width": 667, "height": 375}


def saved(page, path):
    page.get_by_role("button", name="Save unlabelled").click()
    expect(page.locator("#messages")).to_contain_text("Saved sketch")
    return as_ink(sql(path, "SELECT ink FROM sketches ORDER BY id DESC")[0][0]).strokes


def touch(page, stroke, lift=True):
    """Returns the function that sends input."""
    send = page.context.new_cdp_session(page).send
    for n, (x, y) in enumerate(on_screen(page, stroke)):
        send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if n else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        )
    if lift:
        send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return send


def test_undo_and_structure_on_an_empty_database(visit, tmp_path):
    page = visit(tmp_path / "empty.db")
    expect(page.locator("#no-results")).to_contain_text("Teach it your first symbol")
    page.check("#structure")
    draw(page, [[(20, 20), (80, 20)], [(50, 20), (50, 80)]])
    chips = page.locator("#relations li")
    expect(chips).to_have_text(["2 lines", "meet in a T × 1"])
    expect(page.locator("#overlay path.line")).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(chips).to_have_text(["1 line"])
    page.click("#redo")
    expect(chips).to_have_text(["2 lines", "meet in a T × 1"])
    page.press("#clear", "Enter")
    expect(chips).to_have_count(0)
    expect(page.locator("#clear")).to_be_disabled()
    expect(page.locator("#clear")).to_be_focused()


def test_the_keyboard_draws_diagonals(visit, path):
    page = visit(path)
    page.focus("#pad")
    for key in ["Space", "PageUp", "Home", "End", "PageDown", "ArrowRight+ArrowDown", "Space"]:
        page.keyboard.press(key)
    [stroke] = saved(page, path)
    steps = np.sign(np.diff([stroke.x, stroke.y]).round().T).tolist()
    assert steps == [[1, -1], [-1, -1], [-1, 1], [1, 1], [1, 0], [1, 1]]


def test_ink_stops_at_the_edge(visit, path):
    page = visit(path)
    draw(page, [[(100, 30), (200, 30), (200, 70), (100, 70)]])
    out, back = saved(page, path)
    assert [out.x[-1], back.x[0], back.x[-1]] == pytest.approx([640, 640, out.x[0]], abs=1)
    assert np.ptp(out.y) == np.ptp(back.y) == 0


def test_strokes_drawn_while_teach_saves_are_kept(visit, path):
    page = visit(path)
    draw(page, STAR)
    page.fill("#label", "star")
    with held(page, "teach"):
        page.click("#save")
        expect(page.locator("#waiting")).to_be_visible()
        press_along(page, PLUS[0])
        page.mouse.up()
        press_along(page, PLUS[1])
    expect(page.locator("#count")).to_have_text("25 sketches")
    page.mouse.up()
    settle(page)
    expect(page.locator("#waiting")).to_be_hidden()
    page.fill("#label", "")
    assert [len(stroke.x) for stroke in saved(page, path)] == [2, 2]
    assert sql(path, "SELECT sketch_stroke_count(ink) FROM sketches WHERE label = 'star'") == [(1,)]


def test_a_finger_draws_and_a_pen_overrules_a_palm(visit, path):
    page = visit(path, viewport=UPRIGHT, has_touch=True, is_mobile=True)
    touch(page, STAR[0])
    page.tap("#clear")  # at once: the browser must not take it for the end of a fling
    touch(page, PLUS[1])
    send = touch(page, [(90, 90), (92, 80)], lift=False)
    start, end = on_screen(page, PLUS[0])
    pen = {"pointerType": "pen", "button": "left", "force": 0.25}
    for kind, (x, y) in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
        send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **pen})
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    finger, pen = saved(page, path)
    assert np.ptp(finger.y) == pytest.approx(np.ptp(pen.x), abs=1)
    assert (finger.pressure, pen.pressure[0]) == (None, 0.25)


@pytest.mark.parametrize("viewport", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_on_a_phone_the_pad_its_buttons_and_the_best_results_are_in_sight(visit, path, viewport):
    page = visit(path, viewport=viewport, has_touch=True, is_mobile=True)
    touch(page, STAR[0])
    first, *_, third = results(page)[:3]
    for selector in ["#pad", "#undo", "#clear", "#refine", "#verdict", f"#results [data-id='{third}']"]:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    page.tap(f"#results [data-id='{first}'] .picture")
    for selector in ["#close", "#new-label", "#delete"]:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    page.tap("#close")
    for link in page.locator("nav a").all():
        link.tap()
        expect(link).to_have_attribute("aria-current", "page")
        settle(page)
        assert page.evaluate("[document.documentElement.scrollWidth, scrollY]") == [viewport["width"], 0]


def test_ink_stays_in_sight_when_a_phone_is_turned(visit, path):
    page = visit(path, viewport={"width": 390, "height": 620}, has_touch=True, is_mobile=True)
    touch(page, [(2, 50), (210, 50)])
    page.set_viewport_size(SIDEWAYS)
    pad, ink = page.locator("#pad").bounding_box(), page.locator("#pad .ink").first.bounding_box()
    assert ink["width"] == pytest.approx(pad["width"], rel=0.05)
