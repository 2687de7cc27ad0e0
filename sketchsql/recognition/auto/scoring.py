"""A finished drawing's labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from sketchsql.arrays import Bools
from sketchsql.graphs import Graph
from sketchsql.recognition.answer import Answer, Score, best_first
from sketchsql.recognition.auto.descriptions import Descriptions
from sketchsql.recognition.auto.examples import Examples

RECOGNIZE = Graph(Path(__file__).with_name("recognize.onnx"), optimize=False)

_LIKELY = 0.5  # a score at which a sample's answer is as good as the whole file's, if the file's nearest row agrees


class Rest(Protocol):
    """All the examples of a file that is too large to hold."""

    def nearest_label(self, query: Descriptions) -> str | None:
        """That of the row nearest by shape, if it has one."""

    def near(self, query: Descriptions) -> tuple[Examples, Bools]:
        """The nearest examples, and which of them are the author's."""


def recognize(query: Descriptions, examples: Examples, own: Bools, rest: Rest | None = None) -> Answer:
    """For one drawing. A score is the probability of its label, and what they lack of 1 is that of no taught label.

    With `rest`, the `examples` are only a sample, which has every label.
    """
    if not len(examples):
        return Answer(False, iter([]))
    known, shortlisted = _shortlisted(query, examples, own)
    best, score = next(iter(shortlisted.items()))
    if rest and not (score > _LIKELY and rest.nearest_label(query) == best):
        known, shortlisted = _shortlisted(query, *rest.near(query))
    return Answer(known, ranked(shortlisted, query, examples))


def _shortlisted(query: Descriptions, examples: Examples, own: Bools) -> tuple[bool, dict[str, float]]:
    shortlist, scores, known = RECOGNIZE.run(["shortlist", "scores", "known"], **examples.inputs(query, own))
    return bool(known), dict(zip([examples.names[n] for n in shortlist.tolist()], scores.tolist(), strict=True))


def ranked(shortlisted: dict[str, float], query: Descriptions, examples: Examples) -> Iterator[Score]:
    """The shortlisted labels; then, only if they are read, the others by shape alone, with lower scores."""
    yield from best_first(shortlisted.items())
    least = max(0.0, min(*shortlisted.values(), 1 - sum(shortlisted.values())))
    distances = np.full(len(examples.names), np.inf, np.float32)
    np.minimum.at(distances, examples.numbers, examples.descriptions.vectors @ -query.vectors)
    labels = (examples.names[number] for number in distances.argsort(kind="stable").tolist())
    for place, label in enumerate((label for label in labels if label not in shortlisted), 1):
        yield label, least / (place * (place + 1))  # these shares sum to less than 1
