"""Values of any Arrow type as strings: plain text, or JSON."""

import base64
import datetime as dt
import json
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.buffers import (
    integers,
    is_utf8,
    joined,
    offsets_and_bytes,
    scalar,
    strings,
)

SPELLED = {b"emofast": b"spelled"}  # marks a column of several cells, ready to be written
_QUOTE = scalar('"')
_NULL = scalar("null")
_ESCAPED_IN_JSON = ["\\", '"', *map(chr, range(32))]  # the backslash first, as the others add it
_DIGITS_OF = {"s": 0, "ms": 3, "us": 6, "ns": 9}  # after the point of the seconds


def is_text(kind: pa.DataType) -> bool:
    """Whether a type holds strings, in any of Arrow's layouts."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as one array of strings: nested values as JSON, non-UTF-8 in Base64."""
    kind = column.type
    if isinstance(column, pa.ChunkedArray):
        chunks = [as_text(chunk) for chunk in column.chunks] or [strings([])]
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    if pa.types.is_dictionary(kind):
        return as_text(column.dictionary).take(column.indices)
    if pa.types.is_run_end_encoded(kind):
        return as_text(pc.run_end_decode(column))
    if pa.types.is_nested(kind):
        return json_values(column)
    if pa.types.is_duration(kind):
        ticks = column.view(pa.int64()).to_pylist()
        return strings([None if n is None else spell_duration(n, kind.unit) for n in ticks])
    if not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
            return column.cast(pa.string())
    return strings([None if value is None else _spell(value) for value in column.to_pylist()])


def spell_duration(ticks: int, unit: str) -> str:
    """As hours, minutes and seconds, after any sign and days."""
    seconds, rest = divmod(abs(ticks), 10 ** (digits := _DIGITS_OF[unit]))
    days, seconds = divmod(seconds, 86_400)
    whole = f"{days} day{'s' * (days > 1)}, " * (days > 0) + str(dt.timedelta(seconds=seconds))
    return f"{'-' * (ticks < 0)}{whole}" + (f".{rest:0{digits}}" if rest else "")


def _spell(value: object) -> str:
    if not isinstance(value, bytes):
        return str(value)
    return (value if is_utf8(value) else base64.b64encode(value)).decode()


def cell_prefix(name: str, format: str) -> str:
    """What stands between a cell and the one before."""
    if format.startswith("json"):
        return f", {json.dumps(name, ensure_ascii=False)}: "
    return "," if format == "csv" else "\t"


def json_objects(table: pa.Table, records: pa.Array | None = None, end: str = "") -> pa.Array:
    """The rows as JSON objects, or as further keys of the objects in `records`."""
    pieces = [scalar("{")]
    if records is not None:
        opened = pc.binary_slice(records.view(pa.binary()), 0, -1).view(pa.string())
        is_empty = pc.ends_with(pc.ascii_rtrim_whitespace(opened), "{")
        pieces = [opened, pc.if_else(is_empty, scalar(""), scalar(", "))]
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if field.metadata != SPELLED:
            pieces.append(scalar(cell_prefix(field.name, "json")[0 if index else 2 :]))
            column = pc.fill_null(json_values(column.combine_chunks()), _NULL)
        pieces.append(column)
    return joined(*pieces, scalar("}" + end))


def json_values(column: pa.Array) -> pa.Array:
    """Each value as JSON, or null."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return json_values(column.dictionary).take(column.indices)
    if types.is_run_end_encoded(kind):
        return json_values(pc.run_end_decode(column))
    if types.is_union(kind):
        values = (cell.value for cell in column)
        return strings([json_values(pa.repeat(value, 1))[0].as_py() for value in values])
    if types.is_struct(kind):
        objects = json_objects(pa.Table.from_struct_array(column))
        return pc.if_else(column.is_valid(), objects, scalar(None))
    if types.is_map(kind):
        pairs = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        key, value = (pc.fill_null(json_values(part), _NULL) for part in pairs.flatten().flatten())
        return _json_arrays(pairs, joined(scalar("["), key, scalar(", "), value, scalar("]")))
    if types.is_nested(kind):
        return _json_arrays(column, pc.fill_null(json_values(column.flatten()), _NULL))
    cells = as_text(column)
    if types.is_floating(kind):  # JSON has no NaN and no infinity.
        return pc.if_else(pc.is_finite(column.cast(pa.float64())), cells, _NULL)
    if is_number(kind) or types.is_boolean(kind):
        return cells
    data = offsets_and_bytes(cells)[1].tobytes()
    for character in _ESCAPED_IN_JSON:
        if character.encode() in data:
            cells = pc.replace_substring(cells, character, json.dumps(character)[1:-1])
    return joined(_QUOTE, cells, _QUOTE)


def _json_arrays(lists: pa.Array, items: pa.Array) -> pa.Array:
    lengths = pc.fill_null(pc.list_value_length(lists), scalar("0").cast(pa.int32()))
    offsets = integers(np.cumsum(np.r_[0, np.from_dlpack(lengths)])).cast(pa.int32())
    members = pc.binary_join(pa.ListArray.from_arrays(offsets, items), scalar(", "))
    return pc.if_else(lists.is_valid(), joined(scalar("["), members, scalar("]")), scalar(None))


def is_number(kind: pa.DataType) -> bool:
    """Whether a type's values are written without quotes."""
    return str(kind).startswith(("int", "uint", "halffloat", "float", "double", "decimal"))
