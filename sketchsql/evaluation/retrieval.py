"""The retrieval paper's experiment: search, rate the results by their labels, and search again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import apsw
import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.evaluation.samples import Row, scratch

METHODS = ("shape", "topology")
ROUNDS = 3  # of feedback, as in the paper
SHOWN = 20  # new results rated in each round
CUTOFFS = (1, 5, 10)  # the k of precision at k
RECALLS = np.arange(21) / 20  # where a precision-recall curve is sampled


@dataclass(frozen=True)
class SearchScore:
    """One method's mean figures on one kind of collection, after some rounds of feedback."""

    collection: str  # 'pooled' or 'single-user'
    method: str
    rounds: int
    queries: int
    map: float  # rated sketches count, as in the paper
    map_unrated: float | None  # over sketches rated in no round; None if the rounds found every relevant one
    precision_at: dict[int, float]
    curve: list[float]  # precision at each of RECALLS


def precisions(hits: Bools) -> Floats:
    """precision = |relevant ∩ candidates| / |candidates| at each relevant result. Their mean is average precision.

    >>> precisions(np.array([True, False, False, True])).tolist()
    [1.0, 0.5]
    """
    ranks = np.flatnonzero(hits) + 1
    return np.arange(1, len(ranks) + 1) / ranks


def precision_recall(hits: Bools) -> Floats:
    """At each of RECALLS, the best precision at that recall or above; recall = |relevant ∩ candidates| / |relevant|."""
    best = np.maximum.accumulate(precisions(hits)[::-1])[::-1]
    return best[np.searchsorted(np.arange(1, len(best) + 1) / len(best), RECALLS)]


def feedback_rankings(
    db: apsw.Connection, query: int, relevant: Bools, own: int | None = None
) -> tuple[list[Ints], Bools]:
    """A stored query's results before feedback and after each round, as ids without `own`; and which ids were rated.

    `relevant` (sketches,) says by id which ones a user would accept. The paper's user marks every relevant result in
    view, old or new, so each round repeats the earlier ratings: the latest finds alone would drag the query away.
    """

    def ranking() -> Ints:
        found = db.execute("SELECT id FROM sketch_results WHERE query_id = ? ORDER BY rank", (query,))
        return np.array([key for (key,) in found if key != own])

    rate = "INSERT INTO sketch_ratings(query_id, round, sketch_id, relevant) VALUES (?, ?, ?, ?)"
    rankings, rated = [ranking()], np.zeros(len(relevant), bool)
    for number in range(1, ROUNDS + 1):
        rated[rankings[-1][~rated[rankings[-1]]][:SHOWN]] = True
        with db:
            db.executemany(rate, [(query, number, key, int(relevant[key])) for key in np.flatnonzero(rated).tolist()])
        rankings.append(ranking())
    return rankings, rated


def search_scores(name: str, collections: Sequence[Sequence[Row]], queries: int) -> list[SearchScore]:
    """Each collection, which is in random order, is searched with its own sketches: about `queries` in all."""
    ask = "INSERT INTO sketch_queries(sketch_id, k, method) VALUES (?, ?, ?) RETURNING id"
    askable = [(rows, keys) for rows in collections if (keys := _askable(rows))]
    trials: dict[tuple[str, int], list[tuple[Bools, Bools]]] = {}
    for rows, keys in askable:
        labels = np.unique([row.label for row in rows], return_inverse=True)[1]
        with scratch(rows) as db:
            for key in keys[: max(1, queries // len(askable))]:
                relevant = labels == labels[key]
                for method in METHODS:
                    query = db.execute(ask, (key, len(rows), method)).get
                    rankings, rated = feedback_rankings(db, query, relevant, key)
                    for rounds, ids in enumerate(rankings):
                        trials.setdefault((method, rounds), []).append((relevant[ids], relevant[ids[~rated[ids]]]))
    return [_score(name, method, rounds, found) for (method, rounds), found in trials.items()]


def _askable(rows: Sequence[Row]) -> list[int]:
    """The sketches that have another with their label to find, among some with other labels."""
    counts = Counter(row.label for row in rows)
    return [key for key, row in enumerate(rows) if 1 < counts[row.label] < len(rows)]


def _score(name: str, method: str, rounds: int, trials: list[tuple[Bools, Bools]]) -> SearchScore:
    """A trial says which results were relevant: all of them, and those never rated."""
    rankings = [hits for hits, _ in trials]
    unrated = [precisions(hits).mean() for _, hits in trials if hits.any()]
    return SearchScore(
        name,
        method,
        rounds,
        queries=len(trials),
        map=float(np.mean([precisions(hits).mean() for hits in rankings])),
        map_unrated=float(np.mean(unrated)) if unrated else None,
        precision_at={k: float(np.mean([hits[:k].sum() / k for hits in rankings])) for k in CUTOFFS},
        curve=np.mean([precision_recall(hits) for hits in rankings], axis=0).tolist(),
    )
