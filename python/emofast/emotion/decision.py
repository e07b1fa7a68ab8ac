"""The third stage of scoring: from the scores of a text's sentences to its row of the result."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Ids
from emofast.emotion.categories import NEUTRAL, NORM_NAMES, Emotions, choose_groups
from emofast.emotion.heads.pooling import pool
from emofast.emotion.heads.rows import SentenceScores, Verdicts
from emofast.emotion.model import Model
from emofast.text.strings import pack

_FLOAT = pa.float32()
_INTEGER = pa.int32()
_FEW_TEXTS = 32  # up to here, joining their labels is quicker than a call of `pyarrow.compute`
_LARGEST_SCORE = 1e38  # within the range of float32


class _ResultColumns:
    """The schema of the scores for some labels, and those labels as Arrow strings."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        floats = [(name, _FLOAT) for name in (*labels, *NORM_NAMES)]
        self.schema = pa.schema([("emotion", pa.string()), *floats, ("matched", _INTEGER)])
        self._names = pack(list(labels)).to_arrow().cast(pa.string())
        self._each = [self._names[i : i + 1] for i in range(len(labels))]
        self._each.append(pa.nulls(1, pa.string()))

    def spell(self, labels: Ids, present: pa.Buffer | None) -> pa.Array:
        """The names of some numbered labels, with null for -1."""
        if 0 < len(labels) <= _FEW_TEXTS:
            return pa.concat_arrays([self._each[label] for label in labels.tolist()])
        return self._names.take(arrow_array(_INTEGER, labels, present))


_columns_for = lru_cache(_ResultColumns)


def validity(present: Array) -> pa.Buffer | None:
    """Arrow's bitmap of which values are there, or None if all are."""
    if np.count_nonzero(present) == len(present):
        return None
    return pa.py_buffer(np.packbits(present, bitorder="little"))


def arrow_array(kind: pa.DataType, values: Array, present: pa.Buffer | None = None) -> pa.Array:
    """Without a copy, and without `pyarrow.array`, which imports pandas."""
    return pa.Array.from_buffers(kind, len(values), [present, pa.py_buffer(values)])


def _rounded_up(threshold: float) -> float:
    """To the kernel's float32, so that no score which is under it in float64 reaches it."""
    nearest = np.float32(np.clip(threshold, -_LARGEST_SCORE, _LARGEST_SCORE))
    return float(nearest if float(nearest) >= threshold else np.nextafter(nearest, np.inf))


class Decision:
    """Pools sentences, merges emotions, turns foreign texts away and picks each label."""

    def __init__(
        self, model: Model, emotions: Emotions | None, neutral: bool, threshold: float | None = None
    ) -> None:
        groups = own = model.groups
        if emotions is not None:
            chosen = choose_groups(emotions, own).items()
            groups = {
                name: [part for merged in parts for part in own[merged]] for name, parts in chosen
            }
        column = {part: i for i, parts in enumerate(groups.values()) for part in parts}
        classes = (*model.categories, NEUTRAL)
        self._column_of = np.array([column.get(name, len(groups)) for name in classes], np.int32)
        self._n_emotions, self._is_additive = len(groups), model.head.gives_probabilities
        # Whether an emotion must beat neutral's score, and the least score that it needs.
        self._rule = neutral, model.threshold if neutral else -np.inf
        if threshold is not None:
            self._rule = False, _rounded_up(threshold)

        own_neutral = model.head.neutral_label
        has_neutral = own_neutral or threshold is not None or len(column) < len(model.categories)
        self.emotions = (*groups, own_neutral or NEUTRAL) if has_neutral else tuple(groups)
        self._columns = _columns_for(self.emotions)
        self.schema = self._columns.schema

    def __call__(
        self, scores: SentenceScores, missing: Array | None
    ) -> tuple[list[pa.Array], Verdicts]:
        """The columns of `schema`, and what a head needs to give evidence for them."""
        (rows, shares), n = pool(scores), len(scores.ends)
        columns = np.empty((self._n_emotions + 1 + len(NORM_NAMES), len(rows)), np.float32)
        matched, labels = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
        rule = self._column_of, self._is_additive, *self._rule
        kernels.label_texts(rows, *rule, columns, matched, labels)

        columns, labels, given = columns[:, :n], labels[:n], None
        if missing is not None:  # Arrow may keep bytes under a null
            labels[missing] = columns[-1][missing] = -1
            given = validity(~missing)
        labelled, normed = validity(labels >= 0), validity(columns[-1] > 0)
        arrays = [self._columns.spell(labels, labelled)]
        arrays += [arrow_array(_FLOAT, columns[c], labelled) for c in range(len(self.emotions))]
        arrays += [arrow_array(_FLOAT, columns[c], normed) for c in range(-len(NORM_NAMES), 0)]
        arrays.append(arrow_array(_INTEGER, matched[:n], given))
        return arrays, Verdicts(labels, self._column_of, shares)
