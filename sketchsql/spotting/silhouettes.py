"""How a drawing fills its own box. The embedding forgives a wire or a second symbol that is attached; this does not."""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.ink import Batch
from sketchsql.spotting.layout import boxes

_FINE, _COARSE = 16, 6  # pixels along a side, before and after blurring
_ORIENTATIONS = 4
_THINNEST = 0.2  # of the longer side: a line's wobble is not stretched into a shape
_MOST_STEPS = 200  # along one stroke
_BLUR = np.exp(-0.5 * ((np.linspace(0, 1, _COARSE)[:, None] - np.linspace(0, 1, _FINE)) / 0.11) ** 2).astype(np.float32)


class Silhouettes(NamedTuple):
    maps: Floats  # (drawings, cells), of length 1: blurred ink by orientation, with the box stretched to a square
    proportions: Floats  # (drawings, 3): logs of the width over the height, the length of ink, and the strokes

    @classmethod
    def of(cls, batch: Batch) -> Silhouettes:
        arc, count = batch.arc(), len(batch)
        sides = 2 * np.maximum.reduceat(boxes(batch)[1], offsets(batch.counts)[:-1])  # a drawing is centred on 0
        steps = np.minimum(arc.length * 1.5 * _FINE, _MOST_STEPS).astype(np.intp) + 1
        drawing = owners(batch.counts).repeat(steps + 1)
        xy = arc.resample(steps).view(np.float64).reshape(-1, 2) / np.maximum(sides, _THINNEST)[drawing]
        moves = np.diff(xy.view(complex)[:, 0])
        length = np.abs(moves) + 1e-3  # so that a dot is there
        length[offsets(steps + 1)[1:-1] - 1] = 0  # the pen is up
        x, y = np.rint(((xy[1:] + xy[:-1]).T / 2 + 0.5) * (_FINE - 1)).astype(np.intp).clip(0, _FINE - 1)
        below, share = np.divmod(np.angle(moves) * (_ORIENTATIONS / np.pi), 1)
        planes = drawing[1:] * _ORIENTATIONS + (below.astype(np.intp) + np.array([[0], [1]])) % _ORIENTATIONS
        cells, weights = (planes * _FINE + y) * _FINE + x, length * [1 - share, share]
        fine = np.bincount(cells.ravel(), weights.ravel(), count * _ORIENTATIONS * _FINE**2).astype(np.float32)
        maps = (fine.reshape(-1, _FINE**2) @ np.kron(_BLUR, _BLUR).T).reshape(count, -1)
        width, height = sides.T + _THINNEST / 2
        total = np.bincount(owners(batch.counts), arc.length) + _THINNEST
        proportions = np.log([width / height, total / (width + height), batch.counts]).T
        return cls(np.sqrt(maps / maps.sum(axis=1, keepdims=True)), proportions.astype(np.float32))

    def turned(self) -> Floats:
        """(4, drawings, cells): `maps` as they are when the drawings are divided by 1, i, −1 and −i."""
        maps = self.maps.reshape(-1, _ORIENTATIONS, _COARSE, _COARSE)
        turns = [np.roll(np.rot90(maps, n, (2, 3)), n * _ORIENTATIONS // 2, axis=1) for n in range(4)]
        return np.reshape(turns, (4, *self.maps.shape))

    def take(self, rows: Ints) -> Silhouettes:
        return Silhouettes(self.maps[rows], self.proportions[rows])
