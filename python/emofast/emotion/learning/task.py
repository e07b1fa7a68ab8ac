"""From labelled texts to features, and from their weights to a model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.categories import NEUTRAL
from emofast.emotion.heads.learnt import N_NORMS, Learnt, describe_feelings, unit
from emofast.emotion.heads.pooling import pool
from emofast.emotion.heads.rows import ENGLISH, KNOWN, LEAST_ENGLISH, class_scores
from emofast.emotion.learning.classes import NO_LABEL, Classes
from emofast.emotion.learning.selection import Examples, Solution
from emofast.emotion.learning.word_features import WordFeatures, with_new_words
from emofast.emotion.model import MOST_TOP_WORDS, Model, builtin_model
from emofast.emotion.reading.reader import Reading
from emofast.text.strings import pack

# The sizes of features beside those of the words. The larger, the less they are penalised.
_EMOTION_SIZE = 0.08
_NORM_SIZE = 0.2
_BIAS_SIZE = 2.0
# How much a label's name counts at the start.
_BY_EMOTION = 0.7  # if it is one of the built-in emotions
_BY_FEELING = 0.6  # otherwise: by the feeling of the name, as in "happy" or "negative"
_BY_MEANING = 4.0  # and by its vector, as in "delivery"
_TRUSTED_ROWS = 150.0  # what that start is worth, if every label is a built-in emotion

_MOST_FOREIGN = 0.02  # with a greater share of such texts, the user's language is not just English


class Task:
    """Labelled texts, as the word table describes them.

    The dense features are a constant, the feelings and then the vectors.
    """

    def __init__(self, texts: pa.Array, classes: Classes) -> None:
        self.classes, is_labelled = classes, classes.codes != NO_LABEL
        texts = texts.filter(is_labelled)
        packed = pack(texts.to_pylist())
        self.table = with_new_words(packed)
        reading = self.table.read(packed, spans=True)
        self.words = WordFeatures(self.table, reading)
        pooled, feelings, parts, terms = self._describe(reading)
        vectors, self._n_word_axes = np.hstack(parts), parts[0].shape[1]
        self._is_english = np.mean(pooled[:, ENGLISH] < LEAST_ENGLISH) <= _MOST_FOREIGN

        n_emotions = self.table.n_classes
        self._sizes = np.array([_EMOTION_SIZE] * n_emotions + [_NORM_SIZE] * N_NORMS, np.float32)
        self._mean = vectors.mean(axis=0)
        constant = np.full((len(texts), 1), _BIAS_SIZE, np.float32)
        dense = np.hstack([constant, feelings * self._sizes, vectors - self._mean])
        copies = texts.dictionary_encode().indices.to_numpy()
        start, trust = self._start()
        self.examples = Examples(dense, terms, start, classes.codes[is_labelled], copies, trust)

    def _in_context(self, reading: Reading, pooled: Floats) -> tuple[Array, list[Array]]:
        """Each text's probabilities of the built-in emotions, and any more vectors of it."""
        return class_scores(pooled, self.table.n_classes), []

    def _describe(self, reading: Reading) -> tuple[Floats, Array, list[Array], Any]:
        """Each text's row under the table, its feelings, its vectors and its sparse features."""
        pooled = pool(self.table.score(reading)).rows[: len(reading.sentences.ends)]
        probabilities, more = self._in_context(reading, pooled)
        vectors, terms = self.words.of(reading)
        return pooled, describe_feelings(probabilities.T, pooled).T, [vectors, *more], terms

    def _start(self) -> tuple[Floats, float]:
        """The weights before any row is seen, from what the labels' names say, and their trust."""
        names = [name.strip().casefold().replace("_", " ") for name in self.classes.names]
        pooled, _, vectors, _ = self._describe(self.table.read(pack(names), spans=True))
        emotions = np.array([*builtin_model().categories, NEUTRAL])
        is_emotion = np.array(names)[:, np.newaxis] == emotions
        is_other = ~is_emotion.any(axis=1, keepdims=True) & (pooled[:, [KNOWN]] > 0)
        feelings = class_scores(pooled, len(emotions))[:, :-1] * is_other
        by_feeling = _BY_EMOTION * is_emotion + _BY_FEELING * np.pad(feelings, [(0, 0), (0, 1)])
        parts = (
            np.zeros((len(names), 1)),
            by_feeling / _EMOTION_SIZE,
            np.zeros((len(names), N_NORMS)),
            *(_BY_MEANING / len(vectors) * unit(part) * is_other for part in vectors),
        )
        return np.hstack(parts).T.astype(np.float32), _TRUSTED_ROWS * is_emotion.any(axis=1).all()

    def _head(self, fields: dict[str, Any], on_more: Array) -> Learnt:
        return Learnt(**fields)

    def _top_words(self, head: Learnt) -> dict[str, list[str]]:
        """The texts' best evidence of each label: by the words' lead, and by their use."""
        ids = np.flatnonzero(self.words.counts * (self.table.known > 0))
        scores = head.effects(ids)
        second, first = np.sort(scores, axis=1)[:, -2:].T
        order = np.argsort((second - first) * np.log1p(self.words.counts[ids]), kind="stable")
        ids, leaders = ids[order], scores.argmax(axis=1)[order]
        return {
            name: [self.table.entries[entry] for entry in ids[leaders == c][:MOST_TOP_WORDS]]
            for c, name in enumerate(self.classes.names)
        }

    def model(self, solution: Solution, about: dict[str, Any]) -> Model:
        edges = np.cumsum([1, len(self._sizes), self._n_word_axes])
        on_constant, on_feelings, on_vectors, on_more = np.split(solution.weights.dense, edges)
        on_mean = self._mean @ np.vstack([on_vectors, on_more])
        table, neutral_label = self.table, self.classes.neutral_label
        if not self._is_english:
            known = np.maximum(table.known, (table.english < 0) & (self.words.counts > 0))
            table = replace(table, english=np.zeros(len(table)), known=known)
        fields = {
            "base": table,
            "scores": self.words.fold(on_vectors, solution.weights.sparse),
            "lengths": self.words.lengths,
            "mixing": on_feelings * self._sizes[:, np.newaxis],
            "bias": solution.bias + _BIAS_SIZE * on_constant[0] - on_mean,
            "favour": solution.favour,
            "neutral_label": neutral_label,
        }
        head = self._head(fields, on_more)
        names = tuple(name for name in self.classes.names if name != neutral_label)
        learnt = {"labels": self.classes.values, "penalty": solution.penalty}
        about = about | learnt | {"top_words": self._top_words(head)}
        return Model(head, names, {name: [name] for name in names}, about=about)
