import numpy as np


def majority(distances: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """For distances of (query, row): the commonest label among the k nearest rows.

    A tie goes to the lowest label, as in scikit-learn and tslearn.
    """
    if k == 1:
        return labels[distances.argmin(axis=1)]
    neighbours = labels[np.argsort(distances, axis=1, kind="stable")[:, :k]]
    return (neighbours[:, :, None] == np.arange(labels.max() + 1)).sum(axis=1).argmax(axis=1)
