"""From word ids to rows of term counts."""

import numpy as np

from emofast._kernels import kernels
from emofast._kernels.arrays import Array, Csr, Ids
from emofast._kernels.pool import parallel_map
from emofast.text.words import Words


def count_terms(words: Words, term_of: Ids, n_terms: int) -> Csr:
    """A row per text, with sorted indices. Word i counts as term_of[i], or not at all for -1."""
    indptr = np.zeros(len(words.ends) + 1, np.int64)
    terms, counts = np.empty_like(words.ids), np.empty_like(words.ids)
    stored = kernels.count_terms(words.ids, words.ends, term_of, n_terms, indptr[1:], terms, counts)
    return Csr(indptr, terms[:stored], counts[:stored])


def sum_signs(keys: Words, n_columns: int) -> Csr:
    """A sorted row per text, from the keys of `hash_ngrams`. Key -1 counts nowhere."""
    indptr = np.zeros(len(keys.ends) + 1, np.int64)
    columns, sums = np.empty_like(keys.ids), np.empty_like(keys.ids)
    stored = kernels.sum_signs(keys.ids, keys.ends, n_columns, indptr[1:], columns, sums)
    return Csr(indptr, columns[:stored], sums[:stored])


def stack(blocks: list[Csr], dtype: np.typing.DTypeLike) -> Csr:
    """The blocks' rows, one after another."""
    starts = np.cumsum([0, *(len(block.indices) for block in blocks)])
    indices, data = np.empty(starts[-1], np.int32), np.empty(starts[-1], dtype)

    def place(i: int) -> Array:
        indices[starts[i] : starts[i + 1]], data[starts[i] : starts[i + 1]] = blocks[i][1:]
        return blocks[i].indptr[1:] + int(starts[i])

    return Csr(np.concatenate([[0], *parallel_map(place, range(len(blocks)))]), indices, data)
