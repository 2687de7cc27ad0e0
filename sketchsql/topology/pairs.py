"""Which primitives are near each other, without comparing every pair; and the groups that pairs join."""

from collections.abc import Iterator

import numpy as np

from sketchsql.arrays import Floats, Ints, owners, ranges

FEW = 64  # primitives: in a drawing with no more, trying every pair is quicker than a grid
MOST_PAIRS = 1_000_000  # tried in one drawing; only a scribble or a heap has more, and there some are passed over
_CELL = 4  # root-mean-square radii: a disc then covers a few cells on average, whatever the sizes are
_MOST_CELLS = 2**20  # along one side
_CHUNK = 16_384  # pairs handed over at once


def near_pairs(drawing: Ints, centre: np.ndarray, radius: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Pairs `a < b` of discs that overlap and are in one drawing, in chunks. `drawing` is sorted."""
    for pairs in _candidates(drawing, centre, radius):
        for at in range(0, pairs.shape[1], _CHUNK):
            a, b = pairs[:, at : at + _CHUNK]
            overlap = np.abs(centre[a] - centre[b]) < radius[a] + radius[b]
            yield a[overlap], b[overlap]


def _candidates(drawing: Ints, centre: np.ndarray, radius: Floats) -> Iterator[Ints]:
    """(2, pairs) for all the small drawings together, then for one large drawing at a time."""
    sizes = np.bincount(drawing)
    stops = sizes.cumsum()
    yield _with_following((stops[drawing] - np.arange(1, len(drawing) + 1)) * (sizes <= FEW)[drawing])
    for large in (sizes > FEW).nonzero()[0]:
        part = slice(stops[large] - sizes[large], stops[large])
        yield _sharing_a_cell(centre[part], radius[part]) + part.start


def _with_following(counts: Ints) -> Ints:
    """(2, pairs): each index with that many of the next ones."""
    return np.array([owners(counts), ranges(np.arange(1, len(counts) + 1), counts)])


def _sharing_a_cell(centre: np.ndarray, radius: Floats) -> Ints:
    """(2, pairs): the discs whose boxes reach into one cell of a grid."""
    xy = np.array([centre.real, centre.imag])
    xy -= (xy - radius).min(axis=1, keepdims=True)
    cell = max(_CELL * np.sqrt(np.mean(radius**2)), (xy + radius).max() / (_MOST_CELLS - 1))
    low, high = ((xy - radius) / cell).astype(np.int64), ((xy + radius) / cell).astype(np.int64)
    width, height = high - low + 1
    disc = owners(width * height)
    row, column = np.divmod(ranges(np.zeros_like(width), width * height), width[disc])
    key = (low[0, disc] + column) * _MOST_CELLS + low[1, disc] + row
    order = key.argsort(kind="stable")
    key, disc, row, column = key[order], disc[order], row[order], column[order]

    later = key.searchsorted(key, "right") - np.arange(1, len(key) + 1)
    if later.sum() > MOST_PAIRS:
        kept = np.bincount(later)[:0:-1].cumsum()[::-1].cumsum()  # pairs left by a limit of 1, 2, ... for each
        later = np.minimum(later, max(1, int(kept.searchsorted(MOST_PAIRS))))
    a, b = _with_following(later)
    # Two boxes may share several cells; only the first counts, which is in the first row and column of one or other.
    first = ((row[a] == 0) | (row[b] == 0)) & ((column[a] == 0) | (column[b] == 0))
    return np.array([disc[a[first]], disc[b[first]]])


def components(count: int, a: Ints, b: Ints) -> Ints:
    """For each of `count` vertices, the lowest vertex that the edges (a, b) connect it to."""
    label = np.arange(count)
    while len(a):
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while ((root := label[label]) != label).any():
            label = root
        a, b = label[a], label[b]
        apart = a != b
        a, b = a[apart], b[apart]
    return label
