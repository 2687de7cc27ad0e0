"""Symbols, and pages made of them, for the tests of spotting and reading."""

import io

import numpy as np
from PIL import Image, ImageDraw

from sketchsql import Ink
from sketchsql.synthetic import SYMBOLS, Writer

# A framed grille of 41 strokes, as a library might have.
CROWDED = Ink(
    [[[0, 100, 100, 0, 0], [0, 0, 60, 60, 0]]] + [[[x, x + 3], [y, y + 20]] for x in range(8, 88, 4) for y in (6, 34)]
)


def drawn(names, writer=1):
    hand, rng = Writer(writer), np.random.default_rng(writer)
    return [hand.draw(SYMBOLS[name], rng, name) for name in names]


def moved(ink, x, y, size=100):
    """Its strokes, with the corner of their box at (x, y) and a longer side of `size`."""
    x0, y0, x1, y1 = ink.box
    scale = size / max(x1 - x0, y1 - y0)
    return [[(xs - x0) * scale + x, (ys - y0) * scale + y] for xs, ys, *_ in ink.split()]


def row_of(inks):
    """A page of the inks side by side, and the strokes of each."""
    strokes, symbols = [], []
    for number, ink in enumerate(inks):
        symbols.append(list(range(len(strokes), len(strokes) + len(ink))))
        strokes += moved(ink, 200 * number, 0)
    return Ink(strokes), symbols


def part(ink, strokes):
    return Ink([ink.strokes[n] for n in strokes])


def photograph(ink):
    """A JPEG of the ink on grey paper, with a pixel to each of its units."""
    picture, file = Image.new("L", (int(ink.box[2]) + 40, int(ink.box[3]) + 40), 215), io.BytesIO()
    for x, y, *_ in ink.split():
        ImageDraw.Draw(picture).line(list(zip(x, y, strict=True)), 40, 3, "curve")
    picture.save(file, "JPEG")
    return file.getvalue()
