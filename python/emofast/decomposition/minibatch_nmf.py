"""Non-negative matrix factorisation in batches, as a scikit-learn estimator."""

import math
from functools import partial
from typing import Any

import numpy as np
from sklearn import decomposition
from sklearn.utils.validation import check_is_fitted, validate_data

from emofast._kernels.blas import serial_blas
from emofast._kernels.layout import pad, transpose, unpad
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    MINIBATCH_HISTORY,
    MINIBATCH_STEPS,
    STOCK,
    checking_parameters,
    minibatch_settings,
    version_obstacle,
)
from emofast._kernels.validation import canonical_copy, check_terms, checked_csr, rows_of
from emofast.decomposition.nmf_setup import (
    KL_LOSS,
    count_components,
    nmf_obstacle,
    penalties_for,
    reconstruction_error,
    start_factors,
    warn_if_unsettled,
)
from emofast.decomposition.online_nmf import OnlineTerms, Problem, descend, solve_documents
from emofast.decomposition.row_blocks import Block

_Theirs = decomposition.MiniBatchNMF
_stock = STOCK[_Theirs]


def _on_kernels(nmf: Any, call: str, X: Any) -> bool:
    obstacle = version_obstacle(_Theirs) or overridden(nmf, MINIBATCH_STEPS, _Theirs)
    return accelerated(nmf, call, obstacle or nmf_obstacle(nmf, X, update_terms=True))


def _validated(nmf: Any, X: Any, reset: bool) -> Any:
    X = validate_data(nmf, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset)
    if not reset:
        check_terms(nmf, "components_", X)
    return X


def _problem(nmf: Any, n_components: int) -> Problem:
    kullback_leibler = minibatch_settings(nmf).beta in KL_LOSS
    return Problem(n_components, kullback_leibler, partial(penalties_for, nmf), nmf.tol)


def _start(nmf: Any, X: Any, W: Any, H: Any) -> tuple[Block, OnlineTerms]:
    block, terms = start_factors(nmf, X, W, H, update_terms=True)
    problem = _problem(nmf, count_components(nmf, X, H, update_terms=True))
    return block, OnlineTerms(terms, problem, minibatch_settings(nmf).memory)


def _resume(nmf: Any, X: Any) -> tuple[Block, OnlineTerms]:
    components, history = nmf.components_, [getattr(nmf, name).T for name in MINIBATCH_HISTORY]
    if components.T.shape != history[0].shape:
        raise ValueError("components_ has changed its shape since the last fit. Fit afresh.")
    block = Block(rows_of(X.astype(components.dtype, copy=False)))
    problem, memory = _problem(nmf, len(components)), minibatch_settings(nmf).memory
    return block, OnlineTerms(pad(components.T), problem, memory, history)


def _keep(nmf: Any, online: OnlineTerms, n_terms: int) -> None:
    k = nmf.n_components_ = online.problem.n_components
    nmf.components_ = transpose(online.terms, n_terms, k)
    for name, padded in zip(MINIBATCH_HISTORY, online.history, strict=True):
        setattr(nmf, name, padded[:n_terms, :k].T)


class MiniBatchNMF(decomposition.MiniBatchNMF):
    """Non-negative matrix factorisation, ``X ≈ W @ components_``, learnt a batch at a time.

    This is `sklearn.decomposition.MiniBatchNMF` on emofast's kernels. From the same `random_state`
    it takes the same steps, up to rounding, and stops at the same one. Dense input, `verbose`, and
    losses other than Frobenius and Kullback-Leibler run in scikit-learn.

    Parameters
    ----------
    n_components : int, "auto" or None, default="auto"
        How many topics to find. None means one per term, and so does "auto" unless `H` is given.
    init : {"random", "nndsvd", "nndsvda", "nndsvdar", "custom"}, optional
        The start: random, from a singular value decomposition, or the `W` and `H` that are passed
        in. By default "nndsvda", or "random" if there are more topics than documents or terms.
    batch_size : int, default=1024
        The documents in each step of `fit`.
    beta_loss : {"frobenius", "kullback-leibler", "itakura-saito"} or float, default="frobenius"
        The divergence to minimise, by name or by its beta.
    tol : float, default=1e-4
        Stop when a step changes the factor by no more than this share of its norm; 0 for never.
    max_no_improvement : int or None, default=10
        Stop when the smoothed cost has had no new low for this many steps; None for never.
    max_iter : int, default=200
        The most passes over the documents.
    alpha_W : float, default=0.0
        The strength of the penalty on the documents' factor.
    alpha_H : float or "same", default="same"
        The strength of the penalty on the components.
    l1_ratio : float, default=0.0
        The share of each penalty that is L1; the rest is L2.
    forget_factor : float, default=0.7
        What a batch still counts for one pass later, from 0 to 1.
    fresh_restarts : bool, default=False
        Whether each step solves for its documents afresh, instead of updating them once.
    fresh_restarts_max_iter : int, default=30
        The most iterations of that solve, which `partial_fit` always makes.
    transform_max_iter : int, optional
        The most iterations of `transform`; by default `max_iter`.
    random_state : int or numpy.random.RandomState, optional
        The source of the start's random numbers. An integer makes a fit repeatable.
    verbose : int, default=0
        If positive, print the cost of each step.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The weight of each term in each topic.
    n_components_ : int
        The number of topics.
    reconstruction_err_ : float
        The root of twice the divergence after `fit`: by default, ``norm(X - W @ components_)``.
    n_iter_ : int
        The passes that `fit` began.
    n_steps_ : int
        The batches learnt from.
    n_features_in_ : int
        The number of terms.
    feature_names_in_ : ndarray of str
        Their names, if `X` was a data frame.

    Examples
    --------
    >>> from emofast import MiniBatchNMF, TfidfVectorizer
    >>> texts = ["rain wind rain cloud", "wind cloud rain", "bread flour oven", "oven bread bread"]
    >>> weights = TfidfVectorizer().fit_transform(texts)
    >>> MiniBatchNMF(2, random_state=0).fit_transform(weights).argmax(axis=1).tolist()
    [0, 0, 1, 1]
    """

    @checking_parameters
    def fit_transform(self, X: Any, y: Any = None, W: Any = None, H: Any = None) -> Any:
        """Learn the topics afresh, and give the documents' factor.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Counts or weights, none of them negative.
        y : None
            Ignored.
        W : ndarray of shape (n_documents, n_components), optional
            The start of the documents' factor, with ``init="custom"``.
        H : ndarray of shape (n_components, n_features), optional
            The start of the components, with ``init="custom"``.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            The weight of each topic in each document.
        """
        X = checked_csr(X)
        if not _on_kernels(self, "fit", X):
            return _stock["fit_transform"](self, canonical_copy(X), W=W, H=H)
        X = _validated(self, X, reset=True)
        n_batches = math.ceil(X.shape[0] / self.batch_size)
        limits = self.batch_size, self.max_iter * n_batches, self.max_no_improvement
        with serial_blas():
            block, online = _start(self, X, W, H)
            restart_iterations = self.fresh_restarts_max_iter if self.fresh_restarts else 0
            self.n_steps_ = descend(block, online, *limits, restart_iterations)
            if self.fresh_restarts:
                max_iter = minibatch_settings(self).transform_max_iter
                solve_documents(block, online.terms, online.problem, max_iter)
            self.reconstruction_err_ = reconstruction_error(self, block, online.terms)
        self.n_iter_ = math.ceil(self.n_steps_ / n_batches)
        warn_if_unsettled(self, self.n_iter_)
        _keep(self, online, X.shape[1])
        return unpad(block.documents, X.shape[0], self.n_components_)

    @checking_parameters
    def partial_fit(self, X: Any, y: Any = None, W: Any = None, H: Any = None) -> Any:
        """Take one step, with all of `X` as its batch.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Counts or weights, none of them negative.
        y : None
            Ignored.
        W : ndarray of shape (n_documents, n_components), optional
            Needed in the first call with ``init="custom"``, though the step solves for its own.
        H : ndarray of shape (n_components, n_features), optional
            The start of the components, in the first call with ``init="custom"``.

        Returns
        -------
        MiniBatchNMF
            This estimator.
        """
        X = checked_csr(X)
        if not _on_kernels(self, "partial_fit", X):
            return _stock["partial_fit"](self, canonical_copy(X), W=W, H=H)
        is_new = not hasattr(self, "components_")
        X = _validated(self, X, reset=is_new)
        with serial_blas():
            batch, online = _start(self, X, W, H) if is_new else _resume(self, X)
            online.step(batch, self.fresh_restarts_max_iter)
        self.n_steps_ = 1 if is_new else self.n_steps_ + 1
        _keep(self, online, X.shape[1])
        return self

    def transform(self, X: Any) -> Any:
        """Find the documents' factor, with the components held fixed.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_documents, n_features)
            Counts or weights, none of them negative.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            The weight of each topic in each document.
        """
        X = checked_csr(X)
        if not _on_kernels(self, "transform", X):
            return _stock["transform"](self, canonical_copy(X))
        check_is_fitted(self)
        block, k = Block(rows_of(_validated(self, X, reset=False))), len(self.components_)
        terms = pad(self.components_.T, block.dtype)
        solve_documents(
            block, terms, _problem(self, k), minibatch_settings(self).transform_max_iter
        )
        return unpad(block.documents, block.shape[0], k)
