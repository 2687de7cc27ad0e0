"""Generated strokes of the 14 classes: an ideal outline with random proportions, drawn by an unsteady hand."""

import numpy as np

from sketchsql.ink import Batch
from sketchsql.recognition.habit.svm import CLASSES

POINTS = 80
ALONG = np.linspace(0, 1, POINTS)


def walk(lengths, turns):
    """The corners of a path with these sides, and these turns between them, in degrees."""
    headings = np.radians(np.cumsum([0, *turns]))
    return np.cumsum([0, *(lengths * np.exp(1j * headings))])


def resample(points, fractions=ALONG):
    along = np.cumsum([0, *np.abs(np.diff(points))])
    return np.interp(fractions * along[-1], along, points)


def polygon(rng, corners):
    """Once round, mostly from a corner, with the ends left open or overlapping."""
    ring = np.roll(corners, rng.integers(len(corners)))
    start = rng.uniform(0, 1) if rng.random() < 0.2 else 0
    return resample(np.append(ring, ring[0]), (start + ALONG * rng.uniform(0.93, 1.05)) % 1)


def line(rng):
    return np.array([0, 1 + 0j])


def arc(rng):
    if rng.random() < 0.25:  # the U of an AND gate
        half = np.exp(1j * np.pi * ALONG)
        return np.array([1 - 1j * rng.uniform(0, 1.5), *half, -1 - 1j * rng.uniform(0, 1.5)])
    return np.exp(1j * np.radians(rng.uniform(55, 265)) * ALONG)


def angle(rng):
    return walk([1, rng.uniform(0.35, 1)], [rng.uniform(55, 155)])


def bracket(rng):
    side, turn = np.exp(rng.uniform(-1.4, 0.5)), rng.uniform(65, 95)
    return walk([side, 1, side * rng.uniform(0.75, 1.3)], [turn, turn + rng.normal(0, 6)])


def hook(rng):
    """A stem that ends in a bowl: J, ? or P."""
    bowl = 1j - 1j * np.exp(1j * np.radians(rng.uniform(150, 310)) * ALONG)
    return np.array([-rng.uniform(2, 6) * np.exp(1j * max(0, rng.uniform(-1.5, 1.4))), *bowl])


def wave(rng):
    """Bends to left and right in turn, from an S to a sine of four periods."""
    bends = rng.choice([2, 2, 2, 3, 4, 5, 6, 8]) + rng.uniform(-0.2, 0.4)
    if rng.random() < 0.35:
        return np.pi * bends * ALONG + 1j * rng.uniform(0.7, 2.4) * np.sin(np.pi * bends * ALONG)
    return np.cumsum(np.exp(1j * rng.uniform(0.6, 2.0 if bends < 3 else 1.4) * np.cos(np.pi * bends * ALONG)))


def zigzag(rng):
    """From a Z to a resistor with its leads."""
    corners = rng.choice([2, 2, 3, 3, 4, 5, 6, 7, 8])
    turns = rng.uniform(85, 160) * (-1) ** np.arange(corners) + rng.normal(0, 6, corners)
    sides = rng.uniform(0.7, 1.3, corners + 1)
    if corners > 3 and rng.random() < 0.5:
        sides[[0, -1]] /= 2
        return walk([rng.uniform(0.5, 2), *sides, rng.uniform(0.5, 2)], [-turns[0] / 2, *turns, -turns[-1] / 2])
    return walk(sides, turns)


def coil(rng):
    """From one loop with two tails to an inductor."""
    loops = rng.choice([1, 1, 1, 2, 3, 4])
    phase = 2 * np.pi * (loops - rng.uniform(0, 0.3)) * (ALONG - 0.5) + np.pi * (loops % 2)
    path = rng.uniform(0.2, 0.55) * phase + np.sin(phase) - 1j * np.cos(phase) * rng.uniform(0.9, 1.8)
    tails = rng.uniform(0, 2, 2) * np.exp(1j * np.angle([path[0] - path[1], path[-1] - path[-2]]))
    return np.array([path[0] + tails[0], *path, path[-1] + tails[1]])


def spiral(rng):
    return (1 - rng.uniform(0.5, 0.92) * ALONG) * np.exp(2j * np.pi * rng.uniform(1.45, 3.5) * ALONG)


def ellipse(rng):
    phase = 2 * np.pi * (rng.random() + rng.uniform(0.87, 1.25) * ALONG)
    return np.cos(phase) + 1j * np.sin(phase) * min(1, rng.uniform(0.4, 1.3))


def triangle(rng):
    return polygon(rng, [0, 1, rng.uniform(0, 1) + 1j * rng.uniform(0.5, 1.3)])


def box(rng):
    """A rectangle, a diamond or a trapezium."""
    height, (left, right) = 1j * rng.uniform(0.3, 1), rng.uniform(-0.25, 0.25, 2) * (rng.random() < 0.4)
    return polygon(rng, [0, 1, 1 + right + height, left + height])


def arrow(rng):
    """A shaft and both barbs, without lifting the pen."""
    barb = -rng.uniform(0.15, 0.45) * np.exp(1j * rng.uniform(0.4, 0.9))
    head = [barb, 0, barb.conjugate()] if rng.random() < 0.6 else [barb, barb.conjugate(), 0]
    return np.array([-1, 0, *head])


def dot(rng):
    return (line, angle, ellipse)[rng.integers(3)](rng)


OUTLINES = [dot, line, arc, angle, bracket, hook, wave, zigzag, coil, spiral, ellipse, triangle, box, arrow]


def by_hand(rng, outline, sloppiness):
    """The outline with drifting headings and lengths, rounded corners, jitter, and flicks where the pen lands."""
    steps = np.diff(resample(outline))
    waves = np.sin(np.pi * np.outer(ALONG[1:], np.arange(1, 9)) + rng.uniform(0, 2 * np.pi, 8))
    steps = steps * np.exp(
        sloppiness * waves @ (rng.normal(0, (0.08, 0.075), (8, 2)) @ (1, 1j) / np.arange(1, 9) ** 0.6)
    )
    blur = np.exp(-0.5 * (np.arange(-5, 6) / (0.2 + rng.uniform(0, 1.3) * sloppiness)) ** 2)
    steps = np.convolve(np.concatenate([[steps[0]] * 5, steps, [steps[-1]] * 5]), blur / blur.sum(), "valid")
    for end in (slice(0, rng.integers(1, 6)), slice(-rng.integers(1, 6), None)):
        if rng.random() < 0.2 * sloppiness:
            steps[end] *= np.exp(1j * rng.uniform(-np.pi, np.pi))
    points = np.cumsum([0, *steps])
    points += rng.normal(0, rng.uniform(0, 0.15) * sloppiness * np.abs(steps).mean(), (POINTS, 2)) @ (1, 1j)
    points = points * np.exp(2j * np.pi * rng.random())
    points = points.real + 1j * points.imag * np.exp(rng.normal(0, 0.15)) * rng.choice([-1, 1])
    return points[:: rng.choice([-1, 1])]


def strokes(count, seed, sloppiness=(0.0, 1.5)):
    """`count` one-stroke drawings and their classes. Sloppiness 0 is vector art, 1 an everyday hand, 4 a scrawl."""
    rng = np.random.default_rng(seed)
    classes = np.arange(count) % len(CLASSES)
    paths = []
    for kind, unsteady in zip(classes, rng.uniform(*sloppiness, count), strict=True):
        path = by_hand(rng, OUTLINES[kind](rng), unsteady)
        # The length that it might have in a symbol of size 1. In a scrawl, dots and short lines overlap.
        limits = {"dot": (0.02, 0.075), "line": (0.085, 1)}.get(CLASSES[kind], (0.3, 3))
        length = np.exp(rng.uniform(*np.log(limits)) + rng.normal(0, 0.5) * max(0, unsteady - 1.5))
        paths.append(path * length / np.abs(np.diff(path)).sum())
    points, ones = np.concatenate(paths), np.ones(count, int)
    batch = Batch(points, np.full(len(points), np.nan), ones * POINTS, ones)
    batch.centre, batch.size = ones * 0j, ones * 1.0  # so that each keeps that length
    return batch, classes
