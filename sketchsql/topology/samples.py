"""Strokes resampled at even steps, each at its own scale, and the corners that curvature and pen speed show."""

from dataclasses import dataclass

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners, ranges
from sketchsql.ink import Batch

STEP = 1 / 40  # between samples, in stroke scales: wider than a hand's tremor, narrower than a hook
STROKES_PER_UNIT = 5  # a drawing wider than this many typical strokes is a page, and its symbols set the tolerances
DOT = 0.03  # units: a smaller stroke has no shape to speak of, and gives no primitive
SMALLEST_UNIT = 1e-5  # of a drawing's size: `Arc` measures no finer than a thousandth of a step of this
MOST_STROKE_STEPS = 2048  # beyond this, or the next, steps grow longer, which bounds the work on a scribble
MOST_DRAWING_STEPS = 400_000

REACH = 2  # steps to each side of a sample over which its turn, and the pen's speed, are measured
LEAST_TURN = np.radians(18)  # a gentler peak of curvature is tremor
FULL_CORNER = np.radians(40)  # a turn this much sharper than its surroundings is surely a corner
SPEED_WEIGHT = (0.7, 1.5)  # least and most that a corner is scaled by, as the pen hurries through it or slows down
LONGEST_GAP = 8  # steps between breakpoints where there is no corner, so that a line can still run into an arc

_PROBES = (np.arange(12) + 0.5) / 12  # fractions of a stroke whose mean stands for its centroid


@dataclass(frozen=True)
class Samples:
    """Every stroke that is not a dot, as evenly spaced points: `points * scale + origin` is in its drawing's units.

    A drawing's unit is its diameter about its centroid, which turning it does not change; on a page it is a few
    typical strokes. A stroke's scale lies between its own diameter and the unit, so small parts keep their detail.
    """

    points: np.ndarray  # (samples,) complex
    time: Floats  # (samples,), NaN where unknown
    bounds: Ints  # (strokes + 1,): where each stroke's samples start
    drawing: Ints  # (strokes,)
    stroke: Ints  # (strokes,): its number in its drawing
    origin: np.ndarray  # (strokes,) complex
    scale: Floats  # (strokes,)
    step: Floats  # (strokes,), in stroke scales
    unit: Floats  # (drawings,), in the batch's coordinates


def resample(batch: Batch) -> Samples:
    arc = batch.arc()
    first_stroke, first_point = offsets(batch.counts)[:-1], offsets(batch.lengths)[:-1]
    drawing = owners(batch.counts)

    def diameter(about: np.ndarray) -> Floats:
        return np.asarray(2 * np.maximum.reduceat(np.abs(batch.points - about.repeat(batch.lengths)), first_point))

    centroid = arc.at(np.arange(len(drawing))[:, None], _PROBES).sum(axis=1) / len(_PROBES)
    extent = diameter(centroid)
    weight = arc.length + 1e-12
    weight /= np.add.reduceat(weight, first_stroke)[drawing]
    whole = np.maximum.reduceat(diameter(np.add.reduceat(centroid * weight, first_stroke)[drawing]), first_stroke)
    typical = np.exp(np.add.reduceat(np.log(extent + 1e-12) * weight, first_stroke))
    unit = np.maximum(np.minimum(whole, STROKES_PER_UNIT * typical), SMALLEST_UNIT)

    kept = (extent > DOT * unit[drawing]).nonzero()[0]
    drawing, extent, centroid, length = drawing[kept], extent[kept], centroid[kept], arc.length[kept]
    units = unit[drawing]
    scale = np.maximum(np.sqrt(extent * units), extent)
    wanted = np.minimum(length / (scale * STEP), MOST_STROKE_STEPS)
    wanted /= np.maximum(np.bincount(drawing, wanted) / MOST_DRAWING_STEPS, 1)[drawing]
    steps = (wanted + 1.37).astype(np.intp)  # an odd offset: round figures do not land on the point of rounding

    sizes = steps + 1
    bounds = offsets(sizes)
    owner = kept.repeat(sizes)
    fraction = (np.arange(bounds[-1]) - bounds[:-1].repeat(sizes)) / steps.repeat(sizes)
    points = (arc.at(owner, fraction) - centroid.repeat(sizes)) * (1 / scale).repeat(sizes)
    time = arc.at(owner, fraction, batch.time)
    number = kept - first_stroke[drawing]
    return Samples(points, time, bounds, drawing, number, centroid / units, scale / units, length / scale / steps, unit)


def breakpoints(samples: Samples) -> tuple[Ints, Floats]:
    """The samples at which a stroke may be cut, in order, and how surely each is a corner, from 0 to 1.

    They are a stroke's ends, its peaks of curvature, and even steps between. A corner is a peak that turns more than
    the ink on both sides of it; it counts for more where the pen was slower there than on those sides.
    """
    points, bounds = samples.points, samples.bounds
    sizes = bounds[1:] - bounds[:-1]
    index, first, last = np.arange(len(points)), bounds[:-1].repeat(sizes), (bounds[1:] - 1).repeat(sizes)
    behind, ahead = np.maximum(index - REACH, first), np.minimum(index + REACH, last)
    bend = (points[ahead] - points) * (points - points[behind]).conj()
    turn = np.arctan2(bend.imag, bend.real + 1e-12)
    size = np.rint(np.abs(turn) * 1e4) / 1e4  # equal turns must compare equal
    is_peak = (size > LEAST_TURN) & (size > size[behind]) & (size >= size[ahead])
    is_peak[1:-1] &= (size[1:-1] > size[:-2]) & (size[1:-1] >= size[2:])
    is_peak[bounds[:-1]] = is_peak[bounds[1:] - 1] = True
    peak = is_peak.nonzero()[0]

    first, last = first[peak], last[peak]
    before, after = np.maximum(peak - REACH - 1, first), np.minimum(peak + REACH + 1, last)
    around = np.maximum(np.sign(turn[peak]) * (turn[before] + turn[after]) / 2, 0)
    time = samples.time
    wide = np.maximum(peak - 4 * REACH, first), np.minimum(peak + 4 * REACH, last)
    pace = (time[ahead[peak]] - time[behind[peak]]) * (wide[1] - wide[0])
    usual = (time[wide[1]] - time[wide[0]]) * (ahead[peak] - behind[peak])
    slowness = np.divide(pace, usual, out=np.ones(len(peak)), where=(usual > 0) & (pace > 0))
    weight = np.minimum(np.maximum(slowness, SPEED_WEIGHT[0]), SPEED_WEIGHT[1])
    sharpness = np.minimum(np.maximum(size[peak] - around, 0) * weight / FULL_CORNER, 1) ** 2

    gap = np.ones(len(peak), np.intp)
    gap[:-1] = peak[1:] - peak[:-1]
    parts = (gap + LONGEST_GAP - 1) // LONGEST_GAP
    part = ranges(np.zeros_like(parts), parts)
    cuts = peak.repeat(parts) + (2 * part * gap.repeat(parts) // parts.repeat(parts) + 1) // 2
    return cuts, sharpness.repeat(parts) * (part == 0)
