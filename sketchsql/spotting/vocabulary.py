"""How well groups of strokes match what was taught, by the standard of the taught examples themselves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats, Ints
from sketchsql.ink import Batch
from sketchsql.spotting.silhouettes import Silhouettes

_LOOKED_AT = 12  # examples nearest to each group
_NEAREST = 3  # of those of a label, whose distances are averaged
_COMPARED = 12  # of a label's examples, among which its spread is measured
_FLOOR = 0.1  # of the distance between unlike symbols: about that between two careful copies
_USUAL_SPREAD = 0.45  # of the same: the distance between two drawings of one symbol, where no label has two
_SILHOUETTE, _ASPECT = 0.4, 0.06  # the weights of their squared differences, beside that of the embeddings
_BLOCK = 2**22  # distances worked out at once


class Matches(NamedTuple):
    labels: Ints  # (groups,): the likest of each
    costs: Floats  # (groups,): how unlike it each is; about 1 for another symbol altogether
    measures: Floats  # (groups, measures)
    examples: Ints  # (groups,): the likest of each


class Vocabulary:
    """Taught examples: unit `vectors`, (examples, dimensions), and `labels`, (examples,), numbered from 0.

    `drawings` gives the ink of the examples with some ascending numbers. Each is asked for once, if it is needed.
    """

    def __init__(self, vectors: Floats, labels: Ints, drawings: Callable[[Ints], Batch]) -> None:
        self._vectors, self._labels, self._drawings, self._counts = vectors, labels, drawings, np.bincount(labels)
        self._order, self._starts = labels.argsort(kind="stable"), self._counts.cumsum() - self._counts
        means = np.add.reduceat(vectors[self._order], self._starts)
        self._means = means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
        self._silhouettes: dict[int, tuple[Floats, Floats]] = {}
        self._standards: dict[int, Floats] = {}

    def match(self, groups: Batch) -> Matches:
        vectors, outlines, each = shape.embed(groups), Silhouettes.of(groups), np.arange(len(groups))
        near = self._near(vectors)
        labels, theirs = self._labels[near], self._outlines(near)
        by_shape = _distances(np.einsum("gd,gkd->gk", vectors, self._vectors[near])) / shape.THRESHOLD
        by_mean = _distances(np.einsum("gd,gkd->gk", vectors, self._means[labels])) / shape.THRESHOLD
        by_outline = _distances(np.einsum("gd,gkd->gk", outlines.maps, theirs.maps))
        differences = outlines.proportions[:, None] - theirs.proportions
        costs = (by_shape**2 + by_mean**2) / 2 + _SILHOUETTE * by_outline**2 + _ASPECT * differences[..., 0] ** 2
        best = costs.argmin(axis=1)
        label, cost = labels[each, best], costs[each, best]
        kin = labels == label[:, None]
        few = kin & (kin.cumsum(axis=1) <= _NEAREST)
        distances = [np.where(kin, by, 9).min(axis=1) for by in (by_shape, by_outline, by_mean)]
        distances += [(by * few).sum(axis=1) / few.sum(axis=1).clip(1) for by in (by_shape, by_outline)]
        standards = np.array([self._standard(one) for one in label.tolist()]).T
        off = outlines.proportions.T - standards[:3]
        measures = [
            *np.log(np.array([*distances, np.sqrt(cost)]) + _FLOOR),
            cost,
            np.where(kin, 1, costs - cost[:, None]).min(axis=1).clip(0, 0.3),
            *off[1:],
            *np.abs(off),
            *np.where(kin[..., None], np.abs(differences), 9).min(axis=1).T,
            *standards[3:],
            np.full(len(label), np.log(min(len(self._counts), 64))),
        ]
        return Matches(label, cost, np.array(measures, np.float32).T, near[each, best])

    def screen(self, groups: Batch, examples: Ints) -> Floats:
        """(groups, 4): a quick measure of how far each, times 1, i, −1 and −i, is from the nearest of these."""
        return _distances((self._outlines(examples).turned() @ Silhouettes.of(groups).maps.T).max(axis=1).T)

    def _near(self, vectors: Floats) -> Ints:
        """(groups, at most _LOOKED_AT): the examples nearest to each, the nearest first."""
        step, count, found = max(1, _BLOCK // len(self._labels)), min(_LOOKED_AT, len(self._labels)), []
        for at in range(0, len(vectors), step):
            far = -vectors[at : at + step] @ self._vectors.T
            near = far.argpartition(count - 1, axis=1)[:, :count]
            found.append(np.take_along_axis(near, np.take_along_axis(far, near, axis=1).argsort(axis=1), axis=1))
        return np.vstack(found)

    def _outlines(self, examples: Ints) -> Silhouettes:
        """With the shape of `examples` as their first axes."""
        distinct, place = np.unique(examples, return_inverse=True)
        if new := [n for n in distinct.tolist() if n not in self._silhouettes]:
            found = Silhouettes.of(self._drawings(np.array(new)))
            self._silhouettes.update(zip(new, zip(*found, strict=True), strict=True))
        known = zip(*(self._silhouettes[n] for n in distinct.tolist()), strict=True)
        return Silhouettes(*map(np.array, known)).take(place)

    def _standard(self, label: int) -> Floats:
        """A label's mean proportions, their spreads, how far its examples are from their nearest kin, and how many."""
        if label not in self._standards:
            kin = self._order[self._starts[label] :][: min(self._counts[label], _COMPARED)]
            vectors, (maps, proportions) = self._vectors[kin], self._outlines(kin)
            apart = np.array([_distances(vectors @ vectors.T) / shape.THRESHOLD, _distances(maps @ maps.T)])
            others = apart[0] > _FLOOR / 4  # copies say nothing
            nearest = np.where(others, apart, np.inf).min(axis=2)
            spreads = np.nan_to_num(np.median(nearest, axis=1), posinf=_USUAL_SPREAD)
            count = others.sum(axis=1).max() + 1
            summary = [*proportions.mean(axis=0), *proportions.std(axis=0), *np.log(spreads + _FLOOR), 1 / count]
            self._standards[label] = np.array(summary)
        return self._standards[label]


def _distances(products: Floats) -> Floats:
    """Between unit vectors."""
    return np.asarray(np.sqrt(np.maximum(2 - 2 * products, 0)))
