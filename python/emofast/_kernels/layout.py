"""Dense matrices as kernels want them: aligned, and zero-padded to whole vectors and tiles."""

import math

import numpy as np
from numpy.typing import DTypeLike

from emofast._kernels.arrays import Array
from emofast._kernels.pool import parallel_map

TILE_ROWS = 64  # a tile of a factor, and the kernels' copies of it, fit the first-level cache
_CACHE_LINE = 64  # bytes
_LINE_AND_A_HALF = 96  # bytes; three AVX2 vectors
_HUGE_PAGE = 1 << 21  # bytes
_BLOCK_ENTRIES = 1 << 19  # a task of this size hides the cost of handing it to a thread
_LEAST_WORK = 1 << 16  # takes about as long as two calls of a kernel do to start
_SUM_WORK = 64  # the cost of a partial sum, which is zeroed and added up on another core

RowRange = tuple[int, int]


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def padded_width(columns: int, dtype: DTypeLike) -> int:
    """Eight columns, a cache line and a half, or else whole cache lines."""
    size = np.dtype(dtype).itemsize
    if _CACHE_LINE < columns * size <= _LINE_AND_A_HALF:
        return _LINE_AND_A_HALF // size
    return 8 if columns <= 8 else round_up(columns, _CACHE_LINE // size)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # On huge pages, which NumPy asks for from 4 MB up, random reads miss the TLB far less often.
    unit = _HUGE_PAGE if size >= _HUGE_PAGE // 2 else _CACHE_LINE
    memory = np.zeros(round_up(size, unit) + unit, np.uint8)
    start = -memory.ctypes.data % unit
    return memory[start : start + size].view(dtype).reshape(shape)


def zero_factor(rows: int, columns: int, dtype: DTypeLike) -> Array:
    return aligned_zeros((round_up(rows, TILE_ROWS), padded_width(columns, dtype)), dtype)


def dense_blocks(rows: int, width: int) -> list[RowRange]:
    """Ranges of rows that are worth a task each, and the same for any number of threads."""
    step = round_up(max(_BLOCK_ENTRIES // width, 1), TILE_ROWS)
    return [(begin, min(begin + step, rows)) for begin in range(0, rows, step)]


def tapering_shares(work: int, n_sums: int) -> Array:
    """Where to cut a kernel's pass, from 0 to 1. `work` counts entries times the factor's width.

    Each block costs a call and its own `n_sums` partial sums, and the last leaves a thread idle. So
    their number grows as the root of the work, and they shrink toward the end.
    """
    count = max(math.isqrt(work // (_LEAST_WORK + _SUM_WORK * n_sums)), 1)
    shares: Array = 1 - np.linspace(1, 0, count + 1) ** 2
    return shares


def _copy(source: Array, target: Array) -> None:
    def copy_block(block: RowRange) -> None:
        target[slice(*block)] = source[slice(*block)]

    parallel_map(copy_block, dense_blocks(*source.shape))


def pad(matrix: Array, dtype: DTypeLike | None = None) -> Array:
    """A padded copy."""
    rows, columns = matrix.shape
    factor = zero_factor(rows, columns, dtype or matrix.dtype)
    _copy(matrix, factor[:rows, :columns])
    return factor


def unpad(factor: Array, rows: int, columns: int) -> Array:
    """The contiguous matrix inside a padded one; a view, if only rows were added."""
    if columns == factor.shape[1]:
        return factor[:rows]
    matrix = np.empty((rows, columns), factor.dtype)
    _copy(factor[:rows, :columns], matrix)
    return matrix


def transpose(factor: Array, rows: int, columns: int) -> Array:
    """The contiguous transpose of the matrix inside a padded one."""
    matrix = np.empty((columns, rows), factor.dtype)

    def copy_block(block: RowRange) -> None:
        matrix[:, slice(*block)] = factor[slice(*block), :columns].T

    parallel_map(copy_block, dense_blocks(rows, 8 * columns))  # small enough for the cache
    return matrix
