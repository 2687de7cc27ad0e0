"""Where some pieces of a page are in its ink, as a user is told."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import offsets, ranges
from sketchsql.ink import Batch, Ink
from sketchsql.spotting.pieces import cut

_MUCH = 0.25  # of a symbol: a traced stroke with so much of it is one of its strokes, though it runs on elsewhere


class Whereabouts(NamedTuple):
    strokes: list[int]
    box: tuple[float, float, float, float]  # x0, y0, x1, y1, exactly as drawn
    spans: list[tuple[int, int, int]]  # a stroke, and the first and last of its points that belong


class Locator:
    """Ask it for one page's symbols, the best first. A stroke is listed once, even if it runs through two."""

    def __init__(self, ink: Ink) -> None:
        self.ink, self.pieces, self._starts = ink, cut(Batch.of([ink])), offsets(ink.lengths)
        self._listed = set[int]()
        self.count = len(self.pieces.stroke)

    def locate(self, chosen: Iterable[int]) -> Whereabouts:
        """`chosen` are ascending numbers of pieces."""
        stroke, first, last = (column[list(chosen)] for column in self.pieces[1:4])
        begins = np.append(True, (stroke[1:] != stroke[:-1]) | (first[1:] != last[:-1]))
        stroke, first, last = stroke[begins], first[begins], last[np.roll(begins, -1)]
        points = ranges(self._starts[stroke] + first, last - first + 1)
        xy = self.ink.channels[:2, points]
        (x0, y0), (x1, y1) = xy.min(axis=1).tolist(), xy.max(axis=1).tolist()
        touched, place = np.unique(stroke, return_inverse=True)
        held = np.bincount(place, last - first + 1)
        much = (2 * held > self.ink.lengths[touched]) | (held >= min(_MUCH * len(points), held.max()))
        strokes = [number for number in touched[much].tolist() if number not in self._listed]
        self._listed.update(strokes)
        return Whereabouts(
            strokes, (x0, y0, x1, y1), list(zip(stroke.tolist(), first.tolist(), last.tolist(), strict=True))
        )
