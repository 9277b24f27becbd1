"""Draws stored results on a matplotlib Figure."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np

_MARKERS = "osD^vP*X<>"


def series_style(index: int) -> dict[str, str]:
    """Differs in marker as well as colour, for print and for colour-blind readers."""
    return {"color": f"C{index % 10}", "marker": _MARKERS[(index + index // 10) % len(_MARKERS)]}


def curves(
    figure: Any, title: str, label: str, ticks: Sequence[str], accuracies: Mapping[str, Sequence[float | None]]
) -> None:
    axes = figure.subplots()
    lines = [
        axes.plot(100 * np.array(own, dtype=float), **series_style(index))[0]
        for index, own in enumerate(accuracies.values())
    ]
    axes.set(xlabel=label, ylabel="Accuracy (%)", ylim=(0, 103), title=fill(title, 60))
    axes.set_xticks(range(len(ticks)), ticks)
    axes.grid(alpha=0.3)
    figure.legend(lines, [fill(name, 30) for name in accuracies], loc="outside right center", frameon=False)


def confusion_matrices(figure: Any, title: str, classes: Sequence[str], counts: Mapping[str, np.ndarray]) -> None:
    """`counts` is by method, each of (true class, answer) with outliers last."""
    columns = min(len(counts), 3)
    panels = figure.subplots(-(-len(counts) // columns), columns, squeeze=False).ravel()
    for axes, (name, own) in zip(panels, counts.items(), strict=False):
        answers = [*classes, "outlier"] if own[:, -1].any() else list(classes)
        shares = 100 * own[:, : len(answers)] / np.maximum(own.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        for truth, answer in np.argwhere(shares >= 0.5) if len(classes) <= 16 else ():
            share = shares[truth, answer]
            axes.text(answer, truth, f"{share:.0f}", ha="center", va="center", color="w" if share > 55 else "k", size=8)
        axes.set_xticks(range(len(answers)), answers, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(classes)), classes)
        axes.set(xlabel="Answer (% of the true class)", ylabel="True class", title=fill(name, 36))
    for unused in panels[len(counts) :]:
        unused.remove()
    figure.suptitle(fill(title, 42 * columns))


def confusion_size(matrices: int) -> tuple[float, float]:
    return 3.8 * min(matrices, 3), 0.5 + 3.7 * -(-matrices // 3)
