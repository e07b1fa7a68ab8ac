"""Reading UTF-8, one character at a time."""

from typing import NamedTuple, cast

import numpy as np

from emofast._kernels.jit.compiling import inline, inner
from emofast._kernels.jit.memory import Pointer

# The kinds of emofast/text/alphabet.py.
UNSEEN, GAP, LETTER, SILENT, JOINER, MARK, FACE = range(7)

_REPLACEMENT = 0xFFFD  # what a byte that starts no character reads as
_LAST_CODE = 0x10FFFF  # of Unicode


def spelt(letters: str) -> int:
    """Up to seven bytes, or eight of ASCII, as one number, which is how `has` takes them."""
    return cast(int, np.int64(int.from_bytes(letters.encode(), "little")))


_AMP = spelt("amp;")
_HEXADECIMAL = spelt("#x")
_NAMED = {
    **{"lt": "<", "gt": ">", "nbsp": " ", "hellip": "…", "mdash": "—", "ndash": "–"},
    **dict.fromkeys(["apos", "lsquo", "rsquo"], "'"),
    **dict.fromkeys(["quot", "ldquo", "rdquo"], '"'),
}
_ENTITIES = tuple((spelt(f"{name};"), len(name) + 1, ord(sign)) for name, sign in _NAMED.items())
AMPERSAND, HASH, _SEMICOLON, _ZERO, _NINE, _A, _Z, _SMALL_A, _SMALL_Z = b"&#;09AZaz"
SPACE, _TAB, RETURN = b" \t\r"

# The kinds of run. As NumPy's integers they share one compilation, where Python's would not.
LETTERS, DIGITS, ALNUMS, SPACES = cast(list[int], np.arange(1, 5))


class Text(NamedTuple):
    """Bytes [begin, end) of the buffer."""

    bytes: Pointer
    begin: int
    end: int


@inline
def peek(text: Text, at: int) -> int:
    return text.bytes[at] if text.begin <= at < text.end else 0


@inline
def is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@inline
def is_upper(byte: int) -> bool:
    return _A <= byte <= _Z


@inline
def is_lower(byte: int) -> bool:
    return _SMALL_A <= byte <= _SMALL_Z


@inline
def is_letter(byte: int) -> bool:
    return is_lower(byte | 32)


@inline
def is_alnum(byte: int) -> bool:
    return is_letter(byte) or is_digit(byte)


@inline
def is_one_of(byte: int, members: int) -> bool:
    """Of these `spelt` characters."""
    while members and members & 255 != byte:
        members >>= 8
    return members != 0


@inline
def _is_in_run(byte: int, run: int) -> bool:
    if run == SPACES:
        return byte == SPACE or _TAB <= byte <= RETURN
    return bool((run & LETTERS and is_letter(byte)) or (run & DIGITS and is_digit(byte)))


@inner
def after(text: Text, at: int, run: int) -> int:
    """The end of the run of such bytes that starts at `at`."""
    while _is_in_run(peek(text, at), run):
        at += 1
    return at


@inner
def before(text: Text, at: int, run: int) -> int:
    """The start of the run of such bytes that ends at `at`."""
    while _is_in_run(peek(text, at - 1), run):
        at -= 1
    return at


@inner
def has(text: Text, at: int, lower: int) -> bool:
    """Whether these `spelt` characters stand at `at`, in either case."""
    while lower:
        byte = peek(text, at)
        if (byte | 32 if is_upper(byte) else byte) != lower & 255:
            return False
        at, lower = at + 1, lower >> 8
    return True


@inner
def decode(text: Text, at: int) -> tuple[int, int]:
    """The code point beyond ASCII at `at`, and its end. A byte that starts none reads as U+FFFD."""
    first = peek(text, at)
    more = 3 if first >= 0xF0 else 2 if first >= 0xE0 else 1
    code = first & (0x3F >> more)
    for i in range(at + 1, at + 1 + more):
        byte = peek(text, i)
        if first < 0xC0 or byte & 0xC0 != 0x80:
            return _REPLACEMENT, at + 1
        code = code << 6 | byte & 0x3F
    return _REPLACEMENT if code > _LAST_CODE else code, at + 1 + more


@inner
def unescape(text: Text, at: int) -> tuple[int, int]:
    """What the HTML entity after an ampersand stands for, and its end; or else the ampersand."""
    while has(text, at, _AMP):  # exports are often escaped twice
        at += 4
    for name, size, code in _ENTITIES:
        if has(text, at, name):
            return code, at + size
    if peek(text, at) != HASH:
        return AMPERSAND, at
    base, first = (16, at + 2) if has(text, at, _HEXADECIMAL) else (10, at + 1)
    code, end = 0, first
    while end < first + 7 and is_alnum(peek(text, end)):
        byte = peek(text, end)
        digit = byte - _ZERO if is_digit(byte) else (byte | 32) - _SMALL_A + 10
        if digit >= base:
            return AMPERSAND, at
        code, end = code * base + digit, end + 1
    if end == first or peek(text, end) != _SEMICOLON or code > _LAST_CODE:
        return AMPERSAND, at
    return code, end + 1
