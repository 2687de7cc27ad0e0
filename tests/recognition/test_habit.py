"""The habit forest, through the methods 'habit' and 'habit-exact'."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inks import ODD
from recognition.test_strokes import ANSWER, OUTLINES, draw, elsewhere, rounded_box

import sketchsql
from sketchsql import Ink
from sketchsql.ink import Batch
from sketchsql.recognition import habit
from sketchsql.synthetic import Writer, vocabulary

TEACH = "INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)"
BAR, STEM, FOOT = [-1 + 2j, 1 + 2j], [2j, 0], [-1, 1]
TEE, BEAM, VEE = draw(BAR, STEM), draw(BAR, STEM, FOOT), draw([-1 + 2j, 0, 1 + 2j])


def scores(db, ink, author="ann", method="habit"):
    return dict(db.execute("SELECT label, score FROM sketch_candidates(?, ?, 99, ?)", (ink, author, method)))


def best(*arguments):
    found = scores(*arguments)
    return max(found, key=found.get)


def database(rows, path=":memory:"):
    db = sketchsql.connect(path)
    with db:
        db.executemany(TEACH, rows)
    return db


def forest_of(**inks):
    forest = habit.HabitForest()
    for label, drawing in zip(inks, habit.describe(Batch.of(list(inks.values()))), strict=True):
        forest.add(drawing.steps, label)
    return forest


def test_nothing_taught_gives_no_scores():
    assert scores(database([(TEE, None, "ann")]), TEE) == {}


def test_exact_matching_needs_the_same_strokes_in_the_same_order():
    db = database([(TEE, "T", "ann"), (BEAM, "I", "ann")])
    assert scores(db, TEE, "ann", "habit-exact") == {"T": 1, "I": 0}
    assert scores(db, draw(STEM, BAR), "ann", "habit-exact") == {"T": 0, "I": 0}


def test_fuzzy_matching_follows_the_membership_function():
    db = database([(draw([0, 1]), "right", "ann"), (draw([0, 1j]), "up", "ann"), (draw([0, -1]), "left", "ann")])
    slanted = draw([0, np.exp(-1j * np.radians(25))])  # the paper's example, mirrored so that it must wrap
    assert not any(scores(db, slanted, "ann", "habit-exact").values())
    right, nearest = (0.1 + 0.9 * (0.5 + 0.5 * np.cos(4 * np.radians(off))) for off in (25, 20))
    expected = {"right": right / nearest, "up": 0.1 / nearest, "left": 0.1 / nearest}
    assert scores(db, slanted) == pytest.approx(expected, abs=1e-4)  # the ink blob rounds coordinates


def test_a_class_often_confused_weighs_more_than_one_never_confused():
    ring = OUTLINES["ellipse"]
    found = scores(database([(draw(OUTLINES[name]), name, "ann") for name in ("box", "triangle")]), draw(ring))
    assert 1 > found["box"] > found["triangle"] > 0


def test_sense_tells_mirror_images_apart():
    rows = [(draw([1j, 1, -1j]), ">", "ann"), (draw([1j, -1, -1j]), "<", "ann")]
    assert [best(database(rows), draw([1.1j, side, -0.9j])) for side in (0.8, -0.8)] == [">", "<"]


def test_a_stroke_too_many_does_not_lose_the_symbol():
    assert best(database([(TEE, "T", "ann"), (VEE, "V", "ann")]), draw(BAR, STEM, [0.5])) == "T"


def test_a_first_stroke_fits_best_the_symbol_with_fewest_strokes_to_come():
    forest, [bar] = forest_of(T=TEE, I=BEAM, V=VEE), habit.describe(Batch.of([draw(BAR)]))
    assert forest.scores(bar, exact=True) == {"T": 0, "I": 0, "V": 0}
    assert forest.scores(bar)["T"] > forest.scores(bar)["I"] > 0


def test_own_examples_weigh_most_and_others_fill_in():
    db = database([(TEE, "tee", "ann"), (TEE, "tack", "bob"), (VEE, "vee", "bob")])
    assert (best(db, TEE, "ann"), best(db, TEE, "bob")) == ("tee", "tack")
    assert [scores(db, VEE, author)["vee"] for author in ("ann", "bob", "nobody", None)] == [0.5, 1, 1, 1]


def test_an_answer_changes_how_taught_examples_are_read():
    db, square = database([(rounded_box(0), "frame", "ann")]), draw(OUTLINES["box"])
    assert scores(db, square, "ann", "habit-exact") == {"frame": 0}
    db.execute(ANSWER, ("ann", rounded_box(0), "box"))
    assert scores(db, square, "ann", "habit-exact") == {"frame": 1}


def test_three_examples_teach_a_hand_forty_symbols():
    writer, rng, symbols = Writer(3), np.random.default_rng(0), vocabulary(40)
    inks = [(writer.draw(figure, rng, name), name, "ann") for _ in range(4) for name, figure in symbols.items()]
    db = database(inks[:120])
    assert np.mean([best(db, ink) == name for ink, name, _ in inks[120:]]) >= 0.75


@pytest.mark.filterwarnings("error")
def test_odd_and_long_ink_matches_itself():
    inks = {name: Ink(strokes) for name, strokes in ODD.items()} | {"page": draw(*([n, n + 9j] for n in range(40)))}
    db = database([(ink, name, "ann") for name, ink in inks.items()])
    for name, ink in inks.items():
        found = scores(db, ink)
        assert found[name] == pytest.approx(1) and all(0 <= score <= 1 for score in found.values())
    assert len(scores(db, draw(*([n, n + 900j] for n in range(5000))))) == len(inks)


def test_each_example_is_described_once(tmp_path, monkeypatch):
    path, described, describe = str(tmp_path / "habits.db"), [], habit.describe
    database([(TEE, "T", "ann")] * 50, path).close()
    monkeypatch.setattr(habit, "describe", lambda batch, svm: described.append(len(batch)) or describe(batch, svm))
    db = sketchsql.connect(path)
    assert best(db, TEE) == "T"
    db.execute(TEACH, (VEE, "V", "ann"))
    assert best(db, VEE) == "V"
    assert described == [50, 1, 1, 1]  # the stored examples, a query, the new example, a query


@pytest.mark.parametrize(
    "sql",
    [
        f"UPDATE sketches SET ink = '{BEAM.to_json()}' WHERE id = 1",
        f"DROP TRIGGER sketch_redrawn; UPDATE sketches SET ink = '{BEAM.to_json()}' WHERE id = 1",
        f"DROP TRIGGER sketch_redrawing; UPDATE sketches SET ink = '{BEAM.to_json()}' WHERE id = 1",
        "INSERT INTO sketches (ink, label, author) VALUES ('junk', 'J', 'ann')",
        "UPDATE sketches SET author = CAST(x'ff' AS TEXT)",
    ],
)
def test_what_other_tools_do_is_noticed(tmp_path, sql):
    path = str(tmp_path / "habits.db")
    watching = database([(TEE, "T", "ann"), (VEE, "V", "ann")], path)
    scores(watching, TEE)
    elsewhere(path, sql)
    expected = scores(database([(BEAM if "SET ink" in sql else TEE, "T", "ann"), (VEE, "V", "ann")]), TEE)
    assert scores(watching, TEE) == scores(sketchsql.connect(path, readonly=True), TEE) == expected
    assert scores(sketchsql.connect(path), TEE) == scores(watching, TEE) == expected


INKS = [TEE, BEAM, VEE, draw(STEM, BAR), rounded_box(0), draw(OUTLINES["box"]), draw(OUTLINES["ellipse"], STEM)]
authors, labels = st.sampled_from(["ann", "bob", None]), st.sampled_from(["a", "b", "c", None])
inks, ids = st.sampled_from(INKS), st.integers(1, 5)
single, classes = st.sampled_from([VEE, rounded_box(0), rounded_box(1)]), st.sampled_from(["box", "arc", "ellipse"])
statements = st.one_of(
    st.tuples(st.just(sql), st.tuples(*values))
    for sql, *values in [
        (TEACH, inks, labels, authors),
        ("REPLACE INTO sketches (id, ink, label, author) VALUES (?, ?, ?, ?)", ids, inks, labels, authors),
        ("UPDATE sketches SET label = ? WHERE id = ?", labels, ids),
        ("UPDATE sketches SET author = ? WHERE id = ?", authors, ids),
        ("UPDATE sketches SET ink = ? WHERE id = ?", inks, ids),
        ("DELETE FROM sketches WHERE id = ?", ids),
        (ANSWER, authors, single, classes),
        ("UPDATE sketch_stroke_labels SET class = ?, author = ? WHERE id % 2 = ? % 2", classes, authors, ids),
        ("DELETE FROM sketch_stroke_labels WHERE id % 3 = ? % 3", ids),
    ]
)


def answers(db):
    asked = [(author, ink) for author in ("ann", "bob", None) for ink in (TEE, rounded_box(0))]
    return [
        [scores(db, ink, author, method) for author, ink in asked for method in ("habit", "habit-exact")],
        [db.execute("SELECT * FROM sketch_strokes(?2, ?1)", pair).fetchall() for pair in asked],
        db.execute("SELECT * FROM sketch_questions('ann')").fetchall(),
    ]


def rebuilt(db):
    fresh = sketchsql.connect(":memory:")
    with fresh:
        for table, columns in (
            ("sketches", "id, ink, label, author"),
            ("sketch_stroke_labels", "id, author, ink, class"),
        ):
            rows = db.execute(f"SELECT {columns} FROM {table} ORDER BY id DESC").fetchall()
            fresh.executemany(f"INSERT INTO {table} ({columns}) VALUES (?, ?, ?, ?)", rows)
    return fresh


@settings(max_examples=20)
@given(st.lists(st.tuples(st.lists(statements, max_size=4), st.sampled_from(["COMMIT", "ROLLBACK", None])), max_size=4))
def test_any_history_answers_as_a_database_rebuilt_from_its_rows(transactions):
    db = database([(INKS[n], "abc"[n % 3], ("ann", "bob")[n % 2]) for n in range(3, 7)])
    db.execute(ANSWER, ("ann", rounded_box(0), "box"))
    for changes, end in transactions:
        db.execute("BEGIN" if end else "")
        for sql, values in changes:
            db.execute(sql, values)
            scores(db, TEE), scores(db, TEE, "bob")  # so that the caches see states that are then undone
        if end == "ROLLBACK":
            assert answers(db) == answers(rebuilt(db))
        db.execute(end or "")
    assert answers(db) == answers(rebuilt(db))
