"""The vector depends on a drawing's shape, and on nothing else."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, batch_of, drawings, even

from sketchsql import Ink, shape
from sketchsql.ink import Batch
from sketchsql.limits import MAX_POINTS, MAX_STROKES
from sketchsql.synthetic import SYMBOLS, Writer, clean, collection
from sketchsql.synthetic.figures import arc, ellipse, line, polygon, rectangle

GOLDEN = Path(__file__).with_name("golden.json")
ROUNDING = 0.05  # the distance by which the network's bytes may part two drawings that differ in their last digits


def embed(*inks):
    return shape.embed(Batch.of(inks))


def strokes_of(ink):
    """Complex strokes of size 1 about 0."""
    batch = Batch.of([ink])
    return np.split(batch.points, batch.lengths.cumsum()[:-1])


def test_the_vectors_are_those_of_this_version():
    """After training, `python -m tools.train.golden` writes the file again."""
    golden = json.loads(GOLDEN.read_text())
    assert shape.version() == golden["version"]
    for case in golden["cases"]:
        assert embed(Ink(case["ink"]))[0] == pytest.approx(case["vector"], abs=1e-5), case["name"]


@given(st.lists(st.one_of(drawings, st.sampled_from(list(ODD.values()))), min_size=1, max_size=6))
def test_any_ink_gives_a_unit_vector_that_its_batch_does_not_sway(batch):
    inks = [Ink(drawing) for drawing in batch]
    vectors = embed(*inks)
    assert (vectors.dtype, vectors.shape) == (np.float32, (len(inks), shape.DIMENSIONS))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors.tolist() == [embed(ink)[0].tolist() for ink in inks]


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e-3, 0), (1, 5e3 - 2e3j), (300, 1e12j), (1e90, 0)])
def test_place_and_size_do_not_count(samples, scale, shift):
    figures = [strokes_of(sample.ink) for sample in samples[:24]]
    moved = shape.embed(batch_of(*([stroke * scale + shift for stroke in strokes] for strokes in figures)))
    assert np.linalg.norm(moved - shape.embed(batch_of(*figures)), axis=1).max() < ROUNDING


def test_drawing_from_the_other_end_changes_nothing(samples):
    figures = [strokes_of(sample.ink) for sample in samples[:24]]
    backwards = shape.embed(batch_of(*([stroke[::-1] for stroke in strokes[::-1]] for strokes in figures)))
    assert np.linalg.norm(backwards - shape.embed(batch_of(*figures)), axis=1).max() < ROUNDING


def shuffled_pieces(strokes, rng):
    pieces = [s[i : i + 11] for s in (even(s, 0.01) for s in strokes) for i in range(0, len(s) - 1, 10)]
    return [pieces[i] for i in rng.permutation(len(pieces))]


MESSES = {
    "as drawn": lambda strokes, rng: strokes,
    "shuffled": lambda strokes, rng: [strokes[i] for i in rng.permutation(len(strokes))],
    "gone over again": lambda strokes, rng: strokes + [s[::-1] + complex(*rng.normal(0, 0.012, 2)) for s in strokes],
    "partly gone over": lambda strokes, rng: [*strokes, strokes[0] + 0.01, strokes[0] - 0.01j],
    "tilted left": lambda strokes, rng: [s * np.exp(-1j * np.radians(25)) for s in strokes],
    "tilted right": lambda strokes, rng: [s * np.exp(1j * np.radians(25)) for s in strokes],
    "on a coarse grid": lambda strokes, rng: [np.round(s * 32) for s in strokes],
    "with few points": lambda strokes, rng: [np.append(s[::3], s[-1]) for s in strokes],
    "with a tap beside it": lambda strokes, rng: [*strokes, [1.1 * np.exp(7j * rng.random())]],
    "in shuffled pieces": shuffled_pieces,
}


@pytest.mark.parametrize("mess", MESSES)
def test_messy_drawings_find_their_clean_art(mess):
    rng, drawn = np.random.default_rng(0), list(collection(writers=3, each=1))
    vectors = shape.embed(batch_of(*(MESSES[mess](strokes_of(sample.ink), rng) for sample in drawn)))
    nearest = (vectors @ embed(*map(clean, SYMBOLS.values())).T).argmax(axis=1)
    assert np.mean([list(SYMBOLS)[i] == sample.label for i, sample in zip(nearest, drawn, strict=True)]) > 0.9


def test_slant_and_proportions_count():
    outlines = [
        rectangle(0, 1 + 1j),
        rectangle(0, 2 + 1j),
        polygon(0.45, 2.45, 2 + 1j, 1j),
        ellipse(0, 1),
        line(-1 - 1j, 1 - 1j) + arc(1, 1, -90, 90) + line(1 + 1j, -1 + 1j) + arc(-1, 1, 90, 270),
    ]
    rng, art = np.random.default_rng(0), embed(*map(clean, outlines))
    for number, outline in enumerate(outlines):
        drawn = embed(*(Writer(seed).draw(outline, rng) for seed in range(30)))
        assert np.mean((drawn @ art.T).argmax(axis=1) == number) >= 0.8


def test_the_threshold_is_the_usual_distance_between_unlike_symbols():
    vectors = embed(*map(clean, SYMBOLS.values()))
    assert np.median(np.linalg.norm(vectors[1:] - vectors[:-1], axis=1)) == pytest.approx(shape.THRESHOLD, abs=0.15)


def test_the_largest_ink_is_embedded():
    circle = np.exp(2j * np.pi * np.linspace(0, 1, MAX_POINTS))
    time = np.full(MAX_POINTS, np.nan)
    pieces = Batch(circle, time, np.full(MAX_STROKES, MAX_POINTS // MAX_STROKES), np.array([MAX_STROKES]))
    assert np.linalg.norm(shape.embed(pieces) - shape.embed(batch_of([circle[::1000]]))) < ROUNDING
