"""Reading xlsx, xls and ods workbooks."""

import datetime as dt
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import header
from emofast.tables.buffers import strings
from emofast.tables.chunks import Chunk
from emofast.tables.formats import BLOCK_BYTES
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import Source
from emofast.tables.stringify import spell_duration
from emofast.tables.unpacking import on_disk

Rows = Callable[[], Iterable[list[Any]]]

MAX_UNPACKED_BYTES = 1 << 30  # A workbook is held whole.
MAX_CELLS = 50_000_000  # between a sheet's corners, filled or not
_CHUNK_ROWS = 10_000  # Each cell is a Python object until its chunk is made.
_LONGEST_GAP = 1000  # empty rows. More lead to a stray cell, and would swamp the real rows.
_SPARE_CELLS = 1_000_000  # calamine takes 32 bytes for each empty cell within a sheet's corners.
_FILLED_CELL = re.compile(rb"""c\s(?:[^<>]*?\s)??r=["']([A-Z]+)(\d+)[^>]*+(?<!/)>""")
_BARE_FORMULA = re.compile(rb"</(?:\w+:)?f>\s*(?:<v\s*/>|<v></v>)?\s*</(?:\w+:)?c>")
_TYPE_OF: dict[frozenset[type], pa.DataType] = {
    frozenset([int]): pa.int64(),
    frozenset([bool]): pa.bool_(),
    frozenset([dt.date]): pa.date32(),
    **{frozenset([float, *more]): pa.float64() for more in ([], [int])},
    **{frozenset([dt.datetime, *more]): pa.timestamp("us") for more in ([], [dt.date])},
}


def read_sheet(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """The rows below the header. A column of numbers or of dates alone keeps that type."""
    rows = open_sheet(source, context)
    top = text_rows(rows, header.SAMPLE_ROWS) or [[]]
    index = header.find_header(top, context)
    names, start = header.read_header(top, index, source.name, context, trim=False)
    kinds, height = [set[type]() for _ in names], 0
    for row in islice(rows(), start, None):
        height += 1
        for seen, value in zip(kinds, row, strict=False):
            if value != "":
                seen.add(type(_whole(value)))
    types = [_TYPE_OF.get(frozenset(seen), pa.string()) for seen in kinds]
    body = islice(rows(), start, None)
    for done in range(0, height or 1, _CHUNK_ROWS):
        block = list(islice(body, _CHUNK_ROWS))
        columns = [_column([row[i] for row in block], kind) for i, kind in enumerate(types)]
        yield Chunk(pa.Table.from_arrays(columns, names=names), (done + len(block)) / (height or 1))


def open_sheet(source: Source, context: ReadContext) -> Rows:
    """The sheet that is wanted, else the first with an expected column, else the first in use."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with ExitStack() as stack:
        file = stack.enter_context(on_disk(source, stack, local=True).path.open())
        is_odd = (source.format == "xlsx" or zipfile.is_zipfile(file)) and _is_odd(file, source)
        file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            if wanted := context.sheet:
                names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
            sheets = {
                name: _odd_rows(file, name, context.notes) if is_odd else _plain_rows(book, name)
                for name in names
            }
        except CalamineError as error:
            raise ValueError(error) from error
    if not sheets:
        raise InputError(
            f'{source.name} has no sheet "{wanted}". Its sheets are '
            f"{', '.join(book.sheet_names)}. Choose one with `sheet=`."
        )
    tops = {name: text_rows(rows, header.MAX_TITLE_ROWS) for name, rows in sheets.items()}
    filled = [name for name in tops if tops[name]] or names
    best = max(filled, key=lambda name: header.names_any([*chain(*tops[name])], context.expect))
    note = f'{source.name}: only the sheet "{best}" was read; `sheet=` names another.'
    context.notes.extend([note] * (len(filled) > 1))
    return sheets[best]


def text_rows(rows: Rows, limit: int | None = None) -> list[list[str]]:
    """A sheet's first rows, as strings."""
    return [[_spell(value) for value in row] for row in islice(rows(), limit)]


def _plain_rows(book: Any, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return partial(sheet.iter_rows, preserve_errors=True) if sheet.height else list


def _odd_rows(file: IO[bytes], name: str, notes: list[str]) -> Rows:
    """By openpyxl, which is slower than calamine, but shows formulas and holds no empty cells."""
    from openpyxl import load_workbook

    def value(stored: Any, typed: Any) -> Any:
        found = typed.value if stored.value is None and stored.data_type != "str" else stored.value
        is_day = isinstance(found, dt.datetime) and found.time() == dt.time()
        return found.date() if is_day else "" if found is None else getattr(found, "text", found)

    sheets = [load_workbook(file, read_only=True, data_only=only)[name] for only in (True, False)]
    if not hasattr(sheets[0], "reset_dimensions"):  # a chart
        return list
    for sheet in sheets:
        sheet.reset_dimensions()
    rows, gap = list[list[Any]](), 0
    for stored, typed in zip(*(sheet.rows for sheet in sheets), strict=True):
        row = list(map(value, stored, typed)) if typed else []
        if not (used := header.width(list(map(_spell, row)))):
            gap += 1
            continue
        if gap > _LONGEST_GAP:
            notes.append(f'A run of {gap:,} empty rows in the sheet "{name}" was read as one.')
            gap = 1
        rows += [*[[]] * gap, row[:used]]
        gap = 0
    width = max(map(len, rows), default=0)
    return lambda: (row + [""] * (width - len(row)) for row in rows)


def _is_odd(file: IO[bytes], source: Source) -> bool:
    """Whether a sheet is mostly empty or has formulas without values. Refuses one too large."""
    is_odd = False
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{source.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB. "
                "Save it as CSV."
            )
        for member in archive.infolist():
            rows, letters, filled, tail = 0, {b"A"}, 0, b""
            with archive.open(member) as content:
                while block := content.read(BLOCK_BYTES):
                    block, tail = tail + block, block[-200:]  # A tag may straddle two blocks.
                    cells = _FILLED_CELL.findall(block)
                    rows = max([rows, *(int(row) for _, row in cells)])
                    letters.update(column for column, _ in cells)
                    filled += len(cells)
                    is_odd = is_odd or (b"f>" in block and bool(_BARE_FORMULA.search(block)))
            columns = max(sum((c - 64) * 26**i for i, c in enumerate(w[::-1])) for w in letters)
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"{source.name} has a sheet that spans more than the limit of {MAX_CELLS:,} "
                    "cells. Delete stray cells, or save it as CSV."
                )
            is_odd = is_odd or rows * columns > 10 * filled + _SPARE_CELLS
    return is_odd


def _whole(value: object) -> object:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value  # type: ignore[call-overload]


def _spell(value: object) -> str:
    value = getattr(value, "value", value)  # of an error, such as #N/A
    if isinstance(value, dt.timedelta):
        return spell_duration(value // dt.timedelta(microseconds=1), "us")
    return str(value).upper() if isinstance(value, bool) else str(_whole(value))


def _column(values: list[object], kind: pa.DataType) -> pa.Array:
    empty = "" if kind == pa.string() else None
    return strings([_spell(value) or empty for value in values]).cast(kind)
