"""Small fitted networks of dense layers: their weights files, and the one forward pass."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sketchsql.arrays import Floats

Layers = list[Floats]  # each is float32 (inputs + 1, outputs), with the bias as its last row


def forward(layers: Layers, rows: Floats) -> Floats:
    """(..., outputs) for (..., inputs). Every layer but the last is rectified."""
    values: Floats = rows.astype(np.float32, copy=False)
    for number, layer in enumerate(layers):
        values = (np.maximum(values, 0, out=values) if number else values) @ layer[:-1]
        values += layer[-1]
    return values


def chance(odds: Floats) -> Floats:
    """The probability for log-odds: 1 / (1 + e^−odds), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def save(path: Path, networks: Mapping[str, Layers]) -> None:
    arrays = {f"{name}-{n}": layer for name, layers in networks.items() for n, layer in enumerate(layers)}
    np.savez(path, allow_pickle=False, **arrays)


def load(path: Path) -> dict[str, Layers]:
    networks: dict[str, Layers] = {}
    with np.load(path) as file:
        for key in sorted(file):
            networks.setdefault(key.rpartition("-")[0], []).append(file[key])
    return networks
