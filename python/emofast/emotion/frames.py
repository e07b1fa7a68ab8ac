"""Scoring data frames, whole or a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.tables.columns import find_column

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
        As in `emofast.score`.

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
        As in `score_frame`.

    Returns
    -------
    iterator
        For a frame, what `score_frame` gives; for texts, what `emofast.score` gives.
    """
    if _column_labels(batches) is not None:
        raise TypeError("score_batches takes an iterable of frames. For one, use score_frame.")
    scorer = Scorer(**options)
    return (
        scorer(batch) if _column_labels(batch) is None else _add_scores(batch, scorer, text, prefix)
        for batch in batches
    )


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


def _add_scores(frame: Any, scorer: Scorer, text: str, prefix: str | None) -> Any:
    labels = _column_labels(frame) or []
    names = [str(label) for label in labels]
    column = labels[names.index(find_column(names, str(text), source="The frame", flag="text="))]
    added = added_names(scorer.schema.names, names, prefix)

    if _library(frame) == "dask":
        from dask.delayed import delayed

        # As a task of its own, the model travels to each worker once.
        shared = delayed(scorer, traverse=False)
        meta = _join_pandas(frame._meta, scorer, column, added)
        return frame.map_partitions(_join_pandas, shared, column, added, meta=meta)
    if _library(frame) == "pandas":
        return _join_pandas(frame, scorer, column, added)
    if _library(frame) == "polars":
        join = partial(_join_polars, scorer=scorer, column=column, added=added)
        if not hasattr(frame, "collect"):
            return join(frame)
        pushdowns = dict.fromkeys(["predicate_pushdown", "projection_pushdown"], False)
        schema = join(frame.clear().collect()).schema
        return frame.map_batches(join, schema=schema, streamable=True, **pushdowns)
    for name, scores in zip(added, scorer(frame[column]).columns, strict=True):
        whole = scores if isinstance(frame, pa.Table) else scores.combine_chunks()
        frame = frame.append_column(name, whole)
    return frame


def _join_pandas(frame: Any, scorer: Scorer, column: Any, added: list[str]) -> Any:
    import pandas as pd

    # A nullable integer, or one missing text would turn the counts into floats.
    scores = scorer(frame[column]).to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
    joined = frame.copy(deep=False)
    for name, (_, values) in zip(added, scores.items(), strict=True):
        joined[name] = values.array
    return joined


def _join_polars(frame: Any, scorer: Scorer, column: str, added: list[str]) -> Any:
    return frame.hstack(type(frame)(scorer(frame[column]).rename_columns(added)))
