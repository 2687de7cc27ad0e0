"""Episodes that teach one clean figure a class, as a symbol library would, and test on hand-drawn ink."""

import random

from sketchsql.synthetic import SYMBOLS, Figure, Sample, clean, collection
from sketchsql.synthetic.figures import arc, curve, ellipse, line, polygon
from tools.accuracy.episodes import Episode, Line, pick

_AND = line(5 + 5j, 5j, -5j, 5 - 5j) + arc(5, 5, -90, 90)
_BACK = curve(5j, 4, -5j)
_OR = _BACK + curve(-5j, 8 - 5j, 11) + curve(11, 8 + 5j, 5j)

# The textbook shapes, without leads, as the gates set has them.
GATES = {
    "AND": _AND,
    "NAND": _AND + ellipse(11.2, 1.2),
    "OR": _OR,
    "NOR": _OR + ellipse(12.2, 1.2),
    "XOR": _OR + [piece - 2 for piece in _BACK],
    "NOT": polygon(5j, -5j, 9) + ellipse(10.2, 1.2),
}


def _episode(figures: dict[str, Figure], tests: list[Sample]) -> Episode:
    examples = [Sample(clean(figure), label, "library") for label, figure in figures.items()]
    return Episode(examples, tests, {"clean": list(range(len(examples)))})


def symbols() -> Episode:
    return _episode(SYMBOLS, random.Random(0).sample(list(collection(each=1)), 150))


def gates(lines: list[Line]) -> Episode:
    return _episode(GATES, pick(lines, 300, random.Random(0)))
