"""The small networks that spotting consults. `tools/train_spotting` makes their weights."""

import hashlib
from functools import cache
from pathlib import Path

from sketchsql import perceptron
from sketchsql.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.npz")


def run(name: str, rows: Floats) -> Floats:
    """The outputs, (..., outputs), of the network of that name for (..., measures)."""
    return perceptron.forward(shipped()[name], rows)


@cache
def shipped() -> dict[str, perceptron.Layers]:
    return perceptron.load(WEIGHTS)


@cache
def digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12]
