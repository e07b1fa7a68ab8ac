"""What every head is, and the rows in which it hands its scores to the kernels."""

from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array, Floats, Ids, Offsets
from emofast._kernels.layout import round_up
from emofast.text.strings import Packed

# An entry, a sentence and a text each have such a row; cpp/rows.hpp has the same columns.
NORMS = slice(0, 3)  # valence, arousal and dominance, less 5 and times their weight
NORM_WEIGHT = 3  # the sum of those weights
ENGLISH = 4  # the evidence that it is English
KNOWN = 5  # how many known words it has
LENGTH = 6  # its words that have scores, each by its length
SCORES = 7  # from here on, one per class, with neutral last

LEAST_ENGLISH = -1  # below this, the kernel `label_texts` takes a text for foreign
# What even the plainest sentence weighs, so that the bar for an emotion rises with a text's length.
LEAST_WEIGHT = 0.0015
POOLING_POWER = 6  # of a sentence's feeling, as in the kernel `pool_sentences`
_LINE = 16  # the floats of a cache line


class SentenceScores(NamedTuple):
    """A head's result for a block of texts.

    Attributes
    ----------
    rows : ndarray, a row per sentence
    probabilities : ndarray, a row per sentence
        The rows that say how much feeling each has: `rows`, if those hold probabilities.
    turns : ndarray, one per sentence
        How much weight it leaves to the sentence before it.
    ends : ndarray, one per text
        Where its sentences end.
    salience : ndarray, one per column
        A sentence's feeling is its probabilities times these.
    """

    rows: Floats
    probabilities: Floats
    turns: Floats
    ends: Offsets
    salience: Floats


class Verdicts(NamedTuple):
    """What a head is asked to give evidence for.

    Attributes
    ----------
    labels : ndarray, one per text
        The column that won, or -1.
    column_of : ndarray, one per class
    shares : ndarray, one per sentence
        Its weight beside the heaviest of its text.
    """

    labels: Ids
    column_of: Ids
    shares: Floats


class Head(Protocol):
    """Reads a block of texts in its own way, and scores each sentence."""

    @property
    def gives_probabilities(self) -> bool: ...

    @property
    def is_threaded(self) -> bool:
        """Whether it is so slow that it shares one block among the threads."""

    @property
    def n_classes(self) -> int: ...

    @property
    def neutral_label(self) -> str | None:
        """How it spells its last class; None if it has no neutral, and leaves that column empty."""

    def read(self, texts: Packed, spans: bool = False) -> Any: ...

    def score(self, reading: Any) -> SentenceScores: ...

    def evidence(self, reading: Any, verdicts: Verdicts) -> tuple[pa.Buffer, pa.Array]: ...


def row_width(n_classes: int) -> int:
    return round_up(SCORES + n_classes, _LINE)


def empty_rows(n: int, width: int) -> Floats:
    """Room for n rows, and rows of zeros up to a whole vector of them."""
    rows = np.empty((round_up(n, _LINE), width), np.float32)
    rows[n:] = 0
    return rows


def class_scores(rows: Floats, n_classes: int) -> Floats:
    return rows[:, SCORES : SCORES + n_classes]


def row_of_scores(per_class: Array) -> Floats:
    """A row that has a number in each class's column, and zeros elsewhere."""
    row = np.zeros(row_width(len(per_class)), np.float32)
    row[SCORES : SCORES + len(per_class)] = per_class
    return row


def ordered_product(left: Array, right: Array) -> Array:
    """``left @ right`` without BLAS, whose order of additions depends on the number of texts."""
    width = right.shape[1]
    # Only beside a second column does einsum add the terms in order, and not in vector lanes.
    wide = np.ascontiguousarray(right) if width > 1 else right.repeat(2, axis=1)
    return np.asarray(np.einsum("ik,kj->ij", left, wide)[:, :width])


def mean_norms(rows: Floats) -> Array:
    """Valence, arousal and dominance, less 5; zero where no word has norms."""
    means: Array = rows[:, NORMS] / np.maximum(rows[:, NORM_WEIGHT, np.newaxis], 1e-30)
    return means


def has_scores(rows: Floats) -> Array:
    """Whether each is English, and has a word that is more than a name."""
    found: Array = (
        (rows[:, KNOWN] > 0) & (rows[:, ENGLISH] >= LEAST_ENGLISH) & (rows[:, LENGTH] > 0)
    )
    return found
