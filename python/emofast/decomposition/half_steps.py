"""One pass over the documents, or over the terms when given the transpose.

`own` is the factor of the rows that are passed over, and `other` that of their columns.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Csr, Ids
from emofast._kernels.layout import dense_blocks
from emofast._kernels.pool import parallel_calls
from emofast._kernels.sparse_rows import SparseRows


class Penalty(NamedTuple):
    l1: float = 0.0
    l2: float = 0.0


NO_PENALTY = Penalty()


@lru_cache(4)
def _below_diagonal(width: int) -> Array:
    return np.tri(width, k=-1, dtype=bool)


def _total_gram(upper_triangles: Array) -> Array:
    upper = upper_triangles.sum(axis=0, dtype=np.float64)
    return np.asarray(np.where(_below_diagonal(len(upper)), upper.T, upper))


def update_frobenius(
    rows: SparseRows,
    own: Array,
    other: Array,
    gram: Array,
    penalty: Penalty = NO_PENALTY,
    order: Ids | None = None,
    sweeps: int = 1,
    want_gram: bool = True,
) -> tuple[Array, float]:
    """Update `own` in place: by coordinate descent in this `order`, or else multiplicatively.

    `gram` is other' other. Returns own' own, and the size of the projected gradient.
    """
    width = own.shape[1]
    gram = (gram + penalty.l2 * np.eye(width) if penalty.l2 else gram).astype(own.dtype)
    operands: tuple[Any, ...] = rows.csr, own, other, gram, penalty.l1
    if order is not None:
        operands += order, sweeps
    blocks = rows.kernel_blocks(width)
    grams = np.zeros((len(blocks), width if want_gram else 0, width), own.dtype)
    calls = [(*operands, grams[i], *block) for i, block in enumerate(blocks)]
    violations = rows.run(kernels.update_mu if order is None else kernels.update_cd, calls, other)
    own_gram = _total_gram(grams) if want_gram else grams[0]
    return own_gram, 0.0 if order is None else sum(violations)


def update_kl(
    rows: SparseRows,
    own: Array,
    other: Array,
    out: Array,
    *,
    scale: Array | float = 1.0,
    divisor: Array | float = 1.0,
    l2: float = 0.0,
    least_dot: float,
    least_value: float = 0.0,
) -> Array:
    """Share each entry among the topics, and sum the shares per row into `out`, which may be `own`.

    Returns the column sums of `out`.
    """
    width = own.shape[1]
    scales, divisors = np.full(width, scale, own.dtype), np.full(width, divisor, own.dtype)
    operands = rows.csr, own, other, scales, divisors, l2, least_dot, least_value, out
    blocks = rows.kernel_blocks(width)
    totals = np.zeros((len(blocks), width))
    calls = [(*operands, totals[i], *block) for i, block in enumerate(blocks)]
    rows.run(kernels.update_kl, calls, other)
    return np.asarray(totals.sum(axis=0))


class OnlineUpdate(NamedTuple):
    gram: Array  # the new own' own, if there is a history
    gain: float  # the sum of the old own * gains
    squared_change: float
    squared_size: float


def update_online(
    own: Array,
    gains: Array | tuple[SparseRows, Array],
    weighted: bool,
    gram: Array,
    shifts: Array,
    least_value: float = 0.0,
    memory: float = 0.0,
    history: Array | None = None,
) -> OnlineUpdate:
    """own <- own * gains / (own gram + shifts), where `weighted` gains include the factor own.

    The gains may be given as two matrices to multiply, which saves a trip through memory.
    Each side of the fraction first gains `memory` times its value in `history`, which it replaces.
    """
    width = own.shape[1]
    history = np.empty((0, 0, 0), own.dtype) if history is None else history
    if isinstance(gains, tuple):
        x, other = gains[0].csr, gains[1]
    else:
        x, other = Csr(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, own.dtype)), gains
    operands = x, own, other, weighted, gram.astype(own.dtype), np.full(width, shifts, own.dtype)
    blocks = dense_blocks(len(own), width * width)
    grams = np.zeros((len(blocks), width if len(history) else 0, width), own.dtype)
    sums = np.zeros((len(blocks), 3))
    calls = [
        (*operands, least_value, memory, history, grams[i], sums[i], *block)
        for i, block in enumerate(blocks)
    ]
    parallel_calls(kernels.update_online, calls)
    return OnlineUpdate(_total_gram(grams) if len(history) else grams[0], *sums.sum(axis=0))


def sum_fit(rows: SparseRows, own: Array, other: Array, log_floor: float | None = None) -> float:
    """The sum over stored entries of x times the model, or, given a floor, times its logarithm."""
    operands = rows.csr, own, other, log_floor is not None, log_floor or 0.0
    calls = [(*operands, *block) for block in rows.kernel_blocks(own.shape[1])]
    return float(sum(rows.run(kernels.sum_fit, calls, other)))
