"""Writing tables in any format."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import arrow_ipc, parquet, xlsx
from emofast.tables.atomic import atomic_path
from emofast.tables.buffers import offsets_and_bytes, text_table
from emofast.tables.delimited_lines import delimited_lines
from emofast.tables.formats import JSON_FORMATS, choose_format
from emofast.tables.locations import PathLike
from emofast.tables.stringify import json_objects

WRITTEN_AS = {"xls": "xlsx", "ods": "xlsx", "srt": "csv", "vtt": "csv"}  # These are only read.
_ROWS_AT_ONCE = 1 << 16  # so that a large table is never held a second time, as text
_COMPRESSION_LEVEL = 3  # zstd's default. gzip's own, 9, would take most of a run.


@dataclass(frozen=True)
class Writer:
    """A way to write tables."""

    format: str
    compression: str | None = None
    verbatim: bool = False  # whether CSV and TSV go without the formula guard

    @classmethod
    def of(cls, path: Path, format: str | None = None, *, verbatim: bool = False) -> "Writer":
        """The writer for the format that is asked for, else for the path's extension."""
        format, compression = choose_format(path, format, "output_format")
        if format in WRITTEN_AS:
            raise InputError(f"{format} is read but not written. Write {WRITTEN_AS[format]}.")
        return cls(format, compression, verbatim)

    @property
    def is_text(self) -> bool:
        """Whether a file is just its `header` and any number of `lines`, end to end."""
        return self.format in ("csv", "tsv", "txt", "jsonl")

    @property
    def is_json(self) -> bool:
        """Whether rows are objects, which may extend those that were read."""
        return self.format in JSON_FORMATS

    def header(self, schema: pa.Schema) -> tuple[pa.Buffer, int]:
        """The start of a text file, and the number of cells guarded."""
        return self.lines(text_table(schema.names, [] if self.is_json else [schema.names]))

    def lines(self, table: pa.Table, records: pa.Array | None = None) -> tuple[pa.Buffer, int]:
        """Rows of a text file, and the number of cells guarded. JSON extends any `records`."""
        if self.is_json:
            lines, guarded = json_objects(table, records, "\n"), 0
        else:
            lines, guarded = delimited_lines(table, self.format, verbatim=self.verbatim)
        data = pa.py_buffer(offsets_and_bytes(lines)[1].data)
        if self.compression:  # gzip members and zstd frames may follow each other in one file.
            data = pa.Codec(self.compression, _COMPRESSION_LEVEL).compress(data)
        return data, guarded

    def prepared(self, table: pa.Table, records: pa.Array | None = None) -> pa.Table:
        """What `write` takes: the table, or for a JSON array a column of its items."""
        if self.format != "json":
            return table
        items = json_objects(table, records, ",\n")
        return pa.Table.from_arrays([items], names=["items"])

    def write(self, tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
        """Write a whole file."""
        if self.is_text:
            file.write(self.header(schema)[0])
            file.writelines(self.lines(table)[0] for table in tables)
            return
        packed = self.compression and pa.CompressedOutputStream(file, self.compression)
        try:
            with packed or nullcontext(file) as target:
                _WRITERS[self.format](tables, schema, target)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
            raise InputError(
                f"A column cannot be written as {self.format} ({error}). "
                "Choose another format, or leave the column out with `keep=`."
            ) from error


def _write_array(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    before = b"[\n"
    for items in filter(len, (chunk for table in tables for chunk in table[0].chunks)):
        file.write(before + offsets_and_bytes(items)[1][:-2].tobytes())
        before = b",\n"
    file.write(b"\n]\n" if before == b",\n" else b"[]\n")


_WRITERS = {
    "json": _write_array,
    "parquet": parquet.write_parquet,
    "arrow": arrow_ipc.write_arrow,
    "xlsx": xlsx.write_sheet,
}


def write_table(table: pa.Table, path: PathLike) -> None:
    """Write a table in the format of the path's extension, whole or not at all."""
    writer = Writer.of(Path(path))
    if writer.format == "xlsx":
        xlsx.check_sheet_rows(len(table))
    slices = (table.slice(start, _ROWS_AT_ONCE) for start in range(0, len(table), _ROWS_AT_ONCE))
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        writer.write(map(writer.prepared, slices), table.schema, file)
