import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from benchmark import Classifier


@dataclass
class Chance(Classifier):
    """Guesses a class with the training set's frequencies."""

    random_state: int | None = None

    takes = "any"

    def fit(self, X: Any, y: Any) -> Self:
        self.thresholds_ = np.cumsum(np.bincount(self.encode(y)))[:-1] / len(y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each guess is seeded by its window, so that it is the same alone as in a batch."""
        seeds = [[self.random_state or 0, zlib.crc32(row.tobytes())] for row in np.asarray(X)]
        return self.classes_[
            np.searchsorted(self.thresholds_, [np.random.default_rng(seed).random() for seed in seeds])
        ]
