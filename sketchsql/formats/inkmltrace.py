"""The text of an InkML trace: points between commas, whose values may be differences, and may run together."""

import math
import re

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.limits import MAX_POINTS

_TOKEN = re.compile(r"""[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?#[0-9A-Fa-f]+|\S""")
_ORDERS = {"!": 0, "'": 1, '"': 2}  # a value itself, its first difference, its second
MOST_CHANNELS = 32  # InkML names 15
_LONGEST_POINT = 2000  # characters that are looked at
_SPACES = 6  # in a point, on average, in the longest trace that is read
_SYMBOLS = {"T": 1.0, "F": 0.0, "?": math.nan}


def values(text: str, declared: int) -> Floats:
    """(channels, points). A declared channel is NaN until it is first given. Bad text is a ValueError."""
    if text.count(",") > MAX_POINTS or sum(map(text.count, " \t\n")) > _SPACES * MAX_POINTS:
        raise ValueError(f"it has more than the limit of {MAX_POINTS:,} points")
    points = [point for point in text.split(",") if point and not point.isspace()]
    try:
        return np.array([point.split() for point in points], float).T
    except ValueError:
        return _decode(points, declared)


def _decode(points: list[str], declared: int) -> Floats:
    """A channel stays in the order of difference that it was last given. A value that is left out stays as it was."""
    channels: list[list[float]] = []  # each one's value, velocity, acceleration and order
    rows: list[list[float]] = []
    for point in points:
        index, order = 0, None
        for token in _TOKEN.findall(point.strip(), 0, _LONGEST_POINT):
            if token in _ORDERS:
                order = _ORDERS[token]
                continue
            if index == len(channels):
                if rows and index >= declared:
                    break
                if index == MOST_CHANNELS:
                    raise ValueError("its points need commas between them")
                channels.append([0.0, 0.0, 0.0, 0])
            value, velocity, _, last_order = channels[index]
            order = int(last_order) if order is None else order
            given = channels[index][order] if token == "*" else _number(token)
            step = given - value if order == 0 else given if order == 1 else velocity + given
            channels[index] = [given if order == 0 else value + step, step if rows else 0, step - velocity, order]
            index, order = index + 1, None
        if index < 2:
            raise ValueError(f"the point {point.strip()[:40]!r} needs both x and y")
        rows.append([channel[0] for channel in channels])
    return np.array([row + [math.nan] * (len(channels) - len(row)) for row in rows]).T


def _number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        if token in _SYMBOLS:
            return _SYMBOLS[token]
        if len(token) > 1:
            return float(int(token.replace("#", ""), 16))
        raise ValueError(f"{token!r} is not a number") from None
