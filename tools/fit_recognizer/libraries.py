"""Made-up files of hundreds or thousands of labels, none by the author; and ink that belongs in no file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.recognition.auto import Descriptions, Examples
from tools.fit_recognizer import hands
from tools.fit_recognizer.lessons import File, described
from tools.train.pool import Pool
from tools.train.sources import Sources

_CROWDS, _ASKED_OF_CROWD = 130, 48  # files of each pool, and queries of each file
_CROWD = 15_000  # drawings of the symbols that the embedding saw, about 26 of each
_LIBRARIES, _ASKED_OF_LIBRARY = 75, 16  # the same, for each kind of art
_LOOSE = 2.5  # the strength of the distortion in a loose copy
_SAMPLE = 1500  # drawings of a large pool that are used


def crowds(sources: Sources, rng: np.random.Generator) -> Iterator[File]:
    """Symbols by many hands, from one to dozens of each.

    Classes that the embedding saw share no file with the others, or their tightness would give the answers away.
    """
    for pool in (sources.held_out("latex"), _sample(sources.trained("latex"), rng, _CROWD)):
        yield from _crowds(described(pool, pool.names), pool.labels, rng)


def _crowds(drawings: Examples, classes: Ints, rng: np.random.Generator) -> Iterator[File]:
    for _ in range(_CROWDS):
        asked, rest = np.split(rng.permutation(len(classes)), [_ASKED_OF_CROWD])
        rest = rest[np.argsort(classes[rest], kind="stable")]
        place_in_class = np.arange(len(rest)) - np.searchsorted(classes[rest], classes[rest])
        known = rng.random(classes.max() + 1) < rng.choice([0.5, 1, 1])
        known[classes[asked]] = rng.random(len(asked)) < 0.85
        taught = rest[known[classes[rest]] & (place_in_class < rng.choice([1, 1, 3, 10, 40, 40]))]
        yield File(drawings.take(taught), np.zeros(len(taught), bool), drawings.take(asked))


def libraries(sources: Sources, rng: np.random.Generator) -> Iterator[File]:
    """Typeset symbols, icons and traced pictures teach, and hand drawings are asked about."""
    latex, filled = sources.held_out("latex"), sources.whole("icons,filled")
    icons = Pool.joined([sources.whole("doodles,icons"), _sample(sources.whole("icons"), rng), _sample(filled, rng)])
    for art, drawn in (
        (sources.whole("latex,typeset"), latex),
        (icons, sources.held_out("doodles")),
        (filled, sources.held_out("icons,redrawn")),
        (sources.held_out("latex,pictured"), latex),
        _copied(_sample(sources.held_out("doodles"), rng), rng),
    ):
        drawn = _sample(drawn.where(np.isin(drawn.names, art.names)), rng)
        drawn = hands.changed(drawn, rng.random(len(drawn)) < 0.1, hands.messed, rng)
        library, queries = described(art, art.names), described(drawn, drawn.names)
        for _ in range(_LIBRARIES):
            asked = rng.choice(len(drawn), _ASKED_OF_LIBRARY)
            answers = np.isin(art.names, drawn.names[asked[rng.random(len(asked)) < 0.85]])
            taught = np.flatnonzero(answers | (rng.random(len(art)) < rng.choice([0.01, 0.1, 1, 1])))
            yield File(library.take(taught), np.zeros(len(taught), bool), queries.take(asked))


def _copied(pool: Pool, rng: np.random.Generator) -> tuple[Pool, Pool]:
    """Each drawing as a class of its own, and a loose copy that follows its strokes, as one follows a taught script."""
    models = replace(pool, names=np.arange(len(pool)).astype(str))
    copies = hands.changed(models, rng.random(len(pool)) < 0.3, hands.relifted, rng)
    return models, hands.varied(copies, _LOOSE, rng)


def strangers(sources: Sources, rng: np.random.Generator) -> tuple[Descriptions, Descriptions]:
    """Scribbles; and scribbles among doodles, for the files that teach nothing like a doodle."""
    scribbles = Pool.of([hands.scribble(rng) for _ in range(_SAMPLE)], [""] * _SAMPLE)
    both = Descriptions.of(Pool.joined([scribbles, _sample(sources.held_out("doodles"), rng)]).batch())
    return both.take(np.arange(_SAMPLE)), both


def _sample(pool: Pool, rng: np.random.Generator, count: int = _SAMPLE) -> Pool:
    return pool.take(rng.permutation(len(pool))[:count])
