"""Changes to a test drawing. The messes are those of tools.train, so the models have met their kinds."""

import cmath
from collections.abc import Callable

import numpy as np

from sketchsql import Ink
from sketchsql.arrays import Bools
from tools.fit_recognizer import hands
from tools.train import mess
from tools.train.pool import Pool

Change = Callable[[np.ndarray, Bools, np.random.Generator], mess.Marks]


def tapped(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """A stray tap, two to four sizes from the middle."""
    return np.append(points, [cmath.rect(rng.uniform(2, 4), rng.uniform(0, cmath.tau))]), np.append(first, True)


def turned(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    return points * cmath.rect(1, rng.uniform(0, cmath.tau)), first


MESSES: dict[str, Change] = {
    "as drawn": lambda points, first, rng: (points, first),
    "a stray tap": tapped,
    "gone over again": mess.retraced,
    "from the other end": hands.reversed_,
    "tilted": hands.tilted,
    "dashed": hands.in_dashes,
    "a coarse device": mess.gridded,
}


def changed(inks: list[Ink], change: Change, rng: np.random.Generator) -> list[Ink]:
    pool = hands.changed(Pool.of(inks, [""] * len(inks)), np.ones(len(inks), bool), change, rng)
    return [Ink([[stroke.real, stroke.imag] for stroke in strokes]) for strokes in pool.strokes()]
