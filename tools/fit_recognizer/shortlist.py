"""From all taught examples to the few that a query is compared with closely. Copies and near copies count once."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear

from tools.fit_recognizer.trace import FACT_SCALE, PATH_BYTES, PATH_NORM

LABELS = 8  # on a shortlist
NEAR = 12  # examples of each label that are looked at
EACH = 3  # of those, how many are compared with the query closely
SLOTS = LABELS * EACH

ABSENT = -9.0  # the nearness of an example or a label that does not exist; a real one's is about a cosine
OWN = 0.1  # added to the nearness of the author's own examples
_PATH = 0.1  # what the pen path's cosine adds to a nearness, in the choice among one label's examples
COPY_SHAPE, _COPY_PATH = 0.99, 0.985  # an example with both cosines to a nearer one above these is a copy of it


class Drawings(NamedTuple):
    """What is compared of some drawings. Each has one row, in the last but one dimension."""

    vectors: Tensor  # unit embeddings
    paths: Tensor  # the traces' places and headings, as unit vectors
    facts: Tensor

    @classmethod
    def of(cls, vectors: Tensor, traces: Tensor) -> Drawings:
        path, facts = traces.float().split([PATH_BYTES, traces.shape[-1] - PATH_BYTES], -1)
        return cls(vectors, path * (1 / PATH_NORM), facts * (1 / FACT_SCALE))


class Nearest(NamedTuple):
    labels: Tensor  # (count,)
    of_labels: Tensor  # (all labels + count,): the nearness of each label's nearest example
    rows: Tensor  # (count, each)
    nearness: Tensor  # (count, each): ABSENT where a label has no more examples


class Shortlist(NamedTuple):
    labels: Tensor  # (LABELS,)
    taught: Tensor  # (): how many labels there are
    near: Tensor  # (LABELS, NEAR, dimensions): the vectors of each label's nearest examples
    distinct: Tensor  # (LABELS, NEAR): 1 for those that exist and are no copy
    examples: Drawings  # (SLOTS, …): EACH of every label, label by label. An empty slot is all 0
    own: Tensor  # (1, SLOTS)
    present: Tensor  # (1, SLOTS): 0 in a slot that its label has no example for


def shortlist(query: Drawings, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor) -> Shortlist:
    """`vectors`, `traces`, `labels` and `own` have a row for every taught example."""
    own = own.float()
    nearest = nearest_of_labels(linear(query.vectors, vectors).squeeze(0) + OWN * own, labels, LABELS, NEAR)
    rows = nearest.rows.flatten()
    near = Drawings.of(vectors.index_select(0, rows), traces.index_select(0, rows))
    shapes, paths = near.vectors.reshape(LABELS, NEAR, -1), near.paths.reshape(LABELS, NEAR, -1)
    copies = (shapes @ shapes.mT > COPY_SHAPE) & (paths @ paths.mT > _COPY_PATH)
    distinct = (nearest.nearness > ABSENT).float() * (1 - (copies.float() * torch.ones(NEAR, NEAR).triu(1)).amax(1))

    along = linear(query.paths, near.paths).reshape(LABELS, NEAR)
    best = ((nearest.nearness - ABSENT + _PATH * along) * distinct).topk(EACH)
    slots = (best.indices + NEAR * torch.arange(LABELS)[:, None]).flatten()
    present = best.values.sign().reshape(SLOTS, 1)
    examples = Drawings(*(column.index_select(0, slots) * present for column in near))
    present = present.reshape(1, SLOTS)
    mine = own.gather(0, rows.gather(0, slots)) * present
    return Shortlist(
        nearest.labels, (nearest.of_labels > ABSENT).float().sum(), shapes, distinct, examples, mine, present
    )


def nearest_of_labels(nearness: Tensor, labels: Tensor, count: int, each: int) -> Nearest:
    """The `count` labels with the nearest examples, and `each` examples of them. Ties go to the lower number."""
    of_labels = torch.full((labels.max().item() + 1 + count,), ABSENT).scatter_reduce(0, labels, nearness, "amax")
    chosen = of_labels.topk(count)
    rows = (of_labels >= chosen.values[-1:]).gather(0, labels).nonzero().flatten()
    table = torch.where(labels.gather(0, rows) == chosen.indices[:, None], nearness.gather(0, rows), ABSENT)
    best = torch.cat([table, torch.full((count, each), ABSENT)], 1).topk(each)
    rows = torch.cat([rows, torch.zeros(each, dtype=torch.long)]).gather(0, best.indices.flatten())
    return Nearest(chosen.indices, of_labels, rows.reshape(count, each), best.values)
