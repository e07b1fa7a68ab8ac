"""Making Arrow arrays from their bytes, and looking at the bytes behind them.

`pyarrow.array`, `to_numpy` and Python scalars in compute calls all import pandas where it is
installed, which takes longer than scoring a small file. These functions go through buffers.
"""

from collections.abc import Sequence
from functools import reduce
from operator import ior
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_CACHED_BYTES = 1 << 18  # Several passes over so much stay in the second-level cache.


def booleans(mask: np.ndarray) -> pa.Array:
    """A NumPy mask as an Arrow array."""
    bits = pa.py_buffer(np.packbits(mask, bitorder="little").data)
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def mask_of(values: pa.Array) -> np.ndarray:
    """Arrow's booleans, none of them null, as a NumPy mask."""
    return np.from_dlpack(values.cast(pa.uint8())).astype(bool)


def integers(values: np.ndarray) -> pa.Array:
    """NumPy's integers as Arrow's."""
    data = pa.py_buffer(np.ascontiguousarray(values, np.int64).data)
    return pa.Array.from_buffers(pa.int64(), len(values), [None, data])


def strings(values: Sequence[str | None]) -> pa.Array:
    """Python strings as an Arrow array. A lone surrogate is spelled out as its escape."""
    valid = None
    try:
        encoded = list(map(str.encode, values))  # type: ignore[arg-type]
    except (TypeError, UnicodeEncodeError):
        encoded = [(value or "").encode(errors="backslashreplace") for value in values]
        valid = booleans(np.array([value is not None for value in values], bool)).buffers()[1]
    offsets = np.fromiter(map(len, [b"", *encoded]), np.int32).cumsum(dtype=np.int32)
    return packed(offsets, b"".join(encoded), valid)


def packed(offsets: Any, data: Any, valid: pa.Buffer | None = None) -> pa.Array:
    """The strings between some offsets of some bytes, without a copy or a check."""
    buffers = [valid, pa.py_buffer(np.asarray(offsets, np.int32).data), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def is_utf8(data: bytes) -> bool:
    """Arrow checks this several times faster than Python decodes."""
    try:
        packed([0, len(data)], data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def split_lines(block: bytes) -> pa.Array:
    """The lines of a block of UTF-8, without their line feeds."""
    lines = pc.split_pattern(packed([0, len(block)], block), "\n").flatten()
    return lines[:-1] if block.endswith(b"\n") or not block else lines


def scalar(value: str | None) -> pa.Scalar:
    """A Python string as an Arrow scalar."""
    return strings([value])[0]


def text_table(names: Sequence[str], rows: Sequence[Sequence[str | None]]) -> pa.Table:
    """A table of strings, from its rows."""
    columns = [strings([row[index] for row in rows]) for index in range(len(names))]
    return pa.Table.from_arrays(columns, names=list(names))


def offsets_and_bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each string starts, counted from 0, and the bytes of them all."""
    if not len(cells):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    _, starts, data = cells.buffers()
    offsets = np.frombuffer(starts, np.int32, len(cells) + 1, 4 * cells.offset)
    return offsets - offsets[0], np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]


def first_bytes(cells: pa.Array) -> np.ndarray:
    """The first byte of each string, or 0 for an empty one."""
    offsets, data = offsets_and_bytes(cells)
    first, filled = np.zeros(len(cells), np.uint8), offsets[:-1] < offsets[1:]
    first[filled] = data[offsets[:-1][filled]]
    return first


def rows_with(cells: pa.Array, characters: bytes, below: int = 0) -> np.ndarray:
    """Which strings hold any of some bytes, or one `below` a bound. Faster than a pattern."""
    offsets, data = offsets_and_bytes(cells)
    rows = np.zeros(len(cells), bool)
    for start in range(0, len(data), _CACHED_BYTES):
        window = data[start : start + _CACHED_BYTES]
        found = reduce(ior, (window == character for character in characters), window < below)
        rows[offsets[1:].searchsorted(np.int32(start + np.flatnonzero(found)), "right")] = True
    return rows


def joined(*pieces: pa.Array | pa.Scalar) -> pa.Array:
    """Each row's pieces, end to end."""
    rows = pc.binary_join_element_wise(*pieces, scalar(""))
    return rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows
