"""Scoring files from end to end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from emofast._kernels.pool import thread_count
from emofast.batch.clashes import STANDARD_OUTPUT, check_apart
from emofast.batch.delivery import Show, least_sure, store_parts, stream_parts
from emofast.batch.jobs import Piece, ScoredPart
from emofast.batch.pieces import LateKey, read_pieces
from emofast.batch.pipeline import pipelined
from emofast.batch.planning import Target, plan
from emofast.batch.publishing import mark_unfinished, publish_outputs, rejects_writer
from emofast.batch.request import Request
from emofast.batch.run_summary import RunSummary
from emofast.batch.spool import COLUMNS, Spool, open_spool
from emofast.errors import InputError
from emofast.tables.atomic import check_writable, is_device, scratch_folder
from emofast.tables.chunks import BadRow
from emofast.tables.formats import BLOCK_BYTES, JSON_FORMATS
from emofast.tables.locations import Location, locate
from emofast.tables.scanning import Scan, open_scan
from emofast.tables.sources import Source, find_sources

if TYPE_CHECKING:
    from emofast.batch.run_report import Reported

# With the size of a piece, this keeps a run under 500 MB.
MAX_WORKERS = 4

OnProgress = Callable[[float | None, int], None]
Watch = Callable[[Iterator[ScoredPart]], Iterator[ScoredPart]]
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
    can_restart = not (request.is_streamed or request.scheduler or request.resume)
    if can_restart and not (request.keep or request.asked_columns):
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
    _check_files(request, sources)
    scorer = request.scorer()
    glance = glance and not any(source.is_pipe for source in sources)
    options, expected = request.read_options, request.expected_columns
    with ExitStack() as stack:
        scan = stack.enter_context(
            open_scan(sources, options, expected, notes=notes, glance=glance)
        )
        if request.in_parts:
            from emofast.batch.cluster.row_groups import by_row_groups

            scan = by_row_groups(scan)
        try:
            targets = plan(request, scan, scorer)
        except InputError:
            if glance and any(source.format in JSON_FORMATS for source in sources):
                raise LateKey from None  # The column that is missing may yet come.
            raise
        if request.mirror:
            _check_files(request, sources, targets)
        fingerprint = request.fingerprint(sources, scorer)
        fingerprint[COLUMNS] = ascii([target.job.schema.names for target in targets])
        folder, blank = _spool_folder(request, stack), targets[0].job.blank_summary()
        spool = stack.enter_context(open_spool(folder, fingerprint, blank, resume=request.resume))
        _fill_outputs(request, scan, targets, spool, _watcher(scan, spool, on_progress), show)
        summary = spool.state.summary
        if summary.rejected_rows and not summary.total.rows:
            first = BadRow(**next(spool.rejected()).to_pylist()[0])
            raise InputError(
                f"{first} No row at all could be read. Check the header and `format=`."
            )
        publish_outputs(targets, scan, spool, request)
        if report and request.question:
            from emofast.batch.run_report import report_on_run

            report(report_on_run(request, scan, targets[0].job, spool.reported()))
        return summary


def _fill_outputs(
    request: Request,
    scan: Scan,
    targets: list[Target],
    spool: Spool,
    watch: Watch,
    show: Show | None,
) -> None:
    """Score the outputs that the spool does not yet hold whole, here or on a cluster."""
    most_workers = MAX_WORKERS // 2 if request.explain else MAX_WORKERS  # Evidence takes room.
    workers, client = min(thread_count(request.jobs), most_workers), None
    with ExitStack() as stack:
        if request.scheduler is not None:
            from emofast.batch.cluster.connecting import connect
            from emofast.batch.cluster.scoring import remote_job, write_targets

            client = stack.enter_context(connect(request.scheduler, request.jobs))
            workers = 2 * len(client.nthreads()) or 1  # pieces under way
        if client and request.in_parts:
            mark_unfinished(request)
            waiting = targets[spool.state.outputs :]
            for whole, parts in write_targets(client, request, scan, waiting, spool.folder):
                spool.adopt_output(whole, watch(iter(parts)))
        for target in targets[spool.state.outputs :]:
            job = remote_job(client, target.job) if client else target.job
            pieces = read_pieces(scan, target, spool.state.position, request)
            with closing(pipelined(job, pieces, workers, _weigh)) as scored:
                watched = watch(least_sure(scored, target.job))
                if target.path and not is_device(target.path):
                    store_parts(watched, target, spool)
                else:
                    stream_parts(watched, target, spool, show)


def _check_files(request: Request, sources: list[Source], mirrored: Sequence[Target] = ()) -> None:
    """Refuse to write what is read. A folder's outputs are known only once they are planned."""
    written = [Location(path) for path in (request.rejects, *request.side_files) if path]
    output = request.destination(request.output) if request.output else STANDARD_OUTPUT
    if not request.mirror:
        written.append(output)
    elif output.absolute() in (locate(given).absolute() for given in request.inputs):
        raise InputError(f"{output} is both input and output. Give the output another folder.")
    written += [request.destination(target.path) for target in mirrored if target.path]
    check_apart(written, request.files_read(sources))
    if request.rejects:
        rejects_writer(request.rejects, request.verbatim)  # for its error


def _spool_folder(request: Request, stack: ExitStack) -> Path:
    """Beside the output, so that a rename can finish the run."""
    if request.output is None or request.is_streamed:
        if request.resume:
            raise InputError("What went into a pipe cannot be resumed. Give `output=FILE`.")
        return stack.enter_context(scratch_folder()) / "spool"
    output = request.output / "all" if request.mirror else request.output
    check_writable(output)
    output = output.resolve()
    return output.with_name(f".{output.name}.emofast-partial")


def _weigh(piece: Piece) -> int:
    return max(1, int(piece.chunk.table.nbytes / BLOCK_BYTES))


def _watcher(scan: Scan, spool: Spool, on_progress: OnProgress | None) -> Watch:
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
