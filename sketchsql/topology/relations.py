"""The eight spatial relations. Two primitives have at most one. Lengths are in the drawing's unit."""

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.topology.pairs import near_pairs
from sketchsql.topology.primitives import ARC, ELLIPSE, LINE, Primitives, Shapes

RELATIONS = ("adjacent", "half_cross", "cross", "parallel", "cut", "tangent", "contain", "ellipse_cross")
ADJACENT, HALF_CROSS, CROSS, PARALLEL, CUT, TANGENT, CONTAIN, ELLIPSE_CROSS, _NONE = range(9)

TOUCH = 0.07  # units: a hand that means to reach a line misses it, or overshoots it, by less
TOUCH_SHARE = 0.35  # of the shorter primitive's length, or of an ellipse's width: the most that this may be
END = 1.6  # touches: how near its end a primitive must be met, for the meeting to be at that end
GRAZE = 0.5  # touches: how near two outlines must pass, to be tangent
PARALLEL_ANGLE = np.radians(14)
PARALLEL_REACH = 4.5  # lengths of the shorter line, and at most one unit: lines further apart are not seen as a pair

_ROUND = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None]  # where an ellipse is probed
_ALONG = np.linspace(0, 1, 24)[:, None]  # and a line or arc


def relate(primitives: Primitives) -> Ints:
    """(3, edges): a relation, and the two primitives `a < b` that have it."""
    shapes = primitives.shapes
    reach = np.where(shapes.kind == LINE, np.minimum(PARALLEL_REACH * shapes.half, 0.5), 0)
    ends = shapes.ends()
    edges = [np.zeros((3, 0), np.intp)]
    for a, b in near_pairs(primitives.drawing, shapes.middle, shapes.half + np.maximum(reach, END * TOUCH / 2)):
        relation = np.full(len(a), _NONE)
        kind_a, kind_b = shapes.kind[a], shapes.kind[b]
        twist = shapes.heading[a] * shapes.heading[b].conj()
        alike = ((kind_a == LINE) & (kind_b == LINE) & (np.abs(twist.imag) < np.sin(PARALLEL_ANGLE))).nonzero()[0]
        if len(alike):
            relation[alike[_side_by_side(shapes.pick(a[alike]), shapes.pick(b[alike]))]] = PARALLEL

        # The second of each pair is the rounder: an ellipse if there is one, the larger of two, or the tighter arc.
        roundness = np.where(shapes.kind == ELLIPSE, 1e12 * (1 + shapes.half), np.abs(shapes.bend))
        first, second = np.where(roundness[a] <= roundness[b], (a, b), (b, a))
        close = np.abs(shapes.middle[a] - shapes.middle[b]) < shapes.half[a] + shapes.half[b] + END * TOUCH
        has_ellipse = shapes.kind[second] == ELLIPSE
        if len(chosen := (close & ~has_ellipse).nonzero()[0]):
            i, j = first[chosen], second[chosen]
            found = _between_paths(shapes.pick(i), shapes.pick(j), ends[:, i], ends[:, j])
            relation[chosen] = np.where(found == _NONE, relation[chosen], found)
        if len(chosen := (close & has_ellipse).nonzero()[0]):
            relation[chosen] = _with_ellipse(shapes.pick(first[chosen]), shapes.pick(second[chosen]))
        edges.append(np.array([relation, a, b])[:, relation != _NONE])
    return np.concatenate(edges, axis=1)


def _first(tests: dict[int, Bools]) -> Ints:
    """The first relation whose test holds."""
    holds = np.array(list(tests.values()))
    return np.where(holds.any(axis=0), np.array(list(tests))[holds.argmax(axis=0)], _NONE)


def _side_by_side(a: Shapes, b: Shapes) -> Bools:
    """Whether lines of one direction face each other for some of their length, and are near enough."""
    heading = a.heading + b.heading * np.sign((a.heading * b.heading.conj()).real)
    offset = (b.middle - a.middle) * heading.conj() / np.abs(heading)
    shorter = np.minimum(a.half, b.half)
    facing = np.abs(offset.real) < a.half + b.half - 0.3 * shorter
    return np.asarray(facing & (np.abs(offset) < np.minimum(2 * PARALLEL_REACH * shorter, 1)))


def _between_paths(a: Shapes, b: Shapes, a_ends: np.ndarray, b_ends: np.ndarray) -> Ints:
    """The relation of lines and arcs that meet. `b` bends at least as much as `a`."""
    touch = np.minimum(TOUCH, 2 * TOUCH_SHARE * np.minimum(a.half, b.half))
    end = END * touch
    adjacent = (np.abs(a_ends[:, None] - b_ends) < end).any(axis=(0, 1))
    half_cross = np.zeros(len(touch), bool)
    for path, points in ((a, b_ends), (b, a_ends)):
        along, aside = path.locate(points)
        half_cross |= ((np.abs(aside) < touch) & (np.abs(along) < path.half)).any(axis=0)

    on_a = _crossings(a, b)
    spare_a, spare_b = a.half - np.abs(on_a), b.half - np.abs(b.locate(a.at(on_a))[0])
    cross = (np.minimum(spare_a, spare_b) > 0).any(axis=0)
    adjacent |= ((np.minimum(spare_a, spare_b) > 0) & (np.maximum(spare_a, spare_b) < end)).any(axis=0)

    tangent = b.kind == ARC
    if tangent.any():  # the nearest or furthest point of b's circle is on the normal from a through its centre
        along, aside = a.locate(b.middle + 1j * b.heading / b.bend)
        tangent &= (np.abs(np.abs(aside) - 1 / np.abs(b.bend)) < GRAZE * touch) & (np.abs(along) < a.half - touch)
        tangent &= np.abs(b.locate(a.at(along))[0]) < b.half - touch
    return _first({ADJACENT: adjacent, TANGENT: tangent, HALF_CROSS: half_cross, CROSS: cross})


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


def _with_ellipse(a: Shapes, ellipse: Shapes) -> Ints:
    """The relation of a line, an arc or a smaller ellipse to an ellipse."""
    is_path = a.kind != ELLIPSE
    width = np.minimum(np.where(is_path, a.half, a.minor), ellipse.minor)
    touch = np.minimum(TOUCH, 2 * TOUCH_SHARE * width)
    # Only the stretch of a long path that passes the ellipse is probed, so that a small one is not missed.
    nearest, _ = a.locate(ellipse.middle)
    reach = np.where(a.half * np.abs(a.bend) > 1, np.minimum(4 * ellipse.half, 2 * a.half), ellipse.half) + 2 * touch
    low, high = np.minimum(np.maximum((nearest - reach, nearest + reach), -a.half), a.half)
    outside = ellipse.outside(np.where(is_path, a.at(low + (high - low) * _ALONG), a.outline(_ROUND)))
    tips = ellipse.outside(a.ends())
    lands = is_path & (np.abs(tips) < touch)
    least, most = (
        outside.min(axis=0),
        np.where(is_path, np.maximum(outside.max(axis=0), tips.max(axis=0)), outside.max(axis=0)),
    )
    through = (least < -touch) & (most > touch)
    grazes = (np.abs(least) < touch) & (least < GRAZE * touch) & (most > touch) | (np.abs(most) < GRAZE * touch)
    return _first(
        {
            ELLIPSE_CROSS: through & ~is_path,
            CUT: through | (least < -touch) & lands.all(axis=0),
            HALF_CROSS: lands.any(axis=0),
            TANGENT: grazes | (least < -touch) & (most > 0),
            CONTAIN: most <= 0,
        }
    )
