"""The small classifiers that spotting consults. `tools/train_spotting.py` makes their weights."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from sketchsql.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")
Layers = list[Floats]  # each is (inputs + 1, outputs), with the bias as its last row


def judge(name: str, features: Floats) -> Floats:
    """The log-odds of a rectified perceptron for each row of (n, features)."""
    *hidden, last = shipped()[name]
    values = features.astype(np.float32)
    for layer in hidden:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return np.asarray(values @ last[:-1, 0] + last[-1, 0])


def chance(odds: Floats) -> Floats:
    """The probability for log-odds: 1 / (1 + e^−odds), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


@cache
def shipped() -> dict[str, Layers]:
    found: dict[str, Layers] = {}
    with np.load(WEIGHTS) as file:
        for key in sorted(file):
            found.setdefault(key.partition("-")[0], []).append(file[key])
    return found


@cache
def digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12]
