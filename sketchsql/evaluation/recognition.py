"""Recognition by cross-validation: hold some sketches out, teach the rest, and ask for their labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import apsw

from sketchsql.evaluation.samples import Row, scratch

METHODS = ("auto", "habit", "habit-exact")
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


def recognition_scores(rows: Sequence[Row], tests: int) -> list[RecognitionScore]:
    """About `tests` of the rows, which are in random order, are recognized for each kind of writer and each method."""
    answers: dict[tuple[str, str], list[tuple[str, list[str], bool]]] = defaultdict(list)
    for writers, folds in _splits(rows):
        for held_out in folds:
            taught = [row for key, row in enumerate(rows) if key not in held_out]
            labels = {row.label for row in taught}
            fair = [rows[key] for key in sorted(held_out) if rows[key].label in labels]
            if not fair:
                continue
            with scratch(taught) as db:
                with db:
                    values = [(row.label, key) for key, row in enumerate(taught)]
                    db.executemany("UPDATE sketches SET label = ? WHERE id = ?", values)
                for row in fair[: max(1, tests // len(folds))]:
                    for method in METHODS:
                        answers[writers, method].append((row.label, *_ask(db, row, method)))
    return [
        RecognitionScore(
            writers,
            method,
            tests=len(found),
            top1=sum(label in best[:1] for label, best, _ in found) / len(found),
            top3=sum(label in best for label, best, _ in found) / len(found),
            withheld=sum(withheld for _, _, withheld in found) / len(found),
            confusion=[
                (*pair, count)
                for pair, count in Counter((label, next(iter(best), None)) for label, best, _ in found).most_common()
            ],
        )
        for (writers, method), found in answers.items()
    ]


def _splits(rows: Sequence[Row]) -> Iterator[tuple[str, list[set[int]]]]:
    """The positions to hold out in each fold: every author's sketches spread evenly, and then whole authors."""
    order = sorted(range(len(rows)), key=lambda key: (rows[key].label, rows[key].author or ""))
    yield "known", [set(order[fold::FOLDS]) for fold in range(FOLDS)]
    authors = list(dict.fromkeys(row.author for row in rows if row.author is not None))
    if len(authors) > 1:
        groups = [set(authors[fold::FOLDS]) for fold in range(min(FOLDS, len(authors)))]
        yield "new", [{key for key, row in enumerate(rows) if row.author in group} for group in groups]


def _ask(db: apsw.Connection, row: Row, method: str) -> tuple[list[str], bool]:
    """The best three labels, and whether `recognize` withholds its answer."""
    arguments = (row.ink.to_blob(), row.author, method)
    best = db.execute("SELECT label FROM sketch_candidates(?, ?, 3, ?) ORDER BY rank", arguments)
    return [label for (label,) in best], db.execute("SELECT recognize(?, ?, ?)", arguments).get is None
