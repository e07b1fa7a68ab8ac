"""Tables as lines of CSV or TSV, a column at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.buffers import (
    integers,
    joined,
    offsets_and_bytes,
    packed,
    rows_with,
    scalar,
    strings,
)
from emofast.tables.formula_guard import find_formulas
from emofast.tables.stringify import SPELLED, as_text, cell_prefix, is_number


def delimited_lines(table: pa.Table, format: str, *, verbatim: bool) -> tuple[pa.Array, int]:
    """The rows, with quotes only where they are needed, and the number of cells guarded."""
    pieces, guarded = [], 0
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        cells = pc.fill_null(as_text(column), scalar(""))  # Arrow may keep bytes under a null.
        prefix = cell_prefix("", format) if index else ""
        if field.metadata == SPELLED or is_number(field.type):
            pieces += [cells] if field.metadata == SPELLED else [scalar(prefix), cells]
            continue
        # Spreadsheets also split at ";" and tabs, and the piece after one could be a formula.
        quoted = rows_with(cells, b'",;' if format == "csv" else b'"', below=ord("\r") + 1)
        formulas = np.zeros_like(quoted) if verbatim else find_formulas(cells)
        guarded += int(formulas.sum())
        openings = strings([prefix + mark for mark in ("", '"', "'", "\"'")])
        pieces.append(openings.take(integers(quoted + 2 * formulas)))
        closings = strings(["", '"']).take(integers(quoted))
        pieces += [_with_doubled_quotes(cells), closings] if quoted.any() else [cells]
    return joined(*pieces, scalar("\n")), guarded


def _with_doubled_quotes(cells: pa.Array) -> pa.Array:
    offsets, data = offsets_and_bytes(cells)
    before = np.flatnonzero(data == ord('"')).searchsorted(offsets)
    return packed(offsets + before, data.tobytes().replace(b'"', b'""')) if before[-1] else cells
