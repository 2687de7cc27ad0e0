"""Questions to learn from: a few drawings of a made-up vocabulary are taught, and others are asked about."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.recognition import habit
from sketchsql.recognition.auto.evidence import Evidence, gather
from sketchsql.recognition.auto.examples import Examples, Looks, shortlist
from sketchsql.recognition.auto.judge import habit_measure
from tools.fit_recognizer.vocabularies import EACH, OTHERS, OWN, Vocabulary

# Examples of each class by the author and by others.
_LESSONS = [
    (1, 0),
    (1, 0),
    (2, 0),
    (3, 0),
    (3, 0),
    (5, 0),
    (0, 1),
    (0, 1),
    (0, 2),
    (0, 3),
    (0, 5),
    (1, 1),
    (1, 3),
    (3, 5),
]
_FILES, _ASKED = 7, 12  # for each vocabulary, and for each file
_MISTAKEN_FOR_ART = 0.15  # of hand drawings that have no times


class Question(NamedTuple):
    evidence: Evidence
    habit: Floats  # (examples,)
    right: np.ndarray  # (examples,) bool; all False for a class that was not taught


def questions(vocabulary: Vocabulary, rng: np.random.Generator) -> Iterator[Question]:
    looks, strokes = Looks.of(vocabulary.drawings), habit.describe(vocabulary.drawings)
    ids = np.arange(len(strokes))
    looks.traces[:, -1] = rng.random(len(ids)) < _MISTAKEN_FOR_ART * (rng.random() < 0.3)
    looks.traces[EACH - 1 :: EACH, -1] = vocabulary.art
    everything = Examples(ids, (ids // EACH).astype(str).astype(object), ids % EACH < OWN, *looks)
    for _ in range(_FILES):
        taught, asked = _file(len(ids) // EACH, vocabulary.art, rng)
        examples = everything.take(taught)
        if rng.random() < 0.15:  # nobody gave their name
            examples = examples._replace(own=np.full(len(taught), rng.random() < 0.5))
        for sketch in asked:
            query = Looks(looks.embeddings[[sketch]], looks.traces[[sketch]])
            chosen, forest = shortlist(examples, examples.embeddings @ query.embeddings[0]), habit.HabitForest()
            for example, label in zip(chosen.ids[chosen.own], chosen.labels[chosen.own], strict=True):
                forest.add(strokes[example].steps, label)
            evidence = gather(query, chosen)
            habits = habit_measure(evidence, forest.scores(strokes[sketch]))
            yield Question(evidence, habits, chosen.labels == everything.labels[sketch])


def _file(classes: int, art: bool, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The drawings that are taught, and those that are asked about."""
    own, others = _LESSONS[rng.integers(len(_LESSONS))]
    palette, uneven = art and others == 1 and rng.random() < 0.5, rng.random() < 0.15
    known = rng.permutation(classes)[
        : rng.choice([classes, classes * 3 // 4, classes // 2, rng.integers(1, 4)], p=_KNOWN)
    ]
    taught, spare = [], []
    for number in range(classes):
        mine, theirs = number * EACH + rng.permutation(OWN), number * EACH + OWN + rng.permutation(OTHERS - art)
        count = rng.integers(own + 1) if uneven and others else own
        if number in known:
            taught += [*mine[:count], *([number * EACH + EACH - 1] if palette else theirs[:others])]
        spare.append(mine[count:])
    return np.array(taught), rng.choice(np.concatenate(spare), _ASKED)


_KNOWN = [0.4, 0.3, 0.25, 0.05]  # how often all classes are taught, three quarters, half, or a very few
