"""The three products that block Lanczos spends its time in."""

from emofast._kernels.arrays import Array, Csr
from emofast._kernels.jit.compiling import inline, kernel
from emofast._kernels.jit.memory import CACHE_LINE, Pointer, pointer, prefetch, release, scratch
from emofast._kernels.jit.simd import flush_denormals, restore_denormals
from emofast._kernels.jit.tiles import Strided, gather_tile, product, sparse
from emofast._kernels.layout import TILE_ROWS


@inline
def _fetch_tile(basis: Array, block: int, row: int) -> Pointer:
    """The basis is far larger than the cache, so this also asks for the tile of the next turn."""
    count, rows, width = basis.shape
    soon = (block + 1) * rows + row if block + 1 < count else row + TILE_ROWS
    for i in range(0, TILE_ROWS * width, CACHE_LINE // basis.itemsize):
        prefetch(pointer(basis) + (soon * width + i))
    return pointer(basis) + (block * rows + row) * width


@kernel
def multiply(x: Csr, dense: Array, out: Array, begin: int, end: int) -> None:
    """The range of rows is whole tiles, as it is for every kernel with a dense factor."""
    rows, width = sparse(x), dense.shape[1]
    for row in range(begin, end, TILE_ROWS):
        gather_tile(rows, row, pointer(dense), width, pointer(out) + row * width)


@kernel
def project(basis: Array, block: Array, out: Array, begin: int, end: int) -> None:
    saved = flush_denormals()
    step, width = basis.shape[2], block.shape[1]
    for row in range(begin, end, TILE_ROWS):
        for b in range(len(basis)):
            left = Strided(_fetch_tile(basis, b, row), 1, step)
            right, to = pointer(block) + row * width, pointer(out) + b * step * width
            product(left, right, (step, TILE_ROWS, width), True, to, 0)
    restore_denormals(saved)


@kernel
def combine(basis: Array, weights: Array, add: bool, out: Array, begin: int, end: int) -> None:
    """A tile is finished before it is stored, so `out` may be one of the basis's own blocks."""
    saved = flush_denormals()
    step, width = basis.shape[2], out.shape[1]
    memory = scratch(out, TILE_ROWS * width)
    tile = pointer(memory)
    for row in range(begin, end, TILE_ROWS):
        for b in range(len(basis)):
            left = Strided(_fetch_tile(basis, b, row), step, 1)
            right = pointer(weights) + b * step * width
            product(left, right, (TILE_ROWS, step, width), b > 0, tile, 0)
        to = pointer(out) + row * width
        for i in range(TILE_ROWS * width):
            to[i] = tile[i] + to[i] if add else tile[i]
    release(memory)
    restore_denormals(saved)
