import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import emofast
from emofast import NMF
from emofast.decomposition import nmf_solvers
from emofast.decomposition.half_steps import update_frobenius

pytestmark = [
    pytest.mark.usefixtures("one_blas_thread"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:The multiplicative update"),
]

SOLVERS = {
    "cd": {},
    "shuffled": {"shuffle": True},
    "mu": {"solver": "mu"},
    "kl": {"solver": "mu", "beta_loss": "kullback-leibler"},
}
each_solver = pytest.mark.parametrize("solver", SOLVERS.values(), ids=SOLVERS)


@pytest.fixture(scope="module")
def assert_same_fit(assert_close):
    def check(X, k, **options):
        ours, theirs = (cls(k, random_state=0, **options) for cls in (NMF, decomposition.NMF))
        assert_close(ours.fit_transform(X), theirs.fit_transform(X))
        assert vars(ours).keys() == vars(theirs).keys()
        assert (ours.n_iter_, ours.n_components_) == (theirs.n_iter_, theirs.n_components_)
        assert_close(ours.components_, theirs.components_)
        assert ours.reconstruction_err_ == pytest.approx(theirs.reconstruction_err_, rel=1e-4)
        assert type(ours.reconstruction_err_) is type(theirs.reconstruction_err_)
        assert_close(ours.transform(X[:40]), theirs.transform(X[:40]))

    return check


@each_solver
@pytest.mark.parametrize("init", [None, "random", "nndsvd", "nndsvda", "nndsvdar"])
def test_follows_scikit_learn_from_each_start(counts, assert_same_fit, log, dtype, solver, init):
    assert_same_fit(counts(dtype=dtype), 5, init=init, max_iter=25, **solver)
    assert log.messages == ["NMF.fit was accelerated", "NMF.transform was accelerated"]


@each_solver
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("alpha_H", ["same", 0.001])
def test_penalties_match(counts, assert_same_fit, dtype, solver, l1_ratio, alpha_H):
    options = {"alpha_W": 0.004, "alpha_H": alpha_H, "l1_ratio": l1_ratio, "max_iter": 20}
    assert_same_fit(counts(dtype=dtype), 4, **options, **solver)


@each_solver
def test_stops_at_the_same_iteration(counts, assert_same_fit, solver):
    assert_same_fit(counts(), 6, tol=1e-3, **solver)
    assert 1 < NMF(6, tol=1e-3, random_state=0, **solver).fit(counts()).n_iter_ < 200


@given(
    shape=st.tuples(st.integers(12, 140), st.integers(12, 140)),
    k=st.sampled_from([1, 2, 7, 8, 9, 16, 17, 33, 70, 130, None, "auto"]),
    solver=st.sampled_from(list(SOLVERS.values())),
)
def test_any_shape_matches(counts, assert_same_fit, shape, k, solver):
    assert_same_fit(counts(*shape), k, init="random", max_iter=3, tol=0, **solver)


@pytest.mark.parametrize("shape", [(300, 60), (60, 300), (30, 12)])
def test_the_nndsvd_start_uses_up_the_same_draws(counts, assert_close, shape):
    states = np.random.RandomState(1), np.random.RandomState(1)
    ours, theirs = (
        cls(5, init="nndsvdar", shuffle=True, max_iter=2, random_state=state).fit(counts(*shape))
        for cls, state in zip((NMF, decomposition.NMF), states, strict=True)
    )
    assert_close(ours.components_, theirs.components_)
    assert states[0].rand() == states[1].rand()


@pytest.mark.parametrize("loss", ["frobenius", "kullback-leibler"])
def test_one_step_is_lee_and_seungs_update(counts, assert_close, dtype, loss):
    X, rng = counts(dtype=dtype), np.random.default_rng(0)
    W0, H0 = rng.random((150, 3), dtype) + 0.1, rng.random((3, 90), dtype) + 0.1
    dense = X.toarray()
    if loss == "frobenius":
        W = W0 * (dense @ H0.T) / (W0 @ H0 @ H0.T)
        H = H0 * (W.T @ dense) / (W.T @ W @ H0)
    else:
        W = W0 * (dense / (W0 @ H0) @ H0.T) / H0.sum(axis=1)
        H = H0 * (W.T @ (dense / (W @ H0))) / W.sum(axis=0)[:, np.newaxis]
    nmf = NMF(init="custom", solver="mu", beta_loss=loss, max_iter=1)
    assert_close(nmf.fit_transform(X, W=W0, H=H0), W, float32=1e-5)
    assert_close(nmf.components_, H, float32=1e-5)
    assert_close(nmf.inverse_transform(W), W @ H, float32=1e-5)


@each_solver
@pytest.mark.parametrize("update_H", [True, False])
def test_the_function_is_accelerated_by_the_patch(counts, assert_close, log, solver, update_H):
    H = None if update_H else np.random.default_rng(0).random((4, 90))
    options = {"H": H, "n_components": 4, "update_H": update_H, "random_state": 0, **solver}
    expected = decomposition.non_negative_factorization(counts(), **options)
    with emofast.accel.patched():
        found = decomposition.non_negative_factorization(counts(), **options)
    for ours, theirs in zip(found, expected, strict=True):
        assert_close(ours, theirs)
    assert log.messages == [f"NMF.{'fit' if update_H else 'transform'} was accelerated"]


@pytest.mark.parametrize(
    ("dense", "options", "reason"),
    [
        (True, {}, "the input is dense"),
        (False, {"solver": "mu", "beta_loss": 1.5}, "there is no kernel for beta_loss=1.5"),
        (False, {"verbose": 1}, "verbose is set"),
    ],
)
def test_what_has_no_kernel_runs_in_scikit_learn(counts, log, dense, options, reason):
    X = counts().toarray() if dense else counts()
    ours, theirs = (
        cls(3, max_iter=5, random_state=0, **options) for cls in (NMF, decomposition.NMF)
    )
    assert np.array_equal(ours.fit_transform(X), theirs.fit_transform(X))
    assert np.array_equal(ours.transform(X), theirs.transform(X))
    assert log.messages == [
        f"NMF.{call} ran in scikit-learn: {reason}" for call in ("fit", "transform")
    ]


@pytest.mark.parametrize("step", ["_fit_transform", "_check_w_h"])
def test_a_subclass_keeps_its_own_steps_under_the_patch(counts, assert_close, step):
    def own(self, X, *args, **options):
        return getattr(decomposition.NMF, step)(self, X[::-1], *args, **options)

    nmf = type("Own", (decomposition.NMF,), {step: own})(3, max_iter=2, random_state=0)
    expected = nmf.fit_transform(counts())
    with emofast.accel.patched():
        assert_close(nmf.fit_transform(counts()), expected)


@pytest.mark.parametrize("solver", ["cd", "mu"])
def test_transform_iterates_without_passing_over_the_matrix(counts, monkeypatch, solver):
    def update(rows, *operands):
        entries.append(len(rows.csr.data))
        return update_frobenius(rows, *operands)

    nmf, entries = NMF(3, solver=solver, tol=0, max_iter=5).fit(counts()), []
    monkeypatch.setattr(nmf_solvers, "update_frobenius", update)
    nmf.transform(counts())
    assert entries == [counts().shape[0]] * 5


def outcome(cls, X, options, starts):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            cls(**{"n_components": 2, "random_state": 0, **options}).fit(X, **starts)
        except (ValueError, TypeError) as error:
            return type(error), str(error)
    return [(warning.category, str(warning.message)) for warning in caught]


W, H = np.ones((3, 2)), np.ones((2, 4))


@pytest.mark.parametrize("container", [sparse.csr_array, np.array])
@pytest.mark.parametrize(
    ("options", "starts", "sign"),
    [
        ({}, {}, -1),
        ({"n_components": 0}, {}, 1),
        ({"n_components": 4, "init": "nndsvd"}, {}, 1),
        ({"beta_loss": "kullback-leibler"}, {}, 1),
        ({"beta_loss": 0, "solver": "mu"}, {}, 1),
        ({"solver": "mu", "init": "nndsvd"}, {}, 1),
        ({"max_iter": 1}, {}, 1),
        ({}, {"W": W}, 1),
        ({"init": "custom"}, {}, 1),
        ({"init": "custom"}, {"W": W.T, "H": H}, 1),
        ({"init": "custom"}, {"W": W, "H": -H}, 1),
        ({"init": "custom"}, {"W": 0 * W, "H": H}, 1),
        ({"init": "custom"}, {"W": W.astype(np.float32), "H": H}, 1),
    ],
)
def test_errors_and_warnings_are_scikit_learns(container, options, starts, sign):
    X = container(sign * np.arange(12.0).reshape(3, 4) ** 2)
    expected = outcome(decomposition.NMF, X, options, starts)
    assert expected
    assert outcome(NMF, X, options, starts) == expected


def test_starts_of_different_ranks_are_refused():
    with pytest.raises(ValueError, match="W has 3 components, but H has 2"):
        NMF(init="custom").fit(sparse.csr_array(W @ H), W=np.ones((3, 3)), H=H)


def test_transform_needs_a_fit_of_the_same_type(counts):
    with pytest.raises(NotFittedError):
        NMF().transform(counts())
    with pytest.warns(ConvergenceWarning):
        nmf = NMF(2, max_iter=1).fit(counts())
    with pytest.raises(TypeError, match="same dtype"):
        nmf.transform(counts(dtype=np.float32))
