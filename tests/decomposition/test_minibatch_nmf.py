"""MiniBatchNMF against scikit-learn's: the same steps, and the same place to stop."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning

from emofast import MiniBatchNMF
from emofast._kernels.pool import threads
from emofast.accel import patched

pytestmark = [
    pytest.mark.usefixtures("one_blas_thread"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
losses = pytest.mark.parametrize("loss", ["frobenius", "kullback-leibler"])


def both(n_components=4, **options):
    options = {"batch_size": 70, "max_iter": 5, "random_state": 0} | options
    return [cls(n_components, **options) for cls in (MiniBatchNMF, decomposition.MiniBatchNMF)]


@pytest.fixture
def assert_same_fit(assert_close):
    def check(ours, theirs):
        fitted = {name for name in vars(theirs) if name.endswith("_")}
        assert {name for name in vars(ours) if name.endswith("_")} == fitted
        share = 1e-4 if theirs.components_.dtype == np.float32 else 1e-8
        for name in fitted:
            assert_close(getattr(ours, name), getattr(theirs, name), float64=share)

    return check


@losses
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"init": "random", "n_components": 20},
        {"alpha_W": 0.002, "alpha_H": 0.001, "l1_ratio": 0.3},
        {
            "fresh_restarts": True,
            "fresh_restarts_max_iter": 3,
            "transform_max_iter": 50,
            "tol": 0.01,
        },
        {"forget_factor": 0, "batch_size": 1000},
    ],
    ids=str,
)
def test_every_method_gives_scikit_learns_answer(
    counts, dtype, loss, options, assert_close, assert_same_fit
):
    X, unseen = counts(dtype=dtype), counts(30, dtype=dtype, seed=1)
    ours, theirs = both(beta_loss=loss, **options)
    assert_close(ours.fit_transform(X), theirs.fit_transform(X))
    assert_same_fit(ours, theirs)
    assert_close(ours.transform(unseen), theirs.transform(unseen))
    assert_same_fit(ours.partial_fit(unseen), theirs.partial_fit(unseen))


@losses
@pytest.mark.parametrize(
    "options",
    [
        {"tol": 0.02, "max_no_improvement": None, "forget_factor": 0.99},
        {"tol": 0, "max_no_improvement": 7},
        {"tol": 0, "max_no_improvement": 7, "alpha_W": 0.01, "l1_ratio": 0.5},
    ],
    ids=str,
)
def test_it_stops_at_the_same_step(counts, loss, options, assert_same_fit):
    ours, theirs = both(beta_loss=loss, batch_size=20, max_iter=60, **options)
    assert_same_fit(ours.fit(counts()), theirs.fit(counts()))
    assert 1 < ours.n_iter_ < 60


def test_it_warns_when_it_runs_out_of_passes(counts):
    with pytest.warns(ConvergenceWarning, match="iterations 1 reached"):
        both(max_iter=1)[0].fit(counts())


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_matrix_of_zeros(assert_same_fit):
    assert_same_fit(
        *(nmf.fit(sparse.csr_array((9, 7))) for nmf in both(init="random", max_iter=50))
    )


@losses
def test_either_library_goes_on_with_the_others_stream(counts, loss, assert_same_fit):
    mixed, plain = both(beta_loss=loss)[1], both(beta_loss=loss)[1]
    for seed in 0, 2:
        with patched():
            mixed.partial_fit(counts(40, seed=seed))
        mixed = pickle.loads(pickle.dumps(mixed)).partial_fit(counts(40, seed=seed + 1))
        plain.partial_fit(counts(40, seed=seed)).partial_fit(counts(40, seed=seed + 1))
    assert_same_fit(mixed, plain)


def test_input_of_another_type_than_the_fits(counts, dtype, assert_close, assert_same_fit):
    other = counts(dtype=np.float64 if dtype == np.float32 else np.float32)
    ours, theirs = (nmf.partial_fit(counts(dtype=dtype)) for nmf in both())
    assert_close(ours.transform(other), theirs.transform(other), float64=1e-4)
    assert_close(*(nmf.partial_fit(other).components_ for nmf in (ours, theirs)), float64=1e-4)


def test_a_custom_start_is_used_and_left_alone(counts, assert_same_fit):
    W, H = np.eye(150, 3) + 1, np.eye(3, 90) + 1
    ours, theirs = both("auto", init="custom")
    assert_same_fit(ours.fit(counts(), W=W, H=H), theirs.fit(counts(), W=W.copy(), H=H.copy()))
    assert_array_equal(H, np.eye(3, 90) + 1)


@losses
def test_the_threads_change_no_bit(counts, loss):
    X, results = counts(600, 3000, length=80), []
    for n_threads in 1, 3:
        with threads(n_threads):
            nmf = both(20, beta_loss=loss, batch_size=256, max_iter=2)[0]
            results.append([nmf.fit_transform(X), nmf.components_, nmf.transform(X)])
    for one, three in zip(*results, strict=True):
        assert_array_equal(one, three)


def test_dense_input_runs_in_scikit_learn(counts, log):
    X = counts().toarray()
    assert_array_equal(*(nmf.fit_transform(X) for nmf in both()))
    assert log.messages == ["MiniBatchNMF.fit ran in scikit-learn: the input is dense"]


def test_components_of_another_shape_are_refused(counts):
    nmf = both()[0].fit(counts())
    nmf.components_ = nmf.components_[:2]
    with pytest.raises(ValueError, match="changed its shape"):
        nmf.partial_fit(counts())
    nmf.components_ = nmf.components_[:, :10]
    with pytest.raises(ValueError, match="components_ has 10 terms, but X has 90"):
        nmf.transform(counts())
