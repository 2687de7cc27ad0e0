"""A finished drawing's labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sketchsql.arrays import Bools
from sketchsql.graphs import Graph
from sketchsql.recognition.answer import Answer, Score, best_first
from sketchsql.recognition.auto.descriptions import Descriptions
from sketchsql.recognition.auto.examples import Examples

RECOGNIZE = Graph(Path(__file__).with_name("recognize.onnx"))


def recognize(query: Descriptions, examples: Examples, own: Bools, everyone: Examples) -> Answer:
    """For one drawing. A score is the probability of its label, and what they lack of 1 is that of no taught label.

    `everyone` has an example of every label. It is `examples` itself, unless those are only the nearest.
    """
    if not len(examples):
        return Answer(False, iter([]))
    shortlist, scores, known = RECOGNIZE.run(["shortlist", "scores", "known"], **examples.inputs(query, own))
    shortlisted = zip([examples.names[number] for number in shortlist.tolist()], scores.tolist(), strict=True)
    return Answer(bool(known), ranked(dict(shortlisted), query, everyone))


def ranked(shortlisted: dict[str, float], query: Descriptions, examples: Examples) -> Iterator[Score]:
    """The shortlisted labels; then, only if they are read, the others by shape alone, with lower scores."""
    yield from best_first(shortlisted.items())
    least = max(0.0, min(*shortlisted.values(), 1 - sum(shortlisted.values())))
    order = np.argsort(examples.descriptions.vectors @ -query.vectors, kind="stable")
    others = [label for label in dict.fromkeys(examples.labels[order].tolist()) if label not in shortlisted]
    for place, label in enumerate(others, 1):
        yield label, least / (place * (place + 1))  # these shares sum to less than 1
