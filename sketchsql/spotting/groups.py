"""The groups of a page's strokes that may be symbols."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, ranges
from sketchsql.ink import Batch


class Groups(NamedTuple):
    strokes: Ints  # those of each group in turn, ascending within a group
    sizes: Ints  # (groups,)
    chance: Floats  # (groups,): the probability that each is a whole symbol and nothing else


def is_page(batch: Batch) -> Bools:
    return batch.counts > 12


def candidates(page: Batch) -> Groups:
    """Every run of up to six strokes."""
    count = len(page.lengths)
    starts, sizes = np.nonzero(np.arange(count)[:, None] + np.arange(6) < count)
    return Groups(ranges(starts, sizes + 1), sizes + 1, np.ones(len(sizes)))
