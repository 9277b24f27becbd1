from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import fft

from benchmark import Feature, OneOrMore, Windows
from gearbench_plugins.measures import amplitude_measures, spectral_measures

_TIME = ("peak", "crest_factor", "impulse_factor", "margin_factor", "kurtosis", "skewness")
_FREQUENCY = ("centroid", "mean_square_frequency", "frequency_variance")


@dataclass
class Micm(Feature):
    """The multi-source information correlation matrix: time, frequency and correlation features of all channels."""

    domains: OneOrMore[Literal["time", "frequency", "correlation"]] = ("time", "frequency", "correlation")

    needs = ()

    def compute(self, windows: Windows) -> dict[str, np.ndarray]:
        length = windows.shape[2]
        amplitude = amplitude_measures(windows.signals)
        features = {name: amplitude[name] for name in _TIME if "time" in self.domains}
        if set(self.domains) == {"time"}:
            return features

        # Padding to twice the length makes correlations linear, and its even bins are the unpadded spectrum.
        padded = np.zeros((*windows.shape[:2], 2 * length), dtype=np.float32)
        np.subtract(windows.signals, amplitude["mean"][:, :, None].astype(np.float32), out=padded[:, :, :length])
        spectrum = fft.rfft(padded)
        if "frequency" in self.domains:
            plain = spectrum[:, :, ::2].copy()
            plain[:, :, 0] = amplitude["mean"] * length
            spectral = spectral_measures(plain, length, windows.sample_rate)
            features |= {name: spectral[name] for name in _FREQUENCY}
        if "correlation" in self.domains:
            count = windows.shape[1]
            pairs = list(combinations(range(count), 2))
            first, second = np.array([(own, own) for own in range(count)] + pairs).T
            products = spectrum.conj()[:, first]
            products *= spectrum[:, second]
            correlations = fft.irfft(products, overwrite_x=True)
            features["autocorrelation_peak"] = correlations[:, :count, 1:length].max(axis=2)
            for (one, other), peak in zip(pairs, correlations[:, count:].max(axis=2).T, strict=True):
                features[f"cross_correlation_peak_{windows.channels[one]}_{windows.channels[other]}"] = peak
        return features
