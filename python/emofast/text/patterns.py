r"""What a token pattern needs of the tokeniser, which knows only runs of letters.

A pattern without anchors sees no further than the characters that it names. So a text can be cut
into runs of those, and the pattern applied to each distinct run once. With a pattern such as
``\b[a-z]{3,}\b``, most runs are plainly a token as they stand, and need no matching at all.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array
from emofast._kernels.pool import parallel_map
from emofast.text.alphabet import Alphabet, Kind, folded_bytes
from emofast.text.strings import Packed, text_blocks
from emofast.text.words import Vocabulary

_FLAGS = re.compile(r"(?:\(\?[aiu]+\))*")
# Each group is named for the letter that stands for it in `_SIMPLE`. Anything else has no kernel.
_PIECE = re.compile(
    r"""
      (?P<c> \[\^?\]?(?:\\.|[^\]\\])*\] | \\[dDsSwWnrt] | \\[^0-9A-Za-z]  # a class of characters
           | \\x.{2} | \\u.{4} | \\U.{8} | [^\\\[(){|?*+^$] )
    | (?P<r> [?*+] | \{(?:[0-9]+|[0-9]*,[0-9]*)\} )                       # a repeat
    | (?P<b> \\b )                                                        # a word's boundary
    | (?P<o> \((?:\?:|(?!\?)) )                                           # a group's opening
    | (?P<e> \) )                                                         # and its end
    | (?P<x> \| | \(\?<?[=!] )                                            # a choice, or a look
    """,
    re.VERBOSE | re.DOTALL,
)
_SIMPLE = re.compile(r"b?(?:(?:cr?)+|ob?(?:cr?)+b?e)b?")
_BOUNDS_OF_SIGN = {"?": "0,1", "*": "0,", "+": "1,"}


@dataclass(frozen=True, eq=False)
class TokenPattern:
    """A pattern, as runs that the tokeniser finds and what remains to be done with them."""

    findall: Callable[[str], list[str]]
    is_letter: Callable[[str], object]  # whether a character belongs in a run
    gap: str  # an ASCII character that does not
    runs: Alphabet  # for texts whose other gaps have been folded into that one
    lengths: tuple[int, int] | None = None  # of a token, if the pattern is simple
    spoilers: Alphabet | None = None  # its letters, if any, keep a run from being surely a token
    loopholes: Alphabet | None = None  # if known, without its letters any other run holds none

    def sift(self, runs: pa.Array) -> tuple[Array, Array]:
        """For each run, whether it is surely one token as it stands, and whether it is in doubt."""
        if not self.lengths:
            return np.zeros(len(runs), bool), np.ones(len(runs), bool)
        lengths = pc.utf8_length(runs).to_numpy()
        is_token = (lengths >= self.lengths[0]) & (lengths <= self.lengths[1])
        if self.spoilers:
            is_token &= ~_has_letter(runs, self.spoilers)
        in_doubt = ~is_token
        if self.loopholes and in_doubt.any():
            in_doubt[~is_token] = _has_letter(runs.filter(~is_token), self.loopholes)
        return is_token, in_doubt


def _has_letter(runs: pa.Array, alphabet: Alphabet) -> Array:
    def search(block: Callable[[], Packed]) -> Array:
        return np.diff(Vocabulary().find(block(), alphabet).ends, prepend=0) > 0

    return np.concatenate([np.empty(0, bool), *parallel_map(search, text_blocks(runs))])


def _alphabet_of(is_letter: Callable[[str], object]) -> Alphabet:
    return Alphabet(lambda character: (Kind.LETTER if is_letter(character) else Kind.GAP, "x"))


def _shape(pieces: list[re.Match[str]]) -> str:
    return "".join(str(piece.lastgroup) for piece in pieces)


def _simple_lengths(pieces: list[re.Match[str]]) -> tuple[int, int] | None:
    """The bounds on a token's length, if the pattern is only a row of repeated classes."""
    shape = _shape(pieces)
    if not _SIMPLE.fullmatch(shape):
        return None
    shortest = longest = shape.count("c") - shape.count("r")
    for repeat in filter(None, (piece["r"] for piece in pieces)):
        bounds = _BOUNDS_OF_SIGN.get(repeat, repeat.strip("{}")).split(",")
        shortest += int(bounds[0] or 0)
        longest += int(bounds[-1] or sys.maxsize)
    return (shortest, min(longest, sys.maxsize)) if shortest else None


@lru_cache(maxsize=32)
def read_pattern(pattern: str) -> TokenPattern | None:
    """None if the tokeniser cannot serve this pattern, or if it is no valid one."""
    try:
        compiled = re.compile(pattern)
    except re.error:
        return None
    flags = _FLAGS.findall(pattern)[0]
    pieces = list(_PIECE.finditer(pattern, len(flags)))
    if flags + "".join(piece[0] for piece in pieces) != pattern or compiled.match(""):
        return None
    classes = {r"\w" if piece["b"] else piece["c"] for piece in pieces} - {None}
    is_letter = re.compile(flags + "|".join(classes)).fullmatch
    gaps = [chr(code) for code in range(128) if not is_letter(chr(code))]
    lengths = _simple_lengths(pieces)
    # Runs with spaces in them seldom repeat, so matching each would gain nothing.
    if not gaps or not (lengths or " " in gaps):
        return None
    runs = folded_bytes("".join(gaps), lengths[0] if lengths else 1)
    general = TokenPattern(compiled.findall, is_letter, gaps[-1], runs)
    if not lengths:
        return general

    is_word = re.compile(flags + r"\w").fullmatch
    in_all = re.compile(flags + "".join(f"(?={each})" for each in classes)).match
    in_any = re.compile(flags + "|".join(piece["c"] for piece in pieces if piece["c"])).fullmatch
    spoilers = _alphabet_of(lambda c: not in_all(c)) if len(classes) > 1 else None
    # A run of word characters has no boundary inside. A token between two is all of it or nothing.
    is_bounded = re.fullmatch("o?b.*be?", _shape(pieces))
    loopholes = _alphabet_of(lambda c: not is_word(c) or (in_any(c) and not in_all(c)))
    return replace(
        general, lengths=lengths, spoilers=spoilers, loopholes=loopholes if is_bounded else None
    )
