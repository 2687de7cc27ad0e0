"""The index of a large file: embeddings as bytes, grouped in k-means cells, of which a search reads the nearest few."""

from functools import cached_property

import numpy as np
from numkong import PackedMatrix

from sketchsql.arrays import Floats, Ints
from sketchsql.index.codes import Codes, Entries, apart, decode, pack, rounded
from sketchsql.index.vectors import Vectors

INDEXED_FROM = 12_000  # sketches; below this, scanning them all is as fast. The index goes again at half of it
USUAL_SIZE = 120  # sketches in a new cell
LARGEST_SIZE = 240  # a fuller cell is split
SMALLEST_SIZE = 20  # a cell that deletions leave emptier is dissolved
_LLOYD_STEPS = 5


class Centres:
    """The cells' centres, `values`, (cells, dimensions), and their `ids`."""

    def __init__(self, centres: Vectors) -> None:
        self.ids, self.values = centres
        self.halves = np.einsum("ij,ij->i", self.values, self.values) / 2

    def nearness(self, points: Floats) -> Floats:
        """(..., cells): −½ the squared distance from each point, plus a constant for each point."""
        return np.asarray(points @ self.values.T - self.halves)

    def squares(self, directions: Codes) -> Floats:
        """(directions, cells): the squared distance from the unit vector in each direction, quickly and roughly."""
        packed, slopes, least = self._rough
        squares = apart(directions, [packed])
        squares *= slopes
        squares += least
        return squares

    @cached_property
    def _rough(self) -> tuple[PackedMatrix, Floats, Floats]:
        """|q − c|² = 2 |c| (1 − cos) + (1 − |c|)²"""
        lengths = np.sqrt(2 * self.halves)
        blocks = np.array_split(self.values, len(self.values) // 256 + 1)  # so that little memory is needed
        return pack(np.concatenate([rounded(block) for block in blocks])), 2 * lengths, (1 - lengths) ** 2

    def nearest(self, points: Floats) -> Ints:
        """The id of the nearest cell to each of (n, dimensions)."""
        blocks = np.array_split(points, len(points) // 512 + 1)
        return np.concatenate([self.ids[self.nearness(block).argmax(axis=1)] for block in blocks])


def partition(entries: Entries, seeds: Floats) -> list[tuple[Floats, Entries]]:
    """Group entries afresh into cells of about the usual size, starting k-means from the centres that they had."""
    points = decode(entries)
    if (entries["codes"] == entries["codes"][0]).all():  # no centres can part copies, so they are cut in order of id
        ordered = entries[entries["id"].argsort()]
        return [(points[0], ordered[at : at + USUAL_SIZE]) for at in range(0, len(entries), USUAL_SIZE)]
    count = max(2, round(len(entries) / USUAL_SIZE))
    labels = _k_means(points, _spread(points, seeds[: count - 1], count))
    if (labels == labels[0]).all():  # too alike for float32
        labels = np.arange(len(entries)) * count // len(entries)
    cells: list[tuple[Floats, Entries]] = []
    for label in np.unique(labels):
        inside = labels == label
        too_many = inside.sum() > LARGEST_SIZE
        cells += partition(entries[inside], seeds[:0]) if too_many else [(points[inside].mean(axis=0), entries[inside])]
    return cells


def _spread(points: Floats, seeds: Floats, count: int) -> Floats:
    """k-means++: add points to the seeds, each drawn in proportion to its squared distance from those so far."""
    rng = np.random.default_rng(0)
    chosen = list(seeds) if len(seeds) else [points[rng.integers(len(points))]]
    squares = 1 - 2 * Centres(Vectors(np.arange(len(chosen)), np.array(chosen))).nearness(points).max(axis=1)
    while len(chosen) < count:
        weights = np.maximum(squares, 1e-9).cumsum(dtype=float)
        chosen.append(points[weights.searchsorted(rng.random() * weights[-1])])
        squares = np.minimum(squares, 2 - 2 * (points @ chosen[-1]))
    return np.array(chosen)


def _k_means(points: Floats, centres: Floats) -> Ints:
    """Each point's group, by Lloyd's steps. scikit-learn's runs on OpenMP, which hangs for ever in a forked child."""
    for _ in range(_LLOYD_STEPS):
        labels = Centres(Vectors(np.arange(len(centres)), centres)).nearest(points)
        order = labels.argsort(kind="stable")
        _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
        centres = (np.add.reduceat(points[order], starts) / sizes[:, None]).astype(np.float32)
        if np.count_nonzero(sizes >= SMALLEST_SIZE) > 1:  # or every outlier would keep a cell to itself
            centres = centres[sizes >= SMALLEST_SIZE]
    return Centres(Vectors(np.arange(len(centres)), centres)).nearest(points)
