"""The tuples of plain arrays that kernels take; cpp/arrays.hpp has the same."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]


class Csr(NamedTuple):
    indptr: Offsets
    indices: Ids
    data: Array


class AlphabetArrays(NamedTuple):
    characters: NDArray[np.uint64]
    shortest: int
    longest: int
    informal: bool


class Dictionary(NamedTuple):
    slots: NDArray[np.uint32]
    sieve: Bytes  # two bits per slot, which index_words sets for the common words that hash there
    offsets: Offsets
    bytes: Bytes
    size: Offsets  # one number, which find_words raises
    cues: Bytes
    homographs_end: int


class Ngrams(NamedTuple):
    bytes: Bytes  # with 16 to spare at the end
    edges: Offsets  # unit u is bytes[edges[u] : edges[u + 1]]
    unit_offsets: Offsets  # text i has units unit_offsets[i] to unit_offsets[i + 1]
    offsets: Offsets  # and n-grams offsets[i] to offsets[i + 1]
    shortest: int
    longest: int
    gap: int  # the bytes at the end of a unit that are no part of an n-gram that ends there


class Phrases(NamedTuple):
    filter: NDArray[np.uint32]
    buckets: Ids
    steps: Ids


class Machine(NamedTuple):
    states: Ids
    weights: Floats
    turns: Floats
    fences: Bytes
