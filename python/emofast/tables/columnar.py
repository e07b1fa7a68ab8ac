"""Reading and writing Parquet and Arrow IPC. Columns keep their types, but for views and runs."""

import json
import mmap
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import accumulate
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables import formats
from emofast.tables.buffers import integers
from emofast.tables.decoding import on_disk
from emofast.tables.formats import Chunk, ReadContext
from emofast.tables.locations import READ_BYTES
from emofast.tables.schemas import retyped, with_wide_indices
from emofast.tables.sources import Source

MAX_CHUNK_ROWS = 24_000  # about a block of tweets
ROW_GROUP_BYTES = 24 << 20
_DICTIONARY_BYTES = 1 << 18  # Room for categories, while a column of texts gives up soon.
_MAPPED_BYTES = 64 << 20  # A larger batch is mapped, so as not to be held whole.
# Each slice of the views that polars writes would carry all the others' bytes.
_WITHOUT_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}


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
            yield Chunk(_table(pa.Table.from_batches([], schema), schema, 0), 1.0)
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
                table = _table(pa.Table.from_batches([own]), schema, done - len(own))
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


def read_arrow(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """Chunks of an Arrow file or stream, however large its batches are."""
    with ExitStack() as stack:
        source = on_disk(source, stack, local=True)
        file = stack.enter_context(source.path.open())
        is_stream = not file.peek().startswith(b"ARROW1")
        count = 0 if is_stream else pa.ipc.open_file(file).num_record_batches
        data = mapped = None
        if source.size > _MAPPED_BYTES * max(count, 1):
            data = pa.py_buffer(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        reader = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(data or file)
        batches = reader if is_stream else map(reader.get_batch, range(count))
        schema = retyped(reader.schema, with_wide_indices) if is_stream else reader.schema
        done = size = 0
        for batch in filter(len, batches):
            batch.validate()
            rows = _rows_per_chunk(batch.get_total_buffer_size() / len(batch))
            for start in range(0, len(batch), rows):
                table = _table(pa.Table.from_batches([batch.slice(start, rows)]), schema, done)
                if mapped:  # Pages that were read would count as our memory.
                    table = pa.Table.from_batches([pa.concat_batches(table.to_batches())])
                    if hasattr(mapped, "madvise"):
                        mapped.madvise(mmap.MADV_DONTNEED)
                done, size = done + len(table), size + table.nbytes
                yield Chunk(table, min(size / source.size, 1.0))
                source.check_unchanged()  # To touch a page that was cut off kills the process.
        if not done:
            yield Chunk(_table(pa.Table.from_batches([], schema), schema, 0), 1.0)


def _table(table: pa.Table, schema: pa.Schema, first_row: int) -> pa.Table:
    table.validate(full=True)
    for index, field in enumerate(schema):
        if pa.types.is_run_end_encoded(field.type):
            field = field.with_type(field.type.value_type)
            table = table.set_column(index, field, pc.run_end_decode(table[index]))
            schema = schema.set(index, field)
    plain = retyped(schema, lambda kind: _WITHOUT_VIEWS.get(str(kind), kind))
    table = table if plain == table.schema else table.cast(plain)
    return _with_pandas_index(table, first_row) if schema.pandas_metadata else table


def _with_pandas_index(table: pa.Table, first_row: int) -> pa.Table:
    """pandas keeps an even run of ids in its notes alone, and the type of the column labels."""
    notes = table.schema.pandas_metadata | {"column_indexes": []}
    for place, index in enumerate(notes.get("index_columns", [])):
        if isinstance(index, dict) and index["name"] is not None:
            name = str(index["name"])
            own = f"__index_level_{place}__" if name in table.column_names else name
            ids = index["start"] + index["step"] * (first_row + np.arange(len(table)))
            table, notes["index_columns"][place] = table.append_column(own, integers(ids)), own
            kinds = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            notes["columns"].append({"name": name, "field_name": own} | kinds)
    return table.replace_schema_metadata(table.schema.metadata | {b"pandas": json.dumps(notes)})


def _rows_per_chunk(row_bytes: float) -> int:
    return max(1, min(MAX_CHUNK_ROWS, int(formats.BLOCK_BYTES / max(row_bytes, 1))))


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


def write_arrow(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Write tables as one Arrow IPC file. A column has one dictionary, or polars refuses it."""
    coded = {i: field for i, field in enumerate(schema) if pa.types.is_dictionary(field.type)}
    known = {index: pa.nulls(0, field.type.value_type) for index, field in coded.items()}
    schema = retyped(schema, lambda kind: kind.value_type if pa.types.is_dictionary(kind) else kind)
    for index, field in coded.items():  # Only those inside lists and structs are given up.
        schema = schema.set(index, field)
    batches: Iterable[Any] = (b for table in tables for b in table.cast(schema).to_batches())
    with tempfile.TemporaryFile() as scratch, pa.ipc.new_file(file, schema) as writer:
        if known:  # The rows wait until all categories are known.
            with pa.ipc.new_stream(scratch, schema) as waiting:
                for batch in batches:
                    waiting.write_batch(batch)
                    for index, values in known.items():
                        known[index] = pa.concat_arrays([values, batch[index].dictionary]).unique()
            scratch.seek(0)
            batches = pa.ipc.open_stream(scratch)
        for batch in batches:
            for index, values in known.items():
                codes = pc.index_in(batch[index].dictionary, values).take(batch[index].indices)
                column = pa.DictionaryArray.from_arrays(codes, values).cast(coded[index].type)
                batch = batch.set_column(index, coded[index], column)
            writer.write_batch(batch)
