"""The packed package, installed in a new folder, where apps use it. test_database.py has Node and Vite's build."""

import json
import subprocess
import tomllib

import pytest

from js.runtimes import ROOT, Runtime, visit, vite
from sketchsql import limits
from sketchsql.cli import main

RECOGNIZE = "return (await open(file)).recognize(ink)"


def test_under_vites_development_server(app, browser, files, samples):
    with vite(app) as address, visit(browser, address) as page:
        js = Runtime(lambda text: page.evaluate("text => run(text)", text))
        assert js(RECOGNIZE, file=files["slim"], ink=samples[0].ink) == samples[0].label


def test_in_a_worker(built_page, files, samples):
    js = Runtime(lambda text: built_page.evaluate("text => runInWorker(text)", text))
    assert js(RECOGNIZE, file=files["slim"], ink=samples[0].ink) == samples[0].label


def test_its_types(app):
    options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--types", ""]
    subprocess.run(["node", ROOT / "node_modules/typescript/bin/tsc", *options, "typed.ts"], cwd=app, check=True)


def test_it_has_the_version_and_limits_of_python(app):
    package = app / "node_modules/sketchsql"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert json.loads((package / "package.json").read_text())["version"] == project["version"]
    assert (package / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    script = "console.log(JSON.stringify(await import('./src/limits.js')))"
    found = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=package))
    assert found == {name: pytest.approx(getattr(limits, name)) for name in found}


def test_the_node_example(demo, tmp_path):
    assert main(["bundle", str(demo / "demo.db"), str(tmp_path / "out.db"), "--slim"]) == 0
    command = ["node", ROOT / "examples/node/search.js", tmp_path / "out.db", demo / "demo.json"]
    assert subprocess.check_output(command, encoding="utf-8").startswith("resistor\n")
