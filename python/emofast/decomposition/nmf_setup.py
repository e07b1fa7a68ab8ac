"""What `NMF` and `MiniBatchNMF` share around their solvers: checks, starts and reports."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context, decomposition
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from emofast._kernels.arrays import Array
from emofast._kernels.layout import pad
from emofast._kernels.routing import overridden
from emofast._kernels.sklearn_private import (
    NMF_START,
    check_nmf_parameters,
    nmf_penalties,
    nmf_start,
)
from emofast._kernels.validation import has_negative_entry, rows_of
from emofast.decomposition.half_steps import Penalty
from emofast.decomposition.nmf_solvers import frobenius_error, kl_error
from emofast.decomposition.nndsvd import nonnegative_part, sign_squares, signed_scales
from emofast.decomposition.randomized_svd import randomized_svd
from emofast.decomposition.row_blocks import Block

KL_LOSS = ("kullback-leibler", 1)  # the two ways to ask for it
_OVERSAMPLES = 10  # what scikit-learn's NNDSVD gives its randomized SVD


def nmf_obstacle(nmf: Any, X: Any, update_terms: bool) -> str | None:
    """Why scikit-learn must do this call, if it must."""
    if not sparse.issparse(X):
        return "the input is dense"
    if nmf.beta_loss not in ("frobenius", 2, *KL_LOSS):
        return f"there is no kernel for beta_loss={nmf.beta_loss!r}"
    if nmf.beta_loss in KL_LOSS and not update_terms and nmf.alpha_W * nmf.l1_ratio:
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
    if overridden(nmf, NMF_START, decomposition.NMF):
        return None
    n_iter = 7 if k < 0.1 * min(block.shape) else 4
    random_state = check_random_state(nmf.random_state)
    found = randomized_svd(block, k, _OVERSAMPLES, n_iter, random_state)
    if not found:
        return None
    left, values, right = found[0].vectors(), found[1], found[2].vectors()
    del found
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


def count_components(nmf: Any, X: Any, H: Any, update_terms: bool) -> int:
    if nmf.n_components not in (None, "auto"):
        return int(nmf.n_components)
    return len(H) if nmf.init == "custom" or not update_terms else int(X.shape[1])


def start_factors(nmf: Any, X: Any, W: Any, H: Any, update_terms: bool) -> tuple[Block, Array]:
    """X as a block, with the start of the documents' factor, and the start of the terms'."""
    check_nmf_parameters(nmf, X)
    block = Block(rows_of(X))
    start = _nndsvd(nmf, block) if update_terms and W is None and H is None else None
    block.documents, terms = start or _start(nmf, X, W, H, update_terms)
    return block, terms


def penalties_for(nmf: Any, block: Block) -> tuple[Penalty, Penalty]:
    """On the documents and on the terms. They grow with the block's shape."""
    l1_documents, l1_terms, l2_documents, l2_terms = nmf_penalties(nmf, block)
    return Penalty(l1_documents, l2_documents), Penalty(l1_terms, l2_terms)


def reconstruction_error(nmf: Any, block: Block, terms: Array) -> Any:
    """In the type that scikit-learn gives it."""
    if nmf.beta_loss in KL_LOSS:
        return np.float64(kl_error(block, terms))
    return block.dtype.type(frobenius_error(block, terms))


def warn_if_unsettled(nmf: Any, n_iter: int) -> None:
    if n_iter == nmf.max_iter and nmf.tol > 0:
        message = (
            f"Maximum number of iterations {n_iter} reached. Increase it to improve convergence."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
