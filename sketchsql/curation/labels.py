"""Labels that a drawing's neighbours vote against."""

from typing import NamedTuple

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats, Ints
from sketchsql.curation.neighbours import neighbours

_VOTERS = 100  # the nearest drawings, which vote on each label
_FALL = 6  # a vote weighs distance to the power of minus this, so only ratios of distances count
_FLOOR = 0.1  # of the distance between unlike symbols: nearer than this, a vote weighs no more
_LIKELY = 10  # times its own label's votes that another must have, for a drawing to be listed
_FEWEST = 3  # drawings of a label, for it to be suggested, and for its own to be judged by the votes alone
_AS_NEAR = 1.3  # a rarer label is doubted if its drawing is this near to another label's as they are to their own


class Suspects(NamedTuple):
    rows: Ints  # the likeliest first
    like: Ints  # for each, the nearest row with the label that its neighbours suggest
    scores: Floats  # that label's share of the votes for it and for the row's own


def suspects(vectors: Floats, labels: Ints, copy_of: Ints) -> Suspects:
    """`vectors` is (n, dimensions), and `labels`, (n,), are numbered from 0.

    Rows with the same `copy_of` are one drawing: they do not vote for each other, and vote once for each label.
    A second vote is taken without those that lost the first.
    """
    _, first, copy = np.unique(copy_of * (labels.max(initial=0) + 1) + labels, return_index=True, return_inverse=True)
    labels, count = labels[first], len(first)
    near, distances = neighbours(vectors[first], _VOTERS)
    if near.shape[1] < _FEWEST:
        return Suspects(first[:0], first[:0], np.empty(0))
    distances = np.maximum(distances, _FLOOR * shape.THRESHOLD)
    weights = distances**-_FALL * (copy_of[first][near] != copy_of[first][:, None])
    theirs, each, sizes = labels[near], np.arange(count), np.bincount(labels)
    kin, trusted = theirs == labels[:, None], np.ones(count, bool)
    for _ in range(2):
        votes = weights * trusted[near]
        totals = _totals(theirs, votes) * (~kin & (sizes[theirs] >= _FEWEST) & (votes > 0))
        best = totals.argmax(axis=1)
        odds = totals[each, best] / ((votes * kin).sum(axis=1) + distances[:, -1] ** -_FALL)
        trusted = odds < _LIKELY / 2
    usual = np.where(kin, distances, np.inf).min(axis=1)
    fits = distances[each, best] < _AS_NEAR * usual[near[each, best]]
    listed = ((odds >= _LIKELY) & ((sizes[labels] >= _FEWEST) | fits))[copy].nonzero()[0]
    listed = listed[np.argsort(-odds[copy[listed]], kind="stable")]
    return Suspects(listed, first[near[each, best]][copy[listed]], (odds / (1 + odds))[copy[listed]])


def _totals(labels: Ints, votes: Floats) -> Floats:
    """(n, k): in each place, the sum of the row's votes for the label in that place."""
    order = labels.argsort(axis=1, kind="stable")
    ordered = np.take_along_axis(labels, order, axis=1)
    run = (np.diff(ordered, prepend=-1) != 0).cumsum() - 1
    totals = np.empty_like(votes)
    sums = np.bincount(run, np.take_along_axis(votes, order, axis=1).ravel())[run].reshape(votes.shape)
    np.put_along_axis(totals, order, sums, axis=1)
    return totals
