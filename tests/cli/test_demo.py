import io
import json
import re
import shlex
from contextlib import chdir, closing, redirect_stdout
from xml.etree import ElementTree

import pytest

import sketchsql
from sketchsql.cli import main


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that the demo ran in, and what it printed."""
    folder, printed = tmp_path_factory.mktemp("demo"), io.StringIO()
    with chdir(folder), redirect_stdout(printed):
        assert main(["demo"]) == 0
    return folder, printed.getvalue()


def test_it_leaves_three_files_and_says_how_to_go_on(demo):
    folder, printed = demo
    assert sorted(path.name for path in folder.iterdir()) == ["demo.db", "demo.json", "demo.svg"]
    assert printed.rstrip().endswith("sketchsql serve demo.db")
    with closing(sketchsql.connect(folder / "demo.db", readonly=True)) as db:
        assert db.execute("SELECT count(*) FROM sketches WHERE label IN ('resistor', 'star')").get == 21


def test_it_prints_the_search_and_its_hits(demo):
    assert "FROM sketch_search(:query, 5)" in demo[1]
    assert re.findall(r"^[1-5] +\d+ +(\S+) +writer-", demo[1], re.MULTILINE)[:5] == ["resistor"] * 5


def test_its_feedback_changes_the_best_result(demo):
    assert re.findall(r"results +best_rank\n(\S+)", demo[1]) == ["resistor", "inductor"]


def test_a_star_is_recognized_only_once_it_is_taught(demo):
    assert re.search(r"query +star\nresistor +NULL\n", demo[1])
    assert "another_star\nstar\n" in demo[1]


def test_the_picture_has_each_query_beside_its_hits(demo):
    picture = ElementTree.parse(demo[0] / "demo.svg")
    assert len(picture.findall(".//{*}path")) == 4 * 6
    assert [text.text for text in picture.findall(".//{*}text")][:3] == ["QUERY", "resistor", "resistor"]


def test_the_search_that_it_suggests_runs(demo, capsys):
    with chdir(demo[0]):
        assert main([*shlex.split(re.search(r"sketchsql (search .*)", demo[1])[1]), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["label"] == "resistor"


def test_it_never_overwrites_a_file(tmp_path, capsys):
    mine = [tmp_path / "demo.db", tmp_path / "demo-2.svg"]
    for path in mine:
        path.write_text("mine")
    assert main(["demo", str(tmp_path)]) == 0
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert capsys.readouterr().out.rstrip().endswith("demo-3.db")
    assert main(["demo", str(mine[0])]) == 1
    assert "takes a folder" in capsys.readouterr().err
