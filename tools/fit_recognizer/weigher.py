"""The small network that says what each measure weighs, and its fitting.

Each example has two logits, both b − Σ wᵢ · measureᵢ, where b and every wᵢ depend on the evidence's facts. Those of
likeness add up to the odds that the drawing is of some taught label, and those of choice share out that probability.
Every weight is above 0, so that no two measures are fitted to cancel, as they would only in the made-up files.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tools.fit_recognizer.evidence import Evidence

KNOWN = 0.5  # the least probability that a drawing is of some taught label, for it to be named

_DROPOUT = 0.2
# A plain swipe in the other direction loses this from its logit of choice, and then this share of its probability.
_AGAINST, _WITHHELD = 4.0, 0.9
_SLIPS = 1e-3  # added to the truth's probability in the loss, so that a hopeless question does not sway the fit
_MOST_LOGIT = 30.0
_NOISE = 0.2  # standard deviations, added to each fact in fitting, since real files are not quite like made-up ones
_RARE = 0.002  # the share of each fact's values at either end, past which it is held constant
_FITS, _BATCH, _DECAY = 3, 192, 0.05
_NEVER = -1e4  # the logit of an empty slot


class Questions(NamedTuple):
    """Each field has a first dimension more than one question's."""

    evidence: Evidence
    right: Tensor  # (1, slots): 1 for the examples of the right label. There are none for a drawing of no taught label
    weight: Tensor  # what the question counts for

    def take(self, rows: Tensor) -> Questions:
        return Questions(Evidence(*(field[rows] for field in self.evidence)), self.right[rows], self.weight[rows])


class Facts(nn.Module):
    """A linear layer on facts, (…, facts, slots), that are held to the range which they had in fitting."""

    def __init__(self, seen: Tensor, outputs: int, noise: float = _NOISE) -> None:
        super().__init__()
        seen, self.noise = seen[:: len(seen) // 100_000 + 1], noise
        self.least, self.most = seen.quantile(torch.tensor([_RARE, 1 - _RARE]), 0)[..., None]
        self.mean, self.spread = seen.mean(0)[:, None], seen.std(0)[:, None] + 1e-3
        self.weights = nn.Linear(seen.shape[1], outputs).weight

    def forward(self, facts: Tensor) -> Tensor:
        facts = torch.minimum(torch.maximum(facts, self.least), self.most) - self.mean
        if self.training:
            facts = facts + self.noise * self.spread * torch.randn_like(facts[..., :1])
        return (self.weights / self.spread.T) @ facts


class Weigher(nn.Module):
    """Only the first `likeness` measures say whether a drawing is known. With none, every drawing is."""

    def __init__(self, questions: Questions, likeness: int, hidden: int) -> None:
        super().__init__()
        evidence, self.likeness = questions.evidence, likeness
        self.each = Facts(evidence.each.mT[evidence.present[:, 0] > 0], hidden)
        self.shared = Facts(evidence.shared[..., 0], hidden)
        self.typical = evidence.measures.mT[questions.right[:, 0] > 0].mean(0)[:, None]
        self.hidden_bias = nn.Parameter(torch.zeros(hidden, 1))
        self.choice, self.known = nn.Linear(hidden, 1 + len(self.typical)), nn.Linear(hidden, 1 + likeness)
        for layer in (self.choice, self.known):  # so that every fit starts from much the same weights
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.bias)

    def forward(self, evidence: Evidence) -> Tensor:
        """Each example's probability, (…, 1, slots)."""
        hidden = (self.each(evidence.each) + (self.shared(evidence.shared) + self.hidden_bias)).relu()
        if self.training:
            hidden = hidden * nn.functional.dropout(torch.ones_like(hidden[..., :1]), _DROPOUT)
        measures, empty = evidence.measures - self.typical, _NEVER * (1 - evidence.present)
        bias, weights = _outputs(self.choice, hidden)
        shares = (bias - (weights * measures).sum(-2, keepdim=True) + empty - _AGAINST * evidence.opposed).softmax(-1)
        if not self.likeness:
            return shares
        bias, weights = _outputs(self.known, hidden)
        logits = bias - (weights * measures[..., : self.likeness, :]).sum(-2, keepdim=True) + empty
        odds = logits.clamp(max=_MOST_LOGIT).exp().sum(-1, keepdim=True)
        return shares * (odds / (1 + odds)) * (1 - _WITHHELD * evidence.opposed)

    def loss(self, questions: Questions) -> Tensor:
        """The weighted mean of minus the log of the probability given to the truth."""
        chances, right = self(questions.evidence)[:, 0], questions.right[:, 0]
        truth = torch.where(right.any(1), (chances * right).sum(1), 1 - chances.sum(1))
        return (-(truth + _SLIPS).log() * questions.weight).sum() / questions.weight.sum()


def _outputs(layer: nn.Linear, hidden: Tensor) -> tuple[Tensor, Tensor]:
    """A logit's b, (…, 1, slots), and its weights."""
    bias, weights = (layer.weight @ hidden + layer.bias[:, None]).split([1, layer.out_features - 1], -2)
    return bias, _positive(weights)


def _positive(values: Tensor) -> Tensor:
    """Like log(1 + eˣ), above 0 and rising, at a fraction of the cost."""
    return (values + (values * values + 1).sqrt()) * 0.5


def fitted(questions: Questions, likeness: int, hidden: int, steps: int) -> Weigher:
    """The mean of several fits, as one wider network. A single fit turns too much on its random start."""

    def one() -> Weigher:
        weigher, count = Weigher(questions, likeness, hidden), len(questions.right)
        return optimized(weigher, lambda: weigher.loss(questions.take(torch.randint(count, (_BATCH,)))), steps, _DECAY)

    fits, mean = [one().state_dict() for _ in range(_FITS)], Weigher(questions, likeness, hidden * _FITS)
    for name, values in mean.state_dict().items():
        parts = [fit[name] for fit in fits]
        if name.startswith(("choice", "known")):
            values.copy_((torch.cat(parts, 1) if name.endswith("weight") else sum(parts)) / _FITS)
        else:
            values.copy_(torch.cat(parts))
    return mean.eval().requires_grad_(False)


def optimized[M: nn.Module](module: M, loss: Callable[[], Tensor], steps: int, decay: float) -> M:
    """`loss` is of a new batch at each call. Biases do not decay, so where facts tell little, weights stay constant."""
    biases, weights = ([p for name, p in module.named_parameters() if ("bias" in name) == kind] for kind in (1, 0))
    groups = [{"params": weights, "weight_decay": decay}, {"params": biases, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, steps)
    for _ in range(steps):
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return module.eval().requires_grad_(False)
