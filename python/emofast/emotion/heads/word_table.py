"""The word table: a sentence's scores come from those of its words, phrases and emoji."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Floats, Ids
from emofast._kernels.layout import TILE_ROWS, aligned_zeros, round_up
from emofast.emotion.categories import NEUTRAL, NORM_NAMES, salience_of
from emofast.emotion.heads.evidence import find_evidence
from emofast.emotion.heads.rows import (
    ENGLISH,
    KNOWN,
    LENGTH,
    NORM_WEIGHT,
    NORMS,
    SCORES,
    SentenceScores,
    Verdicts,
    class_scores,
    empty_rows,
    row_of_scores,
    row_width,
)
from emofast.emotion.model_file import ModelPart, StoredFloats, StoredHalves
from emofast.emotion.reading.reader import UNKNOWN_WORD, EntryReader, Reading
from emofast.text.strings import Packed

_COLUMNS = {
    "norms": NORMS,
    "norm_weights": NORM_WEIGHT,
    "english": ENGLISH,
    "known": KNOWN,
    "lengths": LENGTH,
}
_PER_ENTRY = ("scores", *_COLUMNS)
DENIED_NORMS = np.diag([-0.4, 0, -0.4])  # "not happy" is mildly unpleasant, and not aroused
_TYPICAL_ENTRIES = 100  # enough of a class's strongest that no one word's quirks show in their mean
_MOST_LEAD = 100  # far above any trained value, so only a damaged file has more


def _shapes(n_entries: int, n_classes: int, n_denied: int) -> dict[str, tuple[int, ...]]:
    """The shape of each of a table's arrays."""
    return dict.fromkeys(_PER_ENTRY, (n_entries,)) | {
        "scores": (n_entries, n_classes),
        "norms": (n_entries, len(NORM_NAMES)),
        "denial": (1 + n_classes, n_classes),
        "denied_scores": (n_denied, n_classes),
        "salience": (n_classes,),
    }


@dataclass(frozen=True, eq=False)
class WordTable(ModelPart):
    """Numbers for each of a reader's entries. They are kept in float16, as they are saved.

    A class's score for a sentence is the sum of its entries' weighted scores, over `base_length`
    plus their lengths. An emotion also gets `peak_weight` times the highest of them, which no
    number of plain words can dilute. Neutral gets `neutral_lead` over the squared length, since
    one faint word alone is no feeling. Before the softmax, each class's gap below the best is
    divided by ``1 + caution * gap``, so that no word makes a label certain.

    Attributes
    ----------
    scores : ndarray, a column per class
    norms : ndarray, three columns
        Valence, arousal and dominance, less 5 and times `norm_weights`.
    english : ndarray
        How strongly the entry is evidence of English.
    known : ndarray
        How many words it adds to `matched`.
    lengths : ndarray
        0 for an entry that must not move a score, such as a name.
    denial : ndarray of shape (1 + n_classes, n_classes)
        A denied entry's scores are its length and its scores, times this.
    denied_scores : ndarray, a column per class
        What is added to that, for the first so many entries.
    salience : ndarray, one per class
        How much the class counts when sentences are pooled.
    """

    reader: EntryReader
    scores: StoredHalves
    norms: StoredHalves
    norm_weights: StoredHalves
    english: StoredHalves
    known: StoredHalves
    lengths: StoredHalves
    denial: StoredFloats
    denied_scores: StoredHalves
    salience: StoredFloats
    base_length: float = 1.0
    peak_weight: float = 0.0
    neutral_lead: float = 0.0
    caution: float = 0.0

    gives_probabilities = True
    is_threaded = False
    neutral_label = NEUTRAL

    @classmethod
    def blank(cls, reader: EntryReader, categories: Sequence[str]) -> "WordTable":
        shapes = _shapes(len(reader), len(categories) + 1, n_denied=0)
        arrays: dict[str, Any] = {name: np.zeros(shapes[name], np.float32) for name in shapes}
        arrays["salience"][:] = salience_of(categories)
        return cls(reader, **arrays)

    def __len__(self) -> int:
        return len(self.reader)

    @property
    def n_classes(self) -> int:
        return int(self.scores.shape[1])

    @property
    def entries(self) -> list[str]:
        return self.reader.entries

    def is_sound(self) -> bool:
        shapes = _shapes(len(self), self.n_classes, len(self.denied_scores))
        return bool(
            all(getattr(self, name).shape == shape for name, shape in shapes.items())
            and len(self.denied_scores) <= len(self)
            and 0 <= self.base_length <= 1
            and 0 <= self.peak_weight <= 1
            and 0 <= self.neutral_lead <= _MOST_LEAD
            and 0 <= self.caution <= 1
            and 0 <= self.salience.min() <= self.salience.max() <= 1
        )

    @cached_property
    def _salience_row(self) -> Floats:
        return row_of_scores(self.salience)

    @cached_property
    def _peak_row(self) -> Floats:
        return row_of_scores(np.append(np.full(self.n_classes - 1, self.peak_weight), 0))

    @cached_property
    def rows(self) -> Floats:
        """As the kernels read them: a row per entry, and then the same again, denied."""
        n, k, width = len(self), self.n_classes, row_width(self.n_classes)
        plain, denied = both = aligned_zeros((2, round_up(n, TILE_ROWS), width), np.float32)
        for name, column in _COLUMNS.items():
            plain[:n, column] = getattr(self, name)
        class_scores(plain, k)[:n] = self.scores
        class_scores(denied, k)[: len(self.denied_scores)] = self.denied_scores
        turn = np.eye(width, dtype=np.float32)
        turn[NORMS, NORMS] = DENIED_NORMS
        turn[LENGTH : SCORES + k, SCORES : SCORES + k] = self.denial
        kernels.combine(both[:1], turn, True, denied, 0, len(plain))
        return both.reshape(-1, width)

    def read(self, texts: Packed, spans: bool = False) -> Reading:
        return self.reader.read(texts, spans)

    def sum(self, reading: Reading) -> Floats:
        """Each sentence's row, with its scores before the softmax."""
        ids, ends, _ = reading.words
        sums = empty_rows(len(ends), self.rows.shape[1])
        kernels.sum_words(
            ids, reading.weights, ends, self.rows, self.base_length, self._peak_row, sums
        )
        return sums

    def score(self, reading: Reading) -> SentenceScores:
        rows = self.sum(reading)
        kernels.soften_sums(rows, self.n_classes, self.neutral_lead, self.caution)
        return SentenceScores(rows, rows, reading.turns, reading.sentences.ends, self._salience_row)

    def evidence(self, reading: Reading, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]:
        return find_evidence(self.rows, reading, verdicts)

    @cached_property
    def word_length(self) -> float:
        """What an ordinary word adds to a sentence's length."""
        return float(np.median(self.lengths[self.lengths > 0]))

    def strongest(self, class_index: int, among: Array, n: int) -> Array:
        """The n of these entries in which the class leads all others the most."""
        scores = self.scores[among].astype(np.float32)
        lead = scores[:, class_index] - np.delete(scores, class_index, axis=1).max(axis=1)
        order = np.argsort(-lead, kind="stable")[:n]
        best: Array = among[order[lead[order] >= min(lead.max(), lead.max() / 2)]]
        return best

    def typical(self, class_index: int) -> dict[str, Array]:
        """The mean scores, norms and norm weights of a class's strongest rated entries."""
        best = self.strongest(class_index, np.flatnonzero(self.norm_weights > 0), _TYPICAL_ENTRIES)
        names = "scores", "norms", "norm_weights"
        return {name: getattr(self, name)[best].mean(0, np.float32) for name in names}

    def updated(self, ids: Array, **values: Array | float) -> "WordTable":
        """With these entries' rows of the named arrays set."""
        arrays = {name: getattr(self, name).astype(np.float32) for name in values}
        for name, value in values.items():
            arrays[name][ids] = value
        return replace(self, **arrays)

    def redefined(self, ids: Array, **values: Array | float) -> "WordTable":
        """As `updated`, and without what was learnt of those entries when they are denied."""
        denied = self.denied_scores.copy()
        denied[ids[ids < len(denied)]] = 0
        return replace(self.updated(ids, **values), denied_scores=denied)

    def as_known_words(self, ids: Array) -> "WordTable":
        """With these entries as ordinary English words, which is what a user's own words are."""
        english, known = np.maximum(self.english[ids], 1), np.maximum(self.known[ids], 1)
        return self.updated(ids, english=english, known=known, lengths=self.word_length)

    def with_entries(self, spellings: Sequence[str]) -> tuple["WordTable", Ids]:
        """As the reader's method. A new word starts as unknown, a phrase as its words' sum."""
        reader, ids = self.reader.with_entries(spellings)
        rows = np.append(np.arange(len(self)), np.full(len(reader) - len(self), UNKNOWN_WORD))
        arrays = {name: getattr(self, name)[rows] for name in _PER_ENTRY}
        for first, second, phrase in reader.steps[len(self.reader.steps) :].tolist():
            for array in arrays.values():
                array[phrase] = array[first] + array[second]
        return replace(self, reader=reader, **arrays), ids

    def with_patterns(self, patterns: Sequence[str]) -> tuple["WordTable", list[Array]]:
        """As `with_entries`, with every id that each stands for: ``happ*`` is a prefix."""
        table, ids = self.with_entries(patterns)
        return table, table.reader.matching(patterns, ids)
