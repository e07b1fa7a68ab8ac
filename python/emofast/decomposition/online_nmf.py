"""NMF by multiplicative updates, a batch of documents at a time, with scikit-learn's steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from sklearn.utils import gen_batches

from emofast._kernels.arrays import Array
from emofast._kernels.layout import aligned_zeros, pad, zero_factor
from emofast.decomposition.dense_algebra import column_sums, project
from emofast.decomposition.half_steps import Penalty, update_frobenius, update_kl, update_online
from emofast.decomposition.nmf_solvers import LEAST_DOT, LEAST_TERM_WEIGHT, kl_error
from emofast.decomposition.row_blocks import Block


@dataclass(frozen=True)
class Problem:
    """The loss, and the penalties on a batch's documents and on the terms."""

    n_components: int
    kullback_leibler: bool
    penalties: Callable[[Block], tuple[Penalty, Penalty]]
    tol: float

    def is_settled(self, squared_change: float, squared_size: float) -> bool:
        return self.tol * squared_size > 0 and squared_change <= self.tol**2 * squared_size


def solve_documents(block: Block, terms: Array, problem: Problem, max_iter: int) -> None:
    """Give the block a documents' factor, from an even start, with the terms held fixed."""
    rows, k, (l1, l2) = block.by_document, problem.n_components, problem.penalties(block)[0]
    mean = rows.csr.data.sum(dtype=np.float64) / math.prod(rows.shape)
    documents = block.documents = zero_factor(rows.shape[0], k, terms.dtype)
    documents[: rows.shape[0], :k] = math.sqrt(mean / k)
    gram = l2 * np.eye(terms.shape[1])
    if problem.kullback_leibler:
        gains, shifts = zero_factor(rows.shape[0], k, terms.dtype), column_sums(terms) + l1
    else:
        gains, shifts, gram = rows.multiply(terms), np.array(l1), gram + project(terms, terms)
    for _ in range(max_iter):
        if problem.kullback_leibler:
            update_kl(rows, documents, terms, gains, least_dot=LEAST_DOT)
        update = update_online(documents, gains, problem.kullback_leibler, gram, shifts)
        if problem.is_settled(update.squared_change, update.squared_size):
            return


class OnlineTerms:
    """The terms' factor, and the `history` of its updates: their numerators and denominators."""

    def __init__(
        self, terms: Array, problem: Problem, memory: float, history: list[Array] | None = None
    ) -> None:
        self.terms, self.problem, self.memory = terms, problem, memory
        self.gram = project(terms, terms)
        self.history = aligned_zeros((2, *terms.shape), terms.dtype)
        if history:
            for padded, given in zip(self.history, history, strict=True):
                padded[: len(given), : given.shape[1]] = given
        else:
            self.history[0], self.history[1] = terms, 1

    def step(self, batch: Block, restart_iterations: int) -> tuple[float, bool]:
        """Update the batch's documents, afresh if any iterations are given, and then the terms.

        Returns the cost per document between the two updates, and whether the terms have settled.
        """
        on_documents, on_terms = self.problem.penalties(batch)
        terms, kullback_leibler = self.terms, self.problem.kullback_leibler
        if restart_iterations:
            solve_documents(batch, terms, self.problem, restart_iterations)
        elif kullback_leibler:
            operands = batch.by_document, batch.documents, terms, batch.documents
            divisor = column_sums(terms) + on_documents.l1
            update_kl(*operands, divisor=divisor, l2=on_documents.l2, least_dot=LEAST_DOT)
        else:
            update_frobenius(
                batch.by_document, batch.documents, terms, self.gram, on_documents, want_gram=False
            )
        documents, gram = batch.documents, project(batch.documents, batch.documents)
        cost = _penalty(documents, gram, on_documents) + _penalty(terms, self.gram, on_terms)

        ridge, remembered = on_terms.l2 * np.eye(len(gram)), (self.memory, self.history)
        if kullback_leibler:
            cost += kl_error(batch, terms) ** 2 / 2
            gains, totals = aligned_zeros(terms.shape, terms.dtype), column_sums(documents)
            update_kl(batch.by_term, terms, documents, gains, least_dot=LEAST_DOT)
            shifts = np.where(totals == 0, 1, totals) + on_terms.l1
            update = update_online(
                terms, gains, True, ridge, shifts, LEAST_TERM_WEIGHT, *remembered
            )
        else:
            product, shifts = (batch.by_term, documents), np.array(on_terms.l1)
            update = update_online(terms, product, False, gram + ridge, shifts, 0.0, *remembered)
            # |X - W H|^2 = |X|^2 - 2 <W' X, H> + <W' W, H H'>
            square = np.square(batch.by_document.csr.data, dtype=np.float64).sum()
            cost += float(square + (gram * self.gram).sum()) / 2 - update.gain
        self.gram = update.gram
        settled = self.problem.is_settled(update.squared_change, update.squared_size)
        return cost / batch.shape[0], settled


def _penalty(factor: Array, gram: Array, penalty: Penalty) -> float:
    return float(
        (penalty.l1 and penalty.l1 * column_sums(factor).sum()) + penalty.l2 * gram.trace()
    )


def descend(
    block: Block,
    terms: OnlineTerms,
    batch_size: int,
    max_steps: int,
    patience: int | None,
    restart_iterations: int,
) -> int:
    """Cycle through the batches, fitting in place; return the steps taken.

    It stops when the terms settle, or when the smoothed cost has no new low for `patience` steps.
    """
    n_documents = block.shape[0]
    smoothed, lowest, last_low = 0.0, math.inf, 0
    cuts = islice(cycle(gen_batches(n_documents, batch_size)), max_steps)
    for step, cut in enumerate(cuts, 1):
        batch = Block(block.by_document.slice(cut.start, cut.stop))
        batch.documents = pad(block.documents[cut])
        cost, settled = terms.step(batch, restart_iterations)
        block.documents[cut] = batch.documents[: batch.shape[0]]
        if step == 1:  # its cost is that of the start
            continue
        share = 1 if step == 2 else batch.shape[0] / (n_documents + 1)
        smoothed = smoothed * (1 - share) + cost * share
        if smoothed < lowest:
            lowest, last_low = smoothed, step
        if settled or step - last_low == patience:
            return step
    return max_steps
