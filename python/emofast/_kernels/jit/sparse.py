"""Checking and transposing CSR matrices."""

import numpy as np

from emofast._kernels.arrays import Array, Csr, Ids, Offsets
from emofast._kernels.jit.compiling import kernel
from emofast._kernels.jit.memory import pointer, prefetch
from emofast._kernels.jit.tiles import later_indices, sparse

# What inspect_rows finds. The worst is the largest.
_CLEAN = 0
_DUPLICATES = 1
_OUT_OF_RANGE = 2


@kernel
def inspect_rows(indptr: Offsets, indices: Ids, n_columns: int, begin: int, end: int) -> int:
    first, last, index = indptr[begin], indptr[end], pointer(indices)
    if first == last:
        return _CLEAN
    highest, falls = np.uint32(index[first]), 0
    for at in range(first + 1, last):
        highest = max(highest, np.uint32(index[at]))
        falls += index[at] <= index[at - 1]
    if highest >= n_columns:
        return _OUT_OF_RANGE

    # In sorted rows, the index falls only where a row starts.
    for row in range(begin + 1, end):
        if first < indptr[row] < indptr[row + 1]:
            falls -= index[indptr[row]] <= index[indptr[row] - 1]
    if falls == 0:
        return _CLEAN

    last_row = np.zeros(n_columns, np.int32)
    for row in range(begin, end):
        for at in range(indptr[row], indptr[row + 1]):
            if last_row[index[at]] == row - begin + 1:
                return _DUPLICATES
            last_row[index[at]] = row - begin + 1
    return _CLEAN


@kernel
def count_columns(indices: Ids, counts: Offsets) -> None:
    count = pointer(counts)
    for index in indices:
        count[index] += 1


@kernel
def scatter_rows(x: Csr, cursors: Offsets, indices: Ids, data: Array, begin: int, end: int) -> None:
    rows, cursor, to_indices, to_data = sparse(x), pointer(cursors), pointer(indices), pointer(data)
    for row in range(begin, end):
        later = later_indices(rows, rows.indptr[row + 1])
        for at in range(rows.indptr[row], rows.indptr[row + 1]):
            soon = cursor[later[at]]
            prefetch(to_indices + soon)
            prefetch(to_data + soon)
            to = cursor[rows.indices[at]]
            cursor[rows.indices[at]] = to + 1
            to_indices[to], to_data[to] = row, rows.data[at]
