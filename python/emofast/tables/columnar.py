"""Reading and writing Parquet and Arrow IPC. Columns keep their types, but for views."""

import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables import formats
from emofast.tables.formats import Chunk, ReadOptions
from emofast.tables.sources import Source, on_disk, open_source
from emofast.tables.stores import Stored

MAX_CHUNK_ROWS = 1 << 16
ROW_GROUP_BYTES = 24 << 20
_READ_BUFFER_BYTES = 1 << 20
_ARROW_FILE_MAGIC = b"ARROW1"


def open_parquet(source: Source, stack: ExitStack) -> Any:
    """A ``ParquetFile`` that reads little ahead."""
    import pyarrow.parquet as pq

    path = on_disk(source, stack).path
    data = stack.enter_context(
        path.open_native() if isinstance(path, Stored) else pa.OSFile(str(path))
    )
    return pq.ParquetFile(
        data, pre_buffer=False, buffer_size=_READ_BUFFER_BYTES, page_checksum_verification=True
    )


def read_parquet(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """Chunks of a few megabytes, however large the row groups are."""
    with ExitStack() as stack:
        file = open_parquet(source, stack)
        start, stop = source.span[1:3] if source.span else (0, file.metadata.num_rows)
        if start == stop:
            yield Chunk(_table([], file.schema_arrow), 1.0)
            return
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        edges = [0, *accumulate(group.num_rows for group in groups)]
        wanted = range(bisect_right(edges, start) - 1, bisect_left(edges, stop))
        # The stored size says little of repeated values, so the first rows are weighed too.
        probe = next(file.iter_batches(64, wanted, use_threads=False))
        stored = (group.total_byte_size / group.num_rows for group in groups if group.num_rows)
        rows = _rows_per_chunk(max(probe.nbytes / len(probe), *stored))
        done = edges[wanted.start]
        for batch in file.iter_batches(rows, wanted, use_threads=False):
            own = batch[max(start - done, 0) : stop - done]
            done = min(done + len(batch), stop)
            if len(own):
                own.validate(full=True)
                yield Chunk(_table([own], own.schema), (done - start) / (stop - start))
            if done == stop:
                return


def read_arrow(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """Chunks of an Arrow file or stream, however large its batches are."""
    with ExitStack() as stack:
        stream = stack.enter_context(open_source(on_disk(source, stack)))
        mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        data = pa.py_buffer(mapped)
        if mapped[: len(_ARROW_FILE_MAGIC)] == _ARROW_FILE_MAGIC:
            reader = pa.ipc.open_file(data)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = batches = pa.ipc.open_stream(data)
        done = 0
        for batch in filter(len, batches):
            batch.validate()
            rows = _rows_per_chunk(batch.get_total_buffer_size() / len(batch))
            for start in range(0, len(batch), rows):
                piece = batch.slice(start, rows)
                piece.validate(full=True)
                table = _table([piece], piece.schema)
                done += table.nbytes + 1
                yield Chunk(table, min(done / len(mapped), 1.0))
                if hasattr(mapped, "madvise"):  # Pages that were read would count as our memory.
                    mapped.madvise(mmap.MADV_DONTNEED)
        if not done:
            yield Chunk(_table([], reader.schema), 1.0)


def _table(batches: list[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    """Without the views that polars writes: each slice of one would carry all the others' bytes."""
    table = pa.Table.from_batches(batches, schema)
    plain = pa.schema(map(_without_views, schema), schema.metadata)
    return table if plain == schema else table.cast(plain)


def _without_views(field: pa.Field) -> pa.Field:
    kind = field.type
    if pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    elif pa.types.is_dictionary(kind):
        values = _without_views(field.with_type(kind.value_type)).type
        kind = pa.dictionary(kind.index_type, values, kind.ordered)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_without_views, kind))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_views(kind.value_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_without_views(kind.value_field))
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_without_views(kind.value_field), kind.list_size)
    return field.with_type(kind)


def _rows_per_chunk(row_bytes: float) -> int:
    return max(1, min(MAX_CHUNK_ROWS, int(formats.BLOCK_BYTES / max(row_bytes, 1))))


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Write tables as one Parquet file."""
    import pyarrow.parquet as pq

    # Scores hardly repeat, and trying a dictionary on them is most of the cost of writing them.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(file, schema, use_dictionary=repeating) as writer:
        group, size = [], 0
        for table in tables:
            group.append(table)
            size += table.nbytes
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))


def write_arrow(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Write tables as one Arrow IPC file."""
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
    dictionaries: dict[int, pa.Array] = {}
    with pa.ipc.new_file(file, schema, options=options) as writer:
        for batch in (batch for table in tables for batch in table.to_batches() if len(batch)):
            columns = batch.columns
            for index, column in enumerate(columns):
                if pa.types.is_dictionary(column.type):
                    columns[index] = _extend(dictionaries.get(index, column.dictionary), column)
                    dictionaries[index] = columns[index].dictionary
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _extend(known: pa.Array, column: pa.Array) -> pa.Array:
    """The column on a dictionary that begins with `known`: in a file, one may only grow."""
    if column.dictionary.equals(known):
        return column
    new = column.dictionary.filter(pc.invert(pc.is_in(column.dictionary, known)))
    values = pa.concat_arrays([known, new])
    indices = pc.index_in(column.dictionary, values).take(column.indices)
    return pa.DictionaryArray.from_arrays(
        indices.cast(column.type.index_type), values, ordered=column.type.ordered
    )
