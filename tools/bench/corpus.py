"""The ink that the benchmark stores and asks for."""

import gzip
import json
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

import numpy as np

from sketchsql import Ink, formats
from sketchsql.synthetic import Sample, collection, vocabulary
from tools.bench import files

QUERIES = 1000
LARGEST, FEW_LABELLED, MANY_LABELLED = 1_000_000, 150 * 7, 100_000
SEARCHED, QUERIED, LABELLED, TESTS = "corpus-1000000.db", "queries.db", "corpus-labelled.db", "tests.db"
_MOST_STROKES = 40  # more is a page, not a sketch


def save_all(work: Path, data: Path | None) -> None:
    """Write those of the four files that `work` lacks."""
    work.mkdir(parents=True, exist_ok=True)
    if not (work / QUERIED).exists():
        samples = originals(data)
        files.save(work / SEARCHED, stored(samples), LARGEST)
        files.save(work / QUERIED, samples, QUERIES)
    if not (work / TESTS).exists():
        # 150 synthetic classes: seven writers' examples, then many more's. The tests are other drawings by the seven.
        symbols = vocabulary(150)
        examples = list(collection(symbols, writers=7, each=1))
        seven = {sample.author for sample in examples}
        crowd = (s for s in collection(symbols, writers=MANY_LABELLED // 300 + 8, each=2) if s.author not in seven)
        files.save(work / LABELLED, chain(examples, crowd), MANY_LABELLED)
        files.save(work / TESTS, shuffled(list(collection(symbols, writers=7, each=2))[1::2]), 500)


def load(path: Path) -> list[Sample]:
    return [Sample(Ink.from_blob(ink), label, author) for ink, label, author in files.rows(path)]


def shuffled(samples: list[Sample]) -> list[Sample]:
    return [samples[i] for i in np.random.default_rng(0).permutation(len(samples))]


def originals(data: Path | None) -> list[Sample]:
    """Every sketch in the .ndjson.gz files under `data`, shuffled; without `data`, synthetic ones."""
    samples = [] if data else list(collection(vocabulary(240), writers=40, each=2))
    for path in filter(_holds_strokes, sorted(data.rglob("*.ndjson.gz"))) if data else ():
        with path.open("rb") as stream:
            name = path.name.split(".")[0]
            for drawing in formats.read(stream, path.name):
                if len(drawing.strokes) <= _MOST_STROKES:
                    samples.append(Sample(Ink(drawing.strokes), f"{name}/{drawing.label}", drawing.author))
    return shuffled(samples)


def _holds_strokes(path: Path) -> bool:
    """Other such files hold art or pictures."""
    with gzip.open(path) as lines:
        return "drawing" in json.loads(next(lines))


def stored(samples: list[Sample]) -> Iterator[Sample]:
    """All but the queries, then distorted copies of them, without end."""
    yield from samples[QUERIES:]
    for seed in count():
        rng = np.random.default_rng(seed)
        for sample in samples[QUERIES:]:
            yield sample._replace(ink=distorted(sample.ink, rng))


def distorted(ink: Ink, rng: np.random.Generator) -> Ink:
    """Stretched, sheared, tilted and bent, at about the precision of a pen."""
    x0, y0, x1, y1 = ink.box
    unit = (ink.channels[:2] - [[x0], [y0]]) / (max(x1 - x0, y1 - y0) or 1)
    bent = unit + 0.03 * np.sin(rng.normal(0, 4, (2, 2)) @ unit + rng.uniform(0, 7, (2, 1)))
    moved = np.rint((np.eye(2) + rng.normal(0, 0.09, (2, 2))) @ bent * 400)
    parts = np.split(moved, ink.lengths.cumsum()[:-1], axis=1)
    return Ink([stroke._replace(x=x, y=y) for stroke, (x, y) in zip(ink.strokes, parts, strict=True)])
