"""A batch run's work, done by the workers. The run keeps its plan, its spool and its summary."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
from distributed import Client

from emofast.batch.cluster.row_groups import portable
from emofast.batch.cluster.tasks import Parcel, check_shared, map_at, send, workers_of
from emofast.batch.delivery import write_parts
from emofast.batch.jobs import Job, Piece, Position, ScoredPart
from emofast.batch.object_stores import scratch_file
from emofast.batch.pieces import PIECE_ROWS, read_pieces
from emofast.batch.planning import Target
from emofast.batch.request import Request
from emofast.tables.scanning import Scan


def remote_job(client: Client, job: Job) -> Callable[[Piece], ScoredPart]:
    """The job as a function that has a worker do it, and waits."""
    parcel, homes = send(client, job), cycle(workers_of(client))

    def score(piece: Piece) -> ScoredPart:
        [task] = map_at(client, [next(homes)], _score, [parcel], [without_parents(piece)])
        part: ScoredPart = task.result()
        return part

    return score


def write_targets(
    client: Client, request: Request, scan: Scan, targets: list[Target], folder: Path
) -> Iterator[tuple[Path | None, list[ScoredPart]]]:
    """Have the workers read, score and write each target, into `folder` or an object store.

    Yields, in order, the file in `folder` if there is one, and the parts without their rows.
    """
    if not request.store:
        check_shared(
            client, folder, "Give `output=` a shared folder, an object store, or one file."
        )
    parcels = [send(client, request, portable(scan, scan.sources), targets, folder)] * len(targets)
    homes = list(islice(cycle(workers_of(client)), len(targets)))
    waiting = map_at(client, homes, _write, parcels, range(len(targets)))[::-1]
    while waiting:
        yield waiting.pop().result()


def without_parents(piece: Piece) -> Piece:
    """A copy: a pickled slice holds all that it was cut from, and all of its dictionary."""
    chunk = piece.chunk
    columns = [_copy(column.combine_chunks()) for column in chunk.table.columns]
    table = pa.Table.from_arrays(columns, schema=chunk.table.schema) if columns else chunk.table
    records = chunk.records and _copy(chunk.records)
    return replace(piece, chunk=replace(chunk, table=table, records=records))


def _copy(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type) and len(column.dictionary) > max(
        len(column), PIECE_ROWS
    ):
        return column.dictionary_decode().dictionary_encode().cast(column.type)
    return pa.concat_arrays([column])


def _score(parcel: Parcel, piece: Piece) -> ScoredPart:
    job: Job = parcel.contents[0]
    return job(piece)


def _write(parcel: Parcel, index: int) -> tuple[Path | None, list[ScoredPart]]:
    request, scan, targets, folder = parcel.contents
    target, records = targets[index], list[ScoredPart]()
    pieces = read_pieces(scan, target, Position(), request)

    def write(path: Path) -> None:
        with path.open("wb") as file:
            write_parts(map(target.job, pieces), target, file, record)

    def record(part: ScoredPart) -> None:
        records.append(replace(part, table=pa.table({}), lines=None))

    if (destination := request.destination(target.path)).store:
        with scratch_file(destination) as draft:
            write(draft)
            scan.sources[target.sources.start].check_unchanged()
        return None, records
    # A name for each attempt, since one that Dask gave up for lost may still be writing.
    write(draft := folder / f"{uuid.uuid4().hex}.draft")
    return draft, records
