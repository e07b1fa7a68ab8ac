"""Finding the header among the first rows of a table, under any title."""

import re
from collections.abc import Sequence

from emofast.errors import InputError
from emofast.tables.columns import distinct, fold, heads_numbers
from emofast.tables.read_options import ReadContext

Row = Sequence[str]

MAX_TITLE_ROWS = 40  # more than any export's preamble
SAMPLE_ROWS = 100  # the titles, and enough rows below them to judge a header by
_NAME = re.compile(r"(?![\s\d]).{0,200}", re.DOTALL)
_GOOD_FIT = 0.8  # A few bad rows do not unseat a header.


def width(row: Row) -> int:
    """The number of cells up to the last that is not empty."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def names_any(row: Row, expect: Sequence[str]) -> bool:
    """Whether a row holds one of the expected column names."""
    return not {fold(name) for name in expect}.isdisjoint(fold(c) for c in row if len(c) < 1000)


def fit(rows: Sequence[Row], header: int) -> float:
    """The share of the rows below a header that are as wide as it is."""
    below = [row for row in rows[header + 1 :] if width(row)]
    return sum(width(row) <= len(rows[header]) <= len(row) for row in below) / max(len(below), 1)


def reads_as_phrase(row: Row) -> bool:
    """Whether a row is a phrase that merely has commas in it."""
    return " " in "".join(row).strip() and all(cell[:1] in ("", " ") for cell in row[1:])


def find_header(rows: Sequence[Row], context: ReadContext) -> int:
    """The first row below titles alone that names an expected column, or else heads the rest."""
    filled = [index for index, row in enumerate(rows) if width(row)][:MAX_TITLE_ROWS] or [0]
    if not context.header:
        return filled[0]
    for index in filled:
        if names_any(rows[index], context.expect) and _under_titles(rows, index, expected=True):
            return index
    for index in filled:
        row, above = rows[index], rows[index - 1] if index else []
        padded_title = width(above) == 1 and len(above) == len(row)
        set_apart = not width(above) or padded_title or reads_as_phrase(above)
        heads = width(row) > 1 and all(map(_NAME.fullmatch, row)) and fit(rows, index) > _GOOD_FIT
        if set_apart and heads and _under_titles(rows, index, expected=False):
            return index
    return filled[0]


def _under_titles(rows: Sequence[Row], index: int, *, expected: bool) -> bool:
    """Whether no earlier line may be a row of this one's table."""
    row, above = rows[index], [earlier for earlier in rows[:index] if width(earlier)]
    has_names = all(_NAME.fullmatch(cell.strip()) for cell in row)
    # A padded line that is not as wide may be a header whose last names are missing.
    padded = [line for line in above if len(line) >= len(row) and width(line) > 1 and not has_names]
    full = [line for line in above if width(line) >= width(row) or line in padded]
    if not full:
        return not (above and len(row) > 1 and reads_as_phrase(row) and fit(rows, index) < 0.5)
    phrases = all(len(line) > 1 and reads_as_phrase(line) for line in full)
    if phrases and expected and not reads_as_phrase(row) and heads_numbers(rows[index:]):
        return True
    is_parted = not width(rows[index - 1]) and all(map(width, rows[index + 1 : index + 2]))
    return is_parted and has_names and (len(full) == 1 or phrases)


def read_header(
    rows: Sequence[Row], index: int, name: str, context: ReadContext, *, trim: bool = True
) -> tuple[list[str], int]:
    """The names of the columns, and the first row of data. `trim` drops unused last columns."""
    if not width(rows[index]):
        raise InputError(f"{name} is empty. It needs at least a header.")
    if not context.header:
        return [f"column_{number + 1}" for number in range(len(rows[index]))], index
    used = max(map(width, rows[index:])) if trim else None
    names = [cell.strip() for cell in rows[index][:used]]
    below = [at for at in range(index + 1, len(rows)) if width(rows[at])][:2]
    extra = max((n for n, at in enumerate(below, 1) if _describes(rows[at], names, n)), default=0)
    if extra:  # SurveyMonkey names the further parts of a question in its second row only.
        parts = [*rows[below[0]], *[""] * len(names)]
        names = [own or part.strip() for own, part in zip(names, parts, strict=False)]
    titles = sum(width(row) > 0 for row in rows[:index])
    for count, place in (titles, "above the header"), (extra, "of a survey's further headers"):
        if count:
            context.notes.append(f"{name}: skipped {count} line{'s' * (count > 1)} {place}.")
    return distinct(names), 1 + (below[extra - 1] if extra else index)


def _describes(row: Row, names: Row, place: int) -> bool:
    """Whether a row, the first or second under the names, is one of a survey's further headers."""
    if row[0].startswith(('{"ImportId"', "{'ImportId'")):
        return True
    qualtrics = [*names[:1], *row[:1]] == ["StartDate", "Start Date"]
    monkey = "Open-Ended Response" in row or ("Response" in row and names[0] == "Respondent ID")
    return place == 1 and (qualtrics or monkey)
