"""Reading any inputs in chunks, under one schema."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import arrow_ipc, delimited, json_records, lines, parquet, subtitles, workbooks
from emofast.tables.buffers import scalar
from emofast.tables.chunks import Chunk
from emofast.tables.columns import distinct
from emofast.tables.formats import DOCUMENTS, JSON_FORMATS, WORKBOOKS
from emofast.tables.nested_fields import with_fields
from emofast.tables.read_options import ReadContext, ReadOptions
from emofast.tables.schemas import conform, spelled_as, unite
from emofast.tables.sources import Source
from emofast.tables.stringify import as_text, json_objects
from emofast.tables.unpacking import on_disk

_READERS: dict[str, Callable[[Source, ReadContext], Iterator[Chunk]]] = {
    **dict.fromkeys(["csv", "tsv"], delimited.read_delimited),
    **dict.fromkeys(JSON_FORMATS, json_records.read_json),
    **dict.fromkeys(["srt", "vtt"], subtitles.read_subtitles),
    **dict.fromkeys(WORKBOOKS, workbooks.read_sheet),
    "txt": lines.read_lines,
    "parquet": parquet.read_parquet,
    "arrow": arrow_ipc.read_arrow,
    DOCUMENTS: lines.read_documents,
}
_SAMPLE_ROWS = 1000  # enough to tell which column holds prose


@dataclass(frozen=True)
class Scan:
    """A first look at some sources, which fixes their columns before any row is passed on."""

    sources: list[Source]
    schemas: list[pa.Schema]  # one for each source
    sample: pa.Table  # the first rows, with the columns of all sources
    derived: frozenset[str]  # the columns that repeat a field of another
    context: ReadContext
    _begun: dict[int, Iterator[Chunk]]

    @property
    def name(self) -> str:
        """What messages call the whole input."""
        return self.sources[0].name if len(self.sources) == 1 else "The input"

    def filled(self) -> Iterator[tuple[Source, pa.Schema]]:
        """The sources that have columns, as an empty JSON file has not, and their schemas."""
        for source, schema in zip(self.sources, self.schemas, strict=True):
            if set(schema.names) - set(source.partitions):
                yield source, schema

    def chunks(self, index: int, only: Sequence[str] | None = None) -> Iterator[Chunk]:
        """The chunks of one source, with the columns that it has, or at least with `only`."""
        begun = self._begun.pop(index, None)
        return begun or _read_chunks(self.sources[index], replace(self.context, only=only))

    def tables(
        self, indices: Iterable[int] | None = None, text: str = "", only: Sequence[str] = ()
    ) -> Iterator[pa.Table]:
        """Every row of all sources or of some. A bad row, or a nested `text`, is an error."""
        schema = (self.sample.select(only) if only else self.sample).schema
        for index in range(len(self.sources)) if indices is None else indices:
            for chunk in self.chunks(index, only or None):
                if chunk.bad_rows:
                    raise InputError(f"{chunk.bad_rows[0]} Correct or delete that row.")
                if text:
                    check_flat(chunk, text)
                yield conform(chunk.table, schema)
            self.sources[index].check_unchanged()

    def texts(self, column: str, indices: Iterable[int] | None = None) -> Iterator[pa.Array]:
        """One column of `tables`, as strings."""
        return (as_text(table[column]) for table in self.tables(indices, column, [column]))


def check_flat(chunk: Chunk, text: str) -> None:
    """Refuse objects and lists in the column of texts."""
    names = spelled_as(chunk.table.column_names, [text])
    field = chunk.table.field(names.index(text)) if text in names else None
    if field and (field.name in chunk.nested or pa.types.is_nested(field.type)):
        raise InputError(
            f'The column "{text}" holds objects or lists, which are no texts. Choose another '
            f"with `text=`, or a field inside it, as in {text}.text."
        )


@contextmanager
def open_scan(
    sources: Iterable[Source], options: ReadOptions, expect: Sequence[str], **context_fields: Any
) -> Iterator[Scan]:
    """Find the columns of some sources, and hold open those that must not be read twice."""
    context = ReadContext(**vars(options), expect=expect, **context_fields)
    with ExitStack() as stack:
        kept, schemas, samples, begun = [], [], list[pa.Table](), dict[int, Iterator[Chunk]]()
        derived = frozenset[str]()
        for index, source in enumerate(sources):
            if source.format in JSON_FORMATS:
                with blaming(source):
                    source = on_disk(source, stack) if source.is_pipe else source
                    if source.format == "json" and json_records.holds_lines(source, context):
                        source = replace(source, format="jsonl")
                    first = json_records.outline_json(source, context, _SAMPLE_ROWS)
                first = _completed(first, source, context)
            else:
                first = next(chunks := _read_chunks(source, context))
                if index == 0 or source.is_pipe:
                    begun[index] = chain([first], chunks)
            if first.bad_rows and not first.table.column_names:
                raise InputError(f"{first.bad_rows[0]} Check the file, or give `format=`.")
            if sum(map(len, samples)) < _SAMPLE_ROWS:
                samples.append(first.table.slice(0, _SAMPLE_ROWS))
            kept.append(source)
            schemas.append(first.table.schema)
            derived |= first.derived
        schema = unite(schemas)
        if not schema.names:  # JSON without a record
            schema = pa.schema([(name, pa.string()) for name in context.expect[:1]])
        table = pa.concat_tables(conform(table, schema) for table in samples)
        yield Scan(kept, schemas, table, derived, context, begun)


def _read_chunks(source: Source, context: ReadContext) -> Iterator[Chunk]:
    format = "csv" if source.format == "txt" and context.separator else source.format
    with blaming(source):
        for chunk in _READERS[format](source, context):
            yield _completed(chunk, source, context)


def _completed(chunk: Chunk, source: Source, context: ReadContext) -> Chunk:
    """With distinct names, and with its Hive keys and the expected fields as further columns."""
    table, records = chunk.table, chunk.records
    table = table.rename_columns(distinct(table.column_names))
    if metadata := chunk.table.schema.metadata:
        table = table.replace_schema_metadata(metadata)
    for key, value in source.partitions.items():
        if key not in table.column_names:
            table = table.append_column(key, pa.repeat(scalar(value), len(table)))
            records = records and json_objects(table.select([key]), records)
    return with_fields(replace(chunk, table=table, records=records), context.expect)


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Turn whatever a library finds wrong with a file into a message that names the file."""
    damage = OSError, ValueError, EOFError, SyntaxError, RuntimeError, zlib.error
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(
            f"{source.name} cannot be read: {os.strerror(error.errno or 0)}. Check the path."
        ) from error
    except (*damage, zipfile.BadZipFile, pa.ArrowException) as error:
        # The machine's fault or the network's, such as a full disk.
        if getattr(error, "errno", None) or "AWS Error" in str(error):
            raise
        raise InputError(
            f"{source.name} is cut off, damaged, or not {source.format} "
            f"({' '.join(str(error).split())[:120]}). Get it again, or give its `format=`."
        ) from error
