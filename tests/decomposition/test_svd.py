import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning

from emofast import TruncatedSVD
from emofast.decomposition import lanczos

pytestmark = pytest.mark.usefixtures("one_blas_thread")

FITTED = "components_", "singular_values_", "explained_variance_", "explained_variance_ratio_"


def with_spectrum(values, n_rows, n_columns, dtype):
    """A sparse matrix that has these singular values: a diagonal, turned in blocks of ten."""
    rng = np.random.default_rng(0)

    def rotation(n):
        blocks = np.linalg.qr(rng.standard_normal((n // 10, 10, 10)))[0]
        return sparse.block_diag(list(blocks), format="csr")[:, rng.permutation(n)]

    places = np.arange(len(values))
    diagonal = sparse.csr_matrix((values, (places, places)), (n_rows, n_columns))
    return (rotation(n_rows) @ diagonal @ rotation(n_columns).T).astype(dtype)


def assert_is_the_svd(X, k, expected=None, **options):
    svd = TruncatedSVD(k, random_state=0, **options)
    reduced = svd.fit_transform(X)
    assert {reduced.dtype, *(getattr(svd, name).dtype for name in FITTED)} == {X.dtype}
    dense = (X.toarray() if sparse.issparse(X) else X).astype(np.float64)
    expected = np.pad(linalg.svdvals(dense) if expected is None else expected, (0, k))[:k]
    V, single = svd.components_.astype(np.float64), X.dtype == np.float32
    relative, floor = (2e-4, 1e-5) if single else (1e-8, 1e-7)
    for values in svd.singular_values_, np.linalg.norm(dense @ V.T, axis=0):
        np.testing.assert_allclose(values, expected, relative, floor * expected[0])
    np.testing.assert_allclose(V @ V.T, np.eye(k), atol=1e-4 if single else 1e-9)
    np.testing.assert_allclose(reduced, dense @ V.T, atol=floor * expected[0])
    return svd


@pytest.mark.parametrize("shape", [(500, 300), (300, 500)])
@pytest.mark.parametrize("k", [1, 7, 30])
@pytest.mark.parametrize("dense", [False, True])
def test_lanczos_agrees_with_lapack(counts, dtype, shape, k, dense):
    X = counts(*shape, dtype)
    assert_is_the_svd(X.toarray() if dense else X, k)


def test_lanczos_has_the_attributes_and_signs_of_arpack(counts, assert_close, dtype):
    X = counts(400, 300, dtype)
    ours = TruncatedSVD(5, tol=1e-5, random_state=0).fit(X)
    theirs = decomposition.TruncatedSVD(5, algorithm="arpack", random_state=0).fit(X)
    for name in FITTED:
        assert_close(getattr(ours, name), getattr(theirs, name), float64=1e-5)
    assert_close(ours.transform(X), theirs.transform(X), float64=1e-5)


@pytest.fixture(autouse=True)
def arpack_of_any_size(monkeypatch):
    monkeypatch.setattr("emofast.decomposition.svd._LEAST_ARPACK_WORK", 0)


def test_a_small_matrix_stays_with_arpack(counts, log, monkeypatch):
    monkeypatch.undo()
    TruncatedSVD(4, algorithm="arpack").fit(counts())
    assert log.messages == ["TruncatedSVD.fit ran in scikit-learn: the input is too small to gain"]


@pytest.mark.parametrize("shape", [(900, 600), (600, 900), (60, 40)])
@pytest.mark.parametrize("tol", [0, 1e-7])
def test_arpack_runs_on_lanczos_to_the_same_digits(counts, assert_close, log, dtype, shape, tol):
    X, states = counts(*shape, dtype), [np.random.RandomState(0) for _ in range(2)]
    ours, theirs = (
        cls(20, algorithm="arpack", tol=tol, random_state=state)
        for cls, state in zip((TruncatedSVD, decomposition.TruncatedSVD), states, strict=True)
    )
    assert_close(ours.fit_transform(X), theirs.fit_transform(X), float64=1e-10)
    for name in FITTED:
        assert_close(getattr(ours, name), getattr(theirs, name), float64=1e-10)
    assert_close(ours.singular_values_, theirs.singular_values_, float32=1e-5, float64=1e-13)
    assert states[0].rand() == states[1].rand()
    assert log.messages == ["TruncatedSVD.fit was accelerated"]


@pytest.mark.parametrize("leading", [[], [3], [30, 20], np.linspace(9, 2, 15), [2] * 6])
def test_drift_leaves_no_trace_in_the_vectors(dtype, leading):
    """The further the leading values stand out, the faster a Lanczos basis drifts toward them."""
    values = np.r_[leading, 1 / np.arange(1, 1400) ** 0.1]
    X = with_spectrum(values, 1500, 1500, dtype)
    V = TruncatedSVD(30, algorithm="arpack").fit(X).components_.T.astype(np.float64)
    rounding = 1e-5 if dtype == np.float32 else 2e-12
    residuals = np.linalg.norm(X.T @ (X @ V) - V * values[:30] ** 2, axis=0)
    assert residuals.max() < rounding * values[0] ** 2
    assert np.abs(V.T @ V - np.eye(30)).max() < rounding


def test_arpack_refuses_as_many_components_as_rows(counts):
    with pytest.raises(ValueError, match="`k` must be"):
        TruncatedSVD(8, algorithm="arpack").fit(counts(8))


@given(
    shape=st.tuples(st.integers(1, 220), st.integers(2, 220)),
    k=st.integers(1, 40),
    dtype=st.sampled_from([np.float32, np.float64]),
    density=st.sampled_from([0.005, 0.05, 0.5]),
)
def test_lanczos_on_any_shape(shape, k, dtype, density):
    rng = np.random.default_rng(k)
    X = sparse.csr_array(rng.standard_normal(shape).astype(dtype) * (rng.random(shape) < density))
    assert_is_the_svd(X, min(k, shape[1]))


@pytest.mark.parametrize(("copies", "k"), [(3, 6), (9, 12), (12, 10), (20, 24), (40, 45)])
@pytest.mark.parametrize("above", [0, 2])
def test_repeated_singular_values_are_all_found(dtype, copies, k, above):
    values = np.r_[[9, 7][:above], np.full(copies, 5.0), np.linspace(4.9, 0.1, 1000)]
    assert_is_the_svd(with_spectrum(values, 1200, 1100, dtype), k, values)


@pytest.mark.parametrize("shape", [(500, 400), (400, 500)])
@pytest.mark.parametrize("rank", [1, 5, 19])
def test_more_components_than_the_rank(dtype, shape, rank):
    values = np.linspace(3, 1, rank)
    assert_is_the_svd(with_spectrum(values, *shape, dtype), 20, values)


@pytest.mark.parametrize("scale", [1e-15, 1e-5, 1e5, 1e15])
def test_the_scale_of_the_entries_does_not_matter(counts, dtype, scale):
    assert_is_the_svd(counts(300, 250, dtype) * dtype(scale), 8)


@pytest.mark.parametrize("shape", [(500, 400), (400, 500)])
def test_small_singular_values_survive_beside_large_ones(dtype, shape):
    values = np.r_[np.logspace(0, -4, 12), np.linspace(5e-5, 1e-6, 300)]
    svd = assert_is_the_svd(with_spectrum(values, *shape, dtype), 12, values)
    np.testing.assert_allclose(svd.singular_values_, values[:12], 1e-3)


@pytest.fixture
def crowded():
    values = np.linspace(1, 0.5, 1500)
    return values, with_spectrum(values, 1500, 1500, np.float64)


def test_restarts_reach_a_crowded_spectrum(crowded, dtype):
    values, X = crowded
    assert_is_the_svd(X.astype(dtype), 10, values, tol=1e-4 if dtype == np.float32 else 1e-6)


def test_running_out_of_restarts_is_said(crowded, monkeypatch):
    monkeypatch.setattr(lanczos, "_MOST_RESTARTS", 1)
    with pytest.warns(ConvergenceWarning, match="raise tol"):
        V = TruncatedSVD(10, random_state=0).fit(crowded[1]).components_
    np.testing.assert_allclose(V @ V.T, np.eye(10), atol=1e-9)


def fit_both(X, k, **options):
    classes = TruncatedSVD, decomposition.TruncatedSVD
    models = [
        cls(k, **{"algorithm": "randomized", "random_state": 0, **options}) for cls in classes
    ]
    return models, [model.fit_transform(X) for model in models]


@pytest.mark.parametrize("shape", [(400, 200), (200, 400)])
@pytest.mark.parametrize(
    "options", [{}, {"n_iter": 0}, {"n_iter": 3, "n_oversamples": 1}, {"n_oversamples": 30}]
)
def test_randomized_is_scikit_learns(counts, assert_close, log, dtype, shape, options):
    X = counts(*shape, dtype)
    (ours, theirs), reduced = fit_both(X, 12, **options)
    assert_close(*reduced)
    assert vars(ours).keys() == vars(theirs).keys()
    for name in FITTED:
        assert_close(getattr(ours, name), getattr(theirs, name))
    for other in X, X.astype(np.float64), X.astype(np.int8):
        assert_close(ours.transform(other), theirs.transform(other), float64=2e-3)
    assert set(log.messages) == {f"TruncatedSVD.{c} was accelerated" for c in ("fit", "transform")}


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda X: X.toarray(), {}, "the input is dense"),
        (lambda X: X.toarray(), {"algorithm": "arpack"}, "the input is dense"),
        (
            lambda X: X.multiply(0.01 ** np.arange(90)).tocsr(),
            {"algorithm": "arpack"},
            "the matrix is small or badly conditioned",
        ),
        (lambda X: X[:8], {}, "the matrix is small or badly conditioned"),
        (lambda X: X[[0, 1] * 40], {}, "the matrix is small or badly conditioned"),
    ],
)
def test_what_has_no_kernel_runs_in_scikit_learn(counts, log, change, options, reason):
    (ours, theirs), reduced = fit_both(change(counts()), 4, **options)
    assert np.array_equal(*reduced)
    assert np.array_equal(ours.components_, theirs.components_)
    assert log.messages == [f"TruncatedSVD.fit ran in scikit-learn: {reason}"]


@pytest.mark.parametrize("algorithm", ["lanczos", "randomized"])
@pytest.mark.parametrize("container", [sparse.csr_array, np.array])
@pytest.mark.parametrize(("shape", "k"), [((5, 3), 4), ((5, 1), 1), ((0, 3), 1), ((5, 3), 0)])
def test_errors_are_scikit_learns(algorithm, container, shape, k):
    X = container(np.ones(shape))
    with pytest.raises(ValueError, match=r"n_components|minimum of") as expected:
        decomposition.TruncatedSVD(k).fit(X)
    with pytest.raises(expected.type) as found:
        TruncatedSVD(k, algorithm=algorithm).fit(X)
    assert str(found.value) == str(expected.value)
