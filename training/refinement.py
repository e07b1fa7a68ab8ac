"""Moving the scores toward what real text says, through the scorer's own sums and pooling."""

from dataclasses import replace
from typing import NamedTuple

import numba
import numpy as np
from entries import Entries
from features import Features
from regression import fit_rows, indicators
from scipy import linalg, sparse, special
from sources import CLASSES

from emofast.emotion.heads.rows import LEAST_WEIGHT, POOLING_POWER
from emofast.emotion.heads.word_table import WordTable
from emofast.text.strings import pack

# Penalties on sums of squares, beside the texts' summed loss.
_ON_RATINGS = 0.5
_ON_VECTORS = 0.125
_ON_LEMMA = 0.5
_ON_SPELLING = 1.0
_ON_DENIED = 1.0

_DENIED_ENTRIES = 6000  # the commonest, which alone are denied often enough to learn from
_DENIED_COMPONENTS = 48
_FEELING_GRADE = 2  # from here up, a denied entry keeps the set effect of `scores.negation`
_STEPS = 35


class Lessons(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # per text, its weight, shared among CLASSES
    offsets: np.ndarray  # per text, added to its logits while fitting


@numba.njit
def _strongest(ids: np.ndarray, weights: np.ndarray, ends: np.ndarray, rows: np.ndarray):
    """Per sentence and class, the row and the weight of the word with the highest score above 0."""
    shape = len(ends), rows.shape[1]
    best, weight = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    row = np.zeros(shape, np.int64)
    for sentence in range(len(ends)):
        for at in range(ends[sentence - 1] if sentence else 0, ends[sentence]):
            for c in range(shape[1]):
                score = weights[at] * rows[ids[at], c]
                if score > best[sentence, c]:
                    best[sentence, c], weight[sentence, c] = score, weights[at]
                    row[sentence, c] = ids[at]
    return row, weight


class PooledLoss:
    """The cross-entropy of the pooled probabilities, and its gradient.

    It is a function of the rows of the `used` entries, followed by the same again, denied.
    """

    def __init__(self, table: WordTable, lessons: Lessons) -> None:
        reading = table.reader.read(pack(lessons.texts))
        (ids, ends, _), text_ends = reading.words, reading.sentences.ends
        self.used, places = np.unique(ids, return_inverse=True)
        self._words = places + len(self.used) * (reading.weights < 0), abs(reading.weights), ends
        sentence_of = np.arange(len(ends)).repeat(np.diff(ends, prepend=0))
        lengths, known = (
            np.bincount(sentence_of, per_entry[ids], len(ends))
            for per_entry in (table.lengths, table.known)
        )
        shares = (self._words[1] / np.maximum(lengths, 1)[sentence_of]).astype(np.float32)
        shape = len(ends), 2 * len(self.used)
        self.means = sparse.csr_array((shares, (sentence_of, self._words[0])), shape)

        sizes = np.diff(text_ends, prepend=0)
        self._text_of, self._firsts = np.arange(len(sizes)).repeat(sizes), text_ends - sizes
        turns = np.append(reading.turns[1:], 1)
        turns[text_ends - 1] = 1
        self._turns = (turns * ((known > 0) + 1e-9)).astype(np.float32)
        self._offsets = lessons.offsets[self._text_of].astype(np.float32)
        self._offsets[lengths == 0, -1] += 4  # as the kernel leads a sentence of names to neutral
        self._peaks = np.float32(table.peak_weight) * (np.arange(len(CLASSES)) < len(CLASSES) - 1)
        self._targets, self._salience = lessons.targets, table.salience

    def __call__(self, rows: np.ndarray) -> tuple[float, np.ndarray]:
        k, text_of, power = len(CLASSES), self._text_of, POOLING_POWER
        strongest, peak_weights = _strongest(*self._words, rows)
        cells, peak_weights = strongest * k + np.arange(k), peak_weights * self._peaks
        logits = self.means @ rows + peak_weights * rows.ravel()[cells] + self._offsets
        p = special.softmax(logits, axis=1)
        feeling = p @ self._salience
        weights = (self._turns * (LEAST_WEIGHT + feeling**power))[:, np.newaxis]
        totals = np.add.reduceat(weights, self._firsts)
        pooled = np.add.reduceat(weights * p, self._firsts) / totals + 1e-6

        pulls = (-self._targets / pooled / totals)[text_of]
        on_weight = (pulls * (p - pooled[text_of])).sum(axis=1)
        on_feeling = on_weight * self._turns * power * feeling ** (power - 1)
        on_p = pulls * weights + np.outer(on_feeling, self._salience)
        errors = p * (on_p - (on_p * p).sum(axis=1, keepdims=True))
        on_peaks = np.bincount(cells.ravel(), (errors * peak_weights).ravel(), rows.size)
        gradient = self.means.T @ errors + on_peaks.reshape(rows.shape).astype(np.float32)
        return -(self._targets * np.log(pooled)).sum(dtype=float), gradient


def refine(table: WordTable, entries: Entries, features: Features, lessons: Lessons) -> WordTable:
    """The table with the scores, plain and denied, that best give the lessons' labels."""
    pooled_loss, start = PooledLoss(table, lessons), table.scores.astype(np.float32)
    used, m = pooled_loss.used, _DENIED_ENTRIES
    n_used, n_denied = len(used), np.searchsorted(used, m)
    lean, turn = np.outer(table.lengths[used], table.denial[0]), table.denial[1:]

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        plain = start[used] + moves[:n_used]
        denied = plain @ turn + lean
        denied[:n_denied] += moves[n_used:]
        value, gradient = pooled_loss(np.vstack([plain, denied]))
        on_plain, on_denied = np.split(gradient, 2)
        return value, np.vstack([on_plain + on_denied @ turn.T, on_denied[:n_denied]])

    free = entries.scored[:, np.newaxis].astype(np.float32)
    is_plain = features.grades[:m].max(axis=1, keepdims=True) < _FEELING_GRADE
    may_learn = free[:m] * is_plain * _ON_DENIED**-0.5
    rated = np.hstack([start / 2, np.maximum(start / 2, 0), features.rated])
    described = np.hstack([rated * _ON_RATINGS**-0.5, features.vectors * _ON_VECTORS**-0.5])
    outlined = np.hstack([free[:m], start[:m] / 2, 2 * features.vectors[:m, :_DENIED_COMPONENTS]])
    lemmas, forms = indicators(entries.lemma, used), indicators(entries.spelling, used)
    own = sparse.hstack([lemmas * _ON_LEMMA**-0.5, forms * _ON_SPELLING**-0.5])
    moves = fit_rows(
        linalg.block_diag(described * free, outlined * may_learn),
        sparse.block_diag([own * free, lemmas[:m] * may_learn], "csr", np.float32),
        np.append(used, len(table) + used[:n_denied]),
        pooled_loss.means[:, : n_used + n_denied],
        loss,
        len(CLASSES),
        curvature=0.2,
        steps=_STEPS,
    )
    return replace(table, scores=start + moves[: len(table)], denied_scores=moves[len(table) :])
