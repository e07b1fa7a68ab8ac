"""Finding the header among the first rows of a table, under any title."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from emofast.tables.columns import fold

Row = Sequence[str]

MAX_TITLE_ROWS = 40
SAMPLE_ROWS = 100
_NAME = re.compile(r"(?![\s\d]).{0,200}", re.DOTALL)


def width(row: Row) -> int:
    """The number of cells up to the last that is not empty."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def names_any(row: Row, expect: Sequence[str]) -> bool:
    """Whether a row holds one of the expected column names."""
    return not {fold(name) for name in expect}.isdisjoint(fold(c) for c in row if len(c) < 1000)


def find_header(rows: Sequence[Row], expect: Sequence[str]) -> int:
    """The first row that names an expected column, else the first as wide as the rows below."""
    filled = [index for index, row in enumerate(rows) if width(row)]
    candidates = [index for index in filled[:MAX_TITLE_ROWS] if not _inside_table(rows, index)]
    for index in candidates:
        if names_any(rows[index], expect):
            return index
    for index in candidates:
        row = rows[index]
        looks_like_names = width(row) > 1 and all(_NAME.fullmatch(cell) for cell in row)
        above = rows[index - 1] if index else []
        padded_title = width(above) == 1 and len(above) == len(row)
        set_apart = not width(above) or padded_title or reads_as_phrase(above)
        if looks_like_names and set_apart and fit(rows, index) > 0.8:
            return index
    return first_filled(rows)


def first_filled(rows: Sequence[Row]) -> int:
    """The first row that has anything in it, or 0."""
    return next((index for index, row in enumerate(rows) if width(row)), 0)


def fit(rows: Sequence[Row], header: int) -> float:
    """The share of the rows below a header that are as wide as it is."""
    below = [row for row in rows[header + 1 :] if width(row)]
    return sum(width(row) <= len(rows[header]) <= len(row) for row in below) / max(len(below), 1)


def _inside_table(rows: Sequence[Row], index: int) -> bool:
    """Whether an earlier row already heads this one, whose cells are then data."""
    row = rows[index]
    return any(
        len(above) == len(row)
        and width(above) >= width(row)
        and width(following)
        and not reads_as_phrase(above)
        for above, following in pairwise(rows[: index + 1])
    )


def reads_as_phrase(row: Row) -> bool:
    """Whether a row is a phrase that merely has commas in it."""
    return " " in "".join(row).strip() and all(cell[:1] in ("", " ") for cell in row[1:])


def column_names(header: Row, below: Sequence[Row]) -> list[str]:
    """The header's cells, trimmed, without unused columns at the end."""
    used = max(map(width, [header, *below]))
    return distinct(cell.strip() for cell in header[:used])


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with ``_2``, ``_3`` and so on after those that repeat."""
    found: dict[str, None] = {}
    repeats = Counter[str]()
    for name in names:
        free = name
        while free in found:
            repeats[name] += 1
            free = f"{name}_{repeats[name] + 1}"
        found[free] = None
    return list(found)


def numbered_names(count: int) -> list[str]:
    """The names for a table without a header."""
    return [f"column_{number}" for number in range(1, count + 1)]


def title_notes(name: str, above: Sequence[Row]) -> list[str]:
    """A note on the rows that were passed over, if any had something in it."""
    count = sum(width(row) > 0 for row in above)
    lines = "1 line" if count == 1 else f"{count} lines"
    return [f"{name}: skipped {lines} above the header."] if count else []
