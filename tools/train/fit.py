"""The training loop."""

import os
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn
from torch.nn.functional import cross_entropy, normalize
from torch.utils.data import DataLoader

from sketchsql.shape import DIMENSIONS
from tools.train.data import REAL, Data, Lesson
from tools.train.model import Network

SCALE = 11.0  # what cosines are multiplied by before the softmax
RATE, DECAY = 3e-3, 0.1  # Muon's
_WARM_UP = 50  # steps
_COOLING = 0.75  # the last share of the run, over which the rate falls evenly to 0


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalized (Jordan et al., 2024). PyTorch's own takes no convolution's kernel."""

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            matrix, gradient = (tensor.permute(0, 2, 3, 1).view(len(kernel), -1) for tensor in (kernel, kernel.grad))
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(matrix)).lerp_(gradient, 0.05)
            update = gradient.lerp(momentum, 0.95)
            update /= update.norm() + 1e-7
            for _ in range(5):  # Newton-Schulz; every kernel is wider than tall
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            matrix.mul_(1 - group["lr"] * group["decay"]).sub_(update, alpha=group["lr"] * 0.2 * matrix.shape[1] ** 0.5)


class Trainer:
    """A run of `steps` steps, which resumes exactly from a checkpoint.

    Real drawings are classified by their cosine to a learned centre for each class. A generated drawing, or one of
    art, must pick the other drawing of its class out of the whole batch, which holds its near misses.
    """

    def __init__(self, data: Data, steps: int) -> None:
        torch.manual_seed(data.seed)
        self.data, self.steps, self.done = data, steps, 0
        self.bfloat16 = any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))
        self.network, self.centres = Network(), nn.Embedding(data.classes, DIMENSIONS)
        nn.init.normal_(self.centres.weight, std=0.1)
        kernels, others = ([p for p in self.network.parameters() if (p.dim() > 1) == wide] for wide in (True, False))
        self.muon = Muon(kernels, {"lr": RATE, "decay": DECAY})
        self.adam = torch.optim.AdamW([self.centres.weight, *others], fused=True)

    def lessons(self) -> Iterator[Lesson]:
        """The batches that are left. A second core prepares them while this one learns."""
        left, workers = range(self.done, self.steps), min(os.process_cpu_count() - 1, 1)
        return iter(DataLoader(self.data, batch_size=None, sampler=left, num_workers=workers))

    def step(self, lesson: Lesson) -> float:
        """Learn from one batch, and return its loss."""
        pace = min((self.done + 1) / _WARM_UP, 1, (1 - self.done / self.steps) / _COOLING)
        self.muon.param_groups[0]["lr"], self.adam.param_groups[0]["lr"] = RATE * pace, 1e-2 * pace
        maps, classes = lesson
        with torch.autocast("cpu", enabled=self.bfloat16):
            vectors = self.network.train().vectors(maps)
            to_centres = (SCALE * vectors[-REAL:]) @ normalize(self.centres.weight).T
        pairs = torch.arange(len(vectors) - REAL)
        cosines = vectors[:-REAL] @ vectors.T - 9 * torch.eye(len(pairs), len(vectors))  # never the drawing itself
        loss = cross_entropy(SCALE * cosines, pairs ^ 1) + cross_entropy(to_centres.float(), classes)
        loss.backward()
        with torch.autocast("cpu", enabled=self.bfloat16):
            for optimizer in (self.muon, self.adam):
                optimizer.step()
                optimizer.zero_grad()
        self.done += 1
        return loss.item()

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        torch.save({"done": self.done} | {name: part.state_dict() for name, part in self._parts().items()}, partial)
        partial.replace(path)

    def resume(self, path: Path) -> None:
        state = torch.load(path)
        self.done = state["done"]
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"network": self.network, "centres": self.centres, "muon": self.muon, "adam": self.adam}
