"""Writing xlsx."""

import datetime as dt
import math
from collections.abc import Iterable
from itertools import chain
from typing import IO, Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.atomic import scratch_folder
from emofast.tables.stringify import as_text

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
MAX_SHEET_COLUMNS = 16_384  # Excel's limit
MAX_CELL_CHARACTERS = 32_767  # Excel's limit, in units of UTF-16
_EXACT_BELOW = {int: 10**15, float: math.inf}  # A sheet keeps 15 digits, and has no infinity.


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
        raise InputError(f"A sheet holds {MAX_SHEET_COLUMNS:,} columns. Choose some with `keep=`.")
    with scratch_folder() as scratch:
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
        column = as_text(column)
    try:
        return list(column.to_pylist())
    except OverflowError:  # a year that neither Python nor a sheet has
        return list(as_text(column).to_pylist())


def _write_cell(sheet: Any, row: int, column: int, value: Any, date_style: Any) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, dt.date) and value.year > 1900:  # Sheets miscount the days of 1900.
        sheet.write_datetime(row, column, value, date_style)
    elif isinstance(value, int | float) and abs(value) < _EXACT_BELOW[type(value)]:
        sheet.write_number(row, column, value)
    elif (length := len((text := str(value)).encode("utf-16-le")) // 2) > MAX_CELL_CHARACTERS:
        raise InputError(
            f"Row {row} has a cell of {length:,} characters, and a sheet's cell holds "
            f"{MAX_CELL_CHARACTERS:,}. Write CSV or Parquet, or leave the column out with `keep=`."
        )
    else:
        sheet.write_string(row, column, text)
