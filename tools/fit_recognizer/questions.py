"""Questions to fit on: the evidence that the graphs gather in made-up files, with the right answers."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import torch

from sketchsql.graphs import Graph
from sketchsql.ink import Batch
from sketchsql.recognition.auto import Descriptions, Opening, stages
from sketchsql.recognition.auto.completion import opened
from tools.fit_recognizer.evidence import Evidence
from tools.fit_recognizer.lessons import UNRELATED, File
from tools.fit_recognizer.shortlist import EACH
from tools.fit_recognizer.weigher import Questions

Question = tuple[np.ndarray | float, ...]  # the fields of Evidence, then `right` and `weight`

# What a drawing of no taught label counts for, where the author taught nothing. There a loose right answer is hard to
# tell from a stranger, and people mostly look for what the library has.
_STRANGER_AMONG_OTHERS = 0.3


def finished(graph: Graph, files: Iterable[File]) -> Iterator[Question]:
    """A drawing whose label is taught but missed the shortlist is left out: it is no stranger, and has no answer."""
    for file in files:
        numbers = {name: number for number, name in enumerate(file.examples.names)}
        for row, answer in enumerate(file.answers):
            inputs = file.examples.inputs(file.queries.take(row), file.own)
            *fields, shortlist = graph.run([*Evidence._fields, "shortlist"], **inputs)
            evidence = Evidence(*fields)
            right = (shortlist == numbers.get(answer, -1)).repeat(EACH) * evidence.present
            if answer not in numbers:
                yield *evidence, right, 1.0 if file.own.any() or answer == UNRELATED else _STRANGER_AMONG_OTHERS
            elif (right > evidence.opposed).any():
                yield *evidence, right, 1.0


def unfinished(graph: Graph, drawings: list[Batch], file: File) -> Iterator[Question]:
    @cache
    def staged(opening: Opening) -> Descriptions:
        sketch, backwards = opening
        return stages(drawings[sketch], backwards)

    for row, answer in enumerate(file.answers):
        rows, inputs = opened(file.queries.take(row), file.examples, file.own, lambda some: [*map(staged, some)])
        evidence = Evidence(*graph.run([*Evidence._fields], **inputs))
        right = (file.examples.labels[rows] == answer) * evidence.present
        if right.any():
            yield *evidence, right, 1.0


def stacked(questions: Iterable[Question]) -> Questions:
    *evidence, right, weight = (torch.from_numpy(np.array(column)) for column in zip(*questions, strict=True))
    return Questions(Evidence(*evidence), right, weight.float())
