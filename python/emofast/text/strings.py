"""From whatever holds the user's texts to blocks of UTF-8 that kernels can read."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from emofast._kernels import kernels
from emofast._kernels.arrays import Bytes, Offsets
from emofast.text.folding import Folding

_BLOCKS = 16  # enough to keep the threads even
_LEAST_BLOCK_BYTES = 1 << 17  # long beside the cost of a task
_MOST_BLOCK_BYTES = 1 << 20  # a block and what is made of it stay in the cache
_BYTES_PER_ROW = 16  # a text costs as much as these, even if it is empty
_SAMPLE = 128  # texts whose lengths stand for all
_FEWEST_CHUNK_ROWS = 256  # joining smaller chunks costs less than a task for each
_NO_FOLDS = np.empty(0, np.uint8)


class Packed(NamedTuple):
    """Text i is ``data[offsets[i] : offsets[i + 1]]``."""

    offsets: Offsets
    data: Bytes
    missing: NDArray[np.bool_] | None = None

    def to_arrow(self, validity: pa.Buffer | None = None) -> pa.Array:
        buffers = [validity, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(self.offsets) - 1, buffers)


def _is_missing(value: object, position: int) -> bool:
    if isinstance(value, str):
        return False
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return True
    if isinstance(value, float | np.floating) and math.isnan(value):
        return True
    raise TypeError(f"Text {position} is {type(value).__name__}; expected str or a missing value.")


def pack(
    texts: list[Any],
    begin: int = 0,
    end: int | None = None,
    capacity: int = 1024,
    folding: Folding | None = None,
) -> Packed:
    """Encode texts[begin:end]. A lone surrogate becomes three bytes, as its neighbours do."""
    n = (len(texts) if end is None else end) - begin
    offsets, data, done = np.zeros(n + 1, np.int64), np.empty(capacity, np.uint8), 0
    folds = folding.table if folding else _NO_FOLDS
    while (
        done := done + kernels.pack_strings(texts, begin + done, folds, offsets[done:], data)
    ) < n:
        if not isinstance(text := texts[begin + done], str):
            block = texts[begin:end]
            missing = [_is_missing(value, i) for i, value in enumerate(block, begin)]
            strings = ["" if gone else value for value, gone in zip(block, missing, strict=True)]
            return pack(strings, 0, n, len(data), folding)._replace(missing=np.array(missing))
        if folding and folding.learn(text):
            continue
        used, data = data[: offsets[done]], np.empty(2 * len(data) + 4 * len(text), np.uint8)
        data[: len(used)] = used
    return Packed(offsets, data)


def from_arrow(array: pa.Array) -> Packed:
    """The array's own bytes, once its offsets are found to be sound."""
    if array.type not in (pa.string(), pa.large_string()):
        array = array.cast(pa.large_string())
    validity, raw_offsets, raw_data = array.buffers()
    first, last = array.offset, array.offset + len(array)
    width = np.int32 if array.type == pa.string() else np.int64
    offsets = np.frombuffer(raw_offsets, width, last + 1)[first:].astype(np.int64)
    data = np.frombuffer(raw_data or b"", np.uint8)
    if offsets[0] < 0 or offsets[-1] > len(data) or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("The Arrow array is damaged: its offsets fall or run past its data.")
    if not array.null_count:
        return Packed(offsets, data)
    bits = np.unpackbits(
        np.frombuffer(validity, np.uint8)[first // 8 : last // 8 + 1], bitorder="little"
    )
    return Packed(offsets, data, bits[first % 8 :][: len(array)] == 0)


def without_hidden_bytes(texts: Packed) -> Packed:
    """With every missing text empty. Arrow may keep bytes under a null."""
    offsets, data, missing = texts
    if missing is None or not (lengths := np.diff(offsets))[missing].any():
        return texts
    kept = data[offsets[0] : offsets[-1]][np.repeat(~missing, lengths)]
    return Packed(np.append(0, np.cumsum(lengths * ~missing)), kept, missing)


def _edges(n_texts: int, n_bytes: float, fewest: int) -> list[tuple[int, int]]:
    size = n_bytes + _BYTES_PER_ROW * n_texts
    n_blocks = max(min(fewest, size / _LEAST_BLOCK_BYTES), size / _MOST_BLOCK_BYTES)
    n_blocks = min(math.ceil(n_blocks), n_texts)
    return list(pairwise(n_texts * i // (n_blocks or 1) for i in range(n_blocks + 1)))


def list_blocks(
    texts: list[Any],
    packer: Callable[[list[Any], int, int, int], Packed] = pack,
    fewest: int = _BLOCKS,
) -> list[Callable[[], Packed]]:
    """`text_blocks` of a list, each made by a function with the first four parameters of `pack`."""
    strings = [text for text in texts[:: len(texts) // _SAMPLE + 1] if isinstance(text, str)]
    sample = [len(text) if text.isascii() else 3 * len(text) // 2 for text in strings]
    mean = sum(sample) / (len(sample) or 1)
    return [
        partial(packer, texts, begin, end, int(1.5 * mean * (end - begin)) + 256)
        for begin, end in _edges(len(texts), mean * len(texts), fewest)
    ]


def _arrow_blocks(column: pa.ChunkedArray, fewest: int) -> list[Callable[[], Packed]]:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view()):
        if column.null_count < len(column):
            raise TypeError(f"The texts are of type {column.type}; expected strings.")
        return list_blocks([None] * len(column), pack, fewest)
    if pa.types.is_dictionary(column.type) and kind == pa.string_view():  # Arrow cannot decode it
        column = column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
    if column.num_chunks * _FEWEST_CHUNK_ROWS > len(column) and column.num_chunks > 1:
        column = column.cast(pa.large_string())
        column = pa.chunked_array([column.combine_chunks()])
    return [
        partial(from_arrow, chunk.slice(begin, end - begin))
        for chunk in column.chunks
        for begin, end in _edges(len(chunk), chunk.nbytes, fewest)
    ]


def as_column(texts: Iterable[Any]) -> list[Any] | pa.ChunkedArray:
    """The texts as a list or an Arrow column, whichever needs no copy."""
    if isinstance(texts, list | pa.ChunkedArray):
        return texts
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, pa.Array):
        return pa.chunked_array([texts])
    if hasattr(type(texts), "columns"):
        raise TypeError("Got a data frame; pass one of its columns, or use emofast.score_frame.")
    if isinstance(texts, Mapping):
        raise TypeError("Got a mapping; pass the texts themselves, such as its values().")
    dtype = getattr(texts, "dtype", None)
    holds_objects = isinstance(dtype, np.dtype) or getattr(dtype, "storage", None) == "python"
    if hasattr(texts, "__arrow_c_stream__") and not holds_objects:
        return pa.chunked_array(texts)
    if texts is None or isinstance(texts, float):
        return [texts]
    return as_column(texts.tolist()) if hasattr(texts, "tolist") else list(texts)


def text_blocks(texts: Iterable[Any], fewest: int = _BLOCKS) -> Sequence[Callable[[], Packed]]:
    """Functions that each give the next run of texts, so that threads share the packing too.

    There are `fewest` of them, unless they would be very small or too large for the cache.
    """
    column = as_column(texts)
    if isinstance(column, list):
        return list_blocks(column, pack, fewest)
    return _arrow_blocks(column, fewest)
