"""Made-up files to learn from: a vocabulary, drawn several times by one writer and once each by others."""

import cmath
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sketchsql.arrays import offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.synthetic.figures import Figure, arc, clean, ellipse, line, moved
from sketchsql.synthetic.writer import Plan, Writer
from tools.train.distort import distorted
from tools.train.generate import PROBES, VISIBLE
from tools.train.grammar import Genes, path, symbol
from tools.train.pool import Pool

OWN, OTHERS = 6, 6  # drawings of each class. The last of the others is clean art, where the vocabulary has any
EACH = OWN + OTHERS


@dataclass
class Vocabulary:
    drawings: Batch  # class by class, EACH of each
    art: bool


class Obedient(Writer):
    """Draws a gesture as it is prescribed: in one stroke, from its start."""

    def _plan(self, figure: Figure, habit: random.Random) -> Plan:
        return [figure]


class Maker:
    def __init__(self, characters: Pool, doodles: Pool, seed: int) -> None:
        self.chooser, self.rng = random.Random(seed), np.random.default_rng(seed)
        self._characters, self._doodles = characters, doodles
        self._letters = characters.figures()

    def vocabulary(self) -> Vocabulary:
        size = self.chooser.choice([4, 6, 8, 12, 16, 16, 24, 32])
        kind = self.chooser.choice(["characters"] * 3 + ["symbols"] * 7 + ["gestures"] * 3 + ["doodles"])
        pool = getattr(self, kind)(size)
        return Vocabulary(pool.batch(), kind == "symbols")

    def characters(self, size: int) -> Pool:
        """Neighbours in Omniglot, so mostly of one alphabet. Each is turned, since the network has seen it upright."""
        first = self.chooser.randrange(len(self._characters.members) - size)
        pool = self._real(self._characters, np.arange(first, first + size))
        turns = np.exp(1j * self.rng.uniform(0.35, 1.2, size) * self.rng.choice([-1, 1], size)).astype(np.complex64)
        return replace(pool, points=pool.points * turns.repeat(EACH).repeat(pool.sizes))

    def doodles(self, size: int) -> Pool:
        return self._real(self._doodles, self.rng.choice(np.flatnonzero(self._doodles.members >= EACH), size, False))

    def _real(self, source: Pool, classes: np.ndarray) -> Pool:
        """These sets have one drawing a writer, so the own drawings are distortions of one, but for a few lapses."""
        chosen = np.array([self.rng.choice(np.flatnonzero(source.labels == one), EACH, False) for one in classes])
        usual = self.rng.random((len(classes), OWN)) > self.chooser.uniform(0, 0.2)
        chosen[:, :OWN] = np.where(usual, chosen[:, :1], chosen[:, :OWN])
        pool = self._varied(source.take(chosen.ravel()), self.chooser.uniform(0.5, 1.6), self.chooser.uniform(0, 0.9))
        return self._reordered(pool, self.chooser.choice([0, 0.03, 0.1, 0.3]))

    def symbols(self, size: int) -> Pool:
        """Families of near misses. A writer draws all of one family in much the same order."""
        kinship, classes = min(self.chooser.uniform(0.2, 1.3), 1 - 0.005 * size), [Genes(self.chooser, self._letters)]
        outlines, families = [_outline(symbol(classes[0]))], [0]
        while len(classes) < size:
            parent = self.chooser.randrange(len(classes)) if self.chooser.random() < kinship else None
            genes = Genes(self.chooser, self._letters) if parent is None else classes[parent].mutant()
            outline = _outline(symbol(genes))
            if all(np.abs(outline - other).max() > VISIBLE for other in outlines):
                outlines.append(outline)
                families.append(len(classes) if parent is None else families[parent])
                classes.append(genes)
        looseness = self.chooser.uniform(0.6, 1.7)

        def figure(number: int, writer: int) -> Figure:
            classes[number].looseness = looseness * (writer < OTHERS)
            return symbol(classes[number])

        return self._reordered(self._drawn(families, figure, Writer, art=True), self.chooser.choice([0, 0.1, 0.3, 0.5]))

    def gestures(self, size: int) -> Pool:
        """Single strokes. In some vocabularies a stroke and its reverse are two classes; in others they are one."""
        twins, wayward = self.chooser.choice([(0, 0), (0, 0.03), (0, 0.25), (0.2, 0), (0.5, 0), (0.8, 0)])
        classes: list[Callable[[float], Figure]] = []
        outlines: list[np.ndarray] = []
        while len(classes) < size:
            shape = self._gesture()
            for turn in self.chooser.sample([1, 1j, -1, -1j], self.chooser.choice([1, 1, 2, 4])):
                outline = _outline(moved(shape(0), 0, turn))
                if all(np.abs(outline - other).max() > 2 * VISIBLE for other in outlines):
                    outlines.append(outline)
                    classes.append(lambda loose, shape=shape, turn=turn: moved(shape(loose), 0, turn))
                    if self.chooser.random() < twins:
                        classes.append(lambda loose, twin=classes[-1]: _backwards(twin(loose)))
        looseness = self.chooser.uniform(0.4, 1.5)

        def figure(number: int, writer: int) -> Figure:
            drawn = classes[number](looseness)
            return _backwards(drawn) if self.chooser.random() < wayward else drawn

        return self._reordered(self._drawn(range(size), figure, Obedient, art=False), wayward / 2)

    def _gesture(self) -> Callable[[float], Figure]:
        """A stroke as a function of how loosely it is drawn."""
        chooser, kind = self.chooser, self.chooser.random()
        if kind < 0.15:
            heading = chooser.choice([0, 0, 0.785])
            return lambda loose: line(0, cmath.rect(1, heading + chooser.gauss(0, 0.05 * loose)))
        if kind < 0.21:
            return lambda loose: moved(ellipse(0, 1), 0, cmath.rect(1, chooser.gauss(0, 0.5 * loose)))
        if kind < 0.27:
            return lambda loose: arc(0, 1, chooser.gauss(0, 15 * loose), chooser.gauss(180, 15 * loose))
        if kind < 0.45:
            stroke = max(chooser.choice(chooser.choice(self._letters)), key=len)
            return lambda loose: [stroke]
        genes = Genes(chooser, self._letters)

        def drawn(loose: float) -> Figure:
            genes.looseness = loose
            return path(genes, "")

        return drawn

    def _drawn(
        self, habits: Sequence[int], figure: Callable[[int, int], Figure], hand: type[Writer], art: bool
    ) -> Pool:
        """`figure(class, writer)` is a writer's idea of a class; writer 0 draws the own drawings."""
        writers, inks = [hand(self.chooser.getrandbits(32)) for _ in range(OTHERS + 1)], []
        # A quirk of one class alone would be a clue that real hands do not give: theirs run through a whole family.
        drift, lapses = self.chooser.uniform(0, 4 if art else 1), self.chooser.choice([0, 0, 0.1, 0.3])
        for number, habit in enumerate(habits):
            usual = figure(number, 0)
            for _ in range(OWN):
                drawn = figure(number, 0) if self.chooser.random() < drift else usual
                order = self.chooser.random() if self.chooser.random() < lapses else habit
                inks.append(writers[0].draw(drawn, self.rng, str(order)))
            inks += [writers[n].draw(figure(number, n), self.rng, str(habit)) for n in range(1, OTHERS + 1)]
            if art:
                inks[-1] = clean(figure(number, OTHERS))
        own = self.chooser.uniform(0.2, 1.5)
        pool = Pool.of(Batch.of(inks), np.arange(len(inks)) // EACH)
        return self._varied(pool, own, own + self.chooser.uniform(0.1, 0.6), art, lifts=hand is Writer)

    def _varied(self, pool: Pool, own: float, others: float, art: bool = False, lifts: bool = True) -> Pool:
        strength = np.resize([own] * OWN + [others] * OTHERS, len(pool.sizes))
        strength *= self.rng.lognormal(-0.1, 0.3, len(strength))
        strength[EACH - 1 :: EACH] *= not art
        varied = distorted(pool, strength, self.rng)
        relifted = (self.rng.random(len(strength)) < (self.chooser.random() if lifts else 0.03)).repeat(pool.sizes)
        return replace(varied, first=np.where(relifted, varied.first, pool.first))

    def _reordered(self, pool: Pool, share: float) -> Pool:
        """That share of the drawings with their strokes shuffled, and half of those strokes reversed."""
        starts = np.flatnonzero(pool.first)
        lengths, drawing = np.diff(starts, append=len(pool.first)), owners(pool.sizes)[starts]
        changed = (self.rng.random(len(pool.sizes)) < share)[drawing]
        order = np.lexsort((self.rng.random(len(starts)) * changed, drawing))
        starts, lengths = starts[order], lengths[order]
        forwards = ranges(starts, lengths)
        backwards = (2 * starts + lengths - 1).repeat(lengths) - forwards
        reverse = (changed & (self.rng.random(len(starts)) < 0.5)).repeat(lengths)
        first = np.zeros_like(pool.first)
        first[offsets(lengths)[:-1]] = True
        return replace(pool, points=pool.points[np.where(reverse, backwards, forwards)], first=first)


def _outline(figure: Figure) -> np.ndarray:
    """How far the ink is from each point of a grid."""
    arc = Batch.of([clean(figure)]).arc()
    return np.abs(arc.resample((arc.length * 20).astype(int) + 1)[:, None] - PROBES).min(axis=0)


def _backwards(figure: Figure) -> Figure:
    return [piece[::-1] for piece in reversed(figure)]
