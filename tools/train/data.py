"""The batches that training draws from its sources."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints
from tools.train.distort import POSES, distorted, posed, tilted
from tools.train.export import front
from tools.train.generate import DRAWINGS, SIBLINGS
from tools.train.mess import Marks, messed
from tools.train.pool import Pool
from tools.train.sources import Sources

REAL, FAMILIES, ART = 104, 10, 12  # in a batch: real drawings, families of symbols, and couples of art classes

_REAL = ("doodles", "characters", "latex")
_MOST_OF_A_CLASS = 150  # drawings that count towards how often a class is picked
_ART_SHARE = 0.2  # of a real class that has art: how often the art stands for it
_UPRIGHT = 0.4  # the share of real drawings and art that stay as they are; the rest take any pose
_NEIGHBOURS = 8  # classes: how far apart in the order of names the two of a couple are, at most


class Lesson(NamedTuple):
    maps: Floats  # (n, CHANNELS, SIDE, SIDE): pairs, of which drawings 2i and 2i + 1 are of one class; then real ones
    classes: Ints  # (REAL,): each pose of a real class is a class of its own


class Data:
    """`data[step]` is that step's batch, which depends on the seed and the step's number alone."""

    def __init__(self, sources: Sources) -> None:
        def pool(*names: str) -> Pool:
            return Pool.joined([sources.trained(name) for name in names])

        self.seed = sources.seed
        by_hand = pool(*_REAL, *(f"{kind},pictured" for kind in _REAL))
        self.real = Pool.joined([by_hand, pool("latex,typeset", "doodles,icons")])
        self.symbols = sources.whole("symbols")
        self.art = pool("icons", "icons,filled", "icons,redrawn", "glyphs", "glyphs,redrawn")
        self.classes = len(self.real.classes) * POSES

        self._is_art = np.arange(len(self.real)) >= len(by_hand)
        hands, art = (np.bincount(self.real.labels, kind)[self.real.labels] for kind in (~self._is_art, self._is_art))
        odds = np.sqrt(hands.clip(max=_MOST_OF_A_CLASS)) * np.where(self._is_art, _ART_SHARE / art.clip(1), 1 / hands)
        self._real_bounds = odds.cumsum() / odds.sum()
        odds = np.array([len(members) - 1.0 for members in self.art.classes]) ** 1.5  # most often, those in many styles
        self._art_bounds = odds.cumsum() / odds.sum()
        self._art_bounds[-1] = self._real_bounds[-1] = 1

    def __getitem__(self, step: int) -> Lesson:
        rng = np.random.default_rng([self.seed, step])
        real, poses = self._real_bounds.searchsorted(rng.random(REAL)), _poses(REAL, rng)
        symbols, art = self._symbol_pairs(rng), self._art_pairs(rng)
        drawings = Pool.joined([self.symbols.take(symbols), self.art.take(art), self.real.take(real)])
        all_poses = [rng.integers(POSES, size=FAMILIES).repeat(2 * SIBLINGS), _poses(ART, rng).repeat(4), poses]
        clean = np.concatenate([symbols % DRAWINGS == 0, np.arange(len(art)) % 2 == 0, self._is_art[real]])
        strength = rng.uniform(0.3, 1.35, len(drawings)) * (~clean | (rng.random(len(drawings)) < 0.5))
        drawings = tilted(distorted(posed(drawings, np.concatenate(all_poses)), strength, rng), rng)
        return Lesson(
            maps_of([messed(*marks, rng) for marks in drawings.drawings()]), self.real.labels[real] * POSES + poses
        )

    def _symbol_pairs(self, rng: np.random.Generator) -> Ints:
        """Two drawings of each class of some families."""
        families = rng.choice(len(self.symbols) // (SIBLINGS * DRAWINGS), FAMILIES, replace=False)
        classes = (families[:, None] * SIBLINGS + np.arange(SIBLINGS)).ravel()
        return (classes[:, None] * DRAWINGS + rng.random((len(classes), DRAWINGS)).argsort()[:, :2]).ravel()

    def _art_pairs(self, rng: np.random.Generator) -> Ints:
        """Two drawings of each of some classes, the cleaner first. Classes come in couples whose names are near."""
        chosen = self._art_bounds.searchsorted(rng.random(ART))
        classes = np.stack([chosen, chosen - rng.integers(1, _NEIGHBOURS, ART)], axis=1).ravel()
        members = (self.art.classes[c] for c in classes)
        return np.concatenate([np.sort(np.resize(rng.permutation(some), 2)) for some in members])


def _poses(count: int, rng: np.random.Generator) -> Ints:
    return rng.integers(POSES, size=count) * (rng.random(count) >= _UPRIGHT)


def maps_of(drawings: list[Marks]) -> Floats:
    """What the network sees of each drawing, from the graph that ships."""
    graph, maps = front(), []
    for points, first in drawings:
        lengths = np.bincount(first.cumsum())[1:].astype(np.int32)
        maps += graph.run(["maps"], points=points.astype(complex).view(float).reshape(-1, 2), lengths=lengths)
    return np.concatenate(maps)
