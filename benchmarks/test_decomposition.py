"""NMF, PLSA and truncated SVD beside scikit-learn and SciPy, with the results checked to agree."""

import numpy as np
import pytest
from scipy.sparse.linalg import svds
from sklearn import decomposition
from sklearn.feature_extraction.text import TfidfVectorizer

import emofast

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SHAPES = {
    "short": ("paragraphs", "f4"),
    "long": ("articles", "f4"),
    "float64": ("paragraphs", "f8"),
}


@pytest.fixture(scope="module", params=SHAPES)
def matrix(request):
    """The tf-idf matrix, its name, and the share of each target that applies to it."""
    corpus, dtype = SHAPES[request.param]
    vectorizer = TfidfVectorizer(stop_words="english", min_df=2, dtype=np.dtype(dtype).type)
    X = vectorizer.fit_transform(request.getfixturevalue(corpus))
    return X, request.param, 0.5 if dtype == "f8" else 1


def from_one_start(X, k, **parameters):
    """A function that fits either library's NMF."""
    rng, scale = np.random.default_rng(0), X.dtype.type(np.sqrt(X.mean() / k))
    W, H = (scale * rng.random(shape, X.dtype) for shape in [(X.shape[0], k), (k, X.shape[1])])

    def fit(library):
        start = {"W": W, "H": H} if library is emofast else {"W": W.copy(), "H": H.copy()}
        return library.NMF(k, init="custom", tol=0, **parameters).fit(X, **start)

    return fit


def effort(X, k, iterations, per_entry, per_row):
    """The arithmetic of both half-steps, and the bytes that they must read and write."""
    rows, row_bytes = sum(X.shape), k * X.dtype.itemsize
    flops = iterations * (2 * X.nnz * per_entry * k + rows * per_row * k * k)
    traffic = iterations * (2 * X.nnz * (4 + X.dtype.itemsize) + 3 * rows * row_bytes)
    return {"flops": flops * X.dtype.itemsize / 4, "traffic": traffic}


def assert_alike(ours, theirs):
    gap = np.linalg.norm(ours.components_ - theirs.components_)
    assert gap < 0.02 * np.linalg.norm(theirs.components_)


@pytest.mark.parametrize(("solver", "k", "target"), [("mu", 64, 8), ("mu", 8, 5), ("cd", 64, 10)])
def test_frobenius(race, matrix, solver, k, target):
    X, shape, share = matrix
    fit = from_one_start(X, k, solver=solver, max_iter=20)
    ours, peers = race(
        f"NMF {solver}, {k} components, 20 iterations [{shape}]",
        lambda: fit(emofast),
        {"scikit-learn": lambda: fit(decomposition)},
        target * share,
        **effort(X, k, 20, per_entry=2, per_row=3),
    )
    assert_alike(ours, peers["scikit-learn"])


@pytest.mark.parametrize("method", ["NMF KL", "PLSA"])
def test_kullback_leibler(race, matrix, method):
    X, shape, share = matrix
    fit = from_one_start(X, 64, solver="mu", beta_loss="kullback-leibler", max_iter=10)
    plsa = emofast.PLSA(64, max_iter=10, tol=0, random_state=0)
    ours, peers = race(
        f"{method}, 64 components, 10 iterations [{shape}]",
        lambda: plsa.fit(X) if method == "PLSA" else fit(emofast),
        {"scikit-learn": lambda: fit(decomposition)},
        30 * share,
        **effort(X, 64, 10, per_entry=4, per_row=0),
    )
    if method == "PLSA":
        assert ours.n_iter_ == 10
    else:
        assert_alike(ours, peers["scikit-learn"])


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
