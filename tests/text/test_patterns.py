"""Token patterns on the tokeniser, against `re`."""

import random
import re

import pyarrow as pa
import pytest
from sklearn.feature_extraction import text

from emofast.text.analysis import find_words
from emofast.text.patterns import read_pattern
from emofast.text.spelling import unpack

CLASSES = r"""
    \w \S \d [a-z] [a-zA-Z] [b-z] [A-Z] [^\s] [^\d\W] [^\W_] [a-z0-9] [a-z'] [\w-] [\w'’] [а-яё]
    [a-zà-ÿ] [^,] []a] [^]\s] [\]\\a] [#@\w] \W . a \. \u00e9
""".split()  # noqa: SIM905
REPEATS = ["", "+", "+", "*", "?", "{2}", "{3,}", "{2,15}", "{1,3}", "{,4}", "+?", "++"]
PIECES = [*"aabkzAZ19_'’-,.#@]\\ \n\0éÉñжЁ٣²\u0301ſK漢😀\ud83d", "  ", "the", "a" * 13, "é" * 40]


def random_pattern(draw):
    def row():
        return "".join(
            draw.choice(CLASSES) + draw.choice(REPEATS) for _ in range(draw.choice([1, 1, 2, 3]))
        )

    shape = draw.choice(
        ["{}"] * 6 + ["({})", "(?:{})", "{}|{}", "{}({})", "{}(?!{})", r"(?<!\S){}"]
    )
    flags = draw.choice(["", "", "(?u)", "(?i)", "(?a)"])
    before, after = draw.choice(
        [("", ""), (r"\b", r"\b"), (r"\b", r"\b"), (r"\b", ""), ("", r"\b")]
    )
    return flags + before + shape.format(row(), row()) + after


def assert_finds_what_re_finds(pattern, draw):
    documents = ["".join(draw.choices(PIECES, k=draw.randrange(40))) for _ in range(40)]
    lowercase = draw.random() < 0.5
    tokens = find_words(text.CountVectorizer(token_pattern=pattern, lowercase=lowercase), documents)
    terms, (ids, ends, _) = unpack(tokens.terms), tokens.joined()
    expected = [re.findall(pattern, d.lower() if lowercase else d) for d in documents]
    found = [[terms[i] for i in ids[a:b]] for a, b in zip([0, *ends], ends, strict=False)]
    assert found == expected, pattern
    assert sorted(terms) == sorted({term for row in expected for term in row}), pattern


@pytest.mark.parametrize(
    "pattern",
    [
        r"\b[a-zA-Z]{3,}\b",
        "[a-z]+",
        r"(?u)\b\w+\b",
        r"[^\s]+",
        r"(?u)\b[^\d\W]{2,15}\b",
        r"\b[a-z][a-z0-9]+\b",
        r"(?u)\b(\w{2,4})\b",
    ],
)
def test_a_class_with_a_length_needs_no_matching_of_plain_words(pattern):
    is_token, in_doubt = read_pattern(pattern).sift(pa.array(["glad"], pa.large_string()))
    assert (is_token.all(), in_doubt.any()) == (True, False)
    for seed in range(10):
        assert_finds_what_re_finds(pattern, random.Random(seed))


def test_random_patterns():
    draw = random.Random(0)
    served = [pattern for _ in range(300) if read_pattern(pattern := random_pattern(draw))]
    assert len(served) > 150
    for pattern in served:
        assert_finds_what_re_finds(pattern, draw)


@pytest.mark.parametrize(
    "pattern",
    [
        r"^\w+",
        r"\w+$",
        r"\Ba",
        r"(\w)\1",
        r"\w*",
        r"\w+ \w+|a",
        "(?s).+",
        "(?x) a",
        "(?i:a)",
        "a{",
        "[",
    ],
)
def test_patterns_that_see_beyond_a_run_or_are_not_understood_are_refused(pattern):
    assert read_pattern(pattern) is None
