"""What the fit knows of each entry: its ratings, its neighbours' ratings and its embedding."""

from typing import NamedTuple

import numpy as np
from embeddings import ENCODERS, embed
from entries import Entries
from grammar import Role
from scipy import linalg
from sources import EMOTIONS, read_groups, read_leanings

from emofast.emotion.word_vectors import kernel_ridge

_RIDGE = 0.5
_COMPONENTS = 256
_NO_LEANING = np.array([2, 1, 2, 2, 2, 1])
_OWN_NORMS = 0.55  # the share of an entry's own rating in its norms; the rest is its neighbours'


class Features(NamedTuple):
    """Arrays with a row per entry, zero for those that get no score."""

    grades: np.ndarray
    rated: np.ndarray  # functions of the grades, the leanings and the norms
    vectors: np.ndarray
    norms: np.ndarray  # less 5


def _spread(vectors: np.ndarray, known: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Kernel ridge regression from the rated entries to all."""
    mean = ratings.mean(axis=0)
    return mean + kernel_ridge(vectors, known, ratings - mean, _RIDGE)


def _leanings(vectors: np.ndarray, words: np.ndarray, lemmas: np.ndarray) -> np.ndarray:
    """The log odds of each emotion given the word, against those given a word that says nothing."""
    counts = read_leanings()
    odds = np.array([counts.get(lemma, _NO_LEANING) for lemma in lemmas]) + _NO_LEANING / 4
    odds = np.log(odds / _NO_LEANING).astype(np.float32)
    odds -= odds.mean(axis=1, keepdims=True)
    teaches, own = ([text in counts for text in texts] for texts in (words, lemmas))
    spread = _spread(vectors, vectors[teaches], odds[teaches])
    return np.where(np.array(own)[:, np.newaxis], (odds + spread) / 2, spread)


def describe(entries: Entries) -> Features:
    scored = np.flatnonzero(entries.scored)
    distinct, first, inverse = np.unique(
        np.array(entries.spelling, object)[scored], return_index=True, return_inverse=True
    )
    ids, k = scored[first], len(EMOTIONS)
    vectors = np.hstack([embed(list(distinct), name) for name in ENCODERS])
    vectors /= np.sqrt(len(ENCODERS))

    ratings = entries.ratings[ids]
    is_rated = ~np.isnan(ratings[:, :1])
    is_lemma = is_rated & (distinct == np.array(entries.lemma, object)[ids])[:, np.newaxis]
    # The encoders cannot read emoji or emoticons, and take "not surprised" for "surprised".
    negators = {
        entry for entry, role in read_groups("grammar") if Role.NOT <= Role[role] <= Role.NOBODY
    }
    is_word = np.array(
        [
            [text.isascii() and text[0].isalnum() and negators.isdisjoint(text.split())]
            for text in distinct
        ]
    )
    is_phrase = np.array([[" " in text] for text in distinct])
    teaches = (is_lemma & is_word)[:, 0]
    ratings = np.nan_to_num(ratings)
    spread = np.where(is_word, _spread(vectors, vectors[teaches], ratings[teaches]), ratings)
    own = is_rated * _OWN_NORMS
    norms = np.where(is_word | is_rated, own * ratings[:, k:] + (1 - own) * spread[:, k:] - 5, 0)

    grades, guessed = ratings[:, :k], np.maximum(spread[:, :k], 0)
    pleasant, unpleasant = np.maximum(norms[:, :1], 0), np.maximum(-norms[:, :1], 0)
    moods = [
        np.hstack([side, side**2 / 3, side * norms[:, 1:] / 2]) for side in (pleasant, unpleasant)
    ]
    leanings = is_word * _leanings(vectors, distinct, np.array(entries.lemma, object)[ids])
    is_common = entries.size[ids, np.newaxis] <= 10
    rated = np.hstack(
        [
            *(np.ones_like(is_word), is_phrase, is_common, is_rated, ~is_word),
            *(grades, grades**2 / 4, grades * is_phrase, grades * is_common),
            *(grades * (entries.directness[ids, np.newaxis] == level) for level in (1, 2)),
            *(guessed, guessed**2 / 4, guessed * ~is_rated),
            *(leanings, norms, *moods),
        ]
    )

    vectors -= vectors[is_word[:, 0]].mean(axis=0)
    vectors *= is_word
    _, axes = linalg.eigh(vectors.T @ vectors)
    components = vectors @ axes[:, ::-1][:, :_COMPONENTS]

    def per_entry(values: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(entries.table), values.shape[1]), np.float32)
        rows[scored] = values[inverse]
        return rows

    return Features(*map(per_entry, (spread[:, :k], rated, components, norms)))
