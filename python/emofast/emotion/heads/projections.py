"""The heads of Kim et al.: a text becomes a short vector, and that becomes scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Floats
from emofast._kernels.layout import pad, zero_factor
from emofast._kernels.pool import threads
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition import tempered_em
from emofast.decomposition.half_steps import update_frobenius
from emofast.emotion.categories import NEUTRAL
from emofast.emotion.heads.rows import (
    SentenceScores,
    Verdicts,
    class_scores,
    mean_norms,
    ordered_product,
)
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model_file import ModelPart, StoredFloats, StoredIds
from emofast.emotion.reading.reader import Reading
from emofast.text.counts import count_terms
from emofast.text.strings import Packed
from emofast.text.weight_formulas import Local, weigh
from emofast.text.words import Words

# Fixed, so that a text's vector never depends on when its neighbours converge.
_FOLDING_STEPS = 20


@dataclass(frozen=True, eq=False)
class Projection(ModelPart):
    """A head that takes its words, norms and evidence from a table, and scores in its own way."""

    table: WordTable

    gives_probabilities = False
    is_threaded = False
    neutral_label = NEUTRAL

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        return self.table.read(texts, spans)

    def evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        return self.table.evidence(reading, verdicts)

    @property
    def n_classes(self) -> int:
        return self.table.n_classes

    def score(self, reading: Reading) -> SentenceScores:
        found = self.table.score(reading)
        rows, n = found.rows.copy(), len(reading.words.ends)
        with threads(1):  # the blocks already share the threads
            class_scores(rows[:n], self.n_classes)[:] = self._project(reading.words, rows[:n]).T
        return found._replace(rows=rows)

    def _project(self, words: Words, rows: Floats) -> Array:
        """A row of scores per class."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class TopicProjection(Projection):
    """CLSA, CNMF and CPLSA: the cosine of a text's topic vector with each emotion's.

    Attributes
    ----------
    method : {"lsa", "nmf", "plsa"}
    term_of : ndarray of int32
        The stem of each entry of the table, or -1.
    global_weights : ndarray, one per term
    terms : ndarray of shape (n_terms, n_topics)
        V, H' or P(w|z).
    topic_weights : ndarray, one per topic
        P(z), for PLSA.
    emotions : ndarray of shape (n_emotions, n_topics)
        Unit vectors.
    least_cosine : float
        The score of neutral.
    """

    method: str
    term_of: StoredIds
    global_weights: StoredFloats
    terms: StoredFloats
    topic_weights: StoredFloats
    emotions: StoredFloats
    least_cosine: float = 0.0

    def is_sound(self) -> bool:
        n_terms, n_topics = self.terms.shape
        return bool(
            self.method in ("lsa", "nmf", "plsa")
            and n_terms * n_topics > 0
            and self.term_of.shape == (len(self.table),)
            and ((self.term_of >= -1) & (self.term_of < n_terms)).all()
            and self.global_weights.shape == (n_terms,)
            and self.topic_weights.shape == (n_topics,)
            and self.emotions.shape == (self.n_classes - 1, n_topics)
        )

    @cached_property
    def _factor(self) -> Array:
        return pad(self.terms)

    @cached_property
    def _gram(self) -> Array:
        gram: Array = np.einsum("ti,tj->ij", self._factor, self._factor, dtype=np.float64)
        return gram

    def vectors(self, words: Words) -> Array:
        """Each text's row of U S, of W or of P(d|z), up to its length, as a column."""
        (n_terms, k), n_texts = self.terms.shape, len(words.ends)
        indptr, indices, counts = count_terms(words, self.term_of, n_terms)
        rows = SparseRows.of(indptr, indices, counts.astype(np.float32), n_terms)
        rows = weigh(rows, Local.LOG2_OF_ONE_PLUS, self.global_weights, None)
        if self.method == "lsa":
            return rows.multiply(self._factor)[:n_texts, :k].T.copy()
        if self.method == "nmf":
            own, order = zero_factor(n_texts, k, np.float32), np.arange(k, dtype=np.int32)
            operands = rows, own, self._factor, self._gram
            update_frobenius(*operands, order=order, sweeps=_FOLDING_STEPS, want_gram=False)
            return own[:n_texts, :k].T.copy()
        mixtures = tempered_em.fold_in(rows, self._factor, self.topic_weights, 1.0, _FOLDING_STEPS)
        vectors: Array = (mixtures[:n_texts, :k] / np.maximum(self.topic_weights, 1e-12)).T.copy()
        return vectors

    def _project(self, words: Words, rows: Floats) -> Array:
        vectors = self.vectors(words)
        lengths = np.sqrt(sum(vectors**2))
        cosines = ordered_product(self.emotions, vectors / np.where(lengths, lengths, 1))
        return np.vstack([cosines, np.full(len(rows), self.least_cosine)])


@dataclass(frozen=True, eq=False)
class NormProjection(Projection):
    """DIM: minus the distance from a text's mean valence, arousal and dominance to each class's."""

    centres: StoredFloats

    def is_sound(self) -> bool:
        return self.centres.shape == (self.n_classes, 3)

    def _project(self, words: Words, rows: Floats) -> Array:
        points = 5 + mean_norms(rows).T
        offsets = (np.subtract.outer(c, p) for c, p in zip(self.centres.T, points, strict=True))
        nearness: Array = -np.sqrt(sum(offset**2 for offset in offsets))
        return nearness
