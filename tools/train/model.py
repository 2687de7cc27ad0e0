"""The network, from maps to a vector."""

from collections.abc import Sequence

import torch
from torch import nn

from sketchsql.shape import DIMENSIONS
from tools.train.maps import CHANNELS, SIDE

LAYERS = ((32, 4, 2), (96, 3, 2), (96, 3, 1), (160, 3, 2), (160, 3, 1))  # channels, window, stride


class Whole(nn.Conv2d):
    """A convolution as large as the picture. As a matrix product it trains four times as fast."""

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        rows, matrix = (tensor.permute(0, 2, 3, 1).flatten(1) for tensor in (pictures, self.weight))
        return nn.functional.linear(rows, matrix, self.bias)[:, :, None, None]


class Network(nn.Sequential):
    """Rectified convolutions, and a last one over the whole picture. It gives (n, DIMENSIONS, 1, 1), of any length."""

    def __init__(self, layers: Sequence[tuple[int, int, int]] = LAYERS) -> None:
        super().__init__()
        inputs, side = CHANNELS, SIDE
        for outputs, window, stride in layers:
            self.extend(
                [nn.Conv2d(inputs, outputs, window, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)]
            )
            inputs, side = outputs, side // stride
        self.extend([Whole(inputs, DIMENSIONS, side, bias=False), nn.BatchNorm2d(DIMENSIONS)])
        self.to(memory_format=torch.channels_last)

    def vectors(self, maps: torch.Tensor) -> torch.Tensor:
        """Unit vectors, float32 (n, DIMENSIONS), from maps, (n, CHANNELS, SIDE, SIDE)."""
        return nn.functional.normalize(self(maps.contiguous(memory_format=torch.channels_last)).flatten(1).float())
