"""The graph's second part, in ONNX Script: small pictures of the path that keep nothing of its order and direction."""

# ruff: noqa: F821, UP037 - a quoted name in a type is the name of an axis

import numpy as np
from onnx.numpy_helper import from_array
from onnxscript import opset18 as op
from onnxscript import script
from onnxscript.onnx_types import DOUBLE, FLOAT, INT32

from tools.train.cleaning import SPACING, TINY, cleaned, norms, steps, total

SIDE = 32  # pixels
CHANNELS = 4  # level, falling, upright and rising
BRIGHTEST = 2.0  # pixels of ink in one pixel; past this it is simply filled, so that retracing adds little

DOT = 0.06  # sizes: a shorter stroke is partly a dot, which is ink of every orientation and weighs this length
THINNEST = 0.15  # the least spread, as a share of the greater one: a line's wobble is not stretched into a shape
REACH = 2.0  # standard deviations from the centre that are mapped at the full scale

_ANGLES = np.arange(CHANNELS) * np.pi / CHANNELS
_AXES = from_array((np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1) * 2**0.5).round(12))
_BLANK = from_array(np.zeros((CHANNELS, SIDE * SIDE), np.float32))
_HALF = (SIDE - 1) / 2
_SPAN = _HALF * 0.999  # so that every place has a pixel beyond it
_DOT_INK = BRIGHTEST / DOT

# The four pixels around a place, and their shares of its ink from how far it is right of the first, down, and both.
_STRIDES, _CORNERS = from_array(np.array([[1.0, SIDE]])), from_array(np.array([[0.0], [1], [SIDE], [SIDE + 1]]))
_BILINEAR = from_array(np.array([[-1.0, -1, 1], [1, 0, -1], [0, 1, -1], [0, 0, 1]]))
_FIRST = from_array(np.array([[1.0], [0], [0], [0]]))


@script(default_opset=op)
def normalize_moments(places, mass):
    """The places, (2, n), in pixels, and the pixels in a size along each axis, (2, 1).

    The centre of mass goes to the middle. Each axis is divided by sqrt(σ · max σ), which corrects half of the aspect
    ratio, and u / (1 + u⁴)^¼ draws outliers in, so that a long tail neither leaves the picture nor shrinks the rest.
    """
    share = mass / total(mass)
    centred = places - op.ReduceSum(places * share, [1])
    spread = op.Sqrt(op.ReduceSum(centred * centred * share, [1]))
    widest = op.Max(op.ReduceMax(spread, keepdims=0), SPACING)
    reach = REACH * op.Sqrt(op.Max(spread, THINNEST * widest) * widest)
    unit = centred / reach
    square = unit * unit
    return unit / op.Sqrt(op.Sqrt(square * square + 1.0)) * _SPAN + _HALF, _SPAN / reach


@script(default_opset=op)
def orientations(moves):
    """The ink of each move in each channel, (CHANNELS, moves): its length times cos 2Δ, where that is positive."""
    length = norms(moves)
    along = op.MatMul(op.Constant(value=_AXES), moves)
    return op.Max(along * along / (length + TINY) - length, 0.0)


@script(default_opset=op)
def splat(places, ink):
    """Maps, float32 (1, CHANNELS, SIDE, SIDE), with each column of `ink` shared among the pixels around its place."""
    corner = op.Cast(op.Cast(places, to=INT32.dtype), to=DOUBLE.dtype)
    beyond = places - corner
    terms = op.Concat(beyond, op.Gather(beyond, [0]) * op.Gather(beyond, [1]), axis=0)
    shares = op.MatMul(op.Constant(value=_BILINEAR), terms) + op.Constant(value=_FIRST)
    pixel = op.Cast(op.MatMul(op.Constant(value=_STRIDES), corner) + op.Constant(value=_CORNERS), to=INT32.dtype)
    amounts = op.Reshape(op.Cast(op.Unsqueeze(ink, [1]) * shares, to=FLOAT.dtype), [0, -1])
    pixels = op.Tile(op.Reshape(pixel, [1, -1]), op.Constant(value_ints=[CHANNELS, 1]))
    maps = op.ScatterElements(op.Constant(value=_BLANK), pixels, amounts, axis=1, reduction="add")
    return op.Reshape(maps, op.Constant(value_ints=[1, CHANNELS, SIDE, SIDE]))


@script(default_opset=op)
def draw(
    points: DOUBLE["points", 2],
    lengths: INT32["strokes"],
) -> tuple[FLOAT[1, CHANNELS, SIDE, SIDE], FLOAT[2, "samples"], FLOAT["samples"], FLOAT[1]]:
    """All that comes before the network. The maps hold the square root of the ink in each pixel."""
    samples, starts, length, bridged = cleaned(points, lengths)
    travel = steps(samples)
    blank = norms(travel) * 0.0
    drawn = op.ScatterElements(blank + 1.0, starts, length * 0.0)
    moves = travel * drawn
    dots = op.ScatterElements(blank, starts, op.Max(DOT - length, 0.0))
    pixels, scale = normalize_moments(samples - moves * 0.5, norms(travel) * drawn + dots)
    maps = op.Sqrt(op.Min(splat(pixels, orientations(moves * scale) + dots * _DOT_INK), BRIGHTEST))
    path = op.Cast(samples, to=FLOAT.dtype)
    down = op.Cast(drawn, to=FLOAT.dtype)
    dashed = op.Cast(bridged, to=FLOAT.dtype)
    return maps, path, down, dashed
