"""Term weighting: a local function of the count, times a global weight, then a norm per row."""

import math

import numpy as np

from emofast._kernels.arrays import Array, Csr
from emofast._kernels.jit.compiling import inline, inner, kernel
from emofast._kernels.jit.memory import Pointer, pointer, release
from emofast._kernels.jit.tiles import sparse

_COUNT, _ONE_PLUS_LOG, _LOG2_OF_ONE_PLUS, _TIMES_LOG = range(4)
_LOG2_OF_E = math.log2(math.e)
_TABULATED = 64


@inner
def _compute(function: int, count: float) -> float:
    if function == _TIMES_LOG:
        return count * math.log(count) if count > 0 else 0.0
    return 1 + math.log(count) if function == _ONE_PLUS_LOG else math.log1p(count) * _LOG2_OF_E


@inner
def _tabulate(function: int) -> Array:
    """The values for the small whole numbers that most counts are."""
    table = np.empty(_TABULATED)
    for count in range(_TABULATED):
        table[count] = _compute(function, float(count))
    return table


@inline
def _apply(function: int, table: Pointer, count: float) -> float:
    listed = 0 <= count < _TABULATED and int(count) == count
    return table[int(count)] if listed else _compute(function, np.float64(count))


@kernel
def sum_entropy(x: Csr, sums: Array, begin: int, end: int) -> None:
    rows, table = sparse(x), _tabulate(_TIMES_LOG)
    for at in range(rows.indptr[begin], rows.indptr[end]):
        term, count = pointer(sums) + 2 * rows.indices[at], rows.data[at]
        term[0] += count
        term[1] += _apply(_TIMES_LOG, pointer(table), count)
    release(table)


@kernel
def weigh_rows(
    x: Csr, local: int, global_weights: Array, norm: int, out: Array, begin: int, end: int
) -> None:
    rows, table = sparse(x), _tabulate(local)
    per_term, weights = pointer(global_weights), pointer(out)
    for row in range(begin, end):
        first, stop, size = rows.indptr[row], rows.indptr[row + 1], 0.0
        for at in range(first, stop):
            count = rows.data[at]
            weight = count if local == _COUNT else _apply(local, pointer(table), count)
            weights[at] = weight
            if len(global_weights):
                weights[at] *= per_term[rows.indices[at]]
            weight = np.float64(weights[at])
            size += abs(weight) if norm == 1 else weight * weight
        if norm and size:
            size = math.sqrt(size) if norm == 2 else size
            for at in range(first, stop):
                weights[at] /= size
    release(table)
