"""Writes the small graphs in sketchsql/portable/. They have no weights, and suit vectors of any size.

python -m tools.portable_graphs
"""

import numpy as np
import onnx
from onnx.numpy_helper import from_array
from onnxscript import opset18 as op
from onnxscript import script
from onnxscript.onnx_types import FLOAT, INT8, INT64

from sketchsql.portable import GRAPHS
from tools.train.export import flattened

D, N, FOUND, LISTED = "dimensions", "n", "found", "listed"  # lengths that may be any
_PEAKS = from_array(np.arange(1, 129, dtype=np.float32)[:, None])


@script(default_opset=op)
def pack(vector: FLOAT[D]) -> INT8[D]:
    """The bytes that point most nearly the same way, trying each size of the largest.

    The network's last layer is itself bytes, so one of those sizes gives its very numbers back.
    """
    peaks = op.Constant(value=_PEAKS)
    scaled = peaks * (vector / op.ReduceMax(op.Abs(vector)))
    codes = op.Clip(op.Round(scaled), -128.0, 127.0)
    best = op.ArgMin(op.ReduceSumSquare((codes - scaled) / peaks, [1], keepdims=0), keepdims=0)
    code = op.Cast(op.Gather(codes, best), to=INT8.dtype)
    return code


@script(default_opset=op)
def unpack(codes: INT8[N, D]) -> FLOAT[N, D]:
    vectors = op.LpNormalization(op.Cast(codes, to=FLOAT.dtype))
    return vectors


@script(default_opset=op)
def cosines(vector, vectors):
    return op.Reshape(op.Gemm(op.Unsqueeze(vector, [0]), vectors, transB=1), [-1])


@script(default_opset=op)
def nearest(
    vector: FLOAT[D], vectors: FLOAT[N, D], k: INT64[1], threshold: FLOAT[1]
) -> tuple[INT64[FOUND], FLOAT[FOUND], FLOAT[FOUND]]:
    """The k nearest rows, ties by row. Cosines find them; their distances are then exact, so that a copy's is 0."""
    count = op.Min(k, op.Shape(vectors, end=1))
    _, near = op.TopK(cosines(vector, vectors), count)
    distances, order = op.TopK(op.ReduceL2(op.Gather(vectors, near) - vector, [1], keepdims=0), count, largest=0)
    rows = op.Gather(near, order)
    similarities = op.Relu(1.0 - distances / threshold)
    return rows, distances, similarities


@script(default_opset=op)
def rank(
    vector: FLOAT[D],
    vectors: FLOAT[N, D],
    labels: INT64[N],
    shortlist: INT64[LISTED],
    scores: FLOAT[LISTED],
    k: INT64[1],
) -> tuple[INT64[FOUND], FLOAT[FOUND]]:
    """The k best labels: the shortlist, then the others by shape alone, as `recognition.auto.scoring.ranked` has it."""
    shapes = cosines(vector, vectors)
    best = op.ScatterElements(op.Expand(-2.0, op.ReduceMax(labels) + 1), labels, shapes, reduction="max")
    others = op.ScatterElements(best, shortlist, scores * 0.0 - 3.0)
    count = op.Max(op.Min(k, op.Shape(best)) - op.Shape(shortlist), 0)
    _, further = op.TopK(others, count)
    places = op.Cast(op.Range(1, op.Squeeze(count) + 1, 1), to=FLOAT.dtype)
    least = op.Relu(op.Min(op.ReduceMin(scores), 1.0 - op.ReduceSum(scores)))
    ranked = op.Concat(shortlist, further, axis=0)
    chances = op.Concat(scores, least / (places * (places + 1.0)), axis=0)
    return ranked, chances


if __name__ == "__main__":
    for function in (pack, unpack, nearest, rank):
        onnx.save(flattened(function), GRAPHS[function.name].path)
