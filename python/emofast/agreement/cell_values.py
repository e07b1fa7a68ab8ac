"""Names and numbers from the cells in which people typed them, or tools wrote them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.agreement.set_statistics import centre_by
from emofast.tables.buffers import rows_with, strings
from emofast.tables.label_spelling import GAPS, tidy
from emofast.tables.stringify import as_text

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
_THOUSANDS = r"^[+−-]?[1-9]\d{0,2},\d{3}$"
_LARGEST = 1e100  # Its square still adds up.
_QUOTED = "'[^']*'" + r'|"[^"\\]*"'
_PYTHON_LIST = re.compile(rf"\[(?:(?:{_QUOTED})(?:,\s*|\s+|(?=\])))*\]")  # NumPy's has no commas.
# "[unclear]" and "[1] joy" are labels.
_JSON_START = re.compile(r'[\[{]\s*["\[\]{}]|\[(?:[-\d.,\s]|null|true|false)+\]$')
_ANSWER_KEYS = {"choices", "label", "labels", "rating", "number"}
_GROUP_NAMES = {
    **dict.fromkeys(["self", "speaker", "writer", "author", "actor"], True),
    **dict.fromkeys(["others", "other", "listener", "reader", "observer", ""], False),
}


@dataclass
class BadCell(Exception):
    """A cell that cannot be read. The reader adds the file and the row."""

    index: int
    problem: str


def names(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct names, as they first appear, and each cell's number; -1 where it is empty."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_integer(column.type):  # Spell each number once.
        written = column.combine_chunks().dictionary_encode()
    else:
        written = as_text(column).dictionary_encode()
    distinct, number = pc.utf8_trim_whitespace(as_text(written.dictionary)), written.indices
    distinct = pc.if_else(pc.equal(distinct, ""), None, distinct)
    if not distinct.equals(as_text(written.dictionary)):
        merged = distinct.dictionary_encode()
        distinct, number = merged.dictionary, merged.indices.take(number)
    return distinct, number.fill_null(-1).to_numpy().astype(np.intp)


def varies(column: pa.ChunkedArray, key: np.ndarray) -> np.ndarray:
    """Per cell, whether another with the same `key` holds something else. Empty ones never do."""
    number = names(column)[1]
    spread = centre_by(key, np.where(number < 0, np.nan, number), key.max(initial=0) + 1)
    return np.asarray(np.abs(spread) > 0)


def join_columns(table: pa.Table, parts: Sequence[str]) -> tuple[pa.Table, str]:
    """The table with one column of names, such as ``s1 / 7``, in place of several; and its name."""
    columns = []
    for part in parts:
        distinct, number = names(table[part])
        columns.append(distinct.take(pa.array(number, mask=number < 0)))
    joined, name = pc.binary_join_element_wise(*columns, " / "), " / ".join(parts)
    return table.drop_columns(list(set(parts))).add_column(0, name, joined), name


def members(cell: str) -> list[str] | None:
    """The answers in a cell that holds a list or an object, as annotation tools write them.

    None for any other cell. Raises ValueError if it is damaged, or holds no such answers.
    """
    cell = cell.strip()
    if _PYTHON_LIST.fullmatch(cell):
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, cell)]
    if not _JSON_START.match(cell):
        return None
    try:
        return _answers(json.loads(cell))
    except RecursionError as error:
        raise ValueError from error


def _answers(value: object) -> list[str]:
    match value:
        case None:
            return []
        case list():
            return [answer for member in value for answer in _answers(member)]
        case dict() if all(isinstance(ticked, bool) for ticked in value.values()):
            return [name for name, ticked in value.items() if ticked]
        case {"taxonomy": list(paths), **rest} if not rest:
            return [" > ".join(_answers(path)) for path in paths]
        case dict() if len(value) == 1 and value.keys() <= _ANSWER_KEYS:
            return _answers(*value.values())
        case dict():
            raise ValueError
    return [str(value)]


def _only_member(cell: str) -> str:
    with suppress(ValueError):
        if (found := members(cell)) is not None and len(found) < 2:
            return "".join(found)
    return cell


def numbers(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """A column as floats, with NaN for gaps. A decimal comma is a point."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        written = as_text(column).fill_null("").dictionary_encode()
        cells = written.dictionary
        if rows_with(cells, b"[{").any():
            cells = strings([_only_member(cell) for cell in cells.to_pylist()])
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        cells = pc.if_else(pc.is_in(cells, pa.array(GAPS)), None, cells)
        grouped = pc.match_substring_regex(cells, _THOUSANDS)
        if pc.any(grouped).as_py() and grouped.equals(pc.match_substring(cells, ",")):
            index = pc.index(grouped.take(written.indices), True).as_py()
            problem = f'the comma in "{column[index]}" may mark decimals or thousands'
            raise BadCell(index, f"{problem}. Write a point, or no comma")
        cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
        readable = pc.match_substring_regex(cells, _NUMBER).take(written.indices)
        if (index := pc.index(readable, False).as_py()) >= 0:
            raise _not_a_number(column, index, name)
        column = cells.cast(pa.float64()).take(written.indices)
    values: np.ndarray = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if (huge := np.abs(values) > _LARGEST).any():
        raise _not_a_number(column, int(huge.argmax()), name)
    return values


def _not_a_number(column: pa.ChunkedArray, index: int, name: str) -> BadCell:
    cell = str(column[index].as_py())[:60]
    return BadCell(index, f'{name} is "{cell}", not a number. Correct the cell, or empty it')


def is_self(column: pa.ChunkedArray) -> np.ndarray:
    """Whether each cell of a column of groups says ``self``. An empty one says ``others``."""
    distinct, number = names(column)
    groups = [tidy(name) for name in distinct.to_pylist()]
    for index, group in enumerate(groups):
        if group not in _GROUP_NAMES:
            raise BadCell(
                int(np.argmax(number == index)),
                f'the group is "{group[:60]}". Write self or others, or give "" for `group=`',
            )
    return np.isin(number, [index for index, group in enumerate(groups) if _GROUP_NAMES[group]])
