"""Reading ratings from a file or a frame."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from emofast.agreement import cell_values, exports, iemocap
from emofast.agreement.assembly import assemble, first_texts
from emofast.agreement.label_cells import label_text
from emofast.agreement.layouts import rating_rows
from emofast.agreement.ratings import Ratings
from emofast.agreement.roles import USUAL_NAMES, Columns, each_column, find_roles, role_of
from emofast.emotion.frame_libraries import library_of
from emofast.errors import InputError
from emofast.tables import ReadOptions, choose_text_column, find_column, read_table, to_arrow

_HEADER_NAMES = [*(name for names in USUAL_NAMES.values() for name in names), *exports.HEADER_NAMES]


def read_ratings(
    source: Any,
    columns: Columns | None = None,
    *,
    holds: str | None = None,
    across: Sequence[str] = (),
    ignore: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    texts: Any = None,
    options: ReadOptions | None = None,
) -> Ratings:
    """Read ratings in any layout, for `analyze` and the other measures.

    Parameters
    ----------
    source : data frame or path
        One rating a row, one rater a column or a row, vote counts, an export of MTurk, Label
        Studio or Prodigy, or IEMOCAP's evaluation files.
    columns : mapping, optional
        The table's own names for ``item``, ``rater``, ``group``, ``label``, ``valence``,
        ``arousal``, ``dominance`` and ``text``. ``""`` says that it has none to be read. A list
        of columns names an item or a rater together, as ``["session", "turn"]`` does.
    holds : {"label", "valence", "arousal", "dominance", "counts"}, optional
        With one item a row: what the cells hold. Labels that are words need no telling.
    across : sequence of str, optional
        With one item a row: the columns of raters or counts, if not all the rest.
    ignore : sequence of str, optional
        Columns to read as if they were not there.
    rename : mapping, optional
        New names for labels. Those given the same name merge.
    texts : data frame or path, optional
        A table of items and their texts.
    options : ReadOptions, optional
        The file's format, encoding, separator or sheet.

    Returns
    -------
    Ratings
        Its `reading` says how the table was read.

    Examples
    --------
    >>> table = {"clip": ["a", "b"], "ann": ["joy", "NA"], "bob": ["Joy", "fear"]}
    >>> reading = read_ratings(table).reading
    >>> reading.layout, reading.labels, reading.gaps
    ('one rater a column', ['fear', 'joy'], {'NA': 1})
    """
    wanted = {role_of(role): name for role, name in (columns or {}).items()}
    files = iemocap.evaluation_files(Path(source).expanduser()) if _is_path(source) else []
    notes: list[str] = []
    if files:
        table, name = iemocap.read_evaluations(files), str(source)
    else:
        table, name = _load(source, [*_named(wanted), *across], options, notes)
    if not len(table):
        raise InputError(f"{name} has no rows. Give a table of ratings.")
    table = table.drop_columns([*{find_column(table.column_names, c, source=name) for c in ignore}])
    own = wanted if texts is None else wanted | {"text": ""}

    with _naming_the_row(name, np.arange(len(table))):
        export = None if holds or across else exports.recognise(table, own.keys())
    row = np.arange(len(table)) if export is None else export.row
    if export is not None:
        table, own = export.table, export.columns(own, name)
    table, given = _join_several(table, own, name)
    ignored = {role for role, column in given.items() if not column}
    with _naming_the_row(name, row):
        roles = find_roles(table.column_names, given, name)
        rows = rating_rows(table, roles, ignored, holds, across, name)
    with _naming_the_row(name, row[rows.table["row"].to_numpy()]):
        ratings = assemble(rows, rename or {})

    if not len(ratings):
        raise InputError(f"{name} has no rating: every label and dimension is empty. Check it.")
    if texts is not None:
        ratings = replace(ratings, texts=_look_up_texts(ratings.items, texts, wanted, notes))
    reading, scale = ratings.reading, None
    if export is not None:
        reading = replace(reading, layout=export.tool)
        notes += export.notes
    elif files:
        reading, scale = replace(reading, layout="IEMOCAP", columns={}), iemocap.SCALE
    return replace(ratings, reading=reading, scale=scale, notes=(*notes, *ratings.notes))


def as_ratings(source: Any) -> Ratings:
    """Ratings as they are, anything else through `read_ratings`."""
    return source if isinstance(source, Ratings) else read_ratings(source)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _load(
    source: Any, expect: list[str], options: ReadOptions | None, notes: list[str]
) -> tuple[pa.Table, str]:
    if _is_path(source):
        expect = [*expect, *_HEADER_NAMES]
        return read_table(source, options or ReadOptions(), expect=expect, notes=notes), str(source)
    if library_of(source) == "polars" and hasattr(source, "collect"):
        source = source.collect()
    if isinstance(source, np.ndarray | Sequence):
        raise TypeError(
            f"Got {type(source).__name__}, whose columns have no names. Give a path, a data frame, "
            "or a mapping of names to columns."
        )
    if any(getattr(getattr(source, "index", None), "names", ())):  # as after a pandas pivot
        source = source.reset_index(drop=set(source.index.names) <= set(source.columns))
    table = to_arrow(source)
    # Arrow cannot take rows of string views, alone or nested, which is what polars gives.
    columns = [label_text(c) if "string_view" in str(c.type) else c for c in table.columns]
    return pa.table(columns, table.column_names), "The table"


def _named(columns: Columns) -> list[str]:
    return [name for names in columns.values() for name in each_column(names) if name]


def _join_several(table: pa.Table, columns: Columns, name: str) -> tuple[pa.Table, dict[str, str]]:
    """Make one column of those that name an item, or a rater, together."""
    given = {}
    for role, names in columns.items():
        if len(parts := each_column(names)) < 2:
            given[role] = "".join(parts)
        elif role in ("item", "rater"):
            parts = [find_column(table.column_names, part, source=name) for part in parts]
            table, given[role] = cell_values.join_columns(table, parts)
        else:
            raise InputError(f"`{role}=` names {len(parts)} columns. Give one.")
    return table, given


@contextmanager
def _naming_the_row(source: str, row: np.ndarray) -> Iterator[None]:
    try:
        yield
    except cell_values.BadCell as bad:
        where = f"{source}, row {row[bad.index] + 1} below the header"
        raise InputError(f"{where}: {bad.problem}.") from None


def _look_up_texts(items: pa.Array, source: Any, columns: Columns, notes: list[str]) -> pa.Array:
    table, name = _load(source, _named(columns), None, notes)
    own = {role: columns[role] for role in columns.keys() & {"item", "text"}}
    table, given = _join_several(table, own, name)
    usual = find_roles(table.column_names, {}, name).get("item")
    key = usual or find_column(table.column_names, given.get("item", "item"), source=name)
    text = choose_text_column(table.drop_columns(key), given.get("text"), source=name)
    found = first_texts(items, table[key], table[text])
    if found.null_count == len(found):
        raise InputError(f'{name} has a text for no rated item, such as "{items[0]}". Check it.')
    return found
