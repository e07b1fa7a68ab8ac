"""The shares of the emotions in a scored data frame, by group and period."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import narwhals as nw
import polars as pl
import pyarrow as pa

from emofast.emotion.frame_libraries import library_of
from emofast.findings.breakdown import Breakdown, Question, RowCounter
from emofast.findings.groups import read_values
from emofast.findings.score_columns import ScoreColumns
from emofast.tables.columns import to_arrow

SOURCE = "The frame"


def summarize(
    scored: Any,
    by: str | Iterable[str] | None = None,
    time: str | None = None,
    every: str | None = None,
    *,
    date_order: str | None = None,
    time_zone: str | None = None,
    prefix: str | None = None,
) -> Any:
    """Give each emotion's share of the rows, for each group and period.

    Parameters
    ----------
    scored : pandas, polars, Dask or Arrow frame
        With the columns of `emofast.score`, from any model.
    by : str or list of str, optional
        The columns whose values are the groups.
    time : str, optional
        A column of dates: typed, spelled out, or as Unix times.
    every : {"hour", "day", "week", "month", "year"}, optional
        By default, the shortest period that leaves enough rows in each. Weeks start on Monday.
    date_order : {"dmy", "mdy", "ymd"}, optional
        For dates such as 01/02/2024, if no row shows which it is.
    time_zone : str, optional
        Where days begin, for times that have an offset. By default, the column's zone or UTC.
    prefix : str, optional
        That of the score columns, if the frame was scored more than once.

    Returns
    -------
    frame
        Of the kind that was given: the `by` columns, the `time` column with each period's start,
        ``rows``, each emotion's share of those rows, and the mean ``valence``, ``arousal`` and
        ``dominance``. Rows without a group or a date are counted under a null, which comes last.

    Examples
    --------
    >>> import emofast, pyarrow as pa
    >>> posts = pa.table({"shop": ["a", "b", "b"], "text": ["So happy", "So happy", "Furious"]})
    >>> summarize(emofast.score_frame(posts), by="shop").select(["shop", "rows", "joy"]).to_pydict()
    {'shop': ['a', 'b'], 'rows': [1, 2], 'joy': [1.0, 0.5]}
    """
    if library_of(scored) == "narwhals":
        options = {"date_order": date_order, "time_zone": time_zone, "prefix": prefix}
        return nw.from_native(summarize(scored.to_native(), by, time, every, **options))
    question = Question(as_names(by), time, every, date_order, time_zone, prefix)
    table, breakdown = count_frame(scored, question)
    summary = breakdown.table()
    if time := breakdown.question.time:
        summary = summary.with_columns(
            _typed_like(summary[time], read_values(table[time][:0]).dtype, time_zone)
        )
    return _frame_like(scored, summary)


def as_names(by: str | Iterable[str] | None) -> tuple[str, ...]:
    """One column's name, several, or none."""
    if by is None:
        return ()
    return (
        (str(by),) if isinstance(by, str) or not isinstance(by, Iterable) else tuple(map(str, by))
    )


def count_frame(scored: Any, question: Question) -> tuple[pa.Table, Breakdown]:
    """The columns of a frame that a question needs, and its answer."""
    columns = scored.columns if _is_dask(scored) else _wrapped(scored).collect_schema()
    labels = {str(label): label for label in columns}
    scores = ScoreColumns.among(list(labels), question.prefix, SOURCE)
    question = question.resolve(scores.names, SOURCE)
    table = as_table(scored, [labels[name] for name in question.columns(scores)])
    counter = RowCounter(scores, question)
    counter.add(table)
    return table, counter.finish()


def as_table(scored: Any, columns: list[Any] | None = None) -> pa.Table:
    """Some columns of any frame, or all, as an Arrow table."""
    if _is_dask(scored):
        return to_arrow((scored[columns] if columns else scored).compute())
    frame = _wrapped(scored).select(nw.col(columns) if columns else nw.all())
    return to_arrow((frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_native())


def _is_dask(frame: Any) -> bool:
    """narwhals would need a further package for it."""
    return library_of(frame) == "dask"


def _wrapped(scored: Any) -> Any:
    if isinstance(scored, pa.RecordBatch):
        scored = pa.Table.from_batches([scored])
    frame = nw.from_native(scored, pass_through=True)
    if not (isinstance(frame, nw.DataFrame) or isinstance(scored, pl.LazyFrame)):
        raise TypeError(
            f"Expected a pandas, polars, Dask or Arrow frame, got {type(scored).__name__}."
        )
    return frame


def _typed_like(starts: pl.Series, kind: pl.DataType, zone: str | None) -> pl.Series:
    """Dates stay dates, and times that had a zone get one again."""
    if kind == pl.Date:
        return starts.cast(pl.Date)
    if not (isinstance(kind, pl.Datetime) and kind.time_zone):
        return starts
    zone = zone or kind.time_zone
    # Where summer time skips midnight, the day starts an hour later.
    on_time, late = (
        moments.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for moments in (starts, starts.dt.offset_by("1h"))
    )
    return on_time.fill_null(late)


def _frame_like(scored: Any, summary: pl.DataFrame) -> Any:
    table = summary.to_arrow()
    if isinstance(scored, pa.RecordBatch):
        return pa.record_batch([column.combine_chunks() for column in table], table.column_names)
    if _is_dask(scored):
        return import_module("dask.dataframe").from_pandas(table.to_pandas(), npartitions=1)
    if isinstance(scored, pl.LazyFrame):
        return summary.lazy()
    return nw.from_arrow(table, backend=_wrapped(scored).implementation).to_native()
