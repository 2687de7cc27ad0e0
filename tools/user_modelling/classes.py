"""The 14 stroke classes: a picture of them, and the shipped classifier on real ink."""

import gzip
import json

from sketchsql.ink import Batch, Ink
from sketchsql.recognition.habit import CLASSES, describe
from sketchsql.sheet import contact_sheet
from tools.user_modelling.strokes import strokes

SHAPES = {"circle": "ellipse", "oval": "ellipse", "triangle": "triangle"} | dict.fromkeys(
    ("square", "rectangle", "diamond"), "box"
)


def picture():
    """An SVG picture of one generated stroke of each class."""
    batch, _ = strokes(len(CLASSES), 3, (0.5, 0.5))
    paths = batch.points.reshape(len(CLASSES), -1)
    paths[CLASSES.index("dot")] = 0  # the sheet would enlarge it to a whole cell
    cells = [(Ink([[path.real, path.imag]]), name) for path, name in zip(paths, CLASSES, strict=True)]
    return contact_sheet([cells[:7], cells[7:]])


def on_plain_shapes(path):
    """How many of the file's one-stroke plain shapes get their class."""
    with gzip.open(path, "rt") as lines:
        rows = [row for row in map(json.loads, lines) if row["word"] in SHAPES and len(row["drawing"]) == 1]
    drawings = describe(Batch.of([Ink(row["drawing"]) for row in rows]))
    right = sum(CLASSES[found.steps[0, 0]] == SHAPES[row["word"]] for row, found in zip(rows, drawings, strict=True))
    return f"{right:,} of {len(rows):,} strokes ({right / len(rows):.1%})"
