"""Scores as text, in fixed notation with six decimals."""

from collections.abc import Collection, Sequence
from itertools import chain, groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.buffers import booleans, joined, mask_of, packed, scalar
from emofast.tables.stringify import SPELLED, cell_prefix

# The eight characters of a number from 0 to 10, as two halves of one little-endian word.
_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8)
_HEADS = np.insert(_DIGITS[:1000, 1:], 1, ord("."), 1).copy().view("<u4").ravel().astype("<u8")
_TAILS = _DIGITS.view("<u4").ravel().astype("<u8") << 32
_LARGEST = 9.999999  # More would round up to a ninth character.


def with_six_decimals(table: pa.Table, scores: Collection[str], format: str) -> pa.Table:
    """For a text format: with each run of these float32 columns as one `SPELLED` column."""
    null = "null" if format.startswith("json") else ""
    fields, columns = [], []

    def gaps(name: str) -> pa.ChunkedArray | None:
        return table[name].is_valid() if name in scores else None

    for valid, group in groupby(table.column_names, gaps):
        run = table.select(names := list(group))
        if valid is None:
            fields += run.schema
            columns += run.columns
            continue
        prefixes = [cell_prefix(name, format) for name in names]
        floats = [column.combine_chunks() for column in run.columns]
        if (cells := _side_by_side(floats, prefixes)) is None:
            spelled = (pc.fill_null(_any_number(column), scalar(null)) for column in floats)
            pairs = zip(map(scalar, prefixes), spelled, strict=True)
            cells = joined(*chain.from_iterable(pairs))
        fields.append(pa.field(names[0], pa.string(), metadata=SPELLED))
        columns.append(pc.fill_null(cells, scalar(null.join([*prefixes, ""]))))
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


def _any_number(column: pa.Array) -> pa.Array:
    finite = pc.if_else(pc.is_finite(column), column, scalar(None).cast(column.type))
    return finite.cast(pa.decimal256(60, 6), safe=False).cast(pa.string())


def _side_by_side(columns: Sequence[pa.Array], prefixes: Sequence[str]) -> pa.Array | None:
    """Each value after its prefix, for columns that are null in the same rows.

    Two look-ups spell a number from 0 to 10, sooner than the formatters of Arrow and polars do.
    None if there is any other number.
    """
    if not (n := len(columns[0])):
        return None
    valid = mask_of(columns[0].is_valid())
    values = np.stack([np.frombuffer(c.buffers()[1], np.float32, n, 4 * c.offset) for c in columns])
    values[:, np.flatnonzero(~valid)] = 0
    if not (values.min() >= 0 and values.max() < _LARGEST):
        return None
    millionths = (values * np.float64(1e6) + 0.5).astype(np.int32)
    heads = millionths // 10_000
    words = _HEADS.take(heads) | _TAILS.take(millionths - 10_000 * heads)
    template = b"".join(prefix.encode() + bytes(8) for prefix in prefixes)
    data, end = bytearray(template) * n, 0
    for prefix, own in zip(prefixes, words, strict=True):
        end += len(prefix.encode()) + 8
        np.ndarray(n, "<u8", data, end - 8, len(template))[:] = own
    return packed(np.arange(n + 1) * len(template), data, booleans(valid).buffers()[1])
