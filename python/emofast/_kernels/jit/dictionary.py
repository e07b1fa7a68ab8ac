"""The hash table of words, bit for bit as in cpp/dictionary.hpp."""

from typing import NamedTuple

import numpy as np

from emofast._kernels.arrays import Dictionary
from emofast._kernels.jit.characters import Text
from emofast._kernels.jit.compiling import inline, inner
from emofast._kernels.jit.memory import Pointer, eight_bytes, frozen, pointer

# Beside ABSENT, the first ids of a model's dictionary; see emofast/emotion/reading/reader.py.
ABSENT = -1
UNKNOWN_WORD = 0
NO_WORD = 1

# A slot is four 32-bit numbers: three of the key, and the id plus one.
_SLOT = 4
_HIGH = 2  # where the key's last four bytes are
_ID = 3

INLINE_BYTES = 12  # what a 16-byte slot has left beside the id
COMMON_WORDS = 1 << 15  # a hashtag is cut into these alone
_LONG_WORD = np.uint64(0xFFFFFFFF)  # bytes that UTF-8 never has
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads keys evenly
_MIXER = np.uint64(0xD6E8FEB86659FD93)  # a second odd multiplier, for a key's high bytes

Key = tuple[np.uint64, np.uint64]


class WordLookup(NamedTuple):
    slots: Pointer
    last: int
    shift: int
    offsets: Pointer
    bytes: Pointer
    size: Pointer
    most_words: int
    most_bytes: int
    cues: Pointer
    n_cues: int


def with_frozen_cues(dictionary: Dictionary) -> Dictionary:
    return dictionary._replace(cues=frozen(dictionary.cues))


@inner
def word_table(dictionary: Dictionary) -> WordLookup:
    slots, _, offsets, letters, size, cues, _ = dictionary
    last, shift = len(slots) - 1, 63
    while last >> (64 - shift):
        shift -= 1
    words = pointer(offsets), pointer(letters), pointer(size), len(offsets) - 1, len(letters)
    return WordLookup(pointer(slots), last, shift, *words, pointer(cues), len(cues))


@inline
def has_room(table: WordLookup, n_bytes: int) -> bool:
    size = table.size[0]
    return bool(size < table.most_words and table.offsets[size] + n_bytes <= table.most_bytes)


@inline
def key_of(word: Pointer, size: int) -> Key:
    """A word of up to 12 bytes is its own key. A longer word's key is its hash, with a mark."""
    if size > INLINE_BYTES:
        low = np.uint64(size)
        for at in range(0, size, 8):
            low = (low ^ eight_bytes(word + min(at, size - 8))) * _GOLDEN
            low ^= low >> 29
        return low, _LONG_WORD
    low = high = np.uint64(0)
    for at in range(size - 1, -1, -1):
        low, high = low << 8 | word[at], high << 8 | low >> 56
    ends_like_padding = size > 0 and word[size - 1] == 0
    return low, _LONG_WORD if ends_like_padding else high


@inline
def _hash_of(key: Key) -> np.uint64:
    mixed = key[0] + key[1] * _MIXER
    return (mixed ^ mixed >> 32) * _GOLDEN


@inline
def add_to_sieve(table: WordLookup, sieve: Pointer, key: Key) -> None:
    """Only the C++ kernels read the sieve, as a short cut."""
    bit = np.int64(_hash_of(key) >> (table.shift - 1))
    sieve[bit // 8] |= (key[1] != _LONG_WORD) << bit % 8


@inner
def _spells(table: WordLookup, number: int, word: Pointer, size: int) -> bool:
    first, same = table.offsets[number], 0
    if table.offsets[number + 1] - first != size:
        return False
    while same < size and table.bytes[first + same] == word[same]:
        same += 1
    return same == size


@inline
def probe(table: WordLookup, key: Key, word: Pointer, size: int) -> Pointer:
    """The slot that holds the word, or else the empty one where it belongs."""
    low, high = key
    position = np.int64(_hash_of(key) >> table.shift)
    while True:
        slot = table.slots + _SLOT * position
        if not slot[_ID]:
            return slot
        matches = eight_bytes(slot) == low and slot[_HIGH] == high
        if matches and (high != _LONG_WORD or _spells(table, slot[_ID] - 1, word, size)):
            return slot
        position = (position + 1) & table.last


@inline
def fill(slot: Pointer, key: Key, number: int) -> None:
    slot[0], slot[1], slot[_HIGH], slot[_ID] = key[0], key[0] >> 32, key[1], number + 1


@inner
def find(table: WordLookup, word: Pointer, size: int, add: bool) -> int:
    key = key_of(word, size)
    slot = probe(table, key, word, size)
    if add and not slot[_ID]:
        number = table.size[0]
        first = table.offsets[number]
        for i in range(size):
            table.bytes[first + i] = word[i]
        table.size[0], table.offsets[number + 1] = number + 1, first + size
        fill(slot, key, number)
    return int(slot[_ID] - 1)


@inline
def cues_of(table: WordLookup, entry: int) -> int:
    return int(table.cues[entry]) if 0 <= entry < table.n_cues else 0


@inner
def cues_of_word(table: WordLookup, text: Text, start: int, end: int) -> int:
    """Of the ASCII word at [start, end), in any case; none if it is not listed."""
    if not 0 < end - start <= INLINE_BYTES:
        return 0
    low = high = np.uint64(0)
    for at in range(end - 1, start - 1, -1):
        low, high = low << 8 | np.uint64(text.bytes[at] | 32), high << 8 | low >> 56
    return cues_of(table, probe(table, (low, high), text.bytes + start, end - start)[_ID] - 1)
