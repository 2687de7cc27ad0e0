"""What the habit model knows of a stroke: its class, sense, direction, and relation to the stroke before."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets
from sketchsql.ink import Batch
from sketchsql.recognition.habit.models import shipped_svm
from sketchsql.recognition.habit.svm import CLASSES, StrokeSVM
from sketchsql.recognition.habit.turning import equal_pieces, stroke_features

CLOSED = 0.3  # of the stroke's diameter; ends nearer than this were meant to meet
CONCENTRIC = 0.1  # of the drawing's size; between centres nearer than this, as in a +, the bearing is chance
BENT = 0.02  # area between a stroke and its chord, over its length squared: that of an arc of 14°
CLOCKWISE, NEITHER, ANTICLOCKWISE = range(3)

_DOT = CLASSES.index("dot")
_DECIMALS = 6  # of a margin; the last bits of a matrix product depend on the size of the batch
_CHUNK = 2048  # strokes at once, which keeps the features' working arrays to about 20 MB


class Description(NamedTuple):
    """One drawing's strokes, in the order drawn."""

    steps: Ints  # (strokes, 4) uint8: class, sense, direction and relation; the last two are `octants`
    angles: Floats  # (strokes, 2): direction and relation before rounding, in radians; NaN where there is none
    margins: Floats  # (strokes,): how sure the classifier is


def describe(batch: Batch, svm: StrokeSVM | None = None) -> list[Description]:
    """Each drawing's description.

    A stroke's direction leads from its start to its end; a closed stroke or a dot has none. Its relation leads from
    the previous stroke's centre of gravity to its own; the first stroke has none.
    """
    svm = svm or shipped_svm()
    points, bounds = equal_pieces(batch), offsets(batch.counts)
    steps, margins = np.empty((len(points), 4), np.uint8), np.empty(len(points))
    for start in range(0, len(points), _CHUNK):
        part = slice(start, start + _CHUNK)
        steps[part, 0], margins[part] = svm.classify(stroke_features(points[part]))
    margins = margins.round(_DECIMALS)
    shaped = steps[:, 0] != _DOT
    steps[:, 1] = np.where(shaped, sense(points), NEITHER)

    centres = points.sum(axis=1) / points.shape[1]
    vectors = np.empty((len(points), 2), complex)
    vectors[:, 0] = (points[:, -1] - points[:, 0]) * shaped
    vectors[1:, 1] = centres[1:] - centres[:-1]
    vectors[bounds[:-1], 1] = 0
    shortest = np.full(vectors.shape, CONCENTRIC)
    shortest[:, 0] = 2 * CLOSED * np.abs(points - centres[:, None]).max(axis=1)
    angles = np.where(np.abs(vectors) > shortest, np.angle(vectors), np.nan)
    steps[:, 2:] = octants(angles)
    return [Description(steps[a:b], angles[a:b], margins[a:b]) for a, b in pairwise(bounds.tolist())]


def sense(points: np.ndarray) -> Ints:
    """Which way each stroke of `equal_pieces` bends, by the signed area between it and its chord.

    The classes ignore mirroring, so this is what tells a > from a < when both are drawn downwards.
    """
    steps = points[:, 1:] - points[:, :-1]
    area = ((points[:, :-1] - points[:, :1]).conj() * steps).imag.sum(axis=1) / 2
    bent = np.abs(area) > BENT * np.abs(steps).sum(axis=1) ** 2
    return np.asarray(NEITHER + np.sign(area) * bent, np.uint8)


def octants(angles: Floats) -> Ints:
    """The paper's directions I to VIII as 1 to 8, anticlockwise from the x axis; 0 for NaN."""
    return np.asarray(np.fmax(np.rint(angles * (4 / np.pi)) % 8 + 1, 0), np.uint8)


def membership(angles: Floats) -> Floats:
    """How far each angle belongs to directions 0 to 8, (..., 9): ½ + ½ cos 4Δ where |Δ| < π/4, Δ wrapped.

    Direction 0 is crisp: it holds NaN and nothing else.
    """
    delta = (angles[..., None] + np.pi * (1 - np.arange(-1, 8) / 4)) % (2 * np.pi) - np.pi
    result = np.where(np.abs(delta) < np.pi / 4, 0.5 + 0.5 * np.cos(4 * delta), 0)
    result[..., 0] = np.isnan(angles)
    return result
