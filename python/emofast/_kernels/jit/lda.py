"""Variational Bayes for latent Dirichlet allocation, after Hoffman, Blei and Bach (2010)."""

import math
from typing import Any

import numpy as np

from emofast._kernels.arrays import Array, Csr, Ids
from emofast._kernels.jit.compiling import inline, inner, kernel
from emofast._kernels.jit.memory import Pointer, pointer, release, scratch
from emofast._kernels.jit.simd import (
    flush_denormals,
    lanes,
    load,
    restore_denormals,
    store,
    sum_lanes,
    zeros,
)
from emofast._kernels.jit.special import digamma_parts, exponential, logarithm
from emofast._kernels.jit.tiles import LINE, sparse

_PANEL = 2 * LINE  # the bytes of terms that are taken at once: enough to hide an addition's delay
_RUN = 16  # loops over a multiple of this many numbers leave no scalar remainder
_STIRLING = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_HALF_LN_TWO_PI = math.log(2 * math.pi) / 2


@inline
def _weight(parameter: float, inverse: float, rest: float) -> float:
    """exp(psi(parameter) - psi(total)), from the `digamma_parts` of the total."""
    raised, _, own_rest, _ = digamma_parts(parameter)
    return raised * inverse * exponential(own_rest - rest)


@kernel
def weigh_terms(
    topics: Array, scale: float, offset: float, totals: Array, terms: Ids, out: Array
) -> None:
    """Several rows are laid end to end, so that the loop is long enough to vectorise."""
    saved = flush_denormals()
    k = len(totals)
    values, inverses, rests = np.zeros((3, _RUN * k))
    for t in range(k):
        _, inverses[t], rests[t], _ = digamma_parts(totals[t])
    for i in range(k, _RUN * k):
        inverses[i], rests[i] = inverses[i - k], rests[i - k]
    for first in range(0, len(terms), _RUN):
        n = min(_RUN, len(terms) - first)
        for i in range(n):
            for t in range(k):
                values[i * k + t] = topics[terms[first + i], t]
        for i in range(_RUN * k):
            values[i] = _weight(values[i] * scale + offset, inverses[i], rests[i])
        for i in range(n):
            for t in range(k):
                out[terms[first + i], t] = values[i * k + t]
    restore_denormals(saved)


@inner
def _weigh_mixture(mixture: Pointer, k: int, weights: Pointer) -> None:
    total = 0.0
    for t in range(k):
        total += mixture[t]
    _, inverse, rest, _ = digamma_parts(total)
    for t in range(-(-k // 8) * 8):
        weights[t] = _weight(mixture[t], inverse, rest)


@inner
def _share(
    panels: Pointer,
    counts: Pointer,
    size: int,
    weights: Pointer,
    k: int,
    epsilon: Any,
    ratios: Pointer,
    sums: Pointer,
) -> None:
    """ratio[j] = count[j] / (weights . term[j] + epsilon);  sums = sum_j(ratio[j] * term[j]).

    A lane is a term, so `sums` has a vector for each topic.
    """
    zero = zeros(panels, _PANEL)
    n = lanes(zero)
    for t in range(k):
        store(sums + t * n, zero)
    for start in range(0, size, n):
        panel, fitted = panels + start * k, zero
        for t in range(k):
            fitted += weights[t] * load(panel + t * n, zero)
        ratio = load(counts + start, zero) / (fitted + epsilon)
        store(ratios + start, ratio)
        for t in range(k):
            store(sums + t * n, load(sums + t * n, zero) + ratio * load(panel + t * n, zero))


@kernel
def infer_mixtures(
    x: Csr,
    term_weights: Array,
    prior: float,
    max_iter: int,
    tolerance: float,
    mixtures: Array,
    mixture_weights: Array,
    ratios: Array,
    begin: int,
    end: int,
) -> None:
    saved = flush_denormals()
    rows, k, epsilon = sparse(x), mixtures.shape[1], np.finfo(mixtures.dtype).eps
    zero = zeros(pointer(mixtures), _PANEL)
    n, longest = lanes(zero), 0
    for row in range(begin, end):
        longest = max(longest, rows.indptr[row + 1] - rows.indptr[row])
    room = (longest // n + 1) * n
    memory = scratch(mixtures, room * (k + 2) + k * n + 2 * (k + _RUN))
    panels = pointer(memory)
    counts, own_ratios, sums = panels + room * k, panels + room * (k + 1), panels + room * (k + 2)
    mixture, weights = sums + k * n, sums + (k * n + k + _RUN)
    for row in range(begin, end):
        first, size = rows.indptr[row], rows.indptr[row + 1] - rows.indptr[row]
        for j in range(size):
            term = pointer(term_weights) + rows.indices[first + j] * term_weights.shape[1]
            to = panels + ((j - j % n) * k + j % n)
            for t in range(k):
                to[t * n] = term[t]
        for j in range((size // n + 1) * n):
            counts[j] = rows.data[first + j] if j < size else 0
        for t in range(k):
            mixture[t] = mixtures[row, t]
        _weigh_mixture(mixture, k, weights)
        for _ in range(max_iter):
            _share(panels, counts, size, weights, k, epsilon, own_ratios, sums)
            change = 0.0
            for t in range(k):
                before = mixture[t]
                mixture[t] = prior + weights[t] * sum_lanes(load(sums + t * n, zero))
                change += abs(mixture[t] - before)
            _weigh_mixture(mixture, k, weights)
            if change < tolerance * k:
                break
        for t in range(k):
            mixtures[row, t] = mixture[t]
        for t in range(k if len(mixture_weights) else 0):
            mixture_weights[row, t] = weights[t]
        if len(ratios):
            _share(panels, counts, size, weights, k, epsilon, own_ratios, sums)
            for j in range(size):
                ratios[first + j] = own_ratios[j]
    release(memory)
    restore_denormals(saved)


@kernel
def add_topic_counts(
    ratios: Csr,
    mixture_weights: Array,
    term_weights: Array,
    step: float,
    topics: Array,
    totals: Array,
    begin: int,
    end: int,
) -> None:
    saved = flush_denormals()
    rows, width = sparse(ratios), topics.shape[1]
    for row in range(len(ratios.indptr) - 1):
        weights = pointer(mixture_weights) + row * width
        for at in range(rows.indptr[row], rows.indptr[row + 1]):
            if not begin <= rows.indices[at] < end:
                continue
            place, ratio = rows.indices[at] * width, rows.data[at] * step
            term, to = pointer(term_weights) + place, pointer(topics) + place
            for t in range(len(totals)):
                count = weights[t] * term[t] * ratio
                to[t] += count
                totals[t] += count
    restore_denormals(saved)


@kernel
def sum_dirichlet(parameters: Array, prior: float) -> float:
    """ln Gamma comes from Stirling's series, at the same raised number as psi."""
    terms = np.empty(len(parameters))
    for i in range(len(parameters)):
        raised, inverse, rest, product = digamma_parts(parameters[i])
        ln_raised, series = logarithm(raised), 0.0
        for coefficient in _STIRLING:
            series = series * (inverse * inverse) + coefficient
        of_raised = (raised - 0.5) * ln_raised - raised + series * inverse + _HALF_LN_TWO_PI
        terms[i] = (prior - parameters[i]) * (ln_raised + rest) + of_raised - logarithm(product)
    return float(terms.sum())
