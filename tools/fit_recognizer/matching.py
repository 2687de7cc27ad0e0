"""Distances between pen paths, which pair the steps of one with those of the other."""

import math

import torch
from torch import Tensor

from tools.fit_recognizer.trace import STEPS

_DRIFT = 2.5  # what it costs to match a step with one a whole path later, beside a step's usual distance from 0

# The query is tried in four ways: forwards and backwards in any order, and forwards and backwards in order.
_SENSES = torch.tensor([[1.0, 1, 1, 1], [1, 1, -1, -1]] * 2)[:, None]  # of x, y and the heading's x and y
_ORDERS = torch.tensor([0.0, 0, 1, -1]).reshape(4, 1, 1)
_TIME = ((torch.arange(STEPS) + 0.5) / STEPS - 0.5) * (_DRIFT / STEPS**0.5)

_SWERVE = 0.06  # the squared difference of two headings at which their pairing is half as likely
_GAIN = 6.0  # multiplies the likelihood at each step, which keeps it within float32


def matches(query: Tensor, examples: Tensor) -> dict[str, Tensor]:
    """From one path, (1, 4 · STEPS), to each of several, (n, 4 · STEPS). Each distance is (1, n).

    "Path" is in about the same order, "directed ink" is in any order, and "ink" ignores each line's direction too.
    "Headings" are strictly in order, wherever the pen was.
    """
    query, steps = query.reshape(4, STEPS).T, examples.reshape(-1, 4, STEPS).transpose(0, 1).reshape(4, -1)
    costs, warped = _costs(query, steps), _warped(query[:, 2:], steps[2:])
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
        "headings": warped[:1],
        "headings, either way": warped.amin(0, keepdim=True),
        "ink": ink,
        "ink, worst part": worst.sqrt(),
    }


def _costs(query: Tensor, steps: Tensor) -> Tensor:
    """Squared distances, (4 ways, query's steps, n, example's steps), as one product: (−2q, 1, q²) · (e, e², 1)."""
    times = _ORDERS * _TIME[:, None]
    squares = (query * query).sum(1, keepdim=True) + times * times
    fixed = torch.cat([torch.ones(4, STEPS, 1), -2 * times, _ORDERS.abs().expand(4, STEPS, 1)], 2)
    left = torch.cat([query * (-2 * _SENSES), fixed, squares], 2).reshape(4 * STEPS, 8) * STEPS
    clock = torch.stack([_TIME, _TIME * _TIME, torch.ones(STEPS)]).repeat(1, steps.shape[1] // STEPS)
    right = torch.cat([steps, (steps * steps).sum(0, keepdim=True), clock])
    return (left @ right).reshape(4, STEPS, -1, STEPS)


def _warped(query: Tensor, steps: Tensor) -> Tensor:
    """Soft dynamic time warping of headings, (STEPS, 2), and all the examples', (2, n · STEPS), forwards and backwards.

    It is minus the log, per step, of the summed likelihood of all pairings in which each step of the query moves on by
    0, 1 or 2 of the example's: (2, n). The sums start from both ends and meet in the middle, which halves the nodes.
    """
    early, late = torch.arange(STEPS // 2), STEPS - 1 - torch.arange(STEPS // 2)
    order = torch.stack([early, late, late, early], 1).flatten()  # by step, then the example's end, then the way
    headings = query.index_select(0, order) * torch.tensor([[1.0], [-1]]).repeat(STEPS, 1)
    squares = (headings * headings).sum(1, keepdim=True) + _SWERVE / STEPS
    left = torch.cat([-2 * headings, torch.ones(2 * STEPS, 1), squares], 1) * (STEPS / _SWERVE)
    right = torch.cat([steps, (steps * steps).sum(0, keepdim=True), torch.ones(1, steps.shape[1])])
    ahead = torch.arange(STEPS) - torch.arange(STEPS)[:, None]
    onward = ((ahead >= 0) & (ahead <= 2)) * (_GAIN / 3)
    moves, sums = torch.stack([onward, onward.T]), torch.stack([ahead[:1] < 2, ahead[:1] >= STEPS - 2]) / 2
    for unlikeliness in (left @ right).reshape(STEPS, -1, STEPS).split(2):
        sums = (sums / unlikeliness) @ moves
    starts, ends = sums.split(1)
    return math.log(_GAIN) - (starts * ends).sum(2).reshape(2, -1).clamp(min=1e-35).log() / STEPS
