import shutil
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest

import sketchsql
from sketchsql.web.runner import Runner

pytest.importorskip("flask", reason="needs the serve extra")
pytest.importorskip("playwright", reason="needs the test extra")
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from sketchsql.web.app import create_app

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
expect.set_options(timeout=30_000)


@contextmanager
def launched():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=CHROMIUM)) as chromium:
        yield chromium


@pytest.fixture(scope="package")
def browser():
    with launched() as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Serves a file and opens its page. Whatever that logs or throws fails the test, as does a request that fails."""
    complaints = []
    with ExitStack() as stack:

        def open_page(path, view="", readonly=False, requests_may_fail=False, **device):
            def logged(message):
                if not (requests_may_fail and message.text.startswith("Failed to load resource")):
                    complaints.append(message.text)

            runner = stack.enter_context(closing(Runner(sketchsql.connect(path, readonly=readonly))))
            server = make_server("127.0.0.1", 0, create_app(runner, path.name, readonly), threaded=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            context = stack.enter_context(closing(browser.new_context(**device)))
            context.on("weberror", lambda thrown: complaints.append(thrown.error.message))
            context.on("console", logged)
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{server.port}/#{view}")
            expect(page.locator("#count")).to_contain_text("sketch")
            return page

        yield open_page
    assert complaints == []
