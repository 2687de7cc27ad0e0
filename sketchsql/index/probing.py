"""Searching the index: which cells to read, and the nearest of their entries."""

import math
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.errors import DamageError
from sketchsql.index.cells import Centres
from sketchsql.index.codes import ENTRY, apart, decode, pack
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Ranking, best, kth_least, merged, smallest

type Admit = Callable[[Ints], Bools] | None  # says which ids may be given

_REACH = 14  # see `nearest`; enough to find 99 in 100 of the ten nearest
_FEW, _GROWTH = 30, 0.4  # for more results than this, which lie in more cells, the reach grows by this power of k
_RANKS = np.arange(1, 101, dtype=np.float32)  # later cells share the last, so that a crowd of copies hides no other
_SLACK = 0.002  # a squared distance that covers the rounding of the centres
_LEEWAY = 1.3  # how far d² may exceed its estimate before more cells are read
_WIDER = 4  # what the estimate is multiplied by while there are too few candidates
_ROUGHNESS = 0.003  # four times the usual error of a distance from a target that is rounded to bytes
_BLOCK = 256  # cells that an exact search ranks at once


class Cell:
    """One cell's entries, ready to be searched."""

    __slots__ = ("blob", "ids", "packed")

    def __init__(self, blob: bytes) -> None:
        entries = np.frombuffer(blob, ENTRY)
        self.blob, self.ids, self.packed = blob, entries["id"], pack(entries["codes"])


type Read = Callable[[list[int]], list[Cell]]  # the cells with these ids


def nearest(centres: Centres, read: Read, target: Point, k: int, admit: Admit) -> Ranking:
    """Nearly always the k nearest.

    A cell's gap is its centre's squared distance from the target, less the nearest centre's. A cell is read if its gap
    times its rank by gap is at most REACH × d². At first d is the distance of the nearest centre, which is about that
    of the tenth result. If the kth result lies much further off, its distance takes over.
    """
    squares = centres.squares(target.modes)
    least = np.minimum.reduce(squares, axis=1, keepdims=True)
    squares -= least
    gaps = squares[0] if len(squares) == 1 else squares.min(axis=0)
    first = smallest(gaps, len(_RANKS))
    weighted, estimate = first * _RANKS[: len(first)], least.item(0) + target.spread + _SLACK
    factor = _REACH * len(squares) * max(k / _FEW, 1) ** _GROWTH
    found, unread = _Candidates(target, k, admit), None
    while True:
        reach = factor * estimate
        near = gaps <= max(first.item(weighted.searchsorted(reach, "right") - 1), reach / len(_RANKS))
        found.add(read(centres.ids[near if unread is None else near & unread].tolist()))
        if found.kth + target.spread <= _LEEWAY * estimate or not (unread := ~near).any():
            break
        estimate = estimate * _WIDER if found.kth == np.inf else found.kth + target.spread
    return found.best(_ROUGHNESS, most=2 * k + 32)


def exactly_nearest(centres: Centres, read: Read, target: Point, k: int, admit: Admit) -> Ranking:
    """Surely the k nearest: every cell is read."""
    rankings, margin = [], 2 * target.code_error() + 1e-3  # it can fall on the kth, and on one that should displace it
    for at in range(0, len(centres.ids), _BLOCK):
        found = _Candidates(target, k, admit)
        found.add(read(centres.ids[at : at + _BLOCK].tolist()))
        rankings.append(found.best(margin))
    return merged(rankings, k)


class _Candidates:
    """The entries of the cells read so far, with their rough squared distances: infinite, if they are not admitted."""

    def __init__(self, target: Point, k: int, admit: Admit) -> None:
        self._target, self._k, self._admit = target, k, admit
        self._cells: list[Cell] = []
        self._squares: Floats
        self.kth = np.inf  # the kth least of those

    def add(self, cells: list[Cell]) -> None:
        if not cells:
            return
        squares = self._target.squares_at(apart(self._target.codes, [cell.packed for cell in cells]))
        if self._admit:
            squares[~self._admit(np.concatenate([cell.ids for cell in cells]))] = np.inf
        self._squares = np.concatenate([self._squares, squares]) if self._cells else squares
        self._cells += cells
        if len(self._squares) >= self._k:
            self.kth = max(kth_least(self._squares, self._k), 0)
            if math.isnan(self.kth):
                raise DamageError("a vector in the index is zero")

    def best(self, margin: float, most: int | None = None) -> Ranking:
        """The k nearest by exact distance, of those whose rough distance is within `margin` of the kth."""
        squares, cells, size = self._squares, self._cells, ENTRY.itemsize
        near = (squares < (self.kth**0.5 + margin) ** 2).nonzero()[0]
        if most and len(near) > most:  # copies, of which the first by id will do
            ids = np.concatenate([cell.ids for cell in cells])[near]
            near = near[np.lexsort((ids, squares[near].round(6)))[:most]]
        starts, parts = list(accumulate([len(cell.blob) for cell in cells], initial=0)), []
        for place in near.tolist():
            cell = bisect_right(starts, place * size) - 1
            at = place * size - starts[cell]
            parts.append(cells[cell].blob[at : at + size])
        entries = np.frombuffer(b"".join(parts), ENTRY)
        return best(entries["id"], self._target.distances(decode(entries)), self._k)
