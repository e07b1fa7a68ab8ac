"""Reading JSON Lines. A cell is its string, or else the JSON that was written for it."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.cells import strings
from emofast.tables.decoding import line_blocks
from emofast.tables.formats import BadRow, Chunk, ReadOptions
from emofast.tables.sources import Source, open_source

MAX_DEPTH = 200
MAX_KEYS = 2000

# Numbers are kept as the bytes of their digits, so that no id is rounded and 1e5 stays 1e5.
_DECODER = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')


def read_json_lines(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """Chunks whose columns are the keys that occur in them."""
    keys: set[str] = set()
    with open_source(source) as stream:
        for first_line, block in line_blocks(stream, options.encoding):
            rows, records, bad_rows = [], [], []
            for number, line in enumerate(block.splitlines(), first_line):
                if record := line.decode().strip():
                    try:
                        rows.append(_parse(record))
                        records.append(record)
                    except ValueError as error:
                        bad_rows.append(BadRow(source.name, number, str(error), record))
            names = list(dict.fromkeys(chain.from_iterable(rows)))
            keys.update(names)
            if len(keys) > MAX_KEYS:
                raise InputError(
                    f"{source.name} has more than the limit of {MAX_KEYS:,} keys at the top level. "
                    "Nest those that vary under one key."
                )
            columns = [strings([_cell(row.get(name)) for row in rows]) for name in names]
            # Rows without any key still count.
            table = pa.Table.from_arrays([kept := strings(records), *columns], names=["", *names])
            yield Chunk(
                table.remove_column(0), stream.progress, tuple(bad_rows), tuple(stream.notes), kept
            )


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
    if isinstance(value, list):
        return f"[{', '.join(map(_as_written, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_as_written(key)}: {_as_written(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    return json.dumps(value, ensure_ascii=False)
