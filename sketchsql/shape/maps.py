"""Orientation maps: small pictures of a drawing that keep nothing of its stroke order and direction."""

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.ink import Batch

REVISION = 1  # raise it with any change to the maps: stored vectors are then derived again
SIDE = 32  # pixels
ORIENTATIONS = 4  # level, falling, upright and rising
CHANNELS = ORIENTATIONS + 1  # the last holds the ends of strokes

_STEP = 1 / 36  # of the drawing's size between samples: under a pixel, so that a line has no holes
_MAX_SAMPLES = 8192  # a drawing, plus one a stroke; eight a pixel, so more would show nothing new
_DOT = 0.03  # of the drawing's size: the length that each end of a stroke weighs in the moments, so that dots count
_THINNEST = 0.15  # the least spread, as a share of the greater one: a line's wobble is not stretched into a shape
_REACH = 2.0  # standard deviations from the centre that are mapped at the full scale
_BRIGHTEST = 9.0  # pixels of ink in one pixel; past this it is simply filled


def orientation_maps(batch: Batch) -> Floats:
    """The square root of the length of ink in each pixel, by orientation, and of the number of stroke ends.

    Returns float32 (drawings, SIDE, SIDE, CHANNELS).
    """
    arc, count = batch.arc(), len(batch)
    drawing = owners(batch.counts)
    step = np.maximum(_STEP, np.bincount(drawing, arc.length) / _MAX_SAMPLES)
    pieces = (arc.length / step[drawing]).astype(np.intp) + 1
    points, owner = arc.resample(pieces), drawing.repeat(pieces + 1)
    bounds = offsets(pieces + 1)
    ends = np.concatenate([bounds[:-1], bounds[1:] - 1])

    mass = (arc.length / pieces).repeat(pieces + 1)
    mass[ends] = mass[ends] / 2 + _DOT
    xy = normalize_moments(np.array([points.real, points.imag]), mass, bounds[offsets(batch.counts)])

    move = xy[:, 1:] - xy[:, :-1]
    length = np.sqrt(move[0] ** 2 + move[1] ** 2)
    length[bounds[1:-1] - 1] = 0  # the pen is up
    turn = (np.arctan2(move[1], move[0]) + np.pi) * (ORIENTATIONS / np.pi)
    below = turn.astype(np.intp)
    share = length * (turn - below)
    middle, first = xy[:, :-1] + move / 2, owner[:-1] * (SIDE * SIDE * CHANNELS)
    return _splat(
        np.concatenate([middle, middle, xy[:, ends]], axis=1),
        np.concatenate(
            [
                first + below % ORIENTATIONS,
                first + (below + 1) % ORIENTATIONS,
                owner[ends] * (SIDE * SIDE * CHANNELS) + ORIENTATIONS,
            ]
        ),
        np.concatenate([length - share, share, np.ones(len(ends))]),
        count,
    )


def normalize_moments(xy: Floats, mass: Floats, bounds: Ints) -> Floats:
    """Pixel positions, (2, points), of the points `xy`; drawing i has the points from `bounds[i]` to `bounds[i + 1]`.

    The centre of mass goes to the middle. Each axis is divided by sqrt(σ · max σ), which corrects half of the aspect
    ratio, and u / (1 + u⁴)^¼ draws outliers in, so that a long tail neither leaves the picture nor shrinks the rest.
    """
    starts, sizes = bounds[:-1], bounds[1:] - bounds[:-1]
    total = np.add.reduceat(mass, starts)
    xy = xy - (np.add.reduceat(xy * mass, starts, axis=1) / total).repeat(sizes, axis=1)
    spread = np.sqrt(np.add.reduceat(xy * xy * mass, starts, axis=1) / total)
    widest = np.maximum(spread.max(axis=0), _STEP)
    unit = xy / (_REACH * np.sqrt(np.maximum(spread, _THINNEST * widest) * widest)).repeat(sizes, axis=1)
    squashed = unit / np.sqrt(np.sqrt(1 + np.square(np.square(unit))))
    return np.asarray((squashed * 0.999 + 1) * ((SIDE - 1) / 2), np.float32)


def _splat(xy: Floats, plane: Ints, weight: Floats, count: int) -> Floats:
    """Share each weight among the four pixels around its point. `plane` is the flat index of its map's first pixel."""
    corner = xy.astype(np.intp)
    right, down = xy - corner
    cells = plane + (corner[1] * SIDE + corner[0]) * CHANNELS + np.array([[0], [1], [SIDE], [SIDE + 1]]) * CHANNELS
    lower = weight * down
    upper, left = weight - lower, 1 - right
    shares = np.concatenate([upper * left, upper * right, lower * left, lower * right])
    maps = np.bincount(cells.ravel(), shares, count * SIDE * SIDE * CHANNELS).astype(np.float32)
    return np.sqrt(maps.clip(0, _BRIGHTEST, out=maps), out=maps).reshape(count, SIDE, SIDE, CHANNELS)
