"""Reading JSON Lines. A cell is its string, or else the JSON that was written for it."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from json.encoder import encode_basestring
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from emofast.errors import InputError
from emofast.tables.cells import as_text, split_lines, strings
from emofast.tables.decoding import line_blocks
from emofast.tables.formats import BadRow, Chunk, ReadOptions
from emofast.tables.sources import Source, open_source

MAX_DEPTH = 200
MAX_KEYS = 2000
_SAMPLE_LINES = 300

# Numbers are kept as the bytes of their digits, so that no id is rounded and 1e5 stays 1e5.
_DECODER = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')
_MINUS_ZERO = re.compile(rb":\s*-0\s*[,}]")
_NUMBER_VALUE = re.compile(
    rb'":(?<!\\":) *+(-?(?:0|[1-9]\d*+)(?:\.\d++)?(?:[eE][-+]?\d++)?)(?= *+[,}])'
)

_Rows = tuple[dict[str, pa.Array], pa.Array, tuple[BadRow, ...]]  # cells, records, bad rows


def read_json_lines(
    source: Source, options: ReadOptions, expect: Sequence[str], *, outline: bool = False
) -> Iterator[Chunk]:
    """Chunks whose columns are the keys that occur in them.

    In an `outline`, those after the first may come without their rows.
    """
    keys: set[str] = set()
    with open_source(source) as stream:
        for index, (first_line, block) in enumerate(line_blocks(stream, options.encoding)):
            cells, records, bad_rows = _read_flat(block) or _read_any(
                block, first_line, source, keys_only=outline and index > 0
            )
            keys.update(cells)
            if len(keys) > MAX_KEYS:
                raise InputError(
                    f"{source.name} has more than the limit of {MAX_KEYS:,} keys at the top level. "
                    "Nest those that vary under one key."
                )
            # Rows without any key still count.
            table = pa.Table.from_arrays([records, *cells.values()], names=["", *cells])
            yield Chunk(
                table.remove_column(0), stream.progress, bad_rows, tuple(stream.notes), records
            )


def _read_any(block: bytes, first_line: int, source: Source, keys_only: bool = False) -> _Rows:
    rows, records, bad_rows, names = [], [], [], dict[str, object]()
    for number, line in enumerate(block.splitlines(), first_line):
        if not (record := line.decode().strip()):
            continue
        try:
            row = _parse(record)
        except ValueError as error:
            bad_rows.append(BadRow(source.name, number, str(error), record))
            continue
        names |= row
        if not keys_only:  # Spelt at once: values left nested would keep the collector busy.
            rows.append({key: _cell(value) for key, value in row.items()})
            records.append(record)
    cells = {name: strings([row.get(name) for row in rows]) for name in names}
    return cells, strings(records), tuple(bad_rows)


def _read_flat(block: bytes) -> _Rows | None:
    """The same, several times sooner, if nothing is nested and the first lines have every key."""
    if (first := _first_values(block)) is None:
        return None
    table = None if _MINUS_ZERO.search(block) else _read_typed(block, first, pa.int64())
    if table is None:
        # Arrow gives back only whole numbers as they were written, so the others pass as strings.
        # A match inside a string would break the JSON, and so cannot change a cell.
        table = _read_typed(_NUMBER_VALUE.sub(rb'":"\1"', block), first, pa.string())
    if table is None or (b"\r" in block and block.count(b"\r") > block.count(b"\r\n")):
        return None
    records = pc.ascii_trim_whitespace(split_lines(block))
    is_object = pc.and_(pc.starts_with(records, "{"), pc.ends_with(records, "}"))
    if not len(table) == len(records) == is_object.true_count:
        return None
    return {name: as_text(table[name]) for name in first}, records, ()


def _first_values(block: bytes) -> dict[str, Any] | None:
    """Each key's first value other than null, unless an early line is bad or nested."""
    first: dict[str, Any] = {}
    for line in islice(io.BytesIO(block), _SAMPLE_LINES):
        try:
            row = _parse(line.decode().strip())
        except ValueError:
            return None
        if any(isinstance(value, list | dict) for value in row.values()):
            return None
        first |= {key: value for key, value in row.items() if first.get(key) is None}
    return first if 0 < len(first) <= MAX_KEYS else None


def _read_typed(block: bytes, first: dict[str, Any], numbers: pa.DataType) -> pa.Table | None:
    kinds = {bool: pa.bool_(), bytes: numbers}
    try:
        schema = pa.schema((key, kinds.get(type(cell), pa.string())) for key, cell in first.items())
        parse = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
        whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1)
        return pyarrow.json.read_json(pa.BufferReader(block), whole, parse)
    except ValueError:
        return None


def keep_keys(records: pa.Array, keys: Sequence[str]) -> pa.Array:
    """The records with some of their keys only, whose values stay as they were written."""
    rows = map(_DECODER.decode, records.to_pylist())
    return strings([_as_written({key: row[key] for key in keys if key in row}) for row in rows])


def _parse(record: str) -> dict[str, Any]:
    if len(record) > MAX_DEPTH and record.count("[") + record.count("{") > MAX_DEPTH:
        brackets = (found[1] for found in _STRING_OR_BRACKET.finditer(record) if found[1])
        if any(depth > MAX_DEPTH for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            raise ValueError(f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels")
    if record.startswith("["):
        raise ValueError("this is an array, where JSON Lines has one object a line (jq -c '.[]')")
    try:
        row, end = _DECODER.raw_decode(record)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"JSON Lines has one object a line, and this one breaks at character {error.colno}"
        ) from None
    if not isinstance(row, dict) or end < len(record):
        raise ValueError("JSON Lines has one object a line, and this is something else")
    return row


def _cell(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else _as_written(value)


def _as_written(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_written, value))}]"
    if isinstance(value, dict):
        pairs = [f"{encode_basestring(key)}: {_as_written(item)}" for key, item in value.items()]
        return f"{{{', '.join(pairs)}}}"
    return "null" if value is None else str(value).lower()
