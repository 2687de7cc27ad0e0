"""The 'auto' recognizer over a file's labelled rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.ink import Batch
from sketchsql.recognition.auto import Examples, Looks, Verdict, gather, prefixes, shortlist
from sketchsql.store import habits, inks, shape_search, shelves
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store

_CLOSE_CALL = 20  # the author's habits are consulted unless the best label's odds are this many times the next
_KNOWN = 2.0  # the least odds that a drawing is of some taught label, for it to be named
_NEIGHBOURS = (24, 192, 1536)  # asked of the index, until half of the first number have labels
_MOST_HELD = 100_000  # examples on all shelves, about 55 MB
_MOST_STAGED = 4096  # examples whose beginnings are kept, about 25 MB


class Answer(NamedTuple):
    known: bool  # whether the drawing is like something taught
    scores: Iterator[tuple[str, float]]  # every label, best first


class Teaching:
    """Get it with `store.part(Teaching)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shelves: dict[str | None, shelves.Shelf] = {}

    def recognize(self, drawing: Batch, author: str | None) -> Answer:
        store, query = self._store, Looks.of(drawing)
        with store.snapshot():
            held = self._held(author)
            near = [shelf.examples.nearest(query) for shelf in held]
            examples = near[0].joined(*near[1:], *([] if held[0].whole else [self._neighbours(query, author)]))
            if not len(examples.ids):
                return Answer(False, iter([]))
            examples = shortlist(examples, examples.embeddings @ query.embeddings[0])
            verdict = Verdict(gather(query, examples))
            if examples.own.any() and verdict.lead() < _CLOSE_CALL:
                verdict.add_habit(habits.among(store, examples.ids[examples.own], drawing, author))
        odds = verdict.odds.tolist()
        return Answer(sum(odds) >= _KNOWN and max(odds) >= 1, _ranked(verdict.scores(), held[0].examples, query))

    def complete(self, drawing: Batch, author: str | None) -> Iterator[tuple[str, float]]:
        store, query = self._store, Looks.of(drawing)
        with store.snapshot():
            everyone, *own = (shelf.examples for shelf in self._held(author))
            if not len(everyone.ids):
                return iter([])
            examples = prefixes.likely(query, everyone.joined(*own))
            stages = store.part(_Stages).of(examples.ids)
        return _ranked(prefixes.scores(query, examples, stages), everyone, query)

    def _held(self, author: str | None) -> list[shelves.Shelf]:
        """Everyone's shelf, and the author's."""
        whose = dict.fromkeys([None, author])
        for one in whose:
            shelf = self._shelves.get(one) or shelves.Shelf(self._store, one)
            shelf.refresh()
            if one not in self._shelves:
                if sum(len(other.examples.ids) + 100 for other in self._shelves.values()) > _MOST_HELD:
                    self._shelves = {None: self._shelves[None]}
                self._shelves[one] = shelf
        return [self._shelves[one] for one in whose]

    def _neighbours(self, query: Looks, author: str | None) -> Examples:
        for count in _NEIGHBOURS:
            ids = shape_search.nearest(self._store, Point(query.embeddings[0]), count, None, exact=False).ids
            examples = shelves.read(self._store, ids, author)
            if 2 * len(examples.ids) >= _NEIGHBOURS[0]:
                break
        return examples


def _ranked(scores: dict[str, float], everyone: Examples, query: Looks) -> Iterator[tuple[str, float]]:
    """The shortlisted labels; then, only if they are read, the others by shape alone, with lower scores."""
    yield from sorted(scores.items(), key=lambda item: (-item[1], item[0]))
    least = max(0.0, min(*scores.values(), 1 - sum(scores.values())))
    order = (everyone.embeddings @ -query.embeddings[0]).argsort(kind="stable")
    others = [label for label in dict.fromkeys(everyone.labels[order].tolist()) if label not in scores]
    for place, label in enumerate(others, 1):
        yield label, least / (place * (place + 1))  # these shares sum to less than 1


class _Stages(Mirror):
    """How examples looked while they were being drawn. Each is worked out when a completion first needs it."""

    def reload(self) -> None:
        self._known: dict[int, Looks] = {}

    def update(self, changed: Ints) -> None:
        for sketch in changed.tolist():
            self._known.pop(sketch, None)

    def of(self, ids: Ints) -> Looks:
        self.refresh()
        if len(self._known) > _MOST_STAGED:
            self.reload()
        known, count = self._known, len(prefixes.SHARES)
        for rows in inks.read(self.store, np.array([sketch for sketch in ids.tolist() if sketch not in known])):
            if rows.errors:
                raise DamageError("a sketch has vectors but no valid ink")
            looks = Looks.of(prefixes.beginnings(Batch.of(rows.inks)))
            for row, sketch in enumerate(rows.ids):
                known[sketch] = looks.part(slice(row * count, (row + 1) * count))
        return Looks(*map(np.concatenate, zip(*(known[sketch] for sketch in ids.tolist()), strict=True)))
