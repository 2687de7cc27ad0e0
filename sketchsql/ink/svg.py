"""Ink as an SVG picture."""

from collections.abc import Collection, Sequence

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.errors import SketchError

SIZE = 128  # pixels along the longer side
_PEN = 2  # pixels; also the margin, so that no line is cut
_HIGHLIGHT = "#e8400c"
_LARGEST = 100_000  # pixels


def picture(strokes: Sequence[Floats], size: int = SIZE, highlight: Collection[int] = ()) -> str:
    """Strokes, each (2, points), scaled to fit. Viewers work in float32, so far-off ink is moved to the origin."""
    if not 4 * _PEN <= size <= _LARGEST:
        raise SketchError(f"the size of a picture must be from {4 * _PEN} to {_LARGEST:,} pixels")
    points = np.concatenate(strokes, axis=1)
    low, extent = points.min(axis=1, keepdims=True), np.ptp(points, axis=1)
    longest, room = float(extent.max()) or 1.0, size - 2 * _PEN
    width, height = np.ceil(extent / longest * room).astype(int) + 2 * _PEN
    paths = {n: _path((stroke - low) / longest * room + _PEN) for n, stroke in enumerate(strokes)}
    if absent := set(highlight) - set(paths):
        raise SketchError(f"there is no stroke {min(absent)} to highlight: the ink has {len(paths)}, counted from 0")
    marked = "".join(paths.pop(n) for n in sorted(set(highlight)))
    over = marked and f'<path class="highlight" stroke="{_HIGHLIGHT}" stroke-width="{1.5 * _PEN:g}" d="{marked}"/>'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'fill="none" stroke="currentColor" stroke-width="{_PEN}" stroke-linecap="round" stroke-linejoin="round">'
        f'<path d="{"".join(paths.values())}"/>{over}</svg>'
    )


def _path(stroke: Floats) -> str:
    pairs = [f"{x:g} {y:g}" for x, y in stroke.round(2).T.tolist()]
    return f"M{pairs[0]}L{' '.join(pairs[1:] or pairs)}"  # a dot is a line to itself, which the round cap shows
