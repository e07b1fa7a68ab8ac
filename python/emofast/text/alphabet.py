"""What each character is to a tokeniser: tables for the one kernel that finds words.

A table has an entry per code point: the character's folded UTF-8 in six bytes, their count, and its
kind. Entries are filled in a page at a time, when a text first needs them.
"""

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cache

import numpy as np

from emofast._kernels import arrays

CODE_POINTS = 0x110000
PAGE = 128  # code points that are filled in together, since a script's letters are neighbours
_ANY_LENGTH = 1 << 62  # longer than any text


class Kind(IntEnum):
    GAP = 1
    LETTER = 2
    SILENT = 3  # dropped, without ending a word: accents, variation selectors, skin tones
    JOINER = 4  # part of a word between two letters: the apostrophe
    MARK = 5  # a token by itself: punctuation and emoji
    FACE = 6  # a mark that may start an emoticon or be part of an address
    ESCAPE = 7  # starts an HTML entity or a hashtag


Description = tuple[Kind, str]


def _entry(kind: Kind, encoded: bytes) -> int:
    return int.from_bytes(encoded, "little") | len(encoded) << 48 | kind << 56


class Alphabet:
    """Words are runs of `shortest` to `longest` letters. `informal` turns on the other kinds.

    A `bytewise` alphabet folds nothing. It takes each byte for a character, and those beyond ASCII
    for letters, which lets the tokeniser read any script as quickly as ASCII.
    """

    def __init__(
        self,
        describe: Callable[[str], Description],
        shortest: int = 1,
        longest: int = _ANY_LENGTH,
        informal: bool = False,
        bytewise: bool = False,
    ) -> None:
        self._describe = describe
        characters = np.zeros(256 if bytewise else CODE_POINTS, np.uint64)
        self.arrays = arrays.AlphabetArrays(characters, shortest, longest, informal)
        self.learn(0)
        if bytewise:
            characters[128:] = [_entry(Kind.LETTER, bytes([byte])) for byte in range(128, 256)]

    def learn(self, code: int) -> None:
        """Fill in the page of this code point."""
        first = code - code % PAGE
        entries = [self._described(chr(code)) for code in range(first, first + PAGE)]
        self.arrays.characters[first : first + PAGE] = entries

    def _described(self, character: str) -> int:
        kind, folded = self._describe(character)
        encoded = b"" if kind == Kind.GAP else folded.encode()
        return _entry(kind, encoded if len(encoded) <= 6 else character.encode())


def folded_bytes(gaps: str, shortest: int) -> Alphabet:
    """Runs of bytes between these ASCII characters, for texts that a `Folding` has prepared."""
    return Alphabet(lambda c: (Kind.GAP if c in gaps else Kind.LETTER, c), shortest, bytewise=True)


@cache
def word_characters(lowercase: bool, shortest: int) -> Alphabet:
    r"""Runs of ``\w``, as in scikit-learn's token pattern."""

    def describe(character: str) -> Description:
        folded = character.lower() if lowercase else character
        return Kind.LETTER if folded.isalnum() or folded == "_" else Kind.GAP, folded

    return Alphabet(describe, shortest)


@cache
def paper_letters() -> Alphabet:
    """Kim et al.'s tokens: 3 to 30 letters from a to z."""

    def describe(character: str) -> Description:
        return (
            Kind.LETTER if character.isascii() and character.isalpha() else Kind.GAP,
            character.lower(),
        )

    return Alphabet(describe, 3, 30)


_ASCII_KINDS = {
    **dict.fromkeys(".,!?()[]|", Kind.MARK),
    **dict.fromkeys(":;=<>^-_@/+", Kind.FACE),
    "'": Kind.JOINER,
    "`": Kind.SILENT,
    **dict.fromkeys("&#", Kind.ESCAPE),
}
_PUNCTUATION = {
    **dict.fromkeys("’‘ʼ´′", (Kind.JOINER, "'")),
    **dict.fromkeys("‐‑", (Kind.FACE, "-")),
    **dict.fromkeys("–—―", (Kind.MARK, "-")),
    **dict.fromkeys("…。", (Kind.MARK, ".")),
    **dict.fromkeys("‼❕", (Kind.MARK, "!")),
    "\N{ZERO WIDTH SPACE}": (Kind.GAP, " "),
}
_ACCENTS = range(0x300, 0x370)
_SILENT = (_ACCENTS, range(0xFE00, 0xFE10), range(0x1F3FB, 0x1F400), range(0x20E3, 0x20E4))
_EMOJI = range(0x1F000, 0x1FB00)


def _describe_informal(character: str) -> Description:
    if character.isascii():
        plain = Kind.LETTER if character.isalnum() else Kind.GAP
        return _ASCII_KINDS.get(character, plain), character.lower()
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    code, category = ord(character), unicodedata.category(character)
    if category == "Cf" or any(code in silent for silent in _SILENT):
        return Kind.SILENT, ""
    if category == "So" or code in _EMOJI:
        return Kind.MARK, character
    decomposed = unicodedata.normalize("NFKD", character).casefold()
    folded = "".join(part for part in decomposed if ord(part) not in _ACCENTS)
    if len(folded) == 1 and folded.isascii():
        return _describe_informal(folded)
    is_letter = folded and all(unicodedata.category(part)[0] in "LMN" for part in folded)
    return Kind.LETTER if is_letter else Kind.GAP, folded


@cache
def informal_writing() -> Alphabet:
    """Words in any script, folded for case, width and accents; punctuation; emoji; emoticons."""
    return Alphabet(_describe_informal, informal=True)
