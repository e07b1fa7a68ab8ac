import io
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction import FeatureHasher, text

import emofast
from emofast import HashingVectorizer
from emofast.text import hashing

from .side_by_side import BALLAST, DOCUMENTS, UNSEEN, assert_same


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_features": 1, "norm": None},
        {"n_features": 5, "binary": True},
        {"n_features": 2**31 - 2, "stop_words": "english"},
        {"n_features": 1000, "alternate_sign": False, "norm": "l1"},
        {"dtype": np.float32, "n_features": 9},
        {"dtype": np.int8},
        {"dtype": np.uint16, "alternate_sign": False, "norm": None},
        {"stop_words": ["The", "and"], "ngram_range": (1, 3)},
        {"token_pattern": "[a-z]{2,3}", "strip_accents": "ascii", "ngram_range": (2, 2)},
        {"preprocessor": str.swapcase},
        {"analyzer": "char", "ngram_range": (1, 4)},
        {"analyzer": "char_wb", "ngram_range": (4, 5), "lowercase": False, "stop_words": "english"},
    ],
    ids=str,
)
def test_each_option_matches_on_the_kernels(log, options):
    assert_same(DOCUMENTS, BALLAST, HashingVectorizer, **options)
    assert log.messages == ["HashingVectorizer.transform was accelerated"] * 2


@settings(max_examples=60)
@given(
    st.lists(st.text("abΣé漢😀\0\n \xa0", max_size=30), max_size=5),
    st.sampled_from(["word", "char", "char_wb"]),
    st.lists(st.integers(1, 5), min_size=2, max_size=2).map(sorted).map(tuple),
)
def test_short_and_odd_texts_hash_alike(documents, analyzer, ngram_range):
    options = {"analyzer": analyzer, "ngram_range": ngram_range, "n_features": 7}
    assert_same(documents + BALLAST, cls=HashingVectorizer, **options)


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        ("one string", {}),
        ([], {}),
        ([], {"input": "filename"}),
        ([*DOCUMENTS, None], {}),
        ([*DOCUMENTS, np.nan], {}),
        (DOCUMENTS, {"ngram_range": (2, 1)}),
        (DOCUMENTS, {"n_features": 0}),
        (DOCUMENTS, {"norm": "l3"}),
    ],
)
def test_errors_are_scikit_learns(documents, options):
    _, (error, _) = assert_same(documents, cls=HashingVectorizer, **options)
    assert issubclass(error, Exception)


@pytest.mark.parametrize(
    ("documents", "options", "reason"),
    [
        (lambda: iter(DOCUMENTS[:5]), {}, "too small"),
        (DOCUMENTS, {"dtype": bool}, "dtype=bool"),
        (DOCUMENTS, {"analyzer": str.split}, "custom analyzer"),
    ],
)
def test_what_has_no_kernel_runs_in_scikit_learn(log, documents, options, reason):
    assert_same(documents, cls=HashingVectorizer, **options)
    assert [reason in message for message in log.messages] == [True, True]


def test_a_subclass_keeps_its_own_hasher():
    class Own(HashingVectorizer):
        def _get_hasher(self):
            return FeatureHasher(3, input_type="string")

    assert Own().transform(DOCUMENTS).shape == (len(DOCUMENTS), 3)


def test_the_patch_reaches_it(log):
    expected = text.HashingVectorizer().transform(DOCUMENTS)
    with emofast.accel.patched():
        found = text.HashingVectorizer().fit_transform(DOCUMENTS)
    assert log.messages == ["HashingVectorizer.transform was accelerated"]
    assert (found != expected).nnz == 0


def test_a_stream_is_never_held_whole(monkeypatch):
    class Document(str):
        pass

    def stream():
        for document in map(Document, DOCUMENTS * 10):
            weakref.finalize(document, freed.append, None)
            held.append(len(held) - len(freed))
            yield document

    held, freed = [], []
    monkeypatch.setattr(hashing, "_BATCH_CHARACTERS", 20_000)
    found = HashingVectorizer().transform(stream())
    assert (found != text.HashingVectorizer().transform(DOCUMENTS * 10)).nnz == 0
    assert max(held) < len(held) / 4


@pytest.mark.parametrize("cls", [HashingVectorizer, emofast.CountVectorizer])
def test_each_file_is_read_before_its_generator_closes_it(cls):
    def files():
        for document in UNSEEN:
            with io.BytesIO(document.encode()) as file:
                yield file

    assert_same(files, cls=cls, input="file")
    assert cls(input="file").fit_transform(files()).shape[0] == len(UNSEEN)
