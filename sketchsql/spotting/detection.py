"""Which drawings are pages. Every inserted drawing is tested, so little but its strokes' boxes is looked at."""

import numpy as np

from sketchsql.arrays import Bools, Floats, offsets, owners
from sketchsql.ink import Batch
from sketchsql.spotting import networks
from sketchsql.spotting.layout import boxes
from sketchsql.spotting.pieces import traced_step
from sketchsql.spotting.proposals import GROWN

_CUTS = np.linspace(-0.25, 0.25, 7)[:, None]  # of a drawing's length, from its middle: where it might part in two
# Log-odds. Whole files hold no page, and a symbol that is taken for one costs several times as much to insert. At this,
# about 1% of the training doodles pass, and four in five generated drawings of only two symbols.
_SURE = 2.5
_WIDE = 120  # steps. In a traced picture so wide, and wider than an icon, one stroke may run through several symbols


def is_page(batch: Batch) -> Bools:
    """(drawings,): whether each seems to hold more than one symbol."""
    if (several := batch.counts > 1).any():
        several &= networks.run("page", page_measures(batch))[:, 0] > _SURE
    found: Bools = (batch.counts > GROWN) | several
    starts, ends = batch.bounds[:-1], batch.bounds[1:]
    if pictures := (~found & (ends - starts > 2 * _WIDE) & np.isnan(batch.time[starts])).nonzero()[0].tolist():
        found[pictures] = [0 < traced_step(one) < 1 / _WIDE for one in batch.slices(pictures, 1)]
    return found


def page_measures(batch: Batch) -> Floats:
    """(drawings, measures). Several symbols make a long drawing with small strokes, and a gap or a thin waist."""
    low, high = boxes(batch)
    starts, drawing = offsets(batch.counts)[:-1], owners(batch.counts)
    whole = 2 * np.maximum.reduceat(high, starts)  # a drawing is centred on 0
    upright = (whole[:, 1] > whole[:, 0])[drawing, None]
    (begin, top), (end, bottom) = (np.where(upright, corner[:, ::-1], corner).T for corner in (low, high))
    along, across = end - begin, bottom - top
    order = (begin + 2 * drawing).argsort()  # drawings are 1 long, so this lays them in a row
    gaps = np.append(0, (begin + 2 * drawing)[order[1:]] - np.maximum.accumulate((end + 2 * drawing)[order[:-1]]))
    gaps[starts] = -1
    waists = np.add.reduceat(((begin < _CUTS) & (end > _CUTS)) * across, starts, axis=1)
    bulky = np.minimum(along, across) > 0.4 * np.maximum(along, across)
    sums = np.add.reduceat([along, across, along * across, np.abs(begin + end) * across, bulky], starts, axis=1)
    return np.vstack(
        [
            np.log(batch.counts),
            whole.min(axis=1),
            np.maximum.reduceat([along, across, along * across, gaps], starts, axis=1),
            np.log(np.array([*sums[:3], waists.min(axis=0), waists.max(axis=0)]) + 0.01),
            sums[0] / batch.counts,
            sums[3] / (sums[1] + 0.01),
            np.log1p(sums[4]),
        ]
    ).T
