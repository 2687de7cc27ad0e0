"""Made-up vocabularies to learn from: a few dozen classes, drawn several times by one writer and once by others."""

import cmath
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.ink import Batch
from sketchsql.synthetic.figures import Figure, arc, clean, ellipse, line, moved
from sketchsql.synthetic.writer import Plan, Writer
from tools.fit_recognizer import hands
from tools.train.distort import POSES, posed
from tools.train.generate import PROBES, VISIBLE
from tools.train.genes import Genes
from tools.train.grammar import path, symbol
from tools.train.pool import Pool
from tools.train.sources import Sources

OWN, OTHERS = 6, 6  # drawings of each class. The last of the others is clean art, where the vocabulary has any
EACH = OWN + OTHERS

_MESSY = 0.16  # the share of drawings that suffer a mess
_BACKWARDS = [0.03] * OWN + [0.09] * OTHERS  # and that are made from the other end, which one writer seldom does
_RESTARTED = 0.15  # and whose loops start somewhere else
_MOST_STROKES = 6  # of a drawing, that are looked at in finding others made the same way


class Vocabulary(NamedTuple):
    kind: str
    pool: Pool  # class by class, EACH of each
    messy: Bools  # (drawings,)


class Obedient(Writer):
    """Draws a gesture as it is prescribed: in one stroke, from its start."""

    def _plan(self, figure: Figure, habit: random.Random) -> Plan:
        return [figure]


class Schooled(Writer):
    """Draws the strokes of a symbol in the order that its art has them, as a script is taught."""

    def _plan(self, figure: Figure, habit: random.Random) -> Plan:
        return [[piece] for piece in figure]


class Maker:
    """Real classes are those that the embedding never saw, since it is too sure of the others."""

    def __init__(self, sources: Sources, seed: int) -> None:
        self.chooser, self.rng = random.Random(seed), np.random.default_rng(seed)
        self._real = {kind: sources.held_out(kind) for kind in ("characters", "latex", "doodles")}
        self._letters = self._real["characters"].figures() + self._real["latex"].figures()

    def vocabulary(self) -> Vocabulary:
        size = self.chooser.choice([4, 6, 8, 12, 16, 16, 24, 32])
        kind = self.chooser.choice(["symbols"] * 6 + ["gestures"] * 3 + ["latex"] * 4 + ["characters", "doodles"])
        directed = kind == "gestures" and self.chooser.random() < 0.5
        if kind == "gestures":
            pool = self._gestures(size, directed)
        else:
            pool = self._symbols(size) if kind == "symbols" else self._drawn_by_people(self._real[kind], size)
        if self.chooser.random() < 0.1:
            pool = self._with_dashed_twins(pool)
        relifts = self.chooser.uniform(0, 0.1 if kind == "gestures" else 0.6)
        pool = hands.changed(pool, self.rng.random(len(pool)) < relifts, hands.relifted, self.rng)
        pool = hands.changed(pool, self.rng.random(len(pool)) < _RESTARTED, hands.restarted, self.rng)
        luck = self.rng.random(len(pool))
        messy, backwards = luck < _MESSY, (luck > 1 - np.resize(_BACKWARDS, len(pool))) & (not directed)
        pool = hands.changed(hands.changed(pool, messy, hands.messed, self.rng), backwards, hands.reversed_, self.rng)
        return Vocabulary(kind, pool, messy | backwards)

    def _drawn_by_people(self, source: Pool, size: int) -> Pool:
        """These sets have one drawing a writer, so the own drawings are distortions of one, or else those by people
        who went about it in the same way. There are a few lapses.
        """
        classes = [members for members in source.classes if len(members) >= EACH]
        first = self.chooser.randrange(len(classes))  # neighbours by name are often alike
        picked = (classes * 2)[first:][: min(size, len(classes))]
        if self.chooser.random() < 0.5:
            picked = self.chooser.sample(classes, len(picked))
        if self.chooser.random() < 0.5:
            chosen, strength = np.array([self._alike_first(source, members) for members in picked]), 0.2
        else:
            chosen = np.array([self.rng.choice(members, EACH, False) for members in picked])
            usual = self.rng.random((len(picked), OWN)) > self.chooser.uniform(0, 0.3)
            chosen[:, :OWN], strength = np.where(usual, chosen[:, :1], chosen[:, :OWN]), self.chooser.uniform(0.5, 1.6)
        pool = posed(source.take(chosen.ravel()), np.full(chosen.size, self.chooser.randrange(POSES)))
        pool = self._varied(pool, strength, self.chooser.uniform(0, 0.6))
        return self._reordered(pool, self.chooser.choice([0, 0, 0.03, 0.1, 0.3]))

    def _alike_first(self, source: Pool, members: Ints) -> Ints:
        """EACH of a class's drawings. The strokes of the first OWN start and end most nearly where one's do."""
        members = self.rng.permutation(members)[: 10 * EACH]
        ends = np.zeros((len(members), _MOST_STROKES, 2), complex)
        for row, strokes in enumerate(source.take(members).strokes()):
            ends[row, : len(strokes)] = [stroke[[0, -1]] + 1 for stroke in strokes[:_MOST_STROKES]]
        alike = np.abs(ends - ends[0]).sum(axis=(1, 2)).argsort()
        return members[np.append(alike[:OWN], self.rng.choice(alike[OWN:], OTHERS, False))]

    def _symbols(self, size: int) -> Pool:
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

        if self.chooser.random() < 0.15:
            return self._drawn(families, figure, Schooled, art=True)
        return self._reordered(self._drawn(families, figure, Writer, art=True), self.chooser.choice([0, 0.1, 0.3, 0.5]))

    def _gestures(self, size: int, directed: bool) -> Pool:
        """Single strokes. If `directed`, some of them and their reverses are two classes."""
        twins = self.chooser.choice([0.2, 0.5, 0.8]) * directed
        wayward = self.chooser.choice([0, 0, 0.25]) * (not directed)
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

        return self._drawn(range(size), figure, Obedient, art=False)

    def _gesture(self) -> Callable[[float], Figure]:
        """A stroke as a function of how loosely it is drawn."""
        chooser, kind = self.chooser, self.chooser.random()
        if kind < 0.15:
            heading = chooser.choice([0, 0, 0.785])
            return lambda loose: line(0, cmath.rect(1, heading + chooser.gauss(0, 0.05 * loose)))
        if kind < 0.3:  # people start a loop almost anywhere
            loop = chooser.choice([ellipse(0, 1), ellipse(0, 1), ellipse(0, 1.6, 1), ellipse(0, 1, 1.6)])[0][:-1]
            return lambda loose: [loop[(np.arange(len(loop) + 1) + round(chooser.gauss(0, 8 * loose))) % len(loop)]]
        if kind < 0.35:
            return lambda loose: arc(0, 1, chooser.gauss(0, 15 * loose), chooser.gauss(180, 15 * loose))
        if kind < 0.5:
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
        pool = Pool.of(inks, [""] * len(inks))
        return self._varied(pool, own, own + self.chooser.uniform(0.1, 0.6), art)

    def _varied(self, pool: Pool, own: float, others: float, art: bool = False) -> Pool:
        return hands.varied(
            pool, np.resize([own] * OWN + [others] * (OTHERS - 1) + [others * (not art)], len(pool)), self.rng
        )

    def _reordered(self, pool: Pool, share: float) -> Pool:
        return hands.reordered(pool, self.rng.random(len(pool)) < share, self.rng)

    def _with_dashed_twins(self, pool: Pool) -> Pool:
        """The pool with more classes: its first few again, dashed."""
        twins = hands.varied(pool.take(np.arange(EACH * self.chooser.randint(1, 4))), 0.6, self.rng)
        return Pool.joined([pool, hands.changed(twins, np.ones(len(twins), bool), hands.in_dashes, self.rng)])


def _outline(figure: Figure) -> np.ndarray:
    """How far the ink is from each point of a grid."""
    arc = Batch.of([clean(figure)]).arc()
    return np.abs(arc.resample((arc.length * 20).astype(int) + 1)[:, None] - PROBES).min(axis=0)


def _backwards(figure: Figure) -> Figure:
    return [piece[::-1] for piece in reversed(figure)]
