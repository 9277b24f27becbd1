from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pywt
from pydantic import Field

from benchmark import Feature, Windows


@dataclass
class WaveletPacket(Feature):
    """The energy in each band of a wavelet packet decomposition, from the lowest band to the highest."""

    level: Annotated[int, Field(ge=1, le=10)] = 3
    wavelet: str = "db4"

    search_space = {"level": [3, 4, 5]}

    def compute(self, windows: Windows) -> dict[str, np.ndarray]:
        bands = windows.vibration[:, :, None]
        for _ in range(self.level):
            bands = np.stack(pywt.dwt(bands, self.wavelet), axis=3).reshape(*bands.shape[:2], 2 * bands.shape[2], -1)
        # Downsampling mirrors each upper half-band, so frequency order is the Gray code.
        rank = np.arange(2**self.level)
        return {"band_energy": np.square(bands).sum(axis=3)[:, :, rank ^ (rank >> 1)]}
