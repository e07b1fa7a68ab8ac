"""Keeping a spreadsheet from running the text of a CSV cell as a formula."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.cells import booleans, first_bytes, scalar

_OPERATOR = r"[-+=@*/^&<>(,;{]"
_CELL = r"\$?[a-z]{1,3}\$?\d{1,7}"
_RANGE = r"\$?[a-z]{1,3}:\$?[a-z]{1,3}\b"
_AS_OPERAND = rf"[-+=@](?:.*{_OPERATOR})?\s*"
# A sign alone is no danger: "-5", "+1 great", "=)", "@name hi" and "- fine (mostly)" are left.
_DANGERS = [
    r"[-+=@].*\pL[\w.]*\(",  # a call
    rf"[-+=@].*\pL[\w.]*\s+\(\s*(?:[\"')]|{_CELL}\b|[\d.]+\s*[-+*/,;:])",  # with a space in it
    rf"{_AS_OPERAND}(?-i:[A-Z][A-Z\d.]+)\s+\(",
    rf"{_AS_OPERAND}(?:{_CELL}(?::{_CELL})?|{_RANGE})\s*(?:$|[-+*/^&<>=)%#])",  # a reference
    rf"[-+=@].*[\w'\]]!(?:{_CELL}\b|{_RANGE})",  # to another sheet
    rf"{_AS_OPERAND}[\w.'\"\\/:]+\||[-+=@].*\|\s*'",  # a command
    rf"=.*(?:\pL\s*[(|\[]|\b{_CELL}\b|{_RANGE}|\d:\$?\d)",  # "=" gets no benefit of the doubt
]
_FORMULA = rf"(?is)^\s*(?:{'|'.join(_DANGERS)})"
_MAY_START = np.zeros(256, bool)
_MAY_START[list(b"=+-@ \t\r\n")] = True


def guard_formulas(cells: pa.Array) -> tuple[pa.Array, int]:
    """Put an apostrophe before each string that would call, refer to or run something.

    Returns the strings and the number that were changed.
    """
    suspect = _MAY_START[first_bytes(cells)]
    if not suspect.any():
        return cells, 0
    mask = booleans(suspect)
    suspects = cells.filter(mask)
    dangerous = pc.match_substring_regex(suspects, _FORMULA)
    if not dangerous.true_count:
        return cells, 0
    marked = pc.binary_join_element_wise(scalar("'"), suspects, scalar(""))
    guarded = pc.replace_with_mask(cells, mask, pc.if_else(dangerous, marked, suspects))
    return guarded, dangerous.true_count
