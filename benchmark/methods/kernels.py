"""The numba settings that every compiled loop shares."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a loop: cached on disk, free of the GIL so that blocks run in parallel, and free to reorder sums."""
    fast = {"reassoc", "contract", "nsz", "arcp"}  # NaN and infinity keep their meaning
    return numba.njit(cache=True, nogil=True, fastmath=fast, error_model="numpy")(function)
