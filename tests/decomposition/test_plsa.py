import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from emofast import PLSA
from emofast.decomposition import tempered_em


def normalized(array, axis):
    return array / np.maximum(array.sum(axis, keepdims=True), 1e-300)


def shares(X, topics, documents, words, beta):
    """Hofmann's E-step times the counts, by document, word and topic."""
    posterior = topics * (documents[:, np.newaxis] * words) ** beta
    return X[..., np.newaxis] * normalized(posterior, 2)


def reference_em(X, k, beta, steps):
    """P(z) and P(w|z), from the start that random_state=0 gives."""
    seed = np.random.RandomState(0).randint(2**31 - 1)
    start = tempered_em.random_terms(X.shape[1], k, np.dtype(np.float64), seed)[: X.shape[1], :k]
    # Equal expected counts in each document, so that P(d|z) is inverse to the topic's size.
    topics, words = start.sum(axis=0), normalized(start, 0)
    documents = np.ones((len(X), k)) / topics
    for _ in range(steps):
        joint = shares(X, topics, documents, words, beta)
        topics = normalized(joint.sum(axis=(0, 1)), 0)
        documents, words = normalized(joint.sum(axis=1), 0), normalized(joint.sum(axis=0), 0)
    return topics, words.T


@pytest.mark.parametrize("beta", [1, 0.9, 0.6])
def test_follows_tempered_em(counts, assert_close, dtype, beta):
    X = counts(dtype=dtype)
    plsa = PLSA(5, beta=beta, max_iter=20, tol=0, random_state=0).fit(X)
    topics, words = reference_em(X.toarray(), 5, beta, 20)
    assert_close(plsa.components_, words.astype(dtype))
    np.testing.assert_allclose(plsa.topic_weights_, topics, 1e-4)
    assert (plsa.beta_, plsa.n_iter_) == (beta, 20)


@given(
    shape=st.tuples(st.integers(1, 80), st.integers(1, 80)),
    k=st.sampled_from([1, 2, 8, 9, 17, 40, 70]),
    beta=st.floats(0.3, 1),
    weight=st.sampled_from([1, 0.37]),
)
def test_any_shape_follows_tempered_em(counts, assert_close, shape, k, beta, weight):
    X = counts(*shape) * weight
    plsa = PLSA(k, beta=beta, max_iter=3, random_state=0).fit(X)
    assert_close(plsa.components_, reference_em(X.toarray(), k, beta, 3)[1])


@pytest.mark.parametrize("beta", [1, 0.8])
def test_folding_in_holds_the_topics_fixed(counts, assert_close, dtype, beta):
    X = counts(dtype=dtype)
    plsa = PLSA(4, beta=beta, max_iter=15, random_state=0).fit(X[:100])
    new, topics, words = X[100:].toarray(), plsa.topic_weights_, plsa.components_.T.astype(float)
    mixtures = np.ones((50, 4))
    for _ in range(15):
        mixtures = normalized(shares(new, topics, mixtures / topics, words, beta).sum(axis=1), 1)
    assert_close(plsa.transform(X[100:]), mixtures.astype(dtype))
    likelihood = (new * np.log(np.maximum(mixtures @ words.T, 1e-12))).sum()
    assert plsa.score(X[100:]) == pytest.approx(likelihood, rel=1e-5)
    assert plsa.perplexity(X[100:]) == pytest.approx(np.exp(-likelihood / new.sum()), rel=1e-4)


def test_a_row_does_not_depend_on_its_neighbours(counts):
    plsa = PLSA(4, random_state=0).fit(counts())
    assert np.array_equal(plsa.transform(counts())[70:73], plsa.transform(counts()[70:73]))


def test_an_empty_document_gets_the_topic_weights(counts):
    plsa = PLSA(4, random_state=0).fit(counts())
    assert np.array_equal(plsa.transform(sparse.csr_array((1, 90)))[0], plsa.topic_weights_)


def test_tol_stops_the_fit(counts):
    steps = [PLSA(6, beta=1, tol=t, random_state=0).fit(counts()).n_iter_ for t in (1e-2, 1e-3, 0)]
    assert steps[0] < steps[1] < steps[2] == 100


def test_annealing_predicts_unseen_words_better_than_plain_em(counts, dtype):
    X = counts(300, 400, dtype, length=80)
    unseen = X.copy()
    unseen.data = np.random.default_rng(0).binomial(X.data.astype(int), 0.3).astype(dtype)
    seen = X - unseen
    known = seen.toarray().any(axis=0)

    def perplexity(plsa):
        model = (plsa.transform(seen) @ plsa.components_)[:, known]
        words = unseen.toarray()[:, known]
        return np.exp(-(words * np.log(np.maximum(model, 1e-12))).sum() / words.sum())

    annealed, plain = (PLSA(24, beta=beta, random_state=0).fit(seen) for beta in ("auto", 1))
    coolings = np.log(annealed.beta_) / np.log(0.9)
    assert coolings == pytest.approx(round(coolings))
    assert coolings > 0.5
    assert perplexity(annealed) < 0.8 * perplexity(plain)


def test_annealing_finds_planted_topics(counts):
    planted = np.kron(np.eye(3), np.full(20, 1 / 20))
    X = np.random.default_rng(0).poisson(60 * planted[np.arange(150) % 3])
    plsa = PLSA(3, random_state=0).fit(X)
    assert plsa.perplexity(X) == pytest.approx(20, rel=0.02)


@pytest.mark.parametrize("weight", [1, 0.37])
@pytest.mark.parametrize("max_iter", [1, 11, 12, 100])
def test_annealing_finishes_on_all_the_counts(counts, weight, max_iter):
    X = counts(200, 600, length=10) * weight
    plsa = PLSA(5, max_iter=max_iter, random_state=0).fit(X)
    frequencies = normalized(X.toarray().sum(axis=0), 0)
    np.testing.assert_allclose(plsa.topic_weights_ @ plsa.components_, frequencies, atol=1e-12)
    assert plsa.n_iter_ <= max_iter
