"""The two back ends' kernels for scoring, against each other."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emofast._kernels import kernels as in_use
from emofast.emotion.rules import EFFECTS, Role, index_phrases
from emofast.emotion.table import KNOWN, LENGTH, SCORES

N_WORDS, N_ENTRIES = 12, 60


def random_texts(rng, n_entries):
    ends = np.cumsum([0, 2500, *rng.integers(0, 30, 302)])
    return rng.integers(0, n_entries, ends[-1], np.int32), ends


@pytest.mark.parametrize("seed", range(5))
def test_weigh_words(on_both, seed):
    rng = np.random.default_rng(seed)
    ids, ends = random_texts(rng, N_WORDS)
    longer = {(rng.integers(n), rng.integers(N_WORDS)): n for n in range(N_WORDS, N_ENTRIES)}
    phrases = index_phrases(np.array([[*pair, n] for pair, n in longer.items()], np.int32))
    roles = np.resize(np.array(list(Role), np.uint8), N_ENTRIES)
    roles[N_WORDS:][rng.random(N_ENTRIES - N_WORDS) < 0.3] = Role.UNFINISHED_PHRASE

    def weigh():
        entries, weights = ids.copy(), np.empty(len(ids), np.float32)
        in_use.weigh_words(entries, ends, phrases, roles, EFFECTS, weights)
        return entries, weights

    (expected_entries, expected), (entries, weights) = on_both(weigh)
    assert (entries >= N_WORDS).any()
    assert (weights < 0).any()
    assert_array_equal(entries, expected_entries)
    assert_array_equal(weights, expected)


def sum_words(kernels, ids, weights, ends, width):
    rng = np.random.default_rng(width)
    table = rng.standard_normal((N_ENTRIES, width), np.float32)
    negation = rng.standard_normal((width - 2, width), np.float32)
    sums = np.empty((len(ends), width), np.float32)
    kernels.sum_words(ids, weights, ends, table, negation, sums)
    return sums


@pytest.fixture
def reading():
    rng = np.random.default_rng(0)
    ids, ends = random_texts(rng, N_ENTRIES)
    return ids, rng.choice(np.float32([*[1] * 9, 0, 0.45, 1.3, -0.7]), len(ids)), ends


@pytest.mark.parametrize("width", [16, 48])
def test_sum_words(on_both, reading, width):
    expected, sums = on_both(sum_words, in_use, *reading, width)
    assert (abs(sums - expected) <= 1e-5 * abs(expected).max(axis=1, keepdims=True)).all()


def test_a_text_has_the_same_sums_alone(kernels, reading):
    ids, weights, ends = reading
    texts = zip(np.split(ids, ends[:-1]), np.split(weights, ends[:-1]), strict=True)
    alone = [sum_words(kernels, *text, np.array([len(text[0])]), 32)[0] for text in texts]
    assert_array_equal(sum_words(kernels, *reading, 32), alone)


@pytest.mark.parametrize("column_of", [range(7), [0, 1, 0, 2, 1, 3]])
def test_find_evidence(on_both, reading, column_of):
    """Whole numbers, so that leads tie, and no rounding reorders them."""
    ids, weights, ends = reading
    rng, column_of = np.random.default_rng(0), np.array(column_of, np.int32)
    table = rng.integers(-2, 5, (N_ENTRIES, 16)).astype(np.float32)
    negation = rng.integers(-1, 2, (14, 16)).astype(np.float32)
    labels = np.resize(np.arange(4, dtype=np.int32) - 1, len(ends))[::-1].copy()

    def find():
        row_ends = np.empty(len(ends), np.int32)
        places, leads = np.empty((len(ids), 2), np.int64), np.empty(len(ids), np.float32)
        given = ids, weights, ends, table, negation, column_of, labels
        n = in_use.find_evidence(*given, 5, 0.15, row_ends, places, leads)
        return row_ends, places[:n], leads[:n]

    expected, (row_ends, places, leads) = on_both(find)
    sizes = np.diff(row_ends, prepend=0)
    assert sizes.max() == 5
    assert not sizes[labels < 0].any()
    assert (places[:, 1] > places[:, 0]).any()
    for actual, wanted in zip((row_ends, places, leads), expected, strict=True):
        assert_array_equal(actual, wanted)


def random_sums():
    """Coarse numbers, so that scores tie and counts are zero."""
    sums = np.random.default_rng(0).integers(-6, 12, (640, 32)).astype(np.float32) / 2
    sums[:, [KNOWN, LENGTH]] = np.floor(abs(sums[:, [KNOWN, LENGTH]]))
    sums[::9, SCORES:] *= 100
    return sums


def label_texts(kernels, sums, column_of, *rule):
    columns = np.empty((max(column_of) + 1 + 3, len(sums)), np.float32)
    matched, labels = np.empty((2, len(sums)), np.int32)
    kernels.label_texts(sums, np.array(column_of, np.int32), *rule, columns, matched, labels)
    return columns.T, matched, labels


@pytest.mark.parametrize("column_of", [range(2), range(7), range(12), [0, 1, 0, 2, 1, 3]])
@pytest.mark.parametrize(("softmax", "neutral"), list(product([True, False], repeat=2)))
def test_label_texts(on_both, column_of, softmax, neutral):
    rule = softmax, neutral, 0.3 if softmax else 2.0
    expected, actual = on_both(label_texts, in_use, random_sums(), column_of, *rule)
    assert_allclose(actual[0], expected[0], 1e-5)
    assert_array_equal(actual[1:], expected[1:])


def test_a_text_has_the_same_scores_wherever_it_stands(kernels):
    sums, order = random_sums(), np.random.default_rng(1).permutation(640)
    before, after = (
        label_texts(kernels, s, range(7), True, True, 0.3) for s in (sums, sums[order])
    )
    for column, moved in zip(before, after, strict=True):
        assert_array_equal(column[order], moved)
