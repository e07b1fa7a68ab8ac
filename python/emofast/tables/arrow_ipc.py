"""Reading and writing Arrow IPC files and streams, which Feather files are too."""

import mmap
import platform
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.chunks import Chunk
from emofast.tables.columnar import plain_table, rows_per_chunk
from emofast.tables.read_options import ReadContext
from emofast.tables.schemas import retyped, with_wide_indices
from emofast.tables.sources import Source
from emofast.tables.unpacking import on_disk

_MAPPED_BYTES = 64 << 20  # A larger batch is mapped, so as not to be held whole.


def read_arrow(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """Chunks of an Arrow file or stream, however large its batches are."""
    with ExitStack() as stack:
        given, source = source, on_disk(source, stack, local=True)
        # Windows cannot delete a temporary copy while any batch still points into its map.
        may_map = source is given or platform.system() != "Windows"
        file = stack.enter_context(source.path.open())
        is_stream = not file.peek().startswith(b"ARROW1")
        count = 0 if is_stream else pa.ipc.open_file(file).num_record_batches
        data = mapped = None
        if may_map and source.size > _MAPPED_BYTES * max(count, 1):
            data = pa.py_buffer(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        reader = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(data or file)
        batches = reader if is_stream else map(reader.get_batch, range(count))
        schema = retyped(reader.schema, with_wide_indices) if is_stream else reader.schema
        done = size = 0
        for batch in filter(len, batches):
            batch.validate()
            rows = rows_per_chunk(batch.get_total_buffer_size() / len(batch))
            for start in range(0, len(batch), rows):
                table = plain_table(pa.Table.from_batches([batch.slice(start, rows)]), schema, done)
                if mapped:  # Pages that were read would count as our memory.
                    table = pa.Table.from_batches([pa.concat_batches(table.to_batches())])
                    if hasattr(mapped, "madvise"):
                        mapped.madvise(mmap.MADV_DONTNEED)
                done, size = done + len(table), size + table.nbytes
                yield Chunk(table, min(size / source.size, 1.0))
                source.check_unchanged()  # To touch a page that was cut off kills the process.
        if not done:
            yield Chunk(plain_table(pa.Table.from_batches([], schema), schema, 0), 1.0)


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
