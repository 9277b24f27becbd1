"""Measures the time and memory that a piece of work takes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

import psutil
from numba.core import event

_SAMPLE_SECONDS = 0.005


@dataclass
class Usage:
    seconds: float = 0.0
    peak_bytes: int = 0


class _Compiling(event.Listener):
    """Adds up the time during which any thread compiles or loads a numba kernel."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0
        self._since = 0.0

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1:
            self._since = perf_counter()

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += perf_counter() - self._since


@contextmanager
def stopwatch() -> Iterator[Usage]:
    """Wall time without compilation, which only the first run after an install would pay."""
    usage = Usage()
    with event.install_listener("numba:compiler_lock", _Compiling()) as compiling:
        start = perf_counter()
        try:
            yield usage
        finally:
            usage.seconds = perf_counter() - start - compiling.seconds


@contextmanager
def metered(input_bytes: int) -> Iterator[Usage]:
    """Like `stopwatch`, with peak memory: the work's input, plus the most by which the process grew."""
    process = psutil.Process()
    sizes = [process.memory_info().rss]
    done = threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            sizes[1:] = [max(*sizes, process.memory_info().rss)]

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    try:
        with stopwatch() as usage:
            yield usage
    finally:
        done.set()
        sampler.join()
    usage.peak_bytes = input_bytes + max(*sizes, process.memory_info().rss) - sizes[0]
