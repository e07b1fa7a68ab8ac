"""Scoring files from end to end."""

import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from itertools import accumulate, chain, islice
from pathlib import Path

import pyarrow as pa

from emofast._kernels.pool import thread_count
from emofast.batch.jobs import Part, Piece, Position
from emofast.batch.overlap import overlapped
from emofast.batch.planning import Target, plan
from emofast.batch.request import Request
from emofast.batch.spool import REJECTS_SCHEMA, Spool, open_spool
from emofast.batch.summary import Summary
from emofast.errors import InputError
from emofast.tables.atomic import atomic_path, check_writable, is_device, publish
from emofast.tables.formats import BLOCK_BYTES, Chunk, split_format
from emofast.tables.reading import Survey, survey
from emofast.tables.sheets import check_sheet_rows
from emofast.tables.sources import find_sources
from emofast.tables.writing import Writer

# Together these bound the memory. More workers would only wait for the one reader.
MAX_WORKERS = 6
PIECE_ROWS = 1 << 14

OnProgress = Callable[[float | None, int], None]
Show = Callable[[Iterator[pa.Table], Target], None]


def score_files(
    request: Request, *, on_progress: OnProgress | None = None, show: Show | None = None
) -> Summary:
    """Score every row of the inputs into the outputs, which appear only when all are whole.

    Parameters
    ----------
    request : Request
    on_progress : callable, optional
        Gets the share of the input that is done (None for a pipe) and the rows so far.
    show : callable, optional
        Gets the scored tables in place of standard output.

    Returns
    -------
    Summary
    """
    output = request.output or Path("/dev/stdout")  # which the shell may have sent to a file
    written = [path for path in (output, request.rejects, *request.side_files) if path]
    sources = find_sources(request.inputs, request.reading.format, written)
    scorer = request.scorer()
    workers = min(thread_count(request.jobs), MAX_WORKERS // 2 if scorer.explain else MAX_WORKERS)
    with ExitStack() as stack:
        found = stack.enter_context(survey(sources, request.reading, [request.text or "text"]))
        targets = plan(request, found, scorer)
        spool = stack.enter_context(
            open_spool(
                _spool_folder(request, stack),
                request.fingerprint(sources, scorer),
                targets[0].job.blank_summary(),
                resume=request.resume,
            )
        )
        watch = _watcher(found, spool, on_progress)
        for target in targets[spool.state.outputs :]:
            pieces = _pieces(found, target, spool.state.position, strict=not request.rejects)
            with closing(overlapped(target.job, pieces, workers, _weigh)) as parts:
                if target.path and not is_device(target.path):
                    _store(watch(parts), target, spool)
                else:
                    _stream(watch(parts), target, spool, show)
        _publish(targets, spool, request)
        return spool.state.summary


def _spool_folder(request: Request, stack: ExitStack) -> Path:
    """Beside the output, so that a rename can finish the run."""
    if request.output is None or is_device(request.output):
        if request.resume:
            raise InputError("What went into a pipe cannot be resumed. Give -o FILE.")
        return Path(stack.enter_context(tempfile.TemporaryDirectory()), "spool")
    output = request.output / "all" if request.mirror else request.output
    check_writable(output)
    output = output.resolve()
    return output.with_name(f".{output.name}.emofast-partial")


def _pieces(found: Survey, target: Target, start: Position, *, strict: bool) -> Iterator[Piece]:
    for index in range(max(start.source, target.sources.start), target.sources.stop):
        slices = enumerate(chain.from_iterable(map(_slices, found.chunks(index))), 1)
        for count, chunk in islice(slices, start.pieces if index == start.source else 0, None):
            if strict and chunk.bad_rows:
                raise InputError(
                    f"{chunk.bad_rows[0]} Correct it, or set such rows aside with --rejects FILE."
                )
            yield Piece(chunk, Position(index, count))


def _slices(chunk: Chunk) -> Iterator[Chunk]:
    """Short rows grow many times over when scored, so pieces are bounded in rows too."""
    for start in range(0, max(len(chunk.table), 1), PIECE_ROWS):
        yield replace(
            chunk,
            table=chunk.table.slice(start, min(PIECE_ROWS, len(chunk.table) - start)),
            records=chunk.records and chunk.records.slice(start, PIECE_ROWS),
            bad_rows=() if start else chunk.bad_rows,
        )


def _weigh(piece: Piece) -> int:
    return max(1, int(piece.chunk.table.nbytes / BLOCK_BYTES))


def _watcher(
    found: Survey, spool: Spool, on_progress: OnProgress | None
) -> Callable[[Iterator[Part]], Iterator[Part]]:
    sizes = [source.size for source in found.sources]
    starts = [0, *accumulate(sizes)]

    def watch(parts: Iterator[Part]) -> Iterator[Part]:
        for part in parts:
            yield part
            if on_progress:
                done = starts[part.end.source] + part.progress * sizes[part.end.source]
                share = done / starts[-1] if starts[-1] else None
                on_progress(share, spool.state.summary.total.rows)

    return watch


def _headed(parts: Iterator[Part], target: Target) -> Iterator[Part]:
    """The header goes with the first part, so that a file that fails at once writes nothing."""
    header, guarded = target.job.writer.header(target.job.schema)
    for part in parts:
        if part.end == Position(target.sources.start, 1):
            summary = replace(part.summary, guarded_cells=part.summary.guarded_cells + guarded)
            yield replace(
                part, lines=pa.py_buffer(b"".join([header, part.lines or b""])), summary=summary
            )
        else:
            yield part


def _tables(parts: Iterable[Part], record: Callable[[Part], None]) -> Iterator[pa.Table]:
    for part in parts:
        record(part)
        yield part.table


def _store(parts: Iterator[Part], target: Target, spool: Spool) -> None:
    writer = target.job.writer
    if writer.is_text:
        for part in _headed(parts, target):
            spool.append(part)
        spool.finish_output(spool.parts)
        return
    # A broken Parquet, Arrow or xlsx file cannot be continued, so it is begun again from the parts.
    tables = chain(spool.replay(), _tables(parts, spool.append))
    if writer.format == "xlsx":  # Slow to write: first make sure that the rows fit.
        for rows in accumulate(map(len, tables)):
            check_sheet_rows(rows)
        tables = chain(spool.replay())
    with spool.draft.open("wb") as file:
        writer.write(tables, target.job.schema, file)
    spool.finish_output(spool.draft)


def _stream(parts: Iterator[Part], target: Target, spool: Spool, show: Show | None) -> None:
    writer = target.job.writer
    if show:
        show(_tables(parts, spool.count), target)
        return
    with target.path.open("ab") if target.path else nullcontext(sys.stdout.buffer) as file:
        if writer.is_text:
            for part in _headed(parts, target):
                file.write(part.lines or b"")
                spool.count(part)
        else:
            writer.write(_tables(parts, spool.count), target.job.schema, file)
        file.flush()


def _publish(targets: list[Target], spool: Spool, request: Request) -> None:
    if request.rejects:
        format, compression = split_format(request.rejects.name)
        writer = Writer(format or "csv", compression, request.verbatim)
        with atomic_path(request.rejects) as temporary, temporary.open("wb") as file:
            writer.write(spool.rejected(), REJECTS_SCHEMA, file)
    # Those that are gone were renamed before the run was killed.
    waiting = {
        spool.finished(index): target.path
        for index, target in enumerate(targets)
        if target.path and spool.finished(index).exists()
    }
    for path in waiting.values():
        check_writable(path)
    for finished, path in waiting.items():
        publish(finished, path)
