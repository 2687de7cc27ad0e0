"""Vocabularies of any size, and labelled collections drawn from them."""

import random
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.synthetic.figures import Figure, arc, arrow, ellipse, line, polygon, rectangle, regular, wave
from sketchsql.synthetic.symbols import SYMBOLS
from sketchsql.synthetic.writer import Writer

# Further classes are a frame, a mark inside it and fittings outside. Each frame touches ±4 and ±4j.
_FRAMES = {
    "circle": ellipse(0, 4),
    "box": rectangle(-4 - 4j, 4 + 4j),
    "diamond": regular(0, 4, 4),
    "hexagon": polygon(-4, -2.2 - 4j, 2.2 - 4j, 4, 2.2 + 4j, -2.2 + 4j),
    "arch": arc(0, 4, 180, 360) + line(4, 4 + 4j, -4 + 4j, -4),
    "house": polygon(-4j, 4 - 1j, 4 + 4j, -4 + 4j, -4 - 1j),
}
_MARKS = {
    "plus": line(-2, 2) + line(-2j, 2j),
    "equals": line(-2 - 0.8j, 2 - 0.8j) + line(-2 + 0.8j, 2 + 0.8j),
    "ring": ellipse(0, 1.6),
    "triangle": regular(0, 2.2, 3, -90),
    "wave": wave(-2.3, 2.3, 1.1),
    "arrow": arrow(-2.2, 2.2, 1.6),
    "zed": line(-1.4 - 1.4j, 1.4 - 1.4j, -1.4 + 1.4j, 1.4 + 1.4j),
    "cup": arc(-0.8j, 1.8, 0, 180, 2.4),
}
_FITTINGS = {
    "leads": line(-7, -4) + line(4, 7),
    "stand": line(4j, 7j) + line(-2.5 + 7j, 2.5 + 7j),
    "loop": ellipse(-5.3j, 1.3),
    "outlet": arrow(4, 8.5, 1.6),
}


class Sample(NamedTuple):
    """One drawing, in the order of the columns of `sketches`."""

    ink: Ink
    label: str
    author: str


def vocabulary(count: int, seed: int = 0) -> dict[str, Figure]:
    """`count` distinct symbols, up to 247: `SYMBOLS`, then composed ones with names like 'box-wave-leads'."""
    names = list(product(_FRAMES, _MARKS, _FITTINGS))
    if not 1 <= count <= len(SYMBOLS) + len(names):
        raise SketchError(f"a vocabulary has from 1 to {len(SYMBOLS) + len(names)} symbols, not {count}")
    random.Random(seed).shuffle(names)
    composed = {f"{a}-{b}-{c}": _FRAMES[a] + _MARKS[b] + _FITTINGS[c] for a, b, c in names}
    return dict(list((SYMBOLS | composed).items())[:count])


def collection(
    symbols: Mapping[str, Figure] = SYMBOLS, writers: int = 10, each: int = 2, seed: int = 0
) -> Iterator[Sample]:
    """Every symbol, `each` times, by each writer. The defaults give the 1,100 sketches of the paper's experiment.

    >>> next(collection())[1:]
    ('hex-nut', 'writer-01')
    """
    for number in range(1, writers + 1):
        rng = np.random.default_rng([seed, number])
        writer = Writer(int(rng.integers(2**62)))
        for label, figure in symbols.items():
            for _ in range(each):
                yield Sample(writer.draw(figure, rng, label), label, f"writer-{number:02}")
