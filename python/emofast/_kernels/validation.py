"""From any SciPy sparse matrix to one that kernels may index without checking."""

import copy
from typing import Any

import numpy as np
from scipy import sparse

from emofast._kernels import kernels
from emofast._kernels.sparse_rows import SparseRows

_DUPLICATES = 1  # what the kernel inspect_rows returns for a repeated index
_OUT_OF_RANGE = 2  # and for one that is no column
_MOST_INDEX = np.iinfo(np.int32).max  # kernels hold indices in 32 bits


def rows_of(matrix: Any) -> SparseRows:
    """The arrays of a matrix from `checked_csr`."""
    indices = np.ascontiguousarray(matrix.indices, np.int32)
    n_columns = matrix.shape[1]
    return SparseRows.of(matrix.indptr, indices, np.ascontiguousarray(matrix.data), n_columns)


def _view(matrix: Any, data: Any) -> Any:
    """The same entries in a new object. SciPy's constructor would copy or scan the indices."""
    view, stored = copy.copy(matrix), matrix.indptr[-1]
    view.indptr = np.ascontiguousarray(matrix.indptr)
    view.indices = np.ascontiguousarray(matrix.indices[:stored])
    view.data = np.ascontiguousarray(data[:stored])
    return view


def _has_duplicates(matrix: Any, n_rows: int, n_columns: int) -> bool:
    """Inspect compressed rows, and refuse them if their indices lead out of the arrays."""
    indptr, indices = matrix.indptr, matrix.indices
    if len(indptr) != n_rows + 1 or indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("The sparse matrix is damaged: its indptr must start at 0 and never fall.")
    if indptr[-1] > min(len(indices), len(matrix.data)):
        raise ValueError("The sparse matrix is damaged: its indptr runs past its entries.")
    wraps = indices.dtype != np.int32 and (indices.view(f"u{indices.itemsize}") > _MOST_INDEX).any()
    rows = SparseRows.of(indptr, np.ascontiguousarray(indices, np.int32), matrix.data, n_columns)
    worst = max(rows.map(lambda *block: kernels.inspect_rows(*rows.csr[:2], n_columns, *block)))
    if wraps or worst == _OUT_OF_RANGE:
        raise ValueError(f"The sparse matrix has an index out of range [0, {n_columns}).")
    return worst == _DUPLICATES


def _has_sparse_booleans(frame: Any) -> bool:
    """As from ``pandas.get_dummies``. scikit-learn's validation does not make numbers of them."""
    dtypes = getattr(frame, "dtypes", ()) if getattr(frame, "ndim", 0) == 2 else ()
    return {getattr(dtype, "subtype", None) for dtype in dtypes} == {np.dtype(bool)}


def checked_csr(matrix: Any, keep: tuple[type, ...] = (np.float32, np.float64)) -> Any:
    """A CSR matrix with no duplicate entries, in float64 unless its type is one to `keep`.

    It may share the caller's arrays. Anything but a two-dimensional sparse matrix of real numbers
    is left for scikit-learn to judge.
    """
    if _has_sparse_booleans(matrix):
        return matrix * 1.0
    if not sparse.issparse(matrix) or matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        return matrix
    if max(matrix.shape) >= _MOST_INDEX:
        raise ValueError(f"The matrix is {matrix.shape}; neither side may reach {_MOST_INDEX}.")
    # SciPy's conversions trust the indices too.
    if matrix.format == "csc":
        _has_duplicates(matrix, *matrix.shape[::-1])
    elif matrix.format == "bsr":
        _has_duplicates(matrix, *np.floor_divide(matrix.shape, matrix.blocksize).tolist())
    elif matrix.format == "coo":
        matrix = type(matrix)((matrix.data, matrix.coords), matrix.shape)  # checks the ranges
    matrix = matrix.tocsr()
    duplicates = _has_duplicates(matrix, *matrix.shape)
    matrix = _view(matrix, matrix.data if matrix.dtype in keep else matrix.data.astype(np.float64))
    if duplicates:
        return _summed_copy(matrix)
    # Otherwise SciPy's sum, mean and min would sort the caller's arrays in place.
    matrix.has_canonical_format = True
    return matrix


def _summed_copy(matrix: Any) -> Any:
    matrix = matrix.copy()
    matrix.has_sorted_indices = matrix.has_canonical_format = False
    matrix.sum_duplicates()
    return matrix


def canonical_copy(matrix: Any) -> Any:
    """A matrix from `checked_csr`, sorted and with no stored zeros, as scikit-learn assumes."""
    if not sparse.issparse(matrix) or matrix.format != "csr":
        return matrix
    matrix = _summed_copy(matrix)
    matrix.eliminate_zeros()
    return matrix


def has_negative_entry(matrix: Any) -> bool:
    """Of a sparse matrix from `checked_csr`."""
    return matrix.format == "csr" and bool(matrix.data.min(initial=0) < 0)


def check_terms(estimator: object, attribute: str, matrix: Any) -> None:
    """Users set fitted attributes by hand, and a kernel would read past one that is too short."""
    n_terms = np.shape(getattr(estimator, attribute))[-1]
    if n_terms != matrix.shape[1]:
        raise ValueError(f"{attribute} has {n_terms} terms, but X has {matrix.shape[1]}.")
