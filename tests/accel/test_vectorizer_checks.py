"""The contract of an estimator, for the vectorisers.

`check_estimator` passes over an estimator that takes documents. So its checks that need no data
are run by name, and the others are written here for a corpus that is large enough for the kernels.
"""

import logging
import pickle
from contextlib import nullcontext

import joblib
import numpy as np
import pytest
from sklearn import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import emofast

rng = np.random.default_rng(0)
DOCUMENTS = [" ".join(f"w{n % 90}" for n in rng.zipf(1.3, 40)) for _ in range(400)]
OTHERS = [document.replace("w1", "v1") for document in DOCUMENTS]


@pytest.fixture(params=["CountVectorizer", "HashingVectorizer", "TfidfVectorizer"])
def name(request):
    return request.param


@pytest.fixture(params=["imported", "patched"])
def vectorizer(request, name):
    """With a parameter that a fit could change in place."""
    is_patched = request.param == "patched"
    with emofast.accel.patched() if is_patched else nullcontext():
        yield getattr(text if is_patched else emofast, name)(stop_words=["w3", "w2"])


@pytest.fixture
def on_kernels(caplog):
    """Fails the test unless all of its calls were accelerated."""
    caplog.set_level(logging.INFO, "emofast.accel")
    yield
    messages = [record.getMessage() for record in caplog.get_records("call")]
    assert {message.partition(" ")[2] for message in messages} == {"was accelerated"}


def assert_same(found, expected):
    assert (type(found), found.shape, found.dtype) == (
        type(expected),
        expected.shape,
        expected.dtype,
    )
    assert expected.nnz
    assert abs(found - expected).max() < 1e-12


@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_param_validation",
        "check_parameters_default_constructible",
        "check_set_params",
        "check_valid_tag_types",
    ],
)
def test_the_checks_that_need_no_documents(vectorizer, name, check):
    getattr(estimator_checks, check)(name, type(vectorizer)())


@pytest.mark.usefixtures("on_kernels")
def test_fit_returns_self_and_changes_no_parameter_or_document(vectorizer):
    documents, before = list(DOCUMENTS), joblib.hash(vectorizer.get_params())
    assert vectorizer.fit(documents) is vectorizer
    vectorizer.transform(documents)
    assert (documents, joblib.hash(vectorizer.get_params())) == (DOCUMENTS, before)
    added = vars(vectorizer).keys() - vectorizer.get_params().keys()
    assert all(name.startswith("_") or name.endswith("_") for name in added)


@pytest.mark.usefixtures("on_kernels")
def test_every_way_to_fit_and_transform_agrees(vectorizer):
    expected = clone(vectorizer).fit(DOCUMENTS).transform(DOCUMENTS)
    assert_same(clone(vectorizer).fit_transform(DOCUMENTS), expected)
    assert_same(make_pipeline(clone(vectorizer)).fit_transform(DOCUMENTS), expected)
    for container in tuple, iter, np.array:
        assert_same(clone(vectorizer).fit_transform(container(DOCUMENTS)), expected)


@pytest.mark.usefixtures("on_kernels")
def test_a_second_fit_forgets_the_first(vectorizer):
    expected = clone(vectorizer).fit(OTHERS).transform(DOCUMENTS)
    vectorizer.fit(DOCUMENTS).transform(DOCUMENTS)
    assert_same(vectorizer.fit(OTHERS).transform(DOCUMENTS), expected)


@pytest.mark.usefixtures("on_kernels")
def test_a_documents_row_does_not_depend_on_the_others(vectorizer):
    whole, chosen = vectorizer.fit_transform(DOCUMENTS), np.random.default_rng(1).permutation(300)
    assert_same(vectorizer.transform([DOCUMENTS[i] for i in chosen]), whole[chosen])


@pytest.mark.usefixtures("on_kernels")
def test_transform_changes_nothing_and_a_pickle_gives_the_same(vectorizer):
    vectorizer.fit_transform(DOCUMENTS)
    before = joblib.hash(vars(vectorizer))
    expected = vectorizer.transform(OTHERS)
    assert joblib.hash(vars(vectorizer)) == before
    assert_same(pickle.loads(pickle.dumps(vectorizer)).transform(OTHERS), expected)


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
def test_names_need_a_fit_and_then_match_the_columns(vectorizer):
    for method in vectorizer.transform, vectorizer.get_feature_names_out:
        with pytest.raises(NotFittedError):
            method(DOCUMENTS)
    row = vectorizer.fit_transform(DOCUMENTS)[[0]]
    names = vectorizer.get_feature_names_out()
    assert (names.dtype, len(names)) == (object, row.shape[1])
    assert set(names[row.indices]) == set(DOCUMENTS[0].split()) - {"w2", "w3"}
