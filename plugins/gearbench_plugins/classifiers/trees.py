"""Grows and walks classification trees. On a few hundred rows scikit-learn spends most of a tree's time in Python."""

import numpy as np

from benchmark import kernel


@kernel
def grow(
    columns: np.ndarray, labels: np.ndarray, weights: np.ndarray, tried: int, min_leaf: int, max_depth: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CART with the Gini impurity, on (feature, row). Each split is the best among `tried` random features.

    Returns each node's (feature, left child, right child), with -1 in a leaf; its threshold; and its class shares.
    """
    np.random.seed(seed)
    rows = np.flatnonzero(weights)
    most, classes = 2 * len(rows), labels.max() + 1
    nodes, thresholds, shares = np.full((most, 3), -1), np.zeros(most), np.zeros((most, classes))
    extents = np.zeros((most, 3), dtype=np.int64)  # each node's stretch of `rows`, and its depth
    extents[0, 1] = len(rows)
    features, left = np.arange(len(columns)), np.empty(classes)
    node, count = 0, 1
    while node < count:
        start, stop, depth = extents[node]
        own, totals = rows[start:stop], shares[node]
        for row in own:
            totals[labels[row]] += weights[row]
        best, cut, order = -1.0, 0, own
        splittable = depth < max_depth and len(own) >= 2 * min_leaf and totals.max() < totals.sum()
        for draw in range(len(features) if splittable else 0):
            if draw >= tried and cut:  # further features are drawn only while none could split
                break
            other = np.random.randint(draw, len(features))
            features[draw], features[other] = features[other], features[draw]
            values = columns[features[draw]]
            ranked = own[np.argsort(values[own])]
            purity, at = _best_cut(values, ranked, labels, weights, totals, left, min_leaf)
            if purity > best:
                best, cut, order, nodes[node, 0] = purity, at, ranked, features[draw]
                thresholds[node] = (np.float64(values[ranked[at - 1]]) + values[ranked[at]]) / 2
        if cut:
            own[:] = order
            nodes[node, 1], nodes[node, 2] = count, count + 1
            extents[count], extents[count + 1] = (start, start + cut, depth + 1), (start + cut, stop, depth + 1)
            count += 2
        totals /= totals.sum()
        node += 1
    return nodes[:count].copy(), thresholds[:count].copy(), shares[:count].copy()


@kernel
def _best_cut(
    values: np.ndarray,
    ranked: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    left: np.ndarray,
    min_leaf: int,
) -> tuple[float, int]:
    """The greatest sum over both sides of (squared class weights / weight), and how many rows then go left."""
    left[:] = 0
    weight, left_weight, left_squares, right_squares = totals.sum(), 0.0, 0.0, 0.0
    for total in totals:
        right_squares += total * total
    best, cut = -1.0, 0
    for at in range(1, len(ranked) - min_leaf + 1):
        row = ranked[at - 1]
        label, moved = labels[row], weights[row]
        left_squares += moved * (2 * left[label] + moved)
        right_squares -= moved * (2 * (totals[label] - left[label]) - moved)
        left[label] += moved
        left_weight += moved
        if at >= min_leaf and values[row] < values[ranked[at]]:
            purity = left_squares / left_weight + right_squares / (weight - left_weight)
            if purity > best:
                best, cut = purity, at
    return best, cut


@kernel
def vote(X: np.ndarray, roots: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean class shares of the leaves that each row reaches. Children are counted from their tree's root."""
    votes = np.zeros((len(X), shares.shape[1]))
    for root in roots:
        for row in range(len(X)):
            node = root
            while nodes[node, 1] >= 0:
                node = root + nodes[node, 1 if X[row, nodes[node, 0]] <= thresholds[node] else 2]
            for label in range(shares.shape[1]):
                votes[row, label] += shares[node, label]
    return votes / len(roots)
