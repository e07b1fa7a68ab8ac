"""The head that is learnt from labels: a second row of scores for each entry of a word table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Floats
from emofast._kernels.layout import aligned_zeros
from emofast.emotion.categories import NEUTRAL, NORM_NAMES
from emofast.emotion.heads.evidence import find_evidence
from emofast.emotion.heads.pooling import pool
from emofast.emotion.heads.rows import (
    KNOWN,
    LENGTH,
    NORMS,
    SCORES,
    SentenceScores,
    Verdicts,
    class_scores,
    empty_rows,
    mean_norms,
    ordered_product,
    row_width,
)
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model_file import ModelPart, StoredFloats, StoredHalves
from emofast.emotion.reading.reader import Reading
from emofast.errors import InputError
from emofast.text.strings import Packed

BASE_LENGTH = 0.4  # keeps a text of one common word from weighing as much as a full one
N_NORMS = len(NORM_NAMES)

_LEAST_PROBABILITY = 0.01  # the base is often sure and wrong, and must have no veto
_LIFT = 0.2  # the share of a favoured winner's lead that shows in its probability
_TYPICAL_WORDS = 8  # evidence weighs a word's feeling as if it stood among so many


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))


def describe_feelings(probabilities: Array, rows: Floats) -> Floats:
    """A column per text: the centred logarithms of its column of probabilities, and its norms."""
    logs = np.log(np.add(probabilities, _LEAST_PROBABILITY, order="C"))
    return np.vstack([logs - logs.mean(axis=0), mean_norms(rows).T])


def to_probabilities(logits: Array, favour: Array) -> Array:
    """The softmax of each column, in which the class that leads with its favour is the likeliest.

    Where that is not so already, the class is lifted just above the others. Every other column
    stays as it was calibrated.
    """
    favoured = logits + favour[:, np.newaxis]
    behind = favoured.max(axis=0) - favoured
    highest = (logits + _LIFT * behind).max(axis=0)
    odds = np.exp((logits - highest) * (behind > 0))
    odds /= odds.sum(axis=0)
    return np.asarray(odds)


@dataclass(frozen=True, eq=False)
class Learnt(ModelPart):
    """Scores each text as a whole, since a label may rest on a sentence that has no feeling.

    A label's logit is the sum of the entries' weighted scores, over the root of `BASE_LENGTH` plus
    their lengths, and a linear map of what `base` says of the text.

    Attributes
    ----------
    base : WordTable
        Reads the texts, and gives their feelings, their norms and the language gate.
    scores : ndarray of shape (2, n_entries, n_labels)
        Plain, and denied.
    lengths : ndarray, one per entry
    mixing : ndarray, a row for each row of `describe_feelings`
    bias, favour : ndarray, one per label
        For `favour`, see `to_probabilities`.
    neutral_label : str or None
        How the last label is spelt, if it is neutral. Otherwise an empty column stands for that.
    """

    base: WordTable
    scores: StoredHalves
    lengths: StoredHalves
    mixing: StoredFloats
    bias: StoredFloats
    favour: StoredFloats
    neutral_label: str | None

    gives_probabilities = True
    is_threaded = False

    @property
    def n_classes(self) -> int:
        return len(self.bias) + (self.neutral_label is None)

    @property
    def table(self) -> WordTable:
        """What corrections would change."""
        raise InputError(
            "A model that was learnt from labels takes no corrections. Label some rows that have "
            "those words, and fit it again."
        )

    def is_sound(self) -> bool:
        n, k = len(self.base), len(self.bias)
        return bool(
            self.scores.shape == (2, n, k)
            and self.lengths.shape == (n,)
            and self.lengths.min() >= 0
            and self.mixing.shape == (self.base.n_classes + N_NORMS, k)
            and self.bias.shape == self.favour.shape == (k,)
            and (self.neutral_label is None or self.neutral_label.strip().casefold() == NEUTRAL)
        )

    @cached_property
    def _rows(self) -> Floats:
        rows = aligned_zeros((2, len(self.base), row_width(self.n_classes)), np.float32)
        rows[..., KNOWN], rows[..., LENGTH] = self.base.known, self.lengths
        rows[..., SCORES : SCORES + len(self.bias)] = self.scores
        return rows.reshape(-1, rows.shape[2])

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        return self.base.read(texts, spans)

    def _from_base(self, reading: Reading, pooled: Floats) -> Array:
        """The base's part of the logits, as a column for each row of `pooled`."""
        return self._mixed(class_scores(pooled, self.base.n_classes).T, pooled)

    def _mixed(self, probabilities: Array, pooled: Floats) -> Array:
        return ordered_product(self.mixing.T, describe_feelings(probabilities, pooled))

    def score(self, reading: Reading) -> SentenceScores:
        """With each text as one sentence."""
        pooled = pool(self.base.score(reading)).rows
        (ids, ends, _), zeros = reading.by_text(), np.zeros(self._rows.shape[1], np.float32)
        rows, k = empty_rows(len(ends), len(zeros)), len(self.bias)
        kernels.sum_words(ids, reading.weights, ends, self._rows, BASE_LENGTH, zeros, rows)
        root = np.sqrt(BASE_LENGTH + rows[:, LENGTH])  # the kernel has divided by its square
        logits = np.multiply(class_scores(rows, k).T, root, order="C")
        logits += self._from_base(reading, pooled)
        logits += self.bias[:, np.newaxis]
        rows[:, :SCORES] = pooled[:, :SCORES]
        class_scores(rows, k)[:] = to_probabilities(logits, self.favour).T
        turns = np.ones(len(ends), np.float32)
        return SentenceScores(rows, rows, turns, np.arange(1, len(ends) + 1), zeros)

    def effects(self, entries: Array | slice, denied: bool = False) -> Array:
        """What these add to a typical text's logits, by their own scores and by the base's."""
        base = self.base
        rows = np.split(base.rows, 2)[denied][: len(base)][entries]
        share = 1 / (base.base_length + _TYPICAL_WORDS * base.word_length) + base.peak_weight
        logits = share * class_scores(rows, base.n_classes)
        norms = rows[:, NORMS] / (_TYPICAL_WORDS * base.norm_weights.mean(dtype=np.float32))
        feelings = np.hstack([logits - logits.mean(axis=1, keepdims=True), norms])
        effects = feelings @ self.mixing + self.scores[int(denied), entries] / _TYPICAL_WORDS**0.5
        return np.asarray(effects - effects.mean(axis=1, keepdims=True))

    @cached_property
    def _evidence_rows(self) -> Floats:
        rows = self._rows.copy()
        both = [self.effects(slice(None), denied) for denied in (False, True)]
        class_scores(rows, len(self.bias))[:] = np.vstack(both)
        return rows

    def _evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        return find_evidence(self._evidence_rows, reading, verdicts)

    def evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        shares = np.ones(len(reading.turns), np.float32)
        return self._evidence(reading, verdicts._replace(shares=shares))
