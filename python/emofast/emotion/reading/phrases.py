"""The hash table in which the kernels look for phrases."""

import numpy as np

from emofast._kernels.arrays import Ids, Phrases

_FILTER_BITS = 16  # 256 kB of filter, which turns most pairs of words away at once
_BUCKET_BITS = 17  # about a bucket for each phrase of the built-in table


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
