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
    """`sklearn.decomposition.NMF`, on emofast's kernels.

    It takes the same parameters, has the same attributes and, from the same `random_state`,
    follows the same iterates up to rounding. Dense input, and losses other than Frobenius and
    Kullback-Leibler, run in scikit-learn.

    Examples
    --------
    >>> from scipy.sparse import csr_array
    >>> from emofast import NMF
    >>> NMF(1).fit_transform(csr_array([[1.0, 2.0], [2.0, 4.0]])).shape
    (2, 1)
    """

    @checking_parameters
    def fit_transform(self, X: Any, y: Any = None, W: Any = None, H: Any = None) -> Any:
        """Factorise X, and return the documents' factor. W and H start ``init="custom"``."""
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
        """The documents' factor of X, with the components held fixed."""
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
