"""The decisions from which a made-up symbol grows."""

import math
import random
from collections.abc import Sequence

from sketchsql.synthetic.figures import Figure


class Genes:
    """The decisions that make one class of symbol, each drawn when the grammar first asks for it by name."""

    def __init__(self, rng: random.Random, letters: list[list[Figure]]) -> None:
        """`letters` holds real drawings of each of some characters, to serve as parts."""
        self.rng, self.letters = rng, letters
        self.choices: dict[str, object] = {}
        self.sizes: dict[str, float] = {}
        self.asked: dict[str, tuple[Sequence[object], float]] = {}
        self.looseness = 0.0  # how far this drawing's proportions stray from its class's

    def pick[T](self, name: str, *options: T, weight: float = 1) -> T:
        """One of the options; to make one likelier, repeat it. `weight` is how often a mutant changes this decision."""
        self.asked[name] = options, weight
        if self.choices.get(name) not in options:
            self.choices[name] = self.rng.choice(options)
        return self.choices[name]

    def size(self, name: str, low: float, high: float, spread: float = 0.2) -> float:
        if name not in self.sizes:
            self.sizes[name] = self.rng.random()
        return (low + self.sizes[name] * (high - low)) * math.exp(self.stray(spread))

    def stray(self, spread: float) -> float:
        return self.rng.gauss(0, spread * self.looseness)

    def mutant(self) -> Genes:
        """These genes with one decision made otherwise."""
        (name,) = self.rng.choices(list(self.asked), [weight for _, weight in self.asked.values()])
        other = self.rng.choice([option for option in self.asked[name][0] if option != self.choices[name]])
        mutant = Genes(self.rng, self.letters)
        mutant.choices, mutant.sizes = {**self.choices, name: other}, self.sizes
        return mutant
