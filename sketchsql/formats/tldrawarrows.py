"""tldraw's arrows. The file has their ends, or the shapes that those are bound to; the lines are worked out here."""

from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Points
from sketchsql.formats import curves, tldrawgeo
from sketchsql.formats.drawing import Reading

_WIDTHS = {"s": 2, "m": 3.5, "l": 5, "xl": 10}  # pixels, of the line
_GAP = 10  # pixels between an arrowhead and the shape that it points at, besides the line's width
_LEAST_BEND = 8  # pixels: an arrow that bends less is drawn straight
# Arrowheads point along +x, with their tip at 0 and a length of 1.
_WING = -np.exp(1j * np.pi / 6)
_HEADS = {
    "arrow": np.array([_WING, 0, _WING.conjugate()]),
    "triangle": np.array([0, _WING, _WING.conjugate(), 0]),
    "inverted": np.array([-1, 0.5j, -0.5j, -1]),
    "bar": np.array([-0.5j, 0.5j]),
    "dot": curves.ellipse(-0.45, 0.45, 0.45),
    "diamond": np.array([0, -1 + 1j, -2, -1 - 1j, 0]) * 0.53,
    "square": np.array([0.5j, -1 + 0.5j, -1 - 0.5j, -0.5j, 0.5j]) * 0.85,
}


class Terminal(NamedTuple):
    point: complex
    edge: Points | None = None  # the outline at which the arrow stops short of `point`


def lines(start: Terminal, end: Terminal, turn: complex, props: Any, reading: Reading) -> list[Points]:
    """The shaft, then the heads. `turn` is the direction of the arrow's own x axis."""
    if start.point == end.point:
        return []
    width = _WIDTHS.get(props.get("size"), _WIDTHS["m"]) * float(props.get("scale", 1))
    heads = [_HEADS.get(props.get(name)) for name in ("arrowheadStart", "arrowheadEnd")]
    shaft = _route(start.point, end.point, turn, props)
    along = np.append(0, np.abs(np.diff(shaft)).cumsum())
    gaps = [0 if head is None else _GAP + width for head in heads]
    first, last = 0, along[-1]
    if len(crossings := _crossings(shaft, along, start.edge, reading)):
        first = crossings.max() + gaps[0]
    if len(crossings := _crossings(shaft, along, end.edge, reading)):
        last = crossings.min() - gaps[1]
    if first >= last:  # the shapes overlap
        first, last = 0, along[-1]
    result = [np.interp([first, *along[(along > first) & (along < last)], last], along, shaft)]
    length = np.clip((last - first) / 5, width, 3 * width)
    for head, tip_at, back_at in zip(heads, (first, last), (first + length, last - length), strict=True):
        tip, back = np.interp([tip_at, back_at], along, shaft)
        if head is not None and tip != back:
            result.append(tip + head * length * (tip - back) / abs(tip - back))
    return result


def _route(start: complex, end: complex, turn: complex, props: Any) -> Points:
    if props.get("kind") == "elbow":  # the simplest route; tldraw may take another, to go round a shape
        span = (end - start) / turn
        leg = turn * (span.real if abs(span.real) >= abs(span.imag) else 1j * span.imag)
        middle = float(props.get("elbowMidPoint", 0.5))
        return np.array([start, start + leg * middle, end - leg * (1 - middle), end])
    bend = float(props.get("bend", 0))
    return np.array([start, end]) if abs(bend) < _LEAST_BEND else tldrawgeo.arc(start, end, bend)


def _crossings(shaft: Points, along: Floats, edge: Points | None, reading: Reading) -> Floats:
    """How far along the shaft it crosses an outline."""
    if edge is None:
        return np.empty(0)
    reading.spend(len(shaft) * len(edge))
    step, side, apart = np.diff(shaft)[:, None], np.diff(edge), edge[:-1] - shaft[:-1, None]
    cross = (step.conj() * side).imag
    on_shaft, on_edge = (apart.conj() * side).imag / cross, (apart.conj() * step).imag / cross
    met = (np.abs(on_shaft - 0.5) <= 0.5 + 1e-9) & (np.abs(on_edge - 0.5) <= 0.5 + 1e-9)
    return np.asarray((along[:-1, None] + on_shaft * np.abs(step))[met])
