"""The graphs give the traces and scores that were recorded for their versions. Run this file to record them anew."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import sketchsql
from sketchsql import shape
from sketchsql.recognition.auto import completion, descriptions, scoring
from sketchsql.synthetic import SYMBOLS, collection

GOLDEN = Path(__file__).with_name("golden.json")
ALIKE = {name: SYMBOLS[name] for name in list(SYMBOLS)[:10]}  # so that scores are not all 0 or 1
TOLERANCE = 0.05  # of a score: processors round the embedding's int8 arithmetic differently


def versions():
    graphs = descriptions.TRACE, scoring.RECOGNIZE, completion.OPENINGS, completion.COMPLETE
    return {"embedding": shape.version()} | {graph.path.stem: graph.digest for graph in graphs}


def answers():
    taught, asked = list(collection(ALIKE, writers=2, each=1))[:-13], list(collection(ALIKE, writers=1, each=1, seed=1))
    with closing(sketchsql.connect(":memory:")) as db:
        for sample in taught:
            db.add(*sample)
        found = {
            "candidates": [db.candidates(sample.ink, sample.author, 3) for sample in asked],
            "complete": [db.complete(sample.ink.strokes[:1], sample.author, 3) for sample in asked],
        }
        traces = [trace.hex() for (trace,) in db.execute("SELECT trace FROM sketch_traces ORDER BY sketch_id LIMIT 3")]
    scores = {call: [{one.label: round(one.score, 3) for one in best} for best in each] for call, each in found.items()}
    return {"traces": traces, "scores": scores}


def test_the_graphs_are_those_that_were_fitted_together():
    """After training the embedding, run tools.fit_recognizer, and then this file."""
    assert versions() == json.loads(GOLDEN.read_text())["versions"]


def test_traces_and_scores_are_as_recorded():
    golden, found = json.loads(GOLDEN.read_text()), answers()
    before, now = (np.frombuffer(bytes.fromhex("".join(one["traces"])), np.int8).astype(int) for one in (golden, found))
    assert np.abs(before - now).max() <= 1
    for call, recorded in golden["scores"].items():
        for expected, scores in zip(recorded, found["scores"][call], strict=True):
            labels = sorted(expected | scores)
            assert [scores.get(n, 0) for n in labels] == pytest.approx(
                [expected.get(n, 0) for n in labels], abs=TOLERANCE
            )


if __name__ == "__main__":
    GOLDEN.write_text(json.dumps({"versions": versions(), **answers()}, indent=1) + "\n")
