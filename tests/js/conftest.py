import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import sketchsql
from js.runtimes import ROOT, VITE, Runtime, node, visit, vite
from sketchsql.cli import main

OPTIONS = {"whole": [], "slim": ["--slim"], "bare": ["--no-ink"], "vec0": ["--vec0"]}


@pytest.fixture(scope="package", autouse=True)
def _needs_npm():
    if not (shutil.which("npm") and (ROOT / "node_modules/sketchsql").exists()):
        pytest.skip("needs Node.js, and `npm ci`")


@pytest.fixture(scope="package")
def browser():
    from web.browser.conftest import launched

    with launched() as chromium:
        yield chromium


@pytest.fixture(scope="package")
def files(tmp_path_factory, samples):
    """A database of four writers' sketches, two of them without a label, and each kind of bundle of it."""
    folder = tmp_path_factory.mktemp("bundles")
    with closing(sketchsql.connect(folder / "source")) as db, db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples[:96])
        db.execute("UPDATE sketches SET label = iif(id = 5, NULL, '') WHERE id IN (5, 50)")
    for name, options in OPTIONS.items():
        assert main(["bundle", str(folder / "source"), str(folder / name), *options]) == 0
    return {file.name: file for file in folder.iterdir()}


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    """A new folder, in which the packed package is installed. Its dependencies come from npm's cache."""
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(Path(__file__).with_name("app"), folder, dirs_exist_ok=True)
    (folder / "package.json").write_text('{"type": "module"}')
    npm = [shutil.which("npm"), "--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier"]
    subprocess.run([*npm, "pack", ROOT / "js"], cwd=folder, check=True)
    subprocess.run([*npm, "install", "--prefer-offline", *folder.glob("*.tgz")], cwd=folder, check=True)
    yield folder
    shutil.rmtree(folder)  # 150 MB


@pytest.fixture(scope="package")
def in_node(app):
    with node(app / "node.js") as runtime:
        yield runtime


@pytest.fixture(scope="package")
def built_page(app, browser):
    subprocess.run([*VITE, "build", app, "--logLevel", "error"], check=True)
    with vite("preview", app) as address, visit(browser, address) as page:
        yield page


@pytest.fixture(scope="package", params=["node", "chromium"])
def js(request):
    if request.param == "node":
        return request.getfixturevalue("in_node")
    page = request.getfixturevalue("built_page")
    return Runtime(lambda text: page.evaluate("text => run(text)", text))
