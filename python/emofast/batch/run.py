"""Scoring files from end to end."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, nullcontext, suppress
from itertools import accumulate, chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

import pyarrow as pa

from emofast._kernels.pool import thread_count
from emofast.batch.clashes import check_apart
from emofast.batch.jobs import Piece, ScoredPart
from emofast.batch.pipeline import pipelined
from emofast.batch.planning import Target, plan
from emofast.batch.publishing import mark_unfinished, publish_outputs, rejects_writer
from emofast.batch.request import Request
from emofast.batch.run_summary import RunSummary
from emofast.batch.spool import COLUMNS, Spool, open_spool, start_writing_back
from emofast.batch.streams import (
    LateKey,
    headed,
    least_sure,
    read_pieces,
    recorded_tables,
    write_parts,
)
from emofast.errors import InputError
from emofast.tables.atomic import check_writable, is_device
from emofast.tables.formats import BLOCK_BYTES, BadRow
from emofast.tables.locations import Location, locate
from emofast.tables.scanning import Scan, open_scan
from emofast.tables.sheets import check_sheet_rows
from emofast.tables.sources import find_sources

if TYPE_CHECKING:
    from emofast.batch.run_report import Reported

# With the size of a piece, this keeps a run under 500 MB.
MAX_WORKERS = 4

OnProgress = Callable[[float | None, int], None]
Show = Callable[[Iterator[pa.Table], Target], None]
Report = Callable[["Reported"], None]


def score_files(
    request: Request,
    *,
    on_progress: OnProgress | None = None,
    show: Show | None = None,
    report: Report | None = None,
) -> RunSummary:
    """Score every row of the inputs into the outputs, which appear only when all are whole.

    Parameters
    ----------
    request : Request
    on_progress : callable, optional
        Gets the share of the input that is done (None for a pipe) and the rows so far.
    show : callable, optional
        Gets the scored tables in place of standard output.
    report : callable, optional
        Gets the answer to the request's question, once the outputs are in place.

    Returns
    -------
    RunSummary
    """
    if request.unsure and (request.mirror or request.resume):
        raise InputError(
            "`unsure=` makes one list, in one go. Give `output=` a file, and no `resume=True`."
        )
    # A key of JSON may first appear on the last line. Few do, so where a run can start again it
    # saves the pass that looks for one.
    to_file = request.output and not is_device(request.output) and not request.scheduler
    if to_file and not (request.resume or request.keep or request.asked_columns):
        with suppress(LateKey):
            return _score(request, on_progress, show, report, glance=True)
    return _score(request, on_progress, show, report, glance=False)


def _score(
    request: Request,
    on_progress: OnProgress | None,
    show: Show | None,
    report: Report | None,
    *,
    glance: bool,
) -> RunSummary:
    notes: list[str] = []
    sources = find_sources(request.inputs, request.read_options.format, notes)
    read = request.files_read(sources)
    written = [Location(path) for path in (request.rejects, *request.side_files) if path]
    if not request.mirror:  # The shell may have sent standard output to a file.
        written.append(request.destination(request.output or Path("/dev/stdout")))
    check_apart(written, read)
    if request.rejects:
        rejects_writer(request.rejects, request.verbatim)  # for its error
    scorer = request.scorer()
    workers = min(thread_count(request.jobs), MAX_WORKERS // 2 if scorer.explain else MAX_WORKERS)
    with ExitStack() as stack:
        fields = [name for name in (*request.asked_columns, *(request.keep or ())) if "." in name]
        expect = [request.text or "text", *fields]
        glance = glance and not any(source.is_pipe for source in sources)
        scan = stack.enter_context(
            open_scan(sources, request.read_options, expect, notes=notes, glance=glance)
        )
        if request.in_parts:
            from emofast.batch.cluster.row_groups import by_row_groups

            scan = by_row_groups(scan)
        try:
            targets = plan(request, scan, scorer)
        except InputError:
            if glance and any(source.format in ("json", "jsonl") for source in sources):
                raise LateKey from None  # The column that is missing may yet come.
            raise
        if request.mirror:
            _check_mirror(request, targets, written, read)
        spool = stack.enter_context(
            open_spool(
                _spool_folder(request, stack),
                request.fingerprint(sources, scorer)
                | {COLUMNS: ascii([t.job.schema.names for t in targets])},
                targets[0].job.blank_summary(),
                resume=request.resume,
            )
        )
        watch = _watcher(scan, spool, on_progress)
        client = None
        if request.scheduler is not None:
            from emofast.batch.cluster import connecting, scoring

            client = stack.enter_context(connecting.connect(request.scheduler, request.jobs))
            workers = 2 * len(client.nthreads()) or 1  # pieces under way
        if client and request.in_parts:
            mark_unfinished(request)
            waiting = targets[spool.state.outputs :]
            for whole, records in scoring.write_targets(
                client, request, scan, waiting, spool.folder
            ):
                spool.adopt_output(whole, watch(iter(records)))
        for target in targets[spool.state.outputs :]:
            job = scoring.remote_job(client, target.job) if client else target.job
            pieces = read_pieces(scan, target, spool.state.position, request)
            with closing(pipelined(job, pieces, workers, _weigh)) as scored:
                parts = least_sure(scored, target.job)
                if target.path and not is_device(target.path):
                    _store(watch(parts), target, spool)
                else:
                    _stream(watch(parts), target, spool, show)
        summary = spool.state.summary
        if summary.rejected_rows and not summary.total.rows:
            first = BadRow(*next(iter(spool.rejected())).to_pylist()[0].values())
            raise InputError(
                f"{first} No row at all could be read. Check the header and `format=`."
            )
        publish_outputs(targets, scan, spool, request)
        if report and request.question:
            from emofast.batch.run_report import report_on_run

            report(report_on_run(request, scan, targets[0].job, spool.reported()))
        return summary


def _check_mirror(
    request: Request, targets: list[Target], written: list[Location], read: list[Location]
) -> None:
    folder = request.destination(request.output or Path())
    if folder.absolute() in (locate(given).absolute() for given in request.inputs):
        raise InputError(f"{folder} is both input and output. Give the output another folder.")
    check_apart([*written, *(request.destination(t.path) for t in targets if t.path)], read)


def _spool_folder(request: Request, stack: ExitStack) -> Path:
    """Beside the output, so that a rename can finish the run."""
    if request.output is None or is_device(request.output):
        if request.resume:
            raise InputError("What went into a pipe cannot be resumed. Give `output=FILE`.")
        return Path(stack.enter_context(tempfile.TemporaryDirectory()), "spool")
    output = request.output / "all" if request.mirror else request.output
    check_writable(output)
    output = output.resolve()
    return output.with_name(f".{output.name}.emofast-partial")


def _weigh(piece: Piece) -> int:
    return max(1, int(piece.chunk.table.nbytes / BLOCK_BYTES))


def _watcher(
    scan: Scan, spool: Spool, on_progress: OnProgress | None
) -> Callable[[Iterator[ScoredPart]], Iterator[ScoredPart]]:
    sizes = [source.size for source in scan.sources]
    starts = [0, *accumulate(sizes)]

    def watch(parts: Iterator[ScoredPart]) -> Iterator[ScoredPart]:
        for part in parts:
            yield part
            if on_progress:
                done = starts[part.end.source] + part.progress * sizes[part.end.source]
                share = done / starts[-1] if starts[-1] else None
                on_progress(share, spool.state.summary.total.rows)

    return watch


def _store(parts: Iterator[ScoredPart], target: Target, spool: Spool) -> None:
    writer = target.job.writer
    if writer.is_text:
        for part in headed(parts, target):
            spool.append(part)
        spool.finish_output(spool.parts)
        return
    # A broken Parquet, Arrow or xlsx file cannot be continued, so it is begun again from the parts.
    tables = chain(spool.replay(), recorded_tables(parts, spool.append))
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


def _stream(parts: Iterator[ScoredPart], target: Target, spool: Spool, show: Show | None) -> None:
    if show:
        show(recorded_tables(parts, spool.count), target)
        return
    with target.path.open("ab") if target.path else nullcontext(sys.stdout.buffer) as file:
        write_parts(parts, target, file, spool.count)
