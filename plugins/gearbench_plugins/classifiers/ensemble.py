from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import clone

from benchmark import Classifier, Conditions, Folds, GearbenchError, fit_stage, folds_within, inner_folds


@dataclass
class Ensemble(Classifier):
    """Soft voting, with each member weighted by its accuracy on the inner folds over the sum of those accuracies.

    `members` names classifiers or whole methods, and the core builds them into (name, estimator) pairs.
    """

    members: Sequence[tuple[str, Any]] = ()
    weighting: Literal["accuracy", "equal"] = "accuracy"
    random_state: int | None = None

    takes = "any"
    default_members = ("svm", "knn", "random_forest", "naive_bayes")

    def fit(self, X: Any, y: Any, cv: Folds | None = None, conditions: Conditions | None = None) -> Self:
        if not self.members:
            raise GearbenchError("The ensemble has no members. Set params.ensemble.members=[svm,knn].")
        y = np.asarray(y)
        self.encode(y)
        folds = inner_folds(y, cv, self.random_state)
        right = np.zeros(len(self.members))
        for train, held in folds if self.weighting == "accuracy" else ():
            known = conditions and {name: values[train] for name, values in conditions.items()}
            fitted = self._fit_members(X[train], y[train], folds_within(folds, train, y), known)
            right += [np.sum(member.predict(X[held]) == y[held]) for member in fitted]
        self.weights_ = right / right.sum() if right.any() else np.full(len(right), 1 / len(right))
        self.members_ = self._fit_members(X, y, folds, conditions)
        return self

    def _fit_members(self, X: Any, y: np.ndarray, cv: Folds | None, conditions: Conditions | None) -> list[Any]:
        return [fit_stage(clone(member), X, y, cv, conditions) for _, member in self.members]

    def predict_proba(self, X: Any) -> np.ndarray:
        votes = [
            member.predict_proba(X) if hasattr(member, "predict_proba") else member.predict(X)[:, None] == self.classes_
            for member in self.members_
        ]
        return np.tensordot(self.weights_, np.array(votes, dtype=np.float64), axes=1)
