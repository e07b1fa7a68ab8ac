"""Reading and writing xlsx workbooks."""

import datetime as dt
import math
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import header
from emofast.tables.cells import as_text, strings
from emofast.tables.formats import BLOCK_BYTES, Chunk, ReadOptions
from emofast.tables.rendering import spelled
from emofast.tables.sources import Source, on_disk

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 50_000_000
MAX_SHEET_ROWS = 1_048_575  # below the header
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_EXACT_NUMBERS = 10**15
_CHUNK_ROWS = 10_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*+(?<!/)>')
_TYPE_OF = {
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([bool]): pa.bool_(),
    frozenset([dt.date]): pa.date32(),
    frozenset([dt.datetime]): pa.timestamp("us"),
    frozenset([dt.date, dt.datetime]): pa.timestamp("us"),
}


def read_sheet(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """The rows below the header. A column of numbers or of dates alone keeps that type."""
    sheet, notes = open_sheet(source, options.sheet, expect)
    top = text_rows(sheet, header.SAMPLE_ROWS)
    if not any(map(header.width, top)):
        raise InputError(f"{source.name} is empty. It needs at least a header.")
    if options.header:
        index = header.find_header(top, expect)
        names, start = header.distinct(cell.strip() for cell in top[index]), index + 1
        notes += header.title_notes(source.name, top[:index])
    else:
        names, start = header.numbered_names(len(top[0])), header.first_filled(top)

    kinds: list[set[type]] = [set() for _ in names]
    for row in islice(_rows(sheet), start, None):
        for seen, value in zip(kinds, row, strict=True):
            if value != "":
                seen.add(type(_whole(value)))
    types = [_TYPE_OF.get(frozenset(seen), pa.string()) for seen in kinds]
    rows = islice(_rows(sheet), start, None)
    done = start
    while True:
        block = list(islice(rows, _CHUNK_ROWS))
        done += len(block)
        columns = [_column([row[i] for row in block], kind) for i, kind in enumerate(types)]
        table = pa.Table.from_arrays(columns, names=names)
        yield Chunk(table, min(done / sheet.height, 1.0), notes=tuple(notes))
        if len(block) < _CHUNK_ROWS:
            return


def open_sheet(source: Source, wanted: str | None, expect: Sequence[str]) -> tuple[Any, list[str]]:
    """The sheet that is wanted, else the first with an expected column, else the first in use."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with ExitStack() as stack:
            file = stack.enter_context(on_disk(source, stack).path.open("rb"))
            _check_size(file, source.name)
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            raise InputError(
                f'{source.name} has no sheet "{wanted}". Its sheets are '
                f"{', '.join(book.sheet_names)}. Choose one with --sheet."
            )
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(error) from error

    def merit(sheet: Any) -> tuple[bool, bool]:
        top = text_rows(sheet, header.MAX_TITLE_ROWS)
        return any(header.names_any(row, expect) for row in top), bool(top)

    best = max(sheets, key=merit)
    note = f'{source.name}: only the sheet "{best.name}" was read; --sheet names another.'
    return best, [note] * (sum(sheet.height > 0 for sheet in sheets) > 1)


def text_rows(sheet: Any, limit: int | None = None) -> list[list[str]]:
    """A sheet's first rows, as strings."""
    return [[_spell(value) for value in row] for row in islice(_rows(sheet), limit)]


def _rows(sheet: Any) -> Iterable[list[Any]]:
    return sheet.iter_rows(preserve_errors=True) if sheet.height else []


def _check_size(file: IO[bytes], name: str) -> None:
    """Refuse what would fill the memory: a sheet is held whole, from corner to corner."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB. "
                "Save it as CSV."
            )
        for member in archive.infolist():
            rows, letters = 0, {b"A"}
            with archive.open(member) as content:
                while block := content.read(BLOCK_BYTES):
                    if cells := _FILLED_CELL.findall(block):
                        rows = max(rows, int(cells[-1][1]))
                        letters.update(cell[0] for cell in cells)
            columns = max(sum((c - 64) * 26**i for i, c in enumerate(w[::-1])) for w in letters)
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"{name} has a sheet that spans more than the limit of {MAX_CELLS:,} cells. "
                    "Delete stray cells, or save it as CSV."
                )


def _whole(value: object) -> object:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value  # type: ignore[call-overload]


def _spell(value: object) -> str:
    value = getattr(value, "value", value)  # of an error, such as #N/A
    return str(value).upper() if isinstance(value, bool) else str(_whole(value))


def _column(values: list[object], kind: pa.DataType) -> pa.Array:
    empty = "" if kind == pa.string() else None
    return strings([_spell(value) or empty for value in values]).cast(kind)


def check_sheet_rows(rows: int) -> None:
    """Refuse more rows than a sheet holds."""
    if rows > MAX_SHEET_ROWS:
        raise InputError(
            f"There are more than the {MAX_SHEET_ROWS:,} rows that a sheet holds. "
            "Write CSV or Parquet."
        )


def write_sheet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    """Write tables as one sheet. A string is always a text cell, never a formula or a link."""
    import xlsxwriter

    if len(schema) > MAX_SHEET_COLUMNS:
        raise InputError(f"A sheet holds {MAX_SHEET_COLUMNS:,} columns. Choose some with --keep.")
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        styles = {
            dt.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            dt.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        rows = (row for table in tables for row in zip(*map(_values, table.columns), strict=True))
        try:
            for number, row in enumerate(chain([schema.names], rows)):
                check_sheet_rows(number)
                for index, value in enumerate(row):
                    _write_cell(sheet, number, index, value, styles.get(type(value)))
        except BaseException:
            sheet.row_data_fh.close()
            raise
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _values(column: pa.ChunkedArray) -> list[Any]:
    kind = column.type
    if pa.types.is_floating(kind):  # By way of its digits, a float32 0.1 stays 0.1.
        column = as_text(column).cast(pa.float64())
    elif pa.types.is_timestamp(kind) and kind.tz is None:  # Python's own have no nanoseconds.
        column = column.cast(pa.timestamp("us"), safe=False)
    elif not (pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind)):
        column = spelled(column)
    try:
        return list(column.to_pylist())
    except OverflowError:  # a year that neither Python nor a sheet has
        return list(spelled(column).to_pylist())


def _write_cell(sheet: Any, row: int, column: int, value: Any, date_style: Any) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, dt.date) and value.year > 1900:  # Sheets miscount the days of 1900.
        sheet.write_datetime(row, column, value, date_style)
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) < _EXACT_NUMBERS
    ):
        sheet.write_number(row, column, value)
    elif (length := len((text := str(value)).encode("utf-16-le")) // 2) > MAX_CELL_CHARACTERS:
        raise InputError(
            f"Row {row} has a cell of {length:,} characters, and a sheet's cell holds "
            f"{MAX_CELL_CHARACTERS:,}. Write CSV or Parquet, or leave the column out with --keep."
        )
    else:
        sheet.write_string(row, column, text)
