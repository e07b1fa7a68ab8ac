"""Tables as lines of CSV, TSV or JSON, a column at a time."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.cells import (
    as_text,
    booleans,
    first_bytes,
    offsets_and_bytes,
    rows_with,
    scalar,
)
from emofast.tables.guard import guard_formulas

_NOTHING, _QUOTE, _NEWLINE, _NULL = map(scalar, ["", '"', "\n", "null"])
_ESCAPED_IN_JSON = ["\\", '"', *map(chr, range(32))]  # the backslash first, as the others add it


def delimited_lines(table: pa.Table, separator: str, *, verbatim: bool) -> tuple[pa.Buffer, int]:
    """The rows, with quotes only where they are needed, and the number of cells guarded."""
    columns, guarded = [], 0
    for column in table.columns:
        cells = spelled(column)
        if not _is_number(column.type):
            cells = pc.fill_null(cells, _NOTHING)  # Arrow may keep bytes under a null.
            if not verbatim:
                cells, count = guard_formulas(cells)
                guarded += count
            cells = _quote_where_needed(cells, separator)
        columns.append(cells)
    columns[-1] = _join(columns[-1], _NEWLINE)
    return _bytes(_join(*columns, between=scalar(separator))), guarded


def json_lines(table: pa.Table, records: pa.Array | None = None) -> pa.Buffer:
    """The rows as lines of `json_objects`."""
    return _bytes(json_objects(table, records, end="\n"))


def json_objects(table: pa.Table, records: pa.Array | None, end: str = "") -> pa.Array:
    """The rows as JSON objects, or as further keys of the objects in `records`."""
    pieces = [scalar("{")]
    if records is not None:
        opened = pc.binary_slice(records.view(pa.binary()), 0, -1).view(pa.string())
        is_empty = pc.match_substring_regex(opened, r"^\{\s*$")
        pieces = [opened, pc.if_else(is_empty, _NOTHING, scalar(", "))]
    for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        key = f"{', ' if index else ''}{json.dumps(name, ensure_ascii=False)}: "
        pieces += [scalar(key), pc.fill_null(_json_values(column), _NULL)]
    return _join(*pieces, scalar("}" + end))


def spelled(column: pa.ChunkedArray) -> pa.Array:
    """A column as the text of its cells, lists and structs as JSON."""
    return _json_values(column) if pa.types.is_nested(column.type) else as_text(column)


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _join(*pieces: pa.Array | pa.Scalar, between: pa.Scalar = _NOTHING) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, between, null_handling="replace")


def _bytes(lines: pa.Array) -> pa.Buffer:
    return pa.py_buffer(offsets_and_bytes(lines)[1].data)


def _quote_where_needed(cells: pa.Array, separator: str) -> pa.Array:
    quotes = rows_with(cells, b'"')
    if separator == "\t":  # Tools that split at tabs know no quoting, so it is kept to the least.
        needed = rows_with(cells, b"\t\r\n") | (first_bytes(cells) == ord('"'))
    else:  # Spreadsheets also split at ";" and tabs, and the piece after one could be a formula.
        needed = rows_with(cells, b",;\t\r\n") | quotes
    if not needed.any():
        return cells
    doubled = booleans(quotes & needed)
    if doubled.true_count:
        escaped = pc.replace_substring(cells.filter(doubled), '"', '""')
        cells = pc.replace_with_mask(cells, doubled, escaped)
    marks = pc.if_else(booleans(needed), _QUOTE, _NOTHING)
    return _join(marks, cells, marks)


def _json_values(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    kind = column.type
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_dictionary(kind):
        return _json_values(column.dictionary).take(column.indices)
    if pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return _json_values(column.cast(pa.list_(kind.value_field)))
    if pa.types.is_struct(kind) and kind.num_fields:
        objects = json_objects(pa.Table.from_struct_array(column), None)
        return pc.if_else(column.is_valid(), objects, scalar(None))
    if pa.types.is_list(kind) and len(column):
        start, end = column.offsets[0], column.offsets[-1]
        items = pc.fill_null(_json_values(column.values[start.as_py() : end.as_py()]), _NULL)
        lists = pa.ListArray.from_arrays(pc.subtract(column.offsets, start), items)
        arrays = _join(scalar("["), pc.binary_join(lists, scalar(", ")), scalar("]"))
        return pc.if_else(column.is_valid(), arrays, scalar(None))
    cells = as_text(column)
    if pa.types.is_floating(kind):  # JSON has no NaN and no infinity.
        return pc.if_else(pc.is_finite(column), cells, _NULL)
    if _is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_nested(kind):
        return cells
    data = offsets_and_bytes(cells)[1].tobytes()
    for character in _ESCAPED_IN_JSON:
        if character.encode() in data:
            cells = pc.replace_substring(cells, character, json.dumps(character)[1:-1])
    return pc.binary_join_element_wise(_QUOTE, cells, _QUOTE, _NOTHING)
