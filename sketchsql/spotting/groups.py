"""The groups of a page's strokes that may be symbols: many are proposed, and the likeliest few are kept."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.perceptron import chance
from sketchsql.spotting import networks
from sketchsql.spotting.layout import Layout, in_blocks

LARGEST = 24  # strokes in a group
LEAST_CHANCE = 0.01  # of being a symbol, for a group to be kept

_LONGEST_RUN = 10  # strokes that are proposed as a group just for being drawn in turn
_LINKS = 8  # the strongest of a stroke's links, along which groups grow
_WEAKEST = -3.0  # log-odds of a link that a group still grows along
_NO_LINK = -12.0  # log-odds
_PER_STROKE = 1  # groups kept for each stroke of a page, at most; twice as many find hardly more symbols
_SPARE = 4  # more groups, for a page of very few strokes


class Groups(NamedTuple):
    strokes: Ints  # those of each group in turn, ascending within a group
    sizes: Ints  # (groups,)

    def take(self, chosen: Ints) -> "Groups":
        return Groups(self.strokes[ranges(offsets(self.sizes)[chosen], self.sizes[chosen])], self.sizes[chosen])


class Links(NamedTuple):
    """Each stroke's likeliest partners in a symbol. A stroke with too few is its own, at _NO_LINK."""

    partners: Ints  # (strokes, _LINKS)
    odds: Floats  # (strokes, _LINKS), falling
    wire: Floats  # (strokes,): the log-odds that the stroke is part of no symbol


def candidates(page: Batch) -> tuple[Groups, Floats]:
    """The groups worth indexing in a batch of one, likeliest first, and each one's chance of being a whole symbol."""
    layout = Layout(page)
    links = link(layout)
    count, likely = len(links.wire), []
    for groups in propose(links):
        chances = chance(networks.run("group", group_measures(layout, links, groups))[:, 0])
        kept = ((chances >= LEAST_CHANCE) & (groups.sizes < count)).nonzero()[0]  # the whole has an embedding already
        likely.append((*groups.take(kept), chances[kept]))
    strokes, sizes, chances = map(np.concatenate, zip(*likely, strict=True))
    order = np.argsort(-chances, kind="stable")[: _PER_STROKE * count + _SPARE]
    return Groups(strokes, sizes).take(order), chances[order]


def wires(layout: Layout) -> Floats:
    """(strokes, measures + 1): each stroke's measures, and last the log-odds that it is a wire."""
    measures = layout.stroke_measures()
    return np.column_stack([measures, networks.run("wire", measures)[:, 0].clip(_NO_LINK, -_NO_LINK)])


def link(layout: Layout) -> Links:
    """Judge how likely each pair of neighbours is to belong to one symbol."""
    strokes = wires(layout)
    count = len(strokes)
    blocks = (layout.pair_measures(strokes, some) for some in in_blocks(len(layout.large)))
    odds = np.tile(np.concatenate([networks.run("pair", block) for block in blocks])[:, 0].clip(_NO_LINK, -_NO_LINK), 2)
    own, other = np.append(layout.large, layout.small), np.append(layout.small, layout.large)
    order = np.lexsort((-odds, own))
    place = np.arange(len(order)) - offsets(np.bincount(own))[own[order]]
    order, place = order[place < _LINKS], place[place < _LINKS]
    links = Links(np.arange(count)[:, None].repeat(_LINKS, 1), np.full((count, _LINKS), _NO_LINK), strokes[:, -1])
    links.partners[own[order], place], links.odds[own[order], place] = other[order], odds[order]
    return links


def propose(links: Links) -> Iterator[Groups]:
    """Each distinct start of a growth from any stroke, and each short run of strokes in the order drawn, in blocks."""
    count = len(links.wire)
    runs = np.arange(count)[:, None] + np.arange(LARGEST)
    runs[(runs >= count) | (np.arange(LARGEST) >= _LONGEST_RUN)] = -1
    paths = np.vstack([grow(links), runs])
    # A set is known by the sum of a random number for each of its strokes.
    keys = np.random.default_rng(0).integers(2**58, size=count)[paths].cumsum(axis=1)
    path, last = (paths >= 0).nonzero()
    distinct = np.unique(keys[path, last], return_index=True)[1]
    for some in in_blocks(len(distinct)):
        sizes = last[distinct[some]] + 1
        strokes = paths.ravel()[ranges(path[distinct[some]] * LARGEST, sizes)]
        yield Groups(np.sort(owners(sizes) * count + strokes) % count, sizes)


def grow(links: Links) -> Ints:
    """(strokes, LARGEST): from each stroke, the strokes in the order that Prim's algorithm adds them, then −1."""
    count = len(links.wire)
    paths = np.full((count, LARGEST), -1)
    paths[:, 0] = growing = np.arange(count)
    frontier, odds = links.partners, links.odds
    for step in range(1, min(count, LARGEST)):
        going = odds.max(axis=1) > _WEAKEST
        if not going.any():
            break
        growing, frontier, odds = growing[going], frontier[going], odds[going]
        paths[growing, step] = added = frontier[np.arange(len(growing)), odds.argmax(axis=1)]
        new = links.partners[added]
        known = (new[:, :, None] == paths[growing, None, :step]).any(axis=2)
        odds = np.hstack(
            [np.where(frontier == added[:, None], _NO_LINK, odds), np.where(known, _NO_LINK, links.odds[added])]
        )
        frontier = np.hstack([frontier, new])
    return paths


def group_measures(layout: Layout, links: Links, groups: Groups) -> Floats:
    """(groups, measures): how firmly each holds together, how cleanly it parts from the rest, and its proportions."""
    strokes, sizes = groups
    starts, count = offsets(sizes)[:-1], len(links.wire)
    base = owners(sizes) * count
    members, partners = base + strokes, base + links.partners[strokes].T
    inside = members.take(members.searchsorted(partners), mode="clip") == partners
    odds, chances = links.odds[strokes].T, chance(links.odds)[strokes].T
    held, pulled = np.where(inside, odds, _NO_LINK).max(axis=0), np.where(inside, _NO_LINK, odds).max(axis=0)
    real = inside & (odds > _NO_LINK)
    wire, size = links.wire[strokes], layout.size[strokes]
    sums = np.add.reduceat(
        [
            held,
            pulled,
            chance(wire),
            real.sum(axis=0),
            (odds * real).sum(axis=0),
            ((1 - chances) * real).sum(axis=0),
            (chances * ~inside).sum(axis=0),
            layout.length[strokes],
        ],
        starts,
        axis=1,
    )
    most = np.maximum.reduceat(
        [-held, pulled, wire, -wire, np.where(real, -odds, _NO_LINK).max(axis=0)], starts, axis=1
    )
    sides = np.maximum.reduceat(layout.high[strokes], starts) - np.minimum.reduceat(layout.low[strokes], starts)
    extent = sides.max(axis=1) + layout.dot
    gaps = strokes[starts + sizes - 1] - strokes[starts] + 1 - sizes
    return np.vstack(
        [
            most,
            sums[:3] / sizes,
            sums[3] / np.minimum(sizes, _LINKS) / sizes,
            sums[4] / np.maximum(sums[3], 1),
            np.log(sums[5:7] + 0.01),
            np.log(sums[7] / extent),
            np.log(np.maximum.reduceat(size, starts) / extent),
            np.log(np.minimum.reduceat(size, starts) / extent),
            np.log(extent / layout.dot),
            sides.min(axis=1) / extent,
            np.log(sizes),
            sizes == 1,
            gaps == 0,
            np.full(len(sizes), layout.orderly),
        ]
    ).T
