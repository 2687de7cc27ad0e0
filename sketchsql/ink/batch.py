"""Many drawings as flat arrays: what the numeric code takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.ink.ink import Ink

# Lengths are summed as whole multiples of this, in units of a drawing's size. Sums of integers are exact, so a
# drawing gives the same bits whatever else is in its batch.
_TICK = 2.0**-30


@dataclass(frozen=True)
class Batch:
    """Points of all strokes of all drawings, end to end. Points are complex, x + iy, with y down.

    Each drawing is moved and scaled so that its box is centred on 0 with a longer side of 1:
    `points * size + centre` is where it was drawn.
    """

    points: np.ndarray  # (points,) complex
    time: Floats  # (points,), NaN where unknown; it may stand still or step back
    lengths: Ints  # (strokes,): points in each stroke
    counts: Ints  # (drawings,): strokes in each drawing
    centre: np.ndarray  # (drawings,) complex
    size: Floats  # (drawings,); 1 for a lone dot

    @classmethod
    def of(cls, inks: Sequence[Ink]) -> Self:
        """A batch of one or more drawings."""
        x, y, time, _ = np.concatenate([ink.channels for ink in inks], axis=1)
        lengths = np.concatenate([ink.lengths for ink in inks])
        return cls.fitted(x + 1j * y, time, lengths, np.array([len(ink) for ink in inks]))

    @classmethod
    def fitted(cls, points: np.ndarray, time: Floats, lengths: Ints, counts: Ints) -> Self:
        """A batch from points at any place and size."""
        bounds = offsets(lengths)[offsets(counts)]
        starts, sizes = bounds[:-1], bounds[1:] - bounds[:-1]
        xy = points.view(np.float64).reshape(-1, 2)
        low, high = np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)
        centre, size = (low + high) / 2, (high - low).max(axis=1)
        size[size == 0] = 1
        unit = (xy - centre.repeat(sizes, axis=0)) / size.repeat(sizes)[:, None]
        return cls(unit.view(complex)[:, 0], time, lengths, counts, centre.view(complex)[:, 0], size)

    def __len__(self) -> int:
        return len(self.counts)

    def slices(self, starts: Iterable[int], size: int) -> Iterator[Self]:
        """For each start, a batch of that drawing and those after it, `size` at most. They share this one's memory."""
        strokes, points = offsets(self.counts), offsets(self.lengths)
        for start in starts:
            drawings = slice(start, min(start + size, len(self)))
            first, last = strokes[drawings.start], strokes[drawings.stop]
            span = slice(points[first], points[last])
            yield type(self)(
                self.points[span],
                self.time[span],
                self.lengths[first:last],
                self.counts[drawings],
                self.centre[drawings],
                self.size[drawings],
            )

    def regroup(self, strokes: Ints, counts: Ints) -> Self:
        """New drawings made of these strokes, `counts` of them each. `centre` and `size` are in this batch's units."""
        lengths = self.lengths[strokes]
        chosen = ranges(offsets(self.lengths)[strokes], lengths)
        return self.fitted(self.points[chosen], self.time[chosen], lengths, counts)

    def arc(self) -> Arc:
        """The strokes as functions of distance along them."""
        return Arc(self.points, self.lengths)


class Arc:
    """Strokes measured along their length. `length`, (strokes,), is each one's; a dot's is 0."""

    def __init__(self, points: np.ndarray, lengths: Ints) -> None:
        bounds = offsets(lengths)
        steps = np.rint(np.abs(points[1:] - points[:-1]) / _TICK)
        steps[bounds[1:-1] - 1] = 1  # a gap, so that one stroke's end is not the next one's start
        self._points = points
        self._along = np.zeros(len(points))
        steps.cumsum(out=self._along[1:])
        self._start = self._along[bounds[:-1]]
        self._ticks = self._along[bounds[1:] - 1] - self._start
        self.length: Floats = self._ticks * _TICK

    def at(self, stroke: Ints, fraction: Floats, values: np.ndarray | None = None) -> np.ndarray:
        """The point (or another per-point value) at each fraction, 0 to 1, of each stroke. Arguments broadcast."""
        where = self._start[stroke] + np.rint(fraction * self._ticks[stroke])
        return np.asarray(np.interp(where, self._along, self._points if values is None else values))

    def resample(self, pieces: Ints) -> np.ndarray:
        """Each stroke cut into that many equal pieces, at least 1: `pieces + 1` points for each, end to end."""
        stroke = owners(pieces + 1)
        return self.at(stroke, ranges(np.zeros_like(pieces), pieces + 1) / pieces[stroke])
