"""Inner folds, for stages that validate: early stopping, ensemble weights, calibration."""

from collections.abc import Mapping, Sequence

import numpy as np

#: (train, validation) positions within the training windows.
Folds = Sequence[tuple[np.ndarray, np.ndarray]]
#: Each training window's `speed` in Hz and `load`, where the dataset has them.
Conditions = Mapping[str, np.ndarray]


def stratified_folds(labels: np.ndarray, count: int, seed: int | None) -> Folds:
    """Deals each class's windows into folds at random. A class of one window is never held out."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(seed or 0).random(len(classes)), classes))
    fold = np.empty(len(classes), dtype=np.int64)
    fold[order] = np.arange(len(classes)) % count
    fold[sizes[classes] == 1] = -1
    return [(np.flatnonzero(fold != held), np.flatnonzero(fold == held)) for held in range(count) if held in fold]


def inner_folds(y: np.ndarray, cv: Folds | None, seed: int | None) -> Folds:
    """The runner's `cv`, or a seeded stratified split for a stage that is used alone.

    With one window a class nothing can be held out, and the only fold validates on the training windows.
    """
    everything = np.arange(len(y))
    return cv or stratified_folds(np.asarray(y), 5, seed) or [(everything, everything)]


def folds_within(cv: Folds, rows: np.ndarray, y: np.ndarray) -> Folds | None:
    """What is left of `cv` among `rows`, renumbered, for a stage that is fitted on those rows alone."""
    classes = len(np.unique(y[rows]))
    left = [(np.flatnonzero(np.isin(rows, train)), np.flatnonzero(np.isin(rows, held))) for train, held in cv]
    return [(train, held) for train, held in left if len(held) and len(np.unique(y[rows][train])) == classes] or None
