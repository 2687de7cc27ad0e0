"""Pictures as queries, and files to import."""

import io

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from sketchsql.web.app import MAX_UPLOAD_BYTES

from .user import MARKUP, results, settle, sql, undo

ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{}</svg>'
RING = ICON.format('<circle cx="12" cy="12" r="9" fill="none" stroke="red"/>')
CROSS = ICON.format('<path d="M11 3h2v8h8v2h-8v8h-2v-8H3v-2h8z"/>')
PASTE = """([bytes, text]) => {
    const clipboardData = new DataTransfer();
    if (text) clipboardData.setData("text/plain", text);
    else clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def icons(tmp_path):
    folder = tmp_path / "icons"
    (folder / "round").mkdir(parents=True)
    for name, text in {"round/ring.svg": RING, "cross.svg": CROSS, "broken.svg": "<svg", ".hidden.svg": RING}.items():
        (folder / name).write_text(text)
    return folder


def photograph_of_a_cross():
    picture, file = Image.new("RGB", (300, 240), "linen"), io.BytesIO()
    for line in [(70, 118, 230, 124), (152, 40, 148, 200)]:
        ImageDraw.Draw(picture).line(line, "navy", 4)
    picture.save(file, "JPEG")
    return file.getvalue()


def drop(page, paths, on_import):
    """As from a file manager, onto the window's left or right half."""
    send = page.context.new_cdp_session(page).send
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    place = {"x": 1000 if on_import else 200, "y": 300, "data": data}
    for kind in ["dragEnter", "dragOver"]:
        send("Input.dispatchDragEvent", {"type": kind, **place})
    expect(page.locator("#drop")).to_be_visible()
    for kind in ["dragOver", "drop"]:
        send("Input.dispatchDragEvent", {"type": kind, **place})
    expect(page.locator("#drop")).to_be_hidden()


def test_a_picture_that_is_chosen_pasted_or_dropped_is_the_query(visit, path, icons):
    [(cross,), (ring,)] = sql(
        path, "INSERT INTO sketches (ink) VALUES (sketch_ink(?)), (sketch_ink(?)) RETURNING id", CROSS, RING
    )
    page = visit(path)
    best = page.locator("#results .card").first
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Picture").click()
    chooser.value.set_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": photograph_of_a_cross()})
    expect(best).to_have_attribute("data-id", str(cross))
    drop(page, [icons / "round/ring.svg"], on_import=False)
    expect(best).to_have_attribute("data-id", str(ring))
    page.evaluate(PASTE, [list(photograph_of_a_cross()), None])
    expect(best).to_have_attribute("data-id", str(cross))
    page.evaluate(PASTE, [None, RING])
    expect(best).to_have_attribute("data-id", str(ring))
    page.click("#undo")
    assert results(page)[0] == cross
    assert sql(path, "SELECT count(*) FROM sketches") == [(26,)]


def test_a_file_that_is_no_picture_or_too_large_gets_its_cause(visit, path, tmp_path):
    page = visit(path, requests_may_fail=True)
    with open(tmp_path / "large.png", "wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    drop(page, [tmp_path / "large.png"], on_import=False)
    expect(page.locator("#messages .failure")).to_have_text("The pad takes files of up to 32 MB.")
    page.evaluate(PASTE, [None, "[[[0, 1], [0]]]"])
    expect(page.locator("#messages .failure")).to_contain_text("Stroke 0")


def test_a_dropped_folder_is_imported_once_and_only_when_asked(visit, tmp_path, icons):
    path = tmp_path / "icons.db"
    page = visit(path, "browse")
    drop(page, [icons], on_import=True)
    expect(page.locator("#import-title")).to_have_text("Import 3 files")
    assert sql(path, "SELECT * FROM sketches") == []
    page.click("#start-import")
    expect(page.locator("#import-status")).to_have_text("Added 2 sketches.")
    expect(page.locator("#import-faults li")).to_contain_text(["icons/broken.svg: "])
    expect(page.locator("#stored .name")).to_have_text(["ring", "cross"])
    expect(page.locator("#filter")).to_contain_text("ring (1)")
    assert sql(path, "SELECT source FROM sketches") == [("icons/cross.svg",), ("icons/round/ring.svg",)]
    page.click("#close-import")
    drop(page, [icons], on_import=False)
    page.click("#start-import")
    expect(page.locator("#import-status")).to_have_text("Added 0 sketches. Already stored: 2 sketches.")


def test_an_import_of_several_files_is_undone_as_one(visit, path, icons):
    page = visit(path, "browse")
    for _ in range(2):
        drop(page, [icons], on_import=True)
        page.click("#start-import")
        expect(page.locator("#import-status")).to_have_text("Added 2 sketches.")
        page.click("#close-import")
        undo(page)
        assert sql(path, "SELECT count(*), max(id) FROM sketches") == [(24, 24)]
        assert sql(path, "SELECT * FROM sketch_origins") == []


def test_a_files_name_stays_text(visit, tmp_path):
    page = visit(tmp_path / "icons.db", "browse")
    files = [{"name": f"{MARKUP}.svg", "mimeType": "image/svg+xml", "buffer": text.encode()} for text in (RING, MARKUP)]
    page.set_input_files("#choose-import-files", files)
    page.fill("#import-author", "ann")
    page.click("#start-import")
    expect(page.locator("#import-status")).to_have_text("Added 1 sketch.")
    expect(page.locator("#import-faults")).to_contain_text(MARKUP)
    settle(page)
    expect(page.locator("#stored .card")).to_have_text(f"{MARKUP}ann")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_an_icon_shows_as_its_own_picture_in_which_no_script_runs(visit, tmp_path):
    page = visit(tmp_path / "icons.db", "browse")
    scripted = CROSS.replace("<path", "<script>console.log('ran')</script><path onload='console.log(1)'")
    page.set_input_files("#choose-import-files", {"name": "a.svg", "mimeType": "", "buffer": scripted.encode()})
    page.click("#start-import")
    expect(page.locator("#import-status")).to_have_text("Added 1 sketch.")
    page.click("#close-import")
    picture = page.locator("#stored img")
    picture.evaluate("picture => picture.decode()")
    with page.expect_download():
        page.evaluate("address => location.assign(address)", picture.get_attribute("src"))
    picture.click()
    expect(page.locator("#detail-picture img, #detail-picture svg")).to_have_count(2)
    page.click("#delete")
    expect(picture).to_have_count(0)
    undo(page)
    picture.evaluate("picture => picture.decode()")
