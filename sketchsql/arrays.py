"""Array types, and the few operations on ragged arrays that every numeric module needs."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Points = NDArray[np.complexfloating[Any, Any]]  # x + iy


def allow_overflow[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A decorator for readers of files: their sums may give infinity or NaN with no warning, for `Ink` to refuse."""
    return cast("Callable[P, R]", np.errstate(all="ignore")(function))


def offsets(counts: Ints) -> Ints:
    """Where each run starts, and where the last ends: [2, 3] gives [0, 2, 5]."""
    bounds = np.zeros(len(counts) + 1, np.intp)
    counts.cumsum(out=bounds[1:])
    return bounds


def owners(counts: Ints) -> Ints:
    """The run that each element belongs to: [2, 3] gives [0, 0, 1, 1, 1]."""
    return np.arange(len(counts)).repeat(counts)


def union(*parts: Ints) -> Ints:
    """Every value once, in order. numpy's own is slower on sorted ids, and takes 5 ms to load."""
    values = np.concatenate(parts)
    values.sort(kind="stable")
    return values[np.append(True, values[1:] != values[:-1])] if len(values) > 1 else values


def among(values: Ints, ordered: Ints) -> Bools:
    """Whether each value is one of those, which ascend. It is `np.isin` at a fraction of the cost."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Several `arange`s, joined: starts [5, 0] and counts [2, 3] give [5, 6, 0, 1, 2]."""
    bounds = offsets(counts)
    return np.asarray(np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(counts))
