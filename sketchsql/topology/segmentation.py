"""From ink to primitives: resample, split each stroke, then join the pieces that are one line or curve."""

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets, ranges
from sketchsql.ink import Batch
from sketchsql.topology.fits import Moments, powers
from sketchsql.topology.pairs import components, near_pairs
from sketchsql.topology.primitives import ARC, ELLIPSE, LINE, STRAIGHT, Primitives, Shapes
from sketchsql.topology.samples import Samples, resample
from sketchsql.topology.splitting import CLOSED, Runs, split, tolerance

JOIN_GAP = 0.08  # units: the widest break in one line or curve
JOIN_ASIDE = 0.05  # units: how far to the side of a line or curve the pen may go over it again
JOIN_SHARE = 0.25  # of the longer piece's length: the most that either may be, so that small parts stay apart
JOIN_ANGLE = np.radians(25)  # between two pieces of one line
SMOOTH_ANGLE = np.radians(45)  # between two pieces of one curve; fitted tangents are rough
JOIN_ERROR = 1.0  # tolerances: the most that joined ink may stray from its shape, as a root mean square

_SECTORS = 32  # round an ellipse, to see how much of it is drawn


def segment(batch: Batch) -> Primitives:
    """The lines, arcs and ellipses of each drawing. Dots give none."""
    samples = resample(batch)
    if len(samples.points):
        runs = split(samples)
    if not len(samples.points) or not len(runs.kind):
        none = np.zeros(0, np.intp)
        shapes, stroke = Shapes(none, none + 0j, none + 0j, none + 0.0, none + 0.0, none + 0.0), none
    else:
        shapes, _ = _fit(*_points(samples, runs, np.arange(len(runs.kind))), runs.kind)
        shapes, kept = _join(samples, runs, shapes)
        stroke = runs.stroke[kept]
    return Primitives(shapes, samples.drawing[stroke], samples.stroke[stroke], batch.centre, batch.size * samples.unit)


def _points(samples: Samples, runs: Runs, chosen: Ints) -> tuple[np.ndarray, Ints]:
    """The samples of those runs in their drawings' units, and how many each has."""
    first, stroke = runs.first[chosen], runs.stroke[chosen]
    sizes = runs.last[chosen] - first + 1
    stroke = stroke.repeat(sizes)
    return samples.points[ranges(first, sizes)] * samples.scale[stroke] + samples.origin[stroke], sizes


def _fit(points: np.ndarray, sizes: Ints, kind: Ints) -> tuple[Shapes, Floats]:
    """The shape of the given kind through each set of points, and their distance from it in tolerances."""
    starts = offsets(sizes)[:-1]
    origin = points[starts]
    local = points - origin.repeat(sizes)
    moments = Moments(np.add.reduceat(powers(local), starts, axis=1) / sizes)
    middle, heading, error = moments.mean.copy(), moments.line_heading(), moments.line_error()
    bend, zeros = np.full(len(kind), STRAIGHT), np.zeros(len(kind))

    if (is_arc := kind == ARC).any():
        circle = moments.circle()
        outward = np.exp(1j * np.angle(middle - circle.centre))
        middle = np.where(is_arc, circle.centre + circle.radius * outward, middle)
        heading, bend = np.where(is_arc, 1j * outward, heading), np.where(is_arc, 1 / circle.radius, bend)
        error = np.where(is_arc, circle.error, error)

    # The path reaches as far as its points do, and points the way that the pen set off.
    path = Shapes(kind, middle, heading, zeros, bend, zeros)
    along, _ = Shapes(*[column.repeat(sizes) for column in path]).locate(local)
    low, high = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
    shift = (low + high) / 2
    way = np.where(along[starts] > shift, -1, 1)
    middle, heading = path.at(shift), heading * np.exp(1j * bend * shift) * way
    half, bend, minor = np.maximum((high - low) / 2, STRAIGHT), bend * way, zeros

    if (is_ellipse := kind == ELLIPSE).any():
        ellipse = moments.ellipse()
        middle, heading = np.where(is_ellipse, (ellipse.centre, ellipse.axis), (middle, heading))
        half, minor, error = np.where(is_ellipse, ellipse[2:], (half, minor, error))
    return Shapes(kind, middle + origin, heading, half, bend, minor), np.sqrt(np.abs(error)) / tolerance(moments.spread)


def _join(samples: Samples, runs: Runs, shapes: Shapes) -> tuple[Shapes, Ints]:
    """The shapes after joining, and the first run of each."""
    index = np.arange(len(runs.kind))
    links = [np.zeros((2, 0), np.intp)]
    for a, b in near_pairs(samples.drawing[runs.stroke], shapes.middle, shapes.half + JOIN_GAP / 2):
        pairs = np.where(shapes.half[a] >= shapes.half[b], (a, b), (b, a))
        links.append(pairs[:, _same_path(shapes.pick(pairs[0]), shapes.pick(pairs[1]))])
    a, b = np.concatenate(links, axis=1)
    if not len(a):
        return shapes, index

    group = components(len(index), a, b)
    members = (np.bincount(group)[group] > 1).nonzero()[0]
    members = members[group[members].argsort(kind="stable")]
    starts = (group[members] == members).nonzero()[0]
    points, sizes = _points(samples, runs, members)
    sizes = np.add.reduceat(sizes, starts)
    joined, error = _fit(points, sizes, np.minimum(np.maximum.reduceat(runs.kind[members], starts), ARC))
    if (is_round := (joined.kind == ARC) & (joined.half * np.abs(joined.bend) > 0.6 * np.pi)).any():
        ellipse, ellipse_error = _fit(points, sizes, np.where(is_round, ELLIPSE, LINE))
        closes = is_round & (_share_drawn(ellipse, points, sizes) > CLOSED)
        joined = Shapes(*[np.where(closes, new, old) for new, old in zip(ellipse, joined, strict=True)])
        error = np.where(closes, ellipse_error, error)

    fits = error < JOIN_ERROR
    leaders = members[starts[fits]]
    for column, new in zip(shapes, joined, strict=True):
        column[leaders] = new[fits]
    is_joined = np.zeros(len(index), bool)
    is_joined[leaders] = True
    kept = (is_joined | ~is_joined[group]).nonzero()[0]
    return shapes.pick(kept), kept


def _same_path(long: Shapes, short: Shapes) -> Bools:
    """Whether the shorter piece goes over the longer one again, or carries it on."""
    probe = np.array([[-1.0], [0.0], [1.0]])
    points = short.at(probe * short.half)
    along, aside = long.locate(points)
    slack = np.minimum(JOIN_ASIDE, JOIN_SHARE * long.half)
    gap = np.minimum(JOIN_GAP, JOIN_SHARE * 2 * long.half)
    beyond = np.abs(along) - long.half
    aside = np.abs(aside)
    # The angle between the two where each probe is; a piece may run either way.
    twist = short.heading * long.heading.conj() * np.exp(1j * (short.bend * short.half * probe - long.bend * along))
    touches = (aside < slack) & (beyond < gap)
    lines = (long.kind == LINE) & (short.kind == LINE)
    # A line that carries on at a slight angle may drift away, but not while it runs beside the other.
    stays = (aside < slack + np.maximum(beyond, 0) * np.tan(JOIN_ANGLE)).all(axis=0)
    same = lines & touches.any(axis=0) & stays & (np.abs(twist[1].real) > np.cos(JOIN_ANGLE))
    if lines.all():
        return np.asarray(same)

    aligned = np.abs(twist.real) > np.cos(SMOOTH_ANGLE)
    arcs = (long.kind == ARC) & (short.kind == ARC) & (long.bend * short.bend * twist.real > 0)
    carries_on = (arcs & touches & aligned)[::2].any(axis=0) & ((aside < slack) | (beyond > 0)).all(axis=0)
    same |= carries_on | (
        (long.kind != ELLIPSE) & (short.kind != ELLIPSE) & (touches & aligned).all(axis=0) & (long.kind == ARC)
    )

    if len(rings := ((long.kind == ELLIPSE) | (short.kind == ELLIPSE)).nonzero()[0]):
        long, short, points = long.pick(rings), short.pick(rings), points[:, rings]
        swap = long.kind != ELLIPSE
        ring = Shapes(*[np.where(swap, s, l) for l, s in zip(long, short, strict=True)])
        other = Shapes(*[np.where(swap, l, s) for l, s in zip(long, short, strict=True)])
        probe = np.linspace(-1, 1, 7)[:, None]
        points = np.where(other.kind == ELLIPSE, other.outline(probe * 2.7), other.at(probe * other.half))
        same[rings] = np.abs(ring.outside(points)).max(axis=0) < np.minimum(1.5 * JOIN_ASIDE, JOIN_SHARE * ring.minor)
    return np.asarray(same)


def _share_drawn(ellipses: Shapes, points: np.ndarray, sizes: Ints) -> Floats:
    """The share of the way round each ellipse that its points cover."""
    owner = np.arange(len(sizes)).repeat(sizes)
    each = ellipses.pick(owner)
    local = (points - each.middle) * each.heading.conj()
    turn = np.arctan2(local.imag * each.half, local.real * each.minor) / (2 * np.pi)
    order = np.lexsort((turn, owner))
    turn, bounds = turn[order], offsets(sizes)
    gaps = np.roll(turn, -1) - turn
    gaps[bounds[1:] - 1] = turn[bounds[:-1]] + 1 - turn[bounds[1:] - 1]
    return np.asarray(1 - np.maximum.reduceat(gaps, bounds[:-1]))
