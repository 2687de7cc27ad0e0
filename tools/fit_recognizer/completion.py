"""Unfinished drawings: a query is compared with how examples looked when they were as far along.

An opening is an example drawn from one of its two ends. Its stages are its first parts, at each of the SHARES.
"""

import torch
from torch import Tensor, nn

from sketchsql.recognition.auto.completion import SHARES
from tools.fit_recognizer.evidence import CHOICE, LIKENESS, Evidence, measured
from tools.fit_recognizer.matching import matches
from tools.fit_recognizer.shortlist import ABSENT, OWN, Drawings, nearest_of_labels
from tools.fit_recognizer.trace import PATH_BYTES, PATH_NORM, STEPS

OPENINGS = 36  # whose stages are embedded and compared

_LABELS, _EACH = 24, 6  # the openings are chosen among so many of so many labels
_CROWDING = 0.12  # taken from an opening's promise for each better one of its label
_BACKWARDS = 0.1  # taken from that of an example drawn from its other end
_SHAPE = 0.5  # what the cosine of the embeddings adds to it
_HEADING_NORM = 0.5  # about the length of the headings' part of a path
_PATH = 0.3  # what a stage's path cosine adds to its nearness, which is otherwise the cosine of the embeddings
_SHARPNESS = 8.0  # a stage's likelihood is its share × exp(this × its nearness)

_FLOORS = {"shape": 0.03, "path, in step": 0.04, "shape, at any stage": 0.03} | {
    name: (LIKENESS | CHOICE)[name]
    for name in ("path", "headings", "directed ink", "ink", "ink, worst part", "strokes", "length")
}


class Openings(nn.Module):
    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor):
        """The openings that set out as the query does or look like it already: 2 × row, plus 1 if backwards.

        There are OPENINGS of them, best first, and -1 where the examples run out.
        """
        headings = slice(PATH_BYTES // 2, PATH_BYTES)
        templates = (trace[headings].float().reshape(2, STEPS) @ _stretches()).reshape(2 * STEPS, -1)
        agreement = (traces[:, headings].float() @ templates).reshape(-1, 2, len(SHARES)).amax(2)
        looks = _SHAPE * (vectors @ vector[:, None]) + OWN * own.float()[:, None]
        promise = agreement + looks - torch.tensor([0, _BACKWARDS])
        nearest = nearest_of_labels(promise.flatten(), labels[:, None].expand(-1, 2).flatten(), _LABELS, _EACH)
        best = (nearest.nearness - _CROWDING * torch.arange(_EACH)).flatten().topk(OPENINGS)
        return torch.where(best.values > ABSENT, nearest.rows.flatten().gather(0, best.indices), -1)


def _stretches() -> Tensor:
    """(query's step, example's step × 2 × stages): which step of an example each step of the query would be."""
    shares = torch.tensor([*SHARES, *(-share for share in SHARES)])
    where = ((torch.arange(STEPS)[:, None] + 0.5) * shares % STEPS).long()
    table = (where[:, None] == torch.arange(STEPS)[:, None]) * shares.sign()
    return table.reshape(STEPS, -1) / (_HEADING_NORM * PATH_NORM) ** 2


def gather(query: Drawings, stages: Drawings, own: Tensor, backwards: Tensor, present: Tensor) -> Evidence:
    """`stages` has a row for each stage of each opening. The other three are (1, OPENINGS)."""
    shapes = (query.vectors @ stages.vectors.T).reshape(OPENINGS, -1)
    paths = (query.paths @ stages.paths.T).reshape(OPENINGS, -1)
    logits = _SHARPNESS * (shapes + _PATH * paths) + torch.tensor(SHARES).log()
    stage = logits.argmax(1)
    best = Drawings(*(column.index_select(0, stage + len(SHARES) * torch.arange(OPENINGS)) for column in stages))
    strokes, length, _ = (best.facts - query.facts).abs().T.split([1, 1, 3])
    distances = {
        "shape": 1 - query.vectors @ best.vectors.T,
        "path, in step": 1 - query.paths @ best.paths.T,
        "shape, at any stage": 1 - shapes.amax(1)[None],
        **matches(query.paths, best.paths),
        "strokes": strokes,
        "length": length,
    }
    # Among symbols that begin alike, the one that goes on looking so for longest is likeliest.
    measures = torch.cat([measured(distances, _FLOORS), logits.logsumexp(1)[None] / -_SHARPNESS])
    each = {
        "is the author's own": own,
        "is drawn from its other end": backwards,
        "how far along its best stage is": torch.tensor(SHARES).gather(0, stage)[None],
        "its shape and path measures": measures[:2],
    }
    shared = {
        "the best of each measure": (measures - ABSENT * (1 - present)).amin(1, keepdim=True),
        "the query's strokes and length": query.facts.T[:2],
    }
    return Evidence(measures, torch.cat([*each.values()]), torch.cat([*shared.values()]), present, 0 * present)
