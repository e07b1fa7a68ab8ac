"""The column of texts of a run, chosen so that no text is lost."""

import re

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.columns import (
    NAMES_OTHER,
    NAMES_TEXT,
    choose_text_column,
    find_column,
    heads_numbers,
    name_words,
)
from emofast.tables.formats import WORKBOOKS
from emofast.tables.scanning import Scan
from emofast.tables.stringify import as_text


def text_column(scan: Scan, wanted: str | None) -> str:
    """The column of texts, which every source that has any columns must have."""
    text = choose_text_column(scan.sample, wanted, source=scan.name)
    guessed = any(source.format in ("csv", "tsv", *WORKBOOKS) for source in scan.sources)
    if guessed and wanted is None and scan.context.header:
        own = scan.sample.drop_columns(list(scan.sources[0].partitions))
        if text in own.column_names and _may_lack_header(own, text):
            raise InputError(
                f'{scan.name} may have no header. If "{text[:1000]}" is a text, give '
                "`header=False`; if it is the name of a column, give it as `text=`."
            )
    for source, schema in scan.filled():
        find_column(schema.names, text, source=source.name, parameter="text")
    return text


def _may_lack_header(table: pa.Table, text: str) -> bool:
    """Whether the name of the column of texts might as well be its first text."""
    names, known = table.column_names, (NAMES_TEXT, NAMES_OTHER)
    if any(pattern.fullmatch(name_words(name)) for name in names for pattern in known):
        return False
    columns = [as_text(column[:100]).to_pylist() for column in table.columns]
    if heads_numbers(
        [names, *([cell or "" for cell in row] for row in zip(*columns, strict=True))]
    ):
        return False
    if not re.fullmatch(r"\w+([.-]\w+)*", text) or any(name[:1].isdigit() for name in names):
        return True
    cells = list(filter(None, columns[names.index(text)]))
    return text.isalpha() and 4 * sum(" " not in cell for cell in cells) > len(cells)
