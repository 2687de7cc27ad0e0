from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.sheet import contact_sheet
from sketchsql.synthetic import SYMBOLS, Writer, clean, collection, vocabulary
from sketchsql.synthetic.figures import ellipse, line, rectangle

SVG = "{http://www.w3.org/2000/svg}"


def outline(ink):
    """Points spread along the strokes, scaled so that the box is the unit square."""
    x0, y0, x1, y1 = ink.box
    paths = [(s.x - x0) / (x1 - x0) + 1j * (s.y - y0) / (y1 - y0) for s in ink.strokes]
    return np.concatenate([np.interp(np.linspace(0, len(p) - 1, 60), np.arange(len(p)), p) for p in paths])


def test_the_default_collection_has_the_size_of_the_papers():
    samples = list(collection())
    assert len(SYMBOLS) == 55
    assert len({sample.ink for sample in samples}) == 1100
    expected = {(label, f"writer-{number:02}"): 2 for label in SYMBOLS for number in range(1, 11)}
    assert Counter((sample.label, sample.author) for sample in samples) == expected


def test_the_seed_fixes_a_collection():
    first, again, other = (list(collection(vocabulary(3), 2, 1, seed)) for seed in (1, 1, 2))
    assert first == again
    assert not {sample.ink for sample in first} & {sample.ink for sample in other}


def test_a_vocabulary_starts_with_the_symbols_and_never_repeats_a_figure():
    symbols = vocabulary(247)
    assert list(symbols)[:55] == list(SYMBOLS)
    assert list(symbols)[:150] == list(vocabulary(150))
    assert len({clean(figure) for figure in symbols.values()}) == 247


@pytest.mark.parametrize("count", [0, 248])
def test_a_vocabulary_of_an_impossible_size_is_refused(count):
    with pytest.raises(SketchError, match="from 1 to 247"):
        vocabulary(count)


def test_a_clean_figure_is_exact_and_has_no_time():
    assert clean(rectangle(0, 2 + 1j)).to_json() == "[[[0,200,200,0,0],[50,50,150,150,50]]]"


@given(st.integers(0, 10**6), st.sampled_from(list(SYMBOLS)))
def test_a_drawing_follows_its_figure_and_time_runs_forward(seed, name):
    ink = Writer(seed).draw(SYMBOLS[name], np.random.default_rng(seed), name)
    gaps = np.abs(outline(ink)[:, None] - outline(clean(SYMBOLS[name])))
    assert gaps.min(axis=0).mean() < 0.15
    assert gaps.min(axis=1).mean() < 0.15
    assert (np.diff(ink.channels[2]) > 0).all()


def test_the_pen_slows_at_a_corner():
    rng = np.random.default_rng(0)
    drawings = [Writer(seed).draw(line(0, 1, 1 + 1j), rng) for seed in range(20)]
    speeds = [np.hypot(*np.diff(ink.channels[:2])) for ink in drawings if len(ink) == 1]
    assert np.median([speed[len(speed) // 2] / speed.max() for speed in speeds]) < 0.3


def test_a_writer_keeps_a_habit_that_others_do_not_share():
    def plans(seed):
        writer, rng = Writer(seed), np.random.default_rng(0)
        inks = [writer.draw(SYMBOLS["diode"], rng, "diode") for _ in range(20)]
        return Counter((len(ink), ink.channels[0, 0] > ink.channels[0].mean()) for ink in inks)

    habits = [plans(seed).most_common(1)[0] for seed in range(10)]
    assert np.mean([count for _, count in habits]) > 14
    assert len({plan for plan, _ in habits}) > 3


def test_writers_go_round_a_circle_both_ways():
    rng = np.random.default_rng(0)
    strokes = [Writer(seed).draw(ellipse(0, 1), rng).strokes[0] for seed in range(20)]
    assert {np.sign(np.trapezoid(stroke.y - stroke.y.mean(), stroke.x)) for stroke in strokes} == {-1, 1}


@pytest.mark.parametrize("name", ODD)
def test_odd_figures_can_be_drawn(name):
    figure = [stroke.x + 1j * stroke.y for stroke in Ink(ODD[name]).strokes]
    assert 1 <= len(Writer(0).draw(figure, np.random.default_rng(0))) <= len(figure)
    assert 1 <= len(clean(figure)) <= len(figure)


def test_an_empty_figure_is_refused():
    with pytest.raises(SketchError, match="at least one piece"):
        clean([])


def test_a_contact_sheet_shows_every_ink():
    sheet = ElementTree.fromstring(contact_sheet([[(Ink(ink), name) for name, ink in ODD.items()], []]))
    assert len(list(sheet.iter(f"{SVG}path"))) == len(ODD)
    assert [text.text for text in sheet.iter(f"{SVG}text")] == list(ODD)


def test_captions_stay_text():
    sheet = ElementTree.fromstring(contact_sheet([[(Ink(ODD["level"]), "<b>&</b>\x00\n" + "w" * 99)]]))
    assert [text.text for text in sheet.iter(f"{SVG}text")] == ["<b>&</b> ", "w" * 19 + "…"]
