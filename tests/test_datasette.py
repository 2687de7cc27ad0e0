import base64
import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from importlib.metadata import entry_points
from urllib.parse import urlencode
from xml.etree import ElementTree

import apsw
import pytest
from inks import ODD

import sketchsql
from sketchsql.synthetic import collection, vocabulary

pytest.importorskip("datasette", reason="needs the datasette extra")
pytestmark = pytest.mark.skipif(
    not entry_points(group="datasette", name="sketchsql"), reason="Datasette finds the plugin only once it is installed"
)

SAMPLES = list(collection(vocabulary(3), writers=2, each=1))
LOOKALIKE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" onload="alert(1)"></svg>'
# A process of its own, in which opening a connection through apsw is an error.
CLIENT = """
import asyncio, json, sys, apsw
apsw.Connection = type('Forbidden', (), {'__init__': None})
from datasette.app import Datasette
from datasette.plugins import pm
async def fetch(file, paths, plugin):
    if not plugin:
        pm.unregister(name='sketchsql')
    client = Datasette([file], settings={"sql_time_limit_ms": 60_000, "suggest_facets": False}).client
    return [(reply.status_code, reply.text) for reply in [await client.get(p, follow_redirects=True) for p in paths]]
print(json.dumps(asyncio.run(fetch(*json.loads(sys.argv[1])))))
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("datasette") / "parts.db"
    with closing(sketchsql.connect(path)) as db, db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", SAMPLES)
        db.executemany("INSERT INTO sketches (ink) VALUES (?)", [[json.dumps(ink)] for ink in ODD.values()])
        db.rate(db.ask(1, 3, "topology"), [4])
    with closing(apsw.Connection(str(path))) as db:
        db.execute("INSERT INTO sketches (ink, label, source) VALUES ('not ink', '<b>bold</b>', ?)", [LOOKALIKE])
    return path


def fetch(file, paths, plugin=True):
    done = subprocess.run(
        [sys.executable, "-c", CLIENT, json.dumps([str(file), paths, plugin])],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    replies = json.loads(done.stdout)
    assert [path for path, (status, _) in zip(paths, replies, strict=True) if status != 200] == [], done.stderr
    return [text for _, text in replies]


def query(sql, ending=""):
    return f"/parts{ending}?{urlencode({'sql': sql, '_shape': 'array'})}"


def pictures(page):
    return [base64.b64decode(data).decode() for data in re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', page)]


def test_without_the_plugin_every_table_and_view_opens(file):
    with closing(apsw.Connection(str(file))) as db:
        names = db.execute("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name LIKE 'sketch%'").get
    paths = ["/parts/sketches", "/parts/sketch_topology_results.json?_shape=array", "/", "/parts"]
    # By itself, Datasette 0.65 can show no view that has a blob as HTML.
    paths += [f"/parts/{name}{'.json' if name == 'sketch_vectors' else ''}" for name in names]
    table, results, *_ = fetch(file, paths, plugin=False)
    assert SAMPLES[0].label in table
    assert pictures(table) == []
    assert [row["rank"] for row in json.loads(results)] == [1, 2, 3]


def test_with_the_plugin_ink_is_a_picture_and_the_functions_work(file):
    nearest = """SELECT sketch_id FROM sketch_vectors
                 ORDER BY sketch_similarity(embedding, (SELECT ink FROM sketches WHERE id = 1), NULL, 9) DESC LIMIT 3"""
    table, drawn, found, vectors = fetch(
        file,
        [
            "/parts/sketches",
            query("SELECT ink AS renamed, sketch_svg(ink, 200, '[0]') FROM sketches WHERE id = 1"),
            query(nearest, ".json"),
            "/parts/sketch_vectors",
        ],
    )
    *inks, lookalike = pictures(table)
    assert len(inks) == len(SAMPLES) + len(ODD)
    assert all(ElementTree.fromstring(ink)[0].get("d").startswith("M") for ink in inks)
    assert lookalike == LOOKALIKE
    assert "not ink" in table
    assert "<b>bold" not in table
    assert "onload" not in table
    assert ["highlight" in picture for picture in pictures(drawn)] == [False, True]
    assert vectors.count(", …]") == len(inks)
    with closing(sketchsql.connect(file, readonly=True)) as db:
        assert [row["sketch_id"] for row in json.loads(found)] == [match.id for match in db.search(SAMPLES[0].ink, 3)]


def test_the_plugin_searches_and_recognizes_and_writes_nothing(file):
    stored, ink = file.read_bytes(), "(SELECT ink FROM sketches WHERE id = 1)"
    found, named, results = fetch(
        file,
        [
            query(f"SELECT value ->> 'id' AS id FROM json_each(sketch_search({ink}, 3))", ".json"),
            query(f"SELECT recognize({ink}) AS label", ".json"),
            query("SELECT id FROM sketch_results ORDER BY rank", ".json"),
        ],
    )
    with closing(sketchsql.connect(file, readonly=True)) as db:
        assert [row["id"] for row in json.loads(found)] == [match.id for match in db.search(SAMPLES[0].ink, 3)]
        assert [row["id"] for row in json.loads(results)] == [match.id for match in db.results(1)]
    assert json.loads(named) == [{"label": SAMPLES[0].label}]
    assert file.read_bytes() == stored


def test_a_rows_page_shows_its_neighbours(file, tmp_path):
    copy = shutil.copy(file, tmp_path)
    with closing(sketchsql.connect(copy)) as db:
        db.execute("UPDATE sketches SET label = '</script><b>bold' WHERE id > 1")
        wanted = [match.id for match in db.search(SAMPLES[0].ink, 13) if match.id != 1]
        junk = db.execute("SELECT sketch_id FROM sketch_errors").get
    page, without = fetch(copy, ["/parts/sketches/1", f"/parts/sketches/{junk}"])
    added = json.loads(re.search(r'insertAdjacentHTML\("beforeend", (".*")\);', page)[1])
    assert [int(key) for key in re.findall(r'href="/parts/sketches/(\d+)"', added)] == wanted
    assert len(pictures(added)) == len(wanted)
    assert "<b>" not in page + added
    assert "Most alike" not in without
