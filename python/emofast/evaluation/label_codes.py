"""Columns of labels as numbers, whatever their case and spacing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from emofast.errors import InputError
from emofast.tables.label_spelling import tidy, tidy_all
from emofast.tables.stringify import as_text
from emofast.text.strings import as_column

MOST_LABELS = 1000  # a column with more holds ids or texts
NO_LABEL = -1


@dataclass(frozen=True, eq=False)
class LabelCodes:
    """Item i has the label ``names[codes[i]]``, or none where its code is `NO_LABEL`."""

    names: list[str]
    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def numbered_as(self, names: Sequence[str]) -> np.ndarray:
        """Each item's place among `names`, or ``len(names)`` for another label or none."""
        place = {name: index for index, name in enumerate(names)}
        places = np.array([*(place.get(name, len(names)) for name in self.names), len(names)])
        return np.asarray(places[self.codes])

    def keeping(self, rows: np.ndarray) -> "LabelCodes":
        """These items alone, without the names that none of them has."""
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.names) + 1)[1:] > 0
        names = [name for name, is_used in zip(self.names, used, strict=True) if is_used]
        return LabelCodes(names, np.append(used.cumsum() - 1, NO_LABEL)[codes])


def read_labels(
    values: Iterable[Any], rename: Mapping[Any, Any] | None, what: str, beside: Iterable[str] = ()
) -> LabelCodes:
    """Number the labels in sorted order, after `tidy_all`. Errors call the column `what`."""
    coded = as_text(as_arrow(values, what)).dictionary_encode()
    if len(coded.dictionary) > MOST_LABELS:
        raise InputError(
            f"{what} hold {len(coded.dictionary):,} different values, and the limit is "
            f"{MOST_LABELS:,}. Choose a column of labels."
        )
    spelt = tidy_all(coded.dictionary.to_pylist(), rename, beside=beside)
    names = sorted(set(spelt) - {""})
    code_of = np.array([*(names.index(name) if name else NO_LABEL for name in spelt), NO_LABEL])
    return LabelCodes(names, code_of[coded.indices.fill_null(-1).to_numpy()])


def as_arrow(values: Iterable[Any], what: str) -> pa.ChunkedArray:
    """One column, from any container that `emofast.score` takes."""
    if hasattr(type(values), "columns"):
        raise TypeError(f"{what} are a whole table. Pass one of its columns.")
    if isinstance(column := as_column(values), list):
        try:
            array = pa.array(column, from_pandas=True)
        except (pa.ArrowException, UnicodeError, OverflowError):  # numbers among words, say
            array = pa.array([_spell(value) for value in column], pa.string())
        column = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    if pa.types.is_nested(column.type):
        raise InputError(f"{what} hold {column.type}. Give one value per item.")
    return column


def _spell(value: object) -> bytes | None:
    missing = value is None or (not isinstance(value, str) and not tidy(value))
    return None if missing else str(value).encode(errors="replace")


def read_gold(
    values: Iterable[Any], rename: Mapping[Any, Any] | None
) -> tuple[LabelCodes, np.ndarray]:
    """The gold labels that are there, and a mask of the rows that have one."""
    gold = read_labels(values, rename, "The gold labels")
    if not gold.names:
        raise InputError("No row has a gold label, so there is nothing to evaluate. Label some.")
    kept = gold.codes != NO_LABEL
    return gold.keeping(kept), kept


def read_answers(
    values: Iterable[Any],
    rename: Mapping[Any, Any] | None,
    kept: np.ndarray,
    beside: Iterable[str] = (),
) -> LabelCodes:
    """The predictions for the rows that have a gold label, read `beside` the gold names."""
    answers = read_labels(values, rename, "The predictions", beside)
    check_length(len(answers), "predictions", kept)
    return answers.keeping(kept)


def check_length(length: int, what: str, kept: np.ndarray) -> None:
    """Refuse a column that is not as long as the gold one."""
    if length != len(kept):
        raise InputError(
            f"The columns differ in length: {len(kept):,} gold labels and {length:,} {what}. "
            "Give one of each per item."
        )


def quoted(names: Sequence[str], most: int = 8) -> str:
    """Some labels, for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f'"{name[:40]}"' for name in names[:most]) + more
