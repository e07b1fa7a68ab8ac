"""One pass over the documents, or over the terms when given the transpose.

`own` is the factor of the rows that are passed over, and `other` that of their columns.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Ids
from emofast._kernels.rows import SparseRows


class Penalty(NamedTuple):
    l1: float = 0.0
    l2: float = 0.0


NO_PENALTY = Penalty()


@lru_cache(4)
def _below_diagonal(width: int) -> Array:
    return np.tri(width, k=-1, dtype=bool)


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

    def update(begin: int, end: int) -> tuple[Array, float]:
        own_gram = np.zeros((width if want_gram else 0, width), own.dtype)
        operands = rows.csr, own, other, gram, penalty.l1
        if order is None:
            kernels.update_mu(*operands, own_gram, begin, end)
            return own_gram, 0.0
        return own_gram, kernels.update_cd(*operands, order, sweeps, own_gram, begin, end)

    grams, violations = zip(*rows.map(update, width), strict=True)
    upper = sum(grams[1:], grams[0].astype(np.float64))
    return np.where(_below_diagonal(width), upper.T, upper) if want_gram else upper, sum(violations)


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

    def update(begin: int, end: int) -> Array:
        totals = np.zeros(width)
        kernels.update_kl(
            rows.csr,
            own,
            other,
            scales,
            divisors,
            l2,
            least_dot,
            least_value,
            out,
            totals,
            begin,
            end,
        )
        return totals

    totals: Array = np.sum(rows.map(update, width), axis=0)
    return totals


def sum_fit(rows: SparseRows, own: Array, other: Array, log_floor: float | None = None) -> float:
    """The sum over stored entries of x times the model, or, given a floor, times its logarithm."""
    logarithm, floor = log_floor is not None, log_floor or 0.0
    return sum(
        rows.map(
            lambda *block: kernels.sum_fit(rows.csr, own, other, logarithm, floor, *block),
            own.shape[1],
        )
    )
