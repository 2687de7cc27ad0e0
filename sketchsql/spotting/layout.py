"""How a page's strokes lie: which are neighbours, and the measures by which strokes and pairs are judged.

Every measure is a ratio of lengths close by, so none depends on where a symbol is or on how large it is drawn.
"""

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets
from sketchsql.ink import Batch

_SAMPLES = 12  # points that stand for a stroke
_SIMILAR = 7  # a stroke's neighbours by likeness of box
_TOUCHED = 8  # samples looked at around each end of a stroke
_DOT = 0.03  # of the median stroke's size: the size that a dot is taken to have
_NEAR = 0.02  # of a stroke's size: gaps below this are all alike
_BLOCK = 2048  # pairs or groups measured at once, which bounds the memory that a large page takes
_TREE_FROM = 100_000  # distances, as in a page of 65 strokes. Loading scipy's tree takes as long as 300 inserts


def in_blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]


def boxes(batch: Batch) -> tuple[Floats, Floats]:
    """The low and the high corner of each stroke's box, each (strokes, 2)."""
    xy, starts = batch.points.view(np.float64).reshape(-1, 2), offsets(batch.lengths)[:-1]
    return np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)


class Layout:
    """The strokes of a batch of one. Neighbours are the pairs `(large[i], small[i])`, a few for each stroke."""

    def __init__(self, page: Batch) -> None:
        arc, count = page.arc(), len(page.lengths)
        self.low, self.high = boxes(page)
        extent = (self.high - self.low).max(axis=1)
        self.dot = _DOT * float(np.median(extent)) + 1e-7
        self.size = extent + self.dot
        self.length = arc.length + self.dot
        self._samples = arc.at(np.arange(count)[:, None], np.linspace(0, 1, _SAMPLES))
        first, second, nearby = self._neighbours()
        swap = self.size[first] < self.size[second]
        self.large, self.small = np.where(swap, second, first), np.where(swap, first, second)
        # The share of strokes that lie beside the one drawn before. It says how far the order can be trusted.
        self.orderly = float((nearby[:-1] == np.arange(1, count)[:, None]).any(axis=1).mean())
        self.orderly -= min(1, _SIMILAR / (count - 1))  # that many would by chance
        self._own, self._other = np.append(self.large, self.small), np.append(self.small, self.large)
        self._reach = np.concatenate([self._end_gaps(some) for some in in_blocks(len(self._own))])
        low, high = self.low - self.dot / 2, self.high + self.dot / 2
        self._overlap = np.minimum(high[first], high[second]) - np.maximum(low[first], low[second])
        self._span = np.maximum(high[first], high[second]) - np.minimum(low[first], low[second])
        self._sides = high - low

    def _neighbours(self) -> tuple[Ints, Ints, Ints]:
        """Pairs with like boxes, with an end by the other's ink, or drawn in turn; and each stroke's likest boxes."""
        count = len(self.size)
        each = np.arange(count)[:, None]
        # A tree cannot split copies of one point, and would then take quadratic time.
        apart = self.dot * 1e-3 * (each * 0.6180339887 % 1)
        corners = np.hstack([self.low, self.high]) + apart
        similar = _nearest(corners, corners, min(count, _SIMILAR + 1))
        xy = (self._samples + apart).view(np.float64).reshape(count, _SAMPLES, 2)
        touched = _nearest(xy.reshape(-1, 2), xy[:, [0, -1]].reshape(-1, 2), _TOUCHED).reshape(count, -1) // _SAMPLES
        others = np.hstack([similar, touched, np.minimum(each + 1, count - 1)])
        pairs = np.unique((np.minimum(each, others) * count + np.maximum(each, others))[others != each])
        return pairs // count, pairs % count, similar

    def _end_gaps(self, some: slice) -> Floats:
        """(n, 2): how far each end of a stroke is from the other's ink. Each pair comes twice, once each way."""
        path, ends = self._samples[self._other[some], None], self._samples[self._own[some], :: _SAMPLES - 1, None]
        step, towards = path[..., 1:] - path[..., :-1], ends - path[..., :-1]
        along = ((towards * step.conj()).real / (step.real**2 + step.imag**2 + 1e-30)).clip(0, 1)
        return np.asarray(np.abs(towards - along * step).min(axis=2))

    def stroke_measures(self) -> Floats:
        """(strokes, measures): each one's own shape, and how it meets its neighbours."""
        own, other, size, count = self._own, self._other, self.size, len(self.size)
        steps = np.diff(self._samples, axis=1)
        run = np.abs(steps)
        total = run.sum(axis=1) + self.dot
        turns = np.angle(steps[:, 1:] * steps[:, :-1].conj())
        ratio = np.log(size[other] / size[own])
        shared = np.tile(self._overlap.clip(0).prod(axis=1), 2)
        area = self._sides.prod(axis=1)
        starts = offsets(np.bincount(own, minlength=count))[:-1]
        ends: list[list[Floats]] = []
        for end, gap in zip((0, -1), self._reach.T, strict=True):
            closest = np.lexsort((gap, own))[starts]
            tips = np.take(self._samples[other[closest]], [0, -1], axis=1) - np.take(self._samples, [end], axis=1)
            ends.append([_gap(gap[closest], size), ratio[closest], _gap(np.abs(tips).min(axis=1), size)])
        tighter = ends[0][0] < ends[1][0]
        by_stroke = own.argsort(kind="stable")
        most = np.array([shared / area[own], shared / area[other], shared / np.tile(self._span.prod(axis=1), 2)])
        return np.vstack(
            [
                np.log(size / self.dot),
                np.log(self.length / size),
                np.abs(self._samples[:, -1] - self._samples[:, 0]) / size,
                self._sides.min(axis=1) / size,
                (run * np.cos(4 * np.angle(steps))).sum(axis=1) / total,  # 1 if it is all level or upright
                np.log1p(np.abs(turns).sum(axis=1)),
                np.abs(turns).max(axis=1),
                np.log1p(np.abs(turns.sum(axis=1))),
                np.bincount(own, ratio) / np.bincount(own),
                np.maximum.reduceat(most[:, by_stroke], starts, axis=1),
                np.where(tighter, ends[0], ends[1]),
                np.where(tighter, ends[1], ends[0]),
            ]
        ).T

    def pair_measures(self, strokes: Floats, some: slice) -> Floats:
        """(n, measures) of some pairs. They end with the larger's and the smaller's row of `strokes`."""
        large, small, overlap, span = self.large[some], self.small[some], self._overlap[some], self._span[some]
        count = len(large)
        big, little = self.size[large], self.size[small]
        between = np.abs(self._samples[large][:, :, None] - self._samples[small][:, None, :])
        tips = np.sort(between[:, [0, 0, -1, -1], [0, -1, 0, -1]], axis=1)
        reach = np.sort(self._reach.reshape(2, -1, 2)[:, some], axis=2)
        inside = (overlap / self._sides[small]).clip(-3)
        later = np.abs(large - small)
        measures = [
            np.log(little / big),
            np.log(span.max(axis=1) / big),
            span.min(axis=1) / span.max(axis=1),
            inside.min(axis=1),
            inside.max(axis=1),
            (overlap.min(axis=1) / big).clip(-3),
            (overlap.max(axis=1) / big).clip(-3),
            _gap(between.min(axis=(1, 2)), big),
            _gap(between.min(axis=1).mean(axis=1), big),
            _gap(between.min(axis=2).mean(axis=1), big),
            *_gap(np.vstack([tips.T[:2], reach[0].T, reach[1].T]), big),
            later == 1,
            np.log(np.minimum(later, 16)),
            np.full(count, self.orderly),
            np.full(count, np.log(min(len(self.size), 32))),
        ]
        return np.hstack([np.array(measures).T, strokes[large], strokes[small]])


def _nearest(points: Floats, to: Floats, k: int) -> Ints:
    """(m, k): the k of `points`, (n, axes), that are nearest to each of `to`, (m, axes), in any order. k is over 1."""
    if len(points) * len(to) < _TREE_FROM:
        squares = np.square(np.ascontiguousarray(points.T)[:, None] - to.T[:, :, None]).sum(axis=0)
        return np.asarray(squares.argpartition(k - 1)[:, :k])
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query(to, k)[1])


def _gap(distance: Floats, size: Floats) -> Floats:
    return np.asarray(np.log(np.minimum(distance / size, 20) + _NEAR))
