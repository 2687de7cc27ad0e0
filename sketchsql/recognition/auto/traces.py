"""A drawing's trace: where the pen was and where it was heading, at even steps along the ink, as a row of bytes."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets
from sketchsql.ink import Batch

REVISION = 1  # raise it with any change to traces: stored ones are then derived again
STEPS = 32
BYTES = 4 * STEPS + 3

_TOUCH = 0.06  # of the drawing's size: the length that putting the pen down counts for, so that dots get a step
_TICKS = 2**20  # in a drawing's size. Sums of integers are exact, so a trace does not depend on its batch
_THINNEST = 0.15  # the least spread, as a share of the greater one: a line's wobble is not stretched into a shape
_PLACE, _HEADING, _LOG = 40, 127, 16  # what a byte counts in a standard deviation, a unit vector and a factor of e
_WAVER = 0.06  # the share of its points at which a line may change the side that it bends to, and still be art
_CELL = np.array([-0.5, 0, 0.5]) / STEPS


class Traces(NamedTuple):
    places: np.ndarray  # (n, STEPS) complex64, in standard deviations from the centre
    headings: np.ndarray  # (n, STEPS) complex64, of length 1 where the pen runs straight and 0 on a dot
    strokes: Floats  # (n,): the log of their number
    length: Floats  # (n,): the log of the ink's length, in sizes of the drawing
    art: Floats  # (n,): 1 for clean vector art, whose order is no hand's


def trace(batch: Batch) -> Ints:
    """int8 (drawings, BYTES)."""
    arc, bounds = batch.arc(), offsets(batch.counts)
    weights = np.rint((arc.length + _TOUCH) * _TICKS).astype(np.int64)
    along = offsets(weights)
    start = along[bounds[:-1], None]
    total = along[bounds[1:], None] - start
    where = start + total * np.arange(1, 2 * STEPS, 2) // (2 * STEPS)
    stroke = along.searchsorted(where, "right") - 1
    fractions = ((where - along[stroke])[..., None] + total[..., None] * _CELL) / weights[stroke][..., None]
    fractions = fractions.clip(0, 1)
    points = arc.at(stroke[..., None], fractions)
    covered = (fractions[..., 2] - fractions[..., 0]) * (arc.length[stroke] + _TOUCH / 2)

    values = np.empty((len(batch), STEPS, 2), complex)
    values[..., 0] = points[..., 1] - points[..., 1].sum(axis=1, keepdims=True) / STEPS
    values[..., 1] = (points[..., 2] - points[..., 0]) * (_HEADING / covered)
    channels = values.view(float)
    spread = np.sqrt(np.square(channels[..., :2]).sum(axis=1, keepdims=True) / STEPS)
    widest = np.maximum(spread.max(axis=2, keepdims=True), _TOUCH)
    channels[..., :2] *= _PLACE / np.sqrt(np.maximum(spread, _THINNEST * widest) * widest)  # half of the aspect ratio

    rows = np.empty((len(batch), BYTES))
    rows[:, :-3] = channels.reshape(len(batch), -1)
    rows[:, -3], rows[:, -2], rows[:, -1] = (
        _LOG * np.log(batch.counts),
        _LOG * np.log(total[:, 0] / _TICKS),
        _art(batch),
    )
    return np.asarray(np.rint(rows).clip(-127, 127), np.int8)


def unpack(rows: Ints) -> Traces:
    """The traces in int8 (n, BYTES)."""
    values = rows[:, :-3].astype(np.float32).view(np.complex64)
    strokes, length, art = rows[:, -3:].T.astype(np.float32)
    return Traces(values[:, ::2] * (1 / _PLACE), values[:, 1::2] * (1 / _HEADING), strokes / _LOG, length / _LOG, art)


def _art(batch: Batch) -> Bools:
    """Ink with no times and no waver. A hand's line keeps bending now to one side, now to the other."""
    bounds = offsets(batch.lengths)[offsets(batch.counts)]
    untimed = np.isnan(batch.time[bounds[:-1]])
    if not untimed.any():
        return untimed
    steps = batch.points[1:] - batch.points[:-1]
    steps[batch.lengths.cumsum()[:-1] - 1] = 0
    turns = np.angle(steps[1:] * steps[:-1].conj()) * (steps[1:] != 0) * (steps[:-1] != 0)
    turns[(np.abs(turns) < 0.01) | (np.abs(turns) > 1.2)] = 0  # straight on, or a corner
    wavers = np.zeros(len(batch.points))
    wavers[1:-2] = turns[1:] * turns[:-1] < 0
    return np.asarray(untimed & (np.add.reduceat(wavers, bounds[:-1]) <= _WAVER * np.diff(bounds)))
