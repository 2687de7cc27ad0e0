"""How the drawings of a made-up file differ from their source: by hand, in stroke order, and by mess."""

import cmath
from dataclasses import replace

import numpy as np

from sketchsql.arrays import Bools, Floats, offsets, owners, ranges
from sketchsql.ink import Ink
from tools.train import mess
from tools.train.distort import MOST_TILT, distorted
from tools.train.pool import SPACING, Pool

_CLOSED = 0.06  # of its length: the widest gap between the ends of a closed stroke


def varied(pool: Pool, strength: Floats | float, rng: np.random.Generator) -> Pool:
    """Each drawing distorted by about its `strength`: some come out tidy, and a few very loose."""
    return distorted(pool, strength * rng.lognormal(-0.1, 0.3, len(pool)), rng)


def reordered(pool: Pool, changed: Bools, rng: np.random.Generator) -> Pool:
    """The `changed` drawings with their strokes shuffled, and half of those strokes reversed."""
    starts = np.flatnonzero(pool.first)
    lengths, drawing = np.diff(starts, append=len(pool.first)), owners(pool.sizes)[starts]
    order = np.lexsort((rng.random(len(starts)) * changed[drawing], drawing))
    starts, lengths = starts[order], lengths[order]
    forwards = ranges(starts, lengths)
    backwards = (2 * starts + lengths - 1).repeat(lengths) - forwards
    reverse = (changed[drawing] & (rng.random(len(starts)) < 0.5)).repeat(lengths)
    first = np.zeros_like(pool.first)
    first[offsets(lengths)[:-1]] = True
    return replace(pool, points=pool.points[np.where(reverse, backwards, forwards)], first=first)


def relifted(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """The pen stays down where strokes nearly meet, or lifts within a stroke and comes down just beside."""
    if first.sum() > 1 and rng.random() < 0.5:
        return mess.unlifted(points, first, rng)
    at = np.arange(len(points)) == rng.integers(len(points))
    return points + at.cumsum() * cmath.rect(rng.uniform(0.015, 0.04), rng.uniform(0, 7)), first | at


def scribble(rng: np.random.Generator) -> Ink:
    """One to three strokes that wander, or jump from place to place."""
    if rng.random() < 0.5:
        return Ink([rng.uniform(0, 100, (2, rng.integers(7, 25))) for _ in range(rng.integers(1, 3))])
    turns = [rng.normal(0, 0.8, rng.integers(5, 25)).repeat(5) for _ in range(rng.integers(1, 4))]
    strokes = [np.exp(1j * (turn.cumsum() + rng.uniform(0, 7))).cumsum() + rng.normal(0, 3) for turn in turns]
    return Ink([[stroke.real, stroke.imag] for stroke in strokes])


def tilted(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    return points * cmath.rect(1, rng.choice([-1, 1]) * rng.uniform(0.4, 1) * MOST_TILT), first


def reversed_(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    return points[::-1], np.roll(first, -1)[::-1]


def restarted(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """Each closed stroke starts somewhere else along itself."""
    strokes = np.split(points, np.flatnonzero(first)[1:])
    for number, stroke in enumerate(strokes):
        if abs(stroke[-1] - stroke[0]) < _CLOSED * SPACING * len(stroke):
            strokes[number] = np.roll(stroke, rng.integers(len(stroke)))
    return np.concatenate(strokes), first


def in_dashes(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """A line that is dashed on purpose."""
    inked = (np.arange(len(points)) * SPACING / rng.uniform(0.1, 0.22) % 1 < rng.uniform(0.55, 0.8)) | first
    return points[inked], (first | np.roll(~inked, 1))[inked]


def begun(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """The first part: up to any moment, or often up to the end of a stroke."""
    end = int(len(points) * min(1, rng.uniform(0.25, 1.05))) + 1
    if rng.random() < 0.3:
        end += np.append(first[end:], True).argmax()
    return points[:end], first[:end]


def messed(points: np.ndarray, first: Bools, rng: np.random.Generator) -> mess.Marks:
    """One mess of any kind, but for a change of direction."""
    changes = [*mess.ODDS, mess.retraced, mess.retraced, tilted, tilted, tilted, in_dashes]
    return changes[rng.integers(len(changes))](points, first, rng)


def changed(pool: Pool, which: Bools, change, rng: np.random.Generator) -> Pool:
    """The pool with `change` made to some of its drawings."""
    pairs = zip(pool.drawings(), which, strict=True)
    points, first = zip(*(change(*marks, rng) if chosen else marks for marks, chosen in pairs), strict=True)
    sizes = np.array([len(one) for one in first])
    return Pool(np.concatenate(points).astype(np.complex64), np.concatenate(first), sizes, pool.names)
