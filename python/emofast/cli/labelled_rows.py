"""Reading the rows that ``emofast fit --label`` learns from."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from emofast.batch.text_column import text_column
from emofast.errors import InputError
from emofast.evaluation.label_codes import quoted
from emofast.tables import find_column
from emofast.tables.label_spelling import tidy, tidy_all
from emofast.tables.scanning import Scan
from emofast.tables.stringify import as_text

_LIST_OR_OBJECT = re.compile(r'[\[{]".*[\]}]')  # as `as_text` spells them


@dataclass(frozen=True)
class LabelledRows:
    """The rows that have a text and a label.

    Attributes
    ----------
    files, numbers : list
        Where each stands: its file, and its place among that file's rows, from 1.
    notes : list of str
        What was chosen, left out and merged.
    """

    texts: list[str]
    labels: list[str]
    files: list[str]
    numbers: list[int]
    notes: list[str]


def _spellings(counts: Counter[str], rename: Mapping[str, str]) -> dict[str, str]:
    """Each label as its class is most often written, or as it is renamed. A gap is empty."""
    written = [label for label, _ in counts.most_common()]
    classes = tidy_all(written, rename)
    spelt = {tidy(new, keep_dash=True): new.strip() for new in rename.values()} | {"": ""}
    return {
        label: spelt.setdefault(name, label) for label, name in zip(written, classes, strict=True)
    }


def read_labelled(
    scan: Scan, text: str | None, label: str, rename: Mapping[str, str]
) -> LabelledRows:
    """Rows without a label are only counted, so a few labels in a large file need little memory."""
    label = find_column(scan.sample.column_names, label, source=scan.name, parameter="label")
    if (text := text_column(scan, text)) == label:
        raise InputError(f'"{label}" is the column of labels. Name that of the texts with --text.')
    rows: list[tuple[str, str, str, int]] = []
    n_rows = 0
    for index, source in enumerate(scan.sources):
        before = n_rows
        for table in scan.tables([index], text, [text, label]):
            labels = pc.utf8_trim_whitespace(as_text(table[label])).fill_null("")
            filled = np.flatnonzero(pc.binary_length(labels).to_numpy())
            cells = as_text(table[text]).fill_null("").take(filled), labels.take(filled)
            numbers = (filled + n_rows - before + 1).tolist()
            files = [source.name] * len(filled)
            rows += zip(cells[0].to_pylist(), cells[1].to_pylist(), files, numbers, strict=True)
            n_rows += len(table)

    spelt = _spellings(Counter(row[1] for row in rows), rename)
    if several := next(filter(_LIST_OR_OBJECT.fullmatch, spelt), None):
        raise InputError(
            f'The column "{label}" holds lists or objects, such as {several[:60]}. Give one label '
            "for each row."
        )
    labelled = [(cell, spelt[name], file, row) for cell, name, file, row in rows if spelt[name]]
    if not (kept := [row for row in labelled if row[0].strip()]):
        raise InputError(f'No row of {scan.name} has a text and a label in "{label}". Label some.')
    notes = [f'The texts are in the column "{text}".']
    if len(labelled) < n_rows:
        gaps = [name for name in spelt if not spelt[name]]
        marked = f", counting those marked {quoted(gaps)}" if gaps else ""
        notes.append(f"Rows left out for lack of a label: {n_rows - len(labelled):,}{marked}.")
    if len(kept) < len(labelled):
        notes.append(f"Rows left out for lack of a text: {len(labelled) - len(kept):,}.")
    if merged := [old for old, new in spelt.items() if new not in ("", old)]:
        others = f"; likewise {quoted(merged[1:])}" if merged[1:] else ""
        notes.append(f'The label "{merged[0]}" is read as "{spelt[merged[0]]}"{others}.')
    texts, names, files, numbers = map(list, zip(*kept, strict=True))
    return LabelledRows(texts, names, files, numbers, notes)
