"""The turning function of a stroke, and the features that the stroke classifier reads from it."""

from dataclasses import replace

import numpy as np

from sketchsql.arrays import Floats, offsets
from sketchsql.ink import Batch

PIECES = 32  # the paper's d: four pieces to each tooth of a resistor
DOT_LENGTH = 0.08  # of the drawing's size; the shape of a shorter stroke is the pen's jitter

_FRACTIONS = np.linspace(0, 1, PIECES + 1)
_COSINES = np.cos(np.pi * np.outer((np.arange(PIECES - 1) + 0.5) / (PIECES - 1), np.arange(8)))
_LAGS = np.array([1, 2, 4, 8, 14, 20])  # in pieces
_EARLIER = np.concatenate([np.arange(PIECES - lag) for lag in _LAGS])
_LATER = _EARLIER + _LAGS.repeat(PIECES - _LAGS)
_LAG_STARTS = offsets(PIECES - _LAGS)[:-1]
_RANKS = np.array([-1, -3, -5, -8, -12, -16, -22])  # of the turns, sorted by size
FEATURES = 8 + 6 + 4 + len(_LAGS) + len(_RANKS) + 1


def joined(batch: Batch) -> Batch:
    """Each drawing as one stroke: a straight line leads from each pen lift to the next pen-down."""
    lengths = np.add.reduceat(batch.lengths, offsets(batch.counts)[:-1])
    return replace(batch, lengths=lengths, counts=np.ones_like(batch.counts))


def equal_pieces(batch: Batch) -> np.ndarray:
    """Each stroke cut into d pieces of one length: complex (strokes, d + 1), with y up as in the paper."""
    return batch.arc().at(np.arange(len(batch.lengths))[:, None], _FRACTIONS).conj()


def turning_function(points: np.ndarray) -> Floats:
    """Θ(s) on each piece, (strokes, d), from `equal_pieces`: the first heading plus all turns since, anticlockwise."""
    steps = points[:, 1:] - points[:, :-1]
    turns = np.angle(steps)
    turns[:, 1:] = np.angle(steps[:, 1:] * steps[:, :-1].conj())
    return np.asarray(turns.cumsum(axis=1))


def turning_vector(theta: Floats) -> Floats:
    """V_i = Θ(i / d) − Θ((i − 1) / d), (strokes, d − 1). The paper's last term joins the ends, so it is left out."""
    return theta[:, 1:] - theta[:, :-1]


def is_dot(points: np.ndarray) -> np.ndarray:
    """Which strokes of `equal_pieces` are too short to have a shape."""
    return np.asarray(np.abs(points[:, 1:] - points[:, :-1]).sum(axis=1) < DOT_LENGTH)


def stroke_features(points: np.ndarray) -> Floats:
    """(strokes, FEATURES) from `equal_pieces`: summaries of V that ignore rotation, mirroring and reversal.

    Two strokes whose corners lie one piece apart have quite different V, so the SVM reads: the first cosine
    coefficients of V and of |V|; |mean exp(ikΘ)| for k = 1 to 4, which tell how far apart the ends are and whether
    the sides are parallel, at 60° or square; mean cos(Θ(s + lag) − Θ(s)); the largest turns; and whether it is a dot.
    """
    theta = turning_function(points)
    turns = turning_vector(theta)
    sizes = np.abs(turns)
    heading = np.exp(1j * theta)
    powers = heading[:, None].repeat(4, axis=1).cumprod(axis=1)
    agreement = (heading[:, _LATER] * heading[:, _EARLIER].conj()).real
    # A pen that doubles back turns by +π or −π at random, so such a turn counts for nothing where the sign matters.
    signed = np.where(sizes > 2.4, np.sign(turns) * (np.pi - sizes) * 3.2, turns)
    # The factors give each group a spread of about 1, so that none drowns the others in the kernel.
    features = np.concatenate(
        [
            np.sqrt(np.abs(signed @ _COSINES) + 0.25) * 0.6,
            np.sqrt(np.abs(sizes @ _COSINES[:, :6]) + 0.25) * 0.6,
            np.abs(powers.sum(axis=2)) * (2.5 / PIECES),
            np.add.reduceat(agreement, _LAG_STARTS, axis=1) * (1.5 / (PIECES - _LAGS)),
            np.sqrt(np.sort(sizes[:, 1:] + sizes[:, :-1], axis=1)[:, _RANKS] + 0.02) * 1.5,
            np.zeros((len(points), 1)),
        ],
        axis=1,
    )
    features[is_dot(points)] = np.arange(FEATURES) == FEATURES - 1
    return features


def features_of(batch: Batch) -> Floats:
    """`stroke_features` of every stroke in the batch."""
    return stroke_features(equal_pieces(batch))
