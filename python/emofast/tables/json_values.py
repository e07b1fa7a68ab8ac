"""JSON values as they were written, so that no id is rounded and 1e5 stays 1e5."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate
from json.encoder import encode_basestring

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from emofast.tables.cells import (
    as_text,
    booleans,
    first_bytes,
    offsets_and_bytes,
    rows_with,
    scalar,
    split_lines,
    strings,
)

MAX_DEPTH = 200
NULL = msgspec.Raw(b"null")

Members = dict[str, msgspec.Raw]

_STRICT = msgspec.json.Decoder(Members)
_LENIENT = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, strict=False
)
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')
_ESCAPES = re.compile(r"\\(?:u....(?:\\u....)*+|[\\/])")
_ONE_STRING = pa.schema([("", pa.string())])


def members_of(record: bytes) -> Members:
    """The keys and values of an object, or a ValueError that says what it is instead."""
    if len(record) > MAX_DEPTH and record.count(b"[") + record.count(b"{") > MAX_DEPTH:
        brackets = (found[1] for found in _STRING_OR_BRACKET.finditer(record) if found[1])
        if any(
            depth > MAX_DEPTH for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)
        ):
            raise ValueError(f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        return _STRICT.decode(record)
    except msgspec.DecodeError:
        return _lenient_members(record.decode())


def _lenient_members(record: str) -> Members:
    """Real files also hold NaN, unescaped tabs, and emoji that were cut in half."""
    if record.startswith("["):
        raise ValueError("this is an array, where JSON Lines has one object a line (jq -c '.[]')")
    try:
        row, end = _LENIENT.raw_decode(record)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"JSON Lines has one object a line, and this one breaks at character {error.colno}"
        ) from None
    if not isinstance(row, dict) or end < len(record):
        raise ValueError("JSON Lines has one object a line, and this is something else")
    names = (key.encode(errors="backslashreplace").decode() for key in row)
    return dict(zip(names, map(msgspec.Raw, map(written, row.values())), strict=True))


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


def as_cells(values: Sequence[msgspec.Raw]) -> pa.Array:
    """Strings as their text, null as a missing cell, and the rest as JSON."""
    cells = split_lines(b"\n".join(values))
    first, has_escape = first_bytes(cells), rows_with(cells, b"\\")
    is_string = first == ord('"')
    for mask, respell in (
        (is_string & ~has_escape, _unquoted),
        (is_string & has_escape, _unescaped),
        (~is_string & has_escape, _with_letters),
        (first == ord("n"), lambda nulls: pa.nulls(len(nulls), pa.string())),
    ):
        if mask.all():
            return respell(cells)
        if mask.any():
            chosen = booleans(mask)
            cells = pc.replace_with_mask(cells, chosen, respell(cells.filter(chosen)))
    return cells


def _unquoted(quoted: pa.Array) -> pa.Array:
    return pc.binary_slice(quoted.view(pa.binary()), 1, -1).view(pa.string())


def _unescaped(quoted: pa.Array) -> pa.Array:
    objects = pc.binary_join_element_wise(scalar('{"":'), quoted, scalar("}"), scalar(""))
    try:
        return as_text(read_typed(offsets_and_bytes(objects)[1].data, _ONE_STRING)[0])
    except ValueError:  # half an emoji
        return strings([json.loads(text) for text in quoted.to_pylist()])


def _with_letters(nested: pa.Array) -> pa.Array:
    """With "é" for its escape, so that a cell is the same whichever way a file spells it."""

    def spell(found: re.Match[str]) -> str:
        return encode_basestring(json.loads(f'"{found[0]}"'))[1:-1]

    return strings([_ESCAPES.sub(spell, text) for text in nested.to_pylist()])


def read_typed(objects: bytes | memoryview, schema: pa.Schema) -> pa.Table:
    """Objects that have no other keys and no other types, or else a ValueError."""
    parse = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
    whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(objects) + 1)
    return pyarrow.json.read_json(pa.BufferReader(objects), whole, parse)
