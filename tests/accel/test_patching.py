import logging
import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from sklearn import decomposition
from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF, TruncatedSVD
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import all_estimators

import emofast
from emofast.accel import is_patched, patch, patched, unpatch

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

REDUCERS = [LatentDirichletAllocation, MiniBatchNMF, NMF, TruncatedSVD]
rng = np.random.default_rng(0)
DOCUMENTS = [" ".join(f"w{n % 50 + i % 3 * 30}" for n in rng.zipf(1.3, 30)) for i in range(500)]


@pytest.fixture(autouse=True)
def unpatch_afterwards():
    yield
    unpatch()


def briefly(reducer):
    return reducer(3, random_state=0, **{} if reducer is TruncatedSVD else {"max_iter": 2})


def contents():
    classes = [cls for name, cls in all_estimators()] + [joblib.parallel.LokyBackend]
    return [dict(vars(cls)) for cls in classes]


def test_one_unpatch_undoes_any_number_of_patches():
    before = contents()
    patch()
    patch()
    assert is_patched()
    assert contents() != before
    unpatch()
    assert not is_patched()
    assert contents() == before
    unpatch()
    assert contents() == before


def test_the_context_manager_puts_back_what_was():
    with patched():
        with pytest.raises(KeyError), patched():
            raise KeyError
        assert is_patched()
    assert not is_patched()


@pytest.mark.parametrize("reducer", REDUCERS)
def test_a_pipeline_made_earlier_is_accelerated_and_agrees(caplog, reducer):
    caplog.set_level(logging.INFO, "emofast.accel")
    pipeline = make_pipeline(TfidfVectorizer(), briefly(reducer))
    expected = pipeline.fit_transform(DOCUMENTS), pipeline.transform(DOCUMENTS)
    assert not caplog.messages
    patch()
    found = pipeline.fit_transform(DOCUMENTS), pipeline.transform(DOCUMENTS)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert set(caplog.messages) == {
        f"{name}.{call} was accelerated"
        for name in ("TfidfVectorizer", "TfidfTransformer", reducer.__name__)
        for call in ("fit", "transform")
    }


@pytest.mark.parametrize("reducer", REDUCERS)
@pytest.mark.parametrize("dense", [False, True])
def test_set_output_holds(reducer, dense):
    patch()
    X = TfidfVectorizer().fit_transform(DOCUMENTS)
    X, model = X.toarray() if dense else X, briefly(reducer).set_output(transform="pandas")
    for frame in model.fit_transform(X), model.transform(X):
        assert list(frame.columns) == [f"{reducer.__name__.lower()}{i}" for i in range(3)]


@pytest.mark.parametrize("options", [{"min_df": 9}, {"max_features": 20}], ids=str)
def test_a_fit_survives_being_unpatched_midway(options):
    def documents():
        unpatch()
        yield from DOCUMENTS

    ours, theirs = CountVectorizer(**options), CountVectorizer(**options)
    expected = theirs.fit_transform(DOCUMENTS)
    patch()
    assert (ours.fit_transform(documents()) != expected).nnz == 0
    assert (type(ours.vocabulary_), ours.vocabulary_) == (dict, theirs.vocabulary_)


WITHOUT_KERNELS = [
    cls
    for name, cls in all_estimators()
    if name in decomposition.__all__ and not hasattr(emofast, name)
]


@pytest.mark.parametrize("cls", WITHOUT_KERNELS)
def test_estimators_without_kernels_are_named_and_unchanged(caplog, cls):
    caplog.set_level(logging.INFO, "emofast.accel")
    X = np.random.default_rng(0).random((8, 3))
    model = cls(np.eye(3)) if cls is decomposition.SparseCoder else cls(n_components=2)
    settings = {"random_state": 0, "max_iter": 2}
    model.set_params(**{name: settings[name] for name in settings.keys() & model.get_params()})
    expected = model.fit(X).transform(X)
    patch()
    for call in "fit", "transform":
        caplog.clear()
        result = getattr(model, call)(X)
        line = f"{cls.__name__}.{call} ran in scikit-learn: there is no kernel for it"
        assert caplog.messages.count(line) == 1
    assert np.array_equal(result, expected)


def test_a_patched_class_keeps_its_own_algorithms():
    patch()
    assert TruncatedSVD().algorithm == "randomized"
    with pytest.raises(ValueError, match="algorithm"):
        TruncatedSVD(algorithm="lanczos").fit(np.eye(3))


def test_our_own_classes_work_under_the_patch():
    expected = emofast.TfidfVectorizer().fit_transform(DOCUMENTS)
    patch()
    assert (emofast.TfidfVectorizer().fit_transform(DOCUMENTS) != expected).nnz == 0


LOADER = """
import pickle, sys
sys.modules["emofast"] = None
models, documents = pickle.load(sys.stdin.buffer)
pickle.dump([model.transform(documents) for model in models], sys.stdout.buffer)
"""


def test_a_model_pickled_while_patched_loads_without_emofast():
    patch()
    models = [
        make_pipeline(TfidfVectorizer(min_df=2), NMF(3)).fit(DOCUMENTS),
        make_pipeline(CountVectorizer(), TfidfTransformer(), TruncatedSVD(3)).fit(DOCUMENTS),
        make_pipeline(CountVectorizer(), briefly(LatentDirichletAllocation)).fit(DOCUMENTS),
        make_pipeline(
            HashingVectorizer(n_features=99, alternate_sign=False), briefly(MiniBatchNMF)
        ).fit(DOCUMENTS),
    ]
    saved = pickle.dumps((models, DOCUMENTS))
    run = subprocess.run([sys.executable, "-c", LOADER], input=saved, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    expected = [model.transform(DOCUMENTS) for model in models]
    np.testing.assert_allclose(pickle.loads(run.stdout), expected, atol=1e-9)


def test_grid_search_workers_follow_the_patch():
    parent = os.getpid()

    def ran_on_kernels(pipeline, X, y=None):
        assert os.getpid() != parent
        # Only the kernels list the vocabulary in order.
        return float(list(pipeline[0].vocabulary_) == sorted(pipeline[0].vocabulary_))

    pipeline, grid = make_pipeline(TfidfVectorizer(), NMF()), {"nmf__n_components": [2, 3]}
    search = GridSearchCV(
        pipeline, grid, scoring=ran_on_kernels, n_jobs=2, cv=2, refit=False, error_score="raise"
    )
    for change, expected in (patch, 1), (unpatch, 0):
        change()
        assert search.fit(DOCUMENTS).cv_results_["mean_test_score"].tolist() == [expected] * 2


def test_the_users_own_worker_initializer_still_runs():
    patch()
    with joblib.parallel_config("loky", initializer=os.chdir, initargs=(sys.prefix,)):
        report = joblib.delayed(lambda: (is_patched(), os.path.samefile(".", sys.prefix)))
        assert joblib.Parallel(2)([report()]) == [(True, True)]
