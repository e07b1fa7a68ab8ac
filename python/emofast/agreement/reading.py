"""Reading ratings from a file or a frame."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from emofast.agreement import cells, iemocap, layouts
from emofast.agreement.ratings import DIMENSIONS, Ratings, count_pairs, entry_rows
from emofast.agreement.statistics import mean_by
from emofast.errors import InputError
from emofast.tables import ReadOptions, choose_text_column, find_column, read_table, to_arrow
from emofast.tables.cells import as_text, is_text

_HEADER_NAMES = [name for names in layouts.USUAL_NAMES.values() for name in names]


def read_ratings(
    source: Any,
    columns: Mapping[str, str] | None = None,
    *,
    holds: str | None = None,
    across: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    texts: Any = None,
    options: ReadOptions | None = None,
) -> Ratings:
    """Read ratings in any layout, for `analyze` and the other measures.

    Parameters
    ----------
    source : data frame or path
        One rating a row, one rater a column, vote counts, or IEMOCAP's evaluation files.
    columns : mapping, optional
        The table's own names for ``item``, ``rater``, ``group``, ``label``, ``valence``,
        ``arousal``, ``dominance`` and ``text``. ``""`` says that it has none to be read.
    holds : {"label", "valence", "arousal", "dominance", "counts"}, optional
        With one item a row: what the cells hold. Labels that are words need no telling.
    across : sequence of str, optional
        With one item a row: the columns of raters or counts, if not all the rest.
    rename : mapping, optional
        New names for labels. Those given the same name merge.
    texts : data frame or path, optional
        A table of items and their texts.
    options : ReadOptions, optional
        The file's format, encoding, separator or sheet.

    Returns
    -------
    Ratings
    """
    columns, scale = columns or {}, None
    if _is_path(source) and (files := iemocap.evaluation_files(Path(source).expanduser())):
        table, name, scale = iemocap.read_evaluations(files), str(source), iemocap.SCALE
    else:
        table, name = _load(source, [*filter(None, columns.values()), *across], options)
    if not len(table):
        raise InputError(f"{name} has no rows. Give a table of ratings.")
    own = columns if texts is None else {**columns, "text": ""}
    roles, rows = layouts.find_roles(table.column_names, own, name), None
    ignored = {layouts.role_of(role) for role, column in own.items() if not column}
    try:
        rows, notes = layouts.rating_rows(table, roles, ignored, holds, across, name)
        ratings = _gather(rows, rename or {}, notes)
    except cells.BadCell as bad:
        row = bad.index if rows is None else rows["row"][bad.index].as_py()
        raise InputError(f"{name}, row {row + 1} below the header: {bad.problem}.") from None
    if not len(ratings):
        raise InputError(f"{name} has no rating: every label and dimension is empty. Check it.")
    if texts is not None:
        ratings = replace(ratings, texts=_look_up_texts(ratings.items, texts, columns))
    return replace(ratings, scale=scale)


def as_ratings(source: Any) -> Ratings:
    """Ratings as they are, anything else through `read_ratings`."""
    return source if isinstance(source, Ratings) else read_ratings(source)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _load(source: Any, expect: list[str], options: ReadOptions | None) -> tuple[pa.Table, str]:
    if _is_path(source):
        table = read_table(source, options or ReadOptions(), expect=[*expect, *_HEADER_NAMES])
        return table, str(source)
    if any(getattr(getattr(source, "index", None), "names", ())):  # as after a pandas pivot
        source = source.reset_index(drop=set(source.index.names) <= set(source.columns))
    table = to_arrow(source)
    # Arrow cannot take rows of string views, which is what polars gives.
    columns = [as_text(column) if is_text(column.type) else column for column in table.columns]
    return pa.table(columns, table.column_names), "The table"


def _gather(rows: pa.Table, rename: Mapping[str, str], notes: list[str]) -> Ratings:
    """Join the rows of each item and rater into one rating, and drop those that say nothing."""
    has = rows.column_names
    labels, ticks = list[str](), csr_array((len(rows), 0))
    if "label" in has:
        written = cells.label_text(rows["label"]).dictionary_encode()
        cells.check_label_commas(written)
        labels, ticks = cells.labels(written, rename)
    values = {name: cells.numbers(rows[name], name) for name in DIMENSIONS if name in has}
    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    kept = np.flatnonzero(np.any([np.diff(ticks.indptr), *map(np.isfinite, values.values())], 0))
    is_self = cells.is_self(rows["group"]) if "group" in has else np.zeros(len(rows), bool)

    items, item = _names(rows, "item", kept)
    if "rater" in has:
        raters, rater = _names(rows, "rater", kept)
        pairs, rating = np.unique(item * len(raters) + rater, return_inverse=True)
        item_of, rater_of = np.divmod(pairs, len(raters))
    else:
        raters, rating = pa.nulls(0), np.arange(len(kept))
        item_of, rater_of = item, np.zeros_like(item)
        notes.append("The raters have no names, so each rating counts as another person's.")
    size = len(item_of)

    ticks = ticks if len(kept) == len(rows) else ticks[kept]
    votes = count_pairs(rating[entry_rows(ticks)], ticks.indices, (size, len(labels)))
    if repeats := int(ticks.data.sum()) - votes.nnz:
        notes.append(f"Duplicate votes (the same item, rater and label), dropped: {repeats:,}.")
    votes.data[:] = 1

    dimensions = {}
    for name, column in values.items():
        dimensions[name] = mean_by(rating, column[kept], size)
        if len(mixed := np.unique(rating[np.abs(column[kept] - dimensions[name][rating]) > 0])):
            notes.append(f"Ratings whose rows differ in {name}, averaged: {len(mixed):,}.")

    return Ratings(
        items=items,
        raters=raters.to_pylist(),
        labels=labels,
        item=item_of,
        rater=rater_of,
        is_self=np.bincount(rating, is_self[kept], size) > 0,
        votes=votes,
        dimensions=dimensions,
        texts=_first_texts(items, rows["item"], rows["text"]) if "text" in has else None,
        notes=tuple(notes),
    )


def _names(rows: pa.Table, role: str, kept: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    distinct, number = cells.names(rows[role] if len(kept) == len(rows) else rows[role].take(kept))
    if (number < 0).any():
        problem = f"the rating has no {role}. Fill it in, or delete the row"
        raise cells.BadCell(int(kept[number.argmin()]), problem)
    return distinct, number


def _first_texts(items: pa.Array, item: pa.ChunkedArray, text: pa.ChunkedArray) -> pa.Array:
    """Each item's first text that is not empty."""
    (names, name_of), (texts, text_of) = cells.names(item), cells.names(text)
    filled = (name_of >= 0) & (text_of >= 0)
    return texts.take(text_of[filled]).take(pc.index_in(items, names.take(name_of[filled])))


def _look_up_texts(items: pa.Array, source: Any, columns: Mapping[str, str]) -> pa.Array:
    table, name = _load(source, list(filter(None, columns.values())), None)
    usual = layouts.find_roles(table.column_names, {}, name).get("item")
    key = usual or find_column(table.column_names, columns.get("item", "item"), source=name)
    text = choose_text_column(table.drop_columns(key), columns.get("text"), source=name)
    found = _first_texts(items, table[key], table[text])
    if found.null_count == len(found):
        raise InputError(f'{name} has a text for no rated item, such as "{items[0]}". Check it.')
    return found
