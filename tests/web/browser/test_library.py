"""Browsing, changing and deleting stored sketches."""

from contextlib import closing

from playwright.sync_api import expect

import sketchsql

from .user import MARKUP, click_twice, open_sketch, put_on_pad, settle, sql, undo


def test_a_double_click_deletes_once_and_undo_brings_the_sketch_back(visit, path):
    before = sql(path, "SELECT * FROM sketches")
    page = visit(path)
    open_sketch(page, 3)
    click_twice(page, "#delete", lambda: expect(page.locator("#count")).to_have_text("23 sketches"))
    expect(page.locator("#detail")).to_be_hidden()
    open_sketch(page, 4)
    page.click("#delete")
    expect(page.locator("#stored .card")).to_have_count(22)
    undo(page)
    undo(page)
    expect(page.locator("#stored .card")).to_have_count(24)
    assert sql(path, "SELECT * FROM sketches") == before


def test_the_dialog_changes_only_what_was_typed_and_markup_stays_text(visit, path):
    page = visit(path)
    open_sketch(page, 1)
    sql(path, "UPDATE sketches SET author = 'bob' WHERE id = 1")
    page.fill("#new-label", MARKUP)
    page.get_by_role("button", name="Save").click()
    page.select_option("#filter", label=f"{MARKUP} (1)")
    expect(page.locator("#stored b")).to_have_text([MARKUP])
    assert sql(path, "SELECT label, author FROM sketches WHERE id = 1") == [(MARKUP, "bob")]
    put_on_pad(page, 1)
    expect(page.locator("#results b").first).to_have_text(MARKUP)
    expect(page.locator("#candidates")).to_contain_text(MARKUP)
    open_sketch(page, 1)
    expect(page.locator("#detail-title")).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
    page.fill("#new-author", "cy")
    page.fill("#new-label", "")
    page.keyboard.press("Enter")
    expect(page.locator("#stored .card")).to_have_count(24)  # the label that was chosen has gone
    assert sql(path, "SELECT label, author FROM sketches WHERE id = 1") == [(None, "cy")]


def test_changing_a_sketch_that_was_deleted_elsewhere_fails(visit, path):
    page = visit(path, requests_may_fail=True)
    open_sketch(page, 1)
    sql(path, "DELETE FROM sketches WHERE id = 1")
    page.fill("#new-label", "gone")
    page.keyboard.press("Enter")
    expect(page.locator("#messages .failure")).to_have_text("Sketch 1 has been deleted.")


def test_browse_follows_other_programs_and_leaves_an_emptied_page(visit, path, samples):
    page = visit(path, "browse")
    with closing(sketchsql.connect(path)) as db, db:
        db.executemany("INSERT INTO sketches (ink, label) VALUES (?, 'Tardy')", [row[:1] for row in samples[24:55]])
    expect(page.locator("#count")).to_have_text("55 sketches")
    expect(page.locator("#filter")).to_contain_text("Tardy (31)")
    page.fill("#find", "TARD")
    expect(page.locator("#stored .card")).to_have_count(31)
    page.fill("#find", "")
    settle(page)
    page.click("#older")
    expect(page.locator("#stored .card")).to_have_count(1)
    open_sketch(page, 1)
    page.click("#delete")
    expect(page.locator("#place")).to_have_text("Page 1")
    expect(page.locator("#stored .card")).to_have_count(54)


def test_a_server_that_is_down_is_named_as_the_cause_until_it_is_back(visit, path):
    page = visit(path, "browse", requests_may_fail=True)
    page.context.set_offline(True)
    page.select_option("#filter", index=2)
    expect(page.locator("#none-stored")).to_contain_text("The server does not answer")
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#stored .card")).to_have_count(2)
    expect(page.locator("#offline")).to_be_hidden()


def test_a_long_label_can_be_read_and_swipes_show_where_they_start(visit, tmp_path):
    path, label = tmp_path / "swipes.db", "swipe-right-with-one-finger_" * 8
    with closing(sketchsql.connect(path)) as db:
        right, left = db.add([[[0, 90], [0, 0]]], label), db.add([[[90, 0], [0, 0]]], "swipe-left-with-one-finger")
    page = visit(path, "browse")
    for sketch, side in [(right, -1), (left, 1)]:
        card = page.locator(f"#stored [data-id='{sketch}']")
        dot, box = card.locator(".starts").bounding_box(), card.bounding_box()
        assert side * (dot["x"] - box["x"] - box["width"] / 2) > 30
    is_whole = "text => text.scrollWidth <= text.clientWidth && text.scrollHeight <= text.clientHeight"
    assert page.locator(f"#stored [data-id='{left}'] .name").evaluate(is_whole)
    open_sketch(page, right)
    expect(page.locator("#detail-title")).to_have_text(label)
    assert page.locator("#detail-title").evaluate(is_whole)
