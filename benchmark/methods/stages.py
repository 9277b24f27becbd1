"""Base classes that leave a plugin only its formula to write."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from benchmark.errors import GearbenchError
from benchmark.methods.declarations import check_needs
from benchmark.signals.windows import VIBRATION, Windows
from benchmark.threads import parallel_map

T = TypeVar("T")
_BLOCK_SAMPLES = 1 << 18  # a block's temporaries stay in the processor's cache


def _block_rows(windows: Windows) -> list[slice]:
    step = max(1, _BLOCK_SAMPLES // (windows.shape[1] * windows.shape[2]))
    return [slice(start, start + step) for start in range(0, len(windows), step)]


def map_blocks(function: Callable[[Windows], T], windows: Windows) -> list[T]:
    """`function` of each small block of windows, on all of the run's threads."""
    return parallel_map(lambda rows: function(windows[rows]), _block_rows(windows))


def as_windows(stage: Any, data: Any) -> Windows:
    """`data`, once it is known to be windows with everything that the stage needs."""
    name = type(stage).__name__
    if not isinstance(data, Windows):
        raise GearbenchError(f"{name} takes Windows, not {type(data).__name__}. Use Windows(signals, sample_rate).")
    if not len(data):
        raise GearbenchError(f"{name} was given no windows. Pass at least one.")
    check_needs(name, stage, data)
    return data


class _SignalStage(TransformerMixin, BaseEstimator):
    needs: Sequence[str] = ()

    def fit(self, windows: Windows, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


class Preprocessor(_SignalStage, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Maps `Windows` to `Windows`. Write `apply`, and `fit` if there is something to learn."""

    def apply(self, windows: Windows) -> Windows:
        """Processes one block of windows. Blocks run in parallel threads."""
        raise NotImplementedError

    def transform(self, windows: Windows) -> Windows:
        head, *rest = _block_rows(as_windows(self, windows))
        given = windows[head]
        first = self.apply(given)
        if not rest:
            return first
        signals = np.empty((len(windows), *first.shape[1:]), dtype=np.float32)
        speed = None
        if first.has_speed and not (given.has_speed and first.speed_profile is given.speed_profile):
            speed = np.empty((len(windows), first.speed_profile.shape[1]), dtype=np.float32)

        def fill(rows: slice) -> None:
            block = first if rows is head else self.apply(windows[rows])
            signals[rows] = block.signals
            if speed is not None:
                speed[rows] = block.speed_profile

        parallel_map(fill, [head, *rest])
        return first.replace(signals, windows.speed_profile if speed is None and first.has_speed else speed)


class Feature(_SignalStage, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Maps `Windows` to a matrix with named columns. Write `compute`."""

    needs: Sequence[str] = ("vibration",)

    def compute(self, windows: Windows) -> Mapping[str, np.ndarray]:
        """Named arrays of (window,), (window, channel) or (window, channel, k), for one block of windows."""
        raise NotImplementedError

    def fit(self, windows: Windows, y: Any = None) -> Self:
        first = as_windows(self, windows)[:1]
        self.feature_names_ = [
            column for name, values in self._computed(first).items() for column in _names(name, values.shape[1:], first)
        ]
        return self

    def transform(self, windows: Windows) -> np.ndarray:
        def matrix(block: Windows) -> np.ndarray:
            columns = [values.reshape(len(block), -1) for values in self._computed(block).values()]
            return np.concatenate(columns, axis=1, dtype=np.float64)

        return np.concatenate(map_blocks(matrix, as_windows(self, windows)))

    def _computed(self, block: Windows) -> dict[str, np.ndarray]:
        computed, owner = self.compute(block), f"{type(self).__name__}.compute"
        if not isinstance(computed, Mapping):
            raise GearbenchError(f"{owner} returned {type(computed).__name__}. Return a dict, as in {{'name': array}}.")
        for name, values in computed.items():
            if np.shape(values)[:1] != (len(block),):
                raise GearbenchError(
                    f"{owner} gave '{name}' the shape {np.shape(values)} for windows of {block.shape}. "
                    "Keep the first axis, and reduce over the samples with axis=2."
                )
        return {name: np.asarray(values) for name, values in computed.items()}

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        if not hasattr(self, "feature_names_"):
            raise NotFittedError(f"{type(self).__name__} names its columns after the channels, so call fit first.")
        return np.array(self.feature_names_, dtype=object)


def _names(name: str, shape: tuple[int, ...], windows: Windows) -> list[str]:
    if not shape:
        return [name]
    vibration = [windows.channels[index] for index in windows.indices(VIBRATION)]
    channels = next((names for names in (vibration, windows.channels) if len(names) == shape[0]), range(shape[0]))
    return ["_".join(map(str, [name, channels[first], *rest])) for first, *rest in np.ndindex(shape)]


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier that has `classes_` and `predict_proba`, and answers with the most probable class."""

    #: "matrix", "windows" or "any"
    takes = "matrix"
    search_space: ClassVar[dict[str, Any]] = {}
    needs: Sequence[str] = ()

    def encode(self, y: Any) -> np.ndarray:
        """Sets `classes_`, and returns each label's position in it."""
        self.classes_, positions = np.unique(y, return_inverse=True)
        return positions

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
