"""Writing scored parts to an output: a file by way of the spool, or a stream."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import accumulate, chain
from typing import IO

import pyarrow as pa

from emofast.batch.jobs import Job, ScoredPart
from emofast.batch.planning import Target
from emofast.batch.spool import Spool, start_writing_back
from emofast.tables.xlsx import check_sheet_rows

Show = Callable[[Iterator[pa.Table], Target], None]


def store_parts(parts: Iterator[ScoredPart], target: Target, spool: Spool) -> None:
    """Make a whole output in the spool, from which a run that breaks off can go on."""
    writer = target.job.writer
    if writer.is_text:
        for part in _headed(parts, target):
            spool.append(part)
        spool.finish_output(spool.parts)
        return
    # A broken Parquet, Arrow or xlsx file cannot be continued, so it is begun again from the parts.
    tables = chain(spool.replay(), _recorded_tables(parts, spool.append))
    if writer.format == "xlsx":  # Slow to write: first make sure that the rows fit.
        for rows in accumulate(map(len, tables)):
            check_sheet_rows(rows)
        tables = chain(spool.replay())
    with spool.draft.open("wb") as file:
        writer.write(_writing_back(tables, file), target.job.schema, file)
    spool.finish_output(spool.draft)


def _writing_back(tables: Iterator[pa.Table], file: IO[bytes]) -> Iterator[pa.Table]:
    for table in tables:
        yield table
        start_writing_back(file)


def stream_parts(
    parts: Iterator[ScoredPart], target: Target, spool: Spool, show: Show | None
) -> None:
    """Pass the parts on as they come: to `show`, to a device, or to standard output."""
    if show:
        show(_recorded_tables(parts, spool.count), target)
        return
    with target.path.open("ab") if target.path else nullcontext(sys.stdout.buffer) as file:
        write_parts(parts, target, file, spool.count)


def least_sure(parts: Iterator[ScoredPart], job: Job) -> Iterator[ScoredPart]:
    """With `Job.unsure`: the parts, which have no rows, and then the least sure rows of all."""
    if not job.unsure:
        yield from parts
        return
    best = None
    for part in parts:
        assert part.shortlist is not None
        best = part.shortlist if best is None else best.joined(part.shortlist, job.unsure)
        yield part
    for output in best.outputs() if best else ():
        table, lines, guarded = job.rendered(output)
        summary = replace(job.blank_summary(), guarded_cells=guarded)
        end = replace(part.end, pieces=part.end.pieces + 1)
        yield ScoredPart(table, lines, summary, end, part.progress)


def _headed(parts: Iterator[ScoredPart], target: Target) -> Iterator[ScoredPart]:
    """The header goes with the first part, so that a file that fails at once writes nothing."""
    header, guarded = target.job.writer.header(target.job.schema)
    for part in parts:
        if (part.end.source, part.end.pieces) == (target.sources.start, 1):
            summary = replace(part.summary, guarded_cells=part.summary.guarded_cells + guarded)
            yield replace(
                part, lines=pa.py_buffer(b"".join([header, part.lines or b""])), summary=summary
            )
        else:
            yield part


def _recorded_tables(
    parts: Iterable[ScoredPart], record: Callable[[ScoredPart], None]
) -> Iterator[pa.Table]:
    """The table of each part, once `record` has had the part."""
    for part in parts:
        record(part)
        yield part.table


def write_parts(
    parts: Iterator[ScoredPart],
    target: Target,
    file: IO[bytes],
    record: Callable[[ScoredPart], None],
) -> None:
    """Write a whole output in one go."""
    writer = target.job.writer
    if writer.is_text:
        for part in _headed(parts, target):
            file.write(part.lines or b"")
            record(part)
    else:
        writer.write(_recorded_tables(parts, record), target.job.schema, file)
    file.flush()
