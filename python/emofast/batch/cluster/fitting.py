"""From input files to shards of texts on the workers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import pyarrow as pa
from distributed import Client

from emofast.batch.cluster.row_groups import portable, row_groups, runs_within, spans
from emofast.batch.cluster.shards import ClusterShards
from emofast.batch.cluster.tasks import Parcel, check_shared, map_at, send, workers_of
from emofast.batch.text_column import text_column
from emofast.tables.atomic import scratch_folder
from emofast.tables.formats import WORKBOOKS
from emofast.tables.scanning import Scan
from emofast.tables.sources import Source, find_sources
from emofast.tables.writing import write_table

SHARD_WEIGHT = 48 << 20  # A task on a shard needs a few times its weight in memory.
_ROW_WEIGHT = 128  # what a row weighs beside its bytes, for its sums and factors
_PACKING = 4  # how many times its size a compressed file is taken to hold


@contextmanager
def read_shards(
    client: Client, scan: Scan, text: str | None, folder: Path
) -> Iterator[ClusterShards]:
    """The text column, read by the workers.

    What they cannot enter in the middle, such as a pipe or a large CSV file, is first copied here
    to small files below `folder`.
    """
    column = text_column(scan, text)
    with scratch_folder(folder.resolve()) as scratch:
        copies = (scratch / f"{number}.arrow" for number in count())
        pieces: list[tuple[Source, float]] = []
        for index, source in enumerate(scan.sources):
            pieces += _cut(source) or _copy(scan.texts(column, [index]), column, copies)
        if any(scratch.iterdir()):
            check_shared(client, scratch, "Put `output=` where they do, or give Parquet files.")

        shards = [portable(scan, sources) for sources, _ in runs_within(pieces, SHARD_WEIGHT)]
        workers = workers_of(client)
        homes = [workers[index * len(workers) // len(shards)] for index in range(len(shards))]
        parcels = [send(client, shards, column)] * len(shards)
        texts = map_at(client, homes, _read, parcels, range(len(shards)))
        sizes = client.gather(map_at(client, homes, len, texts))
        filled = [shard for shard, size in zip(texts, sizes, strict=True) if size]
        yield ClusterShards(client, filled or texts[:1])


def _cut(source: Source) -> list[tuple[Source, float]]:
    """Pieces that a worker can read alone, with their weights. Empty if it must be copied."""
    if groups := row_groups(source):
        runs: list[tuple[int, float]] = []
        for rows, size in groups:
            weight = size + _ROW_WEIGHT * rows
            n = min(weight // SHARD_WEIGHT + 1, rows)
            runs += [(rows * (i + 1) // n - rows * i // n, weight / n) for i in range(n)]
        return [(replace(source, span=span), weight) for span, weight in spans(runs, SHARD_WEIGHT)]
    is_packed = source.is_packed or source.format in WORKBOOKS
    weight = 2 * source.size * (_PACKING if is_packed else 1)
    return [] if source.is_pipe or weight > SHARD_WEIGHT else [(source, weight)]


def _copy(
    batches: Iterable[pa.Array], column: str, paths: Iterator[Path]
) -> Iterator[tuple[Source, float]]:
    weighed = ((batch, batch.nbytes + _ROW_WEIGHT * len(batch)) for batch in batches)
    for (run, weight), path in zip(runs_within(weighed, SHARD_WEIGHT), paths, strict=False):
        write_table(pa.table({column: pa.chunked_array(run)}), path)
        yield find_sources(path)[0], weight


def _read(parcel: Parcel, index: int) -> pa.ChunkedArray:
    shards, column = parcel.contents
    # A copy, which holds on to no file and no other column.
    return pa.chunked_array([pa.concat_arrays(list(shards[index].texts(column)))])
