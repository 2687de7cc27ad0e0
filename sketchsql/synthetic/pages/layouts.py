"""Where things go on a page. Words are made of the given `letters`, or of squiggles if there are none."""

from collections.abc import Sequence

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic.figures import Piece
from sketchsql.synthetic.pages.canvas import Canvas, Page
from sketchsql.synthetic.pages.lines import Lines
from sketchsql.synthetic.pages.writing import Pen

_LAST = 10_000  # strokes of delay, which put something after all the symbols


def diagram(symbols: Sequence[Ink], rng: np.random.Generator, letters: Sequence[Ink] = (), wired: bool = True) -> Page:
    """The symbols on a loose grid, joined by wires or arrows that touch them, with a few labels."""
    canvas = Canvas(rng)
    pen, flow = Pen(canvas, letters), complex(rng.choice([1, 1, 1, 1, 1j, -1j]))
    lines = Lines(canvas, pen, flow, arrows=rng.random() < 0.15, square=rng.random() < 0.8)
    rows, space = int(rng.integers(1, int(len(symbols) ** 0.5) + 2)), rng.lognormal(-0.2, 0.55)
    variety, busy = rng.choice([0.1, 0.2, 0.3, 0.45, 0.6]), rng.uniform(0.2, 2) * wired
    stubs, labels, delay = rng.choice([0, 0, 0.7, 2]) * wired, rng.choice([0, 0, 0.2, 0.6]), rng.choice([0, _LAST])
    sizes = rng.lognormal(0, variety, len(symbols)).clip(0.3, 3)
    pitch = max(sizes[n : n + rows].mean() for n in range(0, len(sizes), rows)) + rng.uniform(0.1, 1)
    for number in range(int(rng.integers(2, 5)) if wired and rng.random() < 0.25 else 0):
        start = -space - number * rng.uniform(0.3, 0.6) - 1j
        lines.bus(flow * start, flow * (start + 1j * rows * pitch))
    placed: list[Piece] = []
    centres: list[complex] = []
    ahead = np.zeros(rows)
    for number, (ink, size) in enumerate(zip(symbols, sizes, strict=True)):
        column, row = divmod(number, rows)
        centre = complex(ahead[row] + size / 2, row * pitch + rng.normal(0, 0.12))
        while any(abs(centre - other) < (size + theirs) * 0.55 for other, theirs in zip(centres, sizes, strict=False)):
            centre += 0.2
        ahead[row] = centre.real + size / 2 + max(0.15 if wired else 0.3, space * rng.lognormal(0, 0.5))
        centres.append(centre)
        placed.append(canvas.symbol(ink, flow * centre, size))
        if rng.random() < labels:
            height = rng.uniform(0.15, 0.45)
            beside = 1j * (canvas.boxes[-1][1].imag / 2 + height * rng.uniform(0.6, 1.1)) * rng.choice([-1, 1])
            pen.word(flow * centre + beside, height, int(rng.integers(1, 7)), centred=True)
        if wired and rng.random() < 0.85:
            lines.connect(placed[number - rows] if column else None, placed[-1], delay)
        for _ in range(rng.poisson(stubs)):
            lines.stub(placed[-1], size, delay)
        for _ in range(rng.poisson(busy)):
            earlier = placed[max(0, (column - 2) * rows) : column * rows + (row if rng.random() < 0.2 else 0)]
            lines.connect(earlier[rng.integers(len(earlier))] if earlier else None, placed[-1], delay)
        if wired and number >= len(symbols) - rows and rng.random() < 0.6:
            lines.stub(placed[-1], size, delay, onwards=True)
    return canvas.page()


def flowchart(symbols: Sequence[Ink], rng: np.random.Generator, letters: Sequence[Ink] = ()) -> Page:
    """The symbols, which should be hollow, with words inside and across them, joined by arrows that may have labels.

    Those that are about as tall as wide are now and then drawn small, with one letter or none.
    """
    canvas = Canvas(rng)
    pen, flow = Pen(canvas, letters), complex(rng.choice([1j, 1j, 1j, 1]))
    lines = Lines(canvas, pen, flow, arrows=rng.random() < 0.9, square=rng.random() < 0.8)
    across, space = int(rng.integers(1, len(symbols) // 3 + 2)), rng.uniform(0.25, 0.8)
    height, filled = rng.uniform(0.14, 0.4), rng.choice([0.3, 0.9, 1, 1])
    writing, arrows = rng.choice([0, 0, 0, -20, _LAST]), rng.choice([0, 0, _LAST / 2])
    placed: list[Piece] = []
    ahead = np.zeros(across)
    for number, ink in enumerate(symbols):
        x0, y0, x1, y1 = ink.box
        proportions = complex(x1 - x0, y1 - y0) / (max(x1 - x0, y1 - y0) or 1)
        small = min(proportions.real, proportions.imag) > 0.65 and rng.random() < 0.4
        size = (
            rng.uniform(0.25, 0.6)
            if small
            else min(2.6, rng.lognormal(-0.15, 0.2) / max(proportions.imag, 0.1) ** 0.75)
        )
        sides, lane = proportions * size, number % across
        depth = sides.imag if flow == 1j else sides.real
        centre = flow * complex(ahead[lane] + depth / 2, lane * (3.1 if flow == 1j else 1.9) + rng.normal(0, 0.1))
        ahead[lane] += depth + space * rng.uniform(0.7, 1.5)
        placed.append(canvas.symbol(ink, centre, size))
        if small and rng.random() < 0.4:
            pen.word(centre, size * 0.55, 1, centred=True, delay=writing)
        elif not small and rng.random() < filled:
            count = int(rng.integers(1, min(3, max(1, int(sides.imag / height / 1.5))) + 1))
            for line in np.arange(count) - (count - 1) / 2:
                wide = max(1, int(sides.real * rng.uniform(0.3, 1) / height / 0.75))
                middle = centre + complex(rng.normal(0, 0.06), rng.normal(0, 0.04) + line * height * 1.3)
                pen.word(middle, height * rng.uniform(0.85, 1.15), wide, centred=True, delay=writing)
        sources = [number - across] * (number >= across) + [number - 1] * (lane > 0 and rng.random() < 0.6)
        for source in sources + [int(rng.integers(number or 1))] * (number > 2 and rng.random() < 0.3):
            ends = (placed[source], placed[-1])[:: 1 if rng.random() < 0.85 else -1]
            if (point := lines.connect(ends[0], ends[1], arrows)) is not None and rng.random() < 0.3:
                pen.word(point + height * (0.5 - 0.8j), height, int(rng.integers(1, 4)), delay=writing)
    return canvas.page()


def notes(symbols: Sequence[Ink], rng: np.random.Generator, letters: Sequence[Ink] = (), words: int = 20) -> Page:
    """Lines of about that many words, with the symbols among them."""
    canvas = Canvas(rng)
    pen, height = Pen(canvas, letters), rng.uniform(0.15, 0.6)
    width, at = height * (10 + 4 * np.sqrt(words)), 0j
    waiting = iter(symbols)
    for is_symbol in rng.permutation(len(symbols) + words) < len(symbols):
        if at.real > width:
            at = 1j * (at.imag + max(1.3, 2 * height))
        if is_symbol:
            size = rng.uniform(0.8, 1.2)
            canvas.symbol(next(waiting), at + size / 2, size)
            at += size
        else:
            at = pen.word(at, height, int(rng.integers(1, 8)))
        at += height * rng.uniform(0.5, 1.1)
    return canvas.page()
