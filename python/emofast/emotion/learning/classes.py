"""A user's labels as numbered classes."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from emofast._kernels.arrays import Array
from emofast.emotion.categories import NEUTRAL, TAKEN_NAMES
from emofast.errors import InputError
from emofast.text.strings import as_column

MOST_CLASSES = 200  # each adds 2 MB to a model in memory
NO_LABEL = -1

_MOST_SMALL_CLASSES = 20  # past this, a class for every other row is a column of ids or of texts


@dataclass(frozen=True)
class Classes:
    """Row i has the label ``values[codes[i]]``, or none where its code is `NO_LABEL`.

    The values are sorted, but neutral comes last, as it does in every model.
    """

    values: list[Any]
    codes: Array

    @property
    def names(self) -> list[str]:
        return list(map(str, self.values))

    @property
    def neutral_label(self) -> str | None:
        return self.names[-1] if _folded(self.values[-1]) == NEUTRAL else None


def _folded(label: Any) -> Any:
    return label.strip().casefold() if isinstance(label, str) else label


def _plain(label: Any) -> str | float | None:
    """As a JSON value, with None for a gap."""
    label = label.item() if isinstance(label, np.generic) else label
    pandas = sys.modules.get("pandas")
    if label is None or (pandas and label is pandas.NA) or label != label or _folded(label) == "":
        return None
    if isinstance(label, str | int) or (isinstance(label, float) and label.is_integer()):
        return label
    raise InputError(
        f"Unknown label type: {label!r:.40} is no class. Give a string or a whole number per row."
    )


def _check(values: list[Any], n_rows: int) -> None:
    k = len(values)
    if k == 0:
        raise InputError("No row has both a text and a label. Label some.")
    if k == 1:
        raise InputError(
            f'Every labelled row is "{values[0]}", and one class gives nothing to tell apart. '
            "Label some rows that are something else."
        )
    if k > MOST_CLASSES or k > max(_MOST_SMALL_CLASSES, n_rows / 2):
        raise InputError(
            f"There are {k:,} different labels in {n_rows:,} rows. A model learns up to "
            f"{MOST_CLASSES} classes, from several rows each. Choose a column of labels, or merge "
            "the rare ones."
        )
    if len({isinstance(value, str) for value in values}) > 1:
        raise InputError("The labels mix strings and numbers. Make them all one or the other.")
    if taken := [value for value in values if _folded(value) in TAKEN_NAMES]:
        raise InputError(
            f'"{taken[0]}" cannot be a label: the scores have a column of that name. Rename it.'
        )


def read_classes(labels: Iterable[Any], has_text: Array) -> Classes:
    """Number the labels of the rows that have a text. Case and outer spaces make no new class."""
    if getattr(labels, "ndim", 1) != 1:
        labels = column_or_1d(labels, warn=True)
    column = as_column(labels)
    given = column if isinstance(column, list) else column.to_pylist()
    if len(given) != len(has_text):
        raise InputError(
            f"Found inconsistent numbers of samples: {len(has_text):,} texts and {len(given):,} "
            "labels. Give one of each per row."
        )
    try:
        found = Counter(compress(given, has_text.tolist()))
    except TypeError as error:
        raise InputError(
            "Unknown label type: a row has several. Give one label per row."
        ) from error
    counts = Counter({_plain(label): n for label, n in found.items()})
    del counts[None]
    commonest: dict[Any, Any] = {}
    for label, _ in counts.most_common():
        commonest.setdefault(_folded(label), label)
    _check(list(commonest.values()), counts.total())
    if merged := [label for label in counts if label != commonest[_folded(label)]]:
        warnings.warn(
            f'Labels that differ only in case or spaces are one class: "{merged[0]}" is read as '
            f'"{commonest[_folded(merged[0])]}".',
            stacklevel=4,  # whoever called `fit`
        )
    values = sorted(commonest.values(), key=lambda label: (_folded(label) == NEUTRAL, label))
    code_of = {label: values.index(commonest[_folded(label)]) for label in counts}
    codes = [code_of.get(label, NO_LABEL) for label in given]
    return Classes(values, np.where(has_text, codes, NO_LABEL))
