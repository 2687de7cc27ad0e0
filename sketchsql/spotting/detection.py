"""Which drawings are pages. Every inserted drawing is tested, so little but its strokes' boxes is looked at."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, offsets, owners
from sketchsql.ink import Batch
from sketchsql.spotting import networks
from sketchsql.spotting.layout import boxes
from sketchsql.spotting.pieces import traced_step
from sketchsql.spotting.proposals import GROWN

_CUTS = np.linspace(-0.25, 0.25, 7)[:, None]  # of a drawing's length, from its middle: where it might part in two
# Log-odds from which a small drawing is surveyed, and from which it is at least cut in two at its widest gap. Many
# files hold no page, and a survey costs as much as inserting twenty symbols, where a cut costs as much as one.
# At these, about 19 in 20 generated drawings of two symbols are indexed.
_SURVEYED, _HALVED = 2.0, 0.0
_WIDE = 120  # steps. In a traced picture so wide, and wider than an icon, one stroke may run through several symbols


class Verdicts(NamedTuple):
    tangled: Bools  # (drawings,): it seems to hold several things, which only a survey can part
    pair: Bools  # (drawings,): it seems to be two symbols with a gap between them
    beyond: Bools  # (strokes,): the stroke lies after its drawing's gap


def judge(batch: Batch) -> Verdicts:
    tangled, pair, beyond = batch.counts > GROWN, np.zeros(len(batch), bool), np.zeros(len(batch.lengths), bool)
    if (batch.counts > 1).any():
        row = Row(batch)
        several_odds, tangled_odds = networks.run("page", row.measures()).T
        tangled |= (batch.counts > 1) & (tangled_odds > _SURVEYED)
        pair, beyond = (row.gap > 0) & (several_odds > _HALVED), row.sides[1]
    starts, ends = batch.bounds[:-1], batch.bounds[1:]
    if pictures := (~tangled & (ends - starts > 2 * _WIDE) & np.isnan(batch.time[starts])).nonzero()[0].tolist():
        tangled[pictures] = [0 < traced_step(one) < 1 / _WIDE for one in batch.slices(pictures, 1)]
    return Verdicts(tangled, pair, beyond)


class Row:
    """Each drawing as a row of its strokes' boxes, along its longer side.

    `gap`, (drawings,), is the widest gap in the row, and is negative where the boxes all overlap. `sides`,
    (2, strokes), marks the strokes before that gap, and those after it.
    """

    def __init__(self, batch: Batch) -> None:
        low, high = boxes(batch)
        self.counts, self._starts, drawing = batch.counts, offsets(batch.counts)[:-1], owners(batch.counts)
        self._whole = 2 * np.maximum.reduceat(high, self._starts)  # a drawing is centred on 0
        upright = (self._whole[:, 1] > self._whole[:, 0])[drawing, None]
        self._edges = np.vstack([np.where(upright, corner[:, ::-1], corner).T for corner in (low, high)])
        begin, end = self._edges[::2] + 2 * drawing  # drawings are 1 long, so this lays them all end to end
        order = begin.argsort()
        gaps = np.append(0, begin[order[1:]] - np.maximum.accumulate(end[order[:-1]]))
        gaps[self._starts] = -1
        self.gap = np.maximum.reduceat(gaps, self._starts)
        parting = np.maximum.reduceat(np.where(gaps == self.gap[drawing], begin[order], -1), self._starts)[drawing]
        self.sides = np.array([begin < parting, begin >= parting])

    def measures(self) -> Floats:
        """(drawings, measures). Several symbols make a long drawing with small strokes, and a gap or a thin waist."""
        starts, (begin, top, end, bottom) = self._starts, self._edges
        along, across = end - begin, bottom - top
        reach = np.maximum.reduceat(np.where(self.sides, np.array([[end], [bottom], [-begin], [-top]]), -1), starts, 2)
        waists = np.add.reduceat(((begin < _CUTS) & (end > _CUTS)) * across, starts, axis=1)
        bulky = np.minimum(along, across) > 0.4 * np.maximum(along, across)
        sums = np.add.reduceat([along, across, along * across, np.abs(begin + end) * across, bulky], starts, axis=1)
        return np.vstack(
            [
                np.log(self.counts),
                self._whole.min(axis=1),
                np.maximum.reduceat([along, across, along * across], starts, axis=1),
                self.gap,
                *np.sort((reach[:2] + reach[2:]).clip(0), axis=1),  # the two sides' lengths, then their breadths
                np.log(np.array([*sums[:3], waists.min(axis=0), waists.max(axis=0)]) + 0.01),
                sums[0] / self.counts,
                sums[3] / (sums[1] + 0.01),
                np.log1p(sums[4]),
            ]
        ).T
