"""Finding a column by its name or by what it holds."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.cells import as_text, is_text

_LISTED_COLUMNS = 40
_PROSE_SAMPLE = 1000
_THREE_WORDS = re.compile(r"[^\W\d_]\S*\s+\S*[^\W\d_]\S*\s+\S*[^\W\d_]")
_TWO_WORDS = re.compile(r"[^\W\d_]\S*\s+\S*[^\W\d_]")


def fold(name: str) -> str:
    """A column name without its case and spacing."""
    return (
        re.sub(r"[\s_\u200b\ufeff-]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()
    )


def find_column(
    names: Sequence[str], wanted: str, *, source: str = "The table", flag: str | None = None
) -> str:
    """The name among `names` that is `wanted`, in any case and spacing.

    Parameters
    ----------
    names : sequence of str
    wanted : str
    source : str
        What the error calls the table.
    flag : str, optional
        The option with which the user chooses this column.

    Raises
    ------
    InputError
        If there is no such column, or several. It lists the columns.
    """
    found = [name for name in names if name == wanted]
    found = found or [name for name in names if fold(name) == fold(wanted)]
    if len(found) != 1:
        problem = f'has {"more than one" if found else "no"} column "{wanted}"'
        raise _ask_for_column(names, source, problem, flag)
    return found[0]


def choose_text_column(
    table: pa.Table, wanted: str | None = None, *, source: str = "The table"
) -> str:
    """The column that is `wanted`, else the only one, ``text``, or the only one that holds prose.

    Raises
    ------
    InputError
        If that leaves a doubt. It lists the columns.
    """
    names: list[str] = table.column_names
    if wanted is not None or "text" in map(fold, names):
        return find_column(
            names, "text" if wanted is None else wanted, source=source, flag="--text"
        )
    if len(names) == 1:
        return names[0]
    sample = table.slice(0, _PROSE_SAMPLE)
    cells: dict[str, list[str]] = {
        field.name: [cell[:200] for cell in as_text(column).to_pylist() if cell]
        for field, column in zip(sample.schema, sample.columns, strict=True)
        if is_text(field.type)
    }
    # Names of people and places have two words, so two count only where no column has three.
    for words in (_THREE_WORDS, _TWO_WORDS):
        prose = [
            name
            for name, values in cells.items()
            if 4 * sum(bool(words.search(value)) for value in values) > len(values)
        ]
        if prose:
            break
    if len(prose) != 1:
        raise _ask_for_column(names, source, "has no column that is plainly the text", "--text")
    return prose[0]


def _ask_for_column(
    names: Sequence[str], source: str, problem: str, flag: str | None
) -> InputError:
    listed = ", ".join(name[:60] for name in names[:_LISTED_COLUMNS])
    more = ", ..." if len(names) > _LISTED_COLUMNS else ""
    way_out = f" Choose one with {flag}." if flag else ""
    return InputError(f"{source} {problem}. Its columns are {listed}{more}.{way_out}")


def to_arrow(frame: Any) -> pa.Table:
    """A pandas, polars or Arrow frame as an Arrow table, without a pandas index."""
    if isinstance(frame, pa.Table):
        return frame
    if type(frame).__module__.partition(".")[0] != "pandas":
        return pa.table(frame)
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series, from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and words in one column
            columns.append(pa.array(series.astype("string"), from_pandas=True))
    return pa.Table.from_arrays(columns, names=[str(name) for name in frame.columns])
