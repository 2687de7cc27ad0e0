"""The stroke classifier's questions."""

from playwright.sync_api import expect

from sketchsql.recognition.habit import CLASSES

from .user import go, held, settle, sql, undo

ANSWERS = "SELECT author, class FROM sketch_stroke_labels"


def questions(page):
    page.fill("#author", "writer-01")
    go(page, "Strokes")
    expect(page.locator("#question")).to_be_visible()
    return page.locator("#guess")


def test_a_second_click_answers_nothing_and_an_answer_can_be_withdrawn(visit, path):
    page = visit(path)
    asked = questions(page)
    first = asked.inner_text()
    expect(page.locator("#kinds label:has(svg) b")).to_have_text(list(CLASSES))
    expect(page.locator("#context .highlight")).to_have_count(1)
    page.check("#kinds [value=hook]")
    page.click("#answer")
    expect(asked).not_to_have_text(first)
    page.click("#answer", force=True)
    page.press("#kinds [value=dot]", "Enter")
    settle(page)
    expect(page.locator("#answers .name")).to_have_text(["hook"])
    assert sql(path, ANSWERS) == [("writer-01", "hook")]
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#answered")).to_be_hidden()
    assert sql(path, ANSWERS) == []
    undo(page)
    expect(page.locator("#answers .name")).to_have_text(["hook"])


def test_a_skipped_stroke_comes_back_and_one_of_no_kind_does_not(visit, path):
    page = visit(path)
    asked = questions(page)
    first = asked.inner_text()
    page.click("#skip")
    expect(asked).not_to_have_text(first)
    page.reload()
    expect(asked).to_have_text(first)
    page.get_by_role("button", name="None of these").click()
    expect(asked).not_to_have_text(first)
    second = asked.inner_text()
    page.reload()
    expect(asked).to_have_text(second)
    assert sql(path, ANSWERS) == []


def test_a_mistyped_author_is_told_so(visit, path):
    page = visit(path)
    page.fill("#author", "writer-1")
    go(page, "Strokes")
    expect(page.locator("#no-questions h2")).to_have_text("No sketch is by “writer-1”")
    with held(page, "questions"):
        page.get_by_role("button", name="writer-01").click()
        expect(page.locator("#no-questions")).to_contain_text("This reads every sketch by writer-01")
    expect(page.locator("#question")).to_be_visible()
