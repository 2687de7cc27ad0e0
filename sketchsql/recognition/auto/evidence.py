"""How far a query is from each shortlisted example, by each measure, and what the examples say of those measures."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.recognition.auto.examples import Examples, Looks
from sketchsql.recognition.auto.traces import STEPS, Traces, unpack

# Each measure is log(distance + floor). The floor is about the distance between two careful copies.
FLOORS = {
    "shape": 0.15,
    "shape, to the label's mean": 0.15,
    "shape, by what parts the labels": 0.3,
    "pen path, in step": 0.15,
    "pen path, warped": 0.1,
    "pen heading, warped": 0.08,
    "pen's first and last place": 0.3,
    "directed ink, in any order": 0.1,
    "ink": 0.1,
    "ink, worst part": 0.2,
    "strokes": 0.5,
    "length": 0.2,
}
_FLOORS = np.array(list(FLOORS.values()), np.float32)
_SHAPE, _IN_STEP, _WARPED, _INK = 0, 3, 4, 8
_HEADING = 0.8  # what a unit of heading counts for, beside a standard deviation of place
_RIDGE = 0.15


class Evidence(NamedTuple):
    names: list[str]
    labels: Ints  # (examples,): indices of `names`
    measures: Floats  # (examples, len(FLOORS)): less is more alike
    context: Floats  # (examples, any): decides what each measure weighs


def gather(query: Looks, examples: Examples) -> Evidence:
    """Compare one query, row 0 of every matrix here, with the examples, and those with each other."""
    numbers: dict[str, int] = {}
    labels = np.array([numbers.setdefault(label, len(numbers)) for label in examples.labels.tolist()])
    kin = labels == labels[:, None]
    traces = unpack(np.concatenate([query.traces, examples.traces]))
    paths = _points(traces.places, traces.headings * _HEADING)
    shapes = _apart(np.concatenate([query.embeddings, examples.embeddings]))
    in_step = _apart(paths.reshape(len(paths), -1)) * STEPS**-0.5

    means = kin.astype(np.float32) @ examples.embeddings
    cosines = means @ query.embeddings[0] / np.sqrt(np.square(means).sum(axis=1) + 1e-9)
    distances = [
        shapes[0, 1:],
        np.sqrt(np.abs(2 - 2 * cosines)),
        (1 - _regression(shapes) @ kin).clip(0, 1.2),
        in_step[0, 1:],
        *_matches(traces, paths),
        np.abs(traces.strokes[1:] - traces.strokes[0]),
        np.abs(traces.length[1:] - traces.length[0]),
    ]
    measures = np.log(np.array(distances, np.float32).T + _FLOORS)
    between = np.log(np.array([shapes[1:, 1:] + _FLOORS[_SHAPE], in_step[1:, 1:] + _FLOORS[_IN_STEP]]))
    return Evidence(list(numbers), labels, measures, _context(measures, between, kin, examples.own, traces))


def _points(places: np.ndarray, headings: np.ndarray) -> Floats:
    """(n, STEPS, 4)"""
    points = np.empty((*places.shape, 2), np.complex64)
    points[..., 0], points[..., 1] = places, headings
    return points.view(np.float32)


def _apart(vectors: Floats) -> Floats:
    """The distance between every two rows."""
    products = vectors @ vectors.T
    squares = products.diagonal()
    return np.asarray(np.sqrt(np.abs(squares + squares[:, None] - 2 * products)))


def _regression(shapes: Floats) -> Floats:
    """The weights of the examples in kernel ridge regression, which discounts what several labels have in common."""
    kernel = np.exp(-np.square(shapes))
    return np.linalg.solve(kernel[1:, 1:] + _RIDGE * np.eye(len(kernel) - 1), kernel[0, 1:])


def _costs(points: Floats) -> Floats:
    """Squared distances, (query's steps, example's steps, examples), as one product: (q, q², 1) · (−2e, 1, e²)."""
    count, _, width = points.shape
    columns = np.empty((width + 2, STEPS, count), np.float32)
    columns[:width] = points.T
    columns[width], columns[width + 1] = 1, np.square(columns[:width]).sum(axis=0)
    query = columns[[*range(width), width + 1, width], :, 0].T
    query[:, :width] *= -2
    costs = query @ columns[..., 1:].reshape(width + 2, -1)
    return np.asarray(np.abs(costs, out=costs)).reshape(STEPS, STEPS, -1)


def _matches(traces: Traces, paths: Floats) -> list[Floats]:
    """The measures that pair each step of one trace with a step of the other."""
    ends = np.abs(traces.places[1:, :: STEPS - 1] - traces.places[0, :: STEPS - 1]).sum(axis=1)
    directed = _costs(paths)
    warped = _warp(np.sqrt(np.concatenate([directed, _costs(paths[..., 2:])], axis=2)))
    undirected = _costs(_points(traces.places, traces.headings**2 * (_HEADING / 1.6)))  # squaring forgets the sense
    gaps = np.array([np.concatenate([_least(costs), costs.min(axis=0)]) for costs in (directed, undirected)])
    means = np.sqrt(gaps).sum(axis=1) / (2 * STEPS)
    return [*warped.reshape(2, -1), ends, *means, (np.square(gaps[1]).sum(axis=0) / (2 * STEPS)) ** 0.25]


def _least(costs: Floats) -> Floats:
    """`costs.min(axis=1)` by halving, which is several times quicker for so short a last axis."""
    while (half := costs.shape[1] // 2) > 0:
        costs = np.minimum(costs[:, :half], costs[:, half:])
    return costs[:, 0]


def _warp(costs: Floats) -> Floats:
    """Dynamic time warping: the least mean cost, when each step of the query moves on by 0, 1 or 2 of the example's."""
    totals = np.full((STEPS + 2, costs.shape[2]), np.inf, np.float32)
    totals[2] = 0
    stay, step, skip, best = totals[2:], totals[1:-1], totals[:-2], np.empty_like(costs[0])
    stay[:2] = costs[0, :2]
    for row in costs[1:]:
        np.add(np.minimum(np.minimum(stay, step, out=best), skip, out=best), row, out=stay)
    return np.asarray(totals[-2:].min(axis=0) / STEPS)


def _context(measures: Floats, between: Floats, kin: np.ndarray, own: np.ndarray, traces: Traces) -> Floats:
    """Whose each example is; how alike, in shape and in path, one label's examples are, and two labels'; the best fits.

    `between` is (2, examples, examples).
    """
    count = len(own)
    siblings = kin & ~np.eye(count, dtype=bool)
    mine = siblings & own & own[:, None]
    pairs = np.array([siblings & (own == own[:, None]), mine, siblings & ~mine], np.float32)
    numbers, sums = pairs.sum(axis=2), np.einsum("kij,mij->kmi", pairs, between)
    overall = numbers[1:].sum(axis=1)
    rivals = np.where(kin, 1, between)
    closest = rivals[0].argmin(axis=1)
    best = measures[:, _SHAPE].argmin()
    rival = rivals[:, np.arange(count), closest]
    shared = [
        *np.minimum(overall, 1),
        *(sums[1:].sum(axis=2) / np.maximum(overall, 1)[:, None]).ravel(),
        *measures.min(axis=0)[[_SHAPE, _WARPED, _INK]],
        measures[best, _WARPED],
        *rival[:, best],
        own.any(),
        traces.art[1:].sum() / count,
        traces.art[0],
        traces.strokes[0],
        traces.length[0],
    ]
    each = [own, traces.art[1:], np.log1p(numbers[0]), *sums[0] / np.maximum(numbers[0], 1), *rival]
    each.append(measures[:, _WARPED])  # so that a wholly different path counts no worse than a rather different one
    context = np.empty((count, len(each) + len(shared)), np.float32)
    context.T[: len(each)], context[:, len(each) :] = each, shared
    return context
