"""Reading JSON Lines. A cell is its string, or else the JSON that was written for it."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from emofast.errors import InputError
from emofast.tables.cells import as_text, split_lines
from emofast.tables.decoding import line_blocks
from emofast.tables.formats import BadRow, Chunk, ReadOptions
from emofast.tables.json_values import NULL, Members, as_cells, members_of, read_typed, written
from emofast.tables.sources import Source, open_source

MAX_KEYS = 2000
_SAMPLE_LINES, _SAMPLE_BYTES = 300, 1 << 16

_MINUS_ZERO = re.compile(rb":\s*-0\s*[,}]")
_WHOLE_NUMBER = re.compile(rb"-?\d+")
# By a value's first byte. Arrow refuses a block with a value that this does not fit.
_TYPE_OF = {b'"': pa.string(), b"n": pa.string(), b"t": pa.bool_(), b"f": pa.bool_()}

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
            _check_keys(len(keys), source)
            # Rows without any key still count.
            table = pa.Table.from_arrays([records, *cells.values()], names=["", *cells])
            yield Chunk(
                table.remove_column(0), stream.progress, bad_rows, tuple(stream.notes), records
            )


def _check_keys(count: int, source: Source) -> None:
    if count > MAX_KEYS:
        raise InputError(
            f"{source.name} has more than the limit of {MAX_KEYS:,} keys at the top level. "
            "Nest those that vary under one key."
        )


def _read_any(block: bytes, first_line: int, source: Source, keys_only: bool = False) -> _Rows:
    rows, records, bad_rows = [], [], []
    for number, record in enumerate(map(bytes.strip, block.splitlines()), first_line):
        if not record:
            continue
        try:
            rows.append(members_of(record))
            records.append(record)
        except ValueError as error:
            bad_rows.append(BadRow(source.name, number, str(error), record.decode()))
    names = dict.fromkeys(chain.from_iterable(rows))
    _check_keys(len(names), source)
    if keys_only:
        nothing = split_lines(b"")
        return dict.fromkeys(names, nothing), nothing, ()
    cells = {name: as_cells([row.get(name, NULL) for row in rows]) for name in names}
    return cells, split_lines(b"\n".join(records)), tuple(bad_rows)


def _read_flat(block: bytes) -> _Rows | None:
    """The same, sooner, if the first lines have every key and Arrow would respell no value."""
    schema = _flat_schema(block)
    if schema is None or _MINUS_ZERO.search(block):
        return None
    if b"\r" in block and block.count(b"\r") > block.count(b"\r\n"):
        return None
    try:
        table = read_typed(block, schema)
    except ValueError:
        return None
    records = pc.ascii_trim_whitespace(split_lines(block))
    is_object = pc.and_(pc.starts_with(records, "{"), pc.ends_with(records, "}"))
    if not len(table) == len(records) == is_object.true_count:
        return None
    return {name: as_text(table[name]) for name in schema.names}, records, ()


def _flat_schema(block: bytes) -> pa.Schema | None:
    """From each key's first value other than null: strings, booleans and whole numbers."""
    first: Members = {}
    lines = io.BytesIO(block)
    try:
        for line in islice(lines, _SAMPLE_LINES):
            row = members_of(line.strip())
            new = {key: row[key] for key in row if first.get(key, NULL) == NULL}
            if None in map(_flat_type, new.values()):
                return None
            first |= new
            if lines.tell() > _SAMPLE_BYTES:
                break
    except ValueError:
        return None
    if not 0 < len(first) <= MAX_KEYS:
        return None
    return pa.schema((key, _flat_type(value)) for key, value in first.items())


def _flat_type(value: msgspec.Raw) -> pa.DataType | None:
    spelt = bytes(value)
    return pa.int64() if _WHOLE_NUMBER.fullmatch(spelt) else _TYPE_OF.get(spelt[:1])


def keep_keys(records: pa.Array, keys: Sequence[str]) -> pa.Array:
    """The records with some of their keys only, whose values stay as they were written."""
    labels = {key: written(key) + b": " for key in keys}
    kept = (
        b"{%b}" % b", ".join([label + row[key] for key, label in labels.items() if key in row])
        for row in map(members_of, records.view(pa.binary()).to_pylist())
    )
    return split_lines(b"\n".join(kept))
