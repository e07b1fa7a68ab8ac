"""How words act on their neighbours: negation, intensifiers, contrast, and phrases."""

from enum import IntEnum

import numpy as np

from emofast._kernels.arrays import Ids, Phrases


class Role(IntEnum):
    WORD = 0
    UNFINISHED_PHRASE = 1  # "got the", on the way to "got the job"
    NEGATOR = 2
    STRONGER = 3
    WEAKER = 4
    CLAUSE_END = 5
    SENTENCE_END = 6
    CONTRAST = 7
    CONCESSION = 8
    EMOJI = 9


# Per role: the weight of the next word; how many words it negates; whether a negation under way
# goes on; the weight left to its sentence so far, where 0 just starts a new sentence; and the
# weight of the rest of its clause, where 0 leaves that as it is.
EFFECTS = np.array(
    [
        [1.0, 0, 1, 1.0, 0.0],  # WORD
        [1.0, 0, 1, 1.0, 0.0],  # UNFINISHED_PHRASE
        [1.0, 4, 0, 1.0, 0.0],  # NEGATOR
        [1.3, 0, 1, 1.0, 0.0],  # STRONGER
        [0.7, 0, 1, 1.0, 0.0],  # WEAKER
        [1.0, 0, 0, 1.0, 1.0],  # CLAUSE_END
        [1.0, 0, 0, 0.0, 1.0],  # SENTENCE_END
        [1.0, 0, 0, 0.5, 1.0],  # CONTRAST
        [1.0, 0, 0, 1.0, 0.4],  # CONCESSION
        [1.0, 0, 0, 1.0, 0.0],  # EMOJI
    ],
    np.float32,
)

_FILTER_BITS, _BUCKET_BITS = 16, 17


def index_phrases(steps: Ids) -> Phrases:
    """Sort (entry so far, next word, longer entry) by the hash that `weigh_words` computes."""
    entries, words = steps[:, 0].astype(np.uint32), steps[:, 1].astype(np.uint32)
    hashes = (entries * np.uint32(0x9E3779B1) + words) * np.uint32(0x85EBCA6B)
    present = np.zeros(1 << _FILTER_BITS, np.uint32)
    bits = 1 << (hashes >> 11 & 31) | 1 << (hashes >> 6 & 31)
    np.bitwise_or.at(present, hashes >> (32 - _FILTER_BITS), bits)
    sizes = np.bincount(hashes >> (32 - _BUCKET_BITS), minlength=1 << _BUCKET_BITS)
    buckets = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
    return Phrases(present, buckets, steps[hashes.argsort()])
