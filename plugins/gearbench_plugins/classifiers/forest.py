from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import validate_data

from benchmark import Classifier, GearbenchError, Range, kernel, parallel_map


@dataclass
class RandomForest(Classifier):
    """scikit-learn's random forest, tree for tree, with all trees in flat arrays so that one window is quick."""

    n_estimators: PositiveInt = 100
    max_depth: PositiveInt | None = None
    min_samples_leaf: PositiveInt = 1
    max_features: Literal["sqrt", "log2"] | PositiveInt | Annotated[float, Field(gt=0, le=1)] | None = "sqrt"
    random_state: int | None = None

    search_space = {"min_samples_leaf": Range(1, 20, log=True), "max_features": ["sqrt", 0.2, 0.6]}

    def fit(self, X: np.ndarray, y: Any) -> Self:
        X, positions = validate_data(self, X, dtype=np.float32), self.encode(y)
        seeds = np.random.RandomState(self.random_state or 0).randint(np.iinfo(np.int32).max, size=self.n_estimators)
        settings = {name: getattr(self, name) for name in ("max_depth", "min_samples_leaf", "max_features")}

        def grow(seed: int) -> Any:
            draws = np.bincount(np.random.RandomState(seed).randint(0, len(X), len(X)), minlength=len(X))
            tree = DecisionTreeClassifier(**settings, random_state=seed)
            with config_context(skip_parameter_validation=True):
                return tree.fit(X, positions, sample_weight=draws.astype(np.float64), check_input=False).tree_

        trees = parallel_map(grow, seeds.tolist()) if X.size > 20_000 else [grow(seed) for seed in seeds.tolist()]
        self.roots_ = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        self.nodes_ = np.concatenate([np.c_[tree.feature, tree.children_left, tree.children_right] for tree in trees])
        self.thresholds_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.concatenate([tree.value[:, 0] for tree in trees])
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, dtype=np.float32)
        if X.shape[1:] != (self.n_features_in_,):
            raise GearbenchError(f"random_forest was fitted on {self.n_features_in_} features, but got {X.shape[1:]}.")
        return _vote(X, self.roots_, self.nodes_, self.thresholds_, self.shares_)


@kernel
def _vote(
    X: np.ndarray, roots: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """`nodes` holds (feature, left child, right child), with children counted from their tree's root."""
    votes = np.zeros((len(X), shares.shape[1]))
    for root in roots:
        for row in range(len(X)):
            node = root
            while nodes[node, 1] >= 0:
                node = root + nodes[node, 1 if X[row, nodes[node, 0]] <= thresholds[node] else 2]
            for label in range(shares.shape[1]):
                votes[row, label] += shares[node, label]
    return votes / len(roots)
