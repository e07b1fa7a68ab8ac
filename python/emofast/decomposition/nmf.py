"""Non-negative matrix factorisation as a scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn import decomposition
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from emofast._kernels.arrays import Array, Ids
from emofast._kernels.blas import serial_blas
from emofast._kernels.layout import transpose, unpad
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    HOOKS,
    STOCK,
    checking_parameters,
    hooking,
    left_to_scikit_learn,
)
from emofast._kernels.validation import canonical_copy, checked_csr
from emofast.decomposition import nmf_solvers
from emofast.decomposition.nmf_setup import (
    KL_LOSS,
    count_components,
    nmf_obstacle,
    penalties_for,
    reconstruction_error,
    start_factors,
    warn_if_unsettled,
)
from emofast.decomposition.row_blocks import Block

_stock = STOCK[decomposition.NMF]


def _solve(nmf: Any, X: Any, W: Any, H: Any, update_terms: bool) -> tuple[Block, Array, int]:
    """Start and fit. Returns the block with its documents' factor, the terms', and the steps."""
    block, terms = start_factors(nmf, X, W, H, update_terms)
    k = count_components(nmf, X, H, update_terms)
    penalties = penalties_for(nmf, block)
    settings = nmf_solvers.Settings(nmf.max_iter, nmf.tol, *penalties, update_terms)
    if nmf.solver == "cd":
        random_state = check_random_state(nmf.random_state) if nmf.shuffle else None

        def next_order() -> Ids:
            return (random_state.permutation(k) if random_state else np.arange(k)).astype(np.int32)

        n_iter = nmf_solvers.coordinate_descent(block, terms, settings, next_order)
    elif nmf.beta_loss in KL_LOSS:
        n_iter = nmf_solvers.multiplicative_kl(block, terms, settings)
    else:
        n_iter = nmf_solvers.multiplicative_frobenius(block, terms, settings)
    warn_if_unsettled(nmf, n_iter)
    return block, terms, n_iter


@hooking(decomposition.NMF)
class NMF(decomposition.NMF):
    """Non-negative matrix factorisation: topics as sums of terms, documents as sums of topics.

    It finds W and H, both non-negative, whose product is close to X. This is
    `sklearn.decomposition.NMF` on emofast's kernels. From the same `random_state` it follows the
    same iterates up to rounding, and stops at the same one. Dense input, and losses other than
    Frobenius and Kullback-Leibler, run in scikit-learn.

    Parameters
    ----------
    n_components : int, "auto" or None, default="auto"
        How many topics to find. None means one per term. So does ``"auto"``, unless a custom start
        gives the number.
    init : {"nndsvda", "nndsvd", "nndsvdar", "random", "custom"}, optional
        The start. The three ``"nndsvd"`` kinds take the positive parts of the singular vectors,
        and fill the gaps with the mean of X (``a``), with zeros, or with small random numbers
        (``ar``). ``"custom"`` takes the W and H given to `fit`. By default ``"nndsvda"``, or
        ``"random"`` if there are more topics than documents or terms.
    solver : {"cd", "mu"}, default="cd"
        Coordinate descent, or multiplicative updates. Only ``"mu"`` takes losses other than
        Frobenius, and it never moves an entry away from zero.
    beta_loss : {"frobenius", "kullback-leibler", "itakura-saito"} or float, default="frobenius"
        How the gap between X and W H is measured. The names stand for the beta-divergences 2, 1
        and 0.
    tol : float, default=1e-4
        ``"cd"`` stops when the projected gradient has shrunk to this share of its first size.
        ``"mu"`` stops when ten iterations lower the error by less than this share of the first.
    max_iter : int, default=200
        The most iterations. Reaching it gives a `~sklearn.exceptions.ConvergenceWarning`, unless
        `tol` is 0.
    random_state : int or numpy.random.RandomState, optional
        The source of the start and of `shuffle`. An integer makes a fit repeatable.
    alpha_W : float, default=0.0
        The strength of the penalty on W. It is multiplied by the number of terms.
    alpha_H : float or "same", default="same"
        The strength of the penalty on H, by default `alpha_W`. It is multiplied by the number of
        documents.
    l1_ratio : float, default=0.0
        The share of each penalty that is L1, which makes a factor sparse. The rest is L2.
    verbose : int, default=0
        If positive, scikit-learn runs the fit and prints its progress.
    shuffle : bool, default=False
        Whether ``"cd"`` visits the topics in a new random order in each pass.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        H: the weight of each term in each topic.
    n_components_ : int
        The number of topics.
    reconstruction_err_ : float
        The root of twice the loss, without penalties: for Frobenius, the norm of X - W H.
    n_iter_ : int
        The iterations made.
    n_features_in_ : int
        The number of terms.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of X's columns, if it had any.

    Examples
    --------
    >>> from emofast import NMF, TfidfVectorizer
    >>> texts = ["cats purr", "cats nap", "cats", "rain falls", "rain pours"]
    >>> vectorizer = TfidfVectorizer()
    >>> nmf = NMF(2, random_state=0)
    >>> nmf.fit_transform(vectorizer.fit_transform(texts)).argmax(axis=1)
    array([0, 0, 0, 1, 1])
    >>> vectorizer.get_feature_names_out()[nmf.components_.argmax(axis=1)].tolist()
    ['cats', 'rain']
    """

    @checking_parameters
    def fit_transform(self, X: Any, y: Any = None, W: Any = None, H: Any = None) -> Any:
        """Find the topics of X, and return their weights in its documents.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.
        y : None
            Unused; pipelines pass it.
        W : array-like of shape (n_samples, n_components), optional
            The documents' start, for ``init="custom"``.
        H : array-like of shape (n_components, n_features), optional
            The topics' start, for ``init="custom"``.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            W: the weight of each topic in each document.
        """
        X = checked_csr(X)
        if (
            left_to_scikit_learn(self, "fit", decomposition.NMF)
            or nmf_obstacle(self, X, update_terms=True)
            or overridden(self, HOOKS[decomposition.NMF], NMF)
        ):
            return _stock["fit_transform"](self, canonical_copy(X), W=W, H=H)
        accelerated(self, "fit", None)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32])
        with serial_blas():
            block, terms, self.n_iter_ = _solve(self, X, W, H, update_terms=True)
            self.reconstruction_err_ = reconstruction_error(self, block, terms)
        self.n_components_ = count_components(self, X, H, update_terms=True)
        self.components_ = transpose(terms, X.shape[1], self.n_components_)
        return unpad(block.documents, X.shape[0], self.n_components_)

    def transform(self, X: Any) -> Any:
        """Weigh the fitted topics in new documents.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            A row of non-negative counts or weights per document.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            W: the weight of each topic in each document.
        """
        X = checked_csr(X)
        if left_to_scikit_learn(self, "transform", decomposition.NMF):
            X = canonical_copy(X)
        return _stock["transform"](self, X)

    def _fit_transform(
        self, X: Any, y: Any = None, W: Any = None, H: Any = None, update_H: bool = True
    ) -> Any:
        """What `transform` and scikit-learn's `non_negative_factorization` come down to."""
        X, call = checked_csr(X), "fit" if update_H else "transform"
        if not accelerated(self, call, nmf_obstacle(self, X, update_H)):
            return _stock["_fit_transform"](self, canonical_copy(X), y, W, H, update_H)
        with serial_blas():
            block, terms, n_iter = _solve(self, X, W, H, update_H)
        if update_H:
            H = transpose(terms, X.shape[1], count_components(self, X, H, update_H))
        return unpad(block.documents, X.shape[0], len(H)), H, n_iter
