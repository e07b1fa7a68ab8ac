"""Reading and writing Parquet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import accumulate
from typing import IO, Any

import pyarrow as pa

from emofast.tables.chunks import Chunk
from emofast.tables.columnar import plain_table, rows_per_chunk
from emofast.tables.locations import READ_BYTES
from emofast.tables.read_options import ReadContext
from emofast.tables.schemas import retyped, with_wide_indices
from emofast.tables.sources import Source
from emofast.tables.unpacking import on_disk

ROW_GROUP_BYTES = 24 << 20  # A group is held whole while it is written.
_DICTIONARY_BYTES = 1 << 18  # Room for categories, while a column of texts gives up soon.
_WEIGHED_ROWS = 64  # few, since a row may be huge


def open_parquet(source: Source, stack: ExitStack, int96: str = "us") -> Any:
    """A ``ParquetFile`` that reads little ahead."""
    import pyarrow.parquet as pq

    with on_disk(source, stack).path.reach() as (system, path):
        data = stack.enter_context(system.open_input_file(path))
    options = {"pre_buffer": False, "buffer_size": READ_BYTES, "page_checksum_verification": True}
    return pq.ParquetFile(data, coerce_int96_timestamp_unit=int96, **options)


def read_parquet(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """Chunks of a few megabytes, however large the row groups are."""
    with ExitStack() as stack:
        file = _in_exact_times(on_disk(source, stack), stack)
        schema, total = file.schema_arrow, file.metadata.num_rows
        schema = retyped(schema, with_wide_indices) if file.num_row_groups > 1 else schema
        start, stop = source.span[1:3] if source.span else (0, total)
        if start == stop:
            yield Chunk(plain_table(pa.Table.from_batches([], schema), schema, 0), 1.0)
            return
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        edges = [0, *accumulate(group.num_rows for group in groups)]
        wanted = range(bisect_right(edges, start) - 1, bisect_left(edges, stop))
        # The stored size says little of repeated values, so the first rows are weighed too.
        probe = next(file.iter_batches(_WEIGHED_ROWS, wanted, use_threads=False))
        stored = (group.total_byte_size / group.num_rows for group in groups if group.num_rows)
        rows = rows_per_chunk(max(probe.nbytes / len(probe), *stored))
        done = edges[wanted.start]
        for batch in file.iter_batches(rows, wanted, use_threads=False):
            own = batch[max(start - done, 0) : stop - done]
            done = min(done + len(batch), stop)
            if len(own):
                table = plain_table(pa.Table.from_batches([own]), schema, done - len(own))
                yield Chunk(table, (done - start) / (stop - start))
            if done == stop:
                return


def _in_exact_times(source: Source, stack: ExitStack) -> Any:
    """INT96 times in microseconds, which reach the year 9999, unless some have nanoseconds."""
    coarse = open_parquet(source, stack)
    if names := [column.path for column in coarse.schema if column.physical_type == "INT96"]:
        fine = open_parquet(source, stack, "ns")
        pairs = zip(*(file.iter_batches(columns=names) for file in (coarse, fine)), strict=True)
        with suppress(pa.ArrowInvalid):
            if sum(not first.cast(second.schema).equals(second) for first, second in pairs):
                return fine
    return coarse


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Write tables as one Parquet file."""
    import pyarrow.parquet as pq

    # Scores hardly repeat, and trying a dictionary on them is most of the cost of writing them.
    names = [field.name for field in schema if not pa.types.is_floating(field.type)]
    options = {"use_dictionary": names, "dictionary_pagesize_limit": _DICTIONARY_BYTES}
    with pq.ParquetWriter(file, schema, **options) as writer:
        group, size = [], 0
        for table in tables:
            group.append(table)
            size += table.nbytes
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))
