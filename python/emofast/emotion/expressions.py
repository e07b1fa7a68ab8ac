"""Scores as an expression of polars or pandas, which their frames evaluate later."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from emofast.emotion.frame_libraries import library_of

ScoreTexts = Callable[[Any], pa.Table]


def score_expression(texts: Any, score: ScoreTexts, split: str | None) -> Any:
    """An expression with one value for each text, so that it can be evaluated in any pieces."""
    cells = partial(_passage_lists if split else _structs, score)
    if library_of(texts) == "pandas":
        return texts.pipe(_as_pandas, cells)
    if library_of(texts) == "polars":
        kind = _as_polars([], cells).dtype
        return texts.map_batches(partial(_as_polars, cells=cells), kind, is_elementwise=True)
    raise TypeError(
        f"Got an expression of {type(texts).__module__.partition('.')[0]}, but only those of "
        "polars and pandas can be scored. Pass the column itself, or use emofast.score_frame."
    )


def _structs(score: ScoreTexts, texts: Any) -> pa.ChunkedArray:
    return score(texts).to_struct_array()


def _passage_lists(score: ScoreTexts, texts: Any) -> pa.ChunkedArray:
    table = score(texts)
    offsets = np.searchsorted(table["row"].to_numpy(), np.arange(len(texts) + 1))
    passages = table.drop_columns("row").to_struct_array().combine_chunks()
    return pa.chunked_array([pa.LargeListArray.from_arrays(offsets, passages)])


def _as_polars(texts: Any, cells: Callable[[Any], pa.ChunkedArray]) -> Any:
    import polars as pl

    return pl.Series(cells(texts))


def _as_pandas(texts: Any, cells: Callable[[Any], pa.ChunkedArray]) -> Any:
    import pandas as pd

    return pd.Series(pd.arrays.ArrowExtensionArray(cells(texts)), texts.index, name=texts.name)
