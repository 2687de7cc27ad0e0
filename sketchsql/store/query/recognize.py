"""The 'auto' recognizer over a file's labelled rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.ink import Batch
from sketchsql.recognition.auto import Examples, Looks, Verdict, gather, prefixes, shortlist
from sketchsql.store import inks
from sketchsql.store.query import habits, shape
from sketchsql.store.query.examples import Held, HeldWithin, read
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_CLOSE_CALL = 20  # the author's habits are consulted unless the best label's odds are this many times the next
_KNOWN = 2.0  # the least odds that a drawing is of some taught label, for it to be named
_NEIGHBOURS = (24, 192, 1536)  # asked of the index, until half of the first number have labels
_MOST_STAGED = 4096  # examples whose beginnings are kept, about 25 MB


class Answer(NamedTuple):
    known: bool  # whether the drawing is like something taught
    scores: Iterator[tuple[str, float]]  # every label, best first


def recognize(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Answer:
    query = Looks.of(drawing)
    with store.snapshot() as snapshot:
        held = _held(snapshot, author, within)
        near = [one.examples.nearest(query) for one in held]
        examples = near[0].joined(*near[1:], *([] if held[0].whole else [_neighbours(snapshot, query, author, within)]))
        if not len(examples.ids):
            return Answer(False, iter([]))
        examples = shortlist(examples, examples.embeddings @ query.embeddings[0])
        verdict = Verdict(gather(query, examples))
        if examples.own.any() and verdict.lead() < _CLOSE_CALL:
            verdict.add_habit(habits.among(snapshot, examples.ids[examples.own], drawing, author))
    odds = verdict.odds.tolist()
    return Answer(sum(odds) >= _KNOWN and max(odds) >= 1, _ranked(verdict.scores(), held[0].examples, query))


def complete(store: Store, drawing: Batch, author: str | None, within: Ints | None) -> Iterator[tuple[str, float]]:
    query = Looks.of(drawing)
    with store.snapshot() as snapshot:
        everyone, *own = (one.examples for one in _held(snapshot, author, within))
        if not len(everyone.ids):
            return iter([])
        examples = prefixes.likely(query, everyone.joined(*own))
        stages = snapshot.cache(_Stages).of(snapshot, examples.ids)
    return _ranked(prefixes.scores(query, examples, stages), everyone, query)


def _held(snapshot: Snapshot, author: str | None, within: Ints | None) -> list[Held] | list[HeldWithin]:
    """The examples of everyone, and then those of the author."""
    if within is not None:
        return [snapshot.cache(HeldWithin, within.tobytes(), author)]
    return [snapshot.cache(Held, whose) for whose in dict.fromkeys([None, author])]


def _neighbours(snapshot: Snapshot, query: Looks, author: str | None, within: Ints | None) -> Examples:
    for count in _NEIGHBOURS:
        ids = shape.nearest(snapshot, Point(query.embeddings[0]), count, within, exact=False).ids
        examples = read(snapshot, ids, author)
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


class _Stages(Cache):
    """How examples looked while they were being drawn. Each is worked out when a completion first needs it."""

    def reload(self, snapshot: Snapshot) -> None:
        self._known: dict[int, Looks] = {}

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        for sketch in changed.tolist():
            self._known.pop(sketch, None)

    def of(self, snapshot: Snapshot, ids: Ints) -> Looks:
        if len(self._known) > _MOST_STAGED:
            self.reload(snapshot)
        known, count = self._known, len(prefixes.SHARES)
        for rows in inks.read(snapshot, np.array([sketch for sketch in ids.tolist() if sketch not in known])):
            if rows.errors:
                raise DamageError("a sketch has vectors but no valid ink")
            looks = Looks.of(prefixes.beginnings(rows.batch))
            for row, sketch in enumerate(rows.ids):
                known[sketch] = looks.part(slice(row * count, (row + 1) * count))
        return Looks(*map(np.concatenate, zip(*(known[sketch] for sketch in ids.tolist()), strict=True)))
