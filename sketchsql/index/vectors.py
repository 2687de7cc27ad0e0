"""Vectors with their ids, and rankings of them."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, among

_SORTED = 100  # so few more than are wanted are quicker to sort than to sift


class Vectors(NamedTuple):
    ids: Ints  # (n,), ascending
    values: np.ndarray  # (n, dimensions)

    def only(self, ids: Ints) -> Vectors:
        return self.take(among(self.ids, np.sort(ids)).nonzero()[0])

    def without(self, ids: Ints) -> Vectors:
        gone = among(self.ids, np.sort(ids))
        return self.take(np.flatnonzero(~gone)) if gone.any() else self

    def take(self, rows: Ints) -> Vectors:
        return Vectors(self.ids[rows], self.values.take(rows, axis=0))

    def joined(self, *others: Vectors) -> Vectors:
        """These and others with other ids."""
        filled = [part for part in (self, *others) if len(part.ids)]
        if len(filled) < 2:
            return filled[0] if filled else self
        whole = Vectors(*map(np.concatenate, zip(*filled, strict=True)))
        return whole if (whole.ids[1:] > whole.ids[:-1]).all() else whole.take(whole.ids.argsort(kind="stable"))


class Ranking(NamedTuple):
    ids: Ints
    distances: Floats


def best(ids: Ints, distances: Floats, k: int) -> Ranking:
    """The k nearest, nearest first, ties by id."""
    if len(ids) > _SORTED + k:
        near = within_reach(distances, k)
        ids, distances = ids[near], distances[near]
    order = np.lexsort((ids, distances))[:k]
    return Ranking(ids[order], distances[order])


def merged(rankings: list[Ranking], k: int) -> Ranking:
    """The k nearest of several rankings, which share no id."""
    ids, distances = map(np.concatenate, zip(*rankings, strict=True))
    return best(ids, distances, k)


def kth_least(values: Floats, k: int) -> float:
    """Counting from 1."""
    ordered = values.copy()
    ordered.partition(k - 1)
    return float(ordered.item(k - 1))


def smallest(values: Floats, count: int) -> Floats:
    """That many at most, in order."""
    ordered = values.copy()
    if count < len(ordered):
        ordered.partition(count)
    ordered[:count].sort()
    return ordered[:count]


def within_reach(values: Floats, k: int, margin: float = 0.0) -> Ints:
    """Where the k least values are, with any that lie within `margin` of the kth."""
    if k >= len(values):
        return np.arange(len(values))
    near: Bools = values <= kth_least(values, k) + margin
    return near.nonzero()[0]
