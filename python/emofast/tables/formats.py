"""The formats, the options for reading them, and what a reader yields."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.stores import Stored

BLOCK_BYTES = 2 << 20
MAX_ROW_BYTES = 128 << 20
MAX_COLUMNS = 20_000

FORMAT_OF = {
    "csv": "csv",
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    **dict.fromkeys(["txt", "text", "lines"], "txt"),
    **dict.fromkeys(["jsonl", "ndjson", "json"], "jsonl"),
    **dict.fromkeys(["parquet", "pq"], "parquet"),
    **dict.fromkeys(["arrow", "arrows", "feather", "ipc"], "arrow"),
    **dict.fromkeys(["xlsx", "xlsm"], "xlsx"),
}
COMPRESSION_OF = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd"}
FORMAT_NAMES = ", ".join(dict.fromkeys(FORMAT_OF.values()))
TEXT_FORMATS = ("csv", "tsv", "txt", "jsonl")
DOCUMENTS = "documents"


@dataclass(frozen=True)
class ReadOptions:
    """What to assume of the input. None leaves it to be found.

    Attributes
    ----------
    format : str, optional
        csv, tsv, txt, jsonl, parquet, arrow, xlsx, or ``"documents"`` for one row per file.
    encoding : str, optional
    separator : str, optional
        One character, or ``"tab"``.
    sheet : str, optional
        The sheet of a workbook.
    header : bool
        False if the first row is data. The columns are then ``column_1``, ``column_2`` and so on.
    """

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool = True


@dataclass(frozen=True)
class BadRow:
    """A row that could not be read."""

    file: str
    line: int
    cause: str
    content: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}."


@dataclass(frozen=True)
class Chunk:
    """Some megabytes of a file. A file is always cut into the same chunks, at least one.

    Attributes
    ----------
    table : pyarrow.Table
    progress : float
        How much of the file has been read, from 0 to 1.
    bad_rows : tuple of BadRow
    notes : tuple of str
        What was skipped or assumed.
    records : pyarrow.Array or None
        For JSON Lines, each row as it was written.
    """

    table: pa.Table
    progress: float
    bad_rows: tuple[BadRow, ...] = ()
    notes: tuple[str, ...] = ()
    records: pa.Array | None = None


def split_format(name: str) -> tuple[str | None, str | None]:
    """The format and the compression that the end of a name, such as ``csv.gz``, stands for."""
    *rest, last = name.lower().split(".")
    if last in COMPRESSION_OF:
        return FORMAT_OF.get(rest[-1] if rest else ""), COMPRESSION_OF[last]
    return FORMAT_OF.get(last), None


def choose_format(path: Path | Stored, wanted: str | None, flag: str) -> tuple[str, str | None]:
    """The format and the compression that were asked for, or else that the extension gives."""
    found, compression = split_format("".join(Path(path.name).suffixes))
    if wanted:
        found, asked = split_format(wanted)
        if found is None:
            raise InputError(f'"{wanted}" is no format. Give {flag} one of {FORMAT_NAMES}.')
        return found, asked or compression
    if found is None:
        raise InputError(f"The name {path} does not tell its format. Give {flag}: {FORMAT_NAMES}.")
    return found, compression


def row_too_long(name: str, line: int) -> InputError:
    """The error for a row past `MAX_ROW_BYTES`."""
    return InputError(
        f"{name}, line {line}: the row is longer than the limit of {MAX_ROW_BYTES >> 20} MB. "
        "Split it, or close its quote."
    )
