"""Probabilistic latent semantic analysis as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from emofast._kernels.arrays import Array
from emofast._kernels.layout import pad, transpose, unpad
from emofast._kernels.sklearn_private import Interval, StrOptions, check_parameters
from emofast._kernels.sparse_rows import SparseRows
from emofast._kernels.validation import canonical_copy, check_terms, checked_csr, rows_of
from emofast.decomposition import tempered_em
from emofast.decomposition.dense_algebra import column_sums
from emofast.decomposition.row_blocks import Block

_MOST_FOLDING_STEPS = 50  # with the topics fixed, a mixture has nearly settled by then


class PLSA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Hofmann's aspect model of a document-term matrix, fitted by tempered EM.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    beta : float in (0, 1] or "auto", default="auto"
        The inverse temperature; 1 is plain EM. ``"auto"`` lowers it while that helps on a held-out
        tenth of the counts, and then finishes on all of them.
    max_iter : int, default=100
        The most iterations, annealing included.
    tol : float, default=1e-4
        Stop when an iteration changes the perplexity by less than this share.
    random_state : int, RandomState or None, default=None
        Draws the start and the held-out counts.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        P(w|z): each topic's distribution over the terms.
    topic_weights_ : ndarray of shape (n_components,)
        P(z): each topic's share of the words.
    beta_ : float
        The inverse temperature that was given or chosen.
    n_iter_ : int
        The iterations made.
    n_features_in_ : int
        The number of terms.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of X's columns, if it had any.

    Examples
    --------
    >>> from emofast import PLSA
    >>> counts = [[4, 4, 0, 0], [0, 0, 5, 5]]
    >>> round(PLSA(2, beta=1, random_state=0).fit(counts).perplexity(counts), 3)
    2.0
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "beta": [Interval(Real, 0, 1, closed="right"), StrOptions({"auto"})],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_components: int = 10,
        *,
        beta: float | str = "auto",
        max_iter: int = 100,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the topics of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.
        y : None
            Unused; pipelines pass it.

        Returns
        -------
        PLSA
            This estimator, fitted.
        """
        check_parameters(self)
        block, k = Block(self._rows(X, reset=True)), self.n_components
        n_terms, seed = block.shape[1], check_random_state(self.random_state).randint(2**31 - 1)
        tempered_em.start_evenly(block, k)
        terms = tempered_em.random_terms(n_terms, k, block.dtype, seed)
        if isinstance(self.beta, str):
            budget = self.max_iter - max(self.max_iter // 10, 1)
            terms, self.beta_, annealed = tempered_em.anneal(block, terms, budget, self.tol, seed)
        else:
            self.beta_, annealed = float(self.beta), 0
        terms, steps = tempered_em.converge(
            block, terms, self.beta_, self.max_iter - annealed, self.tol
        )
        self.n_iter_ = annealed + steps

        totals = column_sums(terms)[:k]
        self.components_ = transpose(terms, n_terms, k)
        self.components_[totals == 0] = 1
        self.components_ /= np.where(totals > 0, totals, n_terms).astype(block.dtype)[:, np.newaxis]
        self.topic_weights_ = totals / totals.sum() if totals.any() else np.full(k, 1 / k)
        return self

    def transform(self, X: Any) -> Array:
        """Find each document's mixture of the fitted topics.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            P(z|d). An empty document gets P(z).
        """
        rows, mixtures, _ = self._fold_in(X)
        mixtures = unpad(mixtures, rows.shape[0], len(self.components_))
        mixtures[np.einsum("ij->i", mixtures) == 0] = self.topic_weights_
        return mixtures

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of X's words, given its documents.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.
        y : None
            Unused; pipelines pass it.

        Returns
        -------
        float
            The sum of each count times ln P(w|d). Higher is better.
        """
        return tempered_em.log_likelihood(*self._fold_in(X))[0]

    def perplexity(self, X: Any) -> float:
        """Among how many words the model is, in effect, guessing.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.

        Returns
        -------
        float
            The exponential of minus the log-likelihood per word. Lower is better.
        """
        fit, count = tempered_em.log_likelihood(*self._fold_in(X))
        return float(np.exp(-fit / (count or 1)))

    def _rows(self, X: Any, reset: bool) -> SparseRows:
        X = validate_data(
            self,
            checked_csr(X),
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_non_negative=True,
            reset=reset,
        )
        if not sparse.issparse(X):
            return rows_of(sparse.csr_array(X))
        # Counts are held out entry by entry, so the draws must meet them in one fixed order.
        return rows_of(canonical_copy(X) if reset and self.beta == "auto" else X)

    def _fold_in(self, X: Any) -> tuple[SparseRows, Array, Array]:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        check_terms(self, "components_", rows)
        terms, steps = pad(self.components_.T, rows.dtype), min(self.max_iter, _MOST_FOLDING_STEPS)
        return rows, tempered_em.fold_in(rows, terms, self.topic_weights_, self.beta_, steps), terms

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
