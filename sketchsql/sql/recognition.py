"""Recognition."""

from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Scalar, Table
from sketchsql.store import habits
from sketchsql.store.store import Store
from sketchsql.store.teaching import Teaching

METHODS = ("auto", "habit", "habit-exact")
_CANDIDATE = "label TEXT, rank INTEGER, score REAL"


def _candidates(store: Store, ink: object, author: object, k: object, method: object) -> list[tuple[str, int, float]]:
    chosen, drawing, who = arguments.choice(method, METHODS), arguments.batch(ink), arguments.author(author)
    if chosen == "auto":
        scores = store.part(Teaching).scores(drawing)
    else:
        with store.snapshot():
            scores = store.part(habits.Habits).scores(drawing, who, exact=chosen == "habit-exact")
    ranked = sorted(scores, key=lambda label: (-scores[label], label))[: arguments.count(k)]
    return [(label, rank, scores[label]) for rank, label in enumerate(ranked, 1)]


def _complete(store: Store, ink: object, author: object, k: object) -> list[tuple[str, int, float]]:
    return _candidates(store, ink, author, k, None)


def _recognize(store: Store, ink: object, author: object = None, method: object = None) -> str | None:
    return next((label for label, _, score in _candidates(store, ink, author, 1, method) if score > 0.5), None)


FUNCTIONS: list[Function] = [
    Scalar("recognize", "ink author method", _recognize, reads=True),
    Table("sketch_candidates", "ink author k method", _CANDIDATE, _candidates),
    Table("sketch_complete", "ink author k", _CANDIDATE, _complete),
]
