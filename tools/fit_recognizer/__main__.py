"""Fit the 'auto' recognizer to the embedding in the package, and write its graphs. Run it after tools.train."""

import argparse
import tempfile
from collections.abc import Sequence
from itertools import batched, chain
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from sketchsql.graphs import Graph
from sketchsql.recognition.auto.completion import COMPLETE, OPENINGS
from sketchsql.recognition.auto.descriptions import TRACE
from sketchsql.recognition.auto.scoring import RECOGNIZE
from tools.fit_recognizer import glance, graphs, lessons, libraries, questions
from tools.fit_recognizer.evidence import LIKENESS
from tools.fit_recognizer.shortlist import EACH, LABELS
from tools.fit_recognizer.vocabularies import Maker, Vocabulary
from tools.fit_recognizer.weigher import KNOWN, Weigher, fitted
from tools.train.sources import Sources

VOCABULARIES = 400
UNFINISHED = 160  # of those, how many teach completion too
HIDDEN, STEPS = 48, 2500
COMPLETION_HIDDEN, COMPLETION_STEPS = 12, 400

_HELD_OUT = 10  # the last one in so many questions is not fitted on


def fit(name: str, asked: Sequence[questions.Question], likeness: int, hidden: int, steps: int) -> Weigher:
    cut = len(asked) - len(asked) // _HELD_OUT
    weigher = fitted(questions.stacked(asked[:cut]), likeness, hidden, steps)
    print(f"{name}: {cut} questions; loss on others {weigher.loss(questions.stacked(asked[cut:])):.3f}")
    return weigher


def fit_glance(
    weigher: Weigher, asked: Sequence[questions.Question], glimpses: Sequence[questions.Glimpse]
) -> glance.Forecast:
    facts, places = (torch.from_numpy(np.array(column)) for column in zip(*glimpses, strict=True))
    scores = torch.cat([weigher(questions.stacked(some).evidence) for some in batched(asked, 1024, strict=False)])
    scores = scores.reshape(-1, LABELS, EACH).sum(2)
    forecast = glance.fitted(facts, scores.gather(1, places[:, None])[:, 0])
    named = (scores.argmax(1) == places) & (scores.sum(1) > KNOWN)
    sure = forecast(facts)[:, 0, 0].sigmoid() > glance.SURE
    print(f"glance: settles {sure.float().mean():.1%}; {named[sure].float().mean():.2%} of those as a close look would")
    return forecast


def fit_recognize(vocabularies: list[Vocabulary], sources: Sources, scratch: Path, rng: np.random.Generator) -> None:
    graphs.export_evidence(scratch / "recognize.onnx")
    evidence = Graph(scratch / "recognize.onnx")
    scribbles, doodles = libraries.strangers(sources, rng)
    large = chain(libraries.crowds(sources, rng), libraries.libraries(sources, rng))
    asked = list(questions.finished(evidence, large, scribbles, rng))
    for vocabulary in tqdm(vocabularies, "finished drawings"):
        unrelated = scribbles if vocabulary.kind == "doodles" else doodles
        asked += questions.finished(evidence, lessons.finished_files(vocabulary, rng), unrelated, rng)
    close, glimpses = zip(*asked, strict=True)
    weigher = fit("recognize", close, len(LIKENESS), HIDDEN, STEPS)
    graphs.export_recognize(fit_glance(weigher, close, glimpses), weigher, RECOGNIZE.path)


def fit_complete(vocabularies: list[Vocabulary], scratch: Path, rng: np.random.Generator) -> None:
    graphs.export_complete(None, scratch / "complete.onnx")
    evidence, asked = Graph(scratch / "complete.onnx"), []
    for vocabulary in tqdm(vocabularies, "unfinished drawings"):
        asked += questions.unfinished(evidence, *lessons.unfinished_file(vocabulary, rng))
    graphs.export_complete(fit("complete", asked, 0, COMPLETION_HIDDEN, COMPLETION_STEPS), COMPLETE.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Sources.add_arguments(parser)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    sources, rng = Sources(args.data, args.modules, args.fonts, args.work, args.seed), np.random.default_rng(args.seed)

    graphs.export_trace(TRACE.path)
    graphs.export_openings(OPENINGS.path)
    maker = Maker(sources, args.seed)
    vocabularies = [maker.vocabulary() for _ in trange(VOCABULARIES, desc="vocabularies")]
    with tempfile.TemporaryDirectory() as scratch:
        fit_recognize(vocabularies, sources, Path(scratch), rng)
        fit_complete(vocabularies[:UNFINISHED], Path(scratch), rng)


if __name__ == "__main__":
    main()
