from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import softmax
from sklearn.utils.validation import validate_data

from benchmark import Classifier, Folds, GearbenchError, Range, inner_folds

_BETAS = 0.9, 0.999


@dataclass
class Slr(Classifier):
    """The first paper's "softmax logical regression": one ReLU layer, trained with AdamW on cross-entropy.

    It keeps the epoch with the best macro precision on the first inner fold, and trains on the other windows.
    """

    hidden: PositiveInt = 16
    learning_rate: PositiveFloat = 0.1
    epochs: PositiveInt = 200
    batch_size: PositiveInt = 128
    weight_decay: NonNegativeFloat = 0.01
    random_state: int | None = None

    search_space = {"hidden": Range(8, 256, log=True), "learning_rate": Range(1e-3, 0.2, log=True)}

    def fit(self, X: np.ndarray, y: Any, cv: Folds | None = None) -> Self:
        X, positions = validate_data(self, X, dtype=np.float64), self.encode(y)
        self.trained_on_, held = inner_folds(positions, cv, self.random_state)[0]
        random = np.random.default_rng(self.random_state or 0)
        classes = len(self.classes_)
        inputs, targets = _with_bias(X), np.eye(classes)[positions]
        # Each layer's last row is its bias. Kaiming for the first, Xavier for the second.
        layers = [
            random.normal(0, np.sqrt(2 / X.shape[1]), (X.shape[1] + 1, self.hidden)),
            random.normal(0, np.sqrt(2 / (self.hidden + classes)), (self.hidden + 1, classes)),
        ]
        layers[0][-1] = layers[1][-1] = 0
        moments = [np.zeros((2, *layer.shape)) for layer in layers]
        self.precision_, step = -1.0, 0
        for _ in range(self.epochs):
            order = random.permutation(self.trained_on_)
            for rows in np.array_split(order, -(-len(order) // self.batch_size)):
                step += 1
                for layer, gradient, moment in zip(
                    layers, gradients(layers, inputs[rows], targets[rows]), moments, strict=True
                ):
                    adamw_step(layer, gradient, moment, step, self.learning_rate, self.weight_decay)
            logits = _forward(layers, inputs[held])[1]
            precision = _macro_precision(positions[held], logits.argmax(axis=1), classes)
            if precision > self.precision_ and np.isfinite(logits).all():
                self.precision_, self.layers_ = precision, [layer.copy() for layer in layers]
        if self.precision_ < 0:
            raise GearbenchError("slr diverged. Lower its learning_rate, or standardize its input.")
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(_forward(self.layers_, _with_bias(np.asarray(X)))[1], axis=1)


def _with_bias(X: np.ndarray) -> np.ndarray:
    return np.concatenate([X, np.ones((len(X), 1))], axis=1)


def _forward(layers: list[np.ndarray], inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hidden = _with_bias(np.maximum(inputs @ layers[0], 0))
    return hidden, hidden @ layers[1]


def gradients(layers: list[np.ndarray], inputs: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """Of the mean cross-entropy, for each layer."""
    hidden, logits = _forward(layers, inputs)
    error = (softmax(logits, axis=1) - targets) / len(inputs)
    return [inputs.T @ ((error @ layers[1][:-1].T) * (hidden[:, :-1] > 0)), hidden.T @ error]


def adamw_step(
    layer: np.ndarray, gradient: np.ndarray, moment: np.ndarray, step: int, rate: float, decay: float
) -> None:
    """Updates `layer` and its two running moments in place."""
    moment[0] += (1 - _BETAS[0]) * (gradient - moment[0])
    moment[1] += (1 - _BETAS[1]) * (gradient * gradient - moment[1])
    layer *= 1 - rate * decay
    layer -= rate / (1 - _BETAS[0] ** step) * moment[0] / (np.sqrt(moment[1] / (1 - _BETAS[1] ** step)) + 1e-8)


def _macro_precision(truth: np.ndarray, answers: np.ndarray, classes: int) -> float:
    right = np.bincount(answers, truth == answers, classes)
    return float(np.mean(right / np.maximum(np.bincount(answers, minlength=classes), 1)))
