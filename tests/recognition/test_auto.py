"""The default recognizer: what rows teach, whose count most, and when it gives no answer."""

import json
import math
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inks import ODD, begun, drawings
from shell import literal, shell

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.synthetic import SYMBOLS, clean, collection

RIGHT, LEFT = [[[0, 50, 100], [0, 2, 1], [0, 50, 100]]], [[[100, 50, 0], [0, 2, 1], [0, 50, 100]]]


def teach(db, rows):
    with db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", rows)


def right(db, tests):
    return np.mean([db.candidates(ink, author, 1)[0].label == label for ink, label, author in tests])


def by(samples, *writers):
    authors = sorted({sample.author for sample in samples})
    return [sample for sample in samples if authors.index(sample.author) in writers]


def backwards(ink):
    return Ink([[stroke.x[::-1], stroke.y[::-1], stroke.time] for stroke in ink.strokes[::-1]])


def test_nothing_taught_gives_no_answer(db, samples):
    teach(db, [(samples[0].ink, None, "ann"), (samples[1].ink, "", "ann")])
    for method in ("auto", "habit"):
        assert db.recognize(samples[0].ink, "ann", method) is None
        assert db.candidates(samples[0].ink, "ann", method=method) == []
    assert db.complete(samples[0].ink) == []


def test_one_example_a_class_teaches_its_author_and_strangers(db, samples):
    teach(db, by(samples, 0)[::2])
    assert right(db, by(samples, 0)[1::2]) == 1
    assert right(db, by(samples, 1, 2, 3, 4)) >= 0.95


def test_a_changed_stroke_order_is_still_recognized(db, samples):
    teach(db, by(samples, 0))
    assert right(db, [sample._replace(ink=backwards(sample.ink)) for sample in by(samples, 0)]) == 1


@pytest.mark.parametrize("author", ["ann", "bob", None])
@pytest.mark.parametrize("channels", [2, 3])
def test_a_left_swipe_is_not_a_right_one(db, author, channels):
    db.add([RIGHT[0][:channels]], "right", "ann")
    db.add([LEFT[0][:channels]], "left", "ann")
    assert db.recognize([[[5, 90, 210], [40, 38, 44], [0, 60, 130]][:channels]], author) == "right"
    assert db.recognize([[[210, 90, 5], [40, 38, 44], [0, 60, 130]][:channels]], author) == "left"


def test_clean_art_teaches_whatever_order_its_paths_are_in(db):
    teach(db, [(clean([piece[::-1] for piece in figure[::-1]]), name, None) for name, figure in SYMBOLS.items()])
    assert right(db, list(collection(writers=2, each=1))) >= 0.9


def test_an_authors_own_meaning_wins_and_others_examples_still_count(db, samples):
    first, other = samples[0].label, samples[-1].label
    own = by(samples, 0)
    teach(db, [sample._replace(label="mine") for sample in own if sample.label == first][:1])
    teach(db, by(samples, 1)[::2])
    assert db.recognize(own[1].ink, own[1].author) == "mine"
    assert db.recognize(by(samples, 1)[1].ink, by(samples, 1)[1].author) == first
    assert db.recognize(own[-1].ink, own[-1].author) == other


@pytest.mark.parametrize("count", range(5, 12))
def test_the_authors_examples_count_alike_in_any_order(samples, count):
    scores = []
    for rows in (samples[:count], samples[:count][::-1]):
        with closing(sketchsql.connect(":memory:")) as db:
            teach(db, rows)
            scores.append([db.candidates(sample.ink, rows[0].author, 1)[0].score for sample in samples[12:24]])
    assert scores[0] == pytest.approx(scores[1], rel=1e-2)


def test_what_was_not_taught_is_withheld(db, samples):
    known = {sample.label for sample in samples[:12]}
    teach(db, [sample for sample in by(samples, 0, 1, 2) if sample.label in known])
    named = [(label in known, db.recognize(ink, author) is not None) for ink, label, author in by(samples, 3, 4)]
    assert np.mean([answered for taught, answered in named if taught]) >= 0.9
    assert np.mean([answered for taught, answered in named if not taught]) <= 0.15
    assert len(db.candidates(samples[-1].ink, k=100)) == len(known)


def test_a_single_example_is_recognized_and_is_no_catch_all(db, samples):
    teach(db, samples[:1])
    assert db.recognize(samples[0].ink) == db.recognize(samples[1].ink) == samples[0].label
    assert [db.recognize(sample.ink) for sample in samples[2:24:2]].count(None) >= 10


def test_every_label_is_ranked_and_scores_are_probabilities(db):
    teach(db, collection(writers=1, each=1))
    [(ink, label, _)] = collection({"resistor": SYMBOLS["resistor"]}, writers=1, each=1, seed=5)
    for call in ("sketch_candidates", "sketch_complete"):
        labels, ranks, scores = zip(*db.execute(f"SELECT * FROM {call}(?)", (ink,)), strict=True)
        assert (labels[0], sorted(labels), ranks) == (label, sorted(SYMBOLS), tuple(range(1, 56)))
        assert list(scores) == sorted(scores, reverse=True)
        assert 0.5 < scores[0] <= sum(scores) <= 1 + 1e-6


def test_an_unfinished_drawing_is_predicted(db, samples):
    teach(db, samples[::2])
    found = [(label, db.complete(begun(ink, 0.55), author, 3)) for ink, label, author in by(samples, 0, 1)[1::2]]
    assert np.mean([label in [one.label for one in best] for label, best in found]) >= 0.95


def test_relabelling_deleting_and_rolling_back(db):
    sketch = db.add(RIGHT, "next")
    db.execute("BEGIN; UPDATE sketches SET label = 'forward'")
    assert db.recognize(RIGHT) == db.complete(RIGHT)[0].label == "forward"
    db.execute("ROLLBACK")
    assert db.recognize(RIGHT) == "next"
    db.execute("DELETE FROM sketches WHERE id = ?", (sketch,))
    assert db.recognize(RIGHT) is None


def test_another_tools_rows_teach_a_read_only_connection(path, samples):
    with closing(sketchsql.connect(path, readonly=True)) as db:
        assert db.recognize(LEFT) is None
        values = f"({literal(Ink(LEFT))}, 'back'), ('junk', 'junk'), ({literal(Ink(RIGHT))}, CAST(x'61ff' AS TEXT))"
        shell(path, f"INSERT INTO sketches (ink, label) VALUES {values}")
        assert (db.recognize(LEFT), db.recognize(RIGHT)) == ("back", "a\ufffd")
        assert "junk" not in [one.label for one in db.complete(LEFT, k=100)]


def test_many_labelled_rows_go_through_the_index(db, samples, small_cells):
    rare = Ink([[[0, 50, 100, 50, 0], [0, 9, 0, 90, 90]]])
    teach(db, [(rare, samples[0].label, None), *samples[:96]])
    assert db.execute("SELECT count(*) FROM sketch_cells").get
    assert right(db, samples[96:]) >= 0.95
    assert db.recognize(rare) == samples[0].label  # one odd example, among many of its label
    db.add(LEFT, "new")
    assert db.recognize(LEFT) == "new"
    assert len(db.candidates(LEFT, k=100)) == 13


def test_a_correction_counts_among_many_labelled_rows(db, samples, small_cells):
    """Its row is not among the few of its label that are held, and those take it for what it looks like."""
    teach(db, samples[:96])
    drawing, looks, meant = samples[96].ink, samples[96].label, samples[2].label
    assert db.recognize(drawing) == looks
    db.add(drawing, meant)
    assert db.recognize(drawing) == meant


@pytest.mark.parametrize("others", [24, 96])
def test_an_authors_own_way_of_drawing_a_label_outweighs_what_others_mean_by_it(db, samples, others):
    teach(db, samples[:others])
    kept, followed = [], []
    for number in range(96, 120, 2):
        (drawing, _, author), again, meant = samples[number], samples[number + 1].ink, samples[(number + 2) % 24].label
        row = db.add(drawing, meant, author)
        kept.append(db.recognize(drawing, author) == meant)
        followed.append(db.recognize(again, author) == meant)
        db.execute("DELETE FROM sketches WHERE id = ?", [row])
    assert all(kept)
    assert np.mean(followed) >= 0.8


def test_straight_lines_are_completed_from_the_middle_of_one(db):
    """Art has a point only at each corner."""
    corners = {
        "ell": [[0, 0, 60], [0, 100, 100]],
        "seven": [[0, 70, 20], [0, 0, 100]],
        "vee": [[0, 40, 80], [0, 99, 0]],
    }
    teach(db, [(Ink([stroke]), label, None) for label, stroke in corners.items()])
    for label, (x, y) in corners.items():
        for way in (1, -1):
            (x0, x1, x2), (y0, y1, y2) = x[::way], y[::way]
            assert db.complete([[[x0, x1, x1 + 0.3 * (x2 - x1)], [y0, y1, y1 + 0.3 * (y2 - y1)]]])[0].label == label


@pytest.mark.parametrize("seed", range(8))
def test_a_very_long_line_is_recognized(db, seed):
    """Rounding adds up along thousands of samples."""
    scribble = Ink([np.random.default_rng(seed).uniform(0, 100, (2, 300))])
    db.add(scribble, "long")
    db.add(RIGHT, "short")
    assert db.recognize(scribble) == db.complete(scribble)[0].label == "long"


@pytest.mark.parametrize("name", ODD)
def test_odd_ink_is_taught_and_asked_about(db, samples, name):
    teach(db, samples[:6])
    db.add(ODD[name], "odd", "ann")
    assert db.recognize(ODD[name], "ann") == db.recognize(ODD[name]) == db.complete(ODD[name], "ann")[0].label == "odd"


def test_bad_arguments_are_named(db):
    with pytest.raises(SketchError, match="unknown method"):
        db.recognize(RIGHT, method="guess")
    with pytest.raises(SketchError, match="k must be"):
        db.complete(RIGHT, k=-1)
    assert db.execute("SELECT recognize(NULL)").get is None


def test_recognizing_does_not_import_scikit_learn(path, samples):
    script = """import sys, sketchsql
db = sketchsql.connect(sys.argv[1])
print(db.recognize(*sys.argv[2:]), db.recognize(*sys.argv[2:], "habit"), "sklearn" in sys.modules, sep=",")"""
    ink, label, author = samples[0]
    printed = subprocess.check_output([sys.executable, "-c", script, path, ink.to_json(), author], text=True)
    assert printed.strip() == f"{label},{label},False"


@given(drawings, st.sampled_from([0.25, 8]), st.integers(-4000, 4000))
@settings(max_examples=15)
def test_place_and_size_do_not_matter(samples, drawing, scale, shift):
    moved = [[[x * scale + shift for x in xs], [y * scale - shift for y in ys], *rest] for xs, ys, *rest in drawing]
    with closing(sketchsql.connect(":memory:")) as db:
        teach(db, samples[:8])
        before, after = ({one.label: one.score for one in db.candidates(Ink(ink))} for ink in (drawing, moved))
    assert all(math.isclose(before[label], after[label], abs_tol=0.01) for label in before)


_ROW = st.tuples(st.integers(1, 8), st.integers(0, 23), st.sampled_from(["a", "b", "c", None]), st.sampled_from("xy"))
_CHANGES = {
    "put": "REPLACE INTO sketches (id, ink, label, author) VALUES (:id, :ink, :label, :author)",
    "relabel": "UPDATE sketches SET label = :label, author = :author WHERE id = :id",
    "redraw": "UPDATE sketches SET ink = :ink WHERE id = :id",
    "delete": "DELETE FROM sketches WHERE id = :id",
}


@given(st.lists(st.tuples(st.sampled_from(["put", *_CHANGES]), _ROW, st.booleans()), min_size=4, max_size=14))
@settings(max_examples=15)
def test_answers_equal_those_of_a_rebuilt_database(samples, changes):
    def answers(db):
        calls = [f"sketch_candidates(?1, ?2, NULL, '{method}')" for method in ("auto", "habit", "habit-exact")]
        sql = " UNION ALL ".join(f"SELECT * FROM {call}" for call in [*calls, "sketch_complete(?1, ?2)"])
        return json.dumps([db.execute(sql, (samples[25].ink, author)).fetchall() for author in ("x", None)])

    with closing(sketchsql.connect(":memory:")) as db, closing(sketchsql.connect(":memory:")) as rebuilt:
        for change, (sketch, ink, label, author), undo in changes:
            db.execute("BEGIN")
            db.execute(_CHANGES[change], {"id": sketch, "ink": samples[ink].ink, "label": label, "author": author})
            answers(db)
            db.execute("ROLLBACK" if undo and change != "put" else "COMMIT")
        rebuilt.executemany("INSERT INTO sketches VALUES (?, ?, ?, ?, ?, ?)", db.execute("SELECT * FROM sketches"))
        assert answers(db) == answers(rebuilt)
