"""Half-steps of NMF with the Frobenius loss, on one tile of rows at a time."""

import numpy as np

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
    zero, largest = zeros(numerators, LINE), np.finfo(own.dtype).max
    for row in range(begin, end, TILE_ROWS):
        tile = pointer(own) + row * width
        gather_tile(sparse(x), row, pointer(other), width, numerators)
        product(Strided(tile, width, 1), pointer(gram), shape, False, denominators, 0)
        restore_denormals(saved)  # an entry that is flushed never comes back
        for i in range(0, size, lanes(zero)):
            denominator = load(denominators + i, zero) + l1
            ratio = load(numerators + i, zero) / where(denominator == 0, FOR_ZERO, denominator)
            store(tile + i, load(tile + i, zero) * where(zero + largest < ratio, largest, ratio))
        flush_denormals()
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


@kernel
def update_online(
    x: Csr,
    own: Array,
    other: Array,
    weighted: bool,
    gram: Array,
    shifts: Array,
    least_value: float,
    memory: float,
    history: Array,
    own_gram: Array,
    sums: Array,
    begin: int,
    end: int,
) -> None:
    """A <- memory A + w * gain;   B <- memory B + (w G + shift);   w <- A / B."""
    saved = flush_denormals()
    width = own.shape[1]
    size, shape = TILE_ROWS * width, (TILE_ROWS, len(gram), width)
    room = scratch(own, 3 * size)
    denominators, tiled_shifts = pointer(room), pointer(room) + size
    for i in range(size):
        tiled_shifts[i] = shifts[i % width]
    zero = zeros(denominators, LINE)
    for row in range(begin, end, TILE_ROWS):
        tile = pointer(own) + row * width
        product(Strided(tile, width, 1), pointer(gram), shape, False, denominators, 0)
        gains = pointer(other) + row * width
        if len(x.indptr) > 1:
            gains = pointer(room) + 2 * size
            gather_tile(sparse(x), row, pointer(other), width, gains)
        gained = changes = squares = zero
        for i in range(0, size, lanes(zero)):
            at = row * width + i
            before, gain = load(tile + i, zero), load(gains + i, zero)
            above = gain if weighted else before * gain
            below = load(denominators + i, zero) + load(tiled_shifts + i, zero)
            below = where(below == 0, FOR_ZERO, below)
            gained += above
            if len(history):
                last_above, last_below = pointer(history) + at, pointer(history) + (own.size + at)
                above += memory * load(last_above, zero)
                below += memory * load(last_below, zero)
                store(last_above, above)
                store(last_below, below)
            after = above / below if len(history) or weighted else before / below * gain
            after = where(after < least_value, 0, after)
            store(tile + i, after)
            changes += (after - before) * (after - before)
            squares += after * after
        sums[0] += sum_lanes(gained)
        sums[1] += sum_lanes(changes)
        sums[2] += sum_lanes(squares)
        _add_to_gram(tile, own_gram)
    release(room)
    restore_denormals(saved)
