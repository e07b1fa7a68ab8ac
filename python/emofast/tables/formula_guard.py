"""Keeping a spreadsheet from running the text of a CSV cell as a formula."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.buffers import booleans, first_bytes, mask_of, rows_with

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
# Two words in a row, as in "@united my bag(s)", are an error to a spreadsheet. It might still work
# out a call or a command further on, so those that could do harm are guarded even there.
_WORD_THEN_WORD = r"\w+[,:.!?]? +(?:[^-+*/^&<>=%(|!,;:\s]|:[^\w$]|\(\d+/\d+\) \w)"
_HARMLESS_START = rf"^\s*(?:[^-+=@\s]|$|[-+@]\s*{_WORD_THEN_WORD})"
_OPERAND_IN_PROSE = rf"""{_OPERATOR}\s*(?:(?-i:[A-Z][A-Z\d.]+)\(|[\w.'"\\/:]+\|[^|]*!)"""
_IN_PROSE = rf"""(?is)^\s*[-+@].*(?:[^\s:;'-]\(\s*(?:[")]|{_CELL}\b)|\|\s*'|{_OPERAND_IN_PROSE})"""
_MAY_START = np.zeros(256, bool)
_MAY_START[list(b"=+-@ \t\r\n")] = True


def find_formulas(cells: pa.Array) -> np.ndarray:
    """Which strings would call, refer to or run something."""
    suspect: np.ndarray = _MAY_START[first_bytes(cells)]
    # Indented text and replies are common, and the full patterns are dear.
    signed = cells.filter(booleans(suspect))
    is_prose = _matching(signed, _HARMLESS_START, np.ones(len(signed), bool))
    may_call = is_prose & rows_with(signed, b"(|")
    found = _matching(signed, _FORMULA, ~is_prose) | _matching(signed, _IN_PROSE, may_call)
    suspect[suspect] = found
    return suspect


def _matching(cells: pa.Array, pattern: str, among: np.ndarray) -> np.ndarray:
    if among.any():
        chosen = cells if among.all() else cells.filter(booleans(among))
        among[among] = mask_of(pc.match_substring_regex(chosen, pattern))
    return among
