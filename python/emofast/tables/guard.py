"""Keeping a spreadsheet from running the text of a CSV cell as a formula."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.cells import booleans, first_bytes, scalar

_LETTER = r"[a-z\x{c0}-\x{52f}]"  # Latin, Greek and Cyrillic, as in translated function names
_OPERATOR = r"[-+=@*/^&<>(,;{]"
_CELL = r"\$?[a-z]{1,3}\$?\d{1,7}"
_RANGE = r"\$?[a-z]{1,3}:\$?[a-z]{1,3}\b"
_AS_OPERAND = rf"[-+=@](?:.*{_OPERATOR})?\s*"
# A sign alone is no danger: "-5", "+1 great", "=)", "@name hi" and "- fine (mostly)" are left.
_DANGERS = [
    rf"[-+=@].*{_LETTER}[\w.]*\(",  # a call
    rf"[-+=@].*{_LETTER}[\w.]*\s+\(\s*(?:[\"')]|{_CELL}\b|[\d.]+\s*[-+*/,;:])",  # a spaced call
    rf"{_AS_OPERAND}(?-i:[A-Z][A-Z\d.]+)\s+\(",
    rf"{_AS_OPERAND}(?:{_CELL}(?::{_CELL})?|{_RANGE})\s*(?:$|[-+*/^&<>=)%#])",  # a reference
    rf"[-+=@].*[\w'\]]!(?:{_CELL}\b|{_RANGE})",  # to another sheet
    rf"{_AS_OPERAND}[\w.'\"\\/:]+\||[-+=@].*\|\s*'",  # a command
    rf"=.*(?:{_LETTER}\s*[(|\[]|\b{_CELL}\b|{_RANGE}|\d:\$?\d)",  # "=" gets no benefit of the doubt
]
_FORMULA = rf"(?is)^\s*(?:{'|'.join(_DANGERS)})"
_SIGNED = r"^\s*[-+=@]"
_MAY_START = np.zeros(256, bool)
_MAY_START[list(b"=+-@ \t\r\n")] = True


def guard_formulas(cells: pa.Array) -> tuple[pa.Array, int]:
    """Put an apostrophe before each string that would call, refer to or run something.

    Returns the strings and the number that were changed.
    """
    suspect = _MAY_START[first_bytes(cells)]
    if not suspect.any():
        return cells, 0
    # Indented text is common, and the full pattern is dear.
    mask = booleans(suspect)
    mask = pc.replace_with_mask(mask, mask, pc.match_substring_regex(cells.filter(mask), _SIGNED))
    suspects = cells.filter(mask)
    if not len(suspects):
        return cells, 0
    dangerous = pc.match_substring_regex(suspects, _FORMULA)
    if not dangerous.true_count:
        return cells, 0
    marked = pc.binary_join_element_wise(scalar("'"), suspects, scalar(""))
    guarded = pc.replace_with_mask(cells, mask, pc.if_else(dangerous, marked, suspects))
    return guarded, dangerous.true_count
