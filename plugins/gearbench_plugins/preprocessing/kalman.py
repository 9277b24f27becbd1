from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat

from benchmark import Preprocessor, Range, Windows, kernel


@dataclass
class Kalman(Preprocessor):
    """Kalman filter of a scalar random walk on each channel, started at the first sample.

    `initial_variance` is that start's uncertainty; by default it is one measurement's.
    """

    process_noise: PositiveFloat = 0.1
    measurement_noise: PositiveFloat = 5.0
    initial_variance: PositiveFloat | None = None

    # Only the ratio of the two noises matters.
    search_space = {"measurement_noise": Range(0.01, 100.0, log=True)}

    def apply(self, windows: Windows) -> Windows:
        variance = float(self.initial_variance or self.measurement_noise)
        gains = _gains(variance, float(self.process_noise), float(self.measurement_noise), windows.shape[2])
        return windows.replace(_filter(windows.signals, gains))


@kernel
def _gains(variance: float, process_noise: float, measurement_noise: float, length: int) -> np.ndarray:
    """The gains do not depend on the signal, and soon settle."""
    gains = np.ones(length)
    for step in range(1, length):
        variance += process_noise
        gains[step] = variance / (variance + measurement_noise)
        variance *= 1 - gains[step]
        if gains[step] == gains[step - 1]:
            gains[step:] = gains[step]
            break
    return gains


@kernel
def _filter(signals: np.ndarray, gains: np.ndarray) -> np.ndarray:
    filtered = np.empty_like(signals)
    keeps = 1 - gains
    for window, channel in np.ndindex(signals.shape[:2]):
        measured, output = signals[window, channel], filtered[window, channel]
        estimate = 0.0
        for step in range(len(measured)):
            estimate = keeps[step] * estimate + gains[step] * measured[step]
            output[step] = estimate
    return filtered
