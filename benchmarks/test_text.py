"""Counting and weighting beside scikit-learn, and whole pipelines with the patch on and off."""

import numpy as np
import pytest
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

import emofast

CORPORA = {"short": "paragraphs", "long": "articles", "emoji": "comments"}


@pytest.fixture(params=CORPORA)
def corpus(request):
    return request.getfixturevalue(CORPORA[request.param]), request.param


def test_counting(race, corpus):
    texts, shape = corpus
    ours, peers = race(
        f"CountVectorizer [{shape}]",
        lambda: emofast.CountVectorizer().fit_transform(texts),
        {"scikit-learn": lambda: text.CountVectorizer().fit_transform(texts)},
        15,
    )
    assert (ours != peers["scikit-learn"]).nnz == 0


def test_log_entropy(race, corpus):
    texts, shape = corpus
    counts = text.CountVectorizer().fit_transform(texts)
    ours, _ = race(
        f"LogEntropyTransformer [{shape}]",
        lambda: emofast.LogEntropyTransformer().fit_transform(counts),
        {"TfidfTransformer": lambda: text.TfidfTransformer().fit_transform(counts)},
        2,
        rounds=7,
        traffic=counts.nnz * 40,
    )
    assert ours.nnz == counts.nnz


PIPELINES = {
    "TfidfVectorizer, NMF(20)": (6, lambda: [text.TfidfVectorizer(), NMF(20, random_state=0)]),
    "TfidfVectorizer, TruncatedSVD(100)": (
        4,
        lambda: [text.TfidfVectorizer(), TruncatedSVD(100, random_state=0)],
    ),
    "TfidfVectorizer, words and pairs": (10, lambda: [text.TfidfVectorizer(ngram_range=(1, 2))]),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_patched_pipeline(race, paragraphs, name):
    target, steps = PIPELINES[name]

    def run():
        return make_pipeline(*steps()).fit_transform(paragraphs)

    def patched():
        with emofast.accel.patched():
            return run()

    ours, peers = race(f"Patched {name}", patched, {"scikit-learn": run}, target)
    np.testing.assert_array_less(abs(ours - peers["scikit-learn"]).max(), 1e-6)
