"""Unfinished drawings: a query is compared with how each example looked when it was as far along."""

import numpy as np

from sketchsql.arrays import offsets, owners, ranges
from sketchsql.ink import Batch
from sketchsql.recognition.auto.evidence import gather
from sketchsql.recognition.auto.examples import Examples, Looks, shortlist
from sketchsql.recognition.auto.judge import Verdict
from sketchsql.recognition.auto.traces import STEPS, unpack

# Stages, as shares of an example's ink. The negative ones are the example drawn from its other end.
SHARES = np.array([0.15, 0.27, 0.39, 0.51, 0.63, 0.75, 0.87, 1, -0.3, -0.47, -0.64, -0.81])
_PRIOR = np.where(SHARES > 0, SHARES, -0.45 * SHARES)  # a later stage is likelier to be asked about
_SHARPNESS = 8  # a stage's likelihood is exp(this × its nearness)
_PATH = 0.3  # what a difference of pen path takes from a nearness, which is otherwise the cosine of the embeddings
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
    sizes = np.ceil(np.diff(bounds)[:, None] * np.abs(SHARES)).astype(np.intp).ravel()
    steps, backwards = ranges(np.zeros_like(sizes), sizes), np.tile(SHARES < 0, len(batch)).repeat(sizes)
    whose = owners(sizes) // len(SHARES)
    chosen = np.where(backwards, bounds[whose + 1] - 1 - steps, bounds[whose] + steps)
    first = np.isin(chosen + backwards, strokes)
    lengths = np.diff(first.nonzero()[0], append=len(first))
    counts = np.add.reduceat(first, offsets(sizes)[:-1], dtype=np.intp)
    time = batch.time[offsets(batch.lengths)[:-1]].repeat(pieces + 1)
    return Batch.fitted(points[chosen], time[chosen], lengths, counts)


def likely(query: Looks, examples: Examples) -> Examples:
    """The examples that set out as the query does, or look like it already."""
    headings, steps = unpack(query.traces).headings[0], np.arange(STEPS)
    templates = np.zeros((STEPS, len(SHARES)), np.complex64)
    where = (np.outer(steps + 0.5, SHARES) % STEPS).astype(np.intp)
    np.add.at(templates, (where, np.arange(len(SHARES))), np.outer(headings.conj() / STEPS, np.sign(SHARES)))
    agreement = (unpack(examples.traces).headings @ templates).real.max(axis=1)
    nearness = agreement + examples.embeddings @ query.embeddings[0] / 2
    return shortlist(examples, nearness, _OPENED // 2, _OPENED)


def scores(query: Looks, examples: Examples, stages: Looks) -> dict[str, float]:
    """The probability of each likely label. `stages` are the looks of the examples' `beginnings`.

    It is the mean of two opinions: the judge's, of each example at its best stage, and the plain likelihood of all
    stages. The second decides among the many symbols that begin alike, by how long each goes on looking so.
    """
    asked, paths = unpack(query.traces), unpack(stages.traces)
    apart = np.abs(paths.places - asked.places) + np.abs(paths.headings - asked.headings)
    nearness = (stages.embeddings @ query.embeddings[0] - _PATH * apart.mean(axis=1)).reshape(-1, len(SHARES))
    likelihoods = np.exp(_SHARPNESS * nearness.astype(float)) * _PRIOR
    totals, rows = likelihoods.sum(axis=1), likelihoods.argmax(axis=1) + len(SHARES) * np.arange(len(nearness))
    staged = examples._replace(ids=np.arange(len(rows)), embeddings=stages.embeddings[rows], traces=stages.traces[rows])
    chosen = shortlist(staged, totals)
    verdict = Verdict(evidence := gather(query, chosen))
    verdict.weigh((np.log(totals) - _SHARPNESS * nearness.max(axis=1))[chosen.ids])
    plain = np.array([totals[examples.labels == name].sum() for name in evidence.names])
    mean = (verdict.odds / verdict.odds.sum() + plain / totals.sum()) / 2
    return dict(zip(evidence.names, mean.tolist(), strict=True))
