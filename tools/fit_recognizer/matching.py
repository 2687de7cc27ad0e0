"""Distances between pen paths, which pair each step of one with the nearest step of the other."""

import torch
from torch import Tensor

from tools.fit_recognizer.trace import STEPS

_DRIFT = 2.5  # what it costs to match a step with one a whole path later, beside a step's usual distance from 0

# The query is tried in four ways: forwards and backwards in any order, and forwards and backwards in order.
_SENSES = torch.tensor([[1.0, 1, 1, 1], [1, 1, -1, -1]] * 2)[:, None]  # of x, y and the heading's x and y
_ORDERS = torch.tensor([0.0, 0, 1, -1]).reshape(4, 1, 1)
_TIME = ((torch.arange(STEPS) + 0.5) / STEPS - 0.5) * (_DRIFT / STEPS**0.5)


def matches(query: Tensor, examples: Tensor) -> dict[str, Tensor]:
    """From one path, (1, 4 · STEPS), to each of several, (n, 4 · STEPS). Each distance is (1, n).

    "Path" is in about the same order, "directed ink" is in any order, and "ink" ignores each line's direction too.
    """
    costs = _costs(query.reshape(4, STEPS).T, examples.reshape(-1, 4, STEPS))
    gaps = torch.cat([costs.amin(1), costs.amin(3).transpose(1, 2)], 2).abs()  # from each step of both paths
    undirected = gaps[:2].amin(0, keepdim=True)
    mean = torch.full((2 * STEPS, 1), 1 / (2 * STEPS))
    means = (torch.cat([torch.cat([gaps, undirected]).sqrt(), undirected * undirected]) @ mean).squeeze(2)
    directed, against, forwards, backwards, ink, worst = means.split(1)
    return {
        "path": forwards,
        "path, either way": torch.minimum(forwards, backwards),
        "directed ink": directed,
        "directed ink, either way": torch.minimum(directed, against),
        "ink": ink,
        "ink, worst part": worst.sqrt(),
    }


def _costs(query: Tensor, examples: Tensor) -> Tensor:
    """Squared distances, (4 ways, query's steps, n, example's steps), as one product: (−2q, 1, q²) · (e, e², 1)."""
    times = _ORDERS * _TIME[:, None]
    squares = (query * query).sum(1, keepdim=True) + times * times
    fixed = torch.cat([torch.ones(4, STEPS, 1), -2 * times, _ORDERS.abs().expand(4, STEPS, 1)], 2)
    left = torch.cat([query * (-2 * _SENSES), fixed, squares], 2).reshape(4 * STEPS, 8) * STEPS
    steps = examples.transpose(0, 1).reshape(4, -1)
    clock = torch.stack([_TIME, _TIME * _TIME, torch.ones(STEPS)]).repeat(1, len(examples))
    right = torch.cat([steps, (steps * steps).sum(0, keepdim=True), clock])
    return (left @ right).reshape(4, STEPS, -1, STEPS)
