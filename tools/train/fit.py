"""The training loop, and the figures by which models are compared."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from sketchsql.shape import DIMENSIONS, network
from sketchsql.shape.maps import orientation_maps
from tools.train.data import Data
from tools.train.distort import POSES
from tools.train.model import Network
from tools.train.pool import Pool

REAL = 96  # drawings in a batch
FAMILIES = 12  # in a batch, of eight drawings each
SCALE = 11.0  # what cosines are multiplied by before the softmax
RATE, DECAY = 4e-3, 0.1
_WARM_UP = 50  # steps


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalized (Jordan et al., 2024). PyTorch's own works in bfloat16, which most processors lack."""

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.05)
            update = matrix.grad.lerp(momentum, 0.95)
            update /= update.norm() + 1e-7
            for _ in range(5):  # Newton-Schulz; every kernel is wider than tall
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            matrix.mul_(1 - group["lr"] * group["decay"]).sub_(update, alpha=group["lr"] * 0.2 * matrix.shape[1] ** 0.5)


def fit(model: Network, data: Data, steps: int, seed: int) -> Iterator[float]:
    """Train the model, and yield each step's loss.

    Real drawings are classified by their cosine to a learned centre for each class. A generated drawing must pick
    the other drawing of its class out of the whole batch, which holds its near misses.
    """
    rng = np.random.default_rng(seed)
    centres = nn.Parameter(0.1 * torch.randn(len(data.real.members) * POSES, DIMENSIONS))
    optimizers = [
        Muon(model.kernels, {"lr": RATE, "decay": DECAY}),
        torch.optim.AdamW([{"params": [centres]}, {"params": model.norms.parameters()}], 1e-2, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(one, lambda step: min((step + 1) / _WARM_UP, 1 - step / steps))
        for one in optimizers
    ]
    for _ in range(steps):
        real, classes = data.real_batch(REAL, rng)
        vectors = model(np.concatenate([data.pair_batch(FAMILIES, rng), real]))
        pairs = torch.arange(len(vectors) - REAL)
        cosines = vectors[:-REAL] @ vectors.T - 9 * torch.eye(len(pairs), len(vectors))  # never the drawing itself
        loss = cross_entropy(SCALE * cosines, pairs ^ 1)
        loss += cross_entropy(SCALE * vectors[-REAL:] @ normalize(centres).T, torch.from_numpy(classes))
        loss.backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        yield loss.item()


def measure(weights: Path, pool: Pool, most: int = 40) -> tuple[float, float]:
    """Mean average precision among up to `most` drawings a class, and the median distance between classes."""
    pool = pool.take(
        np.concatenate([np.flatnonzero(pool.labels == c)[:most] for c in np.flatnonzero(pool.members > 1)])
    )
    layers, maps = network.load(weights), orientation_maps(pool.batch())
    vectors = np.concatenate([network.forward(layers, some) for some in np.array_split(maps, len(maps) // 16)])
    cosines, same = vectors @ vectors.T, pool.labels == pool.labels[:, None]
    np.fill_diagonal(cosines, 2)
    hits = np.take_along_axis(same, np.argsort(-cosines)[:, 1:], axis=1)
    precision = (hits * hits.cumsum(axis=1) / np.arange(1, len(hits))).sum(axis=1) / hits.sum(axis=1)
    return float(precision.mean()), float(np.sqrt(2 - 2 * np.median(cosines[~same])))
