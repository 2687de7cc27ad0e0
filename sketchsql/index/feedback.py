"""Relevance feedback: from a query and its rated results to a better thing to look for."""

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.index.targets import Point

ALPHA, BETA = 0.2, 0.8


def rocchio(start: Floats, relevant: Floats, rounds: Ints) -> Floats:
    """The retrieval paper's rule: for each round in order, q = α q + β mean(that round's relevant vectors)."""
    point = start.astype(np.float64)
    for turn in np.unique(rounds):
        point = ALPHA * point + BETA * relevant[rounds == turn].mean(axis=0, dtype=np.float64)
    return point.astype(np.float32)


class Refined(Point):
    def __init__(self, start: Floats, rated: Floats, relevant: Bools) -> None:
        point = rocchio(start, rated[relevant], np.zeros(relevant.sum(), int))
        super().__init__(point / np.linalg.norm(point))
