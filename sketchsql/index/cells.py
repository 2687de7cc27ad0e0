"""The index of a large file: embeddings as bytes, grouped in k-means cells, of which a search reads the nearest few."""

from collections.abc import Callable

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.errors import DamageError
from sketchsql.index.targets import Point
from sketchsql.index.vectors import Vectors, within_reach
from sketchsql.shape import DIMENSIONS

ENTRY = np.dtype([("id", "<i8"), ("scale", "<f4"), ("codes", "i1", DIMENSIONS)])
type Entries = np.ndarray  # (n,) of ENTRY

INDEXED_FROM = 12_000  # sketches; below this, scanning them all is as fast. The index goes again at half of it
USUAL_SIZE = 150  # sketches in a new cell
LARGEST_SIZE = 300  # a fuller cell is split
SMALLEST_SIZE = 20  # a cell that deletions leave emptier is dissolved
_LLOYD_STEPS = 5

_FIRST_PROBES = 11  # cells read before it is known how far the kth result lies
_COVER = 3  # candidates for each result wanted, at least
_REACH = 0.4  # see `shortlist`; enough for a recall of 0.98 on the benchmark's million
_MOST_PROBES = 5  # times the first probes: far from all ink, every cell is about as near as the next
_ROUGHNESS = 0.002  # three times the usual error of a distance worked out from bytes
_CROWD = 0.05  # cells are a crowd if their squared distance apart is under this share of that from the query
_CROWD_SIZE = 3  # more cells than this make a crowd
_SCANNED = 64  # cells turned into floats at once: they stay in the processor's cache


def encode(vectors: Vectors) -> Entries:
    """Each vector as a byte for each dimension, and the scale that gives those bytes a length of 1."""
    peaks = np.abs(vectors.values).max(axis=1, keepdims=True)
    if not (peaks > 1e-6).all():
        raise DamageError("a stored vector is zero")
    codes = np.rint(vectors.values * (127 / peaks))
    entries = np.empty(len(codes), ENTRY)
    entries["id"], entries["codes"], entries["scale"] = vectors.ids, codes, 1 / np.linalg.norm(codes, axis=1)
    return entries


def decode(entries: Entries) -> Floats:
    return np.asarray(entries["codes"] * entries["scale"][:, None])


class Centres:
    """The cells' centres, `values`, (cells, dimensions), and their `ids`."""

    def __init__(self, centres: Vectors) -> None:
        self.ids, self.values = centres
        self.halves = np.einsum("ij,ij->i", self.values, self.values) / 2

    def nearness(self, points: Floats) -> Floats:
        """(..., cells): −½ the squared distance from each point, plus a constant for each point."""
        return np.asarray(points @ self.values.T - self.halves)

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
    return Centres(Vectors(np.arange(len(centres)), centres)).nearest(points)


def _first_cells(centres: Centres, gaps: Floats, count: int, modes: Floats) -> Ints:
    """The nearest cells. Copies of one drawing can fill any number, so a crowd of cells counts as one.

    `gaps`, (cells,), are the centres' squared distances from the `modes`, less that of the nearest.
    """
    chosen: list[Ints] = []
    left, offset = gaps, modes[0] - centres.values[gaps.argmin()]
    distance = float(offset @ offset)
    while count > 0:
        near = within_reach(left, count)
        near = near[left[near] < np.inf] if chosen else near
        values, halves = centres.values[near], centres.halves[near]
        least = halves - (_CROWD / 2 * (gaps[near] + distance) + 1e-6)
        crowded = values @ values.T - halves >= least[:, None]
        if np.count_nonzero(crowded) == len(near) or (sizes := crowded.sum(axis=1)).max() <= _CROWD_SIZE:
            return np.concatenate([*chosen, near])
        head = near[sizes.argmax()]
        apart = 2 * (centres.halves[head] - centres.nearness(centres.values[head]))
        crowd = ((apart <= 4 * _CROWD * (gaps[head] + distance) + 1e-5) & (left < np.inf)).nonzero()[0]
        chosen.append(crowd)  # all of it, since any of its cells may have taken in another drawing
        left, count = left.copy(), count - 1
        left[crowd] = np.inf
    return np.concatenate(chosen)


def shortlist(
    centres: Centres,
    read: Callable[[Ints], Entries],
    target: Point,
    k: int,
    admit: Callable[[Ints], Bools] | None,
    exact: bool,
) -> Ints:
    """Ids that hold the k nearest: surely if `exact`, and otherwise nearly always. `admit` says which ids may be given.

    The nearest cells are read until they hold enough candidates. With d the distance of the kth of those, and c₀ the
    nearest centre, every other cell c with |q − c|² − |q − c₀|² ≤ REACH × d² is then read too.
    """
    nearness = centres.nearness(target.modes)
    gaps = 2 * (nearness.max(axis=1, keepdims=True) - nearness).min(axis=0)
    unread = np.ones(len(gaps), bool)
    ids: Ints = np.empty(0, np.int64)
    squares: Floats = np.empty(0, np.float32)
    coarsest = 0.0

    def probe(cells: Ints) -> None:
        nonlocal ids, squares, coarsest
        cells = cells[unread[cells]]
        unread[cells] = False
        found, measured = [ids], [squares]
        for at in range(0, len(cells), _SCANNED):
            entries = read(centres.ids[cells[at : at + _SCANNED]])
            if admit:
                entries = entries[admit(entries["id"])]
            found.append(entries["id"].copy())
            measured.append(target.squares(entries["codes"].astype(np.float32), entries["scale"]))
            if exact:
                coarsest = max(coarsest, float(entries["scale"].max(initial=0)))
        ids, squares = np.concatenate(found), np.concatenate(measured)

    probes = len(gaps) if exact else _FIRST_PROBES + len(target.modes) + _COVER * k // USUAL_SIZE
    few = probes < min(len(gaps), _MOST_PROBES * _FIRST_PROBES)  # a search for more reads through any crowd
    probe(_first_cells(centres, gaps, probes, target.modes) if few else within_reach(gaps, probes))
    while len(ids) < _COVER * k and probes < len(gaps):
        probes *= 2
        probe(within_reach(gaps, probes))
    if len(ids) <= k or (exact and not target.euclidean):
        return ids
    if probes < len(gaps):
        near = (gaps <= _REACH * (np.partition(squares, k - 1)[k - 1] + target.spread)).nonzero()[0]
        probe(near[within_reach(gaps[near], _MOST_PROBES * probes)])
    # Rounding moves a vector by at most half a step in each dimension, and rescaling it by as much again. That error
    # can fall on both the kth candidate and one that should displace it.
    margin = 2 * coarsest * DIMENSIONS**0.5 if exact else _ROUGHNESS
    reach = max(0.0, float(np.partition(squares, k - 1)[k - 1])) ** 0.5 + margin
    near = (squares <= reach**2).nonzero()[0]
    if not exact and len(near) > 2 * k + 32:  # copies, of which the first by id will do
        near = near[np.lexsort((ids[near], squares[near].round(6)))[: 2 * k + 32]]
    return np.asarray(ids[near])
