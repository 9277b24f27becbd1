from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import validate_data

from benchmark import Range

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass
class Pearson(SelectorMixin, BaseEstimator):
    """Drops features of weak relevance, then the less relevant of each redundant pair.

    Relevance is the largest correlation with one class against the rest. The most relevant feature always stays.
    """

    min_relevance: Share = 0.1
    max_redundancy: Share = 0.9

    search_space = {"min_relevance": Range(0.0, 0.3), "max_redundancy": Range(0.8, 1.0)}

    def fit(self, X: np.ndarray, y: Any) -> Self:
        columns = _unit_columns(validate_data(self, X, dtype=np.float64))
        one_against_rest = _unit_columns(np.equal.outer(y, np.unique(y)).astype(np.float64))
        self.relevance_ = np.abs(columns.T @ one_against_rest).max(axis=1)
        waiting = np.argsort(-self.relevance_.round(12), kind="stable")
        waiting = waiting[: max(1, np.sum(self.relevance_ >= self.min_relevance))]
        self.support_ = np.zeros(columns.shape[1], dtype=bool)
        while len(waiting):
            kept, waiting = waiting[0], waiting[1:]
            self.support_[kept] = True
            waiting = waiting[np.minimum(np.abs(columns[:, kept] @ columns), 1)[waiting] <= self.max_redundancy]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X)[:, self.support_]

    def _get_support_mask(self) -> np.ndarray:
        return self.support_


def _unit_columns(matrix: np.ndarray) -> np.ndarray:
    """Centred and of length one, so that dot products are correlations. A constant column becomes zeros."""
    centred = matrix - matrix.mean(axis=0)
    return centred / np.where(np.ptp(matrix, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)
