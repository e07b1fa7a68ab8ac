"""From texts to a table of emotions: reading, then a head, then the decision."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array
from emofast._kernels.pool import Result, parallel_map, thread_count, threads
from emofast.emotion.categories import Emotions
from emofast.emotion.decision import Decision, arrow_array, validity
from emofast.emotion.expressions import score_expression
from emofast.emotion.frame_libraries import is_expression
from emofast.emotion.heads.evidence import EVIDENCE
from emofast.emotion.model import resolve_model
from emofast.errors import InputError
from emofast.text.sentences import find_sentences, trim
from emofast.text.strings import Packed, as_column, text_blocks, without_hidden_bytes

if TYPE_CHECKING:
    import polars as pl

Split = Literal["sentence", "paragraph"]

_PLACE = pa.int64()
_PLACES = [pa.field(name, _PLACE) for name in ("row", "start", "end")]


@overload
def score(
    texts: "pl.Expr",
    *,
    model: Any = None,
    emotions: Emotions | None = None,
    neutral: bool | None = None,
    threshold: float | None = None,
    explain: bool = False,
    split: Split | None = None,
    n_jobs: int | None = None,
) -> "pl.Expr": ...
@overload
def score(
    texts: Iterable[Any],
    *,
    model: Any = None,
    emotions: Emotions | None = None,
    neutral: bool | None = None,
    threshold: float | None = None,
    explain: bool = False,
    split: Split | None = None,
    n_jobs: int | None = None,
) -> pa.Table: ...
def score(
    texts: Any,
    *,
    model: Any = None,
    emotions: Emotions | None = None,
    neutral: bool | None = None,
    threshold: float | None = None,
    explain: bool = False,
    split: Split | None = None,
    n_jobs: int | None = None,
) -> Any:
    """Find the emotion of each text.

    Parameters
    ----------
    texts : iterable of str or missing values, or expression
        A list, a NumPy or Arrow array, or a pandas or polars Series. A bare ``str`` is one text.
        An expression, such as ``polars.col("text")`` or ``pandas.col("text")``, gives another.
    model : {"fast", "accurate", "fine"}, Model, fitted classifier or path, default="fast"
        The word table; an encoder that reads context; or that encoder with 27 emotions.
    emotions : list or mapping, optional
        The emotions to choose among. A mapping merges and renames them, as in
        ``{"anger": ["anger", "disgust"], "fear": ["fear"]}``. The rest count as neutral.
    neutral : bool, optional
        False gives every text that has something to go on the nearest emotion.
    threshold : float, optional
        A text gets its nearest emotion if that has at least this score, and is neutral otherwise,
        as in `emofast.evaluation.threshold_curve`. It replaces the model's own rule.
    explain : bool, default=False
        Add the column ``evidence``: the words that led to each label, strongest first.
    split : {"sentence", "paragraph"}, optional
        Give a row per passage, which starts with ``row``, ``start`` and ``end``: the passage is
        ``texts[row][start:end]``.
    n_jobs : int, optional
        The number of threads. It never changes the result.

    Returns
    -------
    pyarrow.Table or expression
        A row per text: ``emotion``, a score per emotion, ``valence``, ``arousal`` and
        ``dominance`` from 1 to 9, and ``matched``, the number of words that the model knew.
        An expression gives a struct of these for each text. With `split` it gives a list of
        structs, one per passage, without ``row``.

    Examples
    --------
    >>> score(["I can't stop smiling", None])["emotion"].to_pylist()
    ['joy', None]
    >>> score("Dr. Lee rang. I am so relieved!", split="sentence")["end"].to_pylist()
    [13, 31]
    >>> import polars as pl
    >>> posts = pl.LazyFrame({"text": ["So proud of you", "This is terrifying"]})
    >>> posts.select(score(pl.col("text")).struct.field("emotion")).collect()["emotion"].to_list()
    ['joy', 'fear']
    """
    scorer = Scorer(
        model,
        emotions=emotions,
        neutral=neutral,
        threshold=threshold,
        explain=explain,
        split=split,
        n_jobs=n_jobs,
    )
    return score_expression(texts, scorer, split) if is_expression(texts) else scorer(texts)


def _check_threshold(threshold: float, neutral: bool | None, on_probabilities: bool) -> None:
    if neutral is not None and not neutral:
        raise InputError(
            "`threshold=` makes texts neutral, which `neutral=False` rules out. Give one of them."
        )
    if on_probabilities and not 0 <= threshold <= 1:
        raise InputError(f"`threshold=` is {threshold}. Give a probability, from 0 to 1.")
    if not np.isfinite(threshold):
        raise InputError(f"`threshold=` is {threshold}. Give the least score of an emotion.")


class Scorer:
    """A model with the options of `score`, checked once. Call it on texts."""

    def __init__(
        self,
        model: Any = None,
        *,
        emotions: Emotions | None = None,
        neutral: bool | None = None,
        threshold: float | None = None,
        explain: bool = False,
        split: Split | None = None,
        n_jobs: int | None = None,
    ) -> None:
        if split not in (None, "sentence", "paragraph"):
            raise InputError(f'split is {split!r}. Choose "sentence" or "paragraph".')
        self.model = resolve_model(model)
        if threshold is not None:
            _check_threshold(threshold, neutral, self.model.head.gives_probabilities)
        self.neutral = self.model.neutral if neutral is None else bool(neutral)
        self.explain, self.split = bool(explain), split
        self.n_jobs = None if n_jobs is None else thread_count(n_jobs)
        self._decide = Decision(self.model, emotions, self.neutral, threshold)
        self.emotions, self.schema = self._decide.emotions, self._decide.schema
        if explain:
            self.schema = self.schema.append(pa.field("evidence", EVIDENCE))
        if split:
            self.schema = pa.schema([*_PLACES, *self.schema])
            if taken := {field.name for field in _PLACES}.intersection(self.emotions):
                raise InputError(f'With split, "{min(taken)}" cannot be an emotion. Rename it.')

    def __call__(self, texts: Iterable[Any]) -> pa.Table:
        if self.split:
            return self.with_passages(texts)[1]
        return self._table(self._by_block(lambda block: self._columns(block()), texts))

    def with_passages(
        self, texts: Iterable[Any], first_row: int = 0
    ) -> tuple[pa.ChunkedArray, pa.Table]:
        """With `split`: the passages, and their scores, with `row` counted from `first_row`."""
        passages, blocks = [], []
        for found, rows, columns in self._by_block(self._cut, texts):
            passages.append(found)
            blocks.append([arrow_array(_PLACE, first_row + rows), *columns])
            first_row += rows[-1] + 1
        return pa.chunked_array(passages, pa.large_string()), self._table(blocks)

    def _by_block(
        self, work: Callable[[Callable[[], Packed]], Result], texts: Iterable[Any]
    ) -> list[Result]:
        if self.model.head.is_threaded:
            with threads(self.n_jobs):
                return list(map(work, text_blocks(texts)))
        column = as_column(texts)
        n_threads = self.n_jobs or (thread_count() if len(column) > 1 else 1)
        # Few blocks, since the calls between the kernels hold the GIL.
        blocks = text_blocks(column, fewest=2 * n_threads if n_threads > 1 else 1)
        return parallel_map(work, blocks, n_threads)

    def _table(self, blocks: list[list[pa.Array]]) -> pa.Table:
        batches = [pa.RecordBatch.from_arrays(columns, schema=self.schema) for columns in blocks]
        return pa.Table.from_batches(batches, self.schema)

    def _columns(self, texts: Packed) -> list[pa.Array]:
        head = self.model.head
        reading = head.read(texts, spans=self.explain)
        columns, verdicts = self._decide(head.score(reading), texts.missing)
        if self.explain:
            offsets, items = head.evidence(reading, verdicts)
            buffers = [None if texts.missing is None else validity(~texts.missing), offsets]
            columns.append(
                pa.Array.from_buffers(EVIDENCE, len(verdicts.labels), buffers, children=[items])
            )
        return columns

    def _cut(self, block: Callable[[], Packed]) -> tuple[pa.Array, Array, list[pa.Array]]:
        """A block's passages, the position of each one's text in it, and the other columns."""
        texts = without_hidden_bytes(block())
        found = find_sentences(texts, paragraphs=self.split == "paragraph")
        rows = np.arange(len(found.ends)).repeat(np.diff(found.ends, prepend=0))
        passages, places = trim(found)
        present = None
        if texts.missing is not None:
            passages = passages._replace(missing=texts.missing[rows])
            present = validity(~texts.missing[rows])
        columns = [
            *(arrow_array(_PLACE, place, present) for place in places),
            *self._columns(passages),
        ]
        return passages.to_arrow(present), rows, columns
