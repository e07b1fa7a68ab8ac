import io
import pickle
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction import text

from emofast import CountVectorizer, HashingVectorizer, TfidfVectorizer
from emofast._kernels.pool import threads
from emofast.text import spelling, word_ngrams
from emofast.text.strings import text_blocks

from .side_by_side import BALLAST, DOCUMENTS, UNSEEN, assert_same, corpus


def test_ballast_reaches_the_kernel(log):
    CountVectorizer().fit(["so glad", *BALLAST]).transform(BALLAST)
    assert log.messages == [f"CountVectorizer.{c} was accelerated" for c in ("fit", "transform")]


AWKWARD = "Σİé½…´™ﬁ한ﷺ\xa0\x1c\x01  aAbB_1 \n\0.ßẞſKÅıǅ²٣ǰ\u0301\u093f\ud800\udfff𐐀😀"
characters = st.one_of(st.sampled_from(AWKWARD), st.characters(exclude_categories=()))
texts = st.lists(st.lists(characters, max_size=90).map("".join), max_size=6)
ngram_ranges = st.lists(st.integers(1, 4), min_size=2, max_size=2).map(sorted).map(tuple)


@settings(max_examples=200)
@given(
    texts,
    texts,
    st.fixed_dictionaries(
        {},
        optional={
            "lowercase": st.booleans(),
            "token_pattern": st.sampled_from([r"\w+", r"\S+", r"\b[a-z]{2,}\b", "[^a]{2,3}"]),
            "analyzer": st.sampled_from(["char", "char_wb"]),
            "strip_accents": st.sampled_from(["ascii", "unicode"]),
            "ngram_range": ngram_ranges,
        },
    ),
)
@example(["ΟΔΟΣ ΣΟΦΟΣ. Σ"], ["οδος οδοσ"], {})
@example(["ΟΔΌΣ İ™ ǅ", "ﷺ ™"], ["οδος i"], {"strip_accents": "unicode"})
@example(["a\x01 b a b\0 a", "a b"], ["a b"], {"token_pattern": r"\S+", "ngram_range": (1, 2)})
@example(["a b,c", "a,b,c"], ["a b c"], {"token_pattern": "[^,]+", "ngram_range": (1, 2)})
@example(["İSTANBUL DİYARBAKIR"], ["istanbul"], {})
@example(["a" * 70_000 + " é" * 500, "é" * 70_000], ["a" * 70_000], {})
def test_arbitrary_unicode_gives_the_same_counts(documents, unseen, options):
    assert_same(documents + BALLAST, BALLAST + unseen + documents, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lowercase": False},
        {"strip_accents": "unicode"},
        {"strip_accents": "ascii"},
        {"analyzer": "char"},
    ],
    ids=str,
)
def test_every_character_is_classed_and_folded_alike(options):
    """But for those that Python folds, which would take their whole block along."""
    in_use = [
        c for c in map(chr, range(0x1FB00)) if unicodedata.category(c) not in ("Cn", "Co", "Cs")
    ]
    letters = [
        c for c in in_use if c != "Σ" and len(unicodedata.normalize("NFKD", c).encode()) < 16
    ]
    letters = [c for c in letters if not "\u3400" < c < "\ud700"] + ["漢", "한", "\U0010ffff"]
    assert_same([f"a{c}b {c}  {c}" for c in letters], BALLAST, **options)


WORDS = ["aa", "aa0", "aab", "ab", "the", "abcdefgh", "abcdefghi", "abcdefghé", "é", "éé"]
sentences = st.lists(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join), max_size=12)


@settings(max_examples=150)
@given(
    sentences,
    sentences,
    st.fixed_dictionaries(
        {"ngram_range": ngram_ranges},
        optional={
            "stop_words": st.lists(st.sampled_from(WORDS), max_size=4),
            "min_df": st.integers(1, 3),
            "max_df": st.integers(1, 6),
            "max_features": st.integers(1, 20),
            "binary": st.booleans(),
        },
    ),
)
def test_ngrams_and_pruning_give_the_same_counts(documents, unseen, options):
    assert_same(BALLAST + documents, unseen + BALLAST, **options)


@pytest.mark.parametrize("cls", [CountVectorizer, TfidfVectorizer])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stop_words": "english", "ngram_range": (1, 2)},
        {"stop_words": ["The", "and"]},
        {"ngram_range": (8, 8)},
        {"min_df": 0.01, "max_df": 0.3},
        {"max_features": 200},
        {"max_features": 200, "binary": True, "min_df": 2},
        {"vocabulary": ["joy", "the and", "absent", "Upper"], "ngram_range": (1, 2)},
        {"vocabulary": {"the": 1, "café": 0}, "binary": True},
        {"dtype": np.float32, "max_features": 200},
        {"dtype": np.uint8},
        {"dtype": bool},
        {"dtype": None},
        {"preprocessor": str.swapcase},
        {"strip_accents": "unicode", "ngram_range": (1, 2)},
        {"strip_accents": str.title},
        {"token_pattern": r"\b[a-zA-Z]{3,}\b", "stop_words": "english"},
        {"token_pattern": "[a-z]{2,4}", "ngram_range": (1, 2), "min_df": 2},
        {"analyzer": "char", "ngram_range": (1, 3), "max_features": 200},
        {"analyzer": "char", "ngram_range": (13, 13)},
        {"analyzer": "char_wb", "ngram_range": (4, 6), "min_df": 2},
        {"analyzer": "char_wb", "vocabulary": [" ", "é", "absent"]},
    ],
    ids=str,
)
def test_each_option_matches_on_the_kernel(log, cls, options):
    assert_same(DOCUMENTS, UNSEEN, cls, **options)
    assert f"{cls.__name__}.transform was accelerated" in log.messages
    assert "scikit-learn" not in log.text


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "options", [{"sublinear_tf": True}, {"norm": "l1", "use_idf": False}, {"smooth_idf": False}]
)
def test_tfidf_options_match(log, dtype, options):
    assert_same(DOCUMENTS, UNSEEN, TfidfVectorizer, dtype=dtype, **options)
    assert "TfidfTransformer.transform was accelerated" in log.messages


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda: iter(DOCUMENTS), {}),
        (lambda: tuple(DOCUMENTS), {}),
        (lambda: np.array(DOCUMENTS), {}),
        (lambda: pd.Series(DOCUMENTS, index=range(400, 0, -1)), {}),
        (lambda: pl.Series(DOCUMENTS), {}),
        (lambda: [document.encode("utf-16") for document in DOCUMENTS], {"encoding": "utf-16"}),
        (lambda: [*DOCUMENTS, b"bad \xff byte"], {"decode_error": "replace"}),
        (lambda: map(io.StringIO, DOCUMENTS), {"input": "file"}),
    ],
)
def test_any_container_of_documents(log, make, options):
    assert_same(make, cls=HashingVectorizer, **options)
    assert log.messages == ["HashingVectorizer.transform was accelerated"] * 2
    log.clear()
    assert_same(make, **options)
    assert log.messages == [f"CountVectorizer.{c} was accelerated" for c in ("fit", "transform")]


@pytest.mark.parametrize(
    ("documents", "options", "reason"),
    [
        (DOCUMENTS[:5], {}, "too small"),
        (np.eye(3), {"analyzer": lambda row: row.astype(str)}, "custom analyzer"),
        (DOCUMENTS, {"tokenizer": str.split}, "custom tokenizer"),
        (DOCUMENTS, {"token_pattern": "^[a-z]+"}, "token_pattern='^[a-z]+'"),
        (DOCUMENTS, {"ngram_range": (0, 1)}, "ngram_range=(0, 1)"),
    ],
)
def test_what_has_no_kernel_runs_in_scikit_learn(log, documents, options, reason):
    assert_same(documents, **options)
    assert [reason in message for message in log.messages] == [True, True]


@pytest.mark.parametrize("step", ["build_analyzer", "decode", "_count_vocab", "_limit_features"])
def test_a_subclass_keeps_its_own_steps(log, step):
    def own(self, *args):
        result = getattr(CountVectorizer, step)(self, *args)
        calls.append(pickle.dumps(args) if step == "_limit_features" else b"")
        return result

    calls = []
    vectorizer = type("Own", (CountVectorizer,), {step: own})().fit(DOCUMENTS)
    assert vectorizer.vocabulary_ == text.CountVectorizer().fit(DOCUMENTS).vocabulary_
    assert calls
    assert b"emofast" not in b"".join(calls)
    assert log.messages == [f"Own.fit ran in scikit-learn: {step} is overridden"]


def test_a_caller_of_the_private_step_gets_a_dict():
    assert type(CountVectorizer()._count_vocab(DOCUMENTS, False)[0]) is dict


FAILURES = [
    ("one string", {}),
    ([], {}),
    ([], {"input": "filename"}),
    ([], {"input": "filename", "analyzer": "char_wb"}),
    (BALLAST, {}),
    (["the and"] * 2000, {"stop_words": "english"}),
    (["one"] * 2000, {"ngram_range": (2, 3)}),
    ([*DOCUMENTS, None], {}),
    ([*DOCUMENTS, np.nan], {}),
    ([*DOCUMENTS, 7], {"lowercase": False}),
    ([*DOCUMENTS, b"\xff"], {}),
    ([*DOCUMENTS, 7], {"lowercase": False, "analyzer": "char"}),
    (["ΟΔΟΣ", *DOCUMENTS, None], {"analyzer": "char_wb"}),
    (BALLAST, {"analyzer": "char"}),
    (BALLAST, {"analyzer": "char_wb"}),
    (DOCUMENTS, {"token_pattern": "(a)(b)"}),
    (np.array([DOCUMENTS] * 3).T, {}),
    (DOCUMENTS, {"preprocessor": str.encode}),
    (DOCUMENTS, {"min_df": 5, "max_df": 2}),
    (DOCUMENTS, {"min_df": 1.0}),
    (DOCUMENTS, {"ngram_range": (2, 1)}),
    (DOCUMENTS, {"max_features": 0}),
    (DOCUMENTS, {"vocabulary": ["a", "a"]}),
]


@pytest.mark.parametrize("cls", [CountVectorizer, TfidfVectorizer])
@pytest.mark.parametrize(("documents", "options"), FAILURES)
def test_errors_are_scikit_learns_and_leave_no_vocabulary(cls, documents, options):
    _, (error, _) = assert_same(documents, cls=cls, **options)
    vectorizer = cls(**options)
    with pytest.raises(error):
        vectorizer.fit(documents)
    assert not hasattr(vectorizer, "vocabulary_")


def test_a_type_that_sparse_matrices_cannot_hold_is_refused_as_in_scikit_learn():
    pytest.importorskip("scipy", minversion="1.15")  # earlier ones do hold it
    assert_same(DOCUMENTS, dtype=np.float16)


@pytest.mark.parametrize("ngram_range", [(1, 2), (2, 3)], ids=str)
def test_ngrams_that_are_sorted_in_several_ranges_match(monkeypatch, ngram_range):
    monkeypatch.setattr(word_ngrams, "_SORTED_AT_ONCE", 2000)
    assert_same(corpus(3000), UNSEEN, ngram_range=ngram_range)


def test_an_interrupted_fit_leaves_no_vocabulary(monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(spelling.Numbering, "finish", interrupt)
    vectorizer = CountVectorizer()
    with pytest.raises(KeyboardInterrupt):
        vectorizer.fit(DOCUMENTS)
    assert not hasattr(vectorizer, "vocabulary_")


def test_a_vocabulary_edited_out_of_range_is_refused():
    vectorizer = CountVectorizer().fit(DOCUMENTS)
    vectorizer.vocabulary_["the"] = 10**9
    with pytest.raises(ValueError, match="out of range"):
        vectorizer.transform(DOCUMENTS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2), "min_df": 2},
        {"analyzer": "char", "ngram_range": (6, 6)},
        {"analyzer": "char_wb", "ngram_range": (4, 4)},
    ],
    ids=str,
)
def test_any_number_of_threads_gives_the_same_bits(options):
    documents, found = corpus(4000), set()
    assert len(text_blocks(documents)) > 2
    assert_same(documents, UNSEEN, TfidfVectorizer, **options)
    for n_threads in 1, 2, 5:
        with threads(n_threads):
            vectorizer = TfidfVectorizer(**options)
            X = vectorizer.fit_transform(documents)
        found.add((X.data.tobytes(), X.indices.tobytes(), tuple(vectorizer.vocabulary_)))
    assert len(found) == 1
