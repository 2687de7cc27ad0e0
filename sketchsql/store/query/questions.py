"""The paper's Query(INS): the strokes whose class an author's classifier most needs to be told."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.ink import Ink
from sketchsql.recognition import habit
from sketchsql.store import inks, slim
from sketchsql.store.classifiers import Author, Classifiers
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.store import Store


class Question(NamedTuple):
    sketch_id: int
    stroke: int
    ink: bytes
    guess: str
    margin: float


def questions(store: Store, author: Author, k: int) -> list[Question]:
    """The k strokes of the author's sketches that lie nearest to a hyperplane, if they lie within `MARGIN`."""
    with store.snapshot() as snapshot:
        if snapshot.mark.state.slim:
            raise slim.lacking("habits")
        return heapq.nsmallest(k, _doubtful(snapshot, author), key=lambda question: question.margin)


def _doubtful(snapshot: Snapshot, author: Author) -> Iterator[Question]:
    classifiers = snapshot.cache(Classifiers)
    seen = {ink.to_blob() for ink, _ in classifiers.answers(author)}
    for rows in inks.read(snapshot, snapshot.ids("SELECT id FROM main.sketches WHERE author IS ?", author)):
        drawings = habit.describe(rows.batch, classifiers.get(snapshot, author)) if rows.ids else []
        for sketch, ink, drawing in zip(rows.ids, rows.inks, drawings, strict=True):
            near = np.flatnonzero(drawing.margins < habit.MARGIN).tolist()
            strokes = ink.strokes if near else []
            for number in near:
                blob = Ink([[strokes[number].x, strokes[number].y]]).to_blob()
                if blob not in seen:
                    seen.add(blob)
                    guess = habit.CLASSES[drawing.steps[number, 0]]
                    yield Question(sketch, number, blob, guess, float(drawing.margins[number]))
