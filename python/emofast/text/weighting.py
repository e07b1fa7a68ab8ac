"""Log-entropy and tf-idf weighting as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_extraction import text
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from emofast._kernels.arrays import Array
from emofast._kernels.routing import accelerated
from emofast._kernels.validation import checked_csr, rows_of
from emofast.text.weights import Local, entropy_sums, entropy_weights, weigh

# Taken now, because emofast.accel puts the methods below in their place.
_stock_fit = text.TfidfTransformer.fit
_stock_transform = text.TfidfTransformer.transform

_COUNT_TYPES = (np.float64, np.float32, np.int64)


def in_sklearn_flavour(matrix: Any) -> Any:
    """As a sparse matrix or a sparse array, whichever scikit-learn is set to return."""
    align = getattr(text, "_align_api_if_sparse", sparse.csr_matrix)
    return align(matrix)


def _with_data(matrix: Any, data: Array) -> Any:
    return type(matrix)((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


class LogEntropyTransformer(
    OneToOneFeatureMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Weigh counts by ``log2(1 + tf) * g``, where g is 1 less the term's normalised entropy.

    Parameters
    ----------
    norm : {"l2", "l1", None}, default="l2"
        The norm that each row is scaled to 1 in.

    Attributes
    ----------
    global_weights_ : ndarray of shape (n_features,)
        g: 1 for a term that only one document has, and 0 for one spread evenly over all.

    Examples
    --------
    >>> from emofast import LogEntropyTransformer
    >>> LogEntropyTransformer(norm=None).fit_transform([[3, 2], [0, 2]]).toarray()
    array([[2., 0.],
           [0., 0.]])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"norm": [StrOptions({"l1", "l2"}), None]}

    def __init__(self, norm: str | None = "l2") -> None:
        self.norm = norm

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the global weights from a matrix of counts."""
        self._fit(self._counts(X, reset=True))
        return self

    def transform(self, X: Any) -> Any:
        """The weighted counts, as a CSR matrix."""
        check_is_fitted(self)
        return self._weigh(self._counts(X, reset=False))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit` and `transform`, checking X once."""
        counts = self._counts(X, reset=True)
        self._fit(counts)
        return self._weigh(counts)

    def _counts(self, X: Any, reset: bool) -> Any:
        self._validate_params()
        X = checked_csr(X, _COUNT_TYPES)
        X = validate_data(
            self, X, accept_sparse="csr", dtype=_COUNT_TYPES, ensure_non_negative=True, reset=reset
        )
        return X if sparse.issparse(X) else in_sklearn_flavour(sparse.csr_array(X))

    def _fit(self, counts: Any) -> None:
        self.global_weights_ = entropy_weights(entropy_sums(rows_of(counts)), counts.shape[0])

    def _weigh(self, counts: Any) -> Any:
        weighted = weigh(rows_of(counts), Local.LOG2_OF_ONE_PLUS, self.global_weights_, self.norm)
        return _with_data(counts, weighted.csr.data)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _obstacle(X: Any) -> str | None:
    return None if sparse.issparse(X) else "the input is dense"


class TfidfTransformer(text.TfidfTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """`sklearn.feature_extraction.text.TfidfTransformer`, on emofast's kernels.

    It takes the same parameters and has the same attributes. Dense input runs in scikit-learn.
    """

    def fit(self, X: Any, y: Any = None) -> Any:
        """Learn the inverse document frequencies."""
        if not accelerated(self, "fit", _obstacle(X)):
            return _stock_fit(self, X)
        self._validate_params()
        X = validate_data(self, checked_csr(X, _COUNT_TYPES), accept_sparse="csr")
        if self.use_idf:
            dtype = np.float32 if X.dtype == np.float32 else np.float64
            frequencies = rows_of(X).count_columns().sum(axis=0) + int(self.smooth_idf)
            self.idf_ = np.log((X.shape[0] + int(self.smooth_idf)) / frequencies.astype(dtype)) + 1
        return self

    def transform(self, X: Any, copy: bool = True) -> Any:
        """The tf-idf matrix. Without `copy`, floating-point CSR input is overwritten."""
        if not accelerated(self, "transform", _obstacle(X)):
            return _stock_transform(self, X, copy)
        check_is_fitted(self)
        counts = validate_data(self, checked_csr(X, _COUNT_TYPES), accept_sparse="csr", reset=False)
        weights = self.idf_ if hasattr(self, "idf_") else np.ones(X.shape[1])
        if len(weights) != X.shape[1]:
            raise ValueError(f"idf_ has {len(weights)} terms, but X has {X.shape[1]}.")
        local = Local.ONE_PLUS_LOG if self.sublinear_tf else Local.COUNT
        data = counts.data
        own = X.format == "csr" and np.may_share_memory(data, X.data) and data.flags.carray
        if not copy and own and data.dtype.kind == "f":
            weigh(rows_of(counts), local, weights, self.norm, out=data)
            return in_sklearn_flavour(X)
        weighted = weigh(rows_of(counts), local, weights, self.norm)
        return in_sklearn_flavour(_with_data(counts, weighted.csr.data))
