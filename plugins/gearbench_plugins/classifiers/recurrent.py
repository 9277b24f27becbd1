from dataclasses import dataclass

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from benchmark import Network

_HEADS = 4


class _Frames(nn.Module):
    """From (batch, channel, sample) to (batch, frame, value): at most `most` frames of consecutive samples."""

    def __init__(self, shape: tuple[int, ...], most: int | None) -> None:
        super().__init__()
        self.size = -(-shape[1] // (most or shape[1]))
        self.count, self.values = shape[1] // self.size, shape[0] * self.size

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        return signals.unfold(2, self.size, self.size).transpose(1, 2).flatten(2)


class _MeanOfLstm(nn.LSTM):
    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return super().forward(frames)[0].mean(dim=1)


class PeriodicSparseAttention(nn.Module):
    """Each frame attends to those within `band` of it, and to those a multiple of `period` away."""

    def __init__(self, frames: int, width: int, band: int, period: int) -> None:
        super().__init__()
        apart = (torch.arange(frames)[:, None] - torch.arange(frames)).abs()
        self.register_buffer("allowed", (apart <= band) | (apart % period == 0))
        self.project, self.merge, self.norm = nn.Linear(width, 3 * width), nn.Linear(width, width), nn.LayerNorm(width)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        queries, keys, values = self.project(frames).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, self.allowed)
        return self.norm(frames + self.merge(attended.transpose(1, 2).flatten(2)))


@dataclass(kw_only=True)
class BiLstm(Network):
    """A bidirectional LSTM over at most `frames` frames (None: sample by sample), and a dense head on its mean."""

    hidden: PositiveInt = 64
    frames: PositiveInt | None = 128

    search_space = Network.search_space | {"hidden": [32, 64, 128]}

    def build(self, shape: tuple[int, ...], classes: int) -> nn.Module:
        frames = _Frames(shape, self.frames)
        lstm = _MeanOfLstm(frames.values, self.hidden, batch_first=True, bidirectional=True)
        return nn.Sequential(frames, lstm, nn.Linear(2 * self.hidden, 64), nn.ReLU(), nn.Linear(64, classes))


@dataclass(kw_only=True)
class PsalSlr(Network):
    """Periodic sparse attention, an LSTM and a softmax layer: our reconstruction from its paper's abstract."""

    hidden: PositiveInt = 128
    frames: PositiveInt = 128
    band: NonNegativeInt = 4
    period: PositiveInt = 8

    search_space = Network.search_space | {"band": [2, 4, 8], "period": [4, 8, 16]}

    def build(self, shape: tuple[int, ...], classes: int) -> nn.Module:
        frames, width = _Frames(shape, self.frames), 64
        return nn.Sequential(
            frames,
            nn.Linear(frames.values, width),
            nn.ReLU(),
            PeriodicSparseAttention(frames.count, width, self.band, self.period),
            _MeanOfLstm(width, self.hidden, batch_first=True),
            nn.Linear(self.hidden, classes),
        )
