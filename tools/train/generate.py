"""Generated training data: families of made-up symbols, drawn cleanly and by simulated hands."""

import random

import numpy as np

from sketchsql.synthetic.figures import Figure, clean, normalised
from sketchsql.synthetic.writer import Writer
from tools.train.genes import Genes
from tools.train.grammar import symbol
from tools.train.pool import Pool

SIBLINGS = 4  # classes in a family
DRAWINGS = 4  # of each class; the first is clean
PROBES = (np.linspace(-0.5, 0.5, 7) + 1j * np.linspace(-0.5, 0.5, 7)[:, None]).ravel()
VISIBLE = 0.05  # of a figure's size: classes whose outlines differ by less would be one class
_CHUNK = 100  # families at a time, to bound memory


def generate(families: int, characters: Pool, seed: int) -> Pool:
    """Drawing `(family * SIBLINGS + sibling) * DRAWINGS + i` is that class's i-th."""
    chooser, rng = random.Random(seed), np.random.default_rng(seed)
    writers = [Writer(chooser.getrandbits(32)) for _ in range(1000)]
    letters = characters.figures()
    pools = []
    for start in range(0, families, _CHUNK):
        inks = []
        for _ in range(min(_CHUNK, families - start)):
            for genes in _family(chooser, letters):
                inks.append(clean(symbol(genes)))
                for _ in range(DRAWINGS - 1):
                    genes.looseness = chooser.uniform(0.6, 1.6)
                    inks.append(chooser.choice(writers).draw(symbol(genes), rng))
        pools.append(Pool.of(inks, [f"{start * SIBLINGS + i // DRAWINGS:06}" for i in range(len(inks))]))
    return Pool.joined(pools)


def _family(chooser: random.Random, letters: list[list[Figure]]) -> list[Genes]:
    """Classes that each differ from an earlier one by a single decision, and visibly."""
    family: list[Genes] = []
    outlines: list[np.ndarray] = []
    while len(family) < SIBLINGS:
        genes = chooser.choice(family).mutant() if family else Genes(chooser, letters)
        points = np.concatenate(normalised(symbol(genes)))
        outline = np.array([np.abs(points[:, None] - PROBES).min(axis=0)])
        if all(np.abs(outline - other).max() > VISIBLE for other in outlines):
            family.append(genes)
            outlines.append(outline)
    return family
