"""Ink as people and devices really make it, copies, direction, and what NULL is for."""

import numpy as np
import pytest

from sketchsql import Ink
from sketchsql.synthetic import SYMBOLS, clean, collection

TURN = np.exp(1j * np.linspace(0, 2 * np.pi, 60))
CIRCLE = [TURN * (1 + 0.03 * np.sin(np.arange(60) / 4))]
BOX = [np.array([0, 1.4, 1.4 + 1j, 1j, 0])]
ZIGZAG = [np.array([0, 1 + 2j, 2, 3 + 2j, 4])]
CROSS = [np.array([0, 1 + 1j]), np.array([1, 1j])]
SWIPE = [np.array([0, 0.5 + 0.02j, 1 + 0.01j])]


def ink(strokes):
    return Ink([[100 * stroke.real, 100 * stroke.imag] for stroke in strokes])


def unit(drawing):
    """Complex strokes in a box of size 1 about 0."""
    x0, y0, x1, y1 = drawing.box
    middle, size = complex(x0 + x1, y0 + y1) / 2, max(x1 - x0, y1 - y0)
    return [(stroke.x + 1j * stroke.y - middle) / size for stroke in drawing.strokes]


def dense(strokes, spacing):
    for stroke in unit(ink(strokes)):
        along = np.append(0, np.abs(np.diff(stroke)).cumsum())
        yield np.interp(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, stroke)


def backwards(strokes):
    return [stroke[::-1] for stroke in strokes[::-1]]


def dashed(strokes):
    return [line[at : at + 5] for line in dense(strokes, 0.02) for at in range(0, len(line), 7)]


def loosely(strokes, seed=0):
    a, b = np.random.default_rng(seed).normal(0, 0.05, 2)
    return [stroke + a * np.sin(3 * stroke.imag) + 1j * b * np.sin(3 * stroke.real) for stroke in unit(ink(strokes))]


def teach(db, author=None, **drawings):
    for label, strokes in drawings.items():
        db.add(ink(strokes), label, author)


MESSES = {
    "a stray tap": lambda strokes: [np.array([2.2 - 1j]), *strokes],
    "a stray tick": lambda strokes: [*strokes, np.array([-2 + 2j, -1.93 + 2.04j])],
    "gone over twice": lambda strokes: [*strokes, *(stroke * 1.02 + 0.015j for stroke in strokes)],
    "one line gone over and back": lambda strokes: [np.append(strokes[0], strokes[0][::-1] + 0.01), *strokes[1:]],
    "from the other end": backwards,
    "in another order": lambda strokes: strokes[1:] + strokes[:1],
    "tilted": lambda strokes: [stroke * np.exp(0.3j) for stroke in strokes],
    "dashed": dashed,
    "in pieces": lambda strokes: [line[at : at + 4] for line in dense(strokes, 0.02) for at in range(0, len(line), 3)],
    "on a coarse grid": lambda strokes: [np.round(stroke * 24) / 24 for stroke in strokes],
    "from few samples": lambda strokes: [np.append(stroke[::4], stroke[-1]) for stroke in strokes],
}


@pytest.mark.parametrize("mess", MESSES)
@pytest.mark.parametrize("named", [True, False])
def test_messy_ink_is_named(db, samples, mess, named):
    """The writer taught twice, or one other writer did."""
    authors = sorted({sample.author for sample in samples})
    for sample in samples:
        if sample.author == authors[0]:
            db.add(*sample)
    asked = [sample for sample in samples if sample.author == authors[0 if named else 1]]
    answers = [db.recognize(ink(MESSES[mess](loosely(unit(one.ink)))), one.author) == one.label for one in asked]
    assert np.mean(answers) >= 0.85


@pytest.mark.parametrize("copy", [lambda strokes: strokes, lambda strokes: [np.round(3 * s + 7, 2) for s in strokes]])
@pytest.mark.parametrize("copies", [1, 20])
def test_copies_count_once(db, samples, copy, copies):
    taught = samples[:24:2]
    for sample in taught:
        db.add(*sample)
    before = [db.candidates(sample.ink, taught[0].author, 1)[0] for sample in samples[24:48]]
    with db:
        for sample in taught * copies:
            db.add(ink(copy(unit(sample.ink))), sample.label, sample.author)
    after = [db.candidates(sample.ink, taught[0].author, 1)[0] for sample in samples[24:48]]
    assert [one.label for one in after] == [one.label for one in before]
    assert [one.score for one in after] == pytest.approx([one.score for one in before], abs=0.1)


@pytest.mark.parametrize("author", ["ann", None])
@pytest.mark.parametrize("examples", [1, 3])
def test_direction_counts_only_where_labels_need_it(db, author, examples):
    for seed in range(examples):
        teach(db, author, circle=loosely(CIRCLE, seed), box=loosely(BOX, seed), zigzag=loosely(ZIGZAG, seed))
    for label, strokes in {"circle": CIRCLE, "box": BOX, "zigzag": ZIGZAG}.items():
        assert db.recognize(ink(backwards(strokes)), author) == label
    for seed in range(examples):
        teach(db, author, undo=backwards(loosely(CIRCLE, seed)))
    assert [db.recognize(ink([line]), author) for line in (TURN, TURN.conj())] == ["circle", "undo"]
    assert [db.recognize(ink([line * 1j]), author) for line in (TURN, TURN.conj())] == ["circle", "undo"]
    assert db.recognize(ink(backwards(ZIGZAG)), author) == "zigzag"


@pytest.mark.parametrize("turn", [1, 1j, 1 + 1j])
@pytest.mark.parametrize("others", [{}, {"circle": CIRCLE, "cross": CROSS}])
def test_a_plain_swipes_direction_always_counts(db, turn, others):
    teach(db, next=[SWIPE[0] * turn], **others)
    asked = [np.array([0, 0.3 - 0.01j, 1 + 0.03j]) * turn]
    assert (db.recognize(ink(asked)), db.recognize(ink(backwards(asked)))) == ("next", None)


def test_a_label_may_be_taught_both_ways(db):
    for seed in range(5):
        teach(db, level=loosely(SWIPE, seed))
    teach(db, level=backwards(SWIPE), circle=CIRCLE)
    assert db.recognize(ink(SWIPE)) == db.recognize(ink(backwards(SWIPE))) == "level"


@pytest.mark.parametrize("strokes", [BOX, CIRCLE, SWIPE])
def test_dashes_count_where_labels_differ_by_them(db, strokes):
    teach(db, solid=strokes, cross=CROSS)
    assert db.recognize(ink(dashed(loosely(strokes)))) == "solid"
    teach(db, dashed=dashed(strokes))
    assert [db.recognize(ink(one)) for one in (loosely(strokes), dashed(loosely(strokes)))] == ["solid", "dashed"]


def test_a_dot_that_belongs_stays(db):
    stem, bar = np.array([0, 0.02 + 1j]), np.array([-0.5, 0.5 + 0.01j])
    drawings = {
        "l": [stem],
        "i": [stem, np.array([-0.45j])],
        "minus": [bar],
        "divide": [bar, *np.array([[0.3j], [-0.3j]])],
    }
    teach(db, **drawings)
    assert {label: db.recognize(ink(loosely(strokes))) for label, strokes in drawings.items()} == {
        n: n for n in drawings
    }


def test_twin_labels_share_the_score_and_are_not_withheld(db):
    teach(db, zero=CIRCLE, oh=CIRCLE, ring=CIRCLE, degree=CIRCLE, box=BOX)
    assert db.recognize(ink(loosely(CIRCLE))) == "degree"
    assert [one.score for one in db.candidates(ink(loosely(CIRCLE)), k=4)] == pytest.approx([0.25] * 4, abs=0.03)


def test_hand_drawings_are_named_by_a_library_of_art_and_scribbles_are_not(db):
    with db:
        for name, figure in SYMBOLS.items():
            db.add(clean(figure), name)
    assert np.mean([db.recognize(sample.ink) is None for sample in collection(writers=2, each=1)]) <= 0.03
    rng = np.random.default_rng(0)
    assert np.mean([db.recognize(Ink([rng.uniform(0, 100, (2, 14))])) is None for _ in range(20)]) >= 0.85
