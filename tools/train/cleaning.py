"""The graph's first part, in ONNX Script: from one drawing's raw points to its cleaned path.

Points are float64 (2, points), x above y. A drawing's size is the longer side of its box. A node costs more than its
arithmetic does, so each kind of cleaning sits behind a quick test that most drawings fail.
"""

import numpy as np
from onnx.numpy_helper import from_array
from onnxscript import opset18 as op
from onnxscript import script
from onnxscript.onnx_types import DOUBLE, INT64

TINY = 1e-30  # what is added to a divisor that may be 0

# A lone tap that slipped. Only the device's units can tell it from a swipe, so these are in those units.
SLIP = 1.5  # the most that it travels: one pixel, diagonally
SLIP_PLACE = 16.0  # it lies farther than this from the origin; nearer, the units need not be pixels
SLIP_MOVES = 3.0  # the most steps that it takes; a line drawn in inches has many more

# Stray marks. A radius is the ink's mean distance from its centre of mass.
MARK = 0.25  # sizes: only a shorter stroke is a suspect,
OUTLYING = 2.2  # and only if it is this many radii from that centre
STRAY = 1.35  # sizes of the rest, from the middle of the rest. The dot of an i or a ÷ is nearer
DOTTED = 2.2  # the same, for a mark straight above or below an upright stem: some put the dot of an i that far
STEM, ASIDE = 0.65, 0.45  # of its height: the most width that a stem has, and the most that its dot is aside
MOST_STRAYS = 3.0  # more are a pattern
STRAY_SHARE = 0.25  # of the other ink's length: the most that strays come to
BODY = 0.17  # sizes, times the root of their number: the least ink that is left. With less, it is all dots

# Strokes that continue one another, in sizes.
TOUCH = 0.01  # a gap under this is none
DASH, GAP = 0.3, 0.12  # the longest dash, and the longest gap between two
FEW_GAPS = 4.0  # dashes are bridged in a drawing that has more gaps than this,
GAP_SHARE = 0.4  # and only if they are this share of its pen lifts

SPACING = 1 / 40  # sizes between samples: under a pixel of the maps, so that a line has no holes
MOST_SAMPLES = 8192.0  # besides two a stroke; eight a pixel, so more would show nothing new

_ZERO, _ONE = from_array(np.zeros(1, np.int64)), from_array(np.ones(1))
_LEAST_SIZE = from_array(np.array(np.finfo(float).tiny))  # as a literal it would pass through float32


@script(default_opset=op)
def steps(points):
    """The move that leads to each point, (2, points); the first is 0."""
    return points - op.Pad(points, [0, 1, 0, 0], mode="edge")[:, :-1]


@script(default_opset=op)
def norms(moves):
    """The length of each column."""
    return op.ReduceL2(moves, [0], keepdims=0)


@script(default_opset=op)
def total(values):
    return op.ReduceSum(values, keepdims=0)


@script(default_opset=op)
def ones(flags):
    """1 for true, and 0 for false."""
    return op.Cast(flags, to=DOUBLE.dtype)


@script(default_opset=op)
def box(points):
    """The middle, (2, 1), and the sides, (2, 1), of the points' box."""
    low = op.ReduceMin(points, [1])
    high = op.ReduceMax(points, [1])
    return (low + high) * 0.5, high - low


@script(default_opset=op)
def fitted(points):
    """The points centred on 0 with a size of 1, their middle before, (2, 1), and their size before."""
    middle, sides = box(points)
    size = op.Max(op.ReduceMax(sides, keepdims=0), op.Constant(value=_LEAST_SIZE))
    return (points - middle) / size, middle, size


@script(default_opset=op)
def ends(counts):
    """The numbers of each stroke's first and last points."""
    after = op.CumSum(counts, 0)
    return after - counts, after - 1


@script(default_opset=op)
def owners(first, step):
    """The stroke that each point belongs to."""
    marks = op.ScatterElements(op.ConstantOfShape(op.Shape(step), value=_ZERO), first, op.Sign(first))
    return op.CumSum(marks, 0)


@script(default_opset=op)
def lengths_of(step, first, last):
    """Each stroke's length, given the length of the step to each point."""
    along = op.CumSum(step, 0)
    return op.Gather(along, last) - op.Gather(along, first)


@script(default_opset=op)
def without_slip(points, middle, size):
    """The points, all at 0 if they are a tap that slipped."""
    step = norms(steps(points))
    brief = op.And(total(step) * size < SLIP, total(op.Sign(step)) <= SLIP_MOVES)
    return points * ones(op.Not(op.And(brief, op.ReduceMax(op.Abs(middle), keepdims=0) > SLIP_PLACE)))


@script(default_opset=op)
def suspects(points, first, move, step, length, middles):
    """Which strokes are short, and lie well out from the bulk of the ink."""
    share = op.ScatterElements(step, first, length * 0.0) / (total(length) + TINY)
    centre = op.ReduceSum((points - 0.5 * move) * share, [1])
    radius = total(norms(points - centre) * share)
    return op.And(norms(middles - centre) > OUTLYING * radius, length < MARK)


@script(default_opset=op)
def strays(points, owner, suspect, length, middles):
    """Which of the suspects are plainly not the drawing: a few slight marks, far from all the rest."""
    middle, sides = box(op.Compress(points, op.Gather(op.Not(suspect), owner), axis=1))
    width, height = op.Split(op.Squeeze(sides), num_outputs=2)
    away = middles - middle
    on_stem = op.And(width < STEM * height, op.Abs(away[0]) < ASIDE * height)
    far = op.And(suspect, norms(away) > op.Max(width, height) * op.Max(DOTTED * ones(on_stem), STRAY))
    number = total(ones(far))
    lost = total(length * ones(far))
    left = total(length) - lost
    return op.And(far, op.And(number <= MOST_STRAYS, op.And(lost < STRAY_SHARE * left, left > BODY * op.Sqrt(number))))


@script(default_opset=op)
def dash_gaps(points, first, last, gap, length):
    """Which of the gaps between one stroke and the next lie along a dashed or dotted line."""
    heads = op.Gather(points, first, axis=1)
    tails = op.Gather(points, last, axis=1)
    chords = tails - heads
    onward = op.ReduceSum((heads[:, 1:] - tails[:, :-1]) * (chords[:, 1:] + chords[:, :-1]), [0], keepdims=0) >= 0.0
    lifted = gap >= TOUCH
    dash = op.And(op.And(op.And(lifted, gap < GAP), onward), op.Max(length[1:], length[:-1]) < DASH)
    number = total(ones(dash))
    return op.And(dash, op.And(number > FEW_GAPS, number > GAP_SHARE * total(ones(lifted))))


@script(default_opset=op)
def joined(points, first, last, step, length):
    """`first` and `length` once pieces and dashes are joined, and the share of the ink that then bridges dashes."""
    gap = op.Gather(step, first[1:])
    dash = dash_gaps(points, first, last, gap, length)
    lifted = op.And(gap >= TOUCH, op.Not(dash))
    first = op.Compress(first, op.Concat([True], lifted, axis=0))
    length = lengths_of(step, first, op.Compress(last, op.Concat(lifted, [True], axis=0)))
    return first, length, op.ReduceSum(gap * ones(dash)) / (total(length) + TINY)


@script(default_opset=op)
def resampled(points, first, move, step, length):
    """Each stroke as even samples from end to end, (2, samples), and the number of each stroke's first sample.

    ONNX cannot search a sorted list. So each point gets its place among the samples, which count from 1, and the
    points before each sample are counted.
    """
    spacing = op.Max(total(length) / MOST_SAMPLES, SPACING)
    counts = op.Cast(length / spacing + 1.9999, to=INT64.dtype)  # not 2, so that a dot has one sample
    rate = op.Cast(counts - 1, to=DOUBLE.dtype) / (length + TINY)
    advance = op.ScatterElements(step * op.Gather(rate, owners(first, step)), first, op.Sign(length + 1.0))
    place = op.CumSum(advance, 0)
    samples = op.ReduceSum(counts)
    whole = op.Cast(place, to=INT64.dtype)
    bins = op.ConstantOfShape(samples + samples, value=_ZERO)  # with room for rounding
    before = op.CumSum(op.Slice(op.ScatterElements(bins, whole, op.Sign(whole), reduction="add"), [0], samples), 0)
    after = op.Min(before, op.Size(step) - 1)  # the first point at or past each sample
    past = op.Gather(place, after) - op.CumSum(op.ConstantOfShape(samples, value=_ONE), 0)
    back = op.Max(past, 0.0) / (op.Gather(advance, after) + TINY)
    return op.Gather(points, after, axis=1) - back * op.Gather(move, after, axis=1), op.CumSum(counts, 0, exclusive=1)


@script(default_opset=op)
def cleaned(raw, raw_counts):
    """The path, (2, samples), each stroke's first sample and length, and the share of the path that bridges dashes.

    `raw` is (points, 2), in any units, and `raw_counts` counts each stroke's points.
    """
    points, middle, size = fitted(op.Transpose(raw))
    if size < SLIP:
        points = without_slip(points, middle, size)
    counts = op.Cast(raw_counts, to=INT64.dtype)
    first, last = ends(counts)
    move = steps(points)
    step = norms(move)
    length = lengths_of(step, first, last)

    if op.ReduceMin(length, keepdims=0) < MARK:
        middles = (op.Gather(points, first, axis=1) + op.Gather(points, last, axis=1)) * 0.5
        suspect = suspects(points, first, move, step, length, middles)
        if op.And(total(ones(suspect)) > 0.0, total(ones(op.Not(suspect))) > 0.0):
            owner = owners(first, step)
            kept = op.Not(strays(points, owner, suspect, length, middles))
            points, _, _ = fitted(op.Compress(points, op.Gather(kept, owner), axis=1))
            first, last = ends(op.Compress(counts, kept))
            move = steps(points)
            step = norms(move)
            length = lengths_of(step, first, last)

    gap = op.Gather(step, first)  # the first stroke's is 0
    dashed = op.Slice(gap, [0], [1])
    if op.Or(total(ones(gap < TOUCH)) > 1.0, total(ones(gap < GAP)) > FEW_GAPS):
        first, length, dashed = joined(points, first, last, step, length)
    path, starts = resampled(points, first, move, step, length)
    return path, starts, length, dashed
