"""Recognition."""

from collections.abc import Iterator
from itertools import islice

from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Scalar, Table
from sketchsql.store.habits import Habits
from sketchsql.store.store import Store
from sketchsql.store.teaching import Answer, Teaching

METHODS = ("auto", "habit", "habit-exact")
_CANDIDATE = "label TEXT, rank INTEGER, score REAL"

Candidate = tuple[str, int, float]


def _answer(store: Store, ink: object, author: object, method: object) -> Answer:
    chosen, drawing, who = arguments.choice(method, METHODS), arguments.batch(ink), arguments.author(author)
    if chosen == "auto":
        return store.part(Teaching).recognize(drawing, who)
    scores = store.part(Habits).scores(drawing, who, exact=chosen == "habit-exact")
    ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))
    return Answer(bool(ranked) and ranked[0][1] > 0, iter(ranked))


def _rows(scores: Iterator[tuple[str, float]], k: object) -> Iterator[Candidate]:
    return ((label, rank, score) for rank, (label, score) in enumerate(islice(scores, arguments.count(k)), 1))


def _candidates(store: Store, ink: object, author: object, k: object, method: object) -> Iterator[Candidate]:
    return _rows(_answer(store, ink, author, method).scores, k)


def _complete(store: Store, ink: object, author: object, k: object) -> Iterator[Candidate]:
    return _rows(store.part(Teaching).complete(arguments.batch(ink), arguments.author(author)), k)


def _recognize(store: Store, ink: object, author: object = None, method: object = None) -> str | None:
    answer = _answer(store, ink, author, method)
    return next(answer.scores)[0] if answer.known else None


FUNCTIONS: list[Function] = [
    Scalar("recognize", "ink author method", _recognize, reads=True),
    Table("sketch_candidates", "ink author k method", _CANDIDATE, _candidates),
    Table("sketch_complete", "ink author k", _CANDIDATE, _complete),
]
