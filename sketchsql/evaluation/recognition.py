"""Recognition by cross-validation: hold some sketches out, teach the rest, and ask for their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import apsw

from sketchsql.evaluation.samples import Row, scratch
from sketchsql.recognition.answer import METHODS

FOLDS = 4


@dataclass(frozen=True)
class RecognitionScore:
    """One method's figures, as shares of the sketches tested."""

    writers: str  # 'known': their other sketches were taught; 'new': none was
    method: str
    tests: int
    top1: float  # the right label came first
    top3: float
    withheld: float  # `recognize` gave NULL, though the label had been taught
    confusion: list[tuple[str, str | None, int]]  # label, first candidate, count; the most frequent first


class _Answer(NamedTuple):
    label: str
    best: list[str]  # up to three candidates
    withheld: bool


def recognition_scores(rows: Sequence[Row], tests: int) -> list[RecognitionScore]:
    """About `tests` of the rows, which are in random order, are recognized for each kind of writer and each method."""
    answers: dict[tuple[str, str], list[_Answer]] = defaultdict(list)
    with scratch(rows) as db:
        for writers, folds in _splits(rows):
            for held_out in folds:
                labels = [None if key in held_out else row.label for key, row in enumerate(rows)]
                with db:
                    db.executemany(
                        "UPDATE main.sketches SET label = ?2 WHERE id = ?1 AND label IS NOT ?2", enumerate(labels)
                    )
                taught = set(labels)
                fair = [rows[key] for key in sorted(held_out) if rows[key].label in taught]
                for method in METHODS:
                    for row in fair[: max(1, tests // len(folds))]:
                        answers[writers, method].append(_ask(db, row, method))
    return [_score(writers, method, found) for (writers, method), found in answers.items()]


def _score(writers: str, method: str, answers: list[_Answer]) -> RecognitionScore:
    pairs = Counter((answer.label, answer.best[0] if answer.best else None) for answer in answers)
    return RecognitionScore(
        writers,
        method,
        tests=len(answers),
        top1=fmean(answer.label in answer.best[:1] for answer in answers),
        top3=fmean(answer.label in answer.best for answer in answers),
        withheld=fmean(answer.withheld for answer in answers),
        confusion=[(*pair, count) for pair, count in pairs.most_common()],
    )


def _splits(rows: Sequence[Row]) -> Iterator[tuple[str, list[set[int]]]]:
    """The positions to hold out in each fold: every author's sketches spread evenly, and then whole authors."""
    order = sorted(range(len(rows)), key=lambda key: (rows[key].label, rows[key].author or ""))
    yield "known", [set(order[fold::FOLDS]) for fold in range(FOLDS)]
    authors = list(dict.fromkeys(row.author for row in rows if row.author is not None))
    if len(authors) > 1:
        groups = [set(authors[fold::FOLDS]) for fold in range(min(FOLDS, len(authors)))]
        yield "new", [{key for key, row in enumerate(rows) if row.author in group} for group in groups]


def _ask(db: apsw.Connection, row: Row, method: str) -> _Answer:
    arguments = (row.ink.to_blob(), row.author, method)
    best = [
        label for (label,) in db.execute("SELECT label FROM sketch_candidates(?, ?, 3, ?) ORDER BY rank", arguments)
    ]
    return _Answer(row.label, best, db.execute("SELECT recognize(?, ?, ?)", arguments).get is None)
