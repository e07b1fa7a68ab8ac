"""Each back end's n-gram kernels, against slices of Python's strings."""

import random
from itertools import pairwise

import numpy as np
import pytest
from sklearn.utils import murmurhash3_32

from emofast.text.ngrams import character_ngrams, hash_ngrams, spaced_word_ngrams, whole_strings
from emofast.text.spelling import unpack
from emofast.text.strings import pack
from emofast.text.words import Vocabulary

draw = random.Random(0)
TEXTS = ["".join(draw.choices("abc\0é漢😀", k=k)) for k in [0, 1, 2, 3, 5, 17, 40] * 9 + [3000, 0]]


def runs(units, shortest, longest):
    lengths = range(shortest, longest + 1)
    return [units[at : at + n] for n in lengths for at in range(len(units) - n + 1)]


def of_words(lengths):
    ends = np.cumsum([len(text) for text in TEXTS])
    return spaced_word_ngrams(pack([f"{word} " for word in "".join(TEXTS)]), ends, lengths)


CASES = {
    "whole": (lambda: whole_strings(pack(TEXTS)), lambda text: [text]),
    "characters": (lambda: character_ngrams(pack(TEXTS), (2, 9)), lambda text: runs(text, 2, 9)),
    "short texts kept": (
        lambda: character_ngrams(pack(TEXTS), (3, 4), keep_short=True),
        lambda text: runs(text, 3, 4) or [text],
    ),
    "words": (lambda: of_words((1, 3)), lambda text: [" ".join(run) for run in runs(text, 1, 3)]),
}
each_case = pytest.mark.parametrize(("ngrams", "expected"), CASES.values(), ids=CASES)


def by_text(words):
    return [words.ids[begin:end].tolist() for begin, end in pairwise([0, *words.ends])]


@each_case
def test_ngrams_are_numbered_as_they_are_met(kernels, using, ngrams, expected):
    with using(kernels):
        vocabulary = Vocabulary(grow=True)
        found = by_text(vocabulary.number(ngrams()))
    numbers = {}
    assert found == [[numbers.setdefault(run, len(numbers)) for run in expected(t)] for t in TEXTS]
    assert unpack(vocabulary.to_arrow()) == list(numbers)


@each_case
@pytest.mark.parametrize(("n_columns", "alternate"), [(7, False), (2**31 - 2, True)])
def test_hashes_are_murmur_hashes(kernels, using, ngrams, expected, n_columns, alternate):
    def key(run):
        hashed = murmurhash3_32(run)
        return 2 * (abs(hashed) % n_columns) + (alternate and hashed < 0)

    with using(kernels):
        keys = hash_ngrams(ngrams(), n_columns, alternate)
    found = by_text(keys._replace(ids=keys.ids.view(np.uint32)))
    assert found == [[key(run) for run in expected(text)] for text in TEXTS]
