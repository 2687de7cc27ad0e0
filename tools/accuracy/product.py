"""sketchsql's answers, through its public interface, as percentages of errors or mean average precisions."""

from collections.abc import Iterable

import numpy as np

import sketchsql
from sketchsql import Database, Ink
from sketchsql.evaluation.retrieval import feedback_rankings, precisions
from tests.inks import begun
from tools.accuracy import changes
from tools.accuracy.episodes import Episode, Row

_UNFINISHED = 0.6  # of a drawing's points
_MESSY_TESTS = 50  # in each episode
_RATED_QUERIES = 60


def database(rows: list[Row], *, teach: bool = True) -> Database:
    """The rows, with their positions as ids, and with their labels only if they are to teach."""
    db = sketchsql.connect(":memory:")
    with db:
        values = [(i, row.ink.to_blob(), row.label if teach else None, row.author) for i, row in enumerate(rows)]
        db.executemany("INSERT INTO sketches (id, ink, label, author) VALUES (?, ?, ?, ?)", values)
    return db


def percent(wrong: Iterable[bool]) -> float:
    return 100 * float(np.mean(list(wrong)))


def asked(episodes: Iterable[Episode]) -> Iterable[tuple[Database, Row]]:
    for taught, tests in episodes:
        db = database(taught)
        yield from ((db, test) for test in tests)


def wrong(episodes: Iterable[Episode], top: int = 1) -> float:
    """The right label is not among the first `top` candidates."""
    return percent(
        test.label not in [one.label for one in db.candidates(test.ink, test.author, top)]
        for db, test in asked(episodes)
    )


def unfinished(episodes: Iterable[Episode]) -> float:
    """It is not among the first three for the drawing's first part."""
    return percent(
        test.label not in [one.label for one in db.complete(begun(test.ink, _UNFINISHED), test.author, 3)]
        for db, test in asked(episodes)
    )


def refusals(episodes: list[Episode]) -> tuple[float, float]:
    """With every other label taught: NULL for a drawing of those, and a label for one of the rest."""
    known = set(sorted({row.label for episode in episodes for row in episode.taught})[::2])
    halves = (Episode([row for row in taught if row.label in known], tests) for taught, tests in episodes)
    answers = [(test.label in known, db.recognize(test.ink, test.author) is None) for db, test in asked(halves)]
    return percent(null for taught, null in answers if taught), percent(
        not null for taught, null in answers if not taught
    )


def missed(episodes: Iterable[Episode]) -> list[float]:
    """For each mess, `recognize` gives NULL or a wrong label."""
    rng, misses = np.random.default_rng(0), {name: [] for name in changes.MESSES}
    for taught, tests in episodes:
        db, tests = database(taught), tests[:_MESSY_TESTS]
        for name, change in changes.MESSES.items():
            inks = changes.changed([test.ink for test in tests], change, rng)
            misses[name] += [db.recognize(ink) != test.label for ink, test in zip(inks, tests, strict=True)]
    return [percent(each) for each in misses.values()]


def library(rows: list[Row]) -> tuple[float, float, float]:
    """A wrong first candidate; nothing right in a search's first ten; and NULL though the first candidate is right."""
    art, queries = [row for row in rows if "svg" in row.fields], [row for row in rows if "right" in row.fields]
    db = database(art)
    named = [row for row in queries if db.candidates(row.ink, row.author, 1)[0].label in row.fields["right"]]
    return (
        100 - 100 * len(named) / len(queries),
        percent(all(art[hit.id].label not in row.fields["right"] for hit in db.search(row.ink, 10)) for row in queries),
        percent(db.recognize(row.ink, row.author) is None for row in named),
    )


def search(episode: Episode, method: str, inks: list[Ink] | None = None) -> float:
    """The whole gallery is ranked for each query, or for these `inks` in their place."""
    db, labels = database(episode.taught, teach=False), np.array([row.label for row in episode.taught])
    sql, scores = "SELECT id FROM sketch_search(?, ?, ?) ORDER BY rank", []
    for query, ink in zip(episode.tests, inks or [row.ink for row in episode.tests], strict=True):
        hits = labels[[key for (key,) in db.execute(sql, (ink.to_blob(), len(labels), method))]] == query.label
        scores += [precisions(hits).mean()] if hits.any() else []
    return float(np.mean(scores))


def feedback(episode: Episode) -> list[float]:
    """Over the sketches that were never rated, before and after three rounds of ratings."""
    db, scores = database(episode.taught, teach=False), []
    for query in episode.tests[:_RATED_QUERIES]:
        relevant = np.array([row.label == query.label for row in episode.taught])
        sql = "INSERT INTO sketch_queries (ink, k) VALUES (?, ?) RETURNING id"
        (before, *_, after), rated = feedback_rankings(db, db.execute(sql, (query.ink, len(relevant))).get, relevant)
        if (relevant & ~rated).any():
            scores.append([precisions(relevant[ids[~rated[ids]]]).mean() for ids in (before, after)])
    return np.mean(scores, axis=0).tolist()
