"""Unfinished drawings: a query is compared with how examples looked when they were as far along.

An opening is an example drawn from one of its two ends. Its stages are its first parts, at each of the STAGES. Only
those at the SHARES are embedded: a stage between two is taken to lie between their vectors.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from sketchsql.recognition.auto.completion import SHARES
from tools.fit_recognizer.evidence import Evidence, measured
from tools.fit_recognizer.shortlist import ABSENT, OWN, Drawings, nearest_of_labels
from tools.fit_recognizer.trace import PATH_BYTES, PATH_NORM, STEPS

OPENINGS = 16  # that are embedded and compared
STAGES = torch.tensor([2.4, 3.2, 4, 5, 6, 7, 8, 9, 10, 11, 12]) / 12

_LABELS, _EACH = 20, 6  # the openings are chosen among so many of so many labels
_CROWDING = 0.17  # taken from an opening's promise for each better one of its label
_BACKWARDS = 0.25  # taken from that of an example drawn from its other end
_HEADING_NORM = 0.5  # about the length of the headings' part of a path
_POINTS = 16  # at which a stage's pen path is compared with the query's

_FLOORS = {"shape": 0.03, "places": 0.05, "headings": 0.05, "strokes": 0.5}


def _tables(shares: Tensor) -> Tensor:
    """What each step of a trace adds to the places, and the headings, of its stages: (2, STEPS, shares, _POINTS).

    At a negative share the trace is taken from its other end.
    """
    spacing = shares[:, None] * (STEPS / _POINTS)
    where = ((torch.arange(_POINTS) + 0.5) * spacing % STEPS - 0.5).clamp(0, STEPS - 1)
    parts = (1 - (where - torch.arange(STEPS)[:, None, None]).abs() / spacing.abs().clamp(min=1)).relu()
    parts = parts / parts.sum(0)
    return torch.stack([parts - parts.mean(2, keepdim=True), parts * spacing.sign()])


_WHOLE, _BOTH_WAYS = _tables(torch.ones(1)), _tables(torch.cat([STAGES, -STAGES]))
_STRETCHES = (_WHOLE[1, :, 0] @ _BOTH_WAYS[1].reshape(-1, _POINTS).T) * (
    STEPS / _POINTS / (_HEADING_NORM * PATH_NORM) ** 2
)
_BLENDS = torch.tensor(np.array([np.interp(STAGES, [*SHARES, 1], one) for one in np.eye(len(SHARES) + 1)])).float().T
_STAGE_FACTS = torch.stack([STAGES, STAGES == 1, 1 - (_BLENDS * _BLENDS).sum(1)]).repeat(1, OPENINGS)


class Openings(nn.Module):
    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor):
        """The openings that set out as the query does or look like it already: 2 × row, plus 1 if backwards.

        There are OPENINGS of them, best first, and -1 where the examples run out.
        """
        headings = slice(PATH_BYTES // 2, PATH_BYTES)
        templates = (trace[headings].float().reshape(2, STEPS) @ _STRETCHES).reshape(2 * STEPS, -1)
        agreement = linear(templates.T, traces[:, headings].float()).reshape(2, len(STAGES), -1).amax(1)
        looks = linear(vector[None], vectors) + OWN * own.float()
        promise = (agreement + looks - torch.tensor([[0], [_BACKWARDS]])).T
        nearest = nearest_of_labels(promise.flatten(), labels[:, None].expand(-1, 2).flatten(), _LABELS, _EACH)
        best = (nearest.nearness - _CROWDING * torch.arange(_EACH)).flatten().topk(OPENINGS)
        return torch.where(best.values > ABSENT, nearest.rows.flatten().gather(0, best.indices), -1)


def gather(query: Drawings, examples: Drawings, begun: Tensor, flags: Tensor) -> Evidence:
    """There is a slot for each stage of each opening. `examples` are the whole ones, with a row for each opening.

    `begun` is (OPENINGS, SHARES, dimensions). `flags`, (3, OPENINGS), mark the own, the backwards and the present.
    """
    own, backwards, present = flags.repeat_interleave(len(STAGES), 1).split(1)
    stages = normalize(_BLENDS @ torch.cat([begun, examples.vectors[:, None]], 1), dim=2)
    paths = (_stages(query.paths, _WHOLE) @ _stages(examples.paths, _BOTH_WAYS).mT).reshape(2, OPENINGS, 2, -1)
    places, headings = torch.lerp(paths[:, :, 0].flatten(1), paths[:, :, 1].flatten(1), backwards).split(1)
    more_strokes = query.facts[:, :1] - (examples.facts[:, :1] + STAGES.log()).relu()  # both are logs
    distances = {
        "shape": 1 - linear(query.vectors, stages.flatten(0, 1)),
        "places": 1 - places,
        "headings": 1 - headings,
        "strokes": more_strokes.abs().reshape(1, -1),
    }
    measures = measured(distances, _FLOORS)
    each = {
        "is the author's own": own,
        "is drawn from its other end": backwards,
        "how far along it is, whether it is whole, and how much its vector is a blend": _STAGE_FACTS,
        "whether the query has more strokes than the whole example": (
            (query.facts[:, :1] - examples.facts[:, :1].T).relu().repeat_interleave(len(STAGES), 1)
        ),
        "its headings' measure, so that a wholly different path is no worse than a rather different one": measures[2:3],
    }
    shared = {
        "the best of each measure": (measures - ABSENT * (1 - present)).amin(1, keepdim=True),
        "the query's strokes and length": query.facts.T[:2],
    }
    return Evidence(measures, torch.cat([*each.values()]), torch.cat([*shared.values()]), present, 0 * present)


def _stages(paths: Tensor, tables: Tensor) -> Tensor:
    """The places and the headings of each stage of each path, as unit vectors: (2, paths × stages, 2 × _POINTS)."""
    stages = paths.reshape(-1, 2, 2 * STEPS).transpose(0, 1).reshape(2, -1, STEPS) @ tables.flatten(2)
    stages = stages.reshape(2, -1, 2, tables.shape[2], _POINTS).transpose(2, 3).reshape(2, -1, 2 * _POINTS)
    return stages / (stages.norm(dim=2, keepdim=True) + 1 / PATH_NORM)
