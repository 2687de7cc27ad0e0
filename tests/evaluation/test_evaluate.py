import json
import sys
from contextlib import closing
from xml.etree import ElementTree

import apsw
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD

import sketchsql
from sketchsql.cli import main
from sketchsql.evaluation import evaluate
from sketchsql.evaluation.retrieval import precision_recall, precisions
from sketchsql.synthetic import SYMBOLS, collection

FEW = {name: SYMBOLS[name] for name in ("resistor", "washer", "antenna", "channel")}
SAMPLES = list(collection(FEW, writers=3, each=3))


def filled(rows, path=":memory:"):
    db = sketchsql.connect(path)
    with db:
        for row in rows:
            db.add(*row)
    return db


@pytest.fixture
def path(tmp_path):
    filled(SAMPLES, tmp_path / "symbols.db").close()
    return tmp_path / "symbols.db"


def search(report, *key):
    (score,) = (score for score in report.search if (score.collection, score.method, score.rounds) == key)
    return score


@given(st.lists(st.booleans(), min_size=1, max_size=40).filter(any))
def test_average_precision_and_the_curve_follow_their_definitions(hits):
    points = [(sum(hits[:n]) / sum(hits), sum(hits[:n]) / n) for n in range(1, len(hits) + 1)]
    at_hits = [precision for (_, precision), hit in zip(points, hits, strict=True) if hit]
    assert precisions(np.array(hits)).tolist() == at_hits
    best = [max(precision for recall, precision in points if recall >= step / 20) for step in range(21)]
    assert precision_recall(np.array(hits)).tolist() == best


def test_json_has_every_method_round_and_collection_and_the_file_is_unchanged(path, capsys):
    before = path.read_bytes()
    assert main(["evaluate", str(path), "--json", "--queries", "12"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
    assert {(score["collection"], score["method"], score["rounds"]) for score in report["search"]} == {
        (kind, method, rounds)
        for kind in ("pooled", "single-user")
        for method in ("shape", "topology")
        for rounds in range(4)
    }
    assert report["search"][0]["map"] > 0.95
    assert {score["queries"] for score in report["search"]} == {12}
    auto = {score["writers"]: score["top1"] for score in report["recognition"] if score["method"] == "auto"}
    assert auto == {"known": 1, "new": 1}
    assert all(sum(cell[2] for cell in score["confusion"]) == score["tests"] for score in report["recognition"])


def test_a_sketch_never_finds_or_teaches_itself_or_its_copy():
    """A label is on two unlike symbols, so only the sketch itself could give a right first answer."""
    inks = {label: [sample.ink for sample in SAMPLES if sample.label == label] for label in FEW}
    rows = [(inks[label][n], f"{n}-{place // 2}") for place, label in enumerate(FEW) for n in range(4)]
    report = evaluate(filled(rows * 2))
    assert (report.labelled, report.sketches) == (32, 16)
    assert search(report, "pooled", "shape", 0).precision_at[1] == 0
    assert report.recognition[0].top1 < 0.2


def test_a_new_writers_own_labels_are_never_taught():
    """Two writers give the same symbols each other's names."""
    swapped = dict(zip(FEW, reversed(FEW), strict=True))
    rows = [(ink, swapped[label] if author == "writer-01" else label, author) for ink, label, author in SAMPLES[:24]]
    scores = {score.writers: score for score in evaluate(filled(rows)).recognition if score.method == "auto"}
    assert scores["new"].top1 == 0
    assert {cell[:2] for cell in scores["new"].confusion} == set(swapped.items())


def test_feedback_raises_the_topology_method():
    report = evaluate(filled(collection(writers=2)), queries=20)
    maps = [search(report, "single-user", "topology", rounds).map for rounds in range(4)]
    assert maps[0] < maps[1] <= maps[3]


def test_a_large_file_is_sampled_by_the_seed():
    db = filled(SAMPLES)
    first, again, other = (evaluate(db, sketches=16, queries=4, seed=seed) for seed in (1, 1, 2))
    assert (first.labelled, first.sketches) == (36, 16)
    assert first == again != other


def test_odd_ink_numbers_as_labels_and_unlabelled_rows_are_taken_in_stride():
    rows = [(ink, number % 3) for number, ink in enumerate(ODD.values())]
    report = evaluate(filled([*rows, (SAMPLES[0].ink, None)]))
    assert (report.labelled, report.labels) == (len(ODD), 3)
    assert {score.collection for score in report.search} == {"pooled"}
    assert {score.writers for score in report.recognition} == {"known"}


def test_another_tools_junk_row_is_left_out(path):
    with closing(apsw.Connection(str(path))) as other:
        other.execute("INSERT INTO sketches(ink, label) VALUES ('junk', 'resistor')")
    with closing(sketchsql.connect(path, readonly=True)) as db:
        report = evaluate(db, queries=1)
    assert (report.labelled, report.sketches) == (37, 36)


@pytest.mark.parametrize("rows", [[], SAMPLES[:3], SAMPLES[:12:3]], ids=["empty", "one label", "no label twice"])
def test_a_file_with_nothing_to_measure_says_so(rows):
    with pytest.raises(sketchsql.SketchError, match="nothing to evaluate"):
        evaluate(filled(rows))


def test_pictures_show_the_curves_and_keep_labels_as_text(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    names = dict(zip(FEW, (r"$\bad{$", "<b>&", "电阻", "two\nlines"), strict=True))
    filled([(ink, names[label], author) for ink, label, author in SAMPLES], tmp_path / "a.db").close()
    curves, matrix = tmp_path / "curves.svg", tmp_path / "matrix.svg"
    arguments = ["--queries", "24", "--plot", str(curves), "--confusion", str(matrix)]
    assert main(["evaluate", str(tmp_path / "a.db"), *arguments]) == 0
    assert "single-user  topology  3" in capsys.readouterr().out
    texts = {text.text for picture in (curves, matrix) for text in ElementTree.parse(picture).findall(".//{*}text")}
    assert {"pooled", "single-user", "topology, round 3 of 3", r"$\bad{$", "<b>&", "电阻", "twolines"} <= texts


def test_without_matplotlib_a_picture_is_refused_with_advice(path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["evaluate", str(path), "--plot", str(path.with_suffix(".svg"))]) == 1
    assert "pip install matplotlib" in capsys.readouterr().err


def test_a_picture_never_replaces_the_database_and_a_missing_file_is_not_made(path):
    odd = path.rename(path.with_suffix(".svg"))
    before = odd.read_bytes()
    assert main(["evaluate", str(odd), "--plot", str(odd)]) == 1
    assert odd.read_bytes() == before
    assert main(["evaluate", str(path)]) == 1
    assert not path.exists()
