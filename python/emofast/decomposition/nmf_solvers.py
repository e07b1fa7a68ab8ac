"""The NMF loops. From the same start they follow scikit-learn's iterates and stop where it does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from emofast._kernels.arrays import Array, Ids
from emofast._kernels.layout import pad
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition.dense_algebra import column_sums, project, sum_in_pieces
from emofast.decomposition.half_steps import (
    NO_PENALTY,
    Penalty,
    sum_fit,
    update_frobenius,
    update_kl,
)
from emofast.decomposition.row_blocks import Block, RowBlocks

LEAST_DOT = float(np.finfo(np.float32).eps)  # scikit-learn's floor under the model's values
# scikit-learn leaves entries up to this size out of the divergence.
_NEGLIGIBLE_ENTRY = float(np.finfo(np.float32).eps)
LEAST_TERM_WEIGHT = float(np.finfo(np.float64).eps)  # it sets a smaller weight to zero
_CHECK_EVERY = 10  # iterations between its measurements of the error
_CANCELLED = 1e-3  # below this share of |X|^2, float32 leaves too few digits of the error


@dataclass(frozen=True)
class Settings:
    max_iter: int = 200
    tol: float = 1e-4
    on_documents: Penalty = NO_PENALTY
    on_terms: Penalty = NO_PENALTY
    update_terms: bool = True


def _document_side(matrix: RowBlocks, terms: Array, settings: Settings) -> tuple[RowBlocks, Array]:
    """Two matrices whose product is X H'. With fixed terms, the identity and that product."""
    if settings.update_terms or not isinstance(matrix, Block):
        return matrix, terms
    n = matrix.shape[0]
    diagonal = np.arange(n + 1), np.arange(n, dtype=np.int32), np.ones(n, matrix.dtype)
    identity = Block(SparseRows.of(*diagonal, n))
    identity.documents = matrix.documents
    return identity, matrix.by_document.multiply(terms)


def _update_documents(
    block: Block, other: Array, gram: Array, settings: Settings, order: Ids | None = None
) -> tuple[Array, float]:
    operands = block.by_document, block.documents, other, gram
    return update_frobenius(*operands, settings.on_documents, order, 1, settings.update_terms)


def _update_terms(
    matrix: RowBlocks, terms: Array, gram: Array, settings: Settings, order: Ids | None = None
) -> tuple[Array, float]:
    by_term, documents = matrix.term_side()
    return update_frobenius(by_term, terms, documents, gram, settings.on_terms, order)


def coordinate_descent(
    matrix: RowBlocks, terms: Array, settings: Settings, next_order: Callable[[], Ids]
) -> int:
    """Fit in place until the projected gradient has shrunk by `tol`; return the iterations."""
    gram, first = project(terms, terms), 0.0
    rows, other = _document_side(matrix, terms, settings)
    for iteration in range(1, settings.max_iter + 1):
        own_gram, violation = rows.total(_update_documents, other, gram, settings, next_order())
        if settings.update_terms:
            gram, on_terms = _update_terms(matrix, terms, own_gram, settings, next_order())
            violation += on_terms
        first = first or violation
        if violation <= settings.tol * first:
            return iteration
    return settings.max_iter


def _until_settled(step: Callable[[], None], error: Callable[[], float], settings: Settings) -> int:
    first = previous = error() if settings.tol > 0 else 0.0
    for iteration in range(1, settings.max_iter + 1):
        step()
        if settings.tol > 0 and iteration % _CHECK_EVERY == 0:
            current = error()
            if previous - current < settings.tol * first:
                return iteration
            previous = current
    return settings.max_iter


def multiplicative_frobenius(matrix: RowBlocks, terms: Array, settings: Settings) -> int:
    """Fit in place by Lee and Seung's updates; return the iterations."""
    gram = project(terms, terms)
    rows, other = _document_side(matrix, terms, settings)

    def step() -> None:
        nonlocal gram
        own_gram, _ = rows.total(_update_documents, other, gram, settings)
        if settings.update_terms:
            gram, _ = _update_terms(matrix, terms, own_gram, settings)

    return _until_settled(step, lambda: frobenius_error(matrix, terms), settings)


def multiplicative_kl(block: Block, terms: Array, settings: Settings) -> int:
    """Fit in place by Lee and Seung's updates for the Kullback-Leibler loss."""
    documents, totals = block.documents, column_sums(terms)

    def step() -> None:
        nonlocal totals
        l1, l2 = settings.on_documents
        operands = block.by_document, documents, terms, documents
        sums = update_kl(*operands, divisor=totals + l1, l2=l2, least_dot=LEAST_DOT)
        if settings.update_terms:
            l1, l2 = settings.on_terms
            totals = update_kl(
                *(block.by_term, terms, documents, terms),
                divisor=np.where(sums == 0, 1, sums) + l1,
                l2=l2,
                least_dot=LEAST_DOT,
                least_value=LEAST_TERM_WEIGHT,
            )

    return _until_settled(step, lambda: kl_error(block, terms), settings)


def _frobenius_terms(block: Block, terms: Array, precise: bool) -> tuple[float, float]:
    """|X|^2, and |X - W H|^2 = |X|^2 - 2 <X, W H> + <W' W, H H'>."""
    rows, documents = block.by_document, block.documents
    if precise:
        rows = rows.with_data(rows.csr.data.astype(np.float64))
        documents, terms = pad(documents, np.float64), pad(terms, np.float64)
    square = float(sum_in_pieces(rows.csr.data, lambda x: np.square(x, dtype=np.float64).sum()))
    model = np.vdot(project(documents, documents), project(terms, terms))
    return square, square - 2 * sum_fit(rows, documents, terms) + float(model)


def frobenius_error(matrix: RowBlocks, terms: Array) -> float:
    square, residual = matrix.total(_frobenius_terms, terms, False)
    if residual < _CANCELLED * square and terms.dtype == np.float32:
        _, residual = matrix.total(_frobenius_terms, terms, True)
    return float(np.sqrt(max(residual, 0)))


def kl_error(block: Block, terms: Array) -> float:
    """The root of twice the divergence, as scikit-learn reports it."""
    rows = block.by_document
    if (entries := rows.csr.data).min(initial=1) <= _NEGLIGIBLE_ENTRY:
        rows = rows.with_data(entries * (entries > _NEGLIGIBLE_ENTRY))
    own = sum_in_pieces(rows.csr.data, lambda x: (xlogy(x, x, dtype=np.float64) - x).sum())
    model = column_sums(block.documents) @ column_sums(terms)
    divergence = own - sum_fit(rows, block.documents, terms, LEAST_DOT) + model
    return float(np.sqrt(2 * max(divergence, 0)))
