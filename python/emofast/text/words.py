"""Finding the words of a block of texts, as ids in a vocabulary."""

from enum import IntFlag
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from emofast._kernels import kernels
from emofast._kernels.arrays import Bytes, Dictionary, Ids, Ngrams, Offsets
from emofast._kernels.layout import aligned_zeros
from emofast.text.alphabet import Alphabet
from emofast.text.strings import Packed, pack

# What `kernels.find_words` returns, unless it is a code point for the alphabet to learn.
_DONE = -1
_DICTIONARY_FULL = -2

_FEWEST_SLOTS = 1 << 13  # of a vocabulary that grows: 128 kB, which cost little to clear
_MANY_SLOTS = 1 << 18  # 4 MB: from here on, room to spare costs more than growing again
_BYTES_PER_WORD = 16  # more than words have on average, in any script
_NO_SPANS = np.empty((0, 2), np.int64)
_NO_CUES = np.empty(0, np.uint8)


class Cue(IntFlag):
    """What a word tells the tokeniser about itself or its neighbour."""

    VERB = 1  # a capitalised homograph before it is a name: "Rob came"
    BEFORE_NOUN = 2  # one after it is not: "Tears of Joy"
    JOINS_NAMES = 4  # "Hope and I"
    NAME = 8  # one beside it is a name too; a homograph with it is one only as a speaker
    NEVER_NAME = 16  # "Miss You"
    TITLE = 32  # a homograph that is a title before a name: "Miss Bennet"
    SPEECH = 64  # a homograph that means "said" beside a quotation: "cried"
    UNIT = 128  # "<3" before it is a number


class Words(NamedTuple):
    """Text i has ``ids[ends[i - 1] : ends[i]]``. `spans` holds their byte ranges, if asked for."""

    ids: Ids
    ends: Offsets
    spans: Offsets = _NO_SPANS

    def gather(self, choices: "Words") -> "Words":
        """The texts of `choices`, with each id i in them replaced by the ids of text i here."""
        lists = pa.LargeListArray.from_arrays(np.append(0, self.ends), self.ids).take(choices.ids)
        return Words(lists.values.to_numpy(), lists.offsets.to_numpy()[choices.ends])


def concatenated(blocks: list[Words]) -> Words:
    """The blocks' texts, one after another."""
    starts = np.cumsum([0, *(len(block.ids) for block in blocks)])
    ends = [block.ends + start for block, start in zip(blocks, starts, strict=False)]
    ids = np.concatenate([np.empty(0, np.int32), *(block.ids for block in blocks)])
    return Words(ids, np.concatenate([np.empty(0, np.int64), *ends]))


class Vocabulary:
    """Distinct words, numbered in order.

    One that may `grow` takes in every word that it meets, and belongs to one thread. In any other,
    an unlisted word gets id 0. So does a homograph, an id below `homographs_end`, where `cues` show
    that it is a name or the like.
    """

    def __init__(
        self,
        words: Packed | None = None,
        *,
        grow: bool = False,
        cues: Bytes = _NO_CUES,
        homographs_end: int = 0,
    ) -> None:
        self.grow = grow
        self._index(words or pack([]), 0, (cues, homographs_end))

    def _index(self, words: Packed, spare_bytes: int, context: tuple[Bytes, int]) -> None:
        size, n_bytes = len(words.offsets) - 1, words.offsets[-1]
        n_slots = 1 << (3 * size + 7).bit_length()
        if self.grow:
            n_slots = max(n_slots * (2 if n_slots < _MANY_SLOTS else 1), _FEWEST_SLOTS)
        spare_words = n_slots // 2 - size if self.grow else 0  # a fuller table is slow to search
        spare_bytes += _BYTES_PER_WORD * spare_words
        offsets = np.empty(size + spare_words + 1, np.int64)
        data = np.empty(n_bytes + spare_bytes, np.uint8)
        offsets[: size + 1], data[:n_bytes] = words.offsets, words.data[:n_bytes]
        slots, sieve = aligned_zeros((n_slots, 4), np.uint32), np.zeros(n_slots // 4, np.uint8)
        self.arrays = Dictionary(slots, sieve, offsets, data, np.array([size], np.int64), *context)
        kernels.index_words(self.arrays)

    def __len__(self) -> int:
        return int(self.arrays.size[0])

    @property
    def packed(self) -> Packed:
        return Packed(self.arrays.offsets[: len(self) + 1], self.arrays.bytes)

    def to_arrow(self) -> pa.Array:
        return self.packed.to_arrow()

    def find(self, texts: Packed, alphabet: Alphabet, spans: bool = False) -> Words:
        """The words of each text."""
        first, last = texts.offsets[0], texts.offsets[-1]
        ids, ends = np.empty(last - first, np.int32), np.empty(len(texts.offsets) - 1, np.int64)
        places = np.empty((len(ids), 2), np.int64) if spans else _NO_SPANS
        cursor = np.array([0, first, 0], np.int64)
        while True:
            lookup = alphabet.arrays, self.arrays, self.grow
            status = kernels.find_words(
                texts.offsets, texts.data, *lookup, cursor, ids, ends, places
            )
            if status == _DONE:
                return Words(ids[: cursor[2]], ends, places[: cursor[2]])
            if status == _DICTIONARY_FULL:
                self._make_room()
            else:
                alphabet.learn(status)

    def number(self, ngrams: Ngrams) -> Words:
        """The n-grams of each text, in a vocabulary that may grow."""
        ids, done = np.empty(ngrams.offsets[-1], np.int32), 0
        while (done := kernels.number_ngrams(ngrams, self.arrays, ids, done)) < len(
            ngrams.offsets
        ) - 1:
            self._make_room()
        return Words(ids, ngrams.offsets[1:])

    def _make_room(self) -> None:
        old = self.arrays
        self._index(self.packed, len(old.bytes), (old.cues, old.homographs_end))
