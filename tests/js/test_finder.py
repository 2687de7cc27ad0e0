"""examples/web, from a folder of SVG files, used with a finger on a phone."""

import subprocess
from contextlib import closing

import pytest

import sketchsql
from js.runtimes import ROOT, VITE, visit, vite
from sketchsql.cli import main

pytest.importorskip("playwright", reason="needs the test extra")
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
LINE = 'fill="none" stroke="black" stroke-width="2"'
MARKUP = "<img src=x onerror=alert(1)>"
ICONS = {
    "plus": f'<path d="M2 12H22M12 2V22" {LINE}/>',
    "ring": f'<circle cx="12" cy="12" r="10" {LINE}/>',
    "minus": f'<path d="M2 12H22" {LINE}/>',
    "wedge": '<path d="M12 2L22 22H2Z"/>',
}
ZIGZAG = [(40, 40), (70, 160), (100, 40), (130, 160), (160, 40), (190, 160)]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finder")
    (folder / "icons").mkdir()
    for name, shape in ICONS.items():
        (folder / f"icons/{name}.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{shape}</svg>')
    site = [ROOT / "examples/web", "--outDir", folder / "site"]
    subprocess.run([*VITE, "build", *site, "--base", "./", "--logLevel", "error"], check=True)
    assert main(["import", str(folder / "icons.db"), str(folder / "icons"), "--label-from", "file"]) == 0
    assert main(["bundle", str(folder / "icons.db"), str(folder / "site/symbols.db"), "--slim", "--force"]) == 0
    with vite("preview", *site) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with visit(browser, address, permissions=["clipboard-read", "clipboard-write"], **PHONE) as page:
        yield page


def draw(page, stroke):
    box, finger = page.locator("#pad").bounding_box(), page.context.new_cdp_session(page)
    for n, (x, y) in enumerate(stroke):
        touch = {"type": "touchMove" if n else "touchStart", "touchPoints": [{"x": box["x"] + x, "y": box["y"] + y}]}
        finger.send("Input.dispatchTouchEvent", touch)
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_results_follow_each_stroke_and_a_tap_copies(page):
    results = page.locator("#results button")
    draw(page, [(60, 100), (130, 101), (200, 100)])
    expect(results.first).to_have_text("minus")
    draw(page, [(130, 30), (131, 100), (130, 170)])
    expect(results.first).to_have_text("plus")
    expect(results.first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.wait_for_function("document.querySelector('#results img').naturalWidth")  # the filled icon's own picture
    results.first.tap()
    expect(page.get_by_role("status")).to_have_text("Copied plus")
    assert page.evaluate("navigator.clipboard.readText()") == "plus"
    page.get_by_role("button", name="Undo").tap()
    expect(results.first).to_have_text("minus")
    page.get_by_role("button", name="Clear").tap()
    expect(results).to_have_count(0)


def test_teaching_is_kept_until_it_is_forgotten(page, tmp_path):
    first = page.locator("#results button").first
    draw(page, ZIGZAG)
    page.get_by_label("The drawing's name").fill(MARKUP)
    page.get_by_role("button", name="Teach").tap()
    expect(first).to_have_text(MARKUP)
    page.reload()
    draw(page, ZIGZAG)
    expect(first).to_have_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").tap()
    download.value.save_as(tmp_path / "taught.db")
    with closing(sketchsql.connect(tmp_path / "taught.db")) as db:
        assert db.recognize(sketchsql.Ink.from_points(ZIGZAG)) == MARKUP
    page.get_by_role("button", name="Forget").tap()
    expect(first).not_to_have_text(MARKUP)
    assert page.evaluate("localStorage.length") == 0


def test_a_missing_bundle_is_explained(page):
    page.route("**/symbols.db", lambda route: route.fulfill(status=404))
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("symbols.db could not be opened")
