"""Sets of a page's strokes, and the many of them that are put forward as possible symbols."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.spotting.layout import Layout
from sketchsql.spotting.links import ARROW, NO_LINK, WIRE, Links

GROWN = 24  # strokes, at most, in a group that is grown one stroke at a time. Larger ones are islands

_LONGEST_RUN = 9  # strokes that are proposed as a group just for being drawn in turn
_WEAKEST = -3.5  # log-odds of a link that a group still grows along
_STRENGTHS = (-2, 0, 2)  # log-odds of the links that hold an island together
_SHORES = (0.03, 0.2, 0.6, 2)  # or gaps that do, as shares of the larger stroke
_COPIED = 256  # groups copied out of a page at once
_ADDED = 3  # strokes that are tried as one more member of a likely group


class Groups(NamedTuple):
    strokes: Ints  # those of each group in turn, ascending within a group
    sizes: Ints  # (groups,)

    @classmethod
    def of(cls, sets: Sequence[Iterable[int]]) -> Groups:
        lists = [sorted(strokes) for strokes in sets]
        return cls(np.array([n for one in lists for n in one], np.intp), np.array([*map(len, lists)], np.intp))

    @classmethod
    def sorting(cls, strokes: Ints, sizes: Ints) -> Groups:
        """From strokes that are in any order within a group."""
        base = owners(sizes) * (int(strokes.max(initial=0)) + 1)
        return cls(np.sort(base + strokes) - base, sizes)

    @property
    def starts(self) -> Ints:
        return offsets(self.sizes)[:-1]

    def take(self, chosen: Ints) -> Groups:
        return Groups(self.strokes[ranges(self.starts[chosen], self.sizes[chosen])], self.sizes[chosen])

    def joined(self, *others: Groups) -> Groups:
        return Groups(*map(np.concatenate, zip(self, *others, strict=True)))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """(groups, ...): over each group's members, of `values`, (strokes of the page, ...)."""
        return np.add.reduceat(values[self.strokes], self.starts)

    def split(self) -> list[Ints]:
        return list(np.split(self.strokes, self.starts)[1:])

    def drawings(self, page: Batch, turns: np.ndarray) -> Batch:
        """Each group as a drawing of its own, multiplied by its complex number in `turns`."""
        batch = page.regroup(*self)
        return Batch(batch.points * turns.repeat(self.sums(page.lengths)), batch.time, batch.lengths, self.sizes)

    def in_blocks(self, page: Batch, turns: np.ndarray | complex = 1) -> Iterator[Batch]:
        """The same, a few at a time, so that a large page's groups are never all copied at once."""
        each, turns = np.arange(len(self.sizes)), np.broadcast_to(turns, len(self.sizes))
        for at in range(0, len(each), _COPIED):
            yield self.take(each[at : at + _COPIED]).drawings(page, turns[at : at + _COPIED])


def keys(count: int) -> Ints:
    """A random number for each stroke. A set is known by the sum of its own, which may wrap round."""
    return np.random.default_rng(0).integers(2**63, size=count)


def grown(layout: Layout, links: Links) -> Groups:
    """Each distinct stage of a growth from any stroke, and each short run of strokes in the order drawn."""
    count = len(links.odds)
    runs = np.arange(count)[:, None] + np.arange(GROWN)
    runs[(runs >= count) | (np.arange(GROWN) >= _LONGEST_RUN)] = -1
    paths = np.vstack([_grow(layout.neighbours, links.odds), runs])
    path, last = (paths >= 0).nonzero()
    distinct = np.unique(keys(count)[paths].cumsum(axis=1)[path, last], return_index=True)[1]
    sizes = last[distinct] + 1
    return Groups.sorting(paths.ravel()[ranges(path[distinct] * GROWN, sizes)], sizes)


def _grow(neighbours: Ints, links: Floats) -> Ints:
    """(strokes, GROWN): from each stroke, the strokes in the order that Prim's algorithm adds them, then −1."""
    count = len(links)
    paths = np.full((count, GROWN), -1)
    paths[:, 0] = growing = np.arange(count)
    frontier, odds = neighbours, links
    for step in range(1, min(count, GROWN)):
        going = odds.max(axis=1) > _WEAKEST
        if not going.any():
            break
        growing, frontier, odds = growing[going], frontier[going], odds[going]
        paths[growing, step] = added = frontier[np.arange(len(growing)), odds.argmax(axis=1)]
        new = neighbours[added]
        known = (new == paths[growing, :step].T[:, :, None]).any(axis=0)
        odds = np.hstack([np.where(frontier == added[:, None], NO_LINK, odds), np.where(known, NO_LINK, links[added])])
        frontier = np.hstack([frontier, new])
    return paths


def islands(layout: Layout, links: Links) -> Groups:
    """The connected parts of the page, of any size: by strong links, by nearness, and by nearness without the wires."""
    neighbours, count = layout.neighbours, len(links.odds)
    gaps = layout.gaps / np.maximum(layout.size[:, None], layout.size[neighbours])
    nested = (layout.low[:, None] >= layout.low[neighbours]) & (layout.high[:, None] <= layout.high[neighbours])
    near = np.array([(gaps < shore) | nested.all(axis=2) for shore in _SHORES])
    solid = links.roles[:, [ARROW, WIRE]].sum(axis=1) < 0.8
    strong = np.array([links.odds > strength for strength in _STRENGTHS])
    way, own, slot = np.concatenate([strong, near, near[:2] & solid[:, None] & solid[neighbours]]).nonzero()
    ways = len(_STRENGTHS) + len(_SHORES) + 2
    part = connected(ways * count, way * count + own, way * count + neighbours[own, slot])
    sizes = np.bincount(part)
    return Groups(part.argsort(kind="stable") % count, sizes[sizes > 0])


def connected(count: int, one: Ints, other: Ints) -> Ints:
    """(count,): the least node that each is joined to by these edges. scipy's is not worth loading for one insert."""
    root = np.arange(count)
    while len(one):
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(further := root[root], root):
            root = further
        apart = root[one] != root[other]
        one, other = root[one[apart]], root[other[apart]]
    return root


def varied(groups: Groups, layout: Layout, links: Links) -> Groups:
    """Each group without one of its strokes, and with one more of those that are most strongly linked to it."""
    count, group = len(links.odds), owners(groups.sizes)
    copies = groups.take(group)
    fewer = Groups(copies.strokes[copies.strokes != groups.strokes.repeat(copies.sizes)], copies.sizes - 1)
    pairs = (group[:, None] * count + layout.neighbours[groups.strokes]).ravel()
    pairs = pairs[np.argsort(-links.odds[groups.strokes].ravel(), kind="stable")]
    pairs = pairs[np.sort(np.unique(pairs, return_index=True)[1])]
    pairs = pairs[~np.isin(pairs, group * count + groups.strokes)]
    to, added = np.divmod(pairs[(pairs // count).argsort(kind="stable")], count)
    first = np.arange(len(to)) - to.searchsorted(to) < _ADDED
    copies = groups.take(to[first])
    more = Groups.sorting(np.insert(copies.strokes, copies.starts, added[first]), copies.sizes + 1)
    return fewer.take(fewer.sizes.nonzero()[0]).joined(more)
