"""Nested fields, such as ``post.body``, as columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.chunks import Chunk
from emofast.tables.raw_json import NULL, as_cells, children


def with_fields(chunk: Chunk, names: Sequence[str]) -> Chunk:
    """With a column for each name that leads into a nested column, and is not one itself."""
    for name in names:
        table, (root, *path) = chunk.table, name.split(".")
        if not path or name in table.column_names or root not in table.column_names:
            continue
        column, nests = table[root], False
        if root in chunk.nested:
            column, nests = as_cells([_member(cell, path) for cell in column.to_pylist()])
            path = path if column.null_count == len(column) else []
        while path and pa.types.is_struct(column.type) and path[0] in column.type.names:
            column = pc.struct_field(column, [column.type.names.index(path.pop(0))])
        if not path:
            nested = chunk.nested | {name} if nests else chunk.nested
            table, derived = table.append_column(name, column), chunk.derived | {name}
            chunk = replace(chunk, table=table, nested=nested, derived=derived)
    return chunk


def _member(cell: str | None, path: Sequence[str]) -> Any:
    value: Any = (cell or "").encode()
    try:
        for key in path:
            value = children(value)[key]
    except (ValueError, KeyError, TypeError):
        return NULL
    return value
