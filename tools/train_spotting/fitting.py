"""Fitting the networks with torch, and handing their weights to the package."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from sketchsql.spotting import networks
from sketchsql.spotting.links import ROLES, ROUNDS, pass_messages, repeated

WIDTH = 32


class Perceptron(nn.Sequential):
    """Given `sample` rows, it standardizes its inputs by them."""

    def __init__(self, *widths, sample=None):
        layers = [part for a, b in pairwise(widths) for part in (nn.Linear(a, b), nn.ReLU())]
        super().__init__(*layers[:-1])
        self.scaling = None if sample is None else (sample.mean(0), sample.std(0) + 0.05)

    def standardized(self, rows):
        return (rows - self.scaling[0]) / self.scaling[1]

    def install(self, name):
        layers = [torch.vstack([part.weight.T, part.bias]).detach().clone() for part in list(self)[::2]]
        if self.scaling:
            layers[0][:-1] /= self.scaling[1][:, None]
            layers[0][-1] -= self.scaling[0] @ layers[0][:-1]
        networks.shipped()[name] = [layer.numpy() for layer in layers]


def descend(name, model, loss, batches, epochs, rate):
    """`batches()` gives one epoch's list."""
    steps = [batch for _ in range(epochs) for batch in batches()]
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=len(steps), pct_start=0.1)
    losses = []
    for batch in steps:
        optimizer.zero_grad()
        (value := loss(batch)).backward()
        optimizer.step()
        schedule.step()
        losses.append(value.item())
    print(f"{name}: {len(steps):,} steps, loss {np.mean(losses[-len(steps) // epochs :]):.4f}", flush=True)


def fit(name, examples, hidden, epochs, noise=0.05):
    """`examples` yields measures (n, measures), chances (n, outputs) and weights (n,)."""
    rows, targets, weights = (
        torch.tensor(np.concatenate(part), dtype=torch.float32) for part in zip(*examples, strict=True)
    )
    model = Perceptron(rows.shape[1], *hidden, targets.shape[1], sample=rows)
    rows, weights = model.standardized(rows), weights[:, None] / weights.mean()

    def loss(some):
        shaken = rows[some] + torch.as_tensor(noise, dtype=torch.float32) * torch.randn(len(some), rows.shape[1])
        return binary_cross_entropy_with_logits(model(shaken), targets[some], weights[some])

    descend(name, model, loss, lambda: torch.randperm(len(rows)).split(512), epochs, 0.006)
    model.install(name)


def fit_links(layouts, truths, epochs):
    """The graph network, on the strokes of a few pages at a time."""
    strokes = [torch.tensor(layout.stroke_measures) for layout in layouts]
    pairs = [torch.tensor(layout.pair_measures) for layout in layouts]
    parts = {
        "stroke": Perceptron(strokes[0].shape[1], 64, WIDTH, sample=torch.cat(strokes)),
        "pair": Perceptron(pairs[0].shape[2], WIDTH, WIDTH, sample=torch.cat(pairs[::8]).flatten(0, 1)),
        "link": Perceptron(WIDTH, 1),
        "role": Perceptron(WIDTH, WIDTH, len(ROLES)),
    }
    for n in range(ROUNDS + 1):
        parts |= {f"own{n}": Perceptron(WIDTH, WIDTH), f"other{n}": Perceptron(WIDTH, WIDTH)}
    for n in range(ROUNDS):
        parts |= {f"hear{n}": Perceptron(3 * WIDTH, 64, WIDTH), f"pass{n}": Perceptron(WIDTH, WIDTH)}
    pages = []
    for layout, (_, owner, roles, _), own, both in zip(layouts, truths, strokes, pairs, strict=True):
        same = (owner[layout.neighbours] == owner[:, None]) & (owner[:, None] >= 0)
        # A stroke of a large item counts for less, and so do links between letters, which are seldom sought.
        weight = np.where(owner < 0, 1, np.minimum(1, 6 / np.bincount(owner + 1)[owner + 1]))
        worth = np.where(roles[owner[layout.neighbours]] * roles[owner][:, None] == 0, 1, 0.3)
        targets = (same, roles[owner], weight, weight[:, None] * worth * ~repeated(layout.neighbours))
        inputs = (parts["stroke"].standardized(own), parts["pair"].standardized(both), torch.tensor(layout.neighbours))
        pages.append((*inputs, *(torch.tensor(target, dtype=torch.float32) for target in targets)))

    def loss(some):
        own, both, neighbours, same, roles, weight, worth = map(torch.cat, zip(*(pages[n] for n in some), strict=True))
        counts = torch.tensor([len(pages[n][0]) for n in some])
        neighbours = neighbours + (counts.cumsum(0) - counts).repeat_interleave(counts)[:, None]
        own = own + 0.1 * torch.randn_like(own)
        links, logits = pass_messages(torch, lambda name, rows: parts[name](rows), own, both, neighbours)
        named = (cross_entropy(logits, roles.long(), reduction="none") * weight).mean()
        return 4 * binary_cross_entropy_with_logits(links, same, worth) + named

    def batches():
        return [some.tolist() for some in torch.randperm(len(pages)).split(6)]

    descend("links", nn.ModuleDict(parts), loss, batches, epochs, 0.005)
    for name, part in parts.items():
        part.install(name)
