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
        self.series_, self.labels_ = self._series(windows), self.encode(y)
        self._index()
        return self

    def _index(self) -> None:
        band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": self.band(self.series_.shape[1])}
        self.model_ = KNeighborsTimeSeriesClassifier(self.k, metric="dtw", metric_params=band, n_jobs=thread_count())
        self.model_.fit(self.series_, self.labels_)

    def __getstate__(self) -> dict[str, Any]:
        """tslearn's fit only stores the series, so a saved model holds those and names no class of tslearn's."""
        return {name: value for name, value in vars(self).items() if name != "model_"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "series_" in state:
            self._index()

    def predict(self, windows: Windows) -> np.ndarray:
        return self.classes_[self.model_.predict(self._series(windows))]

    def _series(self, windows: Windows) -> np.ndarray:
        """tslearn's axes are (window, sample, channel)."""
        return as_windows(self, windows).vibration.transpose(0, 2, 1)
