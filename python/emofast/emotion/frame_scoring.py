"""Scoring data frames, whole or a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from emofast._kernels.arrays import Array
from emofast.emotion.frame_libraries import library_of
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.tables.columns import find_column
from emofast.text.strings import as_column

DEFAULT_PREFIX = "emofast_"


def score_frame(frame: Any, text: str = "text", prefix: str | None = None, **options: Any) -> Any:
    """Add the columns of `emofast.score` to a data frame.

    Parameters
    ----------
    frame : pandas, polars or Dask frame, pyarrow.Table or pyarrow.RecordBatch
        It is not changed, and its columns are not copied. It may be wrapped by narwhals.
    text : str, default="text"
        The column of texts, in any case.
    prefix : str, optional
        Goes before the new names. By default there is none, or ``emofast_`` if a name is taken.
    **options
        As in `emofast.score`. With ``split``, the text cell holds the passage, and the other cells
        and the index repeat.

    Returns
    -------
    frame
        Of the kind that was given. A lazy frame stays lazy.

    Examples
    --------
    >>> import pyarrow as pa
    >>> score_frame(pa.table({"text": ["What a lovely day!"]}))["emotion"].to_pylist()
    ['joy']
    """
    return _add_scores(frame, Scorer(**options), text, prefix)


def score_batches(
    batches: Iterable[Any], text: str = "text", prefix: str | None = None, **options: Any
) -> Iterator[Any]:
    """Score batches one at a time, as they are asked for. The model is loaded once.

    Parameters
    ----------
    batches : iterable
        Of frames, such as a ``pyarrow.RecordBatchReader``, or of collections of texts.
    text, prefix, **options
        As in `score_frame`. With ``split``, ``row`` runs on from batch to batch.

    Returns
    -------
    iterator
        For a frame, what `score_frame` gives; for texts, what `emofast.score` gives.

    Examples
    --------
    >>> for scores in score_batches([["What a lovely day!"], ["I miss her so much"]]):
    ...     print(scores["emotion"][0])
    joy
    sadness
    """
    if isinstance(batches, str):
        raise TypeError("score_batches takes an iterable of batches. For a text, use score.")
    if _column_labels(batches) is not None:
        raise TypeError("score_batches takes an iterable of frames. For one, use score_frame.")
    return _scored_batches(batches, Scorer(**options), text, prefix)


def _scored_batches(
    batches: Iterable[Any], scorer: Scorer, text: str, prefix: str | None
) -> Iterator[Any]:
    first_row = 0
    for batch in batches:
        if scorer.split and (hasattr(batch, "collect") or library_of(batch) == "dask"):
            raise TypeError("With split, score_batches takes no lazy frames. Use score_frame.")
        if _column_labels(batch) is not None:
            yield _add_scores(batch, scorer, text, prefix, first_row)
        else:
            batch = as_column(batch)
            yield scorer.with_passages(batch, first_row)[1] if scorer.split else scorer(batch)
        first_row += len(batch) if scorer.split else 0


def added_names(names: Sequence[str], taken: Iterable[str], prefix: str | None) -> list[str]:
    """What to call the score columns beside those that a table already has."""
    used = {name.strip().casefold() for name in taken}
    if prefix is None:
        prefix = "" if used.isdisjoint(name.casefold() for name in names) else DEFAULT_PREFIX
    added = [prefix + name for name in names]
    for name in added:
        if name.casefold() in used:
            raise InputError(f'The input already has a column "{name}". Give another prefix.')
    return added


def _column_labels(frame: Any) -> list[Any] | None:
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(frame.schema.names)
    if library_of(frame) in ("polars", "narwhals"):
        return list(frame.collect_schema()) if hasattr(frame, "collect_schema") else None
    return list(frame.columns) if library_of(frame) and getattr(frame, "ndim", 0) == 2 else None


def _add_scores(
    frame: Any, scorer: Scorer, text: str, prefix: str | None, first_row: int = 0
) -> Any:
    if library_of(frame) == "narwhals":
        import narwhals as nw

        return nw.from_native(_add_scores(frame.to_native(), scorer, text, prefix, first_row))
    if (labels := _column_labels(frame)) is None:
        raise TypeError(
            f"score_frame takes a pandas, polars, Dask or Arrow frame, got {type(frame).__name__}. "
            "For texts alone, use emofast.score."
        )
    names = [str(label) for label in labels]
    found = find_column(names, str(text), source="The frame", parameter="text")
    column = labels[names.index(found)]
    added = added_names(scorer.schema.names, names, prefix)

    if library_of(frame) == "dask":
        return _join_dask(frame, scorer, column, added)
    if library_of(frame) == "polars" and hasattr(frame, "collect"):
        join = partial(_join_polars, scorer=scorer, column=column, added=added)
        pushdowns = dict.fromkeys(["predicate_pushdown", "projection_pushdown"], False)
        schema = join(frame.clear().collect()).schema
        whole = bool(scorer.split)  # a part would not know the number of its first row
        return frame.map_batches(
            join, schema=schema, streamable=not whole, slice_pushdown=not whole, **pushdowns
        )
    joins = {"pandas": _join_pandas, "polars": _join_polars, "": _join_arrow}
    return joins[library_of(frame)](frame, scorer, column, added, first_row)


def _origins(scores: pa.Table, first_row: int) -> Array:
    """The position in its frame of each passage's text."""
    return np.asarray(scores["row"].to_numpy() - first_row)


def _repeated(column: Any, rows: Any) -> Any:
    """Arrow cannot take from views or runs."""
    if pa.types.is_run_end_encoded(column.type):
        from pyarrow.compute import run_end_decode

        return _repeated(run_end_decode(column), rows)
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    if column.type in plain:
        return column.cast(plain[column.type]).take(rows).cast(column.type)
    return column.take(rows)


def _join_arrow(
    frame: Any, scorer: Scorer, column: str, added: list[str], first_row: int = 0
) -> Any:
    def fitting(array: pa.ChunkedArray) -> Any:
        return array if isinstance(frame, pa.Table) else array.combine_chunks()

    if not scorer.split:
        scores = scorer(frame[column])
    else:
        passages, scores = scorer.with_passages(frame[column], first_row)
        rows, kind = _origins(scores, first_row), frame[column].type
        texts = fitting(passages).cast(kind if kind == pa.string() else pa.large_string())
        columns = [
            texts if name == column else _repeated(frame[place], rows)
            for place, name in enumerate(frame.schema.names)
        ]
        frame = type(frame).from_arrays(columns, frame.schema.names, metadata=frame.schema.metadata)
    for name, values in zip(added, scores.columns, strict=True):
        frame = frame.append_column(name, fitting(values))
    return frame


def _pandas_passages(texts: Any, passages: pa.ChunkedArray, rows: Array) -> Any:
    """The passages as a Series of the same kind of strings as `texts`."""
    import pandas as pd

    kind = texts.dtype if isinstance(texts.dtype, pd.StringDtype) else object
    if getattr(kind, "storage", "python") != "python":
        return pd.Series(passages, dtype=kind)
    try:
        cells = passages.to_numpy()
    except (UnicodeError, pa.ArrowException):  # half of a surrogate pair, which Python can hold
        raw = passages.cast(pa.large_binary()).to_pylist()
        cells = np.array([(cell or b"").decode(errors="surrogatepass") for cell in raw], object)
    missing = passages.is_null().to_numpy()
    cells[missing] = texts.to_numpy(object)[rows[missing]]
    return pd.Series(cells, dtype=kind)


def _join_pandas(
    frame: Any, scorer: Scorer, column: Any, added: list[str], first_row: int = 0
) -> Any:
    import pandas as pd

    if not scorer.split:
        scores, joined = scorer(frame[column]), frame.copy(deep=False)
    else:
        passages, scores = scorer.with_passages(frame[column], first_row)
        rows = _origins(scores, first_row)
        joined = frame.drop(columns=column).take(rows)
        texts = _pandas_passages(frame[column], passages, rows).set_axis(joined.index)
        joined.insert(frame.columns.get_loc(column), column, texts)
    # Nullable integers, or one missing text would turn the counts into floats.
    integers = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}
    for name, (_, values) in zip(
        added, scores.to_pandas(types_mapper=integers.get).items(), strict=True
    ):
        joined[name] = values.array
    return joined


def _join_polars(
    frame: Any, scorer: Scorer, column: str, added: list[str], first_row: int = 0
) -> Any:
    if not scorer.split:
        scores = scorer(frame[column])
    else:
        passages, scores = scorer.with_passages(frame[column], first_row)
        frame = frame[_origins(scores, first_row)]
        frame = frame.with_columns(type(frame)(pa.table({column: passages})))
    return frame.hstack(type(frame)(scores.rename_columns(added)))


def _join_dask(frame: Any, scorer: Scorer, column: Any, added: list[str]) -> Any:
    from dask.dataframe import from_delayed
    from dask.delayed import delayed

    # As a task of its own, the model travels to each worker once.
    shared = delayed(scorer, traverse=False)
    meta = _join_pandas(frame._meta, scorer, column, added)
    if not scorer.split:
        return frame.map_partitions(_join_pandas, shared, column, added, meta=meta)
    # Once optimised, the partitions are fixed, so each can count the rows of those before it.
    frame, first_row, scored = frame.optimize(), 0, []
    for part in frame.to_delayed():
        scored.append(delayed(_join_pandas)(part, shared, column, added, first_row))
        first_row += delayed(len)(part)
    divisions = frame.divisions if frame.known_divisions else None
    return from_delayed(scored, meta, divisions, verify_meta=False)
