"""Made-up files of a small vocabulary: some of its drawings are taught, and others are asked about."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.ink import Ink
from sketchsql.recognition.auto import Descriptions, Examples
from tools.fit_recognizer import hands
from tools.fit_recognizer.vocabularies import EACH, OTHERS, OWN, Vocabulary
from tools.train.pool import Pool

# How often each class is taught by so many of the author's own examples, and of others'.
_SHOTS = {(1, 0): 3, (2, 0): 1, (3, 0): 3, (5, 0): 1, (0, 1): 2, (0, 2): 1, (0, 3): 2, (0, 5): 1}
_SHOTS |= {(1, 1): 1, (1, 3): 1, (3, 5): 1}
_TAUGHT = {1: 8, 0.75: 6, 0.5: 5, 0.1: 1}  # how often each share of the classes is taught
_FILES, _ASKED = 10, 16  # for each vocabulary, and for each file
_ASKED_UNFINISHED = 64  # one file asks much, since its stages cost most
_CORRECTED, _MERGED = 0.3, 0.15  # how often a file has a correction, and a label with two forms
_NEAR_COPY = 0.15  # the strength of a distortion that leaves a drawing just too far from its source to count once


class File(NamedTuple):
    examples: Examples
    own: Bools
    asked: Examples  # with their true labels, which may not be taught


class Lesson(NamedTuple):
    """Drawings of a vocabulary, by number."""

    taught: Ints
    own: Bools  # of those taught: whether the file says that the author drew it
    asked: Ints


def described(pool: Pool, labels: np.ndarray) -> Examples:
    return Examples(np.arange(len(pool)), labels.astype(str).astype(object), Descriptions.of(pool.batch()))


def finished_files(vocabulary: Vocabulary, rng: np.random.Generator) -> Iterator[File]:
    pool, firsts = vocabulary.pool, np.arange(0, len(vocabulary.pool), EACH)
    near_copies = hands.varied(pool.take(firsts), _NEAR_COPY, rng)
    drawings = described(Pool.joined([pool, near_copies]), np.append(np.arange(len(pool)), firsts) // EACH)
    for _ in range(_FILES):
        taught, own, asked = _lesson(vocabulary, _weighted(_TAUGHT, rng), _ASKED, rng)
        copied = (taught % EACH == 0) & (rng.random() < 0.4)
        taught, own = np.append(taught, len(pool) + taught[copied] // EACH), np.append(own, own[copied])
        file = File(drawings.take(taught), own, drawings.take(asked))
        if len(file.examples.names) > 1 and rng.random() < _CORRECTED:
            file = _corrected(file, drawings, rng)
        yield _merged(file, rng) if len(file.examples.names) > 2 and rng.random() < _MERGED else file


def _corrected(file: File, drawings: Examples, rng: np.random.Generator) -> File:
    """The author has taught one more drawing, which looks like one label, as another. It is asked about again.

    So are more of theirs like it, unless they have also taught such drawings under the label that they look like.
    """
    looks, meant = rng.choice(file.examples.names, 2, replace=False).tolist()
    mine = rng.permutation(np.setdiff1d(int(looks) * EACH + np.arange(OWN), file.examples.ids))
    if not len(mine):
        return file
    again = replace(drawings, labels=np.full(len(drawings), meant, object)).take(mine[: 3 if len(mine) == OWN else 1])
    examples = file.examples.joined(again.take([0]))
    named = file.own.any() or rng.random() < 0.7
    own = np.isin(examples.ids, file.examples.ids[file.own]) | ((examples.ids == mine[0]) & named)
    return File(examples, own, again.joined(file.asked.take(np.flatnonzero(file.asked.labels != looks))))


def _merged(file: File, rng: np.random.Generator) -> File:
    """Two classes share a label, as the forms of a letter do."""
    kept, dropped = rng.choice(file.examples.names, 2, replace=False).tolist()
    examples, asked = (
        replace(some, labels=np.where(some.labels == dropped, kept, some.labels))
        for some in (file.examples, file.asked)
    )
    return File(examples, file.own, asked)


def unfinished_file(vocabulary: Vocabulary, rng: np.random.Generator) -> tuple[File, list[Ink]]:
    """A file that is asked about first parts, and its examples' ink."""
    taught, own, asked = _lesson(vocabulary, 1, _ASKED_UNFINISHED, rng)
    drawn = vocabulary.pool.take(taught)
    begun = hands.changed(vocabulary.pool.take(asked), np.ones(len(asked), bool), hands.begun, rng)
    file = File(described(drawn, taught // EACH), own, described(begun, asked // EACH))
    return file, [Ink([[stroke.real, stroke.imag] for stroke in strokes]) for strokes in drawn.strokes()]


def _lesson(vocabulary: Vocabulary, share_taught: float, asks: int, rng: np.random.Generator) -> Lesson:
    classes, has_art = len(vocabulary.pool) // EACH, vocabulary.kind == "symbols"
    known = rng.permutation(classes)[: int(np.ceil(classes * share_taught))]
    own, others = _weighted(_SHOTS, rng)
    by_art = has_art and (own, others) == (0, 1) and rng.random() < 0.5
    uneven = own and rng.random() < 0.15
    unnamed = own and rng.random() < 0.25  # nobody gave their name, or several share one
    visitor = not own or (unnamed and rng.random() < 0.5)  # who asks is not who drew the own drawings
    # Mess is rarer in what people teach than in what they ask.
    order = (rng.random(len(vocabulary.pool)) + 0.7 * vocabulary.messy).reshape(classes, EACH)
    chosen, spare = [], []
    for number in range(classes):
        mine = number * EACH + order[number, :OWN].argsort()
        theirs = number * EACH + OWN + order[number, OWN : OWN + OTHERS - has_art].argsort()
        count = rng.integers(0 if others else 1, own + 1) if uneven else own
        if number in known:
            chosen += [*mine[:count], *([number * EACH + EACH - 1] if by_art else theirs[:others])]
        spare += [*theirs[others:], *mine[: 0 if own else 2]] if visitor else [*mine[count:]]
    taught, asked = np.array(chosen), rng.choice(spare or chosen, asks)
    if rng.random() < 0.2:  # a stored row is asked about
        asked[0] = rng.choice(taught)
    return Lesson(taught, np.full(len(taught), rng.random() < 0.15) if unnamed else taught % EACH < OWN, asked)


def _weighted(odds: dict, rng: np.random.Generator):
    weights = np.array([*odds.values()])
    return list(odds)[rng.choice(len(odds), p=weights / weights.sum())]
