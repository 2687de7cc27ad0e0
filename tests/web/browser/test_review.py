"""Labels that are likely wrong."""

from contextlib import closing

from playwright.sync_api import expect

import sketchsql

from .user import click_twice, sql, undo


def test_one_click_fixes_a_label_and_a_kept_one_is_not_shown_again(visit, tmp_path, samples):
    path = tmp_path / "labelled.db"
    with closing(sketchsql.connect(path)) as db, db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples)
        db.execute("UPDATE sketches SET label = ? WHERE id IN (1, 3)", [samples[-1].label])
    labels = "SELECT label FROM sketches ORDER BY id"
    before, page = sql(path, labels), visit(path, "review")
    fixed, kept = (f"#suspects [data-id='{sketch}']" for sketch in (1, 3))
    expect(page.locator(f"{fixed} .name")).to_have_text([samples[-1].label, samples[0].label])
    click_twice(page, f"{fixed} .primary", lambda: expect(page.locator(fixed)).to_contain_text("Now labelled"))
    assert sql(path, labels) == [(samples[0].label,), *before[1:]]
    undo(page)
    expect(page.locator(f"{fixed} .primary")).to_be_enabled()
    page.locator(kept).get_by_role("button", name="Keep").click()
    expect(page.locator(f"{kept} .primary")).to_be_disabled()
    page.click("#judge")
    expect(page.locator(kept)).to_have_count(0)
    expect(page.locator(fixed)).to_be_visible()
    expect(page.locator(kept)).to_have_count(0)
    assert sql(path, labels) == before
