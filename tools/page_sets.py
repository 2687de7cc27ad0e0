"""Pages whose symbols are known, with other drawings of those symbols to teach and ask with."""

import gzip
import io
import json
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sketchsql.formats import read_one
from sketchsql.ink import Ink
from sketchsql.synthetic import collection
from sketchsql.synthetic.pages import Page, diagram, flowchart

QUERIES = 20  # drawings of each label that are asked about
SYMBOLS = 7  # on a generated page
SEED = 1  # the networks were fitted to other writers
PIXELS = 90  # along a usual symbol in a photograph
# The shape that each symbol of a flowchart is made from, its width over its height, and its slant.
BOXES = {
    "process": ("rectangle", 2.5, 0),
    "data": ("square", 2.3, 0.5),
    "decision": ("diamond", 1.8, 0),
    "terminator": ("oval", 2.4, 0),
    "connection": ("circle", 1, 0),
}


class Task(NamedTuple):
    pages: list[Page]
    words: list[list[str]]  # of each page's symbols
    examples: dict[str, list[Ink]]  # by other writers


def rows_of(path):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def part(ink, strokes):
    every = ink.strokes
    return Ink([every[n] for n in strokes])


def real(path, rng):
    rows = rows_of(path)
    writers = sorted({row["writer"] for row in rows})
    stored = {writers[n] for n in rng.permutation(len(writers))[: len(writers) // 2]}
    task = Task([], [], defaultdict(list))
    for row in rows:
        ink = Ink([stroke[:2] for stroke in row["drawing"]])
        if row["writer"] in stored:
            task.pages.append(Page(ink, [symbol["strokes"] for symbol in row["symbols"]], [], []))
            task.words.append([symbol["word"] for symbol in row["symbols"]])
        else:
            for symbol in row["symbols"]:
                task.examples[symbol["word"]].append(part(ink, symbol["strokes"]))
    examples = {word: [inks[n] for n in rng.permutation(len(inks))] for word, inks in sorted(task.examples.items())}
    return task._replace(examples=examples)


def generated(drawings, layout, pages, kept, rng):
    """Pages of `drawings`, {word: inks}, of which the first `kept` of each word are on no page."""
    words = rng.choice(list(drawings), (pages, SYMBOLS)).tolist()
    made = [layout([drawings[w][rng.integers(kept, len(drawings[w]))] for w in some], rng) for some in words]
    return Task(made, words, {word: inks[:kept] for word, inks in drawings.items()})


def synthetic(rng, pages=150):
    drawings = defaultdict(list)
    for ink, word, _ in collection(writers=22, each=1, seed=SEED):
        drawings[word].append(ink)
    return generated(drawings, diagram, pages, 3, rng)


def flowcharts(path, rng):
    def fitted(drawing, width, slant):
        ink, wide = Ink(drawing), width * rng.lognormal(0, 0.12)
        x0, y0, x1, y1 = ink.box
        return Ink([[x / (x1 - x0) * wide - slant * y / (y1 - y0), y / (y1 - y0)] for x, y, *_ in ink.split()])

    rows = rows_of(path)
    rows = [rows[n] for n in rng.permutation(len(rows))]
    drawings = {
        word: [fitted(row["drawing"], *shape) for row in rows if row["word"] == source]
        for word, (source, *shape) in BOXES.items()
    }
    return generated(drawings, flowchart, 60, QUERIES, rng)


def photographed(page):
    """The page scaled to pixels, and what the package traces from a picture of it."""
    boxes = np.array([part(page.ink, strokes).box for strokes in page.symbols] or [page.ink.box])
    scale = PIXELS / np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1))
    x0, y0, *_ = page.ink.box
    ink = Ink([[(x - x0) * scale + 20, (y - y0) * scale + 20] for x, y, *_ in page.ink.split()])
    picture, file = Image.new("L", (int(ink.box[2]) + 20, int(ink.box[3]) + 20), 220), io.BytesIO()
    for x, y, *_ in ink.split():
        ImageDraw.Draw(picture).line([*zip(x, y, strict=True), (x[-1] + 1, y[-1])], 50, 3, "curve")
    picture.save(file, "JPEG")
    return page._replace(ink=ink), Ink(read_one(file.getvalue()).strokes)
