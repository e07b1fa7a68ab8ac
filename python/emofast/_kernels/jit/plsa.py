"""The half-step that PLSA and NMF with the Kullback-Leibler loss share, and the fit of a model."""

from typing import Any

import numpy as np

from emofast._kernels.arrays import Array, Csr
from emofast._kernels.jit.compiling import inline, kernel
from emofast._kernels.jit.memory import Pointer, pointer, release, scratch
from emofast._kernels.jit.simd import (
    Vector,
    flush_denormals,
    lanes,
    load,
    restore_denormals,
    store,
    sum_lanes,
    where,
    zeros,
)
from emofast._kernels.jit.special import take_logarithms
from emofast._kernels.jit.tiles import (
    FOR_ZERO,
    LINE,
    NARROW,
    RUN,
    WIDE,
    Sparse,
    later_indices,
    prefetch_vector,
    sparse,
)
from emofast._kernels.layout import TILE_ROWS

_BATCH = 256  # entries whose logarithms are taken together, in vectors


@inline
def _fitted(zero: Vector, x: Sparse, at: int, w: Pointer, other: Pointer, width: int) -> Any:
    """The model's value for one nonzero. Also asks for the row that a later one will need."""
    h, soon = other + x.indices[at] * width, other + later_indices(x, at + 1)[at] * width
    prefetch_vector(soon, zero)
    total, c = load(w, zero) * load(h, zero), lanes(zero)
    while c < width:
        prefetch_vector(soon + c, zero)
        total += load(w + c, zero) * load(h + c, zero)
        c += lanes(zero)
    return sum_lanes(total)


@inline
def _sum_shares(
    zero: Vector,
    x: Sparse,
    row: int,
    w: Pointer,
    other: Pointer,
    width: int,
    least: Any,
    sums: Pointer,
) -> None:
    """sums += sum_j(x[row, j] / (w . h[j]) * h[j]). The first vector stays in registers."""
    total, stop = zero, x.indptr[row + 1]
    for run in range(x.indptr[row], stop, RUN):
        first = zero
        for at in range(run, min(run + RUN, stop)):
            fitted = _fitted(zero, x, at, w, other, width)
            ratio = x.data[at] / (fitted if fitted > least else least)
            h, c = other + x.indices[at] * width, lanes(zero)
            first += ratio * load(h, zero)
            while c < width:
                store(sums + c, load(sums + c, zero) + ratio * load(h + c, zero))
                c += lanes(zero)
        total += first
    store(sums, total)


@kernel
def update_kl(
    x: Csr,
    own: Array,
    other: Array,
    scale: Array,
    divisor: Array,
    l2: float,
    least_dot: float,
    least_value: float,
    out: Array,
    totals: Array,
    begin: int,
    end: int,
) -> None:
    """The E-step and the M-step of one nonzero at a time, so that no posterior is ever stored."""
    saved = flush_denormals()
    rows, width = sparse(x), own.shape[1]
    memory = scratch(own, 3 * width)
    w, sums, tile_totals = pointer(memory), pointer(memory) + width, pointer(memory) + 2 * width
    zero, least = zeros(w, NARROW), own.dtype.type(least_dot)
    for row in range(begin, end):
        before, after = pointer(own) + row * width, pointer(out) + row * width
        for c in range(0, width, lanes(zero)):
            store(w + c, load(before + c, zero) * load(pointer(scale) + c, zero))
            store(sums + c, zero)
        operands = rows, row, w, pointer(other), width, least, sums
        if width * own.itemsize % WIDE == 0:
            _sum_shares(zeros(w, WIDE), *operands)
        elif width * own.itemsize % LINE == 0:
            _sum_shares(zeros(w, LINE), *operands)
        else:
            _sum_shares(zero, *operands)
        for c in range(0, width, lanes(zero)):
            below = load(pointer(divisor) + c, zero) + l2 * load(w + c, zero)
            ratio = load(sums + c, zero) / where(below == 0, FOR_ZERO, below)
            updated = load(w + c, zero) * ratio
            updated = where(updated < least_value, 0, updated)
            store(after + c, updated)
            store(tile_totals + c, load(tile_totals + c, zero) + updated)
        if (row + 1) % TILE_ROWS == 0:
            for c in range(width):
                totals[c] += tile_totals[c]
                tile_totals[c] = 0
    release(memory)
    restore_denormals(saved)


@inline
def _fit_batch(
    zero: Vector,
    x: Sparse,
    row: int,
    first: int,
    n: int,
    own: Pointer,
    other: Pointer,
    width: int,
    dots: Pointer,
) -> int:
    """The model's values for n nonzeros from `first` on. Returns the row of the last."""
    for at in range(first, first + n):
        while at == x.indptr[row + 1]:
            row += 1
        dots[at - first] = _fitted(zero, x, at, own + row * width, other, width)
    return row


@kernel
def sum_fit(
    x: Csr, own: Array, other: Array, logarithm: bool, least_dot: float, begin: int, end: int
) -> float:
    saved = flush_denormals()
    rows, width = sparse(x), own.shape[1]
    memory = np.zeros(2 * _BATCH)
    dots, totals = pointer(memory), pointer(memory) + _BATCH
    row, stop = begin, rows.indptr[end]
    for first in range(rows.indptr[begin], stop, _BATCH):
        n = min(_BATCH, stop - first)
        operands = rows, row, first, n, pointer(own), pointer(other), width, dots
        if width * own.itemsize % WIDE == 0:
            row = _fit_batch(zeros(pointer(own), WIDE), *operands)
        elif width * own.itemsize % LINE == 0:
            row = _fit_batch(zeros(pointer(own), LINE), *operands)
        else:
            row = _fit_batch(zeros(pointer(own), NARROW), *operands)
        for i in range(n):
            dots[i] = dots[i] if dots[i] > least_dot else least_dot
        if logarithm:
            take_logarithms(dots, n)
        for i in range(n):
            totals[i] += rows.data[first + i] * dots[i]
    restore_denormals(saved)
    return float(memory[_BATCH:].sum())
