"""The 'auto' recognizer over a file's labelled rows."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.index.targets import Point
from sketchsql.ink import Batch
from sketchsql.recognition import auto
from sketchsql.recognition.answer import Answer, Score
from sketchsql.recognition.auto import Descriptions, Examples, Opening
from sketchsql.store import inks, slim
from sketchsql.store.query import shape
from sketchsql.store.query.examples import Taught, labels, read, taught
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_NEIGHBOURS = (24, 192, 1536)  # asked of the index, until half of the first number have labels
_MOST_OPENINGS = 25_000  # that are kept, about 30 MB


def recognize(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Answer:
    [answer] = recognize_each(store, drawing, author, within)
    return answer


def recognize_each(store: Store, drawings: Batch, author: str | None, within: Ints | None) -> list[Answer]:
    queries = auto.describe(drawings)
    with store.snapshot() as snapshot:
        held = taught(snapshot, author, within)
        rest = None if held.whole else _Indexed(snapshot, held, within)
        return [auto.recognize(query, held.examples, held.own, rest) for query in queries]


def complete(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Iterator[Score]:
    [query] = auto.describe(drawing)
    with store.snapshot() as snapshot:
        held = taught(snapshot, author, within)
        return auto.complete(query, held.examples, held.own, partial(snapshot.cache(_Openings).of, snapshot))


class _Indexed(NamedTuple):
    """The examples of a large file, as its index finds them."""

    snapshot: Snapshot
    held: Taught
    within: Ints | None

    def nearest_label(self, query: Descriptions) -> str | None:
        return next(iter(labels(self.snapshot, self._nearest(query, 1)).values()), None)

    def near(self, query: Descriptions) -> tuple[Examples, Bools]:
        for count in _NEIGHBOURS:
            near = read(self.snapshot, self._nearest(query, count))
            if 2 * len(near) >= _NEIGHBOURS[0]:
                break
        examples = self.held.examples.nearest(query, self.held.own).joined(near)
        return examples, self.held.marks(self.snapshot, examples.ids)

    def _nearest(self, query: Descriptions, count: int) -> Ints:
        return shape.nearest(self.snapshot, Point(query.vectors), count, self.within, exact=False).ids


class _Openings(Cache):
    """How examples looked while they were being drawn. Each is worked out when a completion first needs it."""

    def reload(self, snapshot: Snapshot) -> None:
        self._known: dict[Opening, Floats] = {}

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        for sketch in changed.tolist():
            for backwards in (False, True):
                self._known.pop((sketch, backwards), None)

    def of(self, snapshot: Snapshot, openings: list[Opening]) -> list[Floats]:
        if len(self._known) > _MOST_OPENINGS:
            self.reload(snapshot)
        if missing := set(openings).difference(self._known):
            slim.require_ink(snapshot, snapshot.mark.state)
            ids = sorted({sketch for sketch, _ in missing})
            drawn = dict(zip(ids, inks.exactly(snapshot, np.array(ids)), strict=True))
            for sketch, backwards in missing:
                self._known[sketch, backwards] = auto.begun(drawn[sketch], backwards)
        return [self._known[opening] for opening in openings]
