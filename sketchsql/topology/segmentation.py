"""From ink to primitives: resample, split each stroke, then join the pieces that are one line or curve."""

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints, offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.topology.fits import Moments, powers
from sketchsql.topology.pairs import components, near_pairs
from sketchsql.topology.primitives import ARC, ELLIPSE, LINE, STRAIGHT, Primitives, Shapes
from sketchsql.topology.samples import Samples, resample
from sketchsql.topology.splitting import CLOSED, Runs, split, tolerance

JOIN_GAP = 0.07  # units: the widest break in one line or curve
JOIN_ASIDE = 0.055  # units: how far to the side of a line or curve the pen may go over it again
JOIN_SHARE = 0.25  # of the longer piece: the most that either may be, so that small parts stay apart
JOIN_ANGLE = np.radians(20)  # between two pieces of one line
SMOOTH_ANGLE = np.radians(45)  # between two pieces of one curve, whose tangents are rough
LINE_ERROR = 1.5  # tolerances: how far joined ink may stray from one line, as a root mean square; retracing is loose
CURVE_ERROR = 0.8  # and from one arc or ellipse, which must not swallow a rounded box
OVERSHOOT = 0.5  # radii: how far off an ellipse the pen may run as it starts or closes it
LEAST_SWEEP = np.radians(50)  # a flatter arc is a line drawn from the wrist

_NO_PAIRS = np.zeros((2, 0), np.intp)
_ENDS_AND_MIDDLE = np.array([[-1.0], [0.0], [1.0]])
_ALL_ALONG = np.linspace(-1, 1, 9)[:, None]


def segment(batch: Batch) -> Primitives:
    """The lines, arcs and ellipses of each drawing. Dots give none."""
    samples = resample(batch)
    runs = split(samples)
    shapes, _ = _fit(*_points(samples, runs, np.arange(len(runs.kind))), runs.kind)
    links, flows, spare = _compare(samples, runs, shapes)
    if (across := runs.stroke[flows[0]] != runs.stroke[flows[1]]).any():  # one stroke's ellipse is found already
        drawing, both = samples.drawing[runs.stroke], np.concatenate([links, flows], axis=1)
        both = both[:, np.isin(drawing[both[0]], drawing[flows[0, across]])]
        _join(samples, runs, shapes, spare, both, only_ellipses=True)
    _join(samples, runs, shapes, spare, links, only_ellipses=False)
    shapes, stroke = _straighten(shapes.pick(~spare)), runs.stroke[~spare]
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
    along, _ = path.pick(owners(sizes)).locate(local)
    low, high = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
    shift = (low + high) / 2
    way = np.where(along[starts] > shift, -1, 1)
    middle, heading = path.at(shift), heading * np.exp(1j * bend * shift) * way
    half, bend, minor = np.maximum((high - low) / 2, STRAIGHT), bend * way, zeros

    if (is_ellipse := kind == ELLIPSE).any():
        ellipse = moments.ellipse()
        middle, heading = np.where(is_ellipse, (ellipse.centre, ellipse.axis), (middle, heading))
        half, minor, error = np.where(is_ellipse, ellipse[2:], (half, minor, error))
    shapes = Shapes(kind.copy(), middle + origin, heading, half, bend, minor)
    return shapes, np.sqrt(np.abs(error)) / tolerance(moments.spread)


def _compare(samples: Samples, runs: Runs, shapes: Shapes) -> tuple[Ints, Ints, Bools]:
    """The pairs of runs, (2, pairs), with `_same_path`; those with `_flows_on`; and the runs that an ellipse covers."""
    links, flows, spare = [_NO_PAIRS], [_NO_PAIRS], np.zeros(len(runs.kind), bool)
    size, drawing, is_arc = shapes.size(), samples.drawing[runs.stroke], shapes.kind == ARC
    has_arcs = np.bincount(drawing, is_arc)[drawing] > 1
    for a, b in near_pairs(drawing, shapes.middle, shapes.half + JOIN_GAP):
        pairs = np.where(size[a] >= size[b], (a, b), (b, a))
        if (on_ellipse := shapes.kind[pairs[0]] == ELLIPSE).any():
            ring, other = pairs[:, on_ellipse]
            same_stroke = runs.stroke[ring] == runs.stroke[other]
            spare[other[_goes_over(shapes.pick(ring), shapes.pick(other), same_stroke)]] = True
            pairs = pairs[:, ~on_ellipse]
        if pairs.size:
            links.append(pairs[:, _same_path(shapes.pick(pairs[0]), shapes.pick(pairs[1]))])
            pairs = pairs[:, is_arc[pairs].any(axis=0) & has_arcs[pairs[0]]]
        if pairs.size:
            flows.append(pairs[:, _flows_on(samples, runs, pairs)])
    return np.concatenate(links, axis=1), np.concatenate(flows, axis=1), spare


def _goes_over(ellipse: Shapes, other: Shapes, same_stroke: Bools) -> Bools:
    """Whether the other piece keeps to the ellipse's outline."""
    is_path = other.kind != ELLIPSE
    points = np.where(is_path, other.at(_ALL_ALONG * other.half), other.outline(_ALL_ALONG * np.pi))
    retrace = np.minimum(JOIN_ASIDE, JOIN_SHARE * ellipse.minor)
    slack = np.where(is_path & same_stroke, OVERSHOOT * np.sqrt(ellipse.half * ellipse.minor), retrace)
    return np.asarray(np.abs(ellipse.outside(points)).max(axis=0) < slack)


def _same_path(long: Shapes, short: Shapes) -> Bools:
    """Whether the shorter line or arc goes over the longer one again, or carries it on."""
    probes = _ENDS_AND_MIDDLE * short.half
    along, aside = long.locate(short.at(probes))
    beyond, aside = np.abs(along) - long.half, np.abs(aside)
    slack = np.minimum(JOIN_ASIDE, JOIN_SHARE * long.half)
    touches = (aside < slack) & (beyond < np.minimum(JOIN_GAP, JOIN_SHARE * 2 * long.half))
    # The cosine of the angle between the two at each probe; negative where they run opposite ways.
    cosine = np.cos(np.angle(short.heading / long.heading) + short.bend * probes - long.bend * along)

    # A line that carries on at a slight angle may drift away, but not while it runs beside the other.
    stays = (aside < slack + np.maximum(beyond, 0) * np.tan(JOIN_ANGLE)).all(axis=0)
    straight = (long.kind == LINE) & touches.any(axis=0) & stays & (np.abs(cosine[1]) > np.cos(JOIN_ANGLE))
    # A curve may carry on at another radius, as an ellipse does, if it bends to the same side.
    smooth = touches & (np.abs(cosine) > np.cos(SMOOTH_ANGLE))
    carries_on = (smooth & (long.bend * short.bend * cosine > 0))[::2].any(axis=0) & (short.kind == ARC)
    carries_on &= ((aside < slack) | (beyond > 0)).all(axis=0)
    return np.asarray(straight | (long.kind == ARC) & (carries_on | smooth.all(axis=0)))


def _flows_on(samples: Samples, runs: Runs, pairs: Ints) -> Bools:
    """Whether the ink of two runs meets end to end without a corner.

    The pieces of a thin ellipse do, though the lines and circles fitted to them meet at an angle.
    """
    first, last, stroke = runs.first[pairs], runs.last[pairs], runs.stroke[pairs]
    index = np.array([(first, last), (first + 1, last - 1)])
    tip, inner = samples.points[index] * samples.scale[stroke] + samples.origin[stroke]  # each (end, run, pairs)
    inward = inner - tip
    a, b = np.s_[:, None, 0], np.s_[None, :, 1]  # each end of one run, against each end of the other
    smooth = np.abs(np.angle(-inward[a] * inward[b].conj())) < SMOOTH_ANGLE
    return np.asarray((smooth & (np.abs(tip[a] - tip[b]) < 2 * JOIN_GAP)).any(axis=(0, 1)))


def _join(samples: Samples, runs: Runs, shapes: Shapes, spare: Bools, links: Ints, only_ellipses: bool) -> None:
    """Fits each linked group as one. If it fits well, that replaces its first run, and the others become spare."""
    links = links[:, ~(spare[links] | (shapes.kind[links] == ELLIPSE)).any(axis=0)]
    if not links.size:
        return
    group = components(len(runs.kind), *links)
    members = (np.bincount(group)[group] > 1).nonzero()[0]
    members = members[group[members].argsort(kind="stable")]
    leads = group[members] == members
    starts = leads.nonzero()[0]
    points, sizes = _points(samples, runs, members)
    sizes = np.add.reduceat(sizes, starts)
    joined, error = _fit(points, sizes, np.maximum.reduceat(runs.kind[members], starts))
    if (is_round := joined.sweep() > np.pi).any():
        ellipse, ellipse_error = _fit(points, sizes, np.where(is_round, ELLIPSE, LINE))
        closes = is_round & (_share_drawn(ellipse, points, sizes) > CLOSED)
        joined = Shapes(*[np.where(closes, new, old) for new, old in zip(ellipse, joined, strict=True)])
        error = np.where(closes, ellipse_error, error)

    fits = error < np.where(joined.kind == LINE, LINE_ERROR, CURVE_ERROR)
    if only_ellipses:
        fits &= joined.kind == ELLIPSE
    for column, new in zip(shapes, joined, strict=True):
        column[members[starts[fits]]] = new[fits]
    spare[members[fits[leads.cumsum() - 1] & ~leads]] = True


def _share_drawn(ellipses: Shapes, points: np.ndarray, sizes: Ints) -> Floats:
    """The share of the way round each ellipse that its points cover."""
    owner = owners(sizes)
    each = ellipses.pick(owner)
    local = (points - each.middle) * each.heading.conj()
    turn = np.arctan2(local.imag * each.half, local.real * each.minor) / (2 * np.pi)
    order = np.lexsort((turn, owner))
    turn, bounds = turn[order], offsets(sizes)
    gaps = np.roll(turn, -1) - turn
    gaps[bounds[1:] - 1] = turn[bounds[:-1]] + 1 - turn[bounds[1:] - 1]
    return np.asarray(1 - np.maximum.reduceat(gaps, bounds[:-1]))


def _straighten(shapes: Shapes) -> Shapes:
    """Each nearly flat arc as its chord."""
    flat = (shapes.kind == ARC) & (shapes.sweep() < LEAST_SWEEP)
    if flat.any():
        start, stop = shapes.pick(flat).ends()
        shapes.kind[flat], shapes.bend[flat] = LINE, STRAIGHT
        shapes.middle[flat], shapes.half[flat] = (start + stop) / 2, np.abs(stop - start) / 2
    return shapes
