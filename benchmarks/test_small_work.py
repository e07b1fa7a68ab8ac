"""Small inputs, on which overhead is everything."""

import numpy as np
import pytest
from checks import assert_log_entropy
from scipy import sparse
from sklearn import decomposition
from sklearn.feature_extraction import text
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emofast

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
MATRIX = sparse.random(100, 500, 0.05, "csr", random_state=0)
SENTENCE = "I was nervous at first, but now I am absolutely thrilled with the new job!"
KL = {"solver": "mu", "beta_loss": "kullback-leibler"}
SOLVERS = {"cd": {}, "mu": {"solver": "mu"}, "KL": KL}


def race_on_matrix(race, name, ours, theirs):
    peers = {"scikit-learn": lambda: theirs.fit_transform(MATRIX)}
    work = f"{name}, 100 x 500 [small]"
    found, expected = race(work, lambda: ours.fit_transform(MATRIX), peers, target=1, rounds=50)
    return found, expected["scikit-learn"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_nmf(race, solver):
    pair = (
        library.NMF(8, random_state=0, **SOLVERS[solver]) for library in (emofast, decomposition)
    )
    np.testing.assert_allclose(*race_on_matrix(race, f"NMF {solver}", *pair), atol=1e-6)


def test_plsa(race):
    """The peer fits the same model in another way, so ours is checked against a single topic."""
    ours = emofast.PLSA(8, random_state=0)
    race_on_matrix(race, "PLSA", ours, decomposition.NMF(8, random_state=0, **KL))
    assert ours.perplexity(MATRIX) < emofast.PLSA(1).fit(MATRIX).perplexity(MATRIX)


def test_truncated_svd(race):
    found, _ = race_on_matrix(
        race, "TruncatedSVD", emofast.TruncatedSVD(8), decomposition.TruncatedSVD(8)
    )
    exact = np.linalg.svd(MATRIX.toarray(), compute_uv=False)[:8]
    np.testing.assert_allclose(np.linalg.norm(found, axis=0), exact, rtol=1e-6)


def test_log_entropy(race):
    pair = emofast.LogEntropyTransformer(), text.TfidfTransformer()
    found, _ = race_on_matrix(race, "LogEntropyTransformer", *pair)
    assert_log_entropy(found, MATRIX)


def test_tfidf(race):
    pair = emofast.TfidfTransformer(), text.TfidfTransformer()
    found, expected = race_on_matrix(race, "TfidfTransformer", *pair)
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-12)


def test_counting_one_sentence(race):
    ours, peers = race(
        "CountVectorizer, one sentence [small]",
        lambda: emofast.CountVectorizer().fit_transform([SENTENCE]),
        {"scikit-learn": lambda: text.CountVectorizer().fit_transform([SENTENCE])},
        target=1,
        rounds=500,
    )
    assert (ours != peers["scikit-learn"]).nnz == 0


def test_scoring_one_sentence(race):
    vader = SentimentIntensityAnalyzer()
    peers = {"VADER": lambda: vader.polarity_scores(SENTENCE)}
    ours, _ = race("score, one sentence [small]", lambda: emofast.score(SENTENCE), peers, 1, 2000)
    assert ours["emotion"].to_pylist() == ["joy"]
