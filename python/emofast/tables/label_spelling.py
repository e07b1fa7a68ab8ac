"""One spelling for a label, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

DASHES = ("-", "–", "—", "−")
# What people type for a missing value. "None" is not among them: it is a label in many schemes.
GAPS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", *DASHES)


def tidy(label: object, *, keep_dash: bool = False) -> str:
    """A label without its case, spacing and full stop. 03, +3 and 3.0 are 3, and a gap is empty."""
    text = unicodedata.normalize("NFKC", "" if label is None else str(label))
    text = " ".join(re.sub("[\u200b\ufeff]", "", text).lower().split())
    if re.fullmatch(r"[+−-]?[0-9]{1,9}(\.[0-9]{1,6})?", text):
        return f"{float(text.replace('−', '-')):z.15g}"
    if keep_dash and text in DASHES:
        return "-"
    text = re.sub(r"(?<=[^\W\d_])\.$", "", text)
    return "" if text in GAPS else text


def tidy_renames(rename: Mapping[Any, Any]) -> dict[str, str]:
    """Each label's new name, both tidy. A dash stays one, or it would stand for every gap."""
    return {tidy(old, keep_dash=True): tidy(new, keep_dash=True) for old, new in rename.items()}


def tidy_all(
    labels: Iterable[object], rename: Mapping[Any, Any] | None = None, *, beside: Iterable[str] = ()
) -> list[str]:
    """The labels of one scheme, tidy and renamed. A dash is a gap, unless the scheme has a ``+``.

    `beside` holds more labels of the scheme, such as those of another column.

    >>> tidy_all(["Joy", "-", "NA"]), tidy_all(["+", "-", "NA"])
    (['joy', '', ''], ['+', '-', ''])
    """
    new_name = tidy_renames(rename or {})
    written = [tidy(label, keep_dash=True) for label in labels]
    renamed = [new_name.get(label, label) for label in written]
    if "+" in {*written, *new_name, *new_name.values(), *beside}:
        return renamed
    gap = new_name.get("", "")
    return [gap if label == "-" else label for label in renamed]
