"""What a reader yields."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa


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
