"""JSON values as they were written, so that no id is rounded and 1e5 stays 1e5."""

import json
import re
from collections.abc import Sequence
from json.encoder import encode_basestring
from typing import Any

import msgspec
import pyarrow as pa

from emofast.tables.buffers import first_bytes, split_lines, strings

NULL = msgspec.Raw(b"null")
Members = dict[str, msgspec.Raw]

_STRICT = msgspec.json.Decoder(Members | list[msgspec.Raw])
# Real files also hold NaN, unescaped tabs, and emoji that were cut in half.
_LENIENT = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_ESCAPES = re.compile(r"\\(?:u....(?:\\u....)*+|[\\/])")


def children(value: Any) -> Any:
    """The members of an object or the items of an array, each as written; else None.

    Raises ValueError for what is not JSON.
    """
    try:
        try:
            return _STRICT.decode(value)
        except msgspec.DecodeError:
            found = _LENIENT.decode(bytes(value).decode())
        if isinstance(found, dict):
            keys = (key.encode(errors="backslashreplace").decode() for key in found)
            return dict(zip(keys, map(msgspec.Raw, map(written, found.values())), strict=True))
        return [msgspec.Raw(written(item)) for item in found] if isinstance(found, list) else None
    except RecursionError:
        raise ValueError("nested deeper than Python can follow") from None


def written(value: object) -> bytes:
    """The JSON of a value in which bytes stand for themselves."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return encode_basestring(value).encode(errors="backslashreplace")
    if isinstance(value, list):
        return b"[%b]" % b", ".join(map(written, value))
    if isinstance(value, dict):
        return b"{%b}" % b", ".join(b"%b: %b" % (written(k), written(v)) for k, v in value.items())
    return json.dumps(value).encode()


def as_cells(values: Sequence[Any]) -> tuple[pa.Array, bool]:
    """Strings as their text, null as a missing cell, the rest as JSON; and whether any nests."""
    cells = split_lines(lines := b"\n".join(values))
    first = first_bytes(cells).tobytes()
    if b'"' in first or b"n" in first or b"\\" in lines:
        cells = strings([None if value is NULL else _cell(str(value, "utf-8")) for value in values])
    return cells, b"{" in first or b"[" in first


def _cell(value: str) -> str | None:
    if value.startswith('"'):
        return _LENIENT.decode(value) if "\\" in value else value[1:-1]
    return None if value == "null" else _ESCAPES.sub(_as_letters, value)


def _as_letters(escape: re.Match[str]) -> str:
    """So that a nested cell is the same whichever way a file spells "é"."""
    return encode_basestring(json.loads(f'"{escape[0]}"'))[1:-1]
