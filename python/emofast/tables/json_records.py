"""Reading JSON Lines and JSON. A cell is its string, or else the JSON that was written for it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import attrgetter, methodcaller
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.buffers import split_lines, strings
from emofast.tables.chunks import BadRow, Chunk
from emofast.tables.columns import fold
from emofast.tables.decoding import TextBlock, text_blocks, whole_text
from emofast.tables.lines import unix_lines
from emofast.tables.raw_json import NULL, Members, as_cells, children
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import Source

MAX_KEYS = 2000  # Each is a column of every row.
MAX_DOCUMENT_BYTES = 1 << 30  # Unlike lines, a document is held whole.
_FEW_KEYS = 100  # Short lines with more columns, mostly empty, are read in smaller blocks.
_WRAPPERS = 3  # Search engines put their records two objects deep.


def read_json(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """Chunks whose columns are the keys that occur in them."""
    return (_chunk(block, source, context.only) for block in _blocks(source, context))


def outline_json(source: Source, context: ReadContext, rows: int) -> Chunk:
    """The first rows, with a column for every key: one may first appear on the last line."""
    blocks = _blocks(source, context)
    first = next(blocks)
    start = b"\n".join(first.text.lstrip().split(b"\n", rows)[:rows])
    sample = _chunk(first._replace(text=start), source, None)
    names = dict.fromkeys(sample.keys)
    for block in [first] if context.glance else chain([first], blocks):
        if not _uniform(block, dict.fromkeys(names, msgspec.Raw)):  # Most blocks add no key.
            names |= dict.fromkeys(chain.from_iterable(_objects(block, source)[0]))
            _check_keys(len(names), source)
    own = dict(zip(sample.table.column_names, sample.table.columns, strict=True))
    columns = [own.get(name, pa.nulls(len(sample.table), pa.string())) for name in names]
    return replace(sample, table=pa.Table.from_arrays(columns, names=list(names)))


def holds_lines(source: Source, context: ReadContext) -> bool:
    """Whether a ``.json`` file is empty, or has a whole object on the first of several lines."""
    blocks = text_blocks(source, context, MAX_DOCUMENT_BYTES)
    first, _, rest = unix_lines(next(blocks).text).lstrip().partition(b"\n")
    with suppress(ValueError):
        more = rest.strip() or any(block.text.strip() for block in blocks)
        return not first or (bool(more) and isinstance(children(first), dict))
    return False


def _blocks(source: Source, context: ReadContext) -> Iterator[TextBlock]:
    if source.format == "jsonl":
        yield from text_blocks(source, context, cut=1 + len(context.only or ()) // _FEW_KEYS)
        return
    text = whole_text(source, context, MAX_DOCUMENT_BYTES)
    records = _records(text, source, context)
    step = max(len(records) * formats.BLOCK_BYTES // len(text), 1)
    for start in range(0, max(len(records), 1), step):
        lines = map(_on_one_line, map(bytes, records[start : start + step]))
        yield TextBlock(b"\n".join(lines), start + 1, min((start + step) / max(len(records), 1), 1))


def _on_one_line(record: bytes) -> bytes:
    if record.startswith(b'"'):
        return b'{"text": %b}' % record
    with suppress(msgspec.DecodeError):
        return msgspec.json.format(record, indent=0)
    return b" ".join(record.splitlines())


def _records(text: bytearray, source: Source, context: ReadContext) -> Sequence[Any]:
    """A document's array, or the one array of objects inside it, or else itself."""
    top = children(text)
    expected = {fold(part) for name in context.expect for part in (name, name.split(".")[0])}
    if isinstance(top, list):
        return top
    if not top or any(fold(k) in expected and memoryview(top[k])[0] != ord("[") for k in top):
        return [text.strip()]
    arrays = dict(_arrays(top, _WRAPPERS))
    filled = [path for path in arrays if arrays[path]]
    named = [p for p in filled if not expected.isdisjoint(map(fold, children(arrays[p][0])))]
    paths = named or filled or list(arrays)[:1]
    if not paths:
        return [text.strip()]
    # Beside a sentence, or with no record in it, an array may be a mere field of one record.
    own = [k for k, v in top.items() if re.match(rb'"[^"]* ' if filled else b'"', bytes(v)[:99])]
    if len(paths := paths + ([] if named else own)) > 1:
        raise InputError(f"{source.name} may have its texts in {' or '.join(paths)}. Give `text=`.")
    context.notes.append(f'{source.name}: only the records in "{paths[0]}" were read.')
    return arrays[paths[0]]


def _arrays(members: Members, depth: int) -> Iterator[tuple[str, list[msgspec.Raw]]]:
    for key, value in members.items():
        inner = children(value) if memoryview(value)[0] in b"[{" else None
        if isinstance(inner, list) and all(memoryview(item)[0] == ord("{") for item in inner):
            yield key, inner
        elif isinstance(inner, dict) and depth > 1:
            yield from ((f"{key}.{path}", found) for path, found in _arrays(inner, depth - 1))


def _chunk(block: TextBlock, source: Source, only: Sequence[str] | None) -> Chunk:
    needed = {fold(part) for name in only or () for part in (name, name.partition(".")[0])}
    kinds: dict[str, Any] = {}
    with suppress(ValueError, AttributeError):  # Most lines are shaped like the first.
        for key, value in children(block.text[: block.text.find(b"\n")]).items():
            is_wanted = bytes(value).startswith(b'"') and (only is None or fold(key) in needed)
            kinds[key] = str | None if is_wanted else msgspec.Raw
    shaped, records = _uniform(block, kinds), pc.ascii_trim_whitespace(split_lines(block.text))
    is_object = pc.and_(pc.starts_with(records, "{"), pc.ends_with(records, "}"))
    values: dict[str, Iterable[Any]]
    bad_rows: list[BadRow] = []
    if len(shaped) == len(records) == is_object.true_count:
        values = {key: map(attrgetter(f"_{i}"), shaped) for i, key in enumerate(kinds)}
    else:
        rows, records, bad_rows = _objects(block, source)
        kinds = dict.fromkeys(chain.from_iterable(rows), msgspec.Raw)
        values = {key: map(methodcaller("get", key, NULL), rows) for key in kinds}
    _check_keys(len(kinds), source)
    cells = {
        key: as_cells(list(own)) if kinds[key] is msgspec.Raw else (strings(list(own)), False)
        for key, own in values.items()
        if only is None or fold(key) in needed
    }
    # Rows without any key still count.
    table = pa.Table.from_arrays([records, *(c for c, _ in cells.values())], names=["", *cells])
    nested = frozenset(key for key in cells if cells[key][1])
    return Chunk(table.remove_column(0), block.progress, bad_rows, records, list(kinds), nested)


def _uniform(block: TextBlock, kinds: dict[str, Any]) -> list[Any]:
    """The objects, quickly, if they have no other keys and no other types; else none."""
    names = {f"_{index}": key for index, key in enumerate(kinds)}
    shape = [(n, kinds[k], NULL if kinds[k] is msgspec.Raw else None) for n, k in names.items()]
    with suppress(ValueError, RecursionError):
        row = msgspec.defstruct("Row", shape, rename=names, forbid_unknown_fields=True, gc=False)
        return msgspec.json.Decoder(row).decode_lines(block.text)
    return []


def _objects(block: TextBlock, source: Source) -> tuple[list[Members], pa.Array, list[BadRow]]:
    """Each line's members, the lines themselves, and those that are no object."""
    rows, lines, bad_rows = [], [], []
    for number, line in enumerate(map(bytes.strip, block.text.splitlines()), block.line):
        try:
            row = children(line) if line else None
            cause = (
                'an array, which `format="json"` reads' if isinstance(row, list) else "no object"
            )
        except json.JSONDecodeError as error:
            row, cause = None, f"no JSON: it breaks at character {error.colno}"
        except ValueError as error:
            row, cause = None, str(error)
        if isinstance(row, dict):
            rows.append(row)
            lines.append(line)
        elif line:
            bad_rows.append(BadRow(source.name, number, f"the record is {cause}", line.decode()))
    return rows, split_lines(b"\n".join(lines)), bad_rows


def _check_keys(count: int, source: Source) -> None:
    if count > MAX_KEYS:
        raise InputError(
            f"{source.name} has more than the limit of {MAX_KEYS:,} keys at the top level. "
            "Nest those that vary under one key."
        )
