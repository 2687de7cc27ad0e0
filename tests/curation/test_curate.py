"""Wrong labels, duplicates and clusters, through SQL, Python and the command line."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inks import ODD
from pages import drawn
from shell import shell

import sketchsql
from sketchsql import Ink
from sketchsql.cli import main
from sketchsql.curation import distinct, neighbours

NAMES = ["transistor", "gate-valve", "hex-nut", "speaker", "ground"]
ROWS = [(ink, name) for writer in range(6) for ink, name in zip(drawn(NAMES, writer), NAMES, strict=True)]
CROSS = [[[0, 20], [0, 20]], [[20, 0], [0, 20]]]


def fill(db, rows=ROWS):
    with db.batch():
        for row in rows:
            db.add(*row)
    return db


def resampled(ink, points=40):
    """Elsewhere, larger, with the strokes in the other order, and with other points along them."""
    strokes = []
    for x, y, *_ in ink.split()[::-1]:
        along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        strokes.append([3 * np.interp(np.linspace(0, along[-1], points), along, axis) + 500 for axis in (x, y)])
    return Ink(strokes)


def test_a_wrong_label_is_listed_with_the_right_one(db):
    assert fill(db).suspects() == []
    db.execute("UPDATE sketches SET label = iif(id = 1, 'speaker', 'hex-nutt') WHERE id IN (1, 8)")
    found = sorted(db.suspects())
    assert [one[:3] for one in found] == [(1, "speaker", "transistor"), (8, "hex-nutt", "hex-nut")]
    assert all(one.score > 0.9 and ROWS[one.like_id - 1][1] == one.suggested for one in found)
    assert sorted(db.execute("SELECT * FROM sketch_suspects")) == found
    assert [one.id for one in db.suspects(within=range(2, 31))] == [8]


def test_duplicates_follow_each_kind_of_change(db):
    tick, box = "[[[0,40,100],[50,100,0]]]", "[[[0,90,90,0,0],[0,0,90,90,0]]]"
    for ink in (tick, tick, box):
        db.add(ink)
    for change, expected in (
        ("UPDATE sketches SET label = 'a'", [[1, 2]]),
        ("UPDATE sketches SET label = 'b' WHERE id = 2", [[1, 2]]),
        (f"UPDATE sketches SET ink = '{box}' WHERE id = 2", [[2, 3]]),
        (f"INSERT INTO sketches (ink) VALUES ('{box}')", [[2, 3, 4]]),
        ("DELETE FROM sketches WHERE id = 2", [[3, 4]]),
    ):
        db.execute(change)
        assert db.duplicates() == db.duplicates([1, 2, 3, 4]) == expected


@pytest.mark.parametrize(("count", "k"), [(2, 1), (9, 100), (101, 100), (777, 6), (1500, 100)])
def test_neighbours_are_the_nearest_in_order(count, k):
    vectors = np.random.default_rng(count).normal(size=(count, 8)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    apart, found = np.linalg.norm(vectors[:, None] - vectors, axis=2), neighbours.neighbours(vectors, k)
    assert np.allclose(np.take_along_axis(apart, found.rows, axis=1), np.sort(apart)[:, 1 : k + 1], atol=1e-4)


def test_copies_do_not_vouch_for_each_other(db):
    wrong = ROWS[0][0]
    fill(db, [(wrong, "speaker"), (wrong, "speaker"), (resampled(wrong, 150), "speaker"), *ROWS[1:]])
    assert sorted(one.id for one in db.suspects()) == [1, 2, 3]


def test_a_label_with_one_drawing_is_not_wrong_for_that(db):
    fill(db, [*ROWS, *zip(drawn(["bell", "spring"]), ["bell", "spring"], strict=True), (CROSS, "x"), (CROSS, "close")])
    assert db.suspects() == []


def test_duplicates_are_copies_and_not_drawings_of_the_same_thing(db):
    fill(db, [*ROWS, (ROWS[2][0], "nut"), (resampled(ROWS[2][0], 80), None), (resampled(ROWS[8][0], 80), None)])
    assert db.duplicates() == [[3, 31, 32], [9, 33]]
    assert db.execute("SELECT * FROM sketch_duplicates('[9, 31, 32]')").fetchall() == [(31, 31), (32, 31)]
    db.execute("DELETE FROM sketches WHERE id IN (3, 9)")
    assert db.duplicates() == [[31, 32]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CROSS, [*CROSS, [[10], [2]]]),
        ([[[0, 90], [0, 0]]], [[[90, 0], [0, 0]]]),
        ([[[0, 9, 9, 0, 0], [0, 0, 9, 9, 0]]], [[[0, 0, 9, 9, 0], [0, 9, 9, 0, 0]]]),
        ([[[0, 4], [0, 0]], [[10, 6], [0, 0]]], [[[4, 0], [0, 0]], [[6, 10], [0, 0]]]),
    ],
    ids=["a dot more", "left and right", "clockwise and not", "pinch and spread"],
)
def test_what_is_not_a_copy(one, other):
    assert distinct([one, other, one], 5, Ink) == [[one, one], [other]]


def test_clusters_are_of_unlabelled_sketches_that_are_alike(db):
    fill(db, [(ink, name if name == "ground" else None) for ink, name in ROWS] + [(drawn(["spring"])[0], "")])
    found = db.clusters()
    assert sorted(Counter(ROWS[sketch - 1][1] for sketch in ids).most_common() for ids in found) == [
        [(name, 6)] for name in sorted(NAMES[:4])
    ]
    assert db.execute("SELECT * FROM sketch_clusters").fetchall() == [(n, ids[0]) for ids in found for n in ids]


def test_on_a_sqlite3_connection():
    with closing(sqlite3.connect(":memory:")) as connection:
        fill(sketchsql.Sketches(connection), [(CROSS,), (CROSS,)])
        [(rows,)] = connection.execute("SELECT sketch_duplicates()")
    assert json.loads(rows) == [{"id": 1, "original": 1}, {"id": 2, "original": 1}]


def test_empty_files_and_odd_ink(db):
    assert db.suspects() == db.duplicates() == db.clusters() == []
    fill(db, [(odd, label) for odd in ODD.values() for label in ("odd", None)])
    assert sorted(sketch for ids in db.duplicates() for sketch in ids) == list(range(1, 2 * len(ODD) + 1))
    assert db.suspects() == []
    assert all(sketch % 2 == 0 for ids in db.clusters() for sketch in ids)


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(300, 600))
def test_cells_find_nearly_the_neighbours_that_all_pairs_do(seed, count):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(20, 16))[rng.integers(20, size=count)] + rng.normal(0, 0.2, (count, 16))
    vectors = np.float32(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    exact = neighbours.neighbours(vectors, 5)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (("_ALL_PAIRS_UP_TO", 100), ("_CELL", 10), ("_COMPARED", 100)):
            patch.setattr(neighbours, name, value)
        rough = neighbours.neighbours(vectors, 5)
    assert (rough.rows != np.arange(count)[:, None]).all()
    assert np.mean(rough.rows == exact.rows) > 0.9


def test_curate_lists_and_draws_its_findings_and_changes_nothing(tmp_path, capsys):
    path, sheet = tmp_path / "mixed.db", tmp_path / "look.svg"
    with closing(sketchsql.connect(path)) as db:
        fill(db, [(ink, None if name == "ground" else name) for ink, name in ROWS] + [(ROWS[2][0], "hex-nut")])
    shell(
        path, "UPDATE sketches SET label = 'speaker' WHERE id = 1; INSERT INTO sketches (ink, label) VALUES ('?', 'a')"
    )
    before = path.read_bytes()
    assert main(["curate", str(path), "--json", "--sheet", str(sheet)]) == 0
    rows = [(r["kind"], r["labels"], r["suggested"], sorted(r["ids"])) for r in json.loads(capsys.readouterr().out)]
    assert rows == [
        ("suspect", ["speaker"], "transistor", [1]),
        ("duplicate", ["hex-nut"], None, [3, 31]),
        ("cluster", [], None, [5, 10, 15, 20, 25, 30]),
    ]
    assert len(ElementTree.parse(sheet).findall(".//{*}svg")) == 2 + 2 + 6
    assert main(["curate", str(path), "--only", "duplicate", "--where", "id > 3"]) == 0
    assert "nothing needs a look" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_search_shows_identical_drawings_once_with_all_their_names(tmp_path, capsys):
    path, query = tmp_path / "icons.db", tmp_path / "query.json"
    aliases = [f"x{number}" for number in range(20)]
    with closing(sketchsql.connect(path)) as db:
        fill(db, [(CROSS, name) for name in aliases] + ROWS[:5])
    query.write_text(json.dumps(CROSS))
    assert main(["search", str(path), str(query), "-k", "3", "--json"]) == 0
    first, *rest = json.loads(capsys.readouterr().out)
    assert ([first["label"], *first["also"]], first["copies"]) == (aliases, list(range(2, 21)))
    assert [(row["rank"], row["label"] in NAMES, row["also"]) for row in rest] == [(2, True, []), (3, True, [])]
    assert main(["search", str(path), str(query), "-k", "3", "--json", "--copies"]) == 0
    assert [row["label"] for row in json.loads(capsys.readouterr().out)] == aliases[:3]


def test_a_bundle_without_ink(tmp_path, capsys):
    path, bundle, query = (str(tmp_path / name) for name in ("full.db", "bundle.db", "query.json"))
    with closing(sketchsql.connect(path)) as db:
        fill(db, [(ROWS[0][0], "speaker"), *ROWS[1:]])
    (tmp_path / "query.json").write_text(ROWS[3][0].to_json())
    assert main(["bundle", path, bundle, "--no-ink"]) == main(["search", bundle, query]) == 0
    assert main(["curate", bundle]) == main(["recognize", bundle, query, "--inside"]) == 1
    assert capsys.readouterr().err.count("--no-ink") == 2
