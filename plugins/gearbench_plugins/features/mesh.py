from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt
from scipy import fft

from benchmark import Feature, Windows
from gearbench_plugins.measures import envelope


@dataclass
class Mesh(Feature):
    """The envelope spectrum's amplitudes, summed over the bins nearest to the mesh frequency's first harmonics."""

    harmonics: PositiveInt = 3

    needs = ("vibration", "speed", "mesh_orders")

    def compute(self, windows: Windows) -> dict[str, np.ndarray]:
        length = windows.shape[2]
        mesh_bin = windows.mesh_orders[0] * windows.mean_speed * length / windows.sample_rate
        bins = np.rint(mesh_bin[:, None, None] * np.arange(1, self.harmonics + 1)).astype(np.int64)
        resolved = (bins > 0) & (bins <= length // 2)
        lines = np.take_along_axis(fft.rfft(envelope(windows.vibration)), bins * resolved, axis=2)
        return {"mesh_amplitude": (np.abs(lines) * resolved).sum(axis=2) * (2 / length)}
