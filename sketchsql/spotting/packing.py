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
    groups = groups.take(useful)
    firsts = groups.strokes[groups.starts]
    part = connected(int(groups.strokes.max(initial=0)) + 1, groups.strokes, firsts[owners(groups.sizes)])[firsts]
    rivals: dict[int, list[tuple[int, list[int]]]] = {}
    for number, key, strokes in zip(useful.tolist(), part.tolist(), groups.split(), strict=True):
        rivals.setdefault(key, []).append((number, strokes.tolist()))
    return np.array([number for some in rivals.values() for number in _best_of(some, gains)], np.intp)


def _best_of(rivals: list[tuple[int, list[int]]], gains: Floats) -> list[int]:
    """By beam search. A choice is its gain, a bit for each stroke that it uses, and one for each rival in it."""
    bits: dict[int, int] = {}
    choices = [(0.0, 0, 0)]
    for place, (number, strokes) in enumerate(rivals):
        mine = sum(1 << bits.setdefault(stroke, len(bits)) for stroke in strokes)
        more = [(gain + gains[number], used | mine, has | 1 << place) for gain, used, has in choices if not used & mine]
        choices = nlargest(_BEAM, choices + more)
    return [number for place, (number, _) in enumerate(rivals) if choices[0][2] >> place & 1]
