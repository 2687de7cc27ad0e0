"""The points of a tldraw `draw` shape, in each of the four ways that tldraw has stored them."""

import base64
import string
from typing import Any

import numpy as np

from sketchsql.arrays import Floats, Points, offsets, ranges

_PREDICTED = 6  # the version of the shape from which a path holds the errors of a prediction, not differences
_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_VALUES = np.array([_LETTERS.find(chr(code)) for code in range(128)], np.int8)
_GRID = 100  # steps to a pixel
_LONGEST_NUMBER = 11  # letters


def strokes(props: Any, version: int) -> list[tuple[Points, Floats | None]]:
    """The shape's one stroke, if it has any point, and its pressures, if a pen gave them."""
    if version > _PREDICTED:
        raise ValueError(f"its strokes are in version {version}, and this sketchsql reads up to {_PREDICTED}")
    tables = [table for segment in props["segments"] if len(table := _segment(segment, version))]
    if not tables:
        return []
    table = np.concatenate([table[:, :2] for table in tables])
    points = table[:, 0] * float(props.get("scaleX", 1)) + 1j * table[:, 1] * float(props.get("scaleY", 1))
    pressed = props.get("isPen") and all(table.shape[1] == 3 for table in tables)
    return [(points, np.concatenate([table[:, 2] for table in tables]) if pressed else None)]


def _segment(segment: Any, version: int) -> Floats:
    """(points, 2) or (points, 3): x, y and pressure."""
    channels = 2 if segment.get("dim") == 2 else 3
    if "path" in segment:
        return (_predicted if version == _PREDICTED else _differences)(segment["path"], channels)
    if isinstance(segment["points"], str):
        return np.frombuffer(base64.b64decode(segment["points"]), "<f2").reshape(-1, 3).astype(float)
    return np.array([(point["x"], point["y"], point.get("z", 0.5)) for point in segment["points"]], float)


def _differences(path: str, channels: int) -> Floats:
    """Base64 of the first point in float32, then of each step in float16."""
    data, first = base64.b64decode(path), 4 * channels
    steps = np.concatenate([np.frombuffer(data[:first], "<f4"), np.frombuffer(data[first:], "<f2")], dtype=float)
    return steps.reshape(-1, channels).cumsum(axis=0)


def _predicted(path: str, channels: int) -> Floats:
    """Second differences, with the sign in the lowest bit. A letter has five bits, and a sixth if more follow."""
    letters = _VALUES[np.frombuffer(path.encode("ascii"), np.uint8)].astype(np.int64)
    lengths = np.diff(np.flatnonzero(letters < 32), prepend=-1)
    if not path:
        return np.empty((0, channels))
    if letters.min() < 0 or lengths.sum() != len(letters) or lengths.max() > _LONGEST_NUMBER:
        raise ValueError("a stroke's path is damaged")
    numbers = np.add.reduceat((letters & 31) << 5 * ranges(np.zeros_like(lengths), lengths), offsets(lengths)[:-1])
    errors = ((numbers >> 1) ^ -(numbers & 1)).reshape(-1, channels)
    return np.asarray(errors.cumsum(axis=0, dtype=float).cumsum(axis=0) / _GRID)
