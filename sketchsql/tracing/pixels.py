"""Small operations on pictures that photographs and flat art both need."""

import numpy as np
from PIL import Image

from sketchsql.arrays import Bools, Points

LARGEST = 2048  # pixels along the longer side of a picture as it is traced: a fine pen on a page is then two wide


def resized(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """float32 (rows, columns), or uint8 (rows, columns, 3), with the rows and columns of `shape`."""
    if pixels.shape[:2] == shape[:2]:
        return pixels
    return np.asarray(Image.fromarray(pixels).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def scaled(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    """The rows and columns of `shape` times `scale`, up to LARGEST."""
    scale = min(scale, LARGEST / max(shape[:2]))
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def scaled_back(strokes: list[Points], traced: tuple[int, ...], original: tuple[int, ...]) -> list[Points]:
    """Strokes from a picture of the shape `traced`, in the pixels of one of the shape `original`."""
    return [line.real * (original[1] / traced[1]) + line.imag * (1j * original[0] / traced[0]) for line in strokes]


def mean_thickness(ink: Bools) -> float:
    """Twice the area over the outline's length, which on a grid is π/4 of the number of edges between pixels."""
    edges = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    return float(2 * np.count_nonzero(ink) / max(edges * np.pi / 4, 1))


def extent(ink: Bools) -> int:
    """The longer side of the box round the ink, of which there is some."""
    return max(int(np.ptp(np.flatnonzero(ink.any(axis=axis)))) + 1 for axis in (0, 1))


def border(pixels: np.ndarray) -> np.ndarray:
    return np.concatenate([pixels[0], pixels[-1], pixels[1:-1, 0], pixels[1:-1, -1]])
