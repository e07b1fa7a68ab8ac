"""From each text's word ids to a sorted CSR row of term counts."""

import numpy as np

from emofast._kernels.arrays import Ids, Offsets
from emofast._kernels.jit.compiling import inner, kernel
from emofast._kernels.jit.memory import CACHE_LINE, Pointer, pointer, prefetch, release
from emofast._kernels.jit.simd import lanes, load, store, where, zeros

_SHORT_ROW = 128  # beyond it, the radix sort is quicker
_DIGITS = 256  # that sorts a byte at a time
_MOST_SIGNED_COLUMNS = 1 << 30  # with more, a key may reach the sign bit of an int32


@inner
def _sort_short(values: Pointer, n: int, ranks: Pointer, ordered: Pointer) -> None:
    """Sort values by counting the smaller ones, which takes no branch on the data.

    Of equal values, only the first place is written.
    """
    zero = zeros(values, CACHE_LINE)
    for first in range(0, n, lanes(zero)):
        some, rank = load(values + first, zero), zero
        for i in range(n):
            rank = where(values[i] < some, rank + 1, rank)
        store(ranks + first, rank)
    for i in range(n):
        ordered[ranks[i]] = values[i]


@inner
def _sort_long(values: Pointer, n: int, bound: int, starts: Pointer, ordered: Pointer) -> None:
    """Radix sort, a byte at a time from the lowest. It overwrites `values`."""
    shift = 0
    while (bound - 1) >> shift:
        for digit in range(_DIGITS + 1):
            starts[digit] = 0
        for i in range(n):
            starts[(values[i] >> shift & 255) + 1] += 1
        for digit in range(_DIGITS):
            starts[digit + 1] += starts[digit]
        for i in range(n):
            digit = values[i] >> shift & 255
            ordered[starts[digit]] = values[i]
            starts[digit] += 1
        for i in range(n):
            values[i] = ordered[i]
        shift += 8


@kernel
def count_terms(
    ids: Ids, ends: Offsets, term_of: Ids, n_terms: int, row_ends: Offsets, terms: Ids, counts: Ids
) -> int:
    memory = np.zeros(1 + n_terms + _DIGITS + 1 + min(len(ids), n_terms) + CACHE_LINE, np.int32)
    tally = pointer(memory) + 1  # so that dropped words (-1) are tallied without a branch
    spare = tally + n_terms
    distinct = spare + (_DIGITS + 1)
    word, term_at, last = pointer(ids), pointer(term_of), len(ids) - 1
    begin = stored = 0
    for text, end in enumerate(ends):
        n, tally[-1] = 0, 1
        for at in range(begin, end):
            prefetch(term_at + word[min(at + 32, last)])
            prefetch(tally + term_at[word[min(at + 16, last)]])
            term = distinct[n] = term_at[word[at]]
            n += tally[term] == 0
            tally[term] += 1
        row = pointer(terms) + stored
        if n <= _SHORT_ROW:
            _sort_short(distinct, n, spare, row)
        else:
            _sort_long(distinct, n, n_terms, spare, row)
        for i in range(n):
            counts[stored + i], tally[row[i]] = tally[row[i]], 0
        begin, stored = end, stored + n
        row_ends[text] = stored
    release(memory)
    return stored


@kernel
def sum_signs(
    keys: Ids, ends: Offsets, n_columns: int, row_ends: Offsets, columns: Ids, sums: Ids
) -> int:
    """There may be two billion columns, which is too many for a tally. So whole rows are sorted."""
    memory = np.zeros(_DIGITS + 1 + 2 * (len(keys) + CACHE_LINE), np.int32)
    spare = pointer(memory)
    kept = spare + (_DIGITS + 1)
    ordered = kept + (len(keys) + CACHE_LINE)
    begin = stored = 0
    for text, end in enumerate(ends):
        n = 0
        for at in range(begin, end):
            kept[n], ordered[n] = keys[at], 0
            n += keys[at] != -1
        if n <= _SHORT_ROW and n_columns <= _MOST_SIGNED_COLUMNS:
            _sort_short(kept, n, spare, ordered)
        else:
            _sort_long(kept, n, 2 * n_columns, spare, ordered)
        key, column, total = 0, -1, 0
        for i in range(n):
            key = max(key, ordered[i] & 0xFFFFFFFF)  # fills the places that _sort_short left out
            is_new = key >> 1 != column
            column, total = key >> 1, (0 if is_new else total) + 1 - 2 * (key & 1)
            stored += is_new
            columns[stored - 1], sums[stored - 1] = column, total
        begin, row_ends[text] = end, stored
    release(memory)
    return stored
