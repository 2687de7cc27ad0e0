"""Each recipe, read from the cookbook and run on the demo's database, gives what its text promises."""

import re
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from shell import shell

import sketchsql
from sketchsql import Ink
from sketchsql.ink import as_ink

TEXT = (Path(__file__).parent.parent / "docs" / "cookbook.md").read_text(encoding="utf-8")
RECIPES = {
    re.sub(r"\W+", "_", title.lower()): sql
    for title, sql in re.findall(r"^## (.*?)\n.*?^```sql\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL)
}


@pytest.fixture
def db(demo, tmp_path):
    with closing(sketchsql.connect(shutil.copy(demo / "demo.db", tmp_path))) as connection:
        yield connection


@pytest.fixture
def sql(request):
    """The recipe that the test is named after."""
    return RECIPES[request.node.name.removeprefix("test_")]


@pytest.fixture
def cook(db, demo, sql):
    return lambda: db.execute(sql, {"ink": (demo / "demo.json").read_text()}).fetchall()


@pytest.fixture
def ranking(db, demo):
    """Every sketch, nearest to the demo's query first."""
    return db.search((demo / "demo.json").read_text(), 2000)


def stored(db, sketch):
    ink, label = db.execute("SELECT ink, label FROM sketches WHERE id = ?", [sketch]).get
    return as_ink(ink), label


def ids(rows):
    return [row[0] for row in rows]


def test_every_recipe_is_checked():
    assert len(RECIPES) == TEXT.count("```sql")
    assert [name for name in RECIPES if f"test_{name}" not in globals()] == []


def test_more_like_this(db, cook):
    assert ids(cook()) == ids(db.search(stored(db, 1)[0], 6)[1:])


def test_words_and_a_drawing_together(db, cook):
    found = ids(cook())
    assert len(found) == 5
    assert all(sketch > 100 and sketch % 7 == 0 for sketch in found)
    assert stored(db, found[0])[1] == "resistor"


def test_drop_duplicates(db, cook):
    ink, label = stored(db, 40)
    copy = Ink([[3 * stroke.x + 50, 3 * stroke.y] for stroke in reversed(ink.strokes)])
    same, _ = db.add(copy, label), db.add(copy, "another name")
    assert cook() == [(same,)]


def test_label_a_whole_cluster(db, cook):
    nuts = ids(db.execute("SELECT id FROM sketches WHERE label = 'hex-nut' ORDER BY id"))
    db.execute("UPDATE sketches SET label = NULL WHERE label IN ('hex-nut', 'bell')")
    assert sorted(ids(cook())) == nuts


def test_label_what_has_no_label(db, cook):
    db.execute("UPDATE sketches SET label = NULL WHERE id = 1")
    assert cook() == [(1, "hex-nut")]


def test_filter_the_results(cook, ranking):
    passing = [match for match in ranking if match.author in ("writer-03", "writer-04") and match.label != "resistor"]
    assert ids(cook()) == ids(passing[:5]) != []


def test_search_a_few_rows(cook, ranking):
    assert ids(cook()) == [match.id for match in ranking if match.label.endswith("valve")][:5] != []


def test_one_result_for_each_label(cook, ranking):
    best = {match.label: (match.label, match.id, match.rank) for match in reversed(ranking[:100])}
    assert cook() == sorted(best.values(), key=lambda row: row[2])[:3]


def test_join_an_app_s_own_tables(cook, ranking):
    in_stock = [match for match in ranking if match.author == "writer-01" and match.id % 2]
    assert ids(cook()) == [f"P-{match.id:04}" for match in in_stock[:3]]
    assert in_stock[0].label == "resistor"


def test_search_by_structure(cook):
    found = Counter(label for _, label in cook())
    assert found["lamp"] > 15
    assert found["resistor"] == 0


def test_feedback_in_the_stock_shell(db, sql):
    ink, label = stored(db, 171)
    before = db.search(ink, 30, "topology")
    rows = shell(db.filename, sql)
    relevant = db.execute("SELECT sketch_id FROM sketch_ratings WHERE query_id = 20 AND relevant")
    assert set(ids(relevant)) == {match.id for match in before if match.label == label}
    assert [row[1] for row in rows] == ids(db.results(20)) != ids(before)
