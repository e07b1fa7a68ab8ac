"""Each back end's LDA kernels against the formulas, with SciPy's special functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import digamma, gammaln

from emofast._kernels.layout import pad, zero_factor
from emofast._kernels.validation import rows_of

DOCUMENTS, TERMS = 30, 300
# The digamma function is scikit-learn's approximation, which is off by up to 3e-9.
TOLERANCE = {np.float32: 2e-4, np.float64: 1e-7}

dtypes = pytest.mark.parametrize("dtype", TOLERANCE)
topic_counts = pytest.mark.parametrize("k", [1, 7, 20, 33])


def weights_of(parameters, axis):
    return np.exp(digamma(parameters) - digamma(parameters.sum(axis, keepdims=True)))


def problem(k, dtype):
    """Documents from empty to full, the terms' weights, and starts for the mixtures."""
    rng = np.random.default_rng(k)
    counts = rng.poisson(np.linspace(0, 1.5, DOCUMENTS)[:, np.newaxis] ** 3, (DOCUMENTS, TERMS))
    term_weights = weights_of(rng.gamma(0.3, 10, (TERMS, k)) + 0.1, axis=0)
    return [a.astype(dtype) for a in (counts, term_weights, rng.gamma(100, 0.01, (DOCUMENTS, k)))]


@dtypes
@topic_counts
def test_weigh_terms(kernels, k, dtype):
    stored = 10 ** np.random.default_rng(0).uniform(-3, 5, (TERMS, k))
    stored[0] = 2 * (np.arange(k) % 8 + 0.98)  # whole numbers, on both sides of the threshold
    parameters, terms = stored / 2 + 0.02, np.arange(0, TERMS, 7, dtype=np.int32)
    out, expected = zero_factor(TERMS, k, dtype), zero_factor(TERMS, k, dtype)
    kernels.weigh_terms(pad(stored, dtype), 0.5, 0.02, parameters.sum(0).astype(dtype), terms, out)
    expected[terms, :k] = weights_of(parameters, axis=0)[terms]
    assert_allclose(out, expected, TOLERANCE[dtype])


@dtypes
def test_weights_that_underflow_are_zero(kernels, dtype):
    stored, out = pad(np.array([[0, 1e-9, 1e-3]]), dtype), zero_factor(1, 3, dtype)
    kernels.weigh_terms(stored, 1.0, 0.0, np.array([1, 1, 1e-3], dtype), np.int32([0]), out)
    assert out[0, :3] == pytest.approx([0, 0, 1], rel=1e-3, abs=0)


@dtypes
@topic_counts
@pytest.mark.parametrize(("max_iter", "tolerance"), [(0, 0.0), (3, 0.0), (100, 0.1)])
def test_infer_mixtures(kernels, k, dtype, max_iter, tolerance):
    counts, term_weights, mixtures = problem(k, dtype)
    expected, epsilon = mixtures.astype(float), np.finfo(dtype).eps
    for words, mixture in zip(counts, expected, strict=True):
        for _ in range(max_iter):
            own, before = weights_of(mixture, 0), mixture.copy()
            mixture[:] = 0.2 + own * (words / (term_weights @ own + epsilon) @ term_weights)
            if np.abs(mixture - before).mean() < tolerance:
                break

    x, weights = rows_of(sparse.csr_array(counts)).csr, zero_factor(DOCUMENTS, k, dtype)
    ratios = np.zeros_like(x.data)
    for documents in (0, 11), (11, DOCUMENTS):
        settings = 0.2, max_iter, tolerance
        kernels.infer_mixtures(
            x, pad(term_weights), *settings, mixtures, weights, ratios, *documents
        )
    close = {"rtol": 30 * TOLERANCE[dtype]}
    assert_allclose(mixtures, expected, **close)
    assert_allclose(weights, pad(weights_of(expected, 1), dtype), **close)
    fitted = weights_of(expected, 1) @ term_weights.T + epsilon
    assert_allclose(ratios, (counts / fitted)[counts > 0], **close)


@dtypes
def test_a_document_gets_the_same_bits_whatever_came_before_it(kernels, dtype):
    counts, term_weights, starts = problem(7, dtype)

    def mixtures_in(order):
        x, mixtures = rows_of(sparse.csr_array(counts[order])).csr, starts[order]
        unwanted = mixtures[:0], x.data[:0]
        kernels.infer_mixtures(x, pad(term_weights), 0.1, 9, 0.0, mixtures, *unwanted, 0, DOCUMENTS)
        return mixtures[order.argsort()]

    assert_array_equal(mixtures_in(np.arange(DOCUMENTS)), mixtures_in(np.arange(DOCUMENTS)[::-1]))


@dtypes
@topic_counts
def test_add_topic_counts(kernels, k, dtype):
    ratios, term_weights, weights = problem(k, dtype)
    added = 3 * term_weights * (ratios.T @ weights)
    added[:5] = added[250:] = 0
    topics, totals = pad(term_weights), np.ones(k)
    operands = rows_of(sparse.csr_array(ratios)).csr, pad(weights), pad(term_weights)
    kernels.add_topic_counts(*operands, 3.0, topics, totals, 5, 250)
    assert_allclose(topics, pad(term_weights + added), TOLERANCE[dtype])
    assert_allclose(totals, 1 + added.sum(axis=0), TOLERANCE[dtype])


def test_sum_dirichlet(kernels):
    parameters = np.geomspace(1e-5, 1e7, 51)
    terms = (0.3 - parameters) * digamma(parameters) + gammaln(parameters)
    found = [kernels.sum_dirichlet(np.full(11, x), 0.3) for x in parameters]
    assert_allclose(found, 11 * terms, 1e-8, 1e-7)
    # With x as the prior, only ln Gamma is left, and that is no approximation.
    found = [kernels.sum_dirichlet(np.array([x]), x) for x in parameters]
    assert_allclose(found, gammaln(parameters), 1e-13, 1e-12)
