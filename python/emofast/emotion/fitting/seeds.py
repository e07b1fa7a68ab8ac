"""A word table for a user's own emotions, or with their own norms."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from emofast._kernels.arrays import Array
from emofast.emotion.categories import salience_of
from emofast.emotion.heads.rows import class_scores
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.lexicon import Lexicon
from emofast.emotion.norms import Norms
from emofast.emotion.stemming import stems
from emofast.emotion.word_vectors import kernel_ridge, read_word_vectors
from emofast.errors import InputError
from emofast.text.strings import pack

_SEED_SCORE = 19.0  # what a seed scores: about as much as a built-in word that names a feeling
_SPREAD_SCORE = 72.0  # times the spread, which the ridge keeps well under a seed's own grade
_NEUTRAL_SCORE = 1.9  # every word's score for neutral, which a faint likeness must not beat
_OTHER_FEELING_SCORE = 32.0  # for neutral, from a strong feeling that is none of the user's
_DENIED_SHARE = 0.3  # of a denied word's score counts against its emotion, and for neutral
_SAME_STEM = 0.8  # of a seed's grade goes to its other forms

_RIDGE = 1.5  # strong, so that the seeds' common direction spreads and not each one's quirks
_MOST_SEEDS = 3000  # the regression takes time as the cube of its words
_BACKGROUND_WORDS = 1500  # held at zero, or a feeling would spread to all that is common
_LEAST_SPREAD = 0.02  # less is noise
_KINDRED_SPREAD = 0.4  # so much makes a word wholly one of the user's feelings

_COMMON_WORDS = 2000  # have many senses
_PLAIN_SCORE = 4.5  # a word is plain if no built-in emotion scores this much
_STRONG_SCORES = (8.0, 24.0)  # from a word that hints at a feeling to one that names it
_CLEAR_VALENCE = 1.0  # from the middle of the scale


def _stem_families(table: WordTable) -> Array:
    """A number per entry that words of one stem share."""
    number: dict[str, int] = defaultdict(lambda: len(number))
    return np.array([number[stem] for stem in stems(table.entries)])


@cache
def _word_vectors() -> tuple[Array, Array]:
    """Entries of the built-in table, commonest first, and their unit vectors."""
    ids, vectors = read_word_vectors()
    return ids, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _spread(grades: Array, is_plain: Array) -> Array:
    """Kernel ridge regression from the seeds, with the commonest plain words held at zero."""
    ids, vectors = _word_vectors()
    is_seed = grades[ids].any(axis=1)
    known = np.append(
        np.flatnonzero(is_seed)[:_MOST_SEEDS],
        np.flatnonzero(~is_seed & is_plain[ids])[:_BACKGROUND_WORDS],
    )
    spread, targets = np.zeros_like(grades), grades[ids[known]].astype(np.float32)
    spread[ids] = kernel_ridge(vectors, vectors[known], targets, _RIDGE)
    return spread


def _opposed(table: WordTable, grades: Array) -> Array:
    """Per entry and class, whether one is clearly pleasant and the other clearly not.

    Opposites such as "love" and "hate" have much the same vector.
    """
    valences = table.norms[:, 0] / np.maximum(table.norm_weights.astype(np.float32), 1e-6)
    of_classes = valences @ grades / grades.sum(axis=0)
    sides = [np.sign(values) * (abs(values) > _CLEAR_VALENCE) for values in (valences, of_classes)]
    return np.outer(*sides) < 0


def _word_scores(table: WordTable, grades: Array) -> Array:
    """The grades and their spread, and then the scores for neutral."""
    ids, _ = _word_vectors()
    feeling = table.scores[:, :-1].max(axis=1).astype(np.float32)
    is_plain, ranks = feeling < _PLAIN_SCORE, np.arange(len(ids))[:, np.newaxis]
    spread = np.maximum(_spread(grades, is_plain) - _LEAST_SPREAD, 0) * ~_opposed(table, grades)
    scores = _SEED_SCORE * grades + _SPREAD_SCORE * spread
    scores[ids] *= np.where(is_plain[ids, np.newaxis], (ranks + 50) / (ranks + _COMMON_WORDS), 1)
    kinship = np.minimum((grades + spread).max(axis=1) / _KINDRED_SPREAD, 1)
    other_feeling = (1 - kinship) * np.interp(feeling, _STRONG_SCORES, (0, 1))
    return np.column_stack([scores, _NEUTRAL_SCORE + _OTHER_FEELING_SCORE * other_feeling])


def _phrases_from_words(table: WordTable, own: Array) -> WordTable:
    """Score each phrase but a user's `own` as its words read, so that it hides none of them."""
    steps = table.reader.steps
    phrases = np.setdiff1d(steps[:, 2], own)
    words_only = replace(table.reader, steps=steps[:0])
    reading = words_only.read(pack([table.entries[phrase] for phrase in phrases]), whole=True)
    undivided = replace(table, lengths=np.zeros(len(table)), base_length=1.0, peak_weight=0.0)
    sums = class_scores(undivided.sum(reading), table.n_classes)
    lengths = table.lengths[reading.words.ids].astype(np.float32).cumsum()
    lengths = np.diff(np.append(0, lengths)[reading.words.ends], prepend=0)
    return table.updated(phrases, scores=sums[: len(phrases)], lengths=lengths)


def with_lexicon(base: WordTable, lexicon: Lexicon) -> WordTable:
    """The base table's words, rules and norms, scored for the lexicon's emotions."""
    k = len(lexicon)
    listed = [(c, *entry) for c, entries in enumerate(lexicon.values()) for entry in entries]
    table, matches = base.with_patterns([pattern for _, pattern, _ in listed])
    grades = np.zeros((len(table), k))
    for (c, _, weight), ids in zip(listed, matches, strict=True):
        grades[ids, c] = np.maximum(grades[ids, c], weight)
    for emotion, column in zip(lexicon, grades.T, strict=True):
        if not column.any():
            raise InputError(f'No entry for "{emotion}" is a word, a phrase or an emoji. Add one.')
    grades /= grades.max()
    seeds = np.flatnonzero(grades.any(axis=1))

    is_scored = table.lengths > 0
    families = _stem_families(table)
    by_stem = np.zeros((families.max() + 1, k))
    np.maximum.at(by_stem, families[seeds], grades[seeds])
    related = _SAME_STEM * by_stem[families] * is_scored[:, np.newaxis]
    related[seeds] = grades[seeds]
    scores = _word_scores(table, related)

    is_foreign = np.mean((table.english[seeds] < 0) & (table.known[seeds] == 0)) > 0.5
    table = table.as_known_words(seeds)
    denial = np.zeros((k + 2, k + 1), np.float32)
    denial[1:, -1] = _DENIED_SHARE
    denial[1:-1, :-1] = -_DENIED_SHARE * np.eye(k)
    table = replace(
        table,
        scores=scores * (table.lengths > 0)[:, np.newaxis],
        english=table.english * (not is_foreign),
        denial=denial,
        denied_scores=np.zeros((0, k + 1)),
        salience=np.array(salience_of(lexicon), np.float32),
    )
    return _phrases_from_words(table, own=seeds)


def with_norms(base: WordTable, norms: Norms) -> WordTable:
    """The base table with these norms in place of its own. Words of one stem share them."""
    table, matches = base.with_patterns(norms.words)
    ids = np.concatenate(matches)
    if not len(ids):
        raise InputError("No entry of the norms is a word, a phrase or an emoji. Add one.")
    rated = np.column_stack([norms.points - 5, np.ones(len(norms.words))])
    rated = rated.repeat([len(found) for found in matches], axis=0)
    families = _stem_families(table)
    by_stem, own = np.zeros((families.max() + 1, 4)), np.zeros((len(table), 4))
    np.add.at(by_stem, families[ids], rated)
    np.add.at(own, ids, rated)
    sums = np.where(own[:, 3:] > 0, own, by_stem[families])
    for first, second, phrase in table.reader.steps:  # an unrated phrase stands for its words
        if not sums[phrase, 3]:
            sums[phrase] = sums[first] + sums[second]
    table = replace(
        table, norms=sums[:, :3] / np.maximum(sums[:, 3:], 1), norm_weights=sums[:, 3] > 0
    )
    return table.updated(ids[table.known[ids] == 0], known=1, english=1)
