"""The data sets, and seeded episodes drawn from them. Every recognizer is given the same episodes."""

import cmath
import gzip
import json
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sketchsql.ink import Ink
from sketchsql.synthetic import Sample

SETS = ("nicicon", "gates", "homus", "mmg", "dollar1", "lowvision", "sign")


class Line(NamedTuple):
    """A drawing that is parsed only if it is picked."""

    text: str
    label: str
    author: str

    def sample(self) -> Sample:
        return Sample(Ink(json.loads(self.text)["drawing"]), self.label, self.author)


class Episode(NamedTuple):
    """Drawings to learn from and drawings to name. Each case teaches some of the examples, given by position."""

    examples: list[Sample]
    tests: list[Sample]
    cases: dict[str, list[int]]


def read(folder: Path, name: str) -> list[Line]:
    """NAME.ndjson.gz, in the Quick, Draw! layout with a `writer` on each line."""
    with gzip.open(folder / f"{name}.ndjson.gz", "rt") as file:
        return [Line(text, (row := json.loads(text))["word"], row["writer"]) for text in file]


def pick(lines: list[Line], count: int, rng: random.Random) -> list[Sample]:
    return [line.sample() for line in rng.sample(lines, min(count, len(lines)))]


def by_writer(lines: list[Line], gallery: int, queries: int) -> tuple[list[Sample], list[Sample]]:
    """A gallery drawn by half of the writers, and queries drawn by the rest."""
    rng = random.Random(0)
    authors = sorted({line.author for line in lines})
    half = set(rng.sample(authors, len(authors) // 2))
    inside, outside = ([line for line in lines if (line.author in half) == side] for side in (True, False))
    return pick(inside, gallery, rng), pick(outside, queries, rng)


def turned(samples: list[Sample]) -> list[Sample]:
    """Each drawing turned by its own random angle."""
    rng, result = random.Random(0), []
    for sample in samples:
        turn = cmath.rect(1, rng.uniform(0, cmath.tau))
        strokes = [(stroke, (stroke.x + 1j * stroke.y) * turn) for stroke in sample.ink.strokes]
        result.append(sample._replace(ink=Ink([stroke._replace(x=z.real, y=z.imag) for stroke, z in strokes])))
    return result


def begun(sample: Sample, share: float) -> Sample:
    """The drawing with only that share of its points."""
    left, strokes = max(2, int(share * sample.ink.lengths.sum())), []
    for stroke in sample.ink.strokes:
        if left > 0:
            strokes.append([channel[:left] for channel in stroke[:3] if channel is not None])
        left -= len(stroke.x)
    return sample._replace(ink=Ink(strokes))


def by_teacher(lines: list[Line], writers: int, tests: int, shots: int = 1) -> list[Episode]:
    """An episode a writer, taught by that writer (`shots` a class), by others (once or three times), or by both."""
    rng = random.Random(0)
    classes = defaultdict(list)
    for line in lines:
        classes[line.label].append(line)
    authors = sorted({line.author for line in lines})
    episodes = []
    for author in rng.sample(authors, min(writers, len(authors))):
        own, others, rest = [], [], []
        for _, group in sorted(classes.items()):
            shuffled = rng.sample(group, len(group))
            mine = [line for line in shuffled if line.author == author]
            own += mine[:shots]
            rest += mine[shots:]
            others += [line for line in shuffled if line.author != author][:3]
        examples = [line.sample() for line in others + own]
        theirs, everything = list(range(len(others))), list(range(len(examples)))
        firsts = sorted({others[i].label: i for i in reversed(theirs)}.values())
        cases = {f"own {shots}": everything[len(others) :], "others 1": firsts, "others 3": theirs, "both": everything}
        episodes.append(Episode(examples, pick(rest, tests, rng), cases))
    return episodes
