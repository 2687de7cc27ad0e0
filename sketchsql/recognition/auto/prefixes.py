"""Unfinished drawings: a query is compared with how each example looked when it was as far along."""

import numpy as np

from sketchsql.arrays import Floats, offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.recognition.auto.examples import Examples, Looks, shortlist
from sketchsql.recognition.auto.traces import STEPS, unpack

SHARES = np.array([0.15, 0.27, 0.39, 0.51, 0.63, 0.75, 0.87, 1])  # of an example's ink
_SPACING = 1 / 40  # of a drawing's size, between the points at which it can be cut
_MOST_POINTS = 2048  # in a drawing, plus two a stroke
_OPENED = 48  # examples whose beginnings are embedded


def beginnings(batch: Batch) -> Batch:
    """Each drawing as it was at each of the SHARES."""
    arc, drawing = batch.arc(), owners(batch.counts)
    spacing = np.maximum(_SPACING, np.bincount(drawing, arc.length) / _MOST_POINTS)
    pieces = (arc.length / spacing[drawing]).astype(np.intp) + 1
    points, strokes = arc.resample(pieces), offsets(pieces + 1)
    bounds = strokes[offsets(batch.counts)]
    sizes = np.ceil(np.diff(bounds)[:, None] * SHARES).astype(np.intp).ravel()
    chosen = ranges(bounds[:-1].repeat(len(SHARES)), sizes)
    first = np.isin(chosen, strokes)
    lengths = np.diff(first.nonzero()[0], append=len(first))
    counts = np.add.reduceat(first, offsets(sizes)[:-1], dtype=np.intp)
    time = batch.time[offsets(batch.lengths)[:-1]].repeat(pieces + 1)
    return Batch.fitted(points[chosen], time[chosen], lengths, counts)


def likely(query: Looks, examples: Examples) -> Examples:
    """The examples that set out as the query does, or look like it already."""
    headings, steps = unpack(query.traces).headings[0], np.arange(STEPS)
    templates = np.zeros((STEPS, len(SHARES)), np.complex64)
    for column, share in enumerate(SHARES):
        step = (steps * share).astype(np.intp)
        np.add.at(templates[:, column], step, headings.conj() / STEPS)
    agreement = (unpack(examples.traces).headings @ templates).real.max(axis=1)
    nearness = agreement + examples.embeddings @ query.embeddings[0] / 2
    return shortlist(examples, nearness, _OPENED // 2, _OPENED)


def as_far_along(query: Looks, examples: Examples, stages: Looks) -> tuple[Examples, Floats]:
    """The examples, each at the stage that is most like the query, and how like it that is.

    `stages` are the looks of their `beginnings`.
    """
    asked, paths = unpack(query.traces), unpack(stages.traces)
    apart = np.abs(paths.places - asked.places) + np.abs(paths.headings - asked.headings)
    nearness = (stages.embeddings @ query.embeddings[0] - 0.3 * apart.mean(axis=1)).reshape(-1, len(SHARES))
    rows = nearness.argmax(axis=1) + len(SHARES) * np.arange(len(nearness))
    return examples._replace(embeddings=stages.embeddings[rows], traces=stages.traces[rows]), nearness.max(axis=1)
