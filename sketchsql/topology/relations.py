"""The eight spatial relations. Lengths are in the drawing's unit."""

from collections.abc import Iterator

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.topology.pairs import near_pairs
from sketchsql.topology.primitives import ARC, ELLIPSE, LINE, Primitives, Shapes

RELATIONS = ("adjacent", "half_cross", "cross", "parallel", "cut", "tangent", "contain", "ellipse_cross")
ADJACENT, HALF_CROSS, CROSS, PARALLEL, CUT, TANGENT, CONTAIN, ELLIPSE_CROSS = range(8)

TOUCH = 0.08  # units: a hand that means to reach a line misses it, or overshoots it, by less
END = 0.11  # units: the same for two ends, either of which may miss
SMALL = 0.27  # units: where a primitive is shorter than this, or an ellipse narrower, both shrink in proportion
GRAZE = 0.5  # touches: how near two outlines must pass, to be tangent
PARALLEL_ANGLE = np.radians(15)
PARALLEL_REACH = 4.5  # lengths of the shorter line, and at most one unit: lines further apart are not seen as a pair
PARALLEL_OVERLAP = 0.15  # of the shorter line's length: how much of it must face the other

_ROUND = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None]  # where an ellipse is probed
_ALONG = np.linspace(0, 1, 24)[:, None]  # and a line or arc


def relate(primitives: Primitives) -> Iterator[Ints]:
    """Edges, in chunks of (3, edges): a relation, and the two primitives `a < b` that have it."""
    shapes = primitives.shapes
    kind, middle, half = shapes.kind, shapes.middle, shapes.half
    # Of two lines or arcs the second tested is the one that bends more; an ellipse, or the larger of two, is second.
    rank = np.where(kind == ELLIPSE, shapes.size() / 1e-9, np.abs(shapes.bend))
    reach = np.maximum(np.minimum(PARALLEL_REACH * half, 0.5), half + END / 2)
    ends = shapes.ends()
    for a, b in near_pairs(primitives.drawing, middle, reach):
        holds = np.zeros((len(RELATIONS), len(a)), bool)
        first, second = np.where(rank[a] <= rank[b], (a, b), (b, a))
        close, is_path = np.abs(middle[a] - middle[b]) < half[a] + half[b] + END, kind[second] != ELLIPSE
        if len(chosen := (close & is_path).nonzero()[0]):
            i, j = first[chosen], second[chosen]
            holds[_PATHS, chosen] = _between_paths(shapes.pick(i), shapes.pick(j), ends[:, i], ends[:, j])
        if len(chosen := (close & ~is_path).nonzero()[0]):
            holds[_ELLIPSES, chosen] = _with_ellipse(shapes.pick(first[chosen]), shapes.pick(second[chosen]))
        alike = np.abs((shapes.heading[a] / shapes.heading[b]).imag) < np.sin(PARALLEL_ANGLE)
        if len(chosen := (alike & is_path & (kind[a] == kind[b]) & ~holds.any(axis=0)).nonzero()[0]):
            holds[PARALLEL, chosen] = _side_by_side(shapes.pick(a[chosen]), shapes.pick(b[chosen]))
        relation, pair = holds.nonzero()
        yield np.array([relation, a[pair], b[pair]])


def _side_by_side(a: Shapes, b: Shapes) -> Bools:
    """Whether two lines, or two arcs, of one direction face each other, are near enough, and bend the same way."""
    way = np.sign((a.heading / b.heading).real)
    heading = a.heading + b.heading * way
    offset = (b.middle - a.middle) / heading * np.abs(heading)
    shorter = 2 * np.minimum(a.half, b.half)
    facing = np.abs(offset.real) < a.half + b.half - PARALLEL_OVERLAP * shorter
    nested = (a.kind == LINE) | (a.bend * b.bend * way > 0)
    return np.asarray(facing & nested & (np.abs(offset) < np.minimum(PARALLEL_REACH * shorter, 1)))


_PATHS = np.array([[ADJACENT], [HALF_CROSS], [CROSS], [TANGENT]])


def _between_paths(a: Shapes, b: Shapes, a_ends: np.ndarray, b_ends: np.ndarray) -> Bools:
    """(4, pairs): which of `_PATHS` hold between lines or arcs. An arc can meet another twice, in different ways."""
    shrink = np.minimum(2 / SMALL * np.minimum(a.half, b.half), 1)
    touch, end = TOUCH * shrink, END * shrink
    near = np.abs(a_ends[:, None] - b_ends) < end
    adjacent, half_cross = near.any(axis=(0, 1)), np.zeros(len(touch), bool)
    for path, tips, taken in ((a, b_ends, near[0] | near[1]), (b, a_ends, near[:, 0] | near[:, 1])):
        along, aside = path.locate(tips)
        spare = path.half - np.abs(along)
        lands = (np.abs(aside) < touch) & (spare > 0) & ~taken
        adjacent |= (lands & (spare < end)).any(axis=0)
        half_cross |= (lands & (spare >= end)).any(axis=0)

    on_a = _crossings(a, b)
    spare_a, spare_b = a.half - np.abs(on_a), b.half - np.abs(b.locate(a.at(on_a))[0])
    spare = np.minimum(spare_a, spare_b)
    adjacent |= ((spare > 0) & (np.maximum(spare_a, spare_b) < end)).any(axis=0)  # a corner that both overshoot

    curved, meets = b.kind == ARC, adjacent | half_cross
    tangent = curved & ~meets
    if tangent.any():  # the nearest or furthest point of b's circle is on the normal from a through its centre
        along, aside = a.locate(b.middle + 1j * b.heading / b.bend)
        tangent &= (np.abs(np.abs(aside) - 1 / np.abs(b.bend)) < GRAZE * touch) & (np.abs(along) < a.half)
        tangent &= np.abs(b.locate(a.at(along))[0]) < b.half
    spare = np.maximum(*spare)
    cross = np.where(meets, curved & (spare > end), ~tangent & (spare > 0))
    return np.array([adjacent, half_cross & (curved | ~adjacent), cross, tangent])


def _crossings(a: Shapes, b: Shapes) -> Floats:
    """(2, pairs): how far along `a` its whole line or circle meets b's; beyond its end where they do not meet.

    In its own frame a is t / (1 − iκt/2), and b is the zeros of Im w − κ|w|²/2, so t solves a quadratic.
    """
    start, heading = (a.middle - b.middle) * b.heading.conj(), a.heading * b.heading.conj()
    value = start.imag - b.bend * (start.real**2 + start.imag**2) / 2
    slope = heading * (-1j - b.bend * start.conj())
    square = value * a.bend**2 / 4 - (slope.imag * a.bend + b.bend) / 2
    discriminant = slope.real**2 - 4 * square * value
    q = -(slope.real + np.copysign(np.sqrt(np.abs(discriminant)), slope.real)) / 2
    with np.errstate(all="ignore"):
        along = 2 * np.arctan(np.array([value / q, q / square]) * a.bend / 2) / a.bend
    return np.where((discriminant > 0) & (np.abs(along) < a.half), along, a.half * 1.001)


_ELLIPSES = np.array([[ELLIPSE_CROSS], [CUT], [HALF_CROSS], [TANGENT], [CONTAIN]])


def _with_ellipse(a: Shapes, ellipse: Shapes) -> Bools:
    """(5, pairs): the first of `_ELLIPSES` that holds between a line, an arc or a smaller ellipse, and an ellipse."""
    is_path = a.kind != ELLIPSE
    width = 2 * np.minimum(np.where(is_path, a.half, a.minor), ellipse.minor)
    touch = TOUCH * np.minimum(width / SMALL, 1)
    # Only the stretch of a path that passes the ellipse is probed, so that a long one does not step over it.
    nearest, _ = a.locate(ellipse.middle)
    reach = np.where(a.kind == LINE, 1, np.pi) * (ellipse.half + touch)
    low, high = np.minimum(np.maximum((nearest - reach, nearest + reach), -a.half), a.half)
    outside = ellipse.outside(np.where(is_path, a.at(low + (high - low) * _ALONG), a.outline(_ROUND)))
    tips = np.where(is_path, ellipse.outside(a.ends()), outside[:1])
    least, most = np.minimum(outside.min(axis=0), tips.min(axis=0)), np.maximum(outside.max(axis=0), tips.max(axis=0))
    lands = is_path & (np.abs(tips) < touch)
    enters, leaves = least < -touch, most > touch
    holds = np.array(
        [
            enters & leaves & ~is_path,
            enters & (leaves | lands.all(axis=0)),
            lands.any(axis=0),
            (least < GRAZE * touch) & (most > -GRAZE * touch),
            most < 0,
        ]
    )
    return np.asarray(holds & (holds.cumsum(axis=0) == 1))
