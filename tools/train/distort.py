"""Random changes to drawings that leave their class alone, and the flips and turns that do not."""

from dataclasses import replace

import numpy as np

from sketchsql.arrays import Floats, Ints, owners
from tools.train.pool import Pool

POSES = 8  # four quarter turns, each also mirrored
TILTED, MOST_TILT = 0.22, 0.48  # the share of drawings that are made on a turned page, and its most radians


def posed(pool: Pool, poses: Ints) -> Pool:
    """Each drawing mirrored if its pose is 4 or more, then turned by `pose` quarters."""
    points = np.where((poses >= 4).repeat(pool.sizes), -pool.points.conj(), pool.points)
    return replace(pool, points=points * np.complex64([1, 1j, -1, -1j])[poses % 4].repeat(pool.sizes))


def tilted(pool: Pool, rng: np.random.Generator) -> Pool:
    """Some of the drawings as if made on a turned page."""
    turns = np.exp(1j * rng.uniform(-MOST_TILT, MOST_TILT, len(pool)) * (rng.random(len(pool)) < TILTED))
    return replace(pool, points=pool.points * turns.astype(np.complex64).repeat(pool.sizes))


def distorted(pool: Pool, strength: Floats, rng: np.random.Generator) -> Pool:
    """Each drawing as another hand might have made it. `strength`, (drawings,), is 0 for none and 1 for the usual."""

    def normal(spread: float) -> Floats:
        return (rng.normal(0, spread, len(strength)) * strength).astype(np.float32).repeat(pool.sizes)

    def uniform(low: float, high: float) -> Floats:
        return rng.uniform(low, high, len(strength)).astype(np.float32).repeat(pool.sizes)

    def wave(along: Floats, slope: float, low: float, high: float) -> Floats:
        frequency = uniform(low, high)
        return normal(slope) / frequency * np.sin(frequency * along + uniform(0, 2 * np.pi))

    points = _strokes_moved(pool, strength, rng)
    x, y = points.real, points.imag
    x, y = x + wave(x, 0.22, 3, 7), y + wave(y, 0.22, 3, 7)  # proportions change, and boxes stay boxes
    x, y = x + wave(y + normal(0.7) * x, 0.1, 3, 9), y + wave(x + normal(0.7) * y, 0.1, 3, 9)  # lines bend
    x, y = x * (1 + normal(0.12) * y), y * (1 + normal(0.12) * x)  # one side is longer than its opposite
    x = x * np.exp(normal(0.14)) + normal(0.06) * y
    tilt = normal(0.09)
    cos, sin = np.cos(tilt), np.sin(tilt)
    moved = np.stack([x * cos - y * sin, x * sin + y * cos], axis=1).view(np.complex64)[:, 0]
    return replace(pool, points=moved)


def _strokes_moved(pool: Pool, strength: Floats, rng: np.random.Generator) -> np.ndarray:
    """The points, with each stroke slightly shifted, turned and scaled about its middle."""
    starts = np.flatnonzero(pool.first)
    lengths = np.diff(starts, append=len(pool.first))
    middle = np.add.reduceat(pool.points, starts) / lengths
    shift, twist = rng.normal(size=(2, len(starts), 2)).view(complex)[..., 0] * strength[owners(pool.sizes)[starts]]
    twist *= 0.03
    offset = (0.008 * shift - twist * middle).astype(np.complex64).repeat(lengths)
    return pool.points * (1 + twist).astype(np.complex64).repeat(lengths) + offset
