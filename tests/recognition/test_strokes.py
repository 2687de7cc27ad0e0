"""The stroke classifier: sketch_strokes, sketch_questions, sketch_stroke_labels and its rows in sketch_models."""

import io
import json
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from inks import ODD, drawings

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.ink import Batch
from sketchsql.recognition import habit
from sketchsql.recognition.habit.models import fuzzy_matrix
from sketchsql.recognition.habit.strokes import membership
from sketchsql.recognition.habit.turning import equal_pieces, turning_function, turning_vector
from sketchsql.synthetic import collection

ALONG = np.linspace(0, 1, 100)
ANSWER = "INSERT INTO sketch_stroke_labels (author, ink, class) VALUES (?, ?, ?)"
# With y up, as the paper has it.
OUTLINES = {
    "dot": [0],
    "line": [0, 1],
    "arc": np.exp(2.5j * ALONG),
    "angle": [1j, 0, 1],
    "bracket": [1j, 0, 1.5, 1.5 + 1j],
    "hook": [1 - 4j, *np.exp(3.3j * ALONG)],
    "wave": 4 * ALONG + 0.6j * np.sin(4 * np.pi * ALONG),
    "zigzag": [0, 1 + 3j, 2, 3 + 3j, 4, 5 + 3j],
    "coil": 8 * ALONG + np.exp(6j * np.pi * ALONG + 0.5j * np.pi),
    "spiral": (1.2 - ALONG) * np.exp(5j * np.pi * ALONG),
    "ellipse": np.exp(2j * np.pi * ALONG),
    "triangle": [0, 2, 1 + 1.6j, 0],
    "box": [0, 3, 3 + 2j, 2j, 0],
    "arrow": [0, 4, 3 + 0.7j, 4, 3 - 0.7j],
}


def draw(*paths):
    return Ink([[np.real(path) * 100.0, np.imag(path) * -100.0] for path in paths])


def rounded_box(seed):
    """How one author draws a box: so round that the shipped classifier takes it for an ellipse."""
    rng = np.random.default_rng(seed)
    circle = np.exp(2j * np.pi * (ALONG + 0.1 + rng.normal(0, 0.01)))
    ring = circle / (np.abs(circle.real) ** 2.5 + np.abs(circle.imag) ** 2.5) ** 0.4
    return draw(ring.real * rng.uniform(1, 1.1) + 1j * ring.imag)


def strokes(db, ink, author=None, columns="class"):
    return db.execute(f"SELECT {columns} FROM sketch_strokes(?, ?)", (ink, author)).get


def elsewhere(path, sql):
    """Write as another tool would."""
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])"
    subprocess.run([sys.executable, "-c", script, path, sql], check=True)


@pytest.fixture
def db():
    return sketchsql.connect(":memory:")


def test_a_square_turns_by_a_right_angle_at_each_corner():
    theta = turning_function(equal_pieces(Batch.of([draw([0, 1, 1 + 1j, 1j, 0])])))
    assert theta[0] == pytest.approx(np.repeat([0, 0.5, 1, 1.5], 8) * np.pi, abs=1e-6)
    assert np.flatnonzero(turning_vector(theta)[0] > 1e-6).tolist() == [7, 15, 23]


def test_joined_strokes_turn_as_if_the_pen_had_stayed_down():
    apart, together = Batch.of([draw([0, 1], [1 + 1j, 2j]), draw([0, 1j])]), Batch.of([draw([0, 1, 1 + 1j, 2j])])
    theta = turning_function(equal_pieces(habit.joined(apart)))
    assert len(theta) == 2 and theta[0] == pytest.approx(turning_function(equal_pieces(together))[0])


@pytest.mark.parametrize("name", habit.CLASSES)
def test_each_class_is_known_turned_mirrored_and_reversed(db, name):
    path = np.array(OUTLINES[name], complex)
    assert {strokes(db, draw(p)) for p in (path, path * np.exp(2j), path.conj(), path[::-1] * 30)} == {name}


def test_directions_count_anticlockwise_from_the_right(db):
    found = [strokes(db, draw([0, np.exp(1j * (n * np.pi / 4 - 0.3))]), columns="direction") for n in range(8)]
    assert found == [1, 2, 3, 4, 5, 6, 7, 8]


def test_relation_and_sense(db):
    ring = OUTLINES["ellipse"]
    ink = draw(ring, ring.conj() / 2, [3 + 1j, 3 - 1j], [3 + 3j, 3.01 + 3j])
    assert strokes(db, ink, columns="stroke, class, direction, relation, sense") == [
        (0, "ellipse", 0, 0, 1),
        (1, "ellipse", 0, 0, -1),
        (2, "line", 7, 1, 0),
        (3, "dot", 0, 3, 0),
    ]


def test_membership_wraps_and_sums_to_one():
    assert membership(np.linspace(-np.pi, np.pi, 99)).sum(axis=1) == pytest.approx(1)
    assert membership(np.array(-np.pi / 8)) == pytest.approx([0, 0.5, 0, 0, 0, 0, 0, 0, 0.5])
    assert membership(np.array(np.nan)).tolist() == [1] + [0] * 8


def test_the_fuzzy_matrix_is_a_distribution_for_each_prediction():
    assert fuzzy_matrix().sum(axis=1) == pytest.approx(1)
    assert fuzzy_matrix().argmax(axis=1).tolist() == list(range(14))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD)
def test_odd_ink_is_described_and_learned(db, name):
    for stroke in ODD[name]:
        db.execute(ANSWER, ("ann", Ink([stroke]), "hook"))
    margins = db.execute("SELECT margin FROM sketch_strokes(?, 'ann')", (Ink(ODD[name]),)).fetchall()
    assert len(margins) == len(ODD[name]) and np.isfinite(margins).all()


@given(drawings, drawings)
def test_a_description_does_not_depend_on_the_batch(first, second):
    [alone], (_, after) = habit.describe(Batch.of([Ink(second)])), habit.describe(Batch.of([Ink(first), Ink(second)]))
    np.testing.assert_equal(tuple(alone), tuple(after))


def test_the_arrays_decide_as_scikit_learn_does():
    from sklearn.svm import SVC

    shipped = habit.shipped_svm()
    x, y = shipped.vectors, shipped.classes
    theirs = SVC(C=habit.svm.COST, gamma=habit.svm.GAMMA, decision_function_shape="ovo").fit(x, y)
    assert np.abs(habit.StrokeSVM.train(x, y).decisions(x) - theirs.decision_function(x)).max() < 0.02


def test_answers_teach_their_author_alone_and_are_forgotten(db):
    unseen, before = rounded_box(9), strokes(db, rounded_box(9), "ann", "class, margin")
    db.executemany(ANSWER, [("ann", rounded_box(seed), "box") for seed in range(3)])
    db.execute(ANSWER, ("ann", draw(OUTLINES["ellipse"]), "ellipse"))
    assert [strokes(db, unseen, author) for author in ("ann", "bob", None)] == ["box", "ellipse", "ellipse"]
    assert [strokes(db, draw(OUTLINES[name]), "ann") for name in habit.CLASSES] == list(habit.CLASSES)
    db.execute("UPDATE sketch_stroke_labels SET class = 'coil'")
    assert strokes(db, unseen, "ann") == "coil"
    db.execute("BEGIN; DELETE FROM sketch_stroke_labels")
    assert strokes(db, unseen, "ann", "class, margin") == before
    db.execute("ROLLBACK")
    assert strokes(db, unseen, "ann") == "coil"
    db.execute("DELETE FROM sketch_stroke_labels")
    assert db.execute("SELECT count(*) FROM sketch_models WHERE kind = 'strokes'").get == 0


def test_questions_are_few_least_certain_first_and_asked_once(db):
    with db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", collection(writers=2, each=1))
    author = db.execute("SELECT author FROM sketches WHERE id = 1").get
    ask = "SELECT sketch_id, stroke, ink, guess, margin FROM sketch_questions(?, ?)"
    asked = db.execute(ask, (author, 1000)).fetchall()
    every = "SELECT id, stroke, class, margin FROM sketches, sketch_strokes(ink) WHERE author = ? ORDER BY margin"
    every = db.execute(every, (author,)).fetchall()
    assert 2 < len(asked) < len(every) / 5
    assert [(*row[:2], *row[3:]) for row in asked] == [row for row in every if row[3] < habit.MARGIN]
    assert db.execute(ask, (author, 2)).fetchall() == asked[:2]
    assert db.execute(ask, ("nobody", None)).fetchall() == db.execute(ask, (author, 0)).fetchall() == []
    # Answers that contradict each other leave a stroke in doubt, yet it has been answered.
    db.executemany(ANSWER, [(author, row[2], name) for row in asked for name in ("arc", "hook")])
    assert not {row[2] for row in asked} & {row[2] for row in db.execute(ask, (author, 1000))}


@pytest.mark.parametrize(
    ("ink", "name", "message"),
    [
        (draw([0, 1]), "square", "unknown stroke class 'square': use one of dot, line"),
        (draw([0, 1]), None, "unknown stroke class"),
        (draw([0, 1], [1, 2]), "line", "one stroke, not 2"),
        ("junk", "line", "JSON"),
        (None, "line", "NULL"),
    ],
)
def test_a_bad_answer_is_refused(db, ink, name, message):
    db.execute(ANSWER, ("ann", draw([0, 1]), "line"))
    with pytest.raises(SketchError, match=message):
        db.execute(ANSWER, ("ann", ink, name))
    with pytest.raises(SketchError, match=message):
        db.execute("UPDATE sketch_stroke_labels SET ink = ?, class = ?", (ink, name))
    assert db.execute("SELECT class FROM sketch_stroke_labels").get == "line"


@pytest.fixture
def taught(tmp_path):
    """A closed file with answers, and what it says of an unseen stroke."""
    db = sketchsql.connect(path := str(tmp_path / "taught.db"))
    db.executemany(ANSWER, [("ann", rounded_box(seed), "box") for seed in range(3)])
    verdict = strokes(db, rounded_box(9), "ann", "class, margin")
    db.close()
    return path, verdict


def test_a_stored_model_is_used_without_scikit_learn(taught):
    script = """import sys, sketchsql
print(sketchsql.connect(sys.argv[1]).execute("SELECT class FROM sketch_strokes(?, 'ann')", sys.argv[2:]).get)
assert 'sklearn' not in sys.modules"""
    command = [sys.executable, "-c", script, taught[0], rounded_box(9).to_json()]
    assert subprocess.check_output(command, text=True).strip() == "box"


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE sketch_models SET model = substr(model, 1, 5000)",
        "UPDATE sketch_models SET model = 7",
        "UPDATE sketch_models SET version = 'older'",
        "DELETE FROM sketch_models",
        "DROP TABLE sketch_models",
        """INSERT INTO sketch_stroke_labels (author, ink, class) VALUES ('ann', 'junk', 'box'), ('ann', 5, 'box'),
           ('ann', '[[[0,1],[0,1]]]', x'ff'), ('ann', '[[[0],[0]],[[1],[1]]]', 'dot'), (x'ff', '[[[0],[0]]]', 'dot')""",
    ],
)
def test_damaged_models_and_bad_answers_from_other_tools_change_nothing(taught, sql):
    path, verdict = taught
    elsewhere(path, sql)
    for readonly in (True, False):
        db = sketchsql.connect(path, readonly=readonly)
        assert strokes(db, rounded_box(9), "ann", "class, margin") == verdict
        if not readonly:
            version, model = db.execute("SELECT version, model FROM sketch_models WHERE author = 'ann'").get
            assert version == habit.version() and habit.load_svm(model.partition(b"\n")[2]).costs.max() == 100
        db.close()


@pytest.mark.parametrize(
    "change",
    [
        {"bias": np.array([print], object)},
        {"bias": np.full(91, np.nan)},
        {"bias": np.zeros(3)},
        {"weights": np.ones_like},
        {"classes": np.zeros_like},
    ],
)
def test_arrays_that_are_no_svm_are_not_used(taught, change):
    path, verdict = taught
    db = sketchsql.connect(path)
    line, _, data = db.execute("SELECT model FROM sketch_models WHERE author = 'ann'").get.partition(b"\n")
    arrays, buffer = dict(np.load(io.BytesIO(data))), io.BytesIO()
    np.savez(buffer, **arrays | {name: new(arrays[name]) if callable(new) else new for name, new in change.items()})
    line = json.dumps(json.loads(line) | {"crc32": zlib.crc32(buffer.getvalue())}).encode()
    db.execute("UPDATE sketch_models SET model = ? WHERE author = 'ann'", (line + b"\n" + buffer.getvalue(),))
    assert strokes(db, rounded_box(9), "ann", "class, margin") == verdict
