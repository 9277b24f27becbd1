from dataclasses import dataclass

from pydantic import PositiveInt
from torch import nn

from benchmark import Network


def _convolution(inputs: int, outputs: int, width: int, stride: int = 1) -> list[nn.Module]:
    return [
        nn.Conv1d(inputs, outputs, width, stride, padding=width // 2, bias=False),
        nn.BatchNorm1d(outputs),
        nn.ReLU(),
    ]


@dataclass(kw_only=True)
class Cnn1d(Network):
    """Two convolutions, each followed by pooling, and a dense head. The second pooling averages over all of time."""

    filters: PositiveInt = 32
    width: PositiveInt = 64
    stride: PositiveInt = 8

    search_space = Network.search_space | {"filters": [16, 32, 64], "width": [32, 64, 128]}

    def build(self, shape: tuple[int, ...], classes: int) -> nn.Module:
        return nn.Sequential(
            *_convolution(shape[0], self.filters, self.width, self.stride),
            nn.MaxPool1d(4, ceil_mode=True),
            *_convolution(self.filters, 2 * self.filters, 5),
            nn.AdaptiveAvgPool1d(1),
            nn.Flatten(),
            nn.Linear(2 * self.filters, 64),
            nn.ReLU(),
            nn.Linear(64, classes),
        )


@dataclass(kw_only=True)
class Wdcnn(Network):
    """A first convolution 64 samples wide, then four of 3, each with batch normalisation and pooling."""

    def build(self, shape: tuple[int, ...], classes: int) -> nn.Module:
        layers: list[nn.Module] = []
        length = shape[1] // 16 + 1
        for block in [(shape[0], 16, 64, 16), (16, 32, 3), (32, 64, 3), (64, 64, 3), (64, 64, 3)]:
            layers += [*_convolution(*block), nn.MaxPool1d(2, ceil_mode=True)]
            length = -(-length // 2)
        head = nn.Flatten(), nn.Linear(64 * length, 100), nn.BatchNorm1d(100), nn.ReLU(), nn.Linear(100, classes)
        return nn.Sequential(*layers, *head)
