"""The best set of groups that share no stroke."""

from heapq import nlargest

import numpy as np

from sketchsql.arrays import Floats, Ints, owners
from sketchsql.spotting.proposals import Groups, connected

_BEAM = 32  # partial choices that are kept. Rivals for the same ink seldom allow more, so the answer is then exact


def best_apart(groups: Groups, gains: Floats) -> Ints:
    """The numbers of the groups, among those with a gain above 0, whose gains sum to most."""
    useful = (gains > 0).nonzero()[0]
    useful = useful[np.argsort(-gains[useful], kind="stable")]
    groups, chosen = groups.take(useful), list[int]()
    firsts = groups.strokes[groups.starts]
    part = connected(int(groups.strokes.max(initial=0)) + 1, groups.strokes, firsts[owners(groups.sizes)])[firsts]
    rivals: dict[int, list[tuple[int, frozenset[int]]]] = {}
    for number, key, strokes in zip(useful.tolist(), part.tolist(), groups.split(), strict=True):
        rivals.setdefault(key, []).append((number, frozenset(strokes.tolist())))
    for some in rivals.values():
        choices: list[tuple[float, frozenset[int], tuple[int, ...]]] = [(0.0, frozenset(), ())]
        for number, mine in some:
            choices += [
                (t + gains[number], used | mine, (*n, number)) for t, used, n in choices if used.isdisjoint(mine)
            ]
            choices = nlargest(_BEAM, choices, key=lambda choice: choice[0])
        chosen += choices[0][2]
    return np.array(chosen, np.intp)
