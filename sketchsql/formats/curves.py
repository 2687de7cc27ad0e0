"""Curves as points. Points are complex, x + iy; a curve is the four control points of a cubic Bézier."""

import numpy as np

from sketchsql.arrays import owners, ranges
from sketchsql.limits import MAX_POINTS

Cubic = tuple[complex, complex, complex, complex]

TOLERANCE = 1 / 2000  # of a stroke's size: how far its points' chords may stray from the curve
TOO_MANY_POINTS = f"it has more than the limit of {MAX_POINTS:,} points"
ELLIPSE_PIECES = 100  # chords in a whole ellipse, which then stray by half of TOLERANCE


def line(start: complex, end: complex) -> Cubic:
    return start, start + (end - start) / 3, end - (end - start) / 3, end


def quadratic(start: complex, control: complex, end: complex) -> Cubic:
    return start, (start + 2 * control) / 3, (end + 2 * control) / 3, end


def spline(points: np.ndarray) -> np.ndarray:
    """The Catmull-Rom spline through (points,), as (points - 1, 4): the tangent at p[i] is (p[i+1] - p[i-1]) / 2."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    handles = (padded[2:] - padded[:-2]) / 6
    return np.stack([points[:-1], points[:-1] + handles[:-1], points[1:] - handles[1:], points[1:]], axis=1)


def flatten(cubics: np.ndarray) -> np.ndarray:
    """Points along (curves, 4) that follow on from one another. A straight one gives only its end.

    Each is cut into sqrt(3/4 * max |second difference of its control points| / tolerance) pieces: Wang's formula.
    """
    size = np.abs(cubics - cubics[0, 0]).max()
    if not np.isfinite(size):
        raise ValueError("a coordinate is not finite")
    unit = (cubics - cubics[0, 0]) / (size or 1)
    bend = np.abs(unit[:, :2] - 2 * unit[:, 1:3] + unit[:, 2:]).max(axis=1)
    pieces = np.sqrt(np.fmax(bend, 0) * 0.75 / TOLERANCE).clip(0, ELLIPSE_PIECES).astype(np.intp) + 1  # NaN gives 1
    if pieces.sum() > MAX_POINTS:
        raise ValueError(TOO_MANY_POINTS)
    curve = owners(pieces)
    t = ranges(np.ones_like(pieces), pieces) / pieces[curve]
    a, b, c, d = cubics[curve].T
    s = 1 - t
    return np.concatenate([cubics[0, :1], s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)])


def ellipse(centre: complex, radius_x: float, radius_y: float) -> np.ndarray:
    angles = np.arange(ELLIPSE_PIECES + 1) % ELLIPSE_PIECES * (2 * np.pi / ELLIPSE_PIECES)
    return np.asarray(centre + radius_x * np.cos(angles) + 1j * radius_y * np.sin(angles))
