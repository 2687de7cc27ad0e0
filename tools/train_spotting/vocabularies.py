"""The symbols that training pages are made of: public drawings, and made-up outlines with fittings."""

import gzip
import json
from collections import defaultdict
from itertools import pairwise

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic import Writer, clean, vocabulary
from sketchsql.synthetic.figures import curve, ellipse, line, moved, normalised
from sketchsql.synthetic.pages.canvas import dense, fitted

DRAWINGS = 14  # of each class
HOLLOW = ("square", "circle", "triangle", "hexagon", "octagon", "cloud")  # Quick, Draw! classes that can hold words


def read(path):
    """Up to 25 drawings of each class in a file of {"word", "drawing"} lines."""
    classes = defaultdict(list)
    with gzip.open(path, "rt") as lines:
        for text in lines:
            drawings = classes[json.JSONDecoder().raw_decode(text.partition('"word":')[2].lstrip())[0]]
            if len(drawings) < 25:
                drawings.append(Ink([stroke[:2] for stroke in json.loads(text)["drawing"]]))
    return {word: drawings for word, drawings in classes.items() if len(drawings) >= DRAWINGS}


def outline(rng):
    """A closed figure of two to six sides, some of them bowed."""
    sides = int(rng.choice([2, 3, 3, 4, 4, 4, 4, 5, 6]))
    angles = (np.arange(sides) + rng.normal(0, rng.choice([0, 0.1]), sides) + rng.choice([0, 0.5, 0.25])) / sides
    corners = np.exp(2j * np.pi * angles)
    corners = corners + rng.choice([0, 0, 0.4, -0.4]) * corners.imag
    bows = (
        rng.choice([0, 0, 0, 0.3, 0.8, -0.25], sides) if sides > 2 else rng.choice([0.5, 1], 2) * [1, rng.integers(2)]
    )
    ends = zip(pairwise([*corners, corners[0]]), bows, strict=True)
    return [curve(a, (a + b) / 2 - 1j * bow * (b - a), b)[0] if bow else line(a, b)[0] for (a, b), bow in ends]


def fitting(figure, rng):
    """A small part on, beside or inside a figure."""
    points = np.concatenate([dense(piece, 9) for piece in figure])
    side = 1j ** rng.integers(4)
    at, opposite = (points[((points / way).real - 0.5 * abs((points / way).imag)).argmax()] for way in (side, -side))
    size = rng.uniform(0.06, 0.16)
    return [
        ellipse(at + side * size, size),
        moved([figure[rng.integers(len(figure))]], side * size * 1.2, rng.uniform(0.7, 1.1)),
        line(at - 3j * side * size, at + 3j * side * size),
        line(at, at + side * size * (2 + 1j), at + side * size * (2 - 1j), at),
        moved(outline(rng), points.mean(), size * 1.3),
        line(-side * 0.3, side * 0.3),
        line(at, at + side * size * 4) + line(opposite, opposite - side * size * 4),
    ][rng.integers(7)]


def family(rng):
    """Figures that are hard to tell apart: a few outlines, each bare and with fittings."""
    figures = []
    for _ in range(rng.integers(2, 5)):
        body = normalised(stretched(outline(rng), rng.lognormal(0, 0.2)))
        fittings = [fitting(body, rng) for _ in range(2)]
        options = [body, body + fittings[0], body + fittings[1], body + fittings[0] + fittings[1]]
        figures += [options[n] for n in rng.permutation(4)[: rng.integers(1, 4)]]
    return figures


def stretched(figure, width):
    return [piece.real * width + 1j * piece.imag for piece in figure]


def drawn(figure, rng):
    """By many hands, and last exactly, as a library has it."""
    return [*(Writer(int(rng.integers(2**40))).draw(figure, rng) for _ in range(DRAWINGS)), clean(figure)]


def hollow(doodles, rng):
    """The drawings of one class of wide, empty shapes."""
    if rng.random() < 0.55:
        return drawn(stretched(outline(rng), rng.choice([1, 1.5, 2, 2.5, 3])), rng)
    inks, width = doodles[rng.choice(HOLLOW, p=[0.3, 0.4, 0.1, 0.1, 0.05, 0.05])], rng.choice([1, 1, 2, 3])
    turn = np.exp(0.25j * np.pi * rng.choice([0, 0, 1]))
    return [as_ink(stretched(moved(fitted(ink, 0, 1), 0, turn), width)) for ink in inks]


def crowded(doodles, rng):
    """One drawing of very many strokes, as a library's items may be: dashed, hatched, or several doodles in one."""
    words = list(doodles)
    parts = [doodles[words[n]][0] for n in rng.integers(len(words), size=rng.integers(1, 5))]
    strokes = [s for ink in parts for s in fitted(ink, complex(*rng.normal(0, 0.2, 2)), rng.uniform(0.5, 1))]
    if rng.random() < 0.5:
        strokes += list(dense(np.concatenate(normalised(outline(rng))) * 1.4, 3 * 20).reshape(-1, 3)[:, :2])
    else:
        slope = np.exp(1j * rng.uniform(0, np.pi))
        strokes += [slope * np.array([x - 0.4j, x + 0.4j]) for x in np.linspace(-0.4, 0.4, rng.integers(8, 30))]
    return as_ink(strokes)


def engineering(rng):
    """The package's own symbols."""
    return [drawn(figure, rng) for figure in vocabulary(75).values()]


def redrawn(ink, rng, mess, turn=1, stretch=0.16):
    """The drawing in a less careful hand: warped, with strokes that miss their place, break or are gone over."""
    strokes, waves = [], rng.normal(0, 2.2, 4).view(complex)
    sway, phases = rng.normal(0, 0.035 * mess, 4).view(complex), rng.uniform(0, 7, 2)
    width, slant, tilt = rng.normal(0, [stretch * mess, 0.06 * mess, 0.05 * mess])
    for stroke in fitted(ink, 0, 1):
        middle, noise = stroke.mean(), rng.normal(0, mess, 4).view(complex)
        stroke = middle + (stroke - middle) * (1 + noise[0].real * 0.07 + noise[0].imag * 0.03j) + noise[1] * 0.02
        stroke = stroke + np.sin((stroke[:, None] * waves).real + phases) @ sway
        stroke = ((stroke.real + slant * stroke.imag) * np.exp(width) + 1j * stroke.imag) * np.exp(1j * tilt) * turn
        if len(stroke) > 3 and rng.random() < 0.12 * mess:  # a hook, as a pen leaves where it lands or lifts
            hook = complex(*rng.normal(0, 0.05, 2))
            stroke = np.append(stroke, stroke[-1] + hook) if rng.random() < 0.6 else np.append(stroke[0] + hook, stroke)
        luck, cut = rng.random() / (mess + 1e-9), int(len(stroke) * rng.uniform(0.25, 0.75))
        if luck < 0.05 and len(stroke) > 8:
            strokes += [stroke[: cut + 1], stroke[cut:] + noise[1] * 0.01]
        elif luck < 0.07 and len(stroke) > 8:
            strokes += [stroke, stroke[cut : cut + len(stroke) // 3] + noise[1] * 0.015]
        else:
            strokes.append(stroke)
    return as_ink(strokes)


def as_ink(strokes):
    return Ink([[stroke.real, stroke.imag] for stroke in strokes])
