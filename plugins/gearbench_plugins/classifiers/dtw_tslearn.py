from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from tslearn.neighbors import KNeighborsTimeSeriesClassifier

from benchmark import Windows, as_windows, thread_count
from gearbench_plugins.classifiers.dtw import DtwSettings


@dataclass
class TslearnDtwKnn(DtwSettings):
    """The same vote on tslearn's own classifier, as a reference for dtw_knn."""

    def fit(self, windows: Windows, y: Any) -> Self:
        band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": self.band(windows.shape[2])}
        self.model_ = KNeighborsTimeSeriesClassifier(self.k, metric="dtw", metric_params=band, n_jobs=thread_count())
        self.model_.fit(self._series(windows), self.encode(y))
        return self

    def predict(self, windows: Windows) -> np.ndarray:
        return self.classes_[self.model_.predict(self._series(windows))]

    def _series(self, windows: Windows) -> np.ndarray:
        """tslearn's axes are (window, sample, channel)."""
        return as_windows(self, windows).vibration.transpose(0, 2, 1)
