"""The training data, the classes held out of it, and the batches drawn from it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.shape.maps import orientation_maps
from tools.train.distort import POSES, distorted, posed
from tools.train.generate import DRAWINGS, SIBLINGS, generate
from tools.train.pool import Pool, read

HELD_OUT_EVERY = 10  # classes of real ink
_HELD_OUT_FAMILIES = 150
_MOST_OF_A_CLASS = 150  # drawings that count towards how often a class is picked


def split(pool: Pool) -> tuple[Pool, Pool]:
    """The classes that are trained on, and those that are held out."""
    held = pool.labels % HELD_OUT_EVERY == 0
    return pool.take(np.flatnonzero(~held)), pool.take(np.flatnonzero(held))


@dataclass
class Data:
    real: Pool
    generated: Pool
    held_out: dict[str, Pool]

    @classmethod
    def load(cls, folder: Path, families: int, seed: int) -> Self:
        doodles, unseen_doodles = split(read(folder / "quickdraw.ndjson.gz"))
        characters, unseen_characters = split(read(folder / "omniglot.ndjson.gz"))
        return cls(
            Pool.joined([doodles, characters]),
            generate(families, characters, seed),
            {
                "doodles": unseen_doodles,
                "characters": unseen_characters,
                "symbols": generate(_HELD_OUT_FAMILIES, unseen_characters, seed + 1),
            },
        )

    def real_batch(self, count: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """Maps of real drawings, and their classes. Each pose of a class is a class of its own."""
        odds = np.sqrt(self.real.members.clip(max=_MOST_OF_A_CLASS))
        labels, poses = rng.choice(len(odds), count, p=odds / odds.sum()), rng.integers(POSES, size=count)
        drawings = self.real.take(self.real.examples(labels, rng))
        return _maps(drawings, poses, rng.uniform(0.4, 1.4, count), rng), labels * POSES + poses

    def pair_batch(self, families: int, rng: np.random.Generator) -> Floats:
        """Maps of whole families of generated symbols. Drawings 2i and 2i + 1 are of one class."""
        chosen = rng.choice(len(self.generated.members) // SIBLINGS, families, replace=False)
        classes = (chosen[:, None] * SIBLINGS + np.arange(SIBLINGS)).ravel()
        which = rng.random((len(classes), DRAWINGS)).argsort()[:, :2]
        drawings = self.generated.take((classes[:, None] * DRAWINGS + which).ravel())
        strength = rng.uniform(0.3, 1.3, which.size) * ((which.ravel() > 0) | (rng.random(which.size) < 0.5))
        return _maps(drawings, rng.integers(POSES, size=families).repeat(2 * SIBLINGS), strength, rng)


def _maps(drawings: Pool, poses: Ints, strength: Floats, rng: np.random.Generator) -> Floats:
    return orientation_maps(distorted(posed(drawings, poses), strength, rng).batch())
