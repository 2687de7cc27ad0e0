"""A first look, at three examples: the nearest, the next of its label, and the nearest of another label.

A small network foretells what the close comparison would make of the nearest example's label. Where it is sure that
the label would win clearly, that comparison is not run.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, linear

from sketchsql.recognition.auto import TRACE_BYTES
from tools.fit_recognizer.shortlist import ABSENT, COPY_SHAPE, OWN
from tools.fit_recognizer.trace import FACT_SCALE, PATH_BYTES, PATH_NORM
from tools.fit_recognizer.weigher import Facts, optimized

CLEAR, SURE = 0.75, 0.9  # a score that wins clearly, and the least probability that the label would get it

_FLOOR = 0.02  # added to 1 − cosine before its log is taken
_APART = 3.0  # more than any two nearnesses differ by
_HIDDEN, _STEPS, _BATCH = 24, 3000, 1024
_BYTES = torch.arange(TRACE_BYTES)
_PATH_AND_SWIPE = torch.stack([(_BYTES < PATH_BYTES) / PATH_NORM**2, (_BYTES >= TRACE_BYTES - 2) / FACT_SCALE**2])


class Glimpse(NamedTuple):
    label: Tensor  # (1,): the nearest example's
    facts: Tensor  # (facts, 1)
    allowed: Tensor  # (1,): false if the query and that example are plain swipes in opposite directions


def glimpse(vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor) -> Glimpse:
    shapes, own = linear(vector[None], vectors).squeeze(0), own.float()
    nearness = shapes + OWN * own
    nearest = nearness.argmax(0, keepdim=True)
    label = labels.gather(0, nearest)
    apart = (labels == label).float() * _APART
    rival = (shapes - apart).topk(1)  # if there is no other label, it is simply far
    to_nearest = linear(vectors.index_select(0, nearest), vectors).squeeze(0)
    sibling = torch.where(to_nearest > COPY_SHAPE, ABSENT, nearness + apart).topk(1)  # a copy is no second example
    has_sibling = (sibling.values > _APART / 2).float()
    pair = traces.index_select(0, torch.cat([nearest, rival.indices])).float()
    paths, swipe, _ = linear(_PATH_AND_SWIPE, pair * trace.float()).flatten().split([2, 1, 1])
    cosines = {
        "the nearest example's shape, favouring the author's own": shapes.gather(0, nearest),
        "the nearest shape of all": shapes.amax(0, keepdim=True),
        "the rival's shape": rival.values,
        "the paths of the nearest and the rival": paths,
        "how alike the nearest and its sibling are": to_nearest.gather(0, sibling.indices) * has_sibling,
    }
    taught = labels.float().amax(0, keepdim=True) + 1  # how many labels there are
    logs = torch.cat([1 + _FLOOR - torch.cat([*cosines.values()]), taught]).log()
    flags = {
        "the nearest has a sibling": has_sibling,
        "it is the author's own": own.gather(0, nearest),
        "any example is": own.amax(0, keepdim=True),
    }
    return Glimpse(label, torch.cat([logs, *flags.values()])[:, None], swipe >= 0)


class Forecast(nn.Module):
    """From a glimpse's facts, two logits, (…, 2, 1): that its label would win clearly, and of its score."""

    def __init__(self, facts: Tensor) -> None:
        super().__init__()
        self.facts, self.outputs = Facts(facts[..., 0], _HIDDEN, noise=0), nn.Linear(_HIDDEN, 2)
        self.hidden_bias = nn.Parameter(torch.zeros(_HIDDEN, 1))

    def forward(self, facts: Tensor) -> Tensor:
        return self.outputs.weight @ (self.facts(facts) + self.hidden_bias).relu() + self.outputs.bias[:, None]


def fitted(facts: Tensor, scores: Tensor) -> Forecast:
    """Both have a row for each question. `scores` are what the close comparison gave the glimpsed label."""
    forecast, truths = Forecast(facts), torch.stack([scores > CLEAR, scores], 1)[..., None]

    def loss() -> Tensor:
        rows = torch.randint(len(facts), (_BATCH,))
        return binary_cross_entropy_with_logits(forecast(facts[rows]), truths[rows])

    return optimized(forecast, loss, _STEPS, decay=0.01)
