from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from benchmark import Classifier, GearbenchError, NotApplicable, Windows, as_windows, parallel_map, progress_bar
from gearbench_plugins.classifiers.voting import majority

_LANES = 32  # training series that are warped side by side, in the processor's vector registers
_QUERIES_AT_ONCE = 8


@dataclass
class DtwSettings(Classifier):
    """`radius` is the Sakoe-Chiba band's, in samples; by default it is 5% of the window."""

    k: PositiveInt = 3
    radius: NonNegativeInt | None = None

    takes = "windows"
    needs = ("vibration",)
    search_space = {"k": [1, 3, 5, 9]}

    def band(self, length: int) -> int:
        return min(round(0.05 * length) if self.radius is None else self.radius, length - 1)


@dataclass
class DtwKnn(DtwSettings):
    """Majority vote of the k nearest training windows under multichannel dynamic time warping."""

    #: Refuses a training set against which one window would take more steps than this (about a second).
    max_steps: float = 1e10

    def fit(self, windows: Windows, y: Any) -> Self:
        series = as_windows(self, windows).vibration
        count, channels, length = series.shape
        if count * length * min(2 * self.band(length) + 1, length) > self.max_steps:
            raise NotApplicable(
                f"dtw_knn would need over {self.max_steps:.0e} steps to compare one window with {count} of {length} "
                "samples. Put shorten before it, or lower its radius, or raise its max_steps."
            )
        self.labels_ = self.encode(y)
        padded = np.resize(series, (-(-count // _LANES), _LANES, channels, length))
        self.series_ = np.ascontiguousarray(padded.transpose(0, 3, 2, 1))  # (bundle, sample, channel, lane)
        return self

    def distances(self, windows: Windows) -> np.ndarray:
        """(window, training window): the root of the least summed squared distance along a warping path."""
        queries = np.ascontiguousarray(as_windows(self, windows).vibration.transpose(0, 2, 1))
        if queries.shape[1:] != self.series_.shape[1:3]:
            raise GearbenchError(f"dtw_knn was fitted on {self.series_.shape[1:3]} samples and channels. Pass those.")
        band = self.band(queries.shape[1])
        bundles = parallel_map(lambda bundle: _warp(queries, bundle, band), list(self.series_))
        return np.sqrt(np.concatenate(bundles, axis=1)[:, : len(self.labels_)])

    def predict(self, windows: Windows) -> np.ndarray:
        answers = []
        with progress_bar("Warping", len(windows)) as advance:
            for at in range(0, len(windows), _QUERIES_AT_ONCE):
                answers.append(majority(self.distances(windows[at : at + _QUERIES_AT_ONCE]), self.labels_, self.k))
                advance(len(answers[-1]))
        return self.classes_[np.concatenate(answers)]


# Full fastmath turns each minimum into one vector instruction; the largest float stands in for infinity.
@numba.njit(cache=True, nogil=True, fastmath=True)
def _warp(queries: np.ndarray, bundle: np.ndarray, band: int) -> np.ndarray:
    length, channels = queries.shape[1:]
    blocked = np.float32(1e37)
    totals = np.empty((len(queries), _LANES), dtype=np.float32)
    costs = np.empty((length + 1, _LANES), dtype=np.float32)  # one row of the table; column j is costs[j + 1]
    diagonal, step = np.empty((2, _LANES), dtype=np.float32)
    for index in range(len(queries)):
        query = queries[index]
        costs[:] = blocked
        for i in range(length):
            first = max(0, i - band)
            for lane in range(_LANES):
                diagonal[lane] = costs[first, lane] if i else np.float32(0)
                costs[first, lane] = blocked
            for j in range(first, min(length, i + band + 1)):
                step[:] = 0
                for channel in range(channels):
                    value = query[i, channel]
                    for lane in range(_LANES):
                        step[lane] += (bundle[j, channel, lane] - value) ** 2
                for lane in range(_LANES):
                    above = costs[j + 1, lane]
                    costs[j + 1, lane] = step[lane] + min(above, diagonal[lane], costs[j, lane])
                    diagonal[lane] = above
        totals[index] = costs[length]
    return totals
