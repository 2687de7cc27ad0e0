"""Cuts each stroke into the cheapest sequence of lines, arcs and ellipses.

A run of a stroke costs a price for its kind, plus length × (its distance from the fitted shape / tolerance)², plus
a price for each corner that the shape smooths over. Dynamic programming finds the best cuts.
Lengths are in stroke scales (see `Samples`), and prices in lines.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.topology.fits import Moments, powers
from sketchsql.topology.primitives import ARC, ELLIPSE, LINE
from sketchsql.topology.samples import Samples, breakpoints

TREMOR = 0.008  # stroke scales: how far any run may stray from its shape
WOBBLE = 0.05  # and how much further, for each unit of its radius of gyration: long lines bow
ARC_PRICE = 1.7  # under two lines, or no bend would be an arc; over one, or every line would be
ELLIPSE_PRICE = 1.5  # under an arc, which it replaces once the ink goes round
CORNER_PRICE = 1.0  # in a curve: what tells a hexagon from a circle
KINK_PRICE = 0.5  # in a line: what tells a fine zigzag from a shaky line
CLOSED = 0.87  # turns about its centre after which an arc is an ellipse
HOOK_PRICE = 0.25  # for leaving out a run at either end of a stroke, plus the square of its size over this:
HOOK = 0.14  # stroke scales: the flick as the pen lands or lifts
LONGEST_HOOK = 2  # times that: more is kept, however badly it fits
LONGEST_RUN = 40  # breakpoints; an ellipse drawn twice over has about 35

_SKIP = 3  # the kind of a run that is left out
_CHUNK = 8192  # runs priced at once: their arrays stay in the cache
_GRAIN = 2.0**-40  # moments are summed as whole multiples of this: exactly, so the rest of the batch changes nothing


class Runs(NamedTuple):
    """Stretches of samples, `first` to `last` inclusive, in drawing order."""

    stroke: Ints
    first: Ints
    last: Ints
    kind: Ints


def tolerance(spread: Floats) -> Floats:
    """How far ink with this mean squared radius may stray from its shape."""
    return np.asarray(TREMOR + WOBBLE * np.sqrt(spread))


def split(samples: Samples) -> Runs:
    if not len(samples.points):
        return Runs(*np.zeros((4, 0), np.intp))
    prices = _Prices(samples)
    cuts, rank = prices.cuts, prices.rank

    # Breakpoints are taken rank by rank, so that one step of the loop advances every stroke.
    order = rank.argsort(kind="stable")
    ranks = offsets(np.bincount(rank))
    choices = np.minimum(rank[order], LONGEST_RUN)
    start, end, first_run = ranges(order - choices, choices), order.repeat(choices), offsets(choices)
    cost, kind = np.empty(len(start)), np.empty(len(start), np.int8)
    for at in range(0, len(start), _CHUNK):
        chunk = slice(at, at + _CHUNK)
        cost[chunk], kind[chunk] = prices.of(start[chunk], end[chunk])

    best = np.zeros(len(cuts))
    for (low, high), (begin, stop) in zip(
        pairwise(ranks[1:].tolist()), pairwise(first_run[ranks[1:]].tolist()), strict=True
    ):
        totals = cost[begin:stop]
        totals += best[start[begin:stop]]
        best[order[low:high]] = np.minimum.reduce(totals.reshape(high - low, -1), axis=1)

    winners = (cost == best[end]).nonzero()[0]
    arrival = np.zeros(len(cuts), np.intp)
    np.maximum.at(arrival, end[winners], winners)
    previous = np.where(rank > 0, start[arrival], np.arange(len(cuts)))
    on_path = prices.is_last.copy()
    for _ in range((len(ranks) - 2).bit_length()):  # follow the choices back, twice as far each time
        on_path[previous[on_path]] = True
        previous = previous[previous]
    chosen = arrival[on_path & (rank > 0)]
    chosen = chosen[kind[chosen] != _SKIP]
    return Runs(prices.stroke[end[chosen]], cuts[start[chosen]], cuts[end[chosen]], kind[chosen])


class _Prices:
    """Running totals at each breakpoint, from which any run between two of them is priced."""

    def __init__(self, samples: Samples) -> None:
        self.cuts, self._corner = cuts, corner = breakpoints(samples)
        firsts = cuts.searchsorted(samples.bounds)
        self.stroke = owners(firsts[1:] - firsts[:-1])
        self.rank = np.arange(len(cuts)) - firsts[self.stroke]
        self.is_last = np.zeros(len(cuts), bool)
        self.is_last[firsts[1:] - 1] = True
        self._step = samples.step[self.stroke]

        points = samples.points
        self._point = points[cuts]
        sums = np.empty((8, len(cuts) - 1), complex)
        sums[:7] = np.add.reduceat(powers((points[1:] + points[:-1]) * 0.5), cuts[:-1], axis=1)
        sums[7].real = np.add.reduceat((points[:-1].conj() * points[1:]).imag, cuts[:-1]) / 2  # area swept about 0
        sums[7].imag = corner[:-1]
        totals = np.zeros((8, len(cuts), 2), np.int64)  # they may wrap around; their differences are still right
        (sums.view(float).reshape(8, -1, 2) / _GRAIN).astype(np.int64).cumsum(axis=1, out=totals[:, 1:])
        self._totals = totals

    def _between(self, rows: slice, start: Ints, end: Ints) -> np.ndarray:
        totals = self._totals[rows]
        return np.asarray(((totals.take(end, axis=1) - totals.take(start, axis=1)) * _GRAIN).view(complex)[..., 0])

    def of(self, start: Ints, end: Ints) -> tuple[Floats, Ints]:
        """The cost of each run, and the kind that is cheapest for it."""
        count = self.cuts[end] - self.cuts[start]
        length = count * self._step[end]
        moments = Moments(self._between(slice(4), start, end) * (1 / count))
        extras = self._between(slice(7, 8), start, end)[0]
        area, corners = extras.real, extras.imag - self._corner[start]
        weight = length / tolerance(moments.spread) ** 2

        cost = 1 + KINK_PRICE * corners + weight * moments.line_error()
        kind = np.full(len(cost), LINE, np.int8)

        def offer(other: int, price: Floats) -> None:
            kind[price < cost] = other
            np.minimum(cost, price, out=cost)

        offer(ARC, ARC_PRICE + CORNER_PRICE * corners + weight * moments.circle().error)
        hooks = 12 / HOOK**2 * moments.spread  # a straight run's squared length is 12 times its spread
        can_skip = ((self.rank[start] == 0) | self.is_last[end]) & (hooks < LONGEST_HOOK**2)
        offer(_SKIP, np.where(can_skip, HOOK_PRICE + hooks, np.inf))

        # Only a run that nearly encloses a fair area for its size can be an ellipse.
        head, tail = self._point[start], self._point[end]
        chord = tail - head
        enclosed = np.abs(area - (head.conj() * tail).imag / 2)
        loops = ((enclosed > moments.spread) & (np.abs(chord) < 0.3 * length)).nonzero()[0]
        if len(loops):
            fit = Moments(self._between(slice(7), start[loops], end[loops]) * (1 / count[loops])).ellipse()
            turns = np.abs(area[loops] - (fit.centre.conj() * chord[loops]).imag / 2) / (np.pi * fit.major * fit.minor)
            price = np.full(len(cost), np.inf)
            # A thin ellipse is held to its width, or it would swallow a thin rectangle.
            misfit = length[loops] * fit.error / tolerance(fit.major * fit.minor) ** 2
            price[loops] = np.where(turns > CLOSED, ELLIPSE_PRICE + CORNER_PRICE * corners[loops] + misfit, np.inf)
            offer(ELLIPSE, price)
        return np.rint(cost * 4096), kind  # whole numbers, so that a tie is a tie
