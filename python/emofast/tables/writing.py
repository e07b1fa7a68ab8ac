"""Writing tables in any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import columnar, rendering, sheets
from emofast.tables.atomic import atomic_path
from emofast.tables.cells import text_table
from emofast.tables.formats import TEXT_FORMATS, choose_format
from emofast.tables.sources import PathLike

_WRITERS = {
    "parquet": columnar.write_parquet,
    "arrow": columnar.write_arrow,
    "xlsx": sheets.write_sheet,
}
_ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Writer:
    """A way to write tables.

    Attributes
    ----------
    format : str
    compression : {"gzip", "zstd"} or None
    verbatim : bool
        Whether CSV and TSV go without the formula guard.
    """

    format: str
    compression: str | None = None
    verbatim: bool = False

    @classmethod
    def of(cls, path: Path, format: str | None = None, *, verbatim: bool = False) -> "Writer":
        """The writer for the format that is asked for, else for the path's extension."""
        return cls(*choose_format(path, format, "--output-format"), verbatim)

    @property
    def is_text(self) -> bool:
        """Whether a file is just its `header` and any number of `lines`, end to end."""
        return self.format in TEXT_FORMATS

    def header(self, schema: pa.Schema) -> tuple[pa.Buffer, int]:
        """The start of a text file, and the number of cells guarded."""
        return self.lines(text_table(schema.names, [schema.names] * (self.format != "jsonl")))

    def lines(self, table: pa.Table, records: pa.Array | None = None) -> tuple[pa.Buffer, int]:
        """Rows of a text file, and the number of cells guarded.

        In JSON Lines, the columns are added to the objects in `records`, if there are any.
        """
        if self.format == "jsonl":
            data, guarded = rendering.json_lines(table, records), 0
        else:
            separator = "," if self.format == "csv" else "\t"
            data, guarded = rendering.delimited_lines(table, separator, verbatim=self.verbatim)
        if self.compression:  # gzip members and zstd frames may follow each other in one file.
            data = pa.Codec(self.compression, 3).compress(data)
        return data, guarded

    def write(self, tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
        """Write a whole file."""
        if self.is_text:
            file.write(self.header(schema)[0])
            for table in tables:
                for start in range(0, len(table), _ROWS_AT_ONCE):
                    file.write(self.lines(table.slice(start, _ROWS_AT_ONCE))[0])
            return
        try:
            if self.compression:
                with pa.CompressedOutputStream(file, self.compression) as packed:
                    _WRITERS[self.format](tables, schema, packed)
            else:
                _WRITERS[self.format](tables, schema, file)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
            raise InputError(
                f"A column cannot be written as {self.format} ({error}). "
                "Choose another format, or leave the column out with --keep."
            ) from error


def write_table(table: pa.Table, path: PathLike) -> None:
    """Write a table in the format of the path's extension, whole or not at all.

    In CSV and TSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    writer = Writer.of(Path(path))
    if writer.format == "xlsx":
        sheets.check_sheet_rows(len(table))
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        writer.write([table], table.schema, file)
