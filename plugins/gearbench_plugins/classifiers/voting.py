import numpy as np


def majority(distances: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """For distances of (query, row): the commonest label among the k nearest rows. A tie goes to the nearest."""
    if k == 1:
        return labels[distances.argmin(axis=1)]
    neighbours = labels[np.argsort(distances, axis=1, kind="stable")[:, :k]]
    support = (neighbours[:, :, None] == neighbours[:, None, :]).sum(axis=2)
    return neighbours[np.arange(len(neighbours)), support.argmax(axis=1)]
