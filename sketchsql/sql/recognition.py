"""Recognition."""

from collections.abc import Iterator
from itertools import islice

from sketchsql.recognition.answer import METHODS, Answer, Score
from sketchsql.results import Candidate
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Scalar, Table
from sketchsql.store.query import habits
from sketchsql.store.query import recognize as auto
from sketchsql.store.store import Store

_CANDIDATE = "label TEXT, rank INTEGER, score REAL"


def _answer(store: Store, ink: object, author: object, method: object, within: object) -> Answer:
    chosen, drawing, who = arguments.choice(method, METHODS), arguments.batch(ink), arguments.author(author)
    if chosen == "auto":
        return auto.recognize(store, drawing, who, arguments.ids(within))
    return habits.recognize(store, drawing, who, chosen == "habit-exact", arguments.ids(within))


def _rows(scores: Iterator[Score], k: object) -> Iterator[Candidate]:
    return (Candidate(label, rank, score) for rank, (label, score) in enumerate(islice(scores, arguments.count(k)), 1))


def candidates(
    store: Store, ink: object, author: object, k: object, method: object, within: object
) -> Iterator[Candidate]:
    return _rows(_answer(store, ink, author, method, within).scores, k)


def complete(store: Store, ink: object, author: object, k: object, within: object) -> Iterator[Candidate]:
    return _rows(auto.complete(store, arguments.batch(ink), arguments.author(author), arguments.ids(within)), k)


def recognize(
    store: Store, ink: object, author: object = None, method: object = None, within: object = None
) -> str | None:
    answer = _answer(store, ink, author, method, within)
    return next(answer.scores)[0] if answer.known else None


FUNCTIONS: list[Function] = [
    Scalar("recognize", "ink author method within", recognize, reads=True),
    Table("sketch_candidates", "ink author k method within", _CANDIDATE, candidates),
    Table("sketch_complete", "ink author k within", _CANDIDATE, complete),
]
