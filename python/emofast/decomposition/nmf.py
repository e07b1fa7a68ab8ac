"""Non-negative matrix factorisation as a scikit-learn estimator."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context, decomposition
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from emofast._kernels.arrays import Array, Ids
from emofast._kernels.blas import serial_blas
from emofast._kernels.layout import pad, transpose, unpad
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    HOOKS,
    NMF_START,
    STOCK,
    check_nmf_parameters,
    checking_parameters,
    hooking,
    left_to_scikit_learn,
    nmf_penalties,
    nmf_start,
)
from emofast._kernels.validation import canonical_copy, checked_csr, has_negative_entry, rows_of
from emofast.decomposition import nmf_solvers
from emofast.decomposition.half_steps import Penalty
from emofast.decomposition.nndsvd import nonnegative_part, sign_squares, signed_scales
from emofast.decomposition.randomized_svd import randomized_svd
from emofast.decomposition.row_blocks import Block

_stock = STOCK[decomposition.NMF]

_KL = ("kullback-leibler", 1)


def _obstacle(nmf: Any, X: Any, update_terms: bool) -> str | None:
    if not sparse.issparse(X):
        return "the input is dense"
    if nmf.beta_loss not in ("frobenius", 2, *_KL):
        return f"there is no kernel for beta_loss={nmf.beta_loss!r}"
    if nmf.beta_loss in _KL and not update_terms and nmf.alpha_W * nmf.l1_ratio:
        return "with fixed components, its L1 penalty on the KL loss grows at each iteration"
    if has_negative_entry(X):  # which scikit-learn refuses, unless it is given the start
        return "the input has a negative entry"
    return "verbose is set" if nmf.verbose else None


def _nndsvd(nmf: Any, block: Block) -> tuple[Array, Array] | None:
    """The start that scikit-learn makes, from its draws; None where it must make it itself."""
    n_documents, n_terms = block.shape
    k = nmf.n_components or n_terms
    if nmf.init not in (None, "nndsvd", "nndsvda", "nndsvdar") or k == "auto":
        return None
    if overridden(nmf, NMF_START, NMF):
        return None
    n_iter = 7 if k < 0.1 * min(block.shape) else 4
    random_state = check_random_state(nmf.random_state)
    found = randomized_svd(block.by_document, block.by_term, k, 10, n_iter, random_state)
    if not found:
        return None
    left, values, right = found
    scales = signed_scales(sign_squares(left, k), values, sign_squares(right, k))
    mean = block.by_document.csr.data.sum(dtype=np.float64) / n_documents / n_terms
    fill = float(mean) if nmf.init in (None, "nndsvda") else 0.0
    documents = nonnegative_part(left, n_documents, scales[0], fill)
    terms = nonnegative_part(right, n_terms, scales[1], fill)
    if nmf.init == "nndsvdar":
        random_state = check_random_state(nmf.random_state)
        for factor in documents[:n_documents, :k], terms[:n_terms, :k].T:
            zeros = factor == 0
            factor[zeros] = np.abs(mean / 100 * random_state.standard_normal(zeros.sum()))
    return documents, terms


def _start(nmf: Any, X: Any, W: Any, H: Any, update_terms: bool) -> tuple[Array, Array]:
    """scikit-learn's own start, padded."""
    with config_context(assume_finite=True), np.errstate(invalid="ignore"):
        W, H = nmf_start(nmf, X, W, H, update_terms)
    if W.shape[1] != len(H):
        raise ValueError(f"W has {W.shape[1]} components, but H has {len(H)}.")
    documents, terms = pad(W, X.dtype), pad(H.T, X.dtype)
    if update_terms and nmf.init != "custom":  # NNDSVD divides 0 by 0 where the rank runs out
        documents[np.isnan(documents)] = terms[np.isnan(terms)] = 0
    return documents, terms


def _count_components(nmf: Any, X: Any, H: Any, update_terms: bool) -> int:
    if nmf.n_components not in (None, "auto"):
        return int(nmf.n_components)
    return len(H) if nmf.init == "custom" or not update_terms else int(X.shape[1])


def _solve(nmf: Any, X: Any, W: Any, H: Any, update_terms: bool) -> tuple[Block, Array, int]:
    """Start and fit. Returns the block with its documents' factor, the terms', and the steps."""
    check_nmf_parameters(nmf, X)
    block = Block(rows_of(X))
    start = _nndsvd(nmf, block) if update_terms and W is None and H is None else None
    block.documents, terms = start or _start(nmf, X, W, H, update_terms)
    k = _count_components(nmf, X, H, update_terms)

    l1_documents, l1_terms, l2_documents, l2_terms = nmf_penalties(nmf, X)
    penalties = Penalty(l1_documents, l2_documents), Penalty(l1_terms, l2_terms)
    settings = nmf_solvers.Settings(nmf.max_iter, nmf.tol, *penalties, update_terms)
    if nmf.solver == "cd":
        random_state = check_random_state(nmf.random_state) if nmf.shuffle else None

        def next_order() -> Ids:
            return (random_state.permutation(k) if random_state else np.arange(k)).astype(np.int32)

        n_iter = nmf_solvers.coordinate_descent(block, terms, settings, next_order)
    elif nmf.beta_loss in _KL:
        n_iter = nmf_solvers.multiplicative_kl(block, terms, settings)
    else:
        n_iter = nmf_solvers.multiplicative_frobenius(block, terms, settings)
    if n_iter == nmf.max_iter and nmf.tol > 0:
        message = (
            f"Maximum number of iterations {n_iter} reached. Increase it to improve convergence."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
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
            or _obstacle(self, X, update_terms=True)
            or overridden(self, HOOKS[decomposition.NMF], NMF)
        ):
            return _stock["fit_transform"](self, canonical_copy(X), W=W, H=H)
        accelerated(self, "fit", None)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32])
        with serial_blas():
            block, terms, self.n_iter_ = _solve(self, X, W, H, update_terms=True)
            self.reconstruction_err_ = (
                np.float64(nmf_solvers.kl_error(block, terms))
                if self.beta_loss in _KL
                else X.dtype.type(nmf_solvers.frobenius_error(block, terms))
            )
        self.n_components_ = _count_components(self, X, H, update_terms=True)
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
        if not accelerated(self, call, _obstacle(self, X, update_H)):
            return _stock["_fit_transform"](self, canonical_copy(X), y, W, H, update_H)
        with serial_blas():
            block, terms, n_iter = _solve(self, X, W, H, update_H)
        if update_H:
            H = transpose(terms, X.shape[1], _count_components(self, X, H, update_H))
        return unpad(block.documents, X.shape[0], len(H)), H, n_iter
