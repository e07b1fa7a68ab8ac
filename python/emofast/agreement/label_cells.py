"""Labels from cells, each of which may hold one, several or none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from emofast.agreement.cell_values import BadCell, members
from emofast.agreement.ratings import count_pairs
from emofast.tables.label_spelling import tidy, tidy_all
from emofast.tables.stringify import as_text

_COMMA = re.compile(r",(?![^(),]*(?:,[^(),]*){0,9}\))")  # but not as in "other (awe, pride)"


@dataclass(frozen=True)
class LabelCells:
    """The sorted `names` of the labels, how often each cell `holds` each, and `notes` on commas."""

    names: list[str]
    holds: csr_array
    notes: list[str]


def label_text(column: pa.ChunkedArray) -> pa.Array:
    """A column of labels as text, with ``;`` between those of a plain list."""
    is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
    if is_list and not pa.types.is_nested(column.type.value_type):
        lists = column.cast(pa.list_(pa.string())).combine_chunks()
        # One null in a list would make null of the whole join.
        filled = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
        column = pc.if_else(lists.is_valid(), pc.binary_join(filled, ";"), None)
    return as_text(column).fill_null("")


def read_labels(column: pa.ChunkedArray, rename: Mapping[str, str]) -> LabelCells:
    """Part each cell into its labels, then tidy and rename them."""
    coded = label_text(column).dictionary_encode()
    listed: list[tuple[int, str]] = []
    typed: list[tuple[int, str]] = []
    for index, cell in enumerate(coded.dictionary.to_pylist()):
        try:
            answers = members(cell)
        except ValueError:
            problem = (
                f"{cell[:60]} is not a list of labels. Correct the cell, or give another `label=`"
            )
            raise BadCell(pc.index(coded.indices, index).as_py(), problem) from None
        if answers is None:
            typed += [(index, part) for part in re.split("[;|]", tidy(cell, keep_dash=True))]
        else:
            listed += [(index, answer) for answer in answers]
    notes = []
    if with_commas := [part for _, part in typed if _COMMA.search(part)]:
        alone = {tidy(part, keep_dash=True) for _, part in (*typed, *listed)}
        if _commas_part_labels(with_commas, alone):
            typed = [(index, label) for index, part in typed for label in _COMMA.split(part)]
        else:
            notes.append(
                f'A comma is taken as part of a label, as in "{min(with_commas)[:60].strip()}". '
                "Write ; between labels."
            )

    parts = [*typed, *listed]
    # "joy;" holds one label, whatever a gap is renamed to.
    filled = {index for index, part in parts if part.strip()}
    parts = [(index, part) for index, part in parts if part.strip()]
    parts += [(index, "") for index in range(len(coded.dictionary)) if index not in filled]
    labels = np.array(tidy_all([part for _, part in parts], rename), object)
    cell = np.array([index for index, _ in parts], np.intp)[labels != ""]
    names, number = np.unique(labels[labels != ""], return_inverse=True)
    holds = count_pairs(cell, number, (len(coded.dictionary), len(names)))
    return LabelCells(names.tolist(), holds[coded.indices.to_numpy()], notes)


def _commas_part_labels(cells: Sequence[str], alone: set[str]) -> bool:
    """Whether a column's commas stand between labels, and not inside one like "yes, a little".

    They do if a cell joins a label that stands `alone` elsewhere to more such or to single words,
    or if two cells differ only in their order.
    """
    lists = {tuple(tidy(part, keep_dash=True) for part in _COMMA.split(cell)) for cell in cells}
    return len(set(map(frozenset, lists))) < len(lists) or any(
        alone.intersection(filter(None, parts))
        and all(part in alone or " " not in part for part in parts)
        for parts in lists
    )


def check_decimal_commas(column: pa.ChunkedArray) -> None:
    """Refuse a label such as ``2,5``, which is one number to some and two labels to others."""
    coded = label_text(column).dictionary_encode()
    unclear = pc.match_substring_regex(coded.dictionary, r"^\s*-?\d+,\d+\s*$")
    if unclear.true_count:
        index = pc.index(unclear.take(coded.indices), True).as_py()
        problem = f'the label "{coded[index]}" may be one number or two labels'
        raise BadCell(index, f"{problem}. Write a point or a semicolon for the comma")
