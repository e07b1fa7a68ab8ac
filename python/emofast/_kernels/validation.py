"""From any SciPy sparse matrix to one that kernels may index without checking."""

from typing import Any

import numpy as np
from scipy import sparse

from emofast._kernels import kernels
from emofast._kernels.rows import SparseRows

_DUPLICATES, _OUT_OF_RANGE = 1, 2
_MOST_INDEX = np.iinfo(np.int32).max


def rows_of(matrix: Any) -> SparseRows:
    """The arrays of a matrix from `checked_csr`."""
    indices = np.ascontiguousarray(matrix.indices, np.int32)
    n_columns = matrix.shape[1]
    return SparseRows.of(matrix.indptr, indices, np.ascontiguousarray(matrix.data), n_columns)


def _view(matrix: Any, data: Any) -> Any:
    """The same entries in a new object. SciPy's constructor would copy or scan the indices."""
    view = type(matrix)(matrix.shape, dtype=data.dtype)
    stored = matrix.indptr[-1]
    view.indptr, view.indices, view.data = matrix.indptr, matrix.indices[:stored], data[:stored]
    return view


def _has_duplicates(matrix: Any) -> bool:
    """Inspect a CSR matrix, and refuse it if following its indices would leave the arrays."""
    indptr, indices, (n_rows, n_columns) = matrix.indptr, matrix.indices, matrix.shape
    if len(indptr) != n_rows + 1 or indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("The sparse matrix is damaged: its indptr must start at 0 and never fall.")
    if indptr[-1] > min(len(indices), len(matrix.data)):
        raise ValueError("The sparse matrix is damaged: its indptr runs past its entries.")
    wraps = indices.dtype != np.int32 and (indices.view(f"u{indices.itemsize}") > _MOST_INDEX).any()
    rows = rows_of(matrix)
    worst = max(rows.map(lambda *block: kernels.inspect_rows(*rows.csr[:2], n_columns, *block)))
    if wraps or worst == _OUT_OF_RANGE:
        raise ValueError(f"The sparse matrix has an index out of range [0, {n_columns}).")
    return worst == _DUPLICATES


def checked_csr(matrix: Any, keep: tuple[type, ...] = (np.float32, np.float64)) -> Any:
    """A CSR matrix with no duplicate entries, in float64 unless its type is one to `keep`.

    It may share the caller's arrays. Anything but a two-dimensional sparse matrix of real numbers
    is returned as it is, for scikit-learn to judge.
    """
    if not sparse.issparse(matrix) or matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        return matrix
    if max(matrix.shape) >= _MOST_INDEX:
        raise ValueError(f"The matrix is {matrix.shape}; neither side may reach {_MOST_INDEX}.")
    if matrix.format == "csc":
        flipped = sparse.csr_array(matrix.shape[::-1])
        flipped.indptr, flipped.indices, flipped.data = matrix.indptr, matrix.indices, matrix.data
        _has_duplicates(flipped)
    elif matrix.format == "coo":
        matrix = type(matrix)((matrix.data, matrix.coords), matrix.shape)  # checks the ranges
    matrix = matrix.tocsr()
    duplicates = _has_duplicates(matrix)
    matrix = _view(matrix, matrix.data if matrix.dtype in keep else matrix.data.astype(np.float64))
    if duplicates:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    # Otherwise SciPy's sum, mean and min would sort the caller's arrays in place.
    matrix.has_canonical_format = True
    return matrix


def private_copy(matrix: Any) -> Any:
    """A matrix from `checked_csr` that scikit-learn is free to sort in place."""
    return matrix.copy() if sparse.issparse(matrix) else matrix
