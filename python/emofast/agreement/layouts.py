"""From a table in any layout to one rating a row, under the standard column names."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from emofast.agreement import cells
from emofast.agreement.ratings import DIMENSIONS
from emofast.errors import InputError
from emofast.tables import find_column
from emofast.tables.columns import fold

USUAL_NAMES = {
    "item": ("item", "item id", "id"),
    "rater": ("rater", "rater id", "annotator", "annotator id", "coder", "worker", "worker id"),
    "group": ("group",),
    "label": ("label", "labels", "emotion"),
    "valence": ("valence",),
    "arousal": ("arousal", "activation"),
    "dominance": ("dominance",),
    "text": ("text",),
}
RATED = ("label", *DIMENSIONS)
MAX_COUNTED_VOTES = 20_000_000


def role_of(name: str) -> str:
    """The standard name of a column that goes by a usual one."""
    return next((role for role, names in USUAL_NAMES.items() if fold(name) in names), name)


def find_roles(names: Sequence[str], given: Mapping[str, str], source: str) -> dict[str, str]:
    """The column of each role: the one `given`, none for ``""``, else one with a usual name."""
    given = {role_of(role): name for role, name in given.items()}
    if unknown := given.keys() - USUAL_NAMES.keys():
        raise InputError(f'"{min(unknown)}" cannot be mapped. Use {", ".join(USUAL_NAMES)}.')
    roles = {
        role: find_column(names, name, source=source, flag=f"--{role}")
        for role, name in given.items()
        if name
    }
    free = {fold(name): name for name in names if name not in roles.values()}
    for role, usual in USUAL_NAMES.items():
        if role not in given and (found := [free[name] for name in usual if name in free]):
            roles[role] = found[0]
    return roles


def rating_rows(
    table: pa.Table,
    roles: dict[str, str],
    ignored: Collection[str],
    holds: str | None,
    across: Sequence[str],
    source: str,
) -> tuple[pa.Table, list[str]]:
    """The ratings one a row, with the ``row`` that each came from, and notes on the layout.

    A column with a usual name for one of the `ignored` roles is never taken for a rater or a count.
    """
    names = table.column_names
    spare = [name for name in names if name not in roles.values() and role_of(name) not in ignored]
    if not (holds or across) and roles.keys() & {"rater", *RATED}:
        if "item" not in roles:
            raise _ask_for("items", "--item", names, source)
        # Without names, a rater's repeats would pass for agreement: so no column may be left over.
        if spare and "rater" not in (*roles, *ignored):
            raise _ask_for("raters", "--rater", names, source)
        if not roles.keys() & RATED:
            raise _ask_for("ratings", "--label or --valence", names, source)
        columns = {role: table[name] for role, name in roles.items()}
        return pa.table(columns | {"row": np.arange(len(table))}), []

    across = [find_column(names, name, source=source) for name in across]
    if "item" not in roles and spare[:1] and spare[0] not in across and _is_key(table, spare):
        roles = roles | {"item": spare.pop(0)}
    if not (holds or across or _share_labels(table, spare)) or not (across or spare):
        raise InputError(
            f"{source} has the columns {listed(names, 12)}, whose layout is not "
            "plain. For one rating a row, name them with --item, --rater and --label. For one "
            "rater a column or vote counts, give --cells and --columns."
        )
    if holds and not across and "item" not in roles and _all_differ(table, spare[0]):
        raise InputError(
            f'{source}: "{spare[0]}" may be the items or ratings of them. '
            "Name it with --item, or list it in --columns."
        )
    across = list(dict.fromkeys(across or spare))
    role = role_of(holds or "label")
    if role == "counts":
        row, columns = _spell_out_counts(table, across, source)
    elif role in RATED:
        row, columns = _stack_raters(table, across, role)
    else:
        raise InputError(f'Cells cannot hold "{holds}". Give one of {", ".join(RATED)}, counts.')
    columns |= {"row": row, "item": row + 1}
    columns |= {name: table[roles[name]].take(row) for name in roles.keys() & {"item", "text"}}
    kind = "vote counts" if role == "counts" else "raters"
    return pa.table(columns), [f"Columns read as {kind}: {listed(across)}."]


def listed(names: Sequence[str], most: int = 10) -> str:
    """Some names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more


def _ask_for(what: str, flag: str, names: Sequence[str], source: str) -> InputError:
    return InputError(
        f"{source} has no column of {what}. Its columns are {listed(names, 40)}. "
        f"Choose one with {flag}."
    )


def _values(column: pa.ChunkedArray) -> set[str]:
    return set(cells.labels(cells.label_text(column).dictionary_encode(), {})[0])


def _all_differ(table: pa.Table, name: str) -> bool:
    """Whether a column has another value in each row that is not blank."""
    distinct, number = cells.names(table[name])
    gaps = np.flatnonzero(number < 0)
    blank = not any(len(cells.names(column.take(gaps))[0]) for column in table.columns)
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
    return any(map(str.isalpha, value))


def _share_labels(table: pa.Table, names: Sequence[str]) -> bool:
    """Whether columns are plainly raters: words, some of which another column has too."""
    values = [found for name in names if (found := _values(table[name]))]
    uses = Counter(value for found in values for value in found if _is_word(value))
    return bool(values) and all(any(uses[value] > 1 for value in found) for found in values)


def _stack_raters(
    table: pa.Table, raters: Sequence[str], role: str
) -> tuple[np.ndarray, dict[str, pa.Array]]:
    filled = [cells.label_text(table[name]) for name in raters]
    rows = [np.flatnonzero(cells.names(column)[1] >= 0) for column in filled]
    rater = np.repeat(np.arange(len(raters)), list(map(len, rows)))
    groups = ["self" if fold(name) == "self" else "others" for name in raters]
    stacked = pa.concat_arrays([column.take(row) for column, row in zip(filled, rows, strict=True)])
    order = np.argsort(row := np.concatenate(rows), kind="stable")
    return row[order], {
        "rater": pa.array(raters).take(rater[order]),
        "group": pa.array(groups).take(rater[order]),
        role: stacked.take(order),
    }


def _spell_out_counts(
    table: pa.Table, labels: Sequence[str], source: str
) -> tuple[np.ndarray, dict[str, pa.Array]]:
    counts = np.nan_to_num(np.column_stack([cells.numbers(table[name], name) for name in labels]))
    if len(wrong := np.argwhere((counts < 0) | (counts % 1 > 0))):
        row, column = wrong[0]
        problem = f"{labels[column]} is {counts[row, column]:g}, not a count of votes"
        raise cells.BadCell(row, f"{problem}. Name the columns of counts with --columns")
    if counts.sum() > MAX_COUNTED_VOTES:
        raise InputError(
            f"{source} counts {counts.sum():,.0f} votes, and the limit is {MAX_COUNTED_VOTES:,}. "
            "Check that --columns names only counts, or take a sample of the items."
        )
    votes = np.repeat(np.arange(counts.size), counts.ravel().astype(np.intp))
    row, label = np.divmod(votes, len(labels))
    return row, {"label": pa.array(labels).take(label)}
