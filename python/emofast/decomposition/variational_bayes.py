"""Variational Bayes for latent Dirichlet allocation, after Hoffman, Blei and Bach (2010).

A document's `mixture` (their gamma) and a topic (their lambda) are the parameters of Dirichlet
distributions. The `weight` of a parameter x is exp(psi(x) - psi(total)).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln, logsumexp

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Ids
from emofast._kernels.layout import RowRange, dense_blocks, pad, transpose, zero_factor
from emofast._kernels.pool import parallel_calls, parallel_map, thread_count
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition.dense_algebra import sum_in_pieces
from emofast.decomposition.half_steps import sum_fit

# Entries times topics. A call this size takes about 3 ms, so that Ctrl-C is soon heard.
_MOST_WORK = 1 << 16
# A smaller call is not worth handing to another thread.
_LEAST_WORK = 1 << 12
# Documents differ in how long they take to settle, so each thread gets many calls.
_CALLS_PER_THREAD = 12
# A document's digamma functions cost as much as this many entries.
_DOCUMENT_COST = 30
# An entry is visited at every iteration, and a term is weighed once.
_WEIGHTS_PER_WORK = 4
# The M-step is shared out by terms. Each share has to look through all the entries.
_TERM_RANGES = 4
# The topics' scale is multiplied out below this, long before float32 would overflow.
_LEAST_SCALE = 1e-12
# Above this parameter a weight, about exp(-1 / x), is far from underflow in float64.
_LEAST_SAFE_PARAMETER = 1 / 600
_LEAST_NORMAL = float(np.finfo(np.float64).tiny)


class Inference(NamedTuple):
    """How a document's mixture is found."""

    prior: float
    max_iter: int
    tolerance: float


def _call_count(work: int) -> int:
    """The kernels treat each document or term alone, so any cut gives the same bits."""
    wanted = max(work // _MOST_WORK, _CALLS_PER_THREAD * thread_count())
    return max(min(wanted, work // _LEAST_WORK), 1)


@dataclass(frozen=True)
class Batch:
    """The documents of one step."""

    rows: SparseRows
    n_topics: int

    @cached_property
    def terms(self) -> Ids:
        """The terms that occur in it."""
        occurs = np.zeros(self.rows.shape[1], bool)
        occurs[self.rows.csr.indices] = True
        return np.flatnonzero(occurs).astype(np.int32)

    @cached_property
    def term_ranges(self) -> list[RowRange]:
        """Ranges with about as many of those terms each. No number of threads changes them."""
        parts = np.array_split(self.terms, _TERM_RANGES)
        return [(int(part[0]), int(part[-1]) + 1) for part in parts if len(part)]

    @cached_property
    def _ranges(self) -> list[RowRange]:
        n = self.rows.shape[0]
        cost = self.rows.csr.indptr[: n + 1] + _DOCUMENT_COST * np.arange(n + 1)
        n_calls = _call_count(int(cost[-1]) * self.n_topics)
        return list(
            pairwise(cost.searchsorted(np.arange(n_calls + 1) * cost[-1] // n_calls).tolist())
        )

    def settle(
        self,
        mixtures: Array,
        term_weights: Array,
        inference: Inference,
        weights: Array | None = None,
        ratios: Array | None = None,
    ) -> None:
        """The E-step, in place. It can also give the mixtures' weights, and each entry's ratio."""
        weights = mixtures[:0] if weights is None else weights
        ratios = np.empty(0, mixtures.dtype) if ratios is None else ratios
        operands = self.rows.csr, term_weights, *inference, mixtures, weights, ratios
        parallel_calls(kernels.infer_mixtures, [(*operands, *rows) for rows in self._ranges])


class TopicParameters:
    """The topics while they are learnt, with a row per term.

    A step shrinks every parameter toward the prior, and adds counts to the batch's terms. Kept as
    ``stored * scale + offset``, the rows of all other terms need not be touched.
    """

    def __init__(self, components: Array, prior: float) -> None:
        self.n_topics, self.n_terms = components.shape
        self.prior, self.scale, self.offset = prior, 1.0, 0.0
        self.stored = pad(components.T)
        self.totals = components.sum(axis=1, dtype=np.float64)
        self._weights = zero_factor(self.n_terms, self.n_topics, components.dtype)

    def weights(self, terms: Ids | None = None) -> Array:
        """The padded weights. If `terms` are given, only their rows are up to date."""
        terms = np.arange(self.n_terms, dtype=np.int32) if terms is None else terms
        operands = self.stored, self.scale, self.offset, self.totals.astype(self.stored.dtype)
        size = len(terms) // _call_count(len(terms) * self.n_topics // _WEIGHTS_PER_WORK) + 1
        calls = [
            (*operands, terms[i : i + size], self._weights) for i in range(0, len(terms), size)
        ]
        parallel_calls(kernels.weigh_terms, calls)
        return self._weights

    def components(self) -> Array:
        """The parameters, with a row per topic."""
        components = transpose(self.stored, self.n_terms, self.n_topics)
        components *= self.scale
        components += self.offset
        return components

    def step(
        self, batch: Batch, starts: Array, inference: Inference, rate: float, copies: float
    ) -> None:
        """Move by `rate` toward the prior plus the topics' counts in `copies` of the batch."""
        rows = batch.rows
        ratios, weights = (
            np.empty_like(rows.csr.data),
            zero_factor(len(starts), self.n_topics, rows.dtype),
        )
        batch.settle(starts, self.weights(batch.terms), inference, weights, ratios)

        self.scale *= 1 - rate
        self.offset += rate * (self.prior - self.offset)
        if self.scale < _LEAST_SCALE:
            self.stored *= self.scale
            self.scale = 1.0
        operands = (
            rows.csr._replace(data=ratios),
            weights,
            self._weights,
            rate * copies / self.scale,
        )
        added = np.zeros((len(batch.term_ranges), self.n_topics))
        calls = [
            (*operands, self.stored, added[i], *terms) for i, terms in enumerate(batch.term_ranges)
        ]
        parallel_calls(kernels.add_topic_counts, calls)
        self.totals += rate * (self.prior * self.n_terms - self.totals)
        self.totals += added.sum(axis=0) * self.scale


def _with_own_terms(rows: SparseRows, per_topic: Array) -> tuple[SparseRows, Array]:
    """If there are fewer entries than terms, give each entry a column, and drop the others."""
    indptr, indices, data = rows.csr
    if not 0 < len(indices) < rows.shape[1] // 2:
        return rows, per_topic
    columns = np.arange(len(indices), dtype=np.int32)
    own = SparseRows.of(indptr[: rows.shape[0] + 1], columns, data, len(columns))
    return own, per_topic[:, indices]


def infer(rows: SparseRows, topic_weights: Array, inference: Inference) -> Array:
    """Each document's mixture, from an even start. `topic_weights` has a row per topic."""
    rows, topic_weights = _with_own_terms(rows, topic_weights)
    mixtures = np.ones((rows.shape[0], len(topic_weights)), rows.dtype)
    Batch(rows, len(topic_weights)).settle(mixtures, pad(topic_weights.T, rows.dtype), inference)
    return mixtures


def _dirichlet_bound(parameters: Array, prior: float) -> float:
    """Minus the Kullback-Leibler divergences of the rows' distributions from the prior."""
    n_rows, size = parameters.shape
    own = sum_in_pieces(parameters.ravel(), lambda part: kernels.sum_dirichlet(part, prior))
    of_totals = kernels.sum_dirichlet(parameters.sum(axis=1), prior * size)
    return float(own - of_totals + n_rows * (gammaln(prior * size) - size * gammaln(prior)))


def _sum_log_fit(rows: SparseRows, mixtures: Array, components: Array) -> float:
    """The sum over entries of x ln(mixture's weights . term's weights), all in logarithms."""
    of_documents, of_terms = (
        digamma(parameters) - digamma(parameters.sum(axis=1, keepdims=True))
        for parameters in (mixtures, components)
    )
    indptr, terms, counts = rows.csr
    documents = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))

    def of_entries(block: RowRange) -> float:
        entries = slice(*block)
        logarithms = of_documents[documents[entries]] + of_terms.T[terms[entries]]
        return float((counts[entries] * logsumexp(logarithms, axis=1)).sum())

    return sum(parallel_map(of_entries, dense_blocks(len(terms), 8 * len(components))))


def _sum_fit(rows: SparseRows, mixtures: Array, components: Array) -> float:
    """The same sum from the weights themselves, which is quicker, unless they could underflow."""
    if components.min() < _LEAST_SAFE_PARAMETER:
        return _sum_log_fit(rows, mixtures, components)
    batch, weights = (
        Batch(rows, len(components)),
        zero_factor(len(mixtures), len(components), np.float64),
    )
    term_weights = TopicParameters(components, prior=0).weights(batch.terms)
    batch.settle(mixtures, term_weights, Inference(prior=0, max_iter=0, tolerance=0), weights)
    return sum_fit(rows, weights, term_weights, _LEAST_NORMAL)


def lower_bound(
    rows: SparseRows, mixtures: Array, components: Array, priors: tuple[float, float], copies: float
) -> float:
    """The bound on the log-likelihood of this many `copies` of the documents, in float64.

    The priors are those of the mixtures and of the topics.
    """
    rows = rows.with_data(np.asarray(rows.csr.data, np.float64))
    mixtures, components = (np.ascontiguousarray(a, np.float64) for a in (mixtures, components))
    of_documents = _sum_fit(rows, mixtures, components) + _dirichlet_bound(mixtures, priors[0])
    return copies * of_documents + _dirichlet_bound(components, priors[1])
