"""N-grams as runs of bytes, which the kernels number or hash without spelling them out."""

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Bytes, Ngrams, Offsets
from emofast.text.strings import Packed
from emofast.text.words import Words

Lengths = tuple[int, int]  # of the shortest n-gram and of the longest

_SPARE_BYTES = np.zeros(16, np.uint8)  # the kernels read a vector at a time


def _padded_bytes(texts: Packed) -> Bytes:
    return np.concatenate([texts.data[texts.offsets[0] : texts.offsets[-1]], _SPARE_BYTES])


def _offsets(unit_offsets: Offsets, lengths: Lengths, fewest: int) -> Offsets:
    """Where each text's n-grams start. A text of m units has m - n + 1 of each length n <= m."""
    units, (shortest, longest) = np.diff(unit_offsets), lengths
    n_lengths = (np.minimum(units, longest) - shortest + 1).clip(0)
    counts = n_lengths * (units - shortest + 1) - n_lengths * (n_lengths - 1) // 2
    return np.append(0, counts.clip(fewest).cumsum())


def whole_strings(strings: Packed) -> Ngrams:
    """Each string as the one n-gram of a text."""
    one_each = np.arange(len(strings.offsets))
    edges = strings.offsets - strings.offsets[0]
    return Ngrams(_padded_bytes(strings), edges, one_each, one_each, 1, 1, 0)


def character_ngrams(texts: Packed, lengths: Lengths, keep_short: bool = False) -> Ngrams:
    """With `keep_short`, a text that is shorter than the shortest n-gram counts as one."""
    data, starts = _padded_bytes(texts), texts.offsets - texts.offsets[0]
    edges = np.flatnonzero(data.view(np.int8) >= -0x40)  # bytes that continue no character
    unit_offsets = edges.searchsorted(starts)
    offsets = _offsets(unit_offsets, lengths, int(keep_short))
    return Ngrams(data, edges, unit_offsets, offsets, *lengths, 0)


def spaced_word_ngrams(words: Packed, ends: Offsets, lengths: Lengths) -> Ngrams:
    """Each word has a space after it. Text i has words ``ends[i - 1]`` to ``ends[i]``."""
    edges, unit_offsets = words.offsets - words.offsets[0], np.append(0, ends)
    offsets = _offsets(unit_offsets, lengths, 0)
    return Ngrams(_padded_bytes(words), edges, unit_offsets, offsets, *lengths, 1)


def hash_ngrams(ngrams: Ngrams, n_columns: int, alternate_sign: bool) -> Words:
    """Each n-gram as a key: twice its column, plus 1 if it counts as -1 there."""
    keys = np.empty(ngrams.offsets[-1], np.int32)
    kernels.hash_ngrams(ngrams, n_columns, alternate_sign, keys)
    return Words(keys, ngrams.offsets[1:])
