from dataclasses import dataclass

from pydantic import PositiveInt
from scipy.signal import resample_poly

from benchmark import Preprocessor, Windows


@dataclass
class Shorten(Preprocessor):
    """Keeps the first `samples` of each window, after low-passing and keeping every `decimate`-th."""

    samples: PositiveInt = 1024
    decimate: PositiveInt = 1

    def apply(self, windows: Windows) -> Windows:
        used = self.samples * self.decimate
        signals = resample_poly(windows.signals[:, :, :used], 1, self.decimate, axis=2, padtype="mean")
        speed = windows.speed_profile[:, : used : self.decimate] if windows.has_speed else None
        return windows.replace(signals, speed, windows.sample_rate / self.decimate)
