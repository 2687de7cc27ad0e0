"""A small picture of a stored value, for pages that show many at once."""

import base64
import re
from collections.abc import Collection

import numpy as np

from sketchsql.arrays import offsets
from sketchsql.errors import SketchError
from sketchsql.ink import as_ink, svg

_GRAIN = 1.0  # pixels: a run of points inside one such square is drawn as its first
_MOST_POINTS = 20_000  # in a picture, besides the strokes' ends: about 250 kB
_MEDIA_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb"\s*<(svg|\?xml)",
}


def media_type(picture: object) -> str | None:
    """That of a row's original picture; None if the value is no picture."""
    if not isinstance(picture, bytes):
        return None
    return next((name for name, start in _MEDIA_TYPES.items() if re.match(start, picture, re.DOTALL)), None)


def original(picture: object, size: int) -> str | None:
    """A row's original picture, on white, in a square SVG; None if the value is no picture.

    It is embedded as an image, in which a browser runs no script and follows no link.
    """
    kind = media_type(picture)
    if kind is None or not isinstance(picture, bytes):
        return None
    square = f'width="{size:d}" height="{size:d}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {square} viewBox="0 0 {size:d} {size:d}">'
        f'<rect {square} fill="white"/>'
        f'<image {square} href="data:{kind};base64,{base64.b64encode(picture).decode()}"/></svg>'
    )


def thumbnail(value: object, size: int, highlight: Collection[int] = (), picture: object = None) -> str | None:
    """An SVG picture without the points that would not show; None if the value is not ink.

    It shows the row's original `picture`, if it has one, unless strokes are to be highlighted.
    """
    if not highlight and (shown := original(picture, size)):
        return shown
    try:
        ink = as_ink(value)
    except SketchError:
        return None
    points, bounds = ink.channels[:2], offsets(ink.lengths)
    longest = float(np.ptp(points, axis=1).max()) or 1.0
    squares = np.floor((points - points.min(axis=1, keepdims=True)) / longest * (size / _GRAIN))
    moved = np.flatnonzero(np.diff(squares, axis=1).any(axis=0)) + 1
    kept = np.unique(np.concatenate([moved[:: len(moved) // _MOST_POINTS + 1], bounds[:-1], bounds[1:] - 1]))
    return svg.picture(np.split(points[:, kept], kept.searchsorted(bounds[1:-1]), axis=1), size, highlight)
