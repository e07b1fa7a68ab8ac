"""Finding the words of a block of texts, as ids in a vocabulary."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Dictionary, Ids, Offsets
from emofast._kernels.layout import aligned_zeros
from emofast.text.alphabet import Alphabet
from emofast.text.strings import Packed, pack

_DONE, _DICTIONARY_FULL = -1, -2
_NO_SPANS = np.empty((0, 2), np.int64)


class Words(NamedTuple):
    """Text i has ``ids[ends[i - 1] : ends[i]]``. `spans` holds their byte ranges, if asked for."""

    ids: Ids
    ends: Offsets
    spans: Offsets = _NO_SPANS


class Vocabulary:
    """Distinct words, numbered in order.

    One that may `grow` takes in every word that it meets, and belongs to one thread. In any other,
    an unlisted word gets id 0, and ids below `names_end` get 0 when they are written as a name.
    """

    def __init__(self, words: Packed | None = None, *, grow: bool = False, names_end: int = 0):
        self.grow = grow
        words = words or pack([])
        spare = 1 << 12 if grow else 0
        self._index(words, spare, 16 * spare, names_end)

    def _index(self, words: Packed, spare_words: int, spare_bytes: int, names_end: int) -> None:
        size, n_bytes = len(words.offsets) - 1, words.offsets[-1]
        offsets = np.empty(size + spare_words + 1, np.int64)
        data = np.empty(n_bytes + spare_bytes, np.uint8)
        offsets[: size + 1], data[:n_bytes] = words.offsets, words.data[:n_bytes]
        slots = aligned_zeros((1 << (4 * size + spare_words + 7).bit_length(), 4), np.uint32)
        self._dictionary = Dictionary(slots, offsets, data, np.array([size], np.int64), names_end)
        kernels.index_words(self._dictionary)

    def __len__(self) -> int:
        return int(self._dictionary.size[0])

    @property
    def packed(self) -> Packed:
        return Packed(self._dictionary.offsets[: len(self) + 1], self._dictionary.bytes)

    def to_arrow(self) -> pa.Array:
        return self.packed.to_arrow()

    def find(self, texts: Packed, alphabet: Alphabet, spans: bool = False) -> Words:
        """The words of each text."""
        first, last = texts.offsets[0], texts.offsets[-1]
        ids, ends = np.empty(last - first, np.int32), np.empty(len(texts.offsets) - 1, np.int64)
        places = np.empty((len(ids), 2), np.int64) if spans else _NO_SPANS
        cursor = np.array([0, first, 0], np.int64)
        while True:
            lookup = alphabet.arrays, self._dictionary, self.grow
            status = kernels.find_words(
                texts.offsets, texts.data, *lookup, cursor, ids, ends, places
            )
            if status == _DONE:
                return Words(ids[: cursor[2]], ends, places[: cursor[2]])
            if status == _DICTIONARY_FULL:
                _, _, data, _, names_end = self._dictionary
                spare_words = 3 * len(self) + (1 << 12)
                self._index(self.packed, spare_words, 16 * spare_words + len(data), names_end)
            else:
                alphabet.learn(status)
