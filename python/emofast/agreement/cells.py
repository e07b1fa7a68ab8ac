"""Names, labels and numbers from the cells in which people typed them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from emofast.agreement.ratings import count_pairs
from emofast.tables.cells import as_text
from emofast.tables.labels import GAPS, tidy

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$"
_THOUSANDS = r"^[+−-]?[1-9]\d{0,2},\d{3}$"
_LARGEST = 1e100  # Its square still adds up.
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


def label_text(column: pa.ChunkedArray) -> pa.Array:
    """A column of labels as text, with ``;`` between those of a list."""
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        lists = column.cast(pa.list_(pa.string())).combine_chunks()
        # One null in a list would make null of the whole join.
        filled = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
        column = pc.if_else(lists.is_valid(), pc.binary_join(filled, ";"), None)
    return as_text(column).fill_null("")


def labels(coded: pa.DictionaryArray, rename: Mapping[str, str]) -> tuple[list[str], csr_array]:
    """The sorted labels, and how often each cell holds each."""
    cells = [tidy(cell) for cell in coded.dictionary.to_pylist()]
    rename = {tidy(old): tidy(new) for old, new in rename.items()}
    whole = set(cells)
    found = [
        (index, label)
        for index, cell in enumerate(cells)
        for part in map(tidy, _split(cell, whole))
        if (label := rename.get(part, part))
    ]
    cell, label = np.array(found, object).reshape(-1, 2).T
    distinct, number = np.unique(label, return_inverse=True)
    held = count_pairs(cell.astype(np.intp), number, (len(cells), len(distinct)))
    return distinct.tolist(), held[coded.indices.to_numpy()]


def check_label_commas(coded: pa.DictionaryArray) -> None:
    """Refuse a label such as ``2,5``, which is one number to some and two labels to others."""
    unclear = pc.match_substring_regex(coded.dictionary, r"^\s*-?\d+,\d+\s*$")
    if unclear.true_count:
        index = pc.index(unclear.take(coded.indices), True).as_py()
        problem = f'the label "{coded[index]}" may be one number or two labels'
        raise BadCell(index, f"{problem}. Write a point or a semicolon for the comma")


def _split(cell: str, whole: set[str]) -> list[str]:
    """Part a cell at ``;`` and ``|``; at commas only if each part is a label elsewhere."""
    parts = [part.strip() for part in re.split("[;|,]", cell)]
    if all(not part or part in whole for part in parts):
        return parts
    return [part.strip() for part in re.split("[;|]", cell)]


def numbers(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """A column as floats, with NaN for gaps. A decimal comma is a point."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        written = as_text(column).fill_null("").dictionary_encode()
        cells = pc.utf8_lower(pc.utf8_trim_whitespace(written.dictionary))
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
                f'the group is "{group[:60]}". Write self or others, or give --group "" for none',
            )
    return np.isin(number, [index for index, group in enumerate(groups) if _GROUP_NAMES[group]])
