import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.special import xlogy
from sklearn.feature_extraction import text

from emofast import LogEntropyTransformer, TfidfTransformer

shapes = array_shapes(min_dims=2, max_dims=2, max_side=70)
counts = arrays(np.int64, shapes, elements=st.sampled_from([0, 0, 1, 2, 3, 63, 64, 1000]))
dtypes = st.sampled_from([np.float32, np.float64, np.int64, np.int32, bool])
norms = st.sampled_from(["l1", "l2", None])
COUNTS = np.array([[3.0, 0, 1], [0, 0, 2], [1, 0, 4]])


def assert_close(found, expected, dtype):
    assert found.dtype == (np.float32 if dtype == np.float32 else np.float64)
    tolerance = 1e-5 if dtype == np.float32 else 1e-10
    np.testing.assert_allclose(found, expected, tolerance, tolerance)


@given(counts, dtypes, norms, st.sampled_from([1, 0.3]))
def test_log_entropy_follows_its_formula(counts, dtype, norm, weight):
    counts = (counts * weight).astype(dtype)
    tf = counts.astype(float)
    p = tf / np.maximum(tf.sum(axis=0), 1e-300)
    g = 1 + xlogy(p, p).sum(axis=0) / np.log(max(len(tf), 2))
    expected = np.log2(1 + tf) * np.where(g < 1e-12, 0, g)
    if norm:
        lengths = np.linalg.norm(expected, int(norm[1]), axis=1, keepdims=True)
        expected /= np.where(lengths, lengths, 1)
    transformer = LogEntropyTransformer(norm)
    assert_close(transformer.fit_transform(sparse.csr_array(counts)).toarray(), expected, dtype)
    assert_close(transformer.transform(counts), expected, dtype)
    assert_close(transformer.global_weights_, g, np.float64)


def test_an_unseen_term_weighs_one_and_an_even_one_nothing():
    transformer = LogEntropyTransformer().fit([[7, 0, 1], [7, 0, 0], [7, 0, 0]])
    assert transformer.global_weights_.tolist() == [0, 1, 1]
    assert transformer.transform([[5, 0, 0], [5, 3, 0]]).tolist() == [[0] * 3, [0, 1, 0]]


def test_log_entropy_gives_a_frame_when_asked():
    frame = pd.DataFrame(COUNTS, index=list("xyz"), columns=["glad", "sad", "so"])
    found = LogEntropyTransformer().set_output(transform="pandas").fit_transform(frame)
    expected = LogEntropyTransformer().fit_transform(COUNTS)
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, frame.index, frame.columns))


@given(
    counts,
    dtypes,
    st.fixed_dictionaries(
        {"norm": norms, "use_idf": st.booleans(), "sublinear_tf": st.booleans()},
    ),
    st.sampled_from([sparse.csr_array, sparse.csr_matrix, sparse.csc_array, np.array]),
)
def test_tfidf_is_scikit_learns(counts, dtype, options, container):
    X = container(counts.astype(dtype))
    ours, theirs = TfidfTransformer(**options), text.TfidfTransformer(**options)
    found, expected = ours.fit_transform(X), theirs.fit_transform(X)
    assert type(found) is type(expected)
    assert_close(found.toarray(), expected.toarray(), dtype)
    assert vars(ours).keys() == vars(theirs).keys()
    if options["use_idf"]:
        assert_close(ours.idf_, theirs.idf_, dtype)


@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_tfidf_keeps_the_signs_of_hashed_counts(norm):
    X = sparse.csr_array(COUNTS * [1, 1, -1])
    found, expected = (
        c(norm=norm).fit_transform(X) for c in (TfidfTransformer, text.TfidfTransformer)
    )
    assert_close(found.toarray(), expected.toarray(), np.float64)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("cls", [TfidfTransformer, text.TfidfTransformer])
@pytest.mark.parametrize(
    ("options", "value", "message"),
    [({"sublinear_tf": True}, -1.0, "NaN"), ({"smooth_idf": False}, 1.0, "infinity")],
)
def test_weights_that_are_not_finite_are_refused_as_in_scikit_learn(cls, options, value, message):
    transformer = cls(**options).fit(sparse.csr_array(COUNTS))
    with pytest.raises(ValueError, match=message):
        transformer.transform(sparse.csr_array([[0, value, 0]]))


def test_tfidf_overwrites_its_input_only_when_told(caplog):
    caplog.set_level(logging.INFO, "emofast.accel")
    X = sparse.csr_matrix(COUNTS)
    transformer = TfidfTransformer().fit(X)
    expected = transformer.transform(X).toarray()
    assert np.array_equal(X.toarray(), COUNTS)
    assert np.array_equal(transformer.transform(X, copy=False).toarray(), expected)
    assert np.array_equal(X.toarray(), expected)
    assert [message.endswith("was accelerated") for message in caplog.messages] == [True] * 3
