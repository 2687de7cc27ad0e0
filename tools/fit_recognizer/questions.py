"""Questions to fit on: the evidence that the graphs gather in made-up files, with the right answers."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import starmap

import numpy as np
import torch

from sketchsql.graphs import Graph
from sketchsql.ink import Ink
from sketchsql.recognition.auto import Descriptions, begun
from sketchsql.recognition.auto.completion import opened
from tools.fit_recognizer.completion import STAGES
from tools.fit_recognizer.evidence import Evidence
from tools.fit_recognizer.lessons import File
from tools.fit_recognizer.shortlist import EACH
from tools.fit_recognizer.weigher import Questions

Question = tuple[np.ndarray | float, ...]  # the fields of Evidence, then `right` and `weight`
Glimpse = tuple[np.ndarray, np.intp]  # its facts, and its label's place on the shortlist

# What a drawing of no taught label counts for in the fit, beside one of a taught label. These set how readily NULL is
# given. Among other people's examples a loose right answer looks like a near miss, and is the likelier of the two.
_UNRELATED, _NEAR_MISS_OF_OWN, _NEAR_MISS_OF_OTHERS = 6.0, 3.0, 0.55


def finished(
    graph: Graph, files: Iterable[File], unrelated: Descriptions, rng: np.random.Generator
) -> Iterator[tuple[Question, Glimpse]]:
    """Each file is asked its own queries, and one of the `unrelated` drawings.

    A drawing whose label is taught but missed the shortlist is left out: it is no stranger, and has no answer.
    """
    for file in files:
        numbers = {name: number for number, name in enumerate(file.examples.names)}
        for row, label in enumerate(file.asked.labels):
            evidence, shortlist, glimpse = _gathered(graph, file, file.asked.descriptions.take(row))
            right = (shortlist == numbers.get(label, -1)).repeat(EACH) * evidence.present
            if label not in numbers:
                yield (*evidence, right, _NEAR_MISS_OF_OWN if file.own.any() else _NEAR_MISS_OF_OTHERS), glimpse
            elif (right > evidence.opposed).any():
                yield (*evidence, right, 1.0), glimpse
        evidence, _, glimpse = _gathered(graph, file, unrelated.take(rng.integers(len(unrelated.vectors))))
        yield (*evidence, 0 * evidence.present, _UNRELATED), glimpse


def _gathered(graph: Graph, file: File, query: Descriptions) -> tuple[Evidence, np.ndarray, Glimpse]:
    outputs = [*Evidence._fields, "shortlist", "glimpsed", "glimpse"]
    *fields, shortlist, label, facts = graph.run(outputs, **file.examples.inputs(query, file.own))
    return Evidence(*fields), shortlist, (facts, np.argmax(shortlist == label))


def unfinished(graph: Graph, file: File, inks: list[Ink]) -> Iterator[Question]:
    embedded = cache(lambda sketch, backwards: begun(inks[sketch], backwards))
    for row, label in enumerate(file.asked.labels):
        query = file.asked.descriptions.take(row)
        rows, inputs = opened(query, file.examples, file.own, lambda some: [*starmap(embedded, some)])
        evidence = Evidence(*graph.run([*Evidence._fields], **inputs))
        right = (file.examples.labels[rows] == label).repeat(len(STAGES)) * evidence.present
        if right.any():
            yield *evidence, right, 1.0


def stacked(questions: Iterable[Question]) -> Questions:
    *evidence, right, weight = (torch.from_numpy(np.array(column)) for column in zip(*questions, strict=True))
    return Questions(Evidence(*evidence), right, weight.float())
