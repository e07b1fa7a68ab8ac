"""Hofmann's tempered EM for PLSA.

The factors hold expected counts, n(d, z) and n(w, z), and are never normalised. The posterior
P(z) (P(d|z) P(w|z))^beta is then proportional to (n(d, z) n(w, z))^beta n(z)^(1 - 2 beta).
"""

import numpy as np

from emofast._kernels.arrays import Array
from emofast._kernels.layout import aligned_zeros, dense_blocks, pad, zero_factor
from emofast._kernels.pool import parallel_map
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition.dense_algebra import column_sums
from emofast.decomposition.half_steps import sum_fit, update_kl
from emofast.decomposition.row_blocks import Block, RowBlocks

_LEAST_DOT = 1e-20  # keeps an entry that no topic explains from dividing by zero
_LEAST_PROBABILITY = 1e-12  # so that an unseen word does not make the perplexity infinite
_CHECK_EVERY = 10  # a check costs about half an iteration
_HELD_OUT = 0.1  # the share of the counts on which beta is judged
_COOLING = 0.9  # beta's factor per stage: small enough steps not to pass the best by much


def _temper(factor: Array, beta: float) -> None:
    def raise_rows(rows: tuple[int, int]) -> None:
        part = factor[slice(*rows)]
        np.power(part, beta, out=part)

    if beta != 1:
        parallel_map(raise_rows, dense_blocks(*factor.shape))


def _power(totals: Array, exponent: float) -> Array:
    """An empty topic stays empty."""
    powers: Array = np.power(totals, exponent, out=np.zeros(len(totals)), where=totals > 0)
    return powers


def start_evenly(block: Block, k: int) -> None:
    block.documents = zero_factor(block.shape[0], k, block.dtype)
    block.documents[: block.shape[0], :k] = 1


def random_terms(n_terms: int, k: int, dtype: np.dtype[np.generic], seed: int) -> Array:
    return pad(np.random.default_rng(seed).standard_exponential((n_terms, k), np.float32), dtype)


def _share_counts(block: Block, terms: Array, scale: Array, beta: float) -> tuple[Array, Array]:
    documents, counts = block.documents, aligned_zeros(terms.shape, terms.dtype)
    _temper(documents, beta)
    totals = update_kl(block.by_term, terms, documents, counts, scale=scale, least_dot=_LEAST_DOT)
    update_kl(block.by_document, documents, terms, documents, scale=scale, least_dot=_LEAST_DOT)
    return counts, totals


def step(matrix: RowBlocks, terms: Array, totals: Array, beta: float) -> tuple[Array, Array]:
    """One iteration, which uses up `terms`. Returns the new n(w, z) and n(z)."""
    _temper(terms, beta)
    return matrix.total(_share_counts, terms, _power(totals, 1 - 2 * beta), beta)


def word_probabilities(terms: Array) -> Array:
    """P(w|z), padded."""
    probabilities: Array = terms * _power(column_sums(terms), -1).astype(terms.dtype)
    return probabilities


def normalize_rows(documents: Array) -> Array:
    """P(z|d), padded; zero for an empty document."""
    mixtures = aligned_zeros(documents.shape, documents.dtype)

    def normalize(rows: tuple[int, int]) -> None:
        part = documents[slice(*rows)]
        lengths = np.einsum("ij->i", part)[:, np.newaxis]
        np.divide(part, np.where(lengths > 0, lengths, 1), out=mixtures[slice(*rows)])

    parallel_map(normalize, dense_blocks(*documents.shape))
    return mixtures


def log_likelihood(rows: SparseRows, documents: Array, probabilities: Array) -> tuple[float, float]:
    """The sum of x ln P(w|d), and the sum of x."""
    fit = sum_fit(rows, normalize_rows(documents), probabilities, _LEAST_PROBABILITY)
    return fit, float(rows.csr.data.sum(dtype=np.float64))


def _own_likelihood(block: Block, probabilities: Array) -> tuple[float, float]:
    return log_likelihood(block.by_document, block.documents, probabilities)


def converge(
    matrix: RowBlocks, terms: Array, beta: float, max_iter: int, tol: float
) -> tuple[Array, int]:
    """Iterate until ten steps change the perplexity by under `tol` each. Returns n(w, z), steps."""
    totals, previous = column_sums(terms), -np.inf
    for iteration in range(1, max_iter + 1):
        terms, totals = step(matrix, terms, totals, beta)
        if tol > 0 and iteration % _CHECK_EVERY == 0 and iteration < max_iter:
            current, count = matrix.total(_own_likelihood, word_probabilities(terms))
            if abs(current - previous) <= _CHECK_EVERY * tol * count:
                return terms, iteration
            previous = current
    return terms, max_iter


def _hold_out(rows: SparseRows, seed: int) -> tuple[SparseRows, SparseRows]:
    """Split off a tenth of the counts; of weights that are not counts, a tenth of the entries."""
    rng, (indptr, indices, data) = np.random.default_rng(seed), rows.csr
    if (data == np.floor(data)).all() and data.max(initial=0) < 2**53:
        held = rng.binomial(data.astype(np.int64), _HELD_OUT).astype(data.dtype)
    else:
        held = data * (rng.random(len(data), np.float32) < _HELD_OUT)
    stored = np.flatnonzero(held)
    held_rows = SparseRows.of(
        stored.searchsorted(indptr), indices[stored], held[stored], rows.shape[1]
    )
    return rows.with_data(data - held), held_rows


def anneal(
    block: Block, terms: Array, max_iter: int, tol: float, seed: int
) -> tuple[Array, float, int]:
    """Lower beta for as long as that lowers held-out perplexity. Returns n(w, z), beta, steps.

    The first steps are not judged: until the topics have parted, the perplexity says nothing.
    """
    if max_iter <= _CHECK_EVERY:
        return terms, 1.0, 0
    kept, held_out = _hold_out(block.by_document, seed)
    training = Block(kept)
    training.documents = block.documents
    terms, steps = converge(training, terms, 1.0, _CHECK_EVERY - 1, 0)
    totals, beta, best_beta = column_sums(terms), 1.0, 1.0
    best = previous = -np.inf
    while steps < max_iter:
        terms, totals = step(training, terms, totals, beta)
        steps += 1
        current, count = log_likelihood(held_out, training.documents, word_probabilities(terms))
        if current > best:
            best, best_beta = current, beta
        if current <= previous + tol * count:
            if beta != best_beta:
                break
            beta *= _COOLING
        previous = current
    # A document or a term that was held out whole is all zeros, which EM could never leave.
    for factor, n_rows in zip((block.documents, terms), block.shape, strict=True):
        factor[np.flatnonzero(~factor[:n_rows].any(axis=1))] = totals / max(totals.sum(), 1e-300)
    return terms, best_beta, steps


def fold_in(
    rows: SparseRows, probabilities: Array, topics: Array, beta: float, steps: int
) -> Array:
    """P(z|d) of new documents, given a padded P(w|z) and P(z). Each row depends on itself alone."""
    k, terms = len(topics), probabilities if beta == 1 else pad(probabilities)
    _temper(terms, beta)
    scale = _power(np.pad(topics, (0, terms.shape[1] - k)), 1 - beta)
    documents = zero_factor(rows.shape[0], k, terms.dtype)

    def fold_block(begin: int, end: int) -> None:
        block, own = rows.slice(begin, end), documents[begin:end]
        own[:, :k] = 1
        for _ in range(steps):  # all steps on one block, while it is in the cache
            _temper(own, beta)
            update_kl(block, own, terms, own, scale=scale, least_dot=_LEAST_DOT)

    rows.map(fold_block, 4 * terms.shape[1])
    return normalize_rows(documents)
