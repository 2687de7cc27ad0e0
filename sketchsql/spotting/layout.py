"""How a page's strokes lie: which are neighbours, and the measures of each stroke and of each pair of neighbours.

Every measure is a ratio of lengths, so none depends on where a symbol is or on how large the page is drawn. On a traced
page, "stroke" here means one of its pieces.
"""

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.ink import Batch
from sketchsql.ink.batch import Arc
from sketchsql.spotting.pieces import Pieces

NEIGHBOURS = 12  # of each stroke

_SAMPLES = 14  # points that stand for a stroke
_SIMILAR = 7  # neighbours by likeness of box
_TOUCHED = 8  # points of ink looked at around each end of a stroke
_AROUND = 5  # times a stroke's size: the box to which those that may enclose it are likened
_DOT = 0.03  # of the median stroke's size: the size that a dot is taken to have
_NEAR = 0.02  # of a stroke's size: gaps below this are all alike
_LONG_AFTER = 16  # strokes: all that are drawn further apart are alike
_BLOCK = 256  # strokes whose pairs are measured at once, which bounds the memory that a large page takes
_TREE_FROM = 100_000  # distances. Below it they are all worked out, and scipy's tree, slow to load, is not needed


def boxes(batch: Batch) -> tuple[Floats, Floats]:
    """The low and the high corner of each stroke's box, each (strokes, 2)."""
    xy, starts = batch.points.view(np.float64).reshape(-1, 2), offsets(batch.lengths)[:-1]
    return np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)


class Layout:
    """`neighbours` is (strokes, NEIGHBOURS), the closest first; a stroke with too few repeats them.

    For each of those, `gaps` is the least distance between the two, and `end_gaps`, with a last axis of 2, is how far
    each end of the stroke is from the neighbour's ink.
    """

    def __init__(self, pieces: Pieces) -> None:
        arc, count = pieces.batch.arc(), len(pieces.stroke)
        self.traced, self._source = pieces.traced, pieces.stroke
        self.low, self.high = boxes(pieces.batch)
        extent = (self.high - self.low).max(axis=1)
        self.dot = _DOT * float(np.median(extent)) + 1e-7
        self.size, self.length = extent + self.dot, arc.length + self.dot
        self._sides = self.high - self.low + self.dot
        self._samples = arc.at(np.arange(count)[:, None], np.linspace(0, 1, _SAMPLES))
        self.opening = np.abs(self._samples[:, -1] - self._samples[:, 0])  # from a stroke's one end to its other
        self.neighbours, self.orderly = self._neighbours(arc)
        blocks = [self._pair_measures(np.arange(at, min(at + _BLOCK, count))) for at in range(0, count, _BLOCK)]
        self.pair_measures, self.gaps, self.end_gaps = map(np.concatenate, zip(*blocks, strict=True))
        self.stroke_measures = self._stroke_measures()

    def _neighbours(self, arc: Arc) -> tuple[Ints, float]:
        """Strokes with like boxes, around or inside each other, with an end by the other's ink, or drawn in turn.

        Also how far the order can be trusted: the share of strokes that lie beside the one before, beyond chance.
        """
        count = len(self.size)
        each = np.arange(count)[:, None]
        corners, middle = np.hstack([self.low, self.high]), np.tile((self.low + self.high) / 2, 2)
        around = middle + self.size[:, None] * np.array([-1, -1, 1, 1]) * (_AROUND / 2)
        like = _nearest(corners, np.vstack([corners, around, middle]), _SIMILAR + 1, self.dot)
        similar, outside, inside = like.reshape(3, count, -1)
        steps = (self.length * (_DOT * 4 / self.dot)).clip(2, 48).astype(np.intp)  # four to a usual stroke's size
        ink, ends = (
            p.view(np.float64).reshape(-1, 2) for p in (arc.resample(steps), self._samples[:, [0, -1]].ravel())
        )
        touched = owners(steps + 1)[_nearest(ink, ends, _TOUCHED, self.dot)].reshape(count, 2, -1)
        # Each way of choosing ranks its own; a pair has the best of its ranks, a little worse from the chosen side.
        ways = [similar, touched[:, 0], touched[:, 1], outside[:, :2], inside[:, :3], np.minimum(each + 1, count - 1)]
        strides = [1, 0.8, 0.8, 3, 2, 0]
        others = np.hstack(ways)
        ranks = np.tile(np.concatenate([np.arange(w.shape[1]) * s for w, s in zip(ways, strides, strict=True)]), count)
        pairs = np.append(each * count + others, others * count + each)
        ranks = np.append(ranks, ranks + 1.5) + 100 * np.tile((others == each).ravel(), 2)
        pairs = pairs[ranks.argsort(kind="stable")]
        pairs = pairs[np.sort(np.unique(pairs, return_index=True)[1])]
        own, other = np.divmod(pairs[(pairs // count).argsort(kind="stable")], count)
        found = np.bincount(own, own != other).astype(np.intp).clip(1)
        neighbours = other[offsets(np.bincount(own))[:-1, None] + np.arange(NEIGHBOURS) % found[:, None]]
        if self.traced or count == 1:
            return neighbours, 0
        beside = (similar[:-1] == each[1:]).any(axis=1).mean()
        return neighbours, float(beside - min(1, _SIMILAR / (count - 1)))

    def _stroke_measures(self) -> Floats:
        """(strokes, measures): each one's own shape, its size among the page's, and how near its ends come to ink."""
        size, samples, count = self.size, self._samples, len(self.size)
        steps = np.diff(samples, axis=1)
        run = np.abs(steps)
        total = run.sum(axis=1) + self.dot
        turns = np.angle(steps[:, 1:] * steps[:, :-1].conj())
        sharpest = np.sort(np.abs(turns), axis=1)
        area = np.abs(((samples[:, :-1] - samples[:, :1]).conj() * steps).imag.sum(axis=1)) / 2
        heading = np.angle(steps)
        measures = [
            np.log(size * _DOT / self.dot),
            np.log(size / np.quantile(size, 0.85)).clip(-5),
            np.log(self.length / size),
            self.length / total - 1,  # detail that the samples miss
            self.opening / size,
            _gap(self.opening, size),
            *self._sides.T / size,
            area / self._sides.prod(axis=1),
            area / total**2 * 10,
            (run * np.cos(4 * heading)).sum(axis=1) / total,  # 1 if it is all level or upright
            (run * np.cos(2 * heading)).sum(axis=1) / total,
            np.log1p(sharpest.sum(axis=1)),
            np.log1p(np.abs(turns.sum(axis=1))),
            *np.sqrt(sharpest[:, [-1, -2, -4, -7]].T),
            *np.sort(_gap(self.end_gaps.min(axis=1), size[:, None]), axis=1).T,
            *(np.full(count, value) for value in (self.orderly, self.traced, np.log(min(count, 32)))),
        ]
        return np.array(measures, np.float32).T.clip(-8, 8)

    def _pair_measures(self, some: Ints) -> tuple[Floats, Floats, Floats]:
        """For some strokes: measures (n, NEIGHBOURS, measures), and their rows of `gaps` and `end_gaps`."""
        own, other = some.repeat(NEIGHBOURS), self.neighbours[some].ravel()
        big, little = np.maximum(self.size[own], self.size[other]), np.minimum(self.size[own], self.size[other])
        origin = self._samples[own, 0]
        mine, theirs = (((self._samples[s].T - origin) / big).astype(np.complex64, order="C") for s in (own, other))
        between = np.abs(mine[:, None] - theirs)  # (samples, samples, pairs), as shares of the larger stroke
        to_theirs, to_mine = between.min(axis=1), between.min(axis=0)
        my_ends, their_ends = _to_line(mine[[0, -1]], theirs), _to_line(theirs[[0, -1]], mine)
        gap = np.minimum(to_theirs.min(axis=0), np.minimum(my_ends, their_ends).min(axis=0))
        tips = between[[0, 0, -1, -1], [0, -1, 0, -1]]
        pair, closest = np.arange(len(own)), tips.argmin(axis=0)
        outwards = [line[[0, -1]] - line[[2, -3]] for line in (mine, theirs)]
        onward = np.angle(outwards[0][closest // 2, pair] * outwards[1][closest % 2, pair].conj())
        along = [
            np.gradient(line, axis=0)[d.argmin(axis=0), pair] for line, d in ((mine, to_theirs), (theirs, to_mine))
        ]
        low, high = self.low[[own, other]], self.high[[own, other]]
        overlap = (high.min(axis=0) - low.max(axis=0) + self.dot).T
        span = (high.max(axis=0) - low.min(axis=0) + self.dot).T
        later = np.minimum(np.abs(own - other), _LONG_AFTER)
        if self.traced:
            later[self._source[own] != self._source[other]] = _LONG_AFTER
        measures = [
            np.log(self.size[other] / self.size[own]),
            np.log(little / big),
            np.log(span.max(axis=0) / big),
            *span / span.max(axis=0),
            *np.abs(low[0] + high[0] - low[1] - high[1]).T / span,
            *(overlap / self._sides[own].T).clip(-2),
            *(overlap / self._sides[other].T).clip(-2),
            *(overlap / big).clip(-2),
            _gap(gap * big, little),
            *_gap(np.array([gap, to_theirs.mean(axis=0), to_mine.mean(axis=0)]), 1),
            *_gap(np.vstack([np.sort(tips, axis=0)[:2], np.sort(my_ends, axis=0), np.sort(their_ends, axis=0)]), 1),
            np.cos(onward),
            np.cos(2 * np.angle(along[0] * along[1].conj())),
            later == 1,
            np.log1p(later),
        ]
        shape = (len(some), NEIGHBOURS)
        table = np.array(measures, np.float32).T.clip(-8, 8).reshape(*shape, -1)
        return table, (gap * big).reshape(shape), (my_ends * big).T.reshape(*shape, 2)


def _to_line(points: np.ndarray, line: np.ndarray) -> Floats:
    """(m, pairs): how far each of `points`, (m, pairs), is from its polyline in `line`, (samples, pairs)."""
    step, towards = line[1:] - line[:-1], points[:, None] - line[:-1]
    along = ((towards * step.conj()).real / (step.real**2 + step.imag**2 + 1e-20)).clip(0, 1)
    return np.asarray(np.abs(towards - along * step).min(axis=1))


def _nearest(points: Floats, to: Floats, k: int, dot: float) -> Ints:
    """(m, at most k): those of `points`, (n, axes), that are nearest to each of `to`, (m, axes), the nearest first."""
    # A tree cannot split copies of one point, and would then take quadratic time.
    points, k = points + dot * 1e-3 * (np.arange(len(points))[:, None] * 0.6180339887 % 1), min(k, len(points))
    if len(points) * len(to) < _TREE_FROM:
        squares = np.square(np.ascontiguousarray(points.T)[:, None] - to.T[:, :, None]).sum(axis=0)
        near = squares.argpartition(k - 1)[:, :k]
        return np.take_along_axis(near, np.take_along_axis(squares, near, axis=1).argsort(axis=1), axis=1)
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(to, k)[1])


def _gap(distance: Floats, size: Floats | float) -> Floats:
    return np.asarray(np.log(np.minimum(distance / size, 20) + _NEAR))
