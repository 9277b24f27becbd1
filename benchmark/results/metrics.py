"""Scores from pooled predictions. An outlier is wrong, but never a class in an average."""

from dataclasses import dataclass

import numpy as np

from benchmark.results.record import Predictions


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    balanced_accuracy: float
    outlier_rate: float
    recording_accuracy: float


def confusion(predictions: Predictions, classes: int) -> np.ndarray:
    """Counts of (true class, answer). The last column holds the outliers."""
    counts = np.zeros((classes, classes + 1), dtype=np.int64)
    np.add.at(counts, (predictions.truth, predictions.predicted), 1)
    return counts


def verdicts(predictions: Predictions, classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each tested recording's position, true class, commonest answer, and that answer's share of its windows.

    A tie is no verdict, and is given as -1 like an outlier.
    """
    pairs, owner = np.unique([predictions.recording, predictions.truth], axis=1, return_inverse=True)
    votes = np.zeros((pairs.shape[1], classes + 1))
    np.add.at(votes, (owner, predictions.predicted), 1)
    most = votes.max(axis=1)
    undecided = ((votes == most[:, None]).sum(axis=1) > 1) | (votes.argmax(axis=1) == classes)
    return pairs[0], pairs[1], np.where(undecided, -1, votes.argmax(axis=1)), most / votes.sum(axis=1)


def score(predictions: Predictions, classes: int) -> Scores:
    """Macro averages run over the classes that were tested or answered, as in scikit-learn."""
    counts = confusion(predictions, classes)
    right, tested, answered = counts.diagonal(), counts.sum(axis=1), counts[:, :-1].sum(axis=0)
    occurs = tested + answered > 0
    recall = right / np.maximum(tested, 1)
    _, truth, verdict, _ = verdicts(predictions, classes)
    return Scores(
        accuracy=float(right.sum() / tested.sum()),
        macro_precision=float(np.mean((right / np.maximum(answered, 1))[occurs])),
        macro_recall=float(np.mean(recall[occurs])),
        macro_f1=float(np.mean(2 * right[occurs] / (tested + answered)[occurs])),
        balanced_accuracy=float(np.mean(recall[tested > 0])),
        outlier_rate=float(counts[:, -1].sum() / tested.sum()),
        recording_accuracy=float(np.mean(truth == verdict)),
    )
