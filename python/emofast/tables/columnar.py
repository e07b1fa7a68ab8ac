"""What Parquet and Arrow IPC share. Their columns keep their types, but for views and runs."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables import formats
from emofast.tables.buffers import integers
from emofast.tables.schemas import retyped

MAX_CHUNK_ROWS = 24_000  # about a block of tweets
# Each slice of the views that polars writes would carry all the others' bytes.
_WITHOUT_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}


def plain_table(table: pa.Table, schema: pa.Schema, first_row: int) -> pa.Table:
    """Checked, under the file's schema but without views or runs, and with any pandas index."""
    table.validate(full=True)
    for index, field in enumerate(schema):
        if pa.types.is_run_end_encoded(field.type):
            field = field.with_type(field.type.value_type)
            table = table.set_column(index, field, pc.run_end_decode(table[index]))
            schema = schema.set(index, field)
    plain = retyped(schema, lambda kind: _WITHOUT_VIEWS.get(str(kind), kind))
    table = table if plain == table.schema else table.cast(plain)
    return _with_pandas_index(table, first_row) if schema.pandas_metadata else table


def _with_pandas_index(table: pa.Table, first_row: int) -> pa.Table:
    """pandas keeps an even run of ids in its notes alone, and the type of the column labels."""
    notes = table.schema.pandas_metadata | {"column_indexes": []}
    for place, index in enumerate(notes.get("index_columns", [])):
        if isinstance(index, dict) and index["name"] is not None:
            name = str(index["name"])
            own = f"__index_level_{place}__" if name in table.column_names else name
            ids = index["start"] + index["step"] * (first_row + np.arange(len(table)))
            table, notes["index_columns"][place] = table.append_column(own, integers(ids)), own
            kinds = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            notes["columns"].append({"name": name, "field_name": own} | kinds)
    return table.replace_schema_metadata(table.schema.metadata | {b"pandas": json.dumps(notes)})


def rows_per_chunk(row_bytes: float) -> int:
    """How many rows of this size make a chunk."""
    return max(1, min(MAX_CHUNK_ROWS, int(formats.BLOCK_BYTES / max(row_bytes, 1))))
