"""The formats, the options for reading them, and what a reader yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from emofast.errors import InputError

BLOCK_BYTES = 3 << 20  # Large enough to hide Python's share; a run holds about ten at once.
MAX_ROW_BYTES = 128 << 20  # A row takes about ten times its size in memory.

FORMAT_OF = {
    **{name: name for name in ["csv", "tsv", "txt", "jsonl", "json", "parquet", "arrow", "xlsx"]},
    **{name: name for name in ["xls", "ods", "srt", "vtt"]},
    **{"tab": "tsv", "text": "txt", "lines": "txt", "ndjson": "jsonl", "pq": "parquet"},
    **{"arrows": "arrow", "feather": "arrow", "ipc": "arrow", "xlsm": "xlsx"},
}
COMPRESSION_OF = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd"}
WORKBOOKS = ("xlsx", "xls", "ods")
DOCUMENTS = "documents"


@dataclass(frozen=True)
class ReadOptions:
    r"""What to assume of a file. None leaves it to be found.

    Parameters
    ----------
    format : str, optional
        A file extension, or ``"documents"`` for one row per file.
    encoding : str, optional
        With ``":replace"`` after it, bytes that do not fit become U+FFFD.
    separator : str, optional
        One character, or ``"tab"``.
    sheet : str, optional
        The sheet of a workbook.
    header : bool, default=True
        Without one, the columns are ``column_1``, ``column_2`` and so on.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from emofast.agreement import ReadOptions, read_ratings
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "votes.dat")
    ...     _ = path.write_text("item;rater;label\n1;ann;joy")
    ...     read_ratings(path, options=ReadOptions(format="csv", separator=";")).raters
    ['ann']
    """

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool = True


@dataclass(frozen=True)
class ReadContext(ReadOptions):
    """The user's options, with what the caller wants of the input."""

    expect: Sequence[str] = ()  # Any of these marks the header; dotted ones may be nested fields.
    only: Sequence[str] | None = None  # the columns that are needed, where others are dear
    glance: bool = False  # whether the first block of JSON is taken to have all the keys
    notes: list[str] = field(default_factory=list)  # gets what was skipped or assumed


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
    """Some megabytes of a file. A file is always cut into the same chunks, at least one."""

    table: pa.Table
    progress: float  # how much of the file has been read, from 0 to 1
    bad_rows: Sequence[BadRow] = ()
    records: pa.Array | None = None  # for JSON, each row as it was written
    keys: Sequence[str] = ()  # all that those have
    nested: frozenset[str] = frozenset()  # the columns in which some strings spell objects or lists
    derived: frozenset[str] = frozenset()  # the columns that repeat a field of another
    is_lines: bool = False  # whether the rows are the lines of a plain text


def split_format(name: str) -> tuple[str | None, str | None]:
    """The format and the compression that the end of a file's name, as in ``a.csv.gz``, gives."""
    *rest, last = name.lower().split(".")[1:] or [""]
    if last in COMPRESSION_OF:
        return FORMAT_OF.get(rest[-1] if rest else ""), COMPRESSION_OF[last]
    return FORMAT_OF.get(last), None


def choose_format(path: object, wanted: str | None, parameter: str) -> tuple[str, str | None]:
    """The format and the compression that were asked for, or else that the extension gives."""
    own, compression = split_format(Path(str(path)).name)
    found, asked = split_format(f".{wanted}") if wanted else (own, None)
    if found is None:
        problem = f'"{wanted}" is no format' if wanted else f"The name {path} tells no format"
        names = ", ".join(dict.fromkeys(FORMAT_OF.values()))
        raise InputError(f"{problem}. Give `{parameter}=` one of {names}.")
    return found, asked or compression


def too_long(name: str, line: int, limit: int = 0) -> InputError:
    """The error for what must be held whole, and is past its limit."""
    return InputError(
        f"{name}, line {line}: the row or text is longer than the limit of "
        f"{(limit or MAX_ROW_BYTES) >> 20} MB. Split it, or close its quote."
    )
