"""From texts to a table of emotions."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Array
from emofast._kernels.pool import parallel_map, thread_count, threads
from emofast.emotion.evidence import EVIDENCE, find_evidence
from emofast.emotion.model import NEUTRAL, NORM_NAMES, Emotions, choose_groups
from emofast.emotion.model_file import resolve_model
from emofast.emotion.table import SCORES
from emofast.text.strings import Packed, pack, text_blocks

_FLOAT, _INTEGER = pa.float32(), pa.int32()


def score(
    texts: Iterable[Any],
    *,
    model: Any = None,
    emotions: Emotions | None = None,
    neutral: bool | None = None,
    explain: bool = False,
    n_jobs: int | None = None,
) -> pa.Table:
    """Find the emotion of each text.

    Parameters
    ----------
    texts : iterable of str or missing values
        A list, a NumPy or Arrow array, or a pandas or polars Series. A bare ``str`` is one text.
    model : EmotionClassifier or path, optional
        By default, the built-in model.
    emotions : list or mapping, optional
        The emotions to choose among. A mapping merges and renames them, as in
        ``{"anger": ["anger", "disgust"], "fear": ["fear"]}``. The rest count as neutral.
    neutral : bool, optional
        False gives every text that has something to go on the nearest emotion.
    explain : bool, default=False
        Add the column ``evidence``: the words that led to each label, strongest first.
    n_jobs : int, optional
        The number of threads. It never changes the result.

    Returns
    -------
    pyarrow.Table
        A row per text: ``emotion``, a score per emotion, ``valence``, ``arousal`` and
        ``dominance`` from 1 to 9, and ``matched``, the number of words that the model knew.

    Examples
    --------
    >>> score(["I can't stop smiling", None])["emotion"].to_pylist()
    ['joy', None]
    """
    return Scorer(model, emotions=emotions, neutral=neutral, explain=explain, n_jobs=n_jobs)(texts)


@lru_cache(64)
def _layout(names: tuple[str, ...], explain: bool) -> tuple[pa.Schema, pa.Array]:
    """The schema, and the labels as an array to take from."""
    fields = [("emotion", pa.string()), *((name, _FLOAT) for name in (*names, *NORM_NAMES))]
    fields += [("matched", _INTEGER), *([("evidence", EVIDENCE)] if explain else [])]
    return pa.schema(fields), pack(list(names)).to_arrow().cast(pa.string())


def _validity(present: Array | None) -> pa.Buffer | None:
    if present is None or present.all():
        return None
    return pa.py_buffer(np.packbits(present, bitorder="little"))


class Scorer:
    """A model with the options of `score`, checked once. Call it on texts."""

    def __init__(
        self,
        model: Any = None,
        *,
        emotions: Emotions | None = None,
        neutral: bool | None = None,
        explain: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.model = resolve_model(model)
        self.neutral = self.model.neutral if neutral is None else bool(neutral)
        self.explain = bool(explain)
        self.n_jobs = None if n_jobs is None else thread_count(n_jobs)
        groups = own = self.model.groups
        if emotions is not None:
            chosen = choose_groups(emotions, own).items()
            groups = {
                name: [part for merged in parts for part in own[merged]] for name, parts in chosen
            }
        self.emotions = (*groups, NEUTRAL)
        column = {part: i for i, parts in enumerate(groups.values()) for part in parts}
        classes = (*self.model.categories, NEUTRAL)
        self._column_of = np.array([column.get(name, len(groups)) for name in classes], np.int32)
        self.schema, self._labels = _layout(self.emotions, self.explain)

    def __call__(self, texts: Iterable[Any]) -> pa.Table:
        batches = parallel_map(self._score_block, text_blocks(texts), self.n_jobs)
        return pa.Table.from_batches(batches, self.schema)

    def _score_block(self, block: Callable[[], Packed]) -> pa.RecordBatch:
        model, texts = self.model, block()
        reading = model.table.read(texts, spans=self.explain)
        sums, n = model.table.sum(reading), len(texts.offsets) - 1
        if model.projection:
            with threads(1):  # the blocks already share the threads
                projected = model.projection.scores(reading.words, sums)
            sums[:n, SCORES + len(model.categories)] = model.threshold
            sums[:n, SCORES : SCORES + len(projected)] = projected.T

        columns = np.empty((len(self.emotions) + len(NORM_NAMES), len(sums)), np.float32)
        matched, labels = np.empty((2, len(sums)), np.int32)
        rule = self._column_of, model.projection is None, self.neutral, model.threshold
        kernels.label_texts(sums, *rule, columns, matched, labels)

        labels, present = labels[:n], None if texts.missing is None else ~texts.missing
        if present is not None:  # Arrow may keep bytes under a null
            labels[texts.missing] = columns[-1, :n][texts.missing] = -1
        labelled, normed, given = map(_validity, (labels >= 0, columns[-1, :n] > 0, present))

        def array(kind: pa.DataType, values: Array, validity: pa.Buffer | None) -> pa.Array:
            return pa.Array.from_buffers(kind, n, [validity, pa.py_buffer(values)])

        arrays = [
            self._labels.take(array(_INTEGER, labels, labelled)),
            *(array(_FLOAT, column, labelled) for column in columns[: -len(NORM_NAMES)]),
            *(array(_FLOAT, column, normed) for column in columns[-len(NORM_NAMES) :]),
            array(_INTEGER, matched, given),
        ]
        if self.explain:
            offsets, items = find_evidence(model.table, texts, reading, labels, self._column_of)
            arrays.append(pa.Array.from_buffers(EVIDENCE, n, [given, offsets], children=[items]))
        return pa.RecordBatch.from_arrays(arrays, schema=self.schema)
