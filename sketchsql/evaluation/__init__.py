"""How well search and recognition work on a labelled database, measured through SQL in scratch copies."""

import random
from dataclasses import dataclass

import apsw

from sketchsql.errors import SketchError
from sketchsql.evaluation.recognition import RecognitionScore, recognition_scores
from sketchsql.evaluation.retrieval import SearchScore, search_scores
from sketchsql.evaluation.samples import sample
from sketchsql.sql.attach import attach

__all__ = ["RecognitionScore", "Report", "SearchScore", "evaluate"]

SKETCHES = 1500  # in the scratch copy: enough for the paper's 1,100
QUERIES = 200  # a mean of this many is good to about 0.02


@dataclass(frozen=True)
class Report:
    labelled: int  # rows in the database
    sketches: int  # of those, in the pooled sample
    labels: int  # in that sample
    search: list[SearchScore]
    recognition: list[RecognitionScore]


def evaluate(db: apsw.Connection, *, sketches: int = SKETCHES, queries: int = QUERIES, seed: int = 0) -> Report:
    """Search and recognition figures from `queries` trials among at most `sketches` rows. `db` is only read."""
    if sketches < 3 or queries < 1:
        raise SketchError("an evaluation needs at least 3 sketches and 1 query")
    labelled, pooled, single_user = sample(attach(db), sketches, random.Random(seed))
    search = search_scores("pooled", [pooled], queries)
    labels = len({row.label for row in pooled})
    if not search:
        raise SketchError(
            "nothing to evaluate: it takes two labels, one of them on two different drawings, "
            f"and there are {labels} labels on {len(pooled)} drawings"
        )
    search += search_scores("single-user", single_user, queries)
    return Report(labelled, len(pooled), labels, search, recognition_scores(pooled, queries))
