"""Numbering or hashing the n-grams of texts, which are runs of their bytes and need no copy."""

import numpy as np

from emofast._kernels.arrays import Dictionary, Ids, Ngrams
from emofast._kernels.jit.compiling import inline, kernel
from emofast._kernels.jit.dictionary import ABSENT, find, has_room, with_frozen_cues, word_table
from emofast._kernels.jit.memory import Pointer, eight_bytes, pointer

_LOW = 0xFFFFFFFF  # Numba computes in 64 bits, and the hash in 32


@inline
def _first_ngram(ngrams: Ngrams, text: int) -> tuple[int, int]:
    """Its first unit and its length. A text that is too short for any may be its own."""
    first = ngrams.unit_offsets[text]
    return first, min(ngrams.shortest, ngrams.unit_offsets[text + 1] - first)


@inline
def _next_ngram(unit_offsets: Pointer, text: int, unit: int, n: int) -> tuple[int, int]:
    return (unit + 1, n) if unit + n < unit_offsets[text + 1] else (unit_offsets[text], n + 1)


def number_ngrams(ngrams: Ngrams, dictionary: Dictionary, ids: Ids, begin: int) -> int:
    return _number_ngrams(ngrams, with_frozen_cues(dictionary), ids, begin)


@kernel
def _number_ngrams(ngrams: Ngrams, dictionary: Dictionary, ids: Ids, begin: int) -> int:
    table, edges, letters = word_table(dictionary), pointer(ngrams.edges), pointer(ngrams.bytes)
    unit_offsets = pointer(ngrams.unit_offsets)
    for text in range(begin, len(ngrams.offsets) - 1):
        unit, n = _first_ngram(ngrams, text)
        for place in range(ngrams.offsets[text], ngrams.offsets[text + 1]):
            size = edges[unit + n] - edges[unit] - ngrams.gap
            ids[place] = find(table, letters + edges[unit], size, has_room(table, size))
            if ids[place] == ABSENT:
                return text
            unit, n = _next_ngram(unit_offsets, text, unit, n)
    return len(ngrams.offsets) - 1


@inline
def _rotated(bits: int, by: int) -> int:
    return (bits << by | bits >> (32 - by)) & _LOW


@inline
def _scrambled(letters: Pointer, size: int) -> int:
    four = int(np.int64(eight_bytes(letters))) & ((1 << 8 * size) - 1)
    return _rotated(four * 0xCC9E2D51 & _LOW, 15) * 0x1B873593 & _LOW


@inline
def _murmur_hash(letters: Pointer, size: int) -> int:
    """Appleby's 32-bit MurmurHash3, with seed 0. It reads up to eight bytes past the end."""
    mixed = 0
    for at in range(0, size & ~3, 4):
        mixed = (_rotated(mixed ^ _scrambled(letters + at, 4), 13) * 5 + 0xE6546B64) & _LOW
    mixed ^= _scrambled(letters + (size & ~3), size & 3) ^ size & _LOW
    mixed = (mixed ^ mixed >> 16) * 0x85EBCA6B & _LOW
    mixed = (mixed ^ mixed >> 13) * 0xC2B2AE35 & _LOW
    return mixed ^ mixed >> 16


@kernel
def hash_ngrams(ngrams: Ngrams, n_columns: int, alternate: bool, keys: Ids) -> None:
    edges, letters = pointer(ngrams.edges), pointer(ngrams.bytes)
    unit_offsets = pointer(ngrams.unit_offsets)
    for text in range(len(ngrams.offsets) - 1):
        unit, n = _first_ngram(ngrams, text)
        for place in range(ngrams.offsets[text], ngrams.offsets[text + 1]):
            mixed = _murmur_hash(letters + edges[unit], edges[unit + n] - edges[unit] - ngrams.gap)
            negative = mixed >> 31
            keys[place] = 2 * (abs(mixed - (negative << 32)) % n_columns) + (negative & alternate)
            unit, n = _next_ngram(unit_offsets, text, unit, n)
