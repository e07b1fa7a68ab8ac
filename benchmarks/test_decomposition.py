"""NMF, PLSA and truncated SVD beside scikit-learn and SciPy, with the results checked to agree."""

from functools import cache

import numpy as np
import pytest
from scipy.sparse.linalg import svds
from sklearn import decomposition

import emofast

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
each_length = pytest.mark.parametrize("length", ["short", "long"])


@pytest.fixture(scope="module")
def tfidf(paragraphs, articles):
    """Makes the matrix of short or long documents, from all the text or from its first part."""

    @cache
    def make(length, dtype, parts=1):
        documents = paragraphs if length == "short" else articles
        vectorizer = emofast.TfidfVectorizer(stop_words="english", min_df=2, dtype=dtype)
        return vectorizer.fit_transform(documents[: len(documents) // parts])

    return make


@pytest.fixture(params=["short", "long", "float64"])
def matrix(request, tfidf):
    """The tf-idf matrix, its name, and the share of each target that applies to it."""
    if request.param == "float64":
        return tfidf("short", np.float64), request.param, 0.5
    return tfidf(request.param, np.float32), request.param, 1


def race_patched(race, work, fit, target, **options):
    """Time one function with the patch and without, and give both results."""

    def patched():
        with emofast.accel.patched():
            return fit()

    ours, peers = race(work, patched, {"scikit-learn": fit}, target, **options)
    return ours, peers["scikit-learn"]


def from_one_start(X, k, **parameters):
    """A function that fits scikit-learn's NMF, which overwrites its start unless it is patched."""
    rng, scale = np.random.default_rng(0), X.dtype.type(np.sqrt(X.mean() / k))
    W, H = (scale * rng.random(shape, X.dtype) for shape in [(X.shape[0], k), (k, X.shape[1])])

    def fit():
        start = {"W": W, "H": H} if emofast.accel.is_patched() else {"W": W.copy(), "H": H.copy()}
        return decomposition.NMF(k, init="custom", tol=0, **parameters).fit(X, **start)

    return fit


def effort(X, k, iterations, per_entry=2, per_row=3):
    """The arithmetic of both half-steps, and the bytes that they must read and write."""
    rows, row_bytes = sum(X.shape), k * X.dtype.itemsize
    flops = iterations * (2 * X.nnz * per_entry * k + rows * per_row * k * k)
    traffic = iterations * (2 * X.nnz * (4 + X.dtype.itemsize) + 3 * rows * row_bytes)
    return {"flops": flops * X.dtype.itemsize / 4, "traffic": traffic}


def assert_alike(ours, theirs):
    gap = np.linalg.norm(ours.components_ - theirs.components_)
    assert gap < 0.02 * np.linalg.norm(theirs.components_)


@each_length
def test_nmf_with_its_defaults(race, tfidf, length):
    X = tfidf(length, np.float64)
    ours, theirs = race_patched(
        race,
        f"NMF(10), defaults [{length}]",
        lambda: decomposition.NMF(10, random_state=0).fit(X),
        6,
    )
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-9)


@pytest.mark.parametrize(("solver", "k", "target"), [("mu", 64, 8), ("mu", 8, 5), ("cd", 64, 10)])
def test_frobenius(race, matrix, solver, k, target):
    X, shape, share = matrix
    work = f"NMF {solver}, {k} components, 20 iterations [{shape}]"
    fit = from_one_start(X, k, solver=solver, max_iter=20)
    assert_alike(*race_patched(race, work, fit, target * share, **effort(X, k, 20)))


@each_length
@pytest.mark.parametrize(("k", "parts", "target"), [(8, 1, 6), (64, 3, 11)])
def test_a_hundred_multiplicative_updates(race, tfidf, length, k, parts, target):
    X = tfidf(length, np.float32, parts)
    work = (
        f"NMF mu, {k} components, 100 iterations{', a third of the text' * (parts == 3)} [{length}]"
    )
    fit = from_one_start(X, k, solver="mu", max_iter=100)
    assert_alike(*race_patched(race, work, fit, target, **effort(X, k, 100)))


@pytest.mark.parametrize("method", ["NMF KL", "PLSA"])
def test_kullback_leibler(race, matrix, method):
    X, shape, share = matrix
    work = f"{method}, 64 components, 10 iterations [{shape}]"
    fit = from_one_start(X, 64, solver="mu", beta_loss="kullback-leibler", max_iter=10)
    options = {"target": 30 * share, **effort(X, 64, 10, per_entry=4, per_row=0)}
    if method == "PLSA":
        plsa = emofast.PLSA(64, max_iter=10, tol=0, random_state=0)
        assert race(work, lambda: plsa.fit(X), {"scikit-learn": fit}, **options)[0].n_iter_ == 10
        assert plsa.perplexity(X) < emofast.PLSA(1).fit(X).perplexity(X)
    else:
        assert_alike(*race_patched(race, work, fit, **options))


@each_length
def test_arpack(race, tfidf, length):
    X = tfidf(length, np.float64)
    ours, theirs = race_patched(
        race,
        f'TruncatedSVD(100, algorithm="arpack") [{length}]',
        lambda: decomposition.TruncatedSVD(100, algorithm="arpack", random_state=0).fit(X),
        target=4,
        rounds=2,
    )
    np.testing.assert_allclose(ours.singular_values_, theirs.singular_values_, rtol=1e-12)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-10)


def test_truncated_svd(race, matrix):
    X, shape, share = matrix
    ours, peers = race(
        f"Truncated SVD, 100 components [{shape}]",
        lambda: emofast.TruncatedSVD(100, random_state=0).fit(X),
        {
            "ARPACK": lambda: svds(X, 100, solver="arpack", random_state=0)[1],
            "PROPACK": lambda: svds(X, 100, solver="propack", random_state=0)[1],
            "randomized": lambda: decomposition.TruncatedSVD(100, random_state=0).fit(X),
        },
        {"ARPACK": 4 * share, "PROPACK": 4 * share, "randomized": 3 * share},
    )
    np.testing.assert_allclose(ours.singular_values_, np.sort(peers["ARPACK"])[::-1], rtol=1e-4)
