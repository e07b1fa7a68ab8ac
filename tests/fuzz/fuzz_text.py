"""The text reader and the vectorisers: the C++ against its Numba twin, and against scikit-learn."""

import re
from unittest import mock

import atheris
import numpy as np
from sklearn.feature_extraction import text as reference

from emofast import CountVectorizer, HashingVectorizer, score
from emofast._kernels import kernels, load_backend
from emofast.emotion.model import builtin_model
from emofast.text import alphabet, analysis
from emofast.text.sentences import find_sentences
from emofast.text.strings import Packed
from emofast.text.words import Vocabulary

ALPHABETS = alphabet.informal_writing(), alphabet.paper_letters(), alphabet.word_characters(True, 2)
TEXTS = [
    b'"I am NOT happy," said Mr. Joy.\r\n\r\n1. <b>Sooo</b> sad :( &amp; &#x1F600; #SoHappy',
    "See https://t.co/a @me… Café İß ﷺ Ｊｏｙ 漢字 👍🏽 donâ€™t wor-\nry. But e.g. no!".encode(),
]
OPTIONS = {
    "analyzer": ["word", "char", "char_wb"],
    "ngram_range": [(1, 1), (1, 2), (2, 3), (5, 5)],
    "lowercase": [True, False],
    "strip_accents": [None, "ascii", "unicode"],
    "stop_words": [None, "english"],
    "token_pattern": [
        r"(?u)\b\w\w+\b",
        r"\b[a-zA-Z]{3,}\b",
        r"\S+",
        r"#?\w+(?:'\w+)?",
        r"[^\d\W]+",
    ],
}
PATTERNS = [rb"\b[a-z]{2,4}\b", rb"(?i)(\w+)'s|\d", rb"(?a)\b\w\w+\b", rb"(?<!@)[^\s.]+"]


def with_twin(name, run):
    """`run` gives the same arrays with this kernel as with its twin, which takes no short cuts."""
    native = run()
    with mock.patch.object(kernels, name, getattr(load_backend("numba"), name)):
        assert all(map(np.array_equal, native, run()))


def words_and_sentences(data, folder):
    """Any bytes, cut into two texts."""
    offsets = np.array([0, data[0] % len(data), len(data)])
    texts = Packed(offsets, np.frombuffer(data, np.uint8).copy())
    letters = ALPHABETS[data[-1] % len(ALPHABETS)]
    for vocabulary in builtin_model().table.reader.vocabulary, Vocabulary(grow=True):
        vocabulary.find(texts, letters)  # so that both meet the same grown vocabulary
        with_twin("find_words", lambda own=vocabulary: own.find(texts, letters, spans=True))
    with_twin("find_sentences", lambda: [find_sentences(texts, data[0] % 2 == 0).packed.offsets])


def passages(data, folder):
    """The passages hold all of a text, and each scores as it would alone."""
    text = data.decode(errors="ignore")
    rows = score([text], split="paragraph" if len(data) % 4 == 0 else "sentence", explain=True)
    rows.validate(full=True)
    found = [text[row["start"] : row["end"]] for row in rows.to_pylist()]
    assert "".join("".join(found).split()) == "".join(text.split())
    assert score(found)["emotion"].to_pylist() == rows["emotion"].to_pylist()


def same_as_scikit_learn(documents, **options):
    with mock.patch.object(analysis, "_WORTHWHILE_CHARACTERS", 0):
        ours = HashingVectorizer(n_features=64, norm=None, **options).transform(documents)
        theirs = reference.HashingVectorizer(n_features=64, norm=None, **options)
        assert np.array_equal(ours.toarray(), theirs.transform(documents).toarray())
        ours, theirs = CountVectorizer(**options), reference.CountVectorizer(**options)
        if any(map(theirs.build_analyzer(), known := documents[::2])):
            assert (ours.fit_transform(known) != theirs.fit_transform(known)).nnz == 0
            assert ours.vocabulary_ == theirs.vocabulary_
            assert (ours.transform(documents) != theirs.transform(documents)).nnz == 0


def vectorisers(data, folder):
    choose = atheris.FuzzedDataProvider(data)
    options = {name: choose.PickValueInList(values) for name, values in OPTIONS.items()}
    same_as_scikit_learn(
        choose.ConsumeBytes(len(data)).decode(errors="ignore").split("|"), **options
    )


def token_patterns(data, folder):
    """A pattern, and on the lines below it some short documents, since it may backtrack."""
    pattern, *documents = data.decode(errors="ignore").split("\n")
    try:
        is_usable = len(pattern) < 30 and re.compile(pattern).groups <= 1
    except (re.error, OverflowError):
        return
    if is_usable:
        same_as_scikit_learn([text[:16] for text in [*documents, "a b"]], token_pattern=pattern)


CASES = {
    words_and_sentences: TEXTS,
    passages: TEXTS,
    vectorisers: [text + bytes([choice] * len(OPTIONS)) for text in TEXTS for choice in range(5)],
    token_patterns: [pattern + "\nAnn's café 12\n@bob_b i.e. ok".encode() for pattern in PATTERNS],
}
