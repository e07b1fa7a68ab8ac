"""Reading and writing CSV, Parquet and the rest, as Arrow tables."""

from emofast.tables.atomic import atomic_path
from emofast.tables.columns import choose_text_column, find_column, to_arrow
from emofast.tables.read_options import ReadOptions
from emofast.tables.reading import read_rows, read_table, read_text
from emofast.tables.writing import write_table

__all__ = [
    "ReadOptions",
    "atomic_path",
    "choose_text_column",
    "find_column",
    "read_rows",
    "read_table",
    "read_text",
    "to_arrow",
    "write_table",
]
