"""From a table in any layout to one rating a row, under the standard column names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from emofast.agreement import cell_values, label_cells
from emofast.agreement.roles import RATED, listed, role_of
from emofast.errors import InputError
from emofast.tables import find_column
from emofast.tables.columns import fold

MAX_COUNTED_VOTES = 1_000_000_000  # A column that adds up to more holds ids or times.
_LISTED_COLUMNS = 40  # An error that lists more is not read.
# Whole words of a first column's name, which tell what the rows are.
_RATER_WORD = re.compile(
    r"\b(rater|annotator|coder|worker|judge|labell?er|listener|reviewer|evaluator|observer"
    r"|participant|respondent)s?(id|name)?\b"
)
_ITEM_WORD = re.compile(r"\b(item|clip|file|sentence|utterance|tweet|doc|document|stimulus)s?\b")


@dataclass(frozen=True)
class RatingRows:
    """Ratings, one a row.

    Attributes
    ----------
    table : pyarrow.Table
        A column for each role, the ``row`` that each rating came from, and for counts ``copies``.
    layout : str
    columns : dict of str to list of str
        The columns that gave each role.
    unused : pyarrow.Table
        The rest of the table that was read, its texts included.
    empty_cells : int
        Those that were left out of `table`.
    """

    table: pa.Table
    layout: str
    columns: dict[str, list[str]]
    unused: pa.Table
    empty_cells: int = 0


def rating_rows(
    table: pa.Table,
    roles: dict[str, str],
    ignored: Collection[str],
    holds: str | None,
    across: Sequence[str],
    source: str,
) -> RatingRows:
    """Tell the layout, and give its ratings one a row.

    A column with a usual name for one of the `ignored` roles is never taken for a rater or a count.
    """
    names = table.column_names
    across = list(dict.fromkeys(find_column(names, name, source=source) for name in across))
    spare = [name for name in names if name not in roles.values() and role_of(name) not in ignored]
    if role_of(holds or "label") not in (*RATED, "counts"):
        raise InputError(f'Cells cannot hold "{holds}". Give one of {", ".join(RATED)}, counts.')
    if holds or across:
        roles = {role: name for role, name in roles.items() if name not in across}
    elif roles.keys() & RATED or (
        "rater" in roles and ("item" in roles or not _share_labels(table, spare))
    ):
        return _rating_a_row(table, roles, ignored, spare, source)

    may_be_raters = holds != "counts" and "item" not in roles
    if not (may_be_raters and "rater" in roles):
        roles = {role: name for role, name in roles.items() if role in ("item", "text")}
        if "item" not in roles and spare[:1] and spare[0] not in across and _is_key(table, spare):
            key = spare.pop(0)
            roles[_key_role(table, key, across or spare, source) if may_be_raters else "item"] = key
    if not (holds or across or _share_labels(table, spare)) or not (across or spare):
        raise InputError(
            f"{source} has the columns {listed(names, 12)}, whose layout is not plain. For one "
            "rating a row, name them with `item=`, `rater=` and `label=`. For one rater a column "
            "or vote counts, give `holds=` and `across=`."
        )
    has_key = roles.keys() & {"item", "rater"}
    if holds and not across and not has_key and _all_differ(table, spare[0]):
        raise InputError(
            f'{source}: "{spare[0]}" may be the items or ratings of them. '
            "Name it with `item=`, or list it in `across=`."
        )
    return _spread_out(table, roles, role_of(holds or "label"), across or spare, spare, source)


def _rating_a_row(
    table: pa.Table, roles: dict[str, str], ignored: Collection[str], spare: list[str], source: str
) -> RatingRows:
    def ask_for(what: str, parameter: str) -> InputError:
        names = listed(table.column_names, _LISTED_COLUMNS)
        return InputError(
            f"{source} has no column of {what}. Its columns are {names}. "
            f"Choose one with {parameter}."
        )

    if "item" not in roles:
        by_row = ', or give `holds="label"` if each column is an item'
        raise ask_for("items", "`item=`" if roles.keys() & RATED else f"`item=`{by_row}")
    # Without names, a rater's repeats would pass for agreement: so no column may be left over.
    if spare and "rater" not in (*roles, *ignored):
        raise ask_for("raters", "`rater=`")
    if not roles.keys() & RATED:
        raise ask_for("ratings", "`label=` or `valence=`")
    columns = {role: table[name] for role, name in roles.items()}
    return RatingRows(
        pa.table(columns | {"row": np.arange(len(table))}),
        "one rating a row",
        {role: [name] for role, name in roles.items()},
        _unused(table, roles, spare),
    )


def _spread_out(
    table: pa.Table,
    roles: dict[str, str],
    holds: str,
    across: list[str],
    spare: list[str],
    source: str,
) -> RatingRows:
    """The ratings of a table in which each cell of the columns `across` is one, or a count."""
    if holds == "counts":
        row, place, copies = _counts(table, across, source)
        layout, heading, columns, empty = "vote counts", "label", {"copies": copies}, 0
    else:
        row, place, values = _filled_cells(table, across)
        columns, empty = {holds: values}, len(table) * len(across) - len(row)
        layout, heading = "one rater a column", "rater"
    if "rater" in roles:
        layout, heading = "one rater a row", "item"
        roles = {role: name for role, name in roles.items() if role in ("rater", "group")}
    elif heading == "rater":
        groups = ["self" if fold(name) == "self" else "others" for name in across]
        columns["group"] = pa.array(groups).take(place)
    columns |= {"row": row, "item": row + 1, heading: pa.array(across).take(place)}
    columns |= {role: table[name].take(row) for role, name in roles.items()}
    used = {role: [name] for role, name in roles.items()} | {heading: across}
    unused = _unused(table, roles, [name for name in spare if name not in across])
    return RatingRows(pa.table(columns), layout, used, unused, empty)


def _unused(table: pa.Table, roles: dict[str, str], spare: list[str]) -> pa.Table:
    return table.select([*spare, roles["text"]] if "text" in roles else spare)


def _key_role(table: pa.Table, key: str, rated: Sequence[str], source: str) -> str:
    """Whether the column that names the rows names items, as is usual, or raters."""
    if _RATER_WORD.search(fold(key)):
        return "rater"
    # Few studies have more raters than items, so such a table may well lie on its side.
    if len(rated) > len(cell_values.names(table[key])[0]) and not _ITEM_WORD.search(fold(key)):
        raise InputError(
            f'{source} has more columns than rows, so "{key}" may name the items or the raters. '
            "Name it with `item=` or with `rater=`."
        )
    return "item"


def _values(column: pa.ChunkedArray) -> set[str]:
    return set(label_cells.read_labels(column, {}).names)


def _all_differ(table: pa.Table, name: str) -> bool:
    """Whether a column has another value in each row that is not blank."""
    distinct, number = cell_values.names(table[name])
    gaps = np.flatnonzero(number < 0)
    blank = not any(len(cell_values.names(column.take(gaps))[0]) for column in table.columns)
    return blank and len(distinct) + len(gaps) == len(table)


def _is_key(table: pa.Table, spare: Sequence[str]) -> bool:
    """Whether the first spare column names the rows: its cells all differ, and are no ratings."""
    if not _all_differ(table, spare[0]):
        return False
    if fold(spare[0]) in ("", "unnamed: 0"):  # as R and pandas write row names
        return True
    own, rest = _values(table[spare[0]]), set().union(*(_values(table[name]) for name in spare[1:]))
    # Among numbers, a column of numbers may as well be a rater or a count.
    return any(map(_is_word, own | rest)) and own.isdisjoint(rest)


def _is_word(value: str) -> bool:
    return any(map(str.isalpha, value)) or not any(map(str.isdigit, value))


def _share_labels(table: pa.Table, names: Sequence[str]) -> bool:
    """Whether columns plainly hold labels: words, some of which another column has too."""
    values = [found for name in names if (found := _values(table[name]))]
    uses = Counter(value for found in values for value in found if _is_word(value))
    return bool(values) and all(any(uses[value] > 1 for value in found) for found in values)


def _filled_cells(table: pa.Table, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """The row, the place among `names` and the text of each cell that is not empty, row by row."""
    texts = [label_cells.label_text(table[name]) for name in names]
    rows = [np.flatnonzero(cell_values.names(column)[1] >= 0) for column in texts]
    place = np.repeat(np.arange(len(names)), list(map(len, rows)))
    stacked = pa.concat_arrays([column.take(row) for column, row in zip(texts, rows, strict=True)])
    order = np.argsort(row := np.concatenate(rows), kind="stable")
    return row[order], place[order], stacked.take(order)


def _counts(
    table: pa.Table, labels: Sequence[str], source: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the place among `labels` and the value of each count above 0."""
    counts = np.nan_to_num(
        np.column_stack([cell_values.numbers(table[name], name) for name in labels])
    )
    if len(wrong := np.argwhere((counts < 0) | (counts % 1 > 0))):
        row, column = wrong[0]
        problem = f"{labels[column]} is {counts[row, column]:g}, not a count of votes"
        raise cell_values.BadCell(row, f"{problem}. Name the columns of counts with `across=`")
    if counts.sum() > MAX_COUNTED_VOTES:
        raise InputError(
            f"{source} counts {counts.sum():,.0f} votes, and the limit is {MAX_COUNTED_VOTES:,}. "
            "Check that `across=` names only counts."
        )
    row, place = np.nonzero(counts)
    return row, place, counts[row, place]
