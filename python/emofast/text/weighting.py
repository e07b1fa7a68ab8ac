"""Log-entropy and tf-idf weighting as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_extraction import text
from sklearn.utils.validation import check_is_fitted, validate_data

from emofast._kernels.arrays import Array
from emofast._kernels.routing import accelerated
from emofast._kernels.sklearn_private import (
    STOCK,
    StrOptions,
    check_parameters,
    checking_parameters,
    in_sklearn_flavour,
    version_obstacle,
)
from emofast._kernels.validation import (
    canonical_copy,
    check_terms,
    checked_csr,
    has_negative_entry,
    rows_of,
)
from emofast.text.parameters import describing_parameters
from emofast.text.set_output import FrameOutput, framed
from emofast.text.weight_formulas import Local, entropy_sums, entropy_weights, weigh

_stock = STOCK[text.TfidfTransformer]

_COUNT_TYPES = (np.float64, np.float32, np.int64)


def _as_csr(counts: Any) -> Any:
    return counts if sparse.issparse(counts) else sparse.csr_array(counts)


def _with_data(matrix: Any, data: Array) -> Any:
    return type(matrix)((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


@describing_parameters
class LogEntropyTransformer(
    FrameOutput,
    OneToOneFeatureMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,  # type: ignore[call-arg]
):
    """Weigh counts by ``log2(1 + tf) * g``, where g is 1 less the term's normalised entropy.

    Sparse counts give a CSR matrix, and dense ones an array.

    Parameters
    ----------
    {norm}

    Attributes
    ----------
    global_weights_ : ndarray of shape (n_features,)
        g: 1 for a term that only one document has, and 0 for one spread evenly over all.
    {input_features}

    Examples
    --------
    >>> from emofast import LogEntropyTransformer
    >>> LogEntropyTransformer(norm=None).fit_transform([[3, 2], [0, 2]])
    array([[2., 0.],
           [0., 0.]])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"norm": [StrOptions({"l1", "l2"}), None]}

    def __init__(self, norm: str | None = "l2") -> None:
        self.norm = norm

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the global weights.

        Parameters
        ----------
        X : sparse matrix or array-like of shape (n_documents, n_features)
            How often each term occurs in each document.
        y : None
            Ignored; it is there for pipelines.

        Returns
        -------
        self
        """
        self._fit(self._counts(X, reset=True))
        return self

    def transform(self, X: Any) -> Any:
        """Weigh the counts.

        Parameters
        ----------
        X : sparse matrix or array-like of shape (n_documents, n_features)
            How often each term occurs in each document.

        Returns
        -------
        sparse matrix or ndarray of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        check_is_fitted(self)
        return self._weigh(self._counts(X, reset=False), X)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn the global weights, and weigh the counts.

        Parameters
        ----------
        X : sparse matrix or array-like of shape (n_documents, n_features)
            How often each term occurs in each document.
        y : None
            Ignored; it is there for pipelines.

        Returns
        -------
        sparse matrix or ndarray of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        counts = self._counts(X, reset=True)
        self._fit(counts)
        return self._weigh(counts, X)

    def _counts(self, X: Any, reset: bool) -> Any:
        check_parameters(self)
        X = checked_csr(X, _COUNT_TYPES)
        return validate_data(
            self, X, accept_sparse="csr", dtype=_COUNT_TYPES, ensure_non_negative=True, reset=reset
        )

    def _fit(self, counts: Any) -> None:
        self.global_weights_ = entropy_weights(
            entropy_sums(rows_of(_as_csr(counts))), counts.shape[0]
        )

    def _weigh(self, counts: Any, X: Any) -> Any:
        check_terms(self, "global_weights_", counts)
        matrix = _as_csr(counts)
        weighted = weigh(rows_of(matrix), Local.LOG2_OF_ONE_PLUS, self.global_weights_, self.norm)
        matrix = _with_data(matrix, weighted.csr.data)
        return framed(self, matrix if sparse.issparse(counts) else matrix.toarray(), X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _counts_to_weigh(tfidf: Any, X: Any) -> Any:
    """Stored zeros stay, as in scikit-learn, unless their logarithm would be taken."""
    X = checked_csr(X, _COUNT_TYPES)
    takes_logarithm = tfidf.sublinear_tf and sparse.issparse(X) and X.format == "csr"
    return canonical_copy(X) if takes_logarithm and 0 in X.data else X


def _fit_obstacle(X: Any) -> str | None:
    return version_obstacle(text.TfidfTransformer) if sparse.issparse(X) else "the input is dense"


def _obstacle(tfidf: Any, X: Any) -> str | None:
    if obstacle := _fit_obstacle(X):
        return obstacle
    if tfidf.sublinear_tf and has_negative_entry(X):
        return "a negative count has no logarithm"
    if not tfidf.smooth_idf and not np.isfinite(getattr(tfidf, "idf_", 1)).all():
        return "an unseen term has an infinite weight"
    return None


def _tfidf(tfidf: Any, X: Any, copy: bool) -> Any:
    counts = _counts_to_weigh(tfidf, X)
    if not accelerated(tfidf, "transform", _obstacle(tfidf, counts)):
        return _stock["transform"](tfidf, counts, copy or counts is not X)
    check_is_fitted(tfidf)
    counts = validate_data(tfidf, counts, accept_sparse="csr", reset=False)
    if hasattr(tfidf, "idf_"):
        check_terms(tfidf, "idf_", counts)
    weights = tfidf.idf_ if hasattr(tfidf, "idf_") else np.ones(X.shape[1])
    local = Local.ONE_PLUS_LOG if tfidf.sublinear_tf else Local.COUNT
    data = counts.data
    own = X.format == "csr" and np.may_share_memory(data, X.data) and data.flags.carray
    if not copy and own and data.dtype.kind == "f":
        weigh(rows_of(counts), local, weights, tfidf.norm, out=data)
        return in_sklearn_flavour(X)
    weighted = weigh(rows_of(counts), local, weights, tfidf.norm)
    return in_sklearn_flavour(_with_data(counts, weighted.csr.data))


@describing_parameters
class TfidfTransformer(FrameOutput, text.TfidfTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Weigh counts by how few documents have each term.

    This is `sklearn.feature_extraction.text.TfidfTransformer` on emofast's kernels. It gives the
    same weights, and adds `set_output`. Dense input runs in scikit-learn.

    Parameters
    ----------
    {norm}
    {tfidf}

    Attributes
    ----------
    {learnt_idf}
    {input_features}

    Examples
    --------
    >>> from emofast import CountVectorizer, TfidfTransformer
    >>> counts = CountVectorizer().fit_transform(["so so glad", "so sad"])
    >>> TfidfTransformer(norm=None).fit_transform(counts).toarray().round(2)
    array([[1.41, 0.  , 2.  ],
           [0.  , 1.41, 1.  ]])
    """

    @checking_parameters
    def fit(self, X: Any, y: Any = None) -> Any:
        """Learn the inverse document frequencies.

        Parameters
        ----------
        X : sparse matrix or array-like of shape (n_documents, n_features)
            How often each term occurs in each document.
        y : None
            Ignored; it is there for pipelines.

        Returns
        -------
        self
        """
        if not accelerated(self, "fit", _fit_obstacle(X)):
            return _stock["fit"](self, X)
        # A stored zero counts as an occurrence: hashed terms of opposite signs leave one.
        X = validate_data(self, checked_csr(X, _COUNT_TYPES), accept_sparse="csr")
        if self.use_idf:
            dtype = np.float32 if X.dtype == np.float32 else np.float64
            frequencies = rows_of(X).count_columns().sum(axis=0) + int(self.smooth_idf)
            self.idf_ = np.log((X.shape[0] + int(self.smooth_idf)) / frequencies.astype(dtype)) + 1
        return self

    def transform(self, X: Any, copy: bool = True) -> Any:
        """Weigh the counts.

        Parameters
        ----------
        X : sparse matrix or array-like of shape (n_documents, n_features)
            How often each term occurs in each document.
        copy : bool, default=True
            Whether X is left alone. Otherwise a floating-point CSR matrix is overwritten.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        return framed(self, _tfidf(self, X, copy), X)
