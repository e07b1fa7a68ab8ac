"""The two ways in which Kim et al. turn a text into a short vector, and that into scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emofast._kernels.arrays import Array, Floats, Ids
from emofast._kernels.layout import pad, zero_factor
from emofast._kernels.rows import SparseRows
from emofast.decomposition import em
from emofast.decomposition.half_steps import update_frobenius
from emofast.emotion.table import NORM_WEIGHT, NORMS
from emofast.text.counts import count_terms
from emofast.text.weights import Local, weigh
from emofast.text.words import Words

# Fixed, so that a text's vector never depends on when its neighbours converge.
_FOLDING_STEPS = 20


def mean_norms(sums: Floats) -> Array:
    """Each text's valence, arousal and dominance, less 5; zero if no word has norms."""
    means: Array = sums[:, NORMS] / np.maximum(sums[:, NORM_WEIGHT, np.newaxis], 1e-9)
    return means


def _dot_columns(left: Array, right: Array) -> Array:
    """left' right, in an order of additions that is the same for any number of texts."""
    return np.asarray(sum(map(np.multiply.outer, left, right)))


@dataclass(frozen=True, eq=False)
class Topics:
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
    """

    method: str
    term_of: Ids
    global_weights: Floats
    terms: Floats
    topic_weights: Floats
    emotions: Floats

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
        mixtures = em.fold_in(rows, self._factor, self.topic_weights, 1.0, _FOLDING_STEPS)
        vectors: Array = (mixtures[:n_texts, :k] / np.maximum(self.topic_weights, 1e-12)).T.copy()
        return vectors

    def scores(self, words: Words, sums: Floats) -> Array:
        vectors = self.vectors(words)
        lengths = np.sqrt(sum(vectors**2))
        cosines: Array = _dot_columns(self.emotions.T, vectors / np.where(lengths, lengths, 1))
        return cosines


@dataclass(frozen=True, eq=False)
class Points:
    """DIM: minus the distance from a text's mean valence, arousal and dominance to each class's."""

    centres: Floats

    def scores(self, words: Words, sums: Floats) -> Array:
        points = 5 + mean_norms(sums[: len(words.ends)]).T
        offsets = (np.subtract.outer(c, p) for c, p in zip(self.centres.T, points, strict=True))
        nearness: Array = -np.sqrt(sum(offset**2 for offset in offsets))
        return nearness
