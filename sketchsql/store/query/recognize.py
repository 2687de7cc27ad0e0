"""The 'auto' recognizer over a file's labelled rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.ink import Batch
from sketchsql.recognition import auto
from sketchsql.recognition.answer import Answer, Score
from sketchsql.recognition.auto import Descriptions, Examples, Opening
from sketchsql.store import inks, slim
from sketchsql.store.query import shape
from sketchsql.store.query.examples import Taught, read, taught
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_NEIGHBOURS = (24, 192, 1536)  # asked of the index, until half of the first number have labels
_MOST_STAGED = 8192  # openings whose stages are kept, about 30 MB


def recognize(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Answer:
    [answer] = recognize_each(store, drawing, author, within)
    return answer


def recognize_each(store: Store, drawings: Batch, author: str | None, within: Ints | None) -> list[Answer]:
    queries = auto.describe(drawings)
    with store.snapshot() as snapshot:
        held = taught(snapshot, author, within)
        return [auto.recognize(query, *_examples(snapshot, held, query, within), held.examples) for query in queries]


def complete(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Iterator[Score]:
    [query] = auto.describe(drawing)
    with store.snapshot() as snapshot:
        held = taught(snapshot, author, within)
        return auto.complete(query, held.examples, held.own, partial(snapshot.cache(_Stages).of, snapshot))


def _examples(snapshot: Snapshot, held: Taught, query: Descriptions, within: Ints | None) -> tuple[Examples, Bools]:
    """What a query is compared with, and which of those are the author's. In a large file, the index adds to them."""
    if held.whole:
        return held.examples, held.own
    for count in _NEIGHBOURS:
        near = read(snapshot, shape.nearest(snapshot, Point(query.vectors), count, within, exact=False).ids)
        if 2 * len(near) >= _NEIGHBOURS[0]:
            break
    examples = held.examples.nearest(query, held.own).joined(near)
    return examples, held.marks(snapshot, examples.ids)


class _Stages(Cache):
    """How examples looked while they were being drawn. Each is worked out when a completion first needs it."""

    def reload(self, snapshot: Snapshot) -> None:
        self._known: dict[Opening, Descriptions] = {}

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        for sketch in changed.tolist():
            for backwards in (False, True):
                self._known.pop((sketch, backwards), None)

    def of(self, snapshot: Snapshot, openings: list[Opening]) -> list[Descriptions]:
        if len(self._known) > _MOST_STAGED:
            self.reload(snapshot)
        if missing := set(openings).difference(self._known):
            slim.require_ink(snapshot, snapshot.mark.state)
            found = inks.read(snapshot, np.array([sketch for sketch, _ in missing]))
            drawn = {sketch: ink for rows in found for sketch, ink in zip(rows.ids, rows.inks, strict=True)}
            for sketch, backwards in missing:
                if sketch not in drawn:
                    raise DamageError("a sketch has vectors but no valid ink")
                self._known[sketch, backwards] = auto.stages(Batch.of([drawn[sketch]]), backwards)
        return [self._known[opening] for opening in openings]
