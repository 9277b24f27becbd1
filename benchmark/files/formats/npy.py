"""NumPy's NPY files."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.files.contents import Contents, Unreadable, matrix_channels


def read(path: Path, resources: ExitStack) -> Contents:
    def part(field: str | None, index: Any) -> np.ndarray:
        """Mapped anew each time, so that what has been read does not stay in memory."""
        array = np.lib.format.open_memmap(path, "r")
        return np.array((array[field] if field else array)[index])

    array = np.lib.format.open_memmap(path, "r")
    fields = {field: array[field] for field in array.dtype.names} if array.dtype.names else {None: array}
    if any(values.dtype.kind not in "fiub" for values in fields.values()):
        raise Unreadable(f"it holds {array.dtype}, not real numbers. Save the time signal")
    return Contents(
        [one for field, values in fields.items() for one in matrix_channels(field, values.shape, partial(part, field))]
    )
