"""The nearest others of every row of a table of vectors."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints

_ALL_PAIRS_UP_TO = 20_000  # rows. More are put in cells, and each is compared only with the rows of nearby cells
_CELL = 400  # rows in a usual cell
_COMPARED = 8000  # rows that each is then compared with, at least
_BLOCK = 2**22  # distances worked out at once


class Neighbours(NamedTuple):
    rows: Ints  # (n, k), the nearest first; never the row itself
    distances: Floats  # (n, k)


def neighbours(vectors: Floats, k: int) -> Neighbours:
    """Of unit `vectors`, (n, dimensions). With few rows, k is cut to n − 1."""
    count = len(vectors)
    k = max(0, min(k, count - 1))
    rows, products = np.empty((count, k), np.int32), np.empty((count, k), np.float32)
    for asking, among in _cells(vectors) if k else []:
        theirs, step = vectors[among], max(1, _BLOCK // len(among))
        for at in range(0, len(asking), step):
            some = asking[at : at + step]
            table = vectors[some] @ theirs.T
            table[np.arange(len(some)), at + np.arange(len(some))] = -np.inf
            near = table.argpartition(-k, axis=1)[:, -k:]
            near = np.take_along_axis(near, np.argsort(-np.take_along_axis(table, near, axis=1), axis=1), axis=1)
            rows[some], products[some] = among[near], np.take_along_axis(table, near, axis=1)
    return Neighbours(rows, np.sqrt(np.maximum(2 - 2 * products, 0)))


def _cells(vectors: Floats) -> list[tuple[Ints, Ints]]:
    """Each cell's rows, and the rows that they are compared with, which begin with their own."""
    count, rng = len(vectors), np.random.default_rng(0)
    if count <= _ALL_PAIRS_UP_TO:
        return [(np.arange(count), np.arange(count))]
    centres = vectors[rng.choice(count, count // _CELL, replace=False)]
    blocks = np.array_split(vectors, count * len(centres) // _BLOCK + 1)
    cell = np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])
    members = np.split(cell.argsort(kind="stable"), np.bincount(cell).cumsum()[:-1])
    # A pile of copies is cut up, or it would take quadratic time.
    members = [part for rows in members if len(rows) for part in np.array_split(rows, len(rows) // _COMPARED + 1)]
    means, sizes = np.array([vectors[rows].mean(axis=0) for rows in members]), np.array([*map(len, members)])
    cells: list[tuple[Ints, Ints]] = []
    for number, rows in enumerate(members):
        far = np.square(means - means[number]).sum(axis=1)
        far[number] = -1
        order = far.argsort(kind="stable")
        nearby = order[: sizes[order].cumsum().searchsorted(_COMPARED) + 2]
        cells.append((rows, np.concatenate([members[other] for other in nearby])))
    return cells
