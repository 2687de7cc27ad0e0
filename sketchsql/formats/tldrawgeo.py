"""The outlines of tldraw's ready-made shapes. A size is complex: width + i height."""

from itertools import pairwise
from typing import Any

import numpy as np

from sketchsql.arrays import Points
from sketchsql.formats import curves

_SIDES = {"pentagon": 5, "hexagon": 6, "octagon": 8}
_SLANT = 0.38  # of the shorter side: how far a slanted side leans, and how long a block arrow's head is
_WING = 0.16  # of a block arrow's breadth: how far its head stands out on each side
_BUMP_WIDTHS = {"s": 50, "m": 70, "l": 100, "xl": 130}  # pixels, of a cloud
_BUMP_HEIGHT = 0.2  # of its width
_BUMP_BEND = 0.26  # of its chord
_FEWEST_BUMPS, _MOST_BUMPS = 6, 1000
_TICK = np.array([-0.25 + 0.02j, -0.05 + 0.32j, 0.32 - 0.28j]) * 0.82  # from the centre, in shorter sides
_HALF_HEART = np.array([[2 + 4j, 1.5 + 3j, 2.5j, 1.2j], [1.2j, -0.32j, 1.85 - 0.32j, 2 + 0.9j]]) / 4
_HALF_CIRCLE = 50  # chords
_TURNS = {"arrow-right": 1, "arrow-down": 1j, "arrow-left": -1, "arrow-up": -1j}


def outlines(props: Any, size: complex) -> list[Points]:
    """The outer line comes first. A kind that an app has added is taken for its box."""
    lines = [points - size / 2 for points in _outlines(props.get("geo", "rectangle"), size, props.get("size"))]
    across, down = (-1 if props.get(flip) else 1 for flip in ("flipX", "flipY"))
    return [size / 2 + points.real * across + 1j * points.imag * down for points in lines]


def _outlines(kind: str, size: complex, style: Any) -> list[Points]:
    w, h = size.real, 1j * size.imag
    slant = _SLANT * min(size.real, size.imag)
    polygons = {
        "triangle": [w / 2, size, h],
        "diamond": [w / 2, w + h / 2, w / 2 + h, h / 2],
        "rhombus": [slant, w, size - slant, h],
        "rhombus-2": [0, w - slant, size, h + slant],
        "trapezoid": [slant, w - slant, size, h],
    }
    if kind in polygons:
        return [_closed(polygons[kind])]
    if kind in _SIDES or kind == "star":
        radii = np.tile([1, 0.5], 5) if kind == "star" else np.ones(_SIDES[kind])
        return [_filling(_closed(-1j * radii * np.exp(2j * np.pi * np.arange(len(radii)) / len(radii))), size)]
    if kind in _TURNS:
        length, breadth = (size.real, size.imag) if _TURNS[kind].real else (size.imag, size.real)
        neck, shaft = length / 2 - slant, 1j * breadth * (0.5 - _WING)
        half = np.array([-length / 2 - shaft, neck - shaft, neck - 0.5j * breadth])
        return [size / 2 + _TURNS[kind] * _closed([*half, length / 2, *half[::-1].conj()])]
    if kind == "ellipse":
        return [curves.ellipse(size / 2, size.real / 2, size.imag / 2)]
    if kind == "oval":
        return [_stadium(size)]
    if kind == "cloud":
        return [_cloud(size, _BUMP_WIDTHS.get(style, _BUMP_WIDTHS["m"]))]
    if kind == "heart":
        unit = curves.flatten(np.concatenate([_HALF_HEART, 1 - _HALF_HEART[::-1, ::-1].conj()]))
        return [unit.real * w + unit.imag * h]
    marks = {
        "x-box": [np.array([0, size]), np.array([w, h])],
        "check-box": [size / 2 + min(size.real, size.imag) * _TICK],
    }
    return [_closed([0, w, size, h]), *marks.get(kind, ())]


def _closed(corners: Any) -> Points:
    return np.array([*corners, corners[0]], complex)


def _filling(points: Points, size: complex) -> Points:
    x, y = ((row - row.min()) / (np.ptp(row) or 1) for row in (points.real, points.imag))
    return np.asarray(x * size.real + 1j * y * size.imag)


def _stadium(size: complex) -> Points:
    radius = min(size.real, size.imag) / 2
    apart = size / 2 - complex(radius, radius)  # from the middle to the centre of an end
    end = apart + radius * (1j if apart.imag else 1) * np.exp(1j * np.pi * np.linspace(-0.5, 0.5, _HALF_CIRCLE + 1))
    return size / 2 + _closed([*end, *-end])


def _cloud(size: complex, bump_width: float) -> Points:
    """Even bumps round a stadium. tldraw shifts each a little at random."""
    perimeter = np.abs(np.diff(_stadium(size))).sum()
    count = min(
        max(int(np.ceil(perimeter / min(bump_width, size.real or 1, size.imag or 1))), _FEWEST_BUMPS), _MOST_BUMPS
    )
    inset = _BUMP_HEIGHT * perimeter / count
    inner = _stadium(complex(max(size.real - 2 * inset, 1), max(size.imag - 2 * inset, 1)))
    along = np.append(0, np.abs(np.diff(inner)).cumsum())
    feet = np.interp(np.linspace(0, along[-1], count + 1), along, inner)
    bumps = [arc(start, end, -_BUMP_BEND * abs(end - start)) for start, end in pairwise(feet)]
    return _filling(np.concatenate(bumps), size)


def arc(start: complex, end: complex, bend: float) -> Points:
    """Part of a circle, whose middle is `bend` from its chord's, to the right as one goes from `start` to `end`."""
    angle = -4 * np.arctan2(2 * bend, abs(end - start))
    turned = np.expm1(1j * angle * np.linspace(0, 1, int(abs(angle) / np.pi * _HALF_CIRCLE) + 2))
    return np.asarray(start + (end - start) * turned / turned[-1])
