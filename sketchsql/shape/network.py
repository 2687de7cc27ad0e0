"""The network's forward pass, in numpy. `tools/train` makes its weights."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.ink import Batch
from sketchsql.shape import maps

DIMENSIONS = 96
THRESHOLD = 1.4  # the median distance between drawings of different held-out classes, which training prints
WEIGHTS = Path(__file__).with_name("weights.npz")

_CHUNK = 48  # drawings at a time: more would push their activations out of the processor's cache


class Layer(NamedTuple):
    """A convolution over a picture with a border of one pixel or, with a stride of 0, a linear map of all of it."""

    kernel: Floats  # (height, width, inputs, outputs)
    bias: Floats  # (outputs,)
    stride: int


def embed(batch: Batch) -> Floats:
    """One unit vector for each drawing: float32 (drawings, DIMENSIONS). Similar shapes lie close together."""
    chunks = batch.slices(range(0, len(batch), _CHUNK), _CHUNK)
    return np.concatenate([forward(_shipped(), maps.orientation_maps(chunk)) for chunk in chunks])


@cache
def version() -> str:
    """A name for these maps and weights. Vectors of different versions cannot be compared."""
    return f"{maps.REVISION}-{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12]}"


def forward(layers: Sequence[Layer], pictures: Floats) -> Floats:
    """Rectified convolutions of `pictures`, (n, height, width, channels), then a linear map, scaled to length 1.

    Each picture has matrix products of its own. One product for all would round differently as the batch changed.
    """
    *convolutions, last = layers
    for layer in convolutions:
        pictures = _convolve(pictures, layer)
    flat = pictures.reshape(len(pictures), 1, -1)
    vectors = (flat @ last.kernel.reshape(-1, DIMENSIONS))[:, 0] + last.bias
    return np.asarray(vectors / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)))


def load(path: Path) -> list[Layer]:
    """The layers in a weights file."""
    with np.load(path) as file:
        return [
            Layer(file[f"kernel{i}"].astype(np.float32), file[f"bias{i}"], stride)
            for i, stride in enumerate(file["strides"].tolist())
        ]


@cache
def _shipped() -> list[Layer]:
    return load(WEIGHTS)


def _convolve(pictures: Floats, layer: Layer) -> Floats:
    count, side, _, channels = pictures.shape
    window, stride = len(layer.kernel), layer.stride
    padded = np.zeros((count, side + 2, side + 2, channels), np.float32)
    padded[:, 1:-1, 1:-1] = pictures
    side = (side + 2 - window) // stride + 1
    each, row, pixel, value = padded.strides
    patches = np.ndarray(
        (count, side, side, window, window * channels),
        np.float32,
        padded,
        strides=(each, row * stride, pixel * stride, row, value),
    )
    result = patches.reshape(count, side * side, -1) @ layer.kernel.reshape(-1, len(layer.bias))
    result += layer.bias
    return np.asarray(np.maximum(result, 0, out=result)).reshape(count, side, side, -1)
