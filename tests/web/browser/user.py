"""What a user does on the page, and what other programs do to the file."""

from contextlib import closing, contextmanager

from playwright.sync_api import expect

import sketchsql

# Strokes of (x, y), in percent of the pad's height.
STAR = [[(26, 88), (50, 12), (74, 88), (10, 40), (90, 40), (26, 88)]]
OTHER_STAR = [[(29, 85), (52, 15), (72, 86), (14, 43), (88, 41), (30, 84)]]
PLUS = [[(20, 50), (80, 50)], [(50, 20), (50, 80)]]
TAP = [[(95, 90)]]
MARKUP = "<img src=x onerror=alert(1)>"


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def on_screen(page, stroke):
    page.evaluate("scrollTo(0, 0)")
    box = page.locator("#pad").bounding_box()
    return [(box["x"] + x * box["height"] / 100, box["y"] + y * box["height"] / 100) for x, y in stroke]


def press_along(page, stroke):
    """The button stays down."""
    first, *rest = on_screen(page, stroke)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)


def draw(page, strokes):
    for stroke in strokes:
        press_along(page, stroke)
        page.mouse.up()
    settle(page)


def click_twice(page, selector, between):
    """A double click, with time between its halves for the page to change under the pointer."""
    page.hover(selector)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        between()
        settle(page)


def go(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator(f"[data-view={view.lower()}]")).to_be_visible()


def open_sketch(page, sketch):
    go(page, "Browse")
    settle(page)
    page.click(f"#stored [data-id='{sketch}'] .picture")
    expect(page.locator("#detail")).to_be_visible()


def put_on_pad(page, sketch):
    open_sketch(page, sketch)
    page.click("#like")
    expect(page.locator("#pad")).to_be_visible()
    settle(page)


def results(page):
    settle(page)
    return page.locator("#results .card").evaluate_all("cards => cards.map(card => Number(card.dataset.id))")


def undo(page):
    page.locator("#messages").get_by_role("button", name="Undo").last.click()
    settle(page)


@contextmanager
def held(page, statement):
    """Its requests are kept from the server until the block ends."""
    routes = []
    page.route(f"**/api/{statement}", lambda route: routes.append(route))
    yield
    while not routes:
        page.evaluate("0")  # lets Playwright call the handler
    for route in routes:
        route.continue_()
    page.unroute(f"**/api/{statement}")


def sql(path, statement, *values):
    with closing(sketchsql.connect(path)) as db:
        return db.execute(statement, values).fetchall()
