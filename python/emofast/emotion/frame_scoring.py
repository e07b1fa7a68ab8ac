"""Scoring data frames, whole or a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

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
        It is not changed, and its columns are not copied.
    text : str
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
    if _column_labels(frame) is None:
        raise TypeError(
            f"score_frame takes a pandas, polars, Dask or Arrow frame, got {type(frame).__name__}. "
            "For texts alone, use emofast.score."
        )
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
    """
    if _column_labels(batches) is not None:
        raise TypeError("score_batches takes an iterable of frames. For one, use score_frame.")
    return _scored_batches(batches, Scorer(**options), text, prefix)


def _scored_batches(
    batches: Iterable[Any], scorer: Scorer, text: str, prefix: str | None
) -> Iterator[Any]:
    first_row = 0
    for batch in batches:
        if scorer.split and (hasattr(batch, "collect") or _library(batch) == "dask"):
            raise TypeError("With split, score_batches takes no lazy frames. Use score_frame.")
        if _column_labels(batch) is not None:
            yield _add_scores(batch, scorer, text, prefix, first_row)
        else:
            yield _scores(batch := as_column(batch), scorer, first_row).table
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


def _library(frame: Any) -> str:
    """The package of a frame's class or of the one it derives from, found without importing any."""
    packages = [kind.__module__.partition(".")[0] for kind in type(frame).__mro__]
    return next((name for name in packages if name in ("pandas", "polars", "dask")), "")


def _column_labels(frame: Any) -> list[Any] | None:
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(frame.schema.names)
    if _library(frame) == "polars":
        return list(frame.collect_schema()) if hasattr(frame, "collect_schema") else None
    return list(frame.columns) if _library(frame) and frame.ndim == 2 else None


class _Scored(NamedTuple):
    table: pa.Table
    rows: pa.ChunkedArray | None = None  # with `split`, the frame's row for each of the table's
    passages: pa.ChunkedArray | None = None


def _scores(texts: Any, scorer: Scorer, first_row: int) -> _Scored:
    if not scorer.split:
        return _Scored(scorer(texts))
    passages, table = scorer.with_passages(texts)
    numbers = pa.array(table["row"].to_numpy() + first_row)
    return _Scored(table.set_column(0, "row", numbers), table["row"], passages)


def _add_scores(
    frame: Any, scorer: Scorer, text: str, prefix: str | None, first_row: int = 0
) -> Any:
    labels = _column_labels(frame) or []
    names = [str(label) for label in labels]
    column = labels[
        names.index(find_column(names, str(text), source="The frame", parameter="text"))
    ]
    added = added_names(scorer.schema.names, names, prefix)

    if _library(frame) == "dask":
        return _join_dask(frame, scorer, column, added)
    if _library(frame) == "polars" and hasattr(frame, "collect"):
        join = partial(_join_polars, scorer=scorer, column=column, added=added)
        pushdowns = dict.fromkeys(["predicate_pushdown", "projection_pushdown"], False)
        schema = join(frame.clear().collect()).schema
        whole = bool(scorer.split)  # a part would not know the number of its first row
        return frame.map_batches(
            join, schema=schema, streamable=not whole, slice_pushdown=not whole, **pushdowns
        )
    joins = {"pandas": _join_pandas, "polars": _join_polars, "": _join_arrow}
    return joins[_library(frame)](frame, scorer, column, added, first_row)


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

    scores, rows, passages = _scores(frame[column], scorer, first_row)
    if rows is not None:
        kind = frame[column].type
        texts = fitting(passages).cast(kind if kind == pa.string() else pa.large_string())
        columns = [
            texts if name == column else _repeated(frame[place], fitting(rows))
            for place, name in enumerate(frame.schema.names)
        ]
        frame = type(frame).from_arrays(columns, frame.schema.names, metadata=frame.schema.metadata)
    for name, values in zip(added, scores.columns, strict=True):
        frame = frame.append_column(name, fitting(values))
    return frame


def _cut_out(texts: Iterable[Any], scores: pa.Table) -> list[Any]:
    places = zip(texts, scores["start"].to_pylist(), scores["end"].to_pylist(), strict=True)
    return [text if start is None else text[start:end] for text, start, end in places]


def _join_pandas(
    frame: Any, scorer: Scorer, column: Any, added: list[str], first_row: int = 0
) -> Any:
    import pandas as pd

    scores, rows, passages = _scores(frame[column], scorer, first_row)
    if rows is None or passages is None:
        joined = frame.copy(deep=False)
    else:
        joined = frame.drop(columns=column).take(rows.to_numpy())
        kind = frame[column].dtype if isinstance(frame[column].dtype, pd.StringDtype) else object
        if getattr(kind, "storage", "python") == "python":  # may hold half of a surrogate pair
            passages = _cut_out(frame[column].to_numpy(object)[rows.to_numpy()], scores)
        texts = pd.Series(passages, dtype=kind).set_axis(joined.index)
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
    scores, rows, passages = _scores(frame[column], scorer, first_row)
    if rows is not None:
        frame = frame[rows.to_numpy()].with_columns(type(frame)(pa.table({column: passages})))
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
