"""Reading a whole input: as a table, as text, or as rows of cells."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from emofast.tables import delimited, header, lines, workbooks
from emofast.tables.decoding import whole_text
from emofast.tables.dialects import Dialect
from emofast.tables.formats import WORKBOOKS, split_format
from emofast.tables.locations import Location, PathLike
from emofast.tables.read_options import ReadContext, ReadOptions
from emofast.tables.scanning import blaming, open_scan
from emofast.tables.sources import Inputs, Source, find_sources
from emofast.tables.stringify import as_text

_AS_FOUND = ReadOptions()


def read_table(
    inputs: Inputs,
    options: ReadOptions = _AS_FOUND,
    *,
    expect: Sequence[str] = (),
    notes: list[str] | None = None,
) -> pa.Table:
    """Read files, folders, globs or ``"-"`` into one table. Their columns unite by name.

    Cells of text formats are strings; other formats keep their types. Any name in `expect` marks
    the header under a title, or is a nested field. `notes` gets what was skipped or assumed.
    """
    notes = [] if notes is None else notes
    with open_scan(
        find_sources(inputs, options.format, notes), options, expect, notes=notes
    ) as scan:
        table = pa.concat_tables(scan.tables())
    notes[:] = dict.fromkeys(notes)
    return table


def read_text(path: PathLike) -> str:
    """The text of a file, decompressed and decoded, with ``\\n`` for every line end."""
    with blaming(source := Source(Location(Path(path)), str(path), "txt")):
        return (
            lines.unix_lines(bytes(whole_text(source, ReadContext()))).decode().replace("\r", "\n")
        )


def read_rows(path: PathLike) -> list[tuple[int, list[str]]]:
    """The line number and the cells of each row that has any. No header is assumed.

    Rows may differ in width, and empty cells at their ends are left out. A text file is split at
    the separator that most of its lines hold. The names of a Parquet or JSON table are row 1.
    """
    format = split_format(Path(path).name)[0] or "txt"
    if format in WORKBOOKS:
        with blaming(source := find_sources(path)[0]):
            rows = list(
                enumerate(workbooks.text_rows(workbooks.open_sheet(source, ReadContext())), 1)
            )
    elif format in ("csv", "tsv", "txt") and Path(path).suffix != ".zip":
        separators, start = delimited.candidate_separators(text := read_text(path).encode(), format)
        all_lines = text[start:].splitlines(keepends=True)
        mark = max(separators, key=lambda s: sum(ord(s) in line for line in all_lines))
        records = Dialect(mark).records(all_lines)
        starts = [0, *(record.end for record in records)]
        rows = [(at + 1 + (start > 0), r.cells) for at, r in zip(starts, records, strict=False)]
    else:
        table = read_table(path)
        columns = (as_text(column).to_pylist() for column in table.columns)
        body = ([cell or "" for cell in row] for row in zip(*columns, strict=True))
        rows = list(enumerate([table.column_names, *body], 1))
    return [(number, row[:width]) for number, row in rows if (width := header.width(row))]
