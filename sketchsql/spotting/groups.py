"""The groups of a page's strokes that may be symbols, whatever is taught or sought: the likeliest of those proposed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets, owners, ranges
from sketchsql.perceptron import chance
from sketchsql.spotting import networks
from sketchsql.spotting.layout import NEIGHBOURS, Layout
from sketchsql.spotting.links import NO_LINK, SYMBOL, Links, link
from sketchsql.spotting.pieces import Pieces
from sketchsql.spotting.proposals import GROWN, Groups, grown, islands, keys, varied

_WORTH = np.array([1, 0.02, 0.05])  # of a symbol, a letter and an arrow: people seldom look for the last two
_LEAST_CHANCE = 0.001  # for a group to be kept
_CROWDING = 8  # strokes, up to which a larger group is kept less readily
_SPARE = 8  # more groups, for a page of very few strokes
_MOST_RIVALS = 400  # groups that one stroke is in. A ruler with its ticks would otherwise take quadratic time
_VARIED = 0.15  # the chance from which a group is also tried with one stroke more or less
_LARGE = 8  # strokes, from which an island is kept however unlike a symbol: a library's items can look like anything
_ISLAND_ODDS, _MARKED_ODDS = -3.0, 1.0  # the least log-odds of an island, and of a group that the file marks
_DEEPEST = 4  # of a file's nested groups that a stroke is in, on average; any more are the largest, and are left out
_BLOCK = 2048  # groups measured at once, which bounds the memory that a large page takes


class Candidates(NamedTuple):
    groups: Groups
    odds: Floats  # (groups, 3): the log-odds that each is one whole symbol, one letter, and one arrow

    @property
    def chances(self) -> Floats:
        """(groups,): that each is a whole thing that someone would look for."""
        return np.asarray((chance(self.odds) @ _WORTH).clip(1e-6, 1))

    def take(self, chosen: Ints) -> Candidates:
        return Candidates(self.groups.take(chosen), self.odds[chosen])

    def joined(self, other: Candidates) -> Candidates:
        return Candidates(self.groups.joined(other.groups), np.vstack([self.odds, other.odds]))


class Survey:
    """A page's layout and links, and its likely groups. `marked` are the file's own groups of strokes."""

    def __init__(self, pieces: Pieces, marked: Sequence[Iterable[int]] = ()) -> None:
        self.pieces, self.layout = pieces, Layout(pieces)
        self.links = link(self.layout)
        own, apart = _marked(pieces, marked), islands(self.layout, self.links)
        found = self._rated(own.joined(apart, grown(self.layout, self.links)))
        likely = np.flatnonzero((found.chances > _VARIED) & (found.groups.sizes <= GROWN))
        found = found.joined(self._rated(varied(found.groups.take(likely), self.layout, self.links)))
        # The marked groups and the islands come first.
        least = np.append(np.full(len(own.sizes), _MARKED_ODDS), np.where(apart.sizes > 2, _ISLAND_ODDS, -np.inf))
        found.odds[: len(least), SYMBOL] = np.maximum(found.odds[: len(least), SYMBOL], least)
        always = np.append(np.arange(len(own.sizes)), len(own.sizes) + np.flatnonzero(apart.sizes >= _LARGE))
        order = _ranking(found, len(pieces.stroke))
        self._found, self._always = found.take(order), np.isin(order, always)

    def likeliest(self, per_stroke: float, after: float | None = None) -> Candidates:
        """About that many groups for each stroke, the best first, with all marked groups and large islands.

        Those that `after` groups for each stroke would give are left out.
        """
        chosen = self._within(per_stroke) if after is None else self._within(per_stroke) & ~self._within(after)
        return self._found.take(chosen.nonzero()[0])

    def _within(self, per_stroke: float) -> Bools:
        return np.asarray(self._always | (np.arange(len(self._always)) < per_stroke * len(self.layout.size) + _SPARE))

    def _rated(self, groups: Groups) -> Candidates:
        _, first, copy = np.unique(groups.sums(keys(len(self.links.odds))), return_index=True, return_inverse=True)
        blocks = (groups.take(first[at : at + _BLOCK]) for at in range(0, len(first), _BLOCK))
        odds = [networks.run("group", group_measures(self.layout, self.links, block)) for block in blocks]
        return Candidates(groups, np.vstack([np.empty((0, len(_WORTH)), np.float32), *odds])[copy])


def _ranking(found: Candidates, strokes: int) -> Ints:
    """The numbers of the groups worth keeping, the most promising first. Of a group found twice, the first is kept."""
    order, chances = np.unique(found.groups.sums(keys(strokes)), return_index=True)[1], found.chances
    order = order[chances[order] >= _LEAST_CHANCE]
    # A large group has many more near copies than a small one, and they would crowd out the rest of the page.
    order = order[np.argsort(-chances[order] / np.minimum(found.groups.sizes[order], _CROWDING) ** 2, kind="stable")]
    groups = found.groups.take(order)
    by_stroke = groups.strokes.argsort(kind="stable")
    ahead = np.arange(len(by_stroke)) - groups.strokes[by_stroke].searchsorted(groups.strokes[by_stroke])
    late = owners(groups.sizes)[by_stroke[ahead >= _MOST_RIVALS]]
    return np.delete(order, late[groups.sizes[late] <= GROWN])


def _marked(pieces: Pieces, marked: Sequence[Iterable[int]]) -> Groups:
    """The file's groups as groups of pieces, the smallest first."""
    sets = sorted((set(strokes) for strokes in marked), key=len)
    groups = Groups.of([strokes for strokes in sets if strokes])
    groups = groups.take((groups.sizes.cumsum() <= _DEEPEST * len(pieces.stroke)).nonzero()[0])
    counts = np.bincount(pieces.stroke)
    return Groups(ranges(offsets(counts)[groups.strokes], counts[groups.strokes]), groups.sums(counts))


def sides(layout: Layout, groups: Groups) -> Floats:
    """(groups, 2): the width and height of each."""
    high, low = layout.high[groups.strokes], layout.low[groups.strokes]
    return np.asarray(np.maximum.reduceat(high, groups.starts) - np.minimum.reduceat(low, groups.starts) + layout.dot)


def group_measures(layout: Layout, links: Links, groups: Groups) -> Floats:
    """(groups, measures): what each is made of, how firmly it holds, how cleanly it parts from the rest, its shape."""
    strokes, sizes = groups
    starts, count, group = groups.starts, len(links.odds), owners(sizes)
    members, partners = group * count + strokes, group * count + layout.neighbours.T[:, strokes]
    inside = members.take(members.searchsorted(partners), mode="clip") == partners
    odds, chances = links.odds.T[:, strokes], chance(links.odds).T[:, strokes]
    held, pulled = np.where(inside, odds, NO_LINK).max(axis=0), np.where(inside, NO_LINK, odds).max(axis=0)
    real, box = inside & (odds > NO_LINK), sides(layout, groups)
    extent, length, size = box.max(axis=1), layout.length[strokes], layout.size[strokes]
    ends = np.where(inside, layout.end_gaps.T[:, :, strokes], np.inf).min(axis=1)
    loose = np.minimum(ends, np.where(length > 2 * size, layout.opening[strokes], np.inf)) / extent[group]
    loose = np.minimum(loose, 0.4)  # how far each end is from the group's other ink
    roles = links.roles.T[:, strokes]
    links_in, doubt_in, pull = real.sum(axis=0), ((1 - chances) * real).sum(axis=0), (chances * ~inside).sum(axis=0)
    means = np.add.reduceat([held, pulled, loose.sum(axis=0), *roles], starts, axis=1) / sizes
    sums = np.add.reduceat([length, links_in, (odds * real).sum(axis=0), doubt_in, pull], starts, axis=1)
    worst_in = np.where(real, -odds, NO_LINK).max(axis=0)
    most = [-held, pulled, worst_in, loose.max(axis=0), *np.log(roles + 1e-3), *-np.log(roles[:3] + 1e-3)]
    measures = [
        *np.maximum.reduceat(most, starts, axis=1),
        *means,
        *np.add.reduceat(roles * length, starts, axis=1) / sums[0],
        np.log(sums[0] / extent),
        sums[1] / np.minimum(sizes, NEIGHBOURS) / sizes,
        sums[2] / np.maximum(sums[1], 1),
        *np.log(sums[3:] + 0.01),
        *np.log(np.array([pick.reduceat(size, starts) for pick in (np.maximum, np.minimum)]) / extent).clip(-5),
        np.log(extent / layout.dot).clip(0, 8),
        *box.T / extent,
        np.log(np.minimum(sizes, 64)),
        sizes == 1,
        sizes == count,
        (strokes[starts + sizes - 1] - strokes[starts] + 1 == sizes) & (not layout.traced),
        *(np.full(len(sizes), value) for value in (layout.orderly, layout.traced)),
    ]
    return np.array(measures, np.float32).T
