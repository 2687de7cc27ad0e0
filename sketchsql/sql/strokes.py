"""The user-modelling paper's steps, for inspection."""

from sketchsql.recognition import habit
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Table
from sketchsql.store.query.habits import classifier
from sketchsql.store.query.questions import Question, questions
from sketchsql.store.store import Store

_QUESTIONS = 10  # when k is not given


def _strokes(store: Store, ink: object, author: object) -> list[tuple[int, str, int, int, int, float]]:
    svm = classifier(store, arguments.author(author))
    [drawing] = habit.describe(arguments.batch(ink), svm)
    rows = enumerate(zip(drawing.steps.tolist(), drawing.margins.tolist(), strict=True))
    return [
        (stroke, habit.CLASSES[kind], direction, relation, sense - 1, margin)
        for stroke, ((kind, sense, direction, relation), margin) in rows
    ]


def _questions(store: Store, author: object, k: object) -> list[Question]:
    count = arguments.count(k)
    return questions(store, arguments.author(author), _QUESTIONS if count is None else count)


FUNCTIONS: list[Function] = [
    Table(
        "sketch_strokes",
        "ink author",
        "stroke INTEGER, class TEXT, direction INTEGER, relation INTEGER, sense INTEGER, margin REAL",
        _strokes,
    ),
    Table(
        "sketch_questions",
        "author k",
        "sketch_id INTEGER, stroke INTEGER, ink BLOB, guess TEXT, margin REAL",
        _questions,
    ),
]
