"""The two inner loops of all the matrix kernels: a sparse row times a dense matrix, and a small
dense product whose sums stay in registers.
"""

from typing import NamedTuple

import numpy as np

from emofast._kernels.arrays import Csr
from emofast._kernels.jit.compiling import inline, inner
from emofast._kernels.jit.memory import CACHE_LINE, Pointer, pointer, prefetch
from emofast._kernels.jit.simd import HAS_AVX512, Vector, lanes, load, store, zeros
from emofast._kernels.layout import TILE_ROWS

# The sizes of vectors, in bytes. `padded_width` says which rows they must cover.
NARROW = CACHE_LINE // 2
LINE = CACHE_LINE
_LINE_AND_A_HALF = LINE + NARROW
_PAIR = 2 * CACHE_LINE
WIDE = 4 * CACHE_LINE

FOR_ZERO = np.finfo(np.float32).eps  # what scikit-learn divides by instead of zero
RUN = 4096  # a long row is summed in runs, which keeps float32 accurate
_AHEAD = 32  # nonzeros; about as many rows as the memory system fetches at once
_LONG_ROW = 32  # nonzeros; a shorter row does not gain from a second sum

Shape = tuple[int, int, int]  # the rows, depth and width of a product


class Sparse(NamedTuple):
    indptr: Pointer
    indices: Pointer
    data: Pointer
    size: int


class Strided(NamedTuple):
    """A dense operand that may be read transposed: entry (i, j) is data[i * down + j * across]."""

    data: Pointer
    down: int
    across: int


@inline
def sparse(x: Csr) -> Sparse:
    return Sparse(pointer(x.indptr), pointer(x.indices), pointer(x.data), len(x.indices))


@inline
def later_indices(x: Sparse, stop: int) -> Pointer:
    """For each nonzero before `stop`, the column of one far enough ahead to prefetch."""
    return x.indices + (_AHEAD if stop + _AHEAD <= x.size else 0)


@inline
def prefetch_vector(place: Pointer, zero: Vector) -> None:
    for lane in range(0, lanes(zero), lanes(zeros(place, LINE))):
        prefetch(place + lane)


@inline
def _term(zero: Vector, x: Sparse, at: int, later: Pointer, dense: Pointer, width: int) -> Vector:
    prefetch_vector(dense + later[at] * width, zero)
    return x.data[at] * load(dense + x.indices[at] * width, zero)


@inner
def _gather_panels(
    zero: Vector, column: int, x: Sparse, begin: int, dense: Pointer, width: int, out: Pointer
) -> int:
    while column + lanes(zero) <= width:
        panel = dense + column
        for row in range(TILE_ROWS):
            at, stop = x.indptr[begin + row], x.indptr[begin + row + 1]
            later, total = later_indices(x, stop), zero
            while at + _LONG_ROW < stop:
                even = odd = zero  # two sums, so that no addition waits for the last
                run = min(at + RUN, stop - _LONG_ROW)
                while at < run:
                    even += _term(zero, x, at, later, panel, width)
                    odd += _term(zero, x, at + 1, later, panel, width)
                    at += 2
                total += even + odd
            while at < stop:
                total += _term(zero, x, at, later, panel, width)
                at += 1
            store(out + row * width + column, total)
        column += lanes(zero)
    return column


@inner
def gather_tile(x: Sparse, begin: int, dense: Pointer, width: int, out: Pointer) -> None:
    """out = x[begin : begin + TILE_ROWS] dense, in the widest panels of columns that fit."""
    operands = x, begin, dense, width, out
    column = _gather_panels(zeros(out, WIDE), 0, *operands)
    column = _gather_panels(zeros(out, _PAIR), column, *operands)
    column = _gather_panels(zeros(out, _LINE_AND_A_HALF), column, *operands)
    column = _gather_panels(zeros(out, LINE), column, *operands)
    _gather_panels(zeros(out, NARROW), column, *operands)


@inner
def _product_panels(
    zero: Vector, column: int, a: Strided, b: Pointer, shape: Shape, add: bool, out: Pointer
) -> int:
    """Four rows share each load of b."""
    rows, depth, width = shape
    while column + lanes(zero) <= width:
        for row in range(0, rows, 4):
            first = second = third = fourth = zero
            for d in range(depth):
                left = a.data + (row * a.down + d * a.across)
                right = load(b + (d * width + column), zero)
                first += left[0] * right
                second += left[a.down] * right
                third += left[2 * a.down] * right
                fourth += left[3 * a.down] * right
            to = out + (row * width + column)
            if add:
                first += load(to, zero)
                second += load(to + width, zero)
                third += load(to + 2 * width, zero)
                fourth += load(to + 3 * width, zero)
            store(to, first)
            store(to + width, second)
            store(to + 2 * width, third)
            store(to + 3 * width, fourth)
        column += lanes(zero)
    return column


@inner
def product(a: Strided, b: Pointer, shape: Shape, add: bool, out: Pointer, column: int) -> None:
    """out[:rows, column:] = a[:rows, :depth] b[:depth, column:], or += with `add`."""
    operands = a, b, shape, add, out
    if HAS_AVX512:  # others have too few registers
        column = _product_panels(zeros(out, WIDE), column, *operands)
        column = _product_panels(zeros(out, _PAIR), column, *operands)
    column = _product_panels(zeros(out, LINE), column, *operands)
    _product_panels(zeros(out, NARROW), column, *operands)
