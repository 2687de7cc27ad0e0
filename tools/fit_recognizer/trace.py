"""The pen trace: where the pen was and where it was heading, at even steps along the cleaned ink, as a row of bytes.

A trace is four rows of STEPS (x, y, and the heading's x and y), scaled together to the length PATH_NORM so that a dot
product compares two. The FACTS follow, in units of 1 / FACT_SCALE. Every stored row needs one, so the graph is written
in ONNX Script, node by node.
"""

# ruff: noqa: F821, UP037 - a quoted name in a type is the name of an axis

import numpy as np
from onnx.numpy_helper import from_array
from onnxscript import opset18 as op
from onnxscript import script
from onnxscript.onnx_types import FLOAT, INT8, INT32

from sketchsql.recognition.auto.descriptions import TOUCH, TRACE_BYTES

STEPS = 32
PATH_BYTES = 4 * STEPS
FACTS = ("strokes", "length", "dashes", "swipe x", "swipe y")
PATH_NORM, FACT_SCALE = 320.0, 32.0

_THINNEST = 0.15  # the least spread, as a share of the greater one: a line's wobble is not stretched into a shape
_REACH = 2.8  # standard deviations from the centre, towards which farther places are drawn in
_HEADING = 0.8  # what a unit of heading counts for, beside a standard deviation of place
_STRAIGHT = 0.95  # a plain swipe is one stroke whose ends are this share of its length apart: an arc of under 63°
_DASHED = 0.3  # the share of a typical dashed line that is gaps
_TINY = 1e-6


def _constant(values: object):
    return from_array(np.asarray(values, np.float32))


# Even marks along the ink: the odd ones are the steps, and a step's heading is the ink between its neighbours.
_EYE = np.eye(2 * STEPS + 1)
_MARKS, _NO_MARKS = _constant(np.arange(len(_EYE))), _constant(np.zeros(len(_EYE)))
_PAST_THE_MARKS = 2 * STEPS + 0.001  # where the ink ends, so that rounding leaves no mark beyond it
_TO_PLACES = _constant(_EYE[:, 1::2] - _EYE[:, 1::2].mean(axis=1, keepdims=True))
_TO_HEADINGS = _constant((_EYE[:, 2::2] - _EYE[:, :-2:2]) * (_HEADING / _REACH / 2))
_SPREAD = _REACH / STEPS**0.5
_BYTE = _constant([1 / PATH_NORM] * PATH_BYTES + [scale / FACT_SCALE for scale in (1, 1, _DASHED, 1, 1)])
_ZEROS = from_array(np.zeros(TRACE_BYTES, np.int8))


@script(default_opset=op)
def at_marks(values, changes, along, lengths):
    """`values`, (4, samples), at the marks. They reach each sample by `changes`, over `lengths`, whose sum is `along`.

    ONNX cannot search a sorted list, so the samples before each mark are counted.
    """
    passed = op.Cast(along, to=INT32.dtype)
    between = op.ScatterElements(op.Constant(value=_NO_MARKS), passed, op.Sign(along), reduction="add")
    after = op.Cast(op.CumSum(between, 0, exclusive=1), to=INT32.dtype)
    back = (op.Gather(along, after) - op.Constant(value=_MARKS)) / op.Gather(lengths, after)
    return op.Gather(values, after, axis=1) - back * op.Gather(changes, after, axis=1)


@script(default_opset=op)
def standard(places):
    """Centred places, (2, STEPS), in units of _REACH, with half of the aspect ratio corrected."""
    spread = op.ReduceL2(places, [1]) * _SPREAD + _TINY
    widest = op.ReduceMax(spread)
    return op.Tanh(places / op.Sqrt(op.Max(spread, _THINNEST * widest) * widest))


@script(default_opset=op)
def swipe(headings, strokes):
    """The direction of a plain swipe, (2,), of length about 1. It is 0 for any other drawing."""
    direction = op.ReduceSum(headings, [1], keepdims=0) / (op.ReduceSum(op.ReduceL2(headings, [0], keepdims=0)) + _TINY)
    return op.Where(op.ReduceL2(direction) > _STRAIGHT * strokes, direction, 0.0)


@script(default_opset=op)
def trace(path: FLOAT[2, "samples"], down: FLOAT["samples"], dashed: FLOAT[1]) -> INT8[TRACE_BYTES]:
    """One drawing's trace, from what the embedding's graph gives."""
    moves = (path - op.Pad(path, [0, 1, 0, -1])) * down
    lifts = 1.0 - down
    lengths = op.ReduceL2(moves, [0], keepdims=0) + lifts * TOUCH
    along = op.CumSum(lengths, 0)
    length = op.ReduceMax(along)
    strokes = op.ReduceSum(lifts)
    rate = _PAST_THE_MARKS / length
    values = op.Concat(path, op.CumSum(moves, 1), axis=0)
    marks = at_marks(values, op.Concat(moves, moves, axis=0), along * rate, lengths * rate)
    places, travel = op.Split(marks, num_outputs=2)
    headings = op.MatMul(travel, op.Constant(value=_TO_HEADINGS)) * rate
    steps = op.Concat(standard(op.MatMul(places, op.Constant(value=_TO_PLACES))), headings, axis=0)
    flat = op.LpNormalization(op.Reshape(steps, [-1]) + _TINY)  # a lone dot gets a direction too
    numbers = op.Concat(flat, op.Log(strokes), op.Log(length), dashed, swipe(headings, strokes), axis=0)
    trace = op.QuantizeLinear(numbers, op.Constant(value=_BYTE), op.Constant(value=_ZEROS), axis=0)
    return trace
