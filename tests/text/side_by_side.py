"""Running one of our vectorisers and scikit-learn's on the same documents."""

import warnings

import numpy as np
from sklearn.feature_extraction import text

from emofast import CountVectorizer

# Enough empty documents to make any input worth the kernel's while.
BALLAST = [""] * 1000


def corpus(n_documents, seed=0):
    rng = np.random.default_rng(seed)
    stems = ["the", "and", "Joy", "café", "x", "naïve", "ЖУК", "international", "a_b", "42"]
    words = np.array(stems + [f"{stem}{n}" for n in range(700) for stem in stems])
    lengths = rng.integers(0, 30, n_documents)
    drawn = words[(rng.zipf(1.2, lengths.sum()) - 1) % len(words)]
    return [" ".join(document) + "." for document in np.split(drawn, lengths.cumsum()[:-1])]


DOCUMENTS, UNSEEN = corpus(400), corpus(400, seed=1)


def outcome(vectorizer, make_documents, unseen):
    """The warnings, and either the error or the vocabulary and both matrices."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            matrices = [vectorizer.fit_transform(make_documents()), vectorizer.transform(unseen())]
            result = getattr(vectorizer, "vocabulary_", None), vars(vectorizer).keys()
        except (ValueError, TypeError, AttributeError, StopIteration) as error:
            matrices, result = [], (type(error), str(error))
    return [str(warning.message) for warning in caught], result, matrices


def assert_same(documents, unseen=None, cls=CountVectorizer, **options):
    """Returns what scikit-learn gave. `documents` may be a function that makes them."""
    make = documents if callable(documents) else lambda: documents
    inputs = make, make if unseen is None else lambda: unseen
    *found, ours = outcome(cls(**options), *inputs)
    *expected, theirs = outcome(getattr(text, cls.__name__)(**options), *inputs)
    assert found == expected
    for a, b in zip(ours, theirs, strict=True):
        assert (type(a), a.shape, a.dtype) == (type(b), b.shape, b.dtype)
        a, b = a.sorted_indices(), b.sorted_indices()
        assert a.indices.dtype == b.indices.dtype
        assert np.array_equal(a.indptr, b.indptr)
        assert np.array_equal(a.indices, b.indices)
        np.testing.assert_allclose(a.data, b.data, 1e-6 if a.dtype == np.float32 else 1e-13)
    return expected
