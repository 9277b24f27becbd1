"""Reads parts of a matrix in an uncompressed MAT v5 file. SciPy's reader would load all of it."""

import struct
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmark.errors import GearbenchError

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_FLOAT_TYPES = {7: "<f4", 9: "<f8"}


@dataclass(frozen=True)
class MatColumns:
    """A matrix on disk as (column, row), which reads only the stretch `[column, start:stop]` that is asked for."""

    path: Path
    offset: int
    dtype: np.dtype
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.columns, self.rows

    def first(self, columns: int) -> "MatColumns":
        return replace(self, columns=columns)

    def __getitem__(self, key: tuple[int, slice]) -> np.ndarray:
        column, (start, stop, _) = range(self.columns)[key[0]], key[1].indices(self.rows)
        offset = self.offset + (column * self.rows + start) * self.dtype.itemsize
        return np.fromfile(self.path, self.dtype, stop - start, offset=offset)


def open_mat_columns(path: Path, variable: str) -> MatColumns:
    """Finds a floating-point matrix, and reads none of it yet."""
    size = path.stat().st_size
    with path.open("rb") as stream:
        if stream.read(_HEADER_BYTES)[124:] != b"\x00\x01IM":
            raise GearbenchError(f"{path} is not a MAT v5 file. Download it again.")
        position = _HEADER_BYTES
        try:
            while position < size:
                stream.seek(position)
                head = stream.read(256)
                kind, length = struct.unpack_from("<II", head)
                if kind == _COMPRESSED:
                    raise GearbenchError(f"{path} is compressed. Use the original file, or save it with -v6.")
                if kind == _MATRIX:
                    _, _, _, offset = _element(head, 8)  # array flags
                    _, dimensions, _, offset = _element(head, offset)
                    _, name, _, offset = _element(head, offset)
                    if name == variable.encode():
                        number_type, _, start, _ = _element(head, offset)
                        dtype, (rows, columns) = np.dtype(_FLOAT_TYPES[number_type]), struct.unpack("<II", dimensions)
                        if position + start + rows * columns * dtype.itemsize > size:
                            raise EOFError
                        return MatColumns(path, position + start, dtype, rows, columns)
                position += 8 + length
        except (struct.error, KeyError, EOFError):
            raise GearbenchError(f"{path} is cut short or damaged. Download it again.") from None
    raise GearbenchError(f"{path} has no variable '{variable}'. Check that it is the right file.")


def _element(head: bytes, offset: int) -> tuple[int, bytes, int, int]:
    """An element's type, the content that lies in `head`, where that starts, and where the next element starts."""
    kind, length = struct.unpack_from("<II", head, offset)
    if kind >> 16:  # up to four bytes are packed into the tag itself
        return kind & 0xFFFF, head[offset + 4 : offset + 4 + (kind >> 16)], offset + 4, offset + 8
    return kind, head[offset + 8 : offset + 8 + length], offset + 8, offset + 8 + -(-length // 8) * 8
