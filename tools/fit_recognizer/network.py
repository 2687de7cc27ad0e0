"""The judge as it is fitted, and its export to the form that sketchsql runs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from tools.fit_recognizer.questions import Question

_HIDDEN = 32
_BATCH = 256
_FAR = 1e4  # a logit's distance from any real one


class Padded(NamedTuple):
    """(questions, examples, …)"""

    measures: torch.Tensor
    context: torch.Tensor
    habit: torch.Tensor
    right: torch.Tensor
    present: torch.Tensor

    @classmethod
    def of(cls, questions: list[Question]) -> "Padded":
        rows = [(*q.evidence[2:], q.habit, q.right, np.ones_like(q.right)) for q in questions]
        columns = ([torch.tensor(array, dtype=torch.float32) for array in column] for column in zip(*rows, strict=True))
        return cls(*(nn.utils.rnn.pad_sequence(column, batch_first=True) for column in columns))


class Judge(nn.Module):
    def __init__(self, data: Padded) -> None:
        super().__init__()
        context = data.context[data.present > 0]
        self.mean, self.spread = context.mean(0), context.std(0)
        self.least, self.most = (torch.tensor(np.quantile(context, share, axis=0)).float() for share in (0.002, 0.998))
        self.typical = data.measures[data.right > 0].mean(0)
        self.first, self.second = nn.Linear(len(self.mean), _HIDDEN), nn.Linear(_HIDDEN, len(self.typical) + 2)

    def forward(self, data: Padded) -> torch.Tensor:
        """Each question's loss: minus the log of the probability given to the truth."""
        context = (data.context.clamp(self.least, self.most) - self.mean) / self.spread
        outputs = self.second(self.first(context + 0.2 * torch.randn_like(context) * self.training).relu())
        consulted = torch.rand(len(context), 1) < 0.6  # habit is asked only about close calls
        measures = torch.cat([data.measures - self.typical, (data.habit * consulted)[..., None]], dim=2)
        logits = outputs[..., 0] - (nn.functional.softplus(outputs[..., 1:]) * measures).sum(2)
        everything = nn.functional.softplus((logits - _FAR * (1 - data.present)).logsumexp(1))
        return everything - (logits - _FAR * (1 - data.right)).logsumexp(1) * data.right.amax(1)

    def fit(self, data: Padded, steps: int) -> None:
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, steps)
        for _ in range(steps):
            rows = torch.randint(len(data.right), (_BATCH,))
            self(Padded(*(column[rows] for column in data))).mean().backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        self.eval()

    @torch.no_grad()
    def export(self, path: Path) -> None:
        kernel = self.first.weight.T / self.spread[:, None]
        arrays = {"least": self.least, "most": self.most, "typical": self.typical}
        arrays |= {"kernel0": kernel, "bias0": self.first.bias - self.mean @ kernel}
        arrays |= {"kernel1": self.second.weight.T, "bias1": self.second.bias}
        np.savez(path, **{name: array.contiguous().numpy() for name, array in arrays.items()})
