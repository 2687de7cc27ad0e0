"""Ink that is in a file but cannot be seen: under an eraser's path, or outside the frame that holds it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from sketchsql.arrays import Bools, Floats, Points, allow_overflow, owners, ranges
from sketchsql.formats.drawing import Reading, Stroke

_STEPS_IN_RADIUS = 8  # an eraser's edge is found to within this part of its radius
_STEPS_IN_FRAME = 1000  # and a frame's to within this part of its longer side
_SLIVER = 2  # steps: what is left between two passes of an eraser is not ink, if it is no longer than this
_BOXES_A_POINT = 200  # comparing this many boxes is as much work as making a point


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The start and stop of each stretch that is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Eraser:
    """A round eraser's path. It hides ink among the first `after` strokes, which were drawn before it."""

    @allow_overflow
    def __init__(self, path: Stroke, radius: float, after: int, reading: Reading) -> None:
        self._path, self._reading = _points(path), reading
        if not (np.isfinite(self._path).all() and np.isfinite(radius)):
            raise ValueError("an eraser's path or width is not finite")
        self.radius, self.after = radius, after
        self.box = _box(self._path) + radius * np.array([-1, -1, 1, 1])

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        places = _places(self._path, self.radius / _STEPS_IN_RADIUS, self._reading)
        points = np.unique(_at(places, self._path))
        return KDTree(np.column_stack([points.real, points.imag]))

    def covers(self, points: Points) -> Bools:
        self._reading.spend(len(points))
        distance, _ = self._tree.query(np.column_stack([points.real, points.imag]), distance_upper_bound=self.radius)
        return np.asarray(np.isfinite(distance))


@allow_overflow
def erase(strokes: Sequence[Stroke], erasers: Sequence[Eraser], reading: Reading) -> list[list[Stroke]]:
    """What is left of each stroke."""
    erasers = [eraser for eraser in erasers if eraser.radius > 0]
    left = [[stroke] for stroke in strokes]
    boxes, after = np.array([eraser.box for eraser in erasers]), np.array([eraser.after for eraser in erasers])
    for number in range(after.max() if erasers else 0):
        reading.spend(len(erasers) // _BOXES_A_POINT)
        box = _box(_points(strokes[number]))
        touch = (after > number) & (boxes[:, :2] <= box[2:]).all(axis=1) & (boxes[:, 2:] >= box[:2]).all(axis=1)
        if near := [erasers[index] for index in np.flatnonzero(touch)]:
            step = min(eraser.radius for eraser in near) / _STEPS_IN_RADIUS
            left[number] = _cut(strokes[number], partial(_covered, near), step, reading)
    return left


def _covered(erasers: list[Eraser], points: Points) -> Bools:
    covered = np.zeros(len(points), bool)
    for eraser in erasers:
        covered |= eraser.covers(points)
    return covered


def clip(strokes: Sequence[Stroke], corner: complex, size: complex, turn: complex, reading: Reading) -> list[Stroke]:
    """What is inside a frame, which is turned about its top left `corner` by the unit `turn`."""
    step = max(abs(size.real), abs(size.imag), 1) / _STEPS_IN_FRAME

    def outside(points: Points) -> Bools:
        offset = (points - corner) / turn - size / 2
        return np.asarray(
            (abs(offset.real) > abs(size.real) / 2 + step) | (abs(offset.imag) > abs(size.imag) / 2 + step)
        )

    parts = (_cut(stroke, outside, step, reading) if outside(_points(stroke)).any() else [stroke] for stroke in strokes)
    return [stroke for part in parts for stroke in part]


def _cut(stroke: Stroke, is_hidden: Callable[[Points], Bools], step: float, reading: Reading) -> list[Stroke]:
    """The visible parts. They keep the stroke's own points, and gain one wherever it is cut."""
    points = _points(stroke)
    places = _places(points, step, reading)
    hidden = is_hidden(_at(places, points))
    if not hidden.any():
        return [stroke]
    parts = []
    for start, stop in runs(~hidden):
        if stop - start > _SLIVER:
            inner = places[start + 1 : stop - 1]
            kept = np.concatenate([places[start : start + 1], inner[inner % 1 == 0], places[stop - 1 : stop]])
            rows: list[Any] = [None if row is None else _at(kept, np.asarray(row, float)) for row in stroke]
            parts.append(Stroke(*rows))
    return parts


def _places(points: Points, step: float, reading: Reading) -> Floats:
    """Places along a line, at most `step` apart. Point n is at place n."""
    pieces = np.abs(np.diff(points)) // step + 1
    reading.spend(int(pieces.sum()))
    counts = pieces.astype(np.intp)
    segment = owners(counts)
    return np.append(segment + ranges(np.zeros_like(counts), counts) / pieces[segment], len(points) - 1)


def _at(places: Floats, values: np.ndarray) -> np.ndarray:
    return np.asarray(np.interp(places, np.arange(len(values)), values))


def _points(stroke: Stroke) -> Points:
    return np.asarray(np.asarray(stroke.x, float) + 1j * np.asarray(stroke.y, float))


def _box(points: Points) -> Floats:
    return np.array([points.real.min(), points.imag.min(), points.real.max(), points.imag.max()])
