"""Vectors with their ids, and rankings of them."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints


class Vectors(NamedTuple):
    ids: Ints  # (n,), ascending
    values: np.ndarray  # (n, dimensions)

    def only(self, ids: Ints) -> Vectors:
        return self.take(np.flatnonzero(np.isin(self.ids, ids)))

    def without(self, ids: Ints) -> Vectors:
        gone = np.isin(self.ids, ids)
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
    near = within_reach(distances, k)
    order = near[np.lexsort((ids[near], distances[near]))[:k]]
    return Ranking(ids[order], distances[order])


def within_reach(values: Floats, k: int, margin: float = 0.0) -> Ints:
    """Where the k least values are, with any that lie within `margin` of the kth."""
    if k >= len(values):
        return np.arange(len(values))
    near: Bools = values <= np.partition(values, k - 1)[k - 1] + margin
    return near.nonzero()[0]
