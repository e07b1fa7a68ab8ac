"""Singular vectors, as the eigenvectors of the smaller Gram matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from emofast._kernels.arrays import Array
from emofast._kernels.layout import pad, zero_factor
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition.dense_algebra import gram_schmidt
from emofast.decomposition.lanczos import leading_eigenpairs

# A singular value's error is about the square of its residual.
DEFAULT_TOL = {"float32": 1e-3, "float64": 1e-5}
# A Gram matrix squares the spectrum. Where its eigenvalues span more, float32 is not enough.
_FLOAT32_SPAN = 1e4
# Past this span, SciPy's last step on the matrix itself finds the weak vectors better.
_ARPACK_SPAN = 1e6


@dataclass(frozen=True)
class DenseRows:
    """A dense matrix with the products of `SparseRows`."""

    matrix: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.matrix.dtype

    def multiply(self, dense: Array, out: Array | None = None) -> Array:
        n_rows, n_columns = self.shape
        product = zero_factor(n_rows, dense.shape[1], dense.dtype) if out is None else out
        np.matmul(self.matrix, dense[:n_columns], out=product[:n_rows])
        return product

    def transposed(self) -> "DenseRows":
        return DenseRows(self.matrix.T)


Rows = SparseRows | DenseRows


def _largest_entry(rows: Rows) -> float:
    entries = rows.matrix if isinstance(rows, DenseRows) else rows.csr.data
    return float(max(entries.max(initial=0), -entries.min(initial=0))) or 1.0


def has_moderate_entries(rows: Rows) -> bool:
    """The Gram matrix of a block's product holds their fourth powers, which must stay in range."""
    return 1e-4 < _largest_entry(rows) < (1e4 if rows.dtype == np.float32 else 1e40)


def _in_float64(rows: Rows, scale: float) -> Rows:
    if isinstance(rows, DenseRows):
        return DenseRows(rows.matrix.astype(np.float64) * scale)
    return rows.with_data(rows.csr.data.astype(np.float64) * scale)


def lanczos_components(rows: Rows, k: int, tol: float, seed: int) -> tuple[Array, Array]:
    """The k leading squared singular values, up to a factor, and the right vectors, padded."""
    if has_moderate_entries(rows):
        squares, vectors = _lanczos_components(rows, k, tol, seed)
        if rows.dtype == np.float64 or squares[0] < _FLOAT32_SPAN * squares[-1]:
            return squares, vectors
    precise = _in_float64(rows, 1 / _largest_entry(rows))
    squares, vectors = _lanczos_components(precise, k, tol, seed)
    return squares, pad(vectors[: rows.shape[1], :k], rows.dtype)


def components_like_arpack(
    rows: SparseRows, k: int, tol: float, random_state: np.random.RandomState
) -> Array | None:
    """The right singular vectors, to the residual that SciPy asks of ARPACK.

    That is the square of `tol`, or rounding. None if the spectrum is too wide to square.
    """
    rounding = 4 * float(np.finfo(rows.dtype).eps)
    squares, vectors = lanczos_components(rows, k, max(tol * tol, rounding), seed=0)
    if not squares[0] < _ARPACK_SPAN * squares[-1]:
        return None
    random_state.uniform(-1, 1, min(rows.shape))  # as scikit-learn does, to start ARPACK
    return vectors


def gram_of(rows: Rows, columns: Rows) -> Callable[[Array, Array | None], Array]:
    """X' X times a block, given X and X'. The memory for X times the block is used again."""
    between: dict[int, Array] = {}

    def product(block: Array, out: Array | None) -> Array:
        between[block.shape[1]] = rows.multiply(block, between.get(block.shape[1]))
        return columns.multiply(between[block.shape[1]], out)

    return product


def _lanczos_components(rows: Rows, k: int, tol: float, seed: int) -> tuple[Array, Array]:
    n_documents, n_terms = rows.shape
    on_terms = n_terms <= n_documents or k > n_documents
    columns = rows.transposed()
    inner, outer = (rows, columns) if on_terms else (columns, rows)
    rng, tol = np.random.default_rng(seed), tol or DEFAULT_TOL[rows.dtype.name]
    product = gram_of(inner, outer)
    values, vectors = leading_eigenpairs(product, inner.shape[1], k, rows.dtype, tol, rng)
    if on_terms:
        return values, vectors
    if values[0] < _FLOAT32_SPAN * values[-1]:
        vectors[:, :k] /= np.sqrt(values)
        vectors = columns.multiply(vectors)  # orthonormal, but for epsilon times that span
        return values, vectors if rows.dtype == np.float64 else gram_schmidt(vectors, k)
    vectors = columns.multiply(vectors)
    # Householder's QR also fills in the directions that a rank-deficient matrix lacks.
    return values, pad(linalg.qr(vectors[:n_terms, :k], mode="economic")[0])
