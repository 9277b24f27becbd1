from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.utils.validation import validate_data

from benchmark import Classifier, GearbenchError, Range, parallel_map, thread_count
from gearbench_plugins.classifiers import trees


@dataclass
class RandomForest(Classifier):
    """Breiman's random forest, with scikit-learn's parameters and defaults."""

    n_estimators: PositiveInt = 100
    max_depth: PositiveInt | None = None
    min_samples_leaf: PositiveInt = 1
    max_features: Literal["sqrt", "log2"] | PositiveInt | Annotated[float, Field(gt=0, le=1)] | None = "sqrt"
    random_state: int | None = None

    search_space = {"min_samples_leaf": Range(1, 20, log=True), "max_features": ["sqrt", 0.2, 0.6]}

    def fit(self, X: np.ndarray, y: Any) -> Self:
        X, positions = validate_data(self, X, dtype=np.float32), self.encode(y)
        columns, tried = np.ascontiguousarray(X.T), self._tried(X.shape[1])

        def tree(number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            random = np.random.default_rng([self.random_state or 0, number])
            draws = np.bincount(random.integers(len(X), size=len(X)), minlength=len(X)).astype(np.float64)
            limits = tried, self.min_samples_leaf, self.max_depth or len(X)
            return trees.grow(columns, positions, draws, *limits, int(random.integers(2**31)))

        batches = np.array_split(np.arange(self.n_estimators), thread_count())
        grown = [one for batch in parallel_map(lambda numbers: list(map(tree, numbers)), batches) for one in batch]
        self.roots_ = np.cumsum([0] + [len(nodes) for nodes, _, _ in grown[:-1]])
        self.nodes_, self.thresholds_, self.shares_ = map(np.concatenate, zip(*grown, strict=True))
        return self

    def _tried(self, features: int) -> int:
        if self.max_features in ("sqrt", "log2"):
            return max(1, int(np.sqrt(features) if self.max_features == "sqrt" else np.log2(features)))
        if isinstance(self.max_features, float):
            return max(1, int(self.max_features * features))
        return int(self.max_features or features)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, dtype=np.float32)
        if X.shape[1:] != (self.n_features_in_,):
            raise GearbenchError(f"random_forest was fitted on {self.n_features_in_} features, but got {X.shape[1:]}.")
        return trees.vote(X, self.roots_, self.nodes_, self.thresholds_, self.shares_)
