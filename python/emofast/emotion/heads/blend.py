"""The encoder's head: a linear map of its vector and of the word table's log probabilities."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.categories import NEUTRAL
from emofast.emotion.encoder.adapters import Adapters
from emofast.emotion.encoder.base import WIDTH
from emofast.emotion.encoder.contexts import Contexts
from emofast.emotion.encoder.runtime import Encoder, open_encoder
from emofast.emotion.heads.evidence import find_evidence
from emofast.emotion.heads.rows import (
    KNOWN,
    LEAST_WEIGHT,
    POOLING_POWER,
    SCORES,
    SentenceScores,
    Verdicts,
    class_scores,
    empty_rows,
    ordered_product,
    row_of_scores,
    row_width,
)
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model_file import ModelPart, StoredFloats, StoredIds
from emofast.emotion.reading.reader import Reading
from emofast.text.strings import Packed

_LEAST_TABLE_PROBABILITY = 1e-3  # so that the table has no veto
_PLAIN_WORD = "it"  # a word is evidence by how far its logits lie from this one's
_LARGEST_LOGIT = 80  # its exponential fits float32


@dataclass(frozen=True, eq=False)
class Layer(ModelPart):
    """``logits = vector @ from_encoder + log(table's probabilities) @ from_table + bias``.

    Attributes
    ----------
    salience : ndarray, one per class
        How much the class counts when sentences are pooled.
    exclusive : bool
        Whether the classes' probabilities sum to 1. Otherwise each stands on its own.
    """

    from_encoder: StoredFloats
    from_table: StoredFloats
    bias: StoredFloats
    salience: StoredFloats
    exclusive: bool = True

    def is_sound(self) -> bool:
        k = len(self.bias)
        return bool(
            self.from_encoder.shape == (WIDTH, k)
            and self.from_table.shape[1:] == self.bias.shape == self.salience.shape == (k,)
            and 0 <= self.salience.min() <= self.salience.max() <= 1
            and isinstance(self.exclusive, bool)
        )

    def _activate(self, unbiased: Array) -> Array:
        logits = unbiased + self.bias
        if self.exclusive:
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            return np.asarray(odds / odds.sum(axis=1, keepdims=True))
        return np.asarray(1 / (1 + np.exp(np.minimum(-logits, _LARGEST_LOGIT))))

    def blend(self, from_encoder: Array, by_table: Array) -> Array:
        """Probabilities, from the encoder's share of the logits and the table's probabilities."""
        log_prior = np.log(np.maximum(by_table, _LEAST_TABLE_PROBABILITY))
        return self._activate(from_encoder + ordered_product(log_prior, self.from_table))

    def of_parts(self, logits: Array) -> Array:
        """The mean over the parts of a sentence, which weigh as the sentences of a text do."""
        if len(logits) == 1:
            return np.asarray(logits[0])
        feeling = self._activate(logits) @ self.salience
        return np.asarray(np.average(logits, axis=0, weights=LEAST_WEIGHT + feeling**POOLING_POWER))


@dataclass(frozen=True, eq=False)
class Blend(ModelPart):
    """Scores each sentence by `layer`. The table also gives the norms and the language gate.

    Attributes
    ----------
    corrected : ndarray
        Entries that a user has redefined. The encoder would misread them, so the table alone
        scores the contexts that hold one.
    """

    table: WordTable
    adapters: Adapters
    layer: Layer
    corrected: StoredIds = field(default_factory=lambda: np.zeros(0, np.int32))

    is_threaded = True
    neutral_label = NEUTRAL

    @property
    def gives_probabilities(self) -> bool:
        return self.layer.exclusive

    @property
    def n_classes(self) -> int:
        return len(self.layer.bias)

    @property
    def encoder(self) -> Encoder:
        return open_encoder(self.adapters)

    def is_sound(self) -> bool:
        return len(self.layer.from_table) == self.table.n_classes and (
            not self.corrected.size or self.n_classes == self.table.n_classes
        )

    @cached_property
    def _salience_row(self) -> Floats:
        return row_of_scores(self.layer.salience)

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        return self.table.read(texts, spans=True)

    def _is_encoded(self, reading: Reading, contexts: Contexts) -> Array:
        """Whether each context has a known word, and no corrected one."""

        def holds(is_wanted: Array) -> Array:
            return np.diff(np.append(0, is_wanted.cumsum())[contexts.word_edges]) > 0

        ids = reading.words.ids
        return np.asarray(holds(self.table.known[ids] > 0) & ~holds(np.isin(ids, self.corrected)))

    def _encode(self, texts: list[str]) -> Floats:
        """What the encoder adds to the logits of each."""
        by_part = self.encoder.vectors(texts, self.layer.from_encoder)
        logits = np.array(list(map(self.layer.of_parts, by_part)), np.float32)
        return logits.reshape(-1, self.n_classes)

    def score(self, reading: Reading) -> SentenceScores:
        by_table, n = self.table.score(reading), len(reading.turns)
        contexts = Contexts(reading)
        is_encoded = self._is_encoded(reading, contexts)
        logits = np.zeros((len(contexts), self.n_classes), np.float32)
        logits[is_encoded] = self._encode(contexts.texts(np.flatnonzero(is_encoded)))

        prior = class_scores(by_table.rows, self.table.n_classes)[:n]
        found = self.layer.blend(logits[contexts.of_sentence], prior)
        if self.corrected.size:
            found = np.where(is_encoded[contexts.of_sentence, np.newaxis], found, prior)
        rows = empty_rows(n, row_width(self.n_classes))
        rows[:n] = 0
        rows[:n, :SCORES] = by_table.rows[:n, :SCORES]
        class_scores(rows, self.n_classes)[:n] = found
        return by_table._replace(rows=rows, probabilities=rows, salience=self._salience_row)

    def evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        """As the table's, with what the encoder makes of each word or phrase on its own."""
        table, layer, n_rows = self.table, self.layer, len(self.table.rows) // 2
        used, places = np.unique(
            reading.words.ids + (reading.weights < 0) * n_rows, return_inverse=True
        )
        rows = np.zeros((len(used), row_width(self.n_classes)), np.float32)
        rows[:, KNOWN], scores = table.rows[used, KNOWN], class_scores(rows, self.n_classes)
        scores[:] = ordered_product(
            class_scores(table.rows[used], table.n_classes), layer.from_table
        )

        denied, ids = np.divmod(used, n_rows)
        asked = np.flatnonzero((table.lengths[ids] > 0) & ~np.isin(ids, self.corrected))
        phrases = ["not " * denied[i] + table.entries[ids[i]] for i in asked.tolist()]
        logits = self._encode([_PLAIN_WORD, *phrases])
        scores[asked] += logits[1:] - logits[0]
        words = reading.words._replace(ids=places.astype(np.int32))
        renumbered = reading._replace(words=words, weights=np.abs(reading.weights))
        return find_evidence(rows, renumbered, verdicts)

    def vectors(self, reading: Reading) -> Floats:
        """Each text's mean over its contexts of the encoder's vector; zeros if it has none."""
        contexts = Contexts(reading)
        encoded = np.flatnonzero(self._is_encoded(reading, contexts))
        found = self.encoder.vectors(contexts.texts(encoded))
        ends = np.searchsorted(encoded, contexts.of_sentence[reading.sentences.ends - 1], "right")
        means = np.zeros((len(ends), WIDTH), np.float32)
        for mean, (begin, end) in zip(means, pairwise([0, *ends]), strict=True):
            if end > begin:
                mean[:] = np.concatenate(found[begin:end]).mean(axis=0)
        return means
