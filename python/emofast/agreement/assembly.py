"""From rows of cells to `Ratings`: one for each item and rater."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from emofast.agreement import cell_values, label_cells
from emofast.agreement.layouts import RatingRows
from emofast.agreement.ratings import DIMENSIONS, Ratings, count_pairs, entry_rows
from emofast.agreement.results import ReadingNotes
from emofast.agreement.roles import USUAL_NAMES, listed
from emofast.agreement.set_statistics import mean_by


def assemble(found: RatingRows, rename: Mapping[str, str]) -> Ratings:
    """Join the rows of each item and rater into one rating, and drop those that say nothing."""
    rows, has = found.table, found.table.column_names
    labels = label_cells.LabelCells([], csr_array((len(rows), 0)), [])
    if "label" in has:
        label_cells.check_decimal_commas(rows["label"])
        labels = label_cells.read_labels(rows["label"], rename)
    values = {name: cell_values.numbers(rows[name], name) for name in DIMENSIONS if name in has}
    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    given = {name: ~np.isnan(column) for name, column in values.items()}
    if "label" in has:
        given["label"] = np.diff(labels.holds.indptr) > 0
    kept = np.flatnonzero(np.any([np.zeros(len(rows)), *given.values()], axis=0))
    is_self = cell_values.is_self(rows["group"]) if "group" in has else np.zeros(len(rows), bool)
    ticks = labels.holds if len(kept) == len(rows) else labels.holds[kept]
    notes = list(labels.notes)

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

    votes = count_pairs(rating[entry_rows(ticks)], ticks.indices, (size, len(labels.names)))
    if repeats := int(ticks.data.sum()) - votes.nnz:
        notes.append(f"Duplicate votes (the same item, rater and label), dropped: {repeats:,}.")
    votes.data[:] = 1
    n_ticks = np.diff(ticks.indptr)
    differs = (n_ticks > 0) & (n_ticks < np.diff(votes.indptr)[rating])

    dimensions = {}
    for name, column in values.items():
        dimensions[name] = mean_by(rating, column[kept], size)
        is_averaged = np.abs(column[kept] - dimensions[name][rating]) > 0
        if mixed := len(np.unique(rating[is_averaged])):
            notes.append(f"Ratings whose rows differ in {name}, averaged: {mixed:,}.")
        differs |= is_averaged

    if "copies" in has:
        _check_repeats(found, kept, item, "this item has counts in another row too")
    elif (joined := np.isin(rating, rating[differs])).any():
        problem = "this rater gives this item another rating in another row"
        _check_repeats(found, kept[joined], rating[joined], problem)

    columns = {role: found.columns[role] for role in USUAL_NAMES if role in found.columns}
    return Ratings(
        items=items,
        raters=raters.to_pylist(),
        labels=labels.names,
        item=item_of,
        rater=rater_of,
        is_self=np.bincount(rating, is_self[kept], size) > 0,
        copies=rows["copies"].to_numpy()[kept] if "copies" in has else np.ones(size),
        votes=votes,
        dimensions=dimensions,
        reading=ReadingNotes(found.layout, columns, labels.names, _gaps(found, given)),
        texts=first_texts(items, rows["item"], rows["text"]) if "text" in has else None,
        notes=tuple(notes),
    )


def _names(rows: pa.Table, role: str, kept: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    distinct, number = cell_values.names(
        rows[role] if len(kept) == len(rows) else rows[role].take(kept)
    )
    if (number < 0).any():
        problem = f"the rating has no {role}. Fill it in, or delete the row"
        raise cell_values.BadCell(int(kept[number.argmin()]), problem)
    return distinct, number


def _check_repeats(found: RatingRows, rows: np.ndarray, key: np.ndarray, problem: str) -> None:
    """Refuse to join rows with one key that another column, such as a session, tells apart."""
    source_rows, first_row = found.table["row"].take(rows), {}
    for name, column in zip(found.unused.column_names, found.unused.columns, strict=True):
        if (apart := cell_values.varies(column.take(source_rows), key)).any():
            first_row[name] = int(rows[apart.argmax()])
    if first_row:
        raise cell_values.BadCell(
            min(first_row.values()),
            f"{problem}, and the rows differ in {listed(list(first_row), 40)}. If that makes "
            "them different items, add the column to `item=`; if not, list it in `ignore=`",
        )


def _gaps(found: RatingRows, given: Mapping[str, np.ndarray]) -> dict[str, int]:
    """How many cells gave no rating, by what they held."""
    gaps = Counter({"": found.empty_cells})
    for role, is_given in given.items():
        distinct, number = cell_values.names(found.table[role].filter(~is_given))
        counts = np.bincount(number + 1, minlength=len(distinct) + 1).tolist()
        gaps.update(dict(zip(["", *distinct.to_pylist()], counts, strict=True)))
    return dict(sorted((+gaps).items()))


def first_texts(items: pa.Array, item: pa.ChunkedArray, text: pa.ChunkedArray) -> pa.Array:
    """Each item's first text that is not empty."""
    (names, name_of), (texts, text_of) = cell_values.names(item), cell_values.names(text)
    filled = (name_of >= 0) & (text_of >= 0)
    return texts.take(text_of[filled]).take(pc.index_in(items, names.take(name_of[filled])))
