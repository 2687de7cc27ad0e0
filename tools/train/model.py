"""The network as it is trained, and its export to the form that sketchsql runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from sketchsql.shape import DIMENSIONS
from sketchsql.shape.maps import CHANNELS, SIDE

LAYERS = ((32, 4, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1))  # channels, window, stride


class Network(nn.Module):
    """Each kernel is kept as a matrix, (outputs, height * width * inputs), which is what Muon optimizes."""

    def __init__(self, layers: Sequence[tuple[int, int, int]] = LAYERS) -> None:
        super().__init__()
        self.layers, self.kernels, self.norms = layers, nn.ParameterList(), nn.ModuleList()
        inputs, side = CHANNELS, SIDE
        for outputs, window, stride in layers:
            self.kernels.append(nn.Linear(window * window * inputs, outputs).weight)
            self.norms.append(nn.BatchNorm2d(outputs))
            inputs, side = outputs, side // stride
        self.kernels.append(nn.Linear(side * side * inputs, DIMENSIONS).weight)
        self.norms.append(nn.BatchNorm1d(DIMENSIONS))

    def forward(self, maps: np.ndarray) -> torch.Tensor:
        """Unit vectors from orientation maps, (n, SIDE, SIDE, CHANNELS)."""
        pictures = torch.from_numpy(maps).permute(0, 3, 1, 2)
        for (outputs, window, stride), kernel, norm in zip(self.layers, self.kernels, self.norms, strict=False):
            kernel = kernel.view(outputs, window, window, -1).permute(0, 3, 1, 2)
            pictures = norm(nn.functional.conv2d(pictures, kernel, None, stride, 1)).relu_()
        vectors = self.norms[-1](nn.functional.linear(pictures.permute(0, 2, 3, 1).flatten(1), self.kernels[-1]))
        return nn.functional.normalize(vectors)

    @torch.no_grad()
    def export(self, path: Path) -> None:
        """Write the weights as float16, with each batch norm folded into the layer before it."""
        arrays = {"strides": np.array([stride for _, _, stride in self.layers] + [0])}
        shapes = [(window, window, -1, outputs) for outputs, window, _ in self.layers] + [(-1, DIMENSIONS)]
        for i, (kernel, norm, shape) in enumerate(zip(self.kernels, self.norms, shapes, strict=True)):
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            arrays[f"kernel{i}"] = (kernel.T * gain).reshape(shape).contiguous().half().numpy()
            arrays[f"bias{i}"] = (norm.bias - norm.running_mean * gain).numpy()
        np.savez(path, **arrays)
