"""Reading any input: in chunks under one schema, or whole."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import columnar, delimited, header, json_lines, lines, sheets
from emofast.tables.cells import as_text, scalar
from emofast.tables.columns import choose_text_column, find_column
from emofast.tables.formats import DOCUMENTS, Chunk, ReadOptions, split_format
from emofast.tables.quoting import Dialect
from emofast.tables.rendering import json_objects
from emofast.tables.schemas import conform, unite
from emofast.tables.sources import Inputs, PathLike, Source, find_sources, on_disk

_Readers = dict[str, Callable[[Source, ReadOptions, Sequence[str]], Iterator[Chunk]]]
_READERS: _Readers = {
    "csv": delimited.read_delimited,
    "tsv": delimited.read_delimited,
    "txt": lines.read_lines,
    "jsonl": json_lines.read_json_lines,
    "parquet": columnar.read_parquet,
    "arrow": columnar.read_arrow,
    "xlsx": sheets.read_sheet,
    DOCUMENTS: lines.read_documents,
}
_SURVEYORS = _READERS | {"jsonl": partial(json_lines.read_json_lines, outline=True)}
_AS_FOUND = ReadOptions()
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Survey:
    """A first look at some sources, which fixes their columns before any row is passed on.

    Attributes
    ----------
    sources : list of Source
    schemas : list of pyarrow.Schema
        One for each source.
    sample : pyarrow.Table
        The first rows, with the columns of all sources.
    """

    sources: list[Source]
    schemas: list[pa.Schema]
    sample: pa.Table
    options: ReadOptions
    expect: Sequence[str]
    _begun: dict[int, Iterator[Chunk]]

    @property
    def name(self) -> str:
        """What messages call the whole input."""
        return self.sources[0].name if len(self.sources) == 1 else "The input"

    def text_column(self, wanted: str | None) -> str:
        """The column of texts, which every source that has any columns must have."""
        text = choose_text_column(self.sample, wanted, source=self.name)
        for source, schema in zip(self.sources, self.schemas, strict=True):
            if set(schema.names) - set(source.partitions):
                find_column(schema.names, text, source=source.name, flag="--text")
        if pa.types.is_nested(kind := self.sample[text].type):
            raise InputError(f'The column "{text}" holds {kind}. Choose another with --text.')
        return text

    def chunks(self, index: int) -> Iterator[Chunk]:
        """The chunks of one source, with the columns that it has."""
        begun = self._begun.pop(index, None)
        return begun or read_chunks(self.sources[index], self.options, self.expect)

    def tables(self, indices: Iterable[int] | None = None) -> Iterator[pa.Table]:
        """Every row of all sources or of some, under the sample's schema. A bad row is an error."""
        for index in range(len(self.sources)) if indices is None else indices:
            for chunk in self.chunks(index):
                if chunk.bad_rows:
                    raise InputError(f"{chunk.bad_rows[0]} Correct or delete that row.")
                yield conform(chunk.table, self.sample.schema)

    def texts(self, column: str, indices: Iterable[int] | None = None) -> Iterator[pa.Array]:
        """One column of `tables`, as strings."""
        return (as_text(table[column]) for table in self.tables(indices))

    def portable(self, sources: Iterable[Source] | None = None) -> "Survey":
        """For another process to read: these sources or its own, with no row and no open file."""
        moved = [source.absolute() for source in (self.sources if sources is None else sources)]
        sample = pa.Table.from_batches([], self.sample.schema)
        return replace(self, sources=moved, schemas=[], sample=sample, _begun={})


@contextmanager
def survey(
    sources: Iterable[Source], options: ReadOptions, expect: Sequence[str]
) -> Iterator[Survey]:
    """Find the columns of some sources, and hold open those that must not be read twice."""
    with ExitStack() as stack:
        kept, schemas, samples, begun = [], [], list[pa.Table](), dict[int, Iterator[Chunk]]()
        for index, source in enumerate(sources):
            if source.format == "jsonl":  # A key may first appear on the last line.
                with _blaming(source):
                    source = on_disk(source, stack)
            chunks = read_chunks(source, options, expect, _SURVEYORS)
            first = next(chunks)
            schema = first.table.schema
            if source.format == "jsonl":
                schema = unite(chain([schema], (chunk.table.schema for chunk in chunks)))
            elif index == 0 or source.is_pipe:
                begun[index] = chain([first], chunks)
            if first.bad_rows and not len(first.table) and not schema.names:
                raise InputError(f"{first.bad_rows[0]} Check the file, or give --input-format.")
            if sum(map(len, samples)) < _SAMPLE_ROWS:
                samples.append(first.table.slice(0, _SAMPLE_ROWS))
            kept.append(source)
            schemas.append(schema)
        schema = unite(schemas)
        if not schema.names:  # JSON Lines without a line
            schema = pa.schema([(name, pa.string()) for name in expect[:1]])
        sample = pa.concat_tables(conform(table, schema) for table in samples)
        yield Survey(kept, schemas, sample, options, expect, begun)


def read_chunks(
    source: Source, options: ReadOptions, expect: Sequence[str], readers: _Readers = _READERS
) -> Iterator[Chunk]:
    """The chunks of one source, with its Hive keys as further columns."""
    format = "csv" if source.format == "txt" and options.separator else source.format
    with _blaming(source):
        for chunk in readers[format](source, options, expect):
            table = chunk.table.rename_columns(header.distinct(chunk.table.column_names))
            table = table.replace_schema_metadata(chunk.table.schema.metadata)
            records = chunk.records
            for key, value in source.partitions.items():
                if key not in table.column_names:
                    table = table.append_column(key, pa.repeat(scalar(value), len(table)))
                    records = records and json_objects(table.select([key]), records)
            yield replace(chunk, table=table, records=records)


def row_groups(source: Source) -> list[tuple[int, int]]:
    """The rows and the unpacked bytes of each row group, if it is a plain Parquet file."""
    if source.format != "parquet" or source.is_pipe or split_format(source.path.name)[1]:
        return []
    with _blaming(source), ExitStack() as stack:
        metadata = columnar.open_parquet(source, stack).metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [(group.num_rows, group.total_byte_size) for group in groups if group.num_rows]


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    """Turn whatever a library finds wrong with a file into a message that names the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(
            f"{source.name} cannot be read: {os.strerror(error.errno or 0)}. Check the path."
        ) from error
    except (OSError, ValueError, pa.ArrowException) as error:
        # The machine's fault or the network's, such as a full disk.
        if getattr(error, "errno", None) or "AWS Error" in str(error):
            raise
        raise InputError(
            f"{source.name} is cut off, damaged, or not {source.format} "
            f"({' '.join(str(error).split())[:120]}). Get it again, or give its --input-format."
        ) from error


def read_table(
    inputs: Inputs, options: ReadOptions = _AS_FOUND, *, expect: Sequence[str] = ()
) -> pa.Table:
    """Read files into one table.

    Parameters
    ----------
    inputs : path or list of paths
        Files, folders, globs, or ``"-"`` for standard input. Their columns unite by name.
    options : ReadOptions
    expect : sequence of str
        Names of columns, any of which marks the header under a title.

    Returns
    -------
    pyarrow.Table
        Cells of text formats are strings. Other formats keep their types.
    """
    with survey(find_sources(inputs, options.format), options, expect) as found:
        return pa.concat_tables(found.tables())


def read_text(path: PathLike) -> str:
    """The text of a file, decompressed and decoded, with ``\\n`` for every line end."""
    source = Source(Path(path), str(path), "txt")
    with _blaming(source):
        return lines.whole_text(source, None).replace("\r\n", "\n").replace("\r", "\n")


def read_rows(path: PathLike) -> list[tuple[int, list[str]]]:
    """The line number and the cells of each row that has any. No header is assumed.

    Rows may differ in width, and empty cells at their ends are left out. A text file is split at
    the separator that most of its lines hold. The names of a Parquet or JSON table are row 1.
    """
    format = split_format(Path(path).name)[0] or "txt"
    if format == "xlsx":
        with _blaming(source := Source(Path(path), str(path), format)):
            rows = list(enumerate(sheets.text_rows(sheets.open_sheet(source, None, ())[0]), 1))
    elif format in ("csv", "tsv", "txt"):
        rows = list(_split_rows(delimited.end_line(read_text(path).encode()), format))
    else:
        table = read_table(path)
        columns = (as_text(column).to_pylist() for column in table.columns)
        body = ([cell or "" for cell in row] for row in zip(*columns, strict=True))
        rows = list(enumerate([table.column_names, *body], 1))
    return [(number, row[:width]) for number, row in rows if (width := header.width(row))]


def _split_rows(text: bytes, format: str) -> Iterator[tuple[int, list[str]]]:
    separators, start = delimited.candidate_separators(text, format)
    text, line, position = text[start:], 2 if start else 1, 0
    all_lines = text.splitlines()
    separator = max(separators, key=lambda found: sum(found in line for line in all_lines))
    if b'"' not in text:  # Each line is then a row, and splitting it is far quicker than parsing.
        mark = separator.decode()
        yield from enumerate((row.decode().split(mark) for row in all_lines), line)
        return
    for record in Dialect(separator).records(text):
        yield line, [cell.decode() for cell in record.cells]
        line, position = line + text.count(b"\n", position, record.end), record.end
