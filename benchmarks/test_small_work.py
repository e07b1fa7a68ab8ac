"""Small inputs, on which overhead is everything."""

import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.feature_extraction import text
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import emofast

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
MATRIX = sparse.random(100, 500, 0.05, "csr", random_state=0)
SENTENCE = "I was nervous at first, but now I am absolutely thrilled with the new job!"
KL = {"solver": "mu", "beta_loss": "kullback-leibler"}

ESTIMATORS = {
    "NMF cd": (emofast.NMF(8, random_state=0), decomposition.NMF(8, random_state=0)),
    "NMF mu": (
        emofast.NMF(8, solver="mu", random_state=0),
        decomposition.NMF(8, solver="mu", random_state=0),
    ),
    "NMF KL": (emofast.NMF(8, random_state=0, **KL), decomposition.NMF(8, random_state=0, **KL)),
    "PLSA": (emofast.PLSA(8, random_state=0), decomposition.NMF(8, random_state=0, **KL)),
    "TruncatedSVD": (emofast.TruncatedSVD(8), decomposition.TruncatedSVD(8)),
    "LogEntropyTransformer": (emofast.LogEntropyTransformer(), text.TfidfTransformer()),
    "TfidfTransformer": (emofast.TfidfTransformer(), text.TfidfTransformer()),
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_small_matrix(race, name):
    ours, theirs = ESTIMATORS[name]
    peers = {"scikit-learn": lambda: theirs.fit_transform(MATRIX)}
    result, _ = race(f"{name}, 100 x 500 [small]", lambda: ours.fit_transform(MATRIX), peers, 1, 50)
    assert result.shape[0] == 100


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
