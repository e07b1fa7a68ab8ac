"""Truncated SVD as a scikit-learn estimator."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn import decomposition
from sklearn.utils import check_random_state
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted, validate_data

from emofast._kernels.arrays import Array
from emofast._kernels.blas import serial_blas
from emofast._kernels.layout import pad, transpose
from emofast._kernels.routing import accelerated
from emofast._kernels.sklearn_private import (
    STOCK,
    StrOptions,
    checking_parameters,
    constraints_of,
    version_obstacle,
)
from emofast._kernels.sparse_rows import SparseRows
from emofast._kernels.validation import canonical_copy, check_terms, checked_csr, rows_of
from emofast.decomposition.dense_algebra import sum_in_pieces
from emofast.decomposition.lanczos_svd import DenseRows, components_like_arpack, lanczos_components
from emofast.decomposition.randomized_svd import randomized_svd
from emofast.decomposition.row_blocks import Block

_stock = STOCK[decomposition.TruncatedSVD]

# Up to here, scikit-learn takes power_iteration_normalizer="auto" for "none".
_MOST_UNNORMALISED_ITERATIONS = 2
# Entries times components. Below it, ARPACK's single vectors are quicker than Lanczos's blocks.
_LEAST_ARPACK_WORK = 1 << 20


def _reduce(rows: SparseRows, components: Array) -> Array:
    """X V, block by block, so that the padded product is never held whole."""
    vectors = pad(components.T, np.result_type(rows.dtype, components.dtype))
    rows = rows.with_data(rows.csr.data.astype(vectors.dtype, copy=False))
    reduced = np.empty((rows.shape[0], len(components)), vectors.dtype)

    def reduce_block(begin: int, end: int) -> None:
        part = rows.slice(begin, end).multiply(vectors)
        reduced[begin:end] = part[: len(reduced) - begin, : len(components)]

    rows.map(reduce_block, 4 * vectors.shape[1])
    return reduced


def _column_moments(matrix: Array) -> tuple[Array, Array]:
    """Each column's norm and variance, summed in float64."""
    origin = matrix[0].astype(np.float64)  # near the mean, so that the variance does not cancel

    def sums(part: Array) -> list[Array]:
        part = part - origin
        return [np.einsum("ij->j", part), np.einsum("ij,ij->j", part, part)]

    offset, square = sum_in_pieces(matrix, sums) / len(matrix)
    variance = np.maximum(square - offset**2, 0)
    return np.sqrt(len(matrix) * (variance + (origin + offset) ** 2)), variance


def _find_components(svd: Any, X: Any) -> tuple[Array, Array | None] | None:
    """The right singular vectors as a padded block, and the singular values if they are known."""
    k, random_state = svd.n_components, check_random_state(svd.random_state)
    if k > X.shape[1]:
        raise ValueError(f"n_components({k}) must be <= n_features({X.shape[1]}).")
    if svd.algorithm == "lanczos":
        seed = random_state.randint(np.iinfo(np.int32).max)
        if not sparse.issparse(X):
            return lanczos_components(DenseRows(X), k, svd.tol, seed)[1], None
        with serial_blas():
            return lanczos_components(rows_of(X), k, svd.tol, seed)[1], None
    rows = rows_of(X)
    with serial_blas():
        if svd.algorithm == "arpack":
            vectors = components_like_arpack(rows, k, svd.tol, random_state)
            return None if vectors is None else (vectors, None)
        found = randomized_svd(Block(rows), k, svd.n_oversamples, svd.n_iter, random_state)
    return found and (found[2].vectors(), found[1])


def _skips_normalising(svd: Any) -> bool:
    """Such power iterations lose the weaker vectors to rounding, and ours would keep them."""
    if svd.power_iteration_normalizer == "auto":
        return bool(0 < svd.n_iter <= _MOST_UNNORMALISED_ITERATIONS)
    return bool(svd.power_iteration_normalizer == "none" and svd.n_iter)


def _obstacle(svd: Any, X: Any) -> str | None:
    if svd.algorithm == "lanczos":
        return None
    if obstacle := version_obstacle(decomposition.TruncatedSVD):
        return obstacle
    if svd.algorithm == "arpack" and sparse.issparse(X):
        if svd.n_components >= min(X.shape):
            return "ARPACK cannot find so many components"
        if X.nnz * svd.n_components < _LEAST_ARPACK_WORK:
            return "the input is too small to gain"
    if svd.algorithm == "randomized" and _skips_normalising(svd):
        return "its power iterations are not normalised"
    return None if sparse.issparse(X) else "the input is dense"


class TruncatedSVD(decomposition.TruncatedSVD):
    """Latent semantic analysis: the leading singular vectors of a matrix, which is not centred.

    This is `sklearn.decomposition.TruncatedSVD` on emofast's kernels. It adds
    ``algorithm="lanczos"``, and defaults to it.

    Parameters
    ----------
    n_components : int, default=2
        How many vectors to find; 100 is usual for text. At most the number of terms, and for
        ``"arpack"`` fewer than both documents and terms.
    algorithm : {"lanczos", "arpack", "randomized"}, default="lanczos"
        ``"lanczos"`` finds the true vectors, to `tol`. ``"arpack"`` gives ARPACK's answer, which
        by default is exact but for rounding; on large sparse input Lanczos computes it.
        ``"randomized"`` gives scikit-learn's approximation, whose last values are a few percent
        low on text.
    n_iter : int, default=5
        The power iterations of ``"randomized"``. More of them make it more accurate.
    n_oversamples : int, default=10
        The extra vectors that ``"randomized"`` carries along, to the same end.
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        How ``"randomized"`` keeps its vectors apart. ``"none"``, which ``"auto"`` means for up to
        two iterations, runs in scikit-learn. The others differ only in rounding.
    random_state : int or numpy.random.RandomState, optional
        The source of the starting vectors. An integer makes a fit repeatable.
    tol : float, default=0.0
        ``"lanczos"`` stops when each residual is below `tol` times its eigenvalue; 0 stands for
        1e-3 in float32 and 1e-5 in float64. A singular value's error is about the square of that,
        or up to `tol` itself where two of them are closer than `tol`. ``"arpack"`` holds the
        residuals to the square of `tol`, and 0 stands for rounding.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The right singular vectors. The largest entry of each is positive.
    singular_values_ : ndarray of shape (n_components,)
        From the largest down.
    explained_variance_ : ndarray of shape (n_components,)
        The variance of the documents along each vector.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The same, as a share of their whole variance.
    n_features_in_ : int
        The number of terms.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of X's columns, if it had any.

    Examples
    --------
    >>> from emofast import TruncatedSVD
    >>> svd = TruncatedSVD(2).fit([[3, 0, 0], [0, 2, 0], [0, 0, 1]])
    >>> svd.singular_values_.round(6)
    array([3., 2.])
    >>> svd.transform([[5, 1, 7]]).round(6)
    array([[5., 1.]])
    """

    explained_variance_ratio_: Array
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **constraints_of(decomposition.TruncatedSVD),
        "algorithm": [StrOptions({"arpack", "lanczos", "randomized"})],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "lanczos",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
    ) -> None:
        super().__init__(
            n_components,
            algorithm=algorithm,
            n_iter=n_iter,
            n_oversamples=n_oversamples,
            power_iteration_normalizer=power_iteration_normalizer,
            random_state=random_state,
            tol=tol,
        )

    @checking_parameters
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Find the components of X, and project X on them.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row per document.
        y : None
            Unused; pipelines pass it.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Each document's place along each component.
        """
        X, found = checked_csr(X), None
        if not (obstacle := _obstacle(self, X)):
            X = validate_data(
                self, X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_min_features=2
            )
            found = _find_components(self, X)
            obstacle = None if found else "the matrix is small or badly conditioned"
        if not accelerated(self, "fit", obstacle) or not found:
            reduced = _stock["fit_transform"](self, canonical_copy(X))
            np.nan_to_num(self.explained_variance_ratio_, copy=False, posinf=0)  # X is constant
            return reduced

        vectors, values = found
        components = transpose(vectors, X.shape[1], self.n_components)
        components[components.max(axis=1) < -components.min(axis=1)] *= -1
        if sparse.issparse(X):
            reduced = _reduce(rows_of(X), components)
            total_variance = mean_variance_axis(X, axis=0)[1].sum()
        else:
            reduced, total_variance = X @ components.T, X.var(axis=0).sum()
        norms, variances = _column_moments(reduced)
        # Equal singular values may differ by rounding, the wrong way round.
        values = np.sort(norms)[::-1] if values is None else values
        self.components_ = components
        self.singular_values_ = values.astype(X.dtype)
        self.explained_variance_ = variances.astype(X.dtype)
        self.explained_variance_ratio_ = self.explained_variance_ / (total_variance or 1)
        return reduced

    def transform(self, X: Any) -> Any:
        """Project documents on the fitted components.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row per document.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Each document's place along each component.
        """
        given, X = X, checked_csr(X)
        obstacle = None if sparse.issparse(X) else "the input is dense"
        if not obstacle and X.nnz < X.shape[-1]:  # padding the components would cost more
            obstacle = "the input is too small to gain"
        if not accelerated(self, "transform", obstacle):
            return _stock["transform"](self, given)
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        check_terms(self, "components_", X)
        dtype = np.result_type(given.dtype, self.components_.dtype)
        return _reduce(rows_of(X), self.components_).astype(dtype, copy=False)
