"""Many drawings as flat arrays: what the numeric code takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.ink.ink import Ink, joined

# Lengths are summed as whole multiples of this, in units of a drawing's size. Sums of integers are exact, so a
# drawing gives the same bits whatever else is in its batch.
_TICK = 2.0**-30


@dataclass
class Batch:
    """Points of all strokes of all drawings, end to end. Points are complex, x + iy, with y down.

    In `points`, each drawing is moved and scaled so that its box is centred on 0 with a longer side of 1:
    `points * size + centre` is `drawn`. Those three are worked out on first use, since the embedding needs none.
    """

    drawn: np.ndarray  # (points,) complex, at any place and size
    time: Floats  # (points,), NaN where unknown; it may stand still or step back
    lengths: Ints  # (strokes,): points in each stroke
    counts: Ints  # (drawings,): strokes in each drawing

    @classmethod
    def of(cls, inks: Sequence[Ink]) -> Self:
        """A batch of one or more drawings."""
        channels, lengths, counts = joined(inks)
        return cls(channels[:2].T.copy().view(complex)[:, 0], channels[2], lengths, counts)

    @cached_property
    def points(self) -> np.ndarray:
        """(points,) complex"""
        sizes = self.bounds[1:] - self.bounds[:-1]
        moved = self.drawn - self.centre.repeat(sizes)
        moved.real /= (size := self.size.repeat(sizes))
        moved.imag /= size
        return np.asarray(moved)

    @cached_property
    def centre(self) -> np.ndarray:
        """(drawings,) complex"""
        low, high = self._box
        return ((low + high) / 2).view(complex)[:, 0]

    @cached_property
    def size(self) -> Floats:
        """(drawings,); 1 for a lone dot"""
        low, high = self._box
        size: Floats = np.maximum(*(high - low).T)
        size[size == 0] = 1
        return size

    @cached_property
    def bounds(self) -> Ints:
        """(drawings + 1,): where each drawing's points start, and where the last one's end."""
        return np.asarray(offsets(self.lengths)[offsets(self.counts)])

    @cached_property
    def _box(self) -> tuple[Floats, Floats]:
        xy, starts = self.drawn.view(np.float64).reshape(-1, 2), self.bounds[:-1]
        return np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)

    def __len__(self) -> int:
        return len(self.counts)

    def slices(self, starts: Iterable[int], size: int) -> Iterator[Self]:
        """For each start, a batch of that drawing and those after it, `size` at most. They share this one's memory."""
        strokes = offsets(self.counts)
        for start in starts:
            stop = min(start + size, len(self))
            span, lengths = slice(self.bounds[start], self.bounds[stop]), self.lengths[strokes[start] : strokes[stop]]
            part = type(self)(self.drawn[span], self.time[span], lengths, self.counts[start:stop])
            part.points, part.centre, part.size = self.points[span], self.centre[start:stop], self.size[start:stop]
            yield part

    def regroup(self, strokes: Ints, counts: Ints) -> Self:
        """New drawings made of these strokes, `counts` of them each. `centre` and `size` are in this batch's units."""
        lengths = self.lengths[strokes]
        chosen = ranges(offsets(self.lengths)[strokes], lengths)
        return type(self)(self.points[chosen], self.time[chosen], lengths, counts)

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
