"""What a run ran on. Nothing here names a user or a host."""

import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from benchmark.results.record import Hardware
from benchmark.threads import available_cores

_PACKAGES = ("gearbench", "numpy", "scipy", "scikit-learn", "numba", "pywavelets", "optuna", "torch", "tslearn", "aeon")


@cache
def package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


@cache
def _processor() -> str:
    with suppress(OSError):  # on Linux, platform.processor() gives only the architecture
        if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return model[1]
    return platform.processor() or platform.machine()


def hardware(threads: int | None, jobs_at_once: int, parallel: bool) -> Hardware:
    """By default the jobs that run at once share the cores evenly."""
    cores = available_cores()
    return Hardware(cpu=_processor(), cores=cores, threads=threads or max(1, cores // jobs_at_once), parallel=parallel)
