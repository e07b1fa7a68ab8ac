"""One pass over scored rows, which keeps what a report needs in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pyarrow as pa

from emofast._kernels.arrays import Array
from emofast.errors import InputError
from emofast.findings.arcs import Arc, ArcTracer
from emofast.findings.breakdown import Breakdown, Question, RowCounter
from emofast.findings.dates import DateReader
from emofast.findings.excerpts import Excerpter, Excerpts
from emofast.findings.groups import read_values
from emofast.findings.score_columns import ScoreColumns

NORM_RANGE = (1.0, 9.0)  # ANEW's scale
# Of each column. Past it, a column is an id, and counting by it would hold every row.
MOST_GROUPS = 2000

_MAP_BINS = 32  # four to a point of that scale
# Each batch costs some dozens of library calls, so the readers' small ones are joined.
_BATCH_ROWS = 1 << 18
_BATCH_BYTES = 1 << 25  # for rows so long that fewer fill the memory

# A table of rows, and the name of the file that it is from.
NamedRows = tuple[str, pa.Table]


@dataclass(frozen=True)
class Findings:
    """What is kept of some scored rows.

    Attributes
    ----------
    breakdown : Breakdown
    norm_map : array
        Rows per bin of valence and of arousal, over `NORM_RANGE`.
    sample, strongest : polars.DataFrame
        Rows with their ``label``, ``text``, ``strength``, ``evidence``, groups and times. Without
        a column of texts, they are empty.
    arcs : list of Arc
    documents : int
        How many the rows are passages of; 0 if they are none.
    notes : list of str
    """

    breakdown: Breakdown
    norm_map: Array
    sample: pl.DataFrame
    strongest: pl.DataFrame
    arcs: list[Arc]
    documents: int
    notes: list[str]


def gather(
    read: Callable[[list[str]], Iterable[NamedRows]],
    first_rows: pa.Table,
    scores: ScoreColumns,
    text: str | None,
    question: Question,
    *,
    quotes: bool = True,
    most_groups: int | None = MOST_GROUPS,
) -> Findings:
    """Read scored rows once.

    Parameters
    ----------
    read : callable
        Gets the names of the needed columns. Gives all rows, in tables of one schema, each with
        the name of the file that it is from.
    first_rows : pyarrow.Table
        Some of the rows, or none, with all columns.
    scores : ScoreColumns
    text : str or None
        The column of texts.
    question : Question
        Resolved.
    quotes : bool
        As in `ArcTracer`.
    most_groups : int or None
        As in `RowCounter`.
    """
    question, notes = _with_clock_as_time(question, first_rows)
    counter, excerpter = RowCounter(scores, question, most_groups), Excerpter(scores, text)
    excerpts, tracer = Excerpts(excerpter), ArcTracer(scores, excerpter, first_rows, quotes=quotes)
    norm_map = np.zeros((_MAP_BINS, _MAP_BINS), np.int64)

    def add(source: str, table: pa.Table) -> None:
        rows = counter.add(table)
        norm_map[:] += _map_norms(rows)
        rows = excerpter.with_strengths(table, rows)
        excerpts.add(table, rows if text else rows.clear())
        tracer.add(source, table, rows)

    needed = list(dict.fromkeys([*question.columns(scores), *excerpter.columns, *tracer.columns]))
    narrow = ((source, table.select(needed)) for source, table in read(needed))
    with ThreadPoolExecutor(1) as thread:  # It counts one batch while the next is read.
        counting = thread.submit(add, "", first_rows.select(needed).slice(0, 0))
        for source, table in _joined(narrow, across_files=not tracer.columns):
            counting.result()
            counting = thread.submit(add, source, table)
        counting.result()
    breakdown = counter.finish()
    return Findings(
        breakdown,
        norm_map,
        excerpts.sample,
        excerpts.strongest,
        tracer.finish(),
        tracer.documents.total(),
        notes + breakdown.notes,
    )


def _with_clock_as_time(question: Question, first_rows: pa.Table) -> tuple[Question, list[str]]:
    """Nobody wants a group for each second: a `by` column of times of day is taken for `time`."""
    for name in question.by if question.time is None else ():
        values = read_values(first_rows[name]).drop_nulls()
        if values.cast(pl.Float64, strict=False).count() and not values.dtype.is_temporal():
            continue
        with suppress(InputError):
            moments = DateReader(name, question.date_order).read(values).to_series()
            if not moments.has_nulls() and (moments != moments.dt.truncate("1d")).any():
                by = tuple(other for other in question.by if other != name)
                note = f'"{name}" holds times, so its rows are counted by period.'
                return replace(question, by=by, time=name), [note]
    return question, []


def _joined(tables: Iterable[NamedRows], *, across_files: bool) -> Iterator[NamedRows]:
    waiting, source, rows, size = list[pa.Table](), "", 0, 0
    for name, table in tables:
        is_full = rows >= _BATCH_ROWS or size >= _BATCH_BYTES
        if waiting and (is_full or not (across_files or name == source)):
            yield source, pa.concat_tables(waiting)
            waiting, rows, size = [], 0, 0
        waiting.append(table)
        source, rows, size = name, rows + len(table), size + table.nbytes
    if waiting:
        yield source, pa.concat_tables(waiting)


def _map_norms(rows: pl.DataFrame) -> Array:
    low, high = NORM_RANGE
    valence, arousal = (
        ((pl.col(name).round(4) - low) / (high - low) * _MAP_BINS).clip(0, _MAP_BINS - 1).cast(int)
        for name in ("valence", "arousal")
    )
    cells = rows.select(valence * _MAP_BINS + arousal).to_series().drop_nulls()
    return np.bincount(cells, minlength=_MAP_BINS**2).reshape(_MAP_BINS, _MAP_BINS)
