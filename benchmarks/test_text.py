"""Counting and weighting beside scikit-learn, and whole pipelines with the patch on and off."""

import timeit
from functools import partial
from string import ascii_letters

import numpy as np
import pytest
from checks import assert_log_entropy
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

import emofast
from emofast._kernels.pool import threads

CORPORA = {"short": "paragraphs", "long": "articles", "emoji": "comments"}


@pytest.fixture(params=CORPORA)
def corpus(request):
    return request.getfixturevalue(CORPORA[request.param]), request.param


def test_counting(race, corpus):
    texts, shape = corpus
    ours, peers = race(
        f"CountVectorizer [{shape}]",
        lambda: emofast.CountVectorizer().fit_transform(texts),
        {"scikit-learn": lambda: text.CountVectorizer().fit_transform(texts)},
        15,
    )
    assert (ours != peers["scikit-learn"]).nnz == 0


def test_counting_on_two_threads(figure, paragraphs):
    def count(n_threads):
        with threads(n_threads):
            return emofast.CountVectorizer().fit_transform(paragraphs)

    one, two = (min(timeit.repeat(partial(count, n), number=1)) for n in (1, 2))
    figure("CountVectorizer, two threads against one", one / two, "x", "1.7")
    assert (count(1) != count(2)).nnz == 0


# Other languages are imitated by respelling English, which keeps the words' frequencies.
LOWER_CYRILLIC = "абцдефгхийклмнопярстувшжыз"
SCRIPTS = {
    "English": {},
    "accented": str.maketrans("cuyCUY", "çüýÇÜÝ"),
    "Cyrillic": str.maketrans(ascii_letters, LOWER_CYRILLIC + LOWER_CYRILLIC.upper()),
}
# The aim, the vectoriser, its options, and how many paragraphs take scikit-learn about a second.
ANALYSES = {
    "hashing": (15, text.HashingVectorizer, {}, 80_000),
    "hashing pairs": (15, text.HashingVectorizer, {"ngram_range": (1, 2)}, 50_000),
    "hashing char_wb": (
        8,
        text.HashingVectorizer,
        {"analyzer": "char_wb", "ngram_range": (3, 3)},
        20_000,
    ),
    "a to z": (12, text.CountVectorizer, {"token_pattern": r"\b[a-zA-Z]{3,}\b"}, 80_000),
    "letters": (12, text.CountVectorizer, {"token_pattern": r"(?u)\b[^\d\W]{2,15}\b"}, 80_000),
    "not space": (12, text.CountVectorizer, {"token_pattern": r"[^\s]+"}, 80_000),
    "unicode": (8, text.CountVectorizer, {"strip_accents": "unicode"}, 40_000),
    "ascii": (8, text.CountVectorizer, {"strip_accents": "ascii"}, 60_000),
    "char": (8, text.CountVectorizer, {"analyzer": "char", "ngram_range": (1, 3)}, 10_000),
    "char_wb": (8, text.TfidfVectorizer, {"analyzer": "char_wb", "ngram_range": (3, 5)}, 10_000),
}


@pytest.mark.parametrize(
    ("name", "script", "shape"),
    [
        ("hashing", "English", "short"),
        ("hashing", "English", "long"),
        ("hashing", "Cyrillic", "short"),
        ("hashing pairs", "English", "long"),
        ("hashing char_wb", "accented", "short"),
        ("a to z", "English", "short"),
        ("a to z", "accented", "long"),
        ("letters", "Cyrillic", "short"),
        ("not space", "English", "long"),
        ("unicode", "English", "long"),
        ("unicode", "accented", "short"),
        ("ascii", "accented", "long"),
        ("char", "English", "short"),
        ("char", "Cyrillic", "long"),
        ("char_wb", "English", "long"),
        ("char_wb", "Cyrillic", "short"),
    ],
)
def test_patched_vectorizer(race, paragraphs, articles, name, script, shape):
    target, cls, options, size = ANALYSES[name]
    english = paragraphs if shape == "short" else articles
    chosen = english[: size * len(english) // len(paragraphs)]
    texts = [each.translate(SCRIPTS[script]) for each in chosen]

    def run():
        vectorizer = cls(**options)
        return vectorizer.fit_transform(texts), getattr(vectorizer, "vocabulary_", None)

    given = ", ".join(f"{key}={value!r}" for key, value in options.items())
    work = f"Patched `{cls.__name__}({given})`, {script} [{shape}]"
    (ours, vocabulary), peers = race(
        work, emofast.accel.patched()(run), {"scikit-learn": run}, target
    )
    theirs, their_vocabulary = peers["scikit-learn"]
    assert vocabulary == their_vocabulary
    assert (ours.dtype, ours.nnz) == (theirs.dtype, theirs.nnz)
    assert abs(ours - theirs).max() < 1e-12


def test_log_entropy(race, corpus):
    texts, shape = corpus
    counts = text.CountVectorizer().fit_transform(texts)
    ours, _ = race(
        f"LogEntropyTransformer [{shape}]",
        lambda: emofast.LogEntropyTransformer().fit_transform(counts),
        {"TfidfTransformer": lambda: text.TfidfTransformer().fit_transform(counts)},
        2,
        rounds=7,
        traffic=counts.nnz * 40,
    )
    assert_log_entropy(ours, counts)


PIPELINES = {
    "TfidfVectorizer, NMF(20)": (6, lambda: [text.TfidfVectorizer(), NMF(20, random_state=0)]),
    "TfidfVectorizer, TruncatedSVD(100)": (
        4,
        lambda: [text.TfidfVectorizer(), TruncatedSVD(100, random_state=0)],
    ),
    "TfidfVectorizer, words and pairs": (10, lambda: [text.TfidfVectorizer(ngram_range=(1, 2))]),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_patched_pipeline(race, paragraphs, name):
    target, steps = PIPELINES[name]

    def run():
        return make_pipeline(*steps()).fit_transform(paragraphs)

    def patched():
        with emofast.accel.patched():
            return run()

    ours, peers = race(f"Patched {name}", patched, {"scikit-learn": run}, target)
    np.testing.assert_array_less(abs(ours - peers["scikit-learn"]).max(), 1e-6)
