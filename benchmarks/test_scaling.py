"""How a fit's time and memory grow, its memory beside scikit-learn's, and a second thread."""

import timeit
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.feature_extraction.text import TfidfVectorizer

import emofast
from emofast._kernels.pool import threads

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FITS = {
    "NMF": lambda library: library.NMF(64, init="random", max_iter=5, tol=0, random_state=0),
    "TruncatedSVD": lambda library: library.TruncatedSVD(100, random_state=0),
}


@pytest.fixture(scope="module")
def matrix(paragraphs):
    return TfidfVectorizer(stop_words="english", min_df=2, dtype=np.float32).fit_transform(
        paragraphs
    )


def peak_bytes(estimator, X):
    """NumPy's allocations, which are all but a few kilobytes of both libraries'."""
    tracemalloc.start()
    estimator.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("name", FITS)
def test_memory_beside_scikit_learn(figure, matrix, name):
    ours, theirs = (peak_bytes(FITS[name](library), matrix) for library in (emofast, decomposition))
    allowed = theirs + matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    figure(
        f"{name}, peak memory", ours / 1e6, "MB", f"scikit-learn's and a copy: {allowed / 1e6:.0f}"
    )
    assert ours <= allowed


@pytest.mark.parametrize("name", FITS)
def test_ten_times_the_entries(figure, matrix, name):
    estimator, sizes = FITS[name](emofast), (matrix, sparse.vstack([matrix] * 10, "csr"))
    small, large = (
        min(timeit.repeat(lambda X=X: estimator.fit(X), number=1, repeat=2)) for X in sizes
    )
    figure(f"{name}, time for ten times the rows", large / small, "x", "at most 12")
    small, large = (peak_bytes(estimator, X) for X in sizes)
    figure(f"{name}, memory for ten times the rows", large / small, "x", "at most 12")
    assert large <= 12 * small


@pytest.mark.parametrize(("length", "corpus"), [("short", "paragraphs"), ("long", "articles")])
def test_two_threads(race, request, length, corpus):
    vectorizer = emofast.TfidfVectorizer(stop_words="english", min_df=2, dtype=np.float32)
    X = vectorizer.fit_transform(request.getfixturevalue(corpus))
    nmf = emofast.NMF(8, solver="mu", init="random", max_iter=100, tol=0, random_state=0)

    def fit(n_threads):
        with threads(n_threads):
            return nmf.fit(X).components_

    work = f"NMF mu, 8 components, on two threads [{length}]"
    two, peers = race(work, lambda: fit(2), {"one thread": lambda: fit(1)}, target=1.7)
    assert np.array_equal(two, peers["one thread"])
