"""How far a query is from each shortlisted example, and the facts that decide how much each such measure weighs.

Every feature has a name here. One of examples is a row of SLOTS numbers.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear

from tools.fit_recognizer.matching import matches
from tools.fit_recognizer.shortlist import ABSENT, EACH, LABELS, SLOTS, Drawings, Shortlist

Features = dict[str, Tensor]

# A measure is log(distance + floor). The floor is about the distance between two careful drawings of one symbol.
# These first ones say whether a drawing is like something taught. Direction and dashes change none of them.
LIKENESS = {
    "shape": 0.03,
    "shape, to the label's mean": 0.03,
    "shape, to all the label's examples": 0.05,
    "shape, by what parts the labels": 0.3,
    "path, either way": 0.1,
    "headings, either way": 0.05,
    "directed ink, either way": 0.08,
    "ink": 0.08,
    "ink, worst part": 0.02,
    "strokes": 0.5,
    "length": 0.2,
}
# These only choose among labels.
CHOICE = {"path": 0.1, "headings": 0.05, "directed ink": 0.08, "dashes": 0.3}

# Between two examples there are three gaps: in shape, in path and in dashes. Each is a measure too, less its usual
# value within a label, so that 0 can stand for "unknown".
_GAP_FLOORS = torch.tensor([0.03, 0.04, 0.3]).reshape(3, 1, 1)
_USUAL_GAPS = torch.tensor([-1.6, -1.0, -1.2]).reshape(3, 1, 1)

_RIDGE = 0.15
_SQUARINGS = 9  # 2⁹ terms of a series, whose slowest falls by _RIDGE / SLOTS in each
_VOTE = 0.1  # of cosine: an example that is this much farther has 1/e of the say
_FOCUS = 0.05  # the same, in an average over the likeliest examples
_TINY = 1e-6

_SAME_LABEL = torch.block_diag(*[torch.ones(EACH, EACH)] * LABELS)
_TO_SLOTS = torch.eye(LABELS).repeat_interleave(EACH, 1)  # (LABELS, SLOTS)


class Evidence(NamedTuple):
    measures: Tensor  # (measures, slots): less is more alike
    each: Tensor  # (facts, slots): about each example
    shared: Tensor  # (facts, 1): about the query and the whole shortlist
    present: Tensor  # (1, slots)
    opposed: Tensor  # (1, slots): 1 where the query and the example are plain swipes in opposite directions


def gather(query: Drawings, listed: Shortlist) -> Evidence:
    examples, present = listed.examples, listed.present
    cosines, between = linear(query.vectors, examples.vectors), linear(examples.vectors, examples.vectors)
    strokes, length, dashes, _ = (examples.facts - query.facts).abs().T.split([1, 1, 1, 2])
    to_labels = _to_labels(query, listed)
    distances = {
        "shape": 1 - cosines,
        "shape, to the label's mean": to_labels[0],
        "shape, to all the label's examples": to_labels[1],
        "shape, by what parts the labels": (1 - _regression(cosines, between, present) @ _SAME_LABEL).clamp(0.0, 1.2),
        **matches(query.paths, examples.paths),
        "strokes": strokes,
        "length": length,
        "dashes": dashes,
    }
    measures = measured(distances, LIKENESS | CHOICE)
    likeness, absent = measures[: len(LIKENESS)], (present - 1) * ABSENT

    gaps = _gaps(examples, between)
    own_sums, other_sums = _sibling_sums(gaps, listed.own, present)
    sums = torch.stack([own_sums, other_sums])
    rivals = (gaps * (between * (2 / _FOCUS) - 1e3 * _SAME_LABEL).softmax(1)).sum(2)
    each = {
        "whether it is the author's own": listed.own,
        "how many examples its label has": listed.distinct.sum(1)[None].log1p() @ _TO_SLOTS,
        "its gaps to its label's own and other examples, and their numbers": _means(sums),
        "its gaps to the nearest examples of other labels": rivals,
        "its path's measure, so that a wholly different path is no worse than a rather different one": measures[4:5],
    }
    likeliest = (cosines / _FOCUS - absent).softmax(1)
    shared = {
        "gaps within labels, among own and other examples, and their numbers": _means(sums.sum(2, keepdim=True)),
        "the best of each measure": (likeness + absent).amin(1, keepdim=True),
        "the likeliest examples' measures, and gaps to other labels": torch.cat([likeness, rivals]) @ likeliest.T,
        "whether any example is the author's own": listed.own.amax(1, keepdim=True),
        "how many labels are taught": listed.taught.log().reshape(1, 1),
        "the query's strokes and length": query.facts[:, :2].T,
    }
    opposed = (query.facts[:, 3:] @ examples.facts[:, 3:].T < 0).float()
    return Evidence(measures, torch.cat([*each.values()]), torch.cat([*shared.values()]), present, opposed)


def measured(distances: Features, floors: dict[str, float]) -> Tensor:
    """The measures that `floors` names, a row each."""
    return (torch.cat([distances[name] for name in floors]).relu() + torch.tensor([*floors.values()])[:, None]).log()


def _to_labels(query: Drawings, listed: Shortlist) -> tuple[Tensor, ...]:
    """The distance to the mean of each label's distinct near examples, and a soft minimum of those to each of them."""
    sums = (listed.distinct[:, None] @ listed.near).squeeze(1)
    to_mean = (query.vectors @ sums.T) / ((sums * sums).sum(1) + _TINY).sqrt()
    votes = ((listed.near @ (query.vectors.T / _VOTE)).squeeze(2).exp() * listed.distinct).sum(1)
    soft = ((votes + _TINY) / (listed.distinct.sum(1) + _TINY)).log()[None] * _VOTE
    return (1 - torch.cat([to_mean, soft]) @ _TO_SLOTS).split(1)


def _regression(cosines: Tensor, between: Tensor, present: Tensor) -> Tensor:
    """The examples' weights in kernel ridge regression, which discounts what several labels have in common.

    ONNX has no solver. With A = I − (K + ridge · I) / c, the weights are k (I + A + A² + …) / c, and each squaring of
    the matrix [[A, 0], [k / c, 1]] doubles the terms that are summed in its last row.
    """
    most = SLOTS + _RIDGE
    kernel = (2 * torch.cat([between, cosines]) - 2).exp() * present
    signs = torch.tensor([[-1 / most]] * SLOTS + [[1 / most]])
    diagonal = torch.tensor([1 - _RIDGE / most] * SLOTS + [1]).diag()
    series = torch.cat([kernel * signs, torch.zeros(SLOTS + 1, 1)], 1) + diagonal
    for _ in range(_SQUARINGS):
        series = series @ series
    return series[SLOTS:, :SLOTS]


def _gaps(examples: Drawings, between: Tensor) -> Tensor:
    """(3, SLOTS, SLOTS)"""
    dashes = examples.facts[:, 2:3]
    apart = torch.stack([1 - between, 1 - examples.paths @ examples.paths.T, (dashes - dashes.T).abs()])
    return (apart.relu() + _GAP_FLOORS).log() - _USUAL_GAPS


def _sibling_sums(gaps: Tensor, own: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """The sums of each example's gaps to the others of its label, and their number: (4, SLOTS).

    The first is over pairs that are both the author's own, and the second over all other pairs.
    """
    siblings = torch.cat([gaps, torch.ones(1, SLOTS, SLOTS)]) * (_SAME_LABEL - torch.eye(SLOTS))
    mine, every = ((siblings @ who.T).squeeze(2) * who for who in (own, present))
    return mine, every - mine


def _means(sums: Tensor) -> Tensor:
    """From two of `_sibling_sums`: means that are drawn towards 0 where few, and a count that levels off at 1."""
    return (sums / (sums[:, 3:] + 0.5)).flatten(0, 1)
