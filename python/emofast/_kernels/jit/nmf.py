"""Half-steps of NMF with the Frobenius loss, on one tile of rows at a time."""

from emofast._kernels.arrays import Array, Csr, Ids
from emofast._kernels.jit.compiling import inner, kernel
from emofast._kernels.jit.memory import Pointer, pointer, release, scratch
from emofast._kernels.jit.simd import (
    flush_denormals,
    lanes,
    load,
    restore_denormals,
    store,
    sum_lanes,
    transpose_square,
    where,
    zeros,
)
from emofast._kernels.jit.tiles import FOR_ZERO, LINE, WIDE, Strided, gather_tile, product, sparse
from emofast._kernels.layout import TILE_ROWS

_BAND = 16  # rows of the Gram matrix at a time; their first column starts a cache line


@inner
def _add_to_gram(tile: Pointer, gram: Array) -> None:
    """The upper triangle of gram += tile' tile. An empty gram is not wanted."""
    rows, width = gram.shape
    for row in range(0, rows, _BAND):
        shape = min(_BAND, rows - row), TILE_ROWS, width
        product(Strided(tile + row, 1, width), tile, shape, True, pointer(gram) + row * width, row)


@kernel
def update_mu(
    x: Csr, own: Array, other: Array, gram: Array, l1: float, own_gram: Array, begin: int, end: int
) -> None:
    """w <- w * (x H') / (w H H' + l1)"""
    saved = flush_denormals()
    width = own.shape[1]
    size, shape = TILE_ROWS * width, (TILE_ROWS, len(gram), width)
    memory = scratch(own, 2 * size)
    numerators, denominators = pointer(memory), pointer(memory) + size
    zero = zeros(numerators, LINE)
    for row in range(begin, end, TILE_ROWS):
        tile = pointer(own) + row * width
        gather_tile(sparse(x), row, pointer(other), width, numerators)
        product(Strided(tile, width, 1), pointer(gram), shape, False, denominators, 0)
        for i in range(0, size, lanes(zero)):
            denominator = load(denominators + i, zero) + l1
            share = load(tile + i, zero) / where(denominator == 0, FOR_ZERO, denominator)
            store(tile + i, share * load(numerators + i, zero))
        _add_to_gram(tile, own_gram)
    release(memory)
    restore_denormals(saved)


@inner
def _sweep(
    tile: Pointer, targets: Pointer, gram: Pointer, width: int, order: Ids, l1: float
) -> float:
    """One sweep of coordinate descent over a transposed tile, in which a lane is a row of W:

        gradient = (G w)[t] - target[t];   w[t] <- max(w[t] - gradient / G[t, t], 0).

    Returns the sum of the projected gradients' sizes.
    """
    violation = zero = zeros(tile, WIDE)
    for lane in range(0, TILE_ROWS, lanes(zero)):
        for t in order:
            gradient = zero
            for u in range(len(order)):
                gradient += gram[t * width + u] * load(tile + (u * TILE_ROWS + lane), zero)
            at, curvature = t * TILE_ROWS + lane, gram[t * width + t]
            gradient -= load(targets + at, zero) - l1
            before = load(tile + at, zero)
            after = before - gradient * (1 / curvature if curvature else 0.0)
            store(tile + at, where(zero < after, after, 0))
            violation += where(gradient < 0, zero - gradient, where(before == 0, 0, gradient))
    return float(sum_lanes(violation))


@inner
def _transpose(source: Pointer, rows: int, columns: int, target: Pointer) -> None:
    for row in range(0, rows, 4):
        for column in range(0, columns, 4):
            square = source + (row * columns + column)
            transpose_square(square, columns, target + (column * rows + row), rows)


@kernel
def update_cd(
    x: Csr,
    own: Array,
    other: Array,
    gram: Array,
    l1: float,
    order: Ids,
    sweeps: int,
    own_gram: Array,
    begin: int,
    end: int,
) -> float:
    saved = flush_denormals()
    width = own.shape[1]
    size, violation = TILE_ROWS * width, 0.0
    memory = scratch(own, 3 * size)
    gathered, targets, transposed = (
        pointer(memory),
        pointer(memory) + size,
        pointer(memory) + 2 * size,
    )
    for row in range(begin, end, TILE_ROWS):
        tile = pointer(own) + row * width
        gather_tile(sparse(x), row, pointer(other), width, gathered)
        _transpose(gathered, TILE_ROWS, width, targets)
        _transpose(tile, TILE_ROWS, width, transposed)
        for _ in range(sweeps):
            violation += _sweep(transposed, targets, pointer(gram), width, order, l1)
        _transpose(transposed, width, TILE_ROWS, tile)
        _add_to_gram(tile, own_gram)
    release(memory)
    restore_denormals(saved)
    return violation
