"""sketchsql's answers, through its public SQL."""

import json
from collections.abc import Sequence

import apsw
import numpy as np

import sketchsql
from sketchsql.evaluation.retrieval import feedback_rankings, precisions
from sketchsql.synthetic import Sample
from tools.accuracy.episodes import Episode, begun


def database(samples: Sequence[Sample], *, teach: bool) -> apsw.Connection:
    """The samples, with their positions as ids, and with their labels only if they are to teach."""
    db = sketchsql.connect(":memory:")
    with db:
        rows = [(i, s.ink.to_blob(), s.label if teach else None, s.author) for i, s in enumerate(samples)]
        db.executemany("INSERT INTO sketches(id, ink, label, author) VALUES (?, ?, ?, ?)", rows)
    return db


def labels(episode: Episode, case: str) -> list[str]:
    """The first candidate for each test drawing."""
    db = database([episode.examples[i] for i in episode.cases[case]], teach=True)
    sql = "SELECT label FROM sketch_candidates(?, ?, 1)"
    return [db.execute(sql, (test.ink.to_blob(), test.author)).get for test in episode.tests]


def unfinished(episode: Episode, case: str) -> list[bool]:
    """For each test drawing, whether its label is missing from the first three after 60% of its points."""
    db = database([episode.examples[i] for i in episode.cases[case]], teach=True)
    sql = "SELECT count(*) FROM sketch_complete(?, ?, 3) WHERE label = ?"
    return [not db.execute(sql, (begun(test, 0.6).ink, test.author, test.label)).get for test in episode.tests]


def named(episode: Episode, case: str) -> list[tuple[bool, bool]]:
    """Every other label is taught. For each test drawing, whether its label was, and whether it is given any."""
    examples = [episode.examples[i] for i in episode.cases[case]]
    known = sorted({sample.label for sample in examples})[::2]
    db = database([sample for sample in examples if sample.label in known], teach=True)
    sql = "SELECT recognize(?, ?) IS NOT NULL"
    return [(label in known, bool(db.execute(sql, (ink, author)).get)) for ink, label, author in episode.tests]


def rankings(episode: Episode, case: str, method: str) -> list[list[int]]:
    """The case's examples in search order, for each test drawing."""
    db, taught = database(episode.examples, teach=False), episode.cases[case]
    sql = "SELECT id FROM sketch_search(?, ?, ?, ?) ORDER BY rank"
    return [
        [key for (key,) in db.execute(sql, (test.ink.to_blob(), len(taught), method, json.dumps(taught)))]
        for test in episode.tests
    ]


def search(gallery: list[Sample], queries: list[Sample]) -> list[float]:
    """mAP by 'topology'; by 'shape'; and by 'shape' over the sketches never rated, before and after feedback."""
    db, scores = database(gallery, teach=False), []
    for query in queries:
        relevant = np.array([sample.label == query.label for sample in gallery])
        ink = query.ink.to_blob()
        topology = [key for (key,) in db.execute("SELECT id FROM sketch_search(?, NULL, 'topology')", (ink,))]
        asked = db.execute("INSERT INTO sketch_queries(ink, k) VALUES (?, ?) RETURNING id", (ink, len(gallery))).get
        (before, *_, after), rated = feedback_rankings(db, asked, relevant)
        orders = topology, before, before[~rated[before]], after[~rated[after]]
        scores.append([precisions(relevant[ids]).mean() if relevant[ids].any() else np.nan for ids in orders])
    return np.nanmean(scores, axis=0).tolist()
