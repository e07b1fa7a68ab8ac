"""Word n-grams, found and sorted as numbers, and spelt out only once each.

A space sorts before any letter, so each n-gram is followed at once by those that extend it.
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array, Ids
from emofast._kernels.pool import parallel_map
from emofast.text.ngrams import whole_strings
from emofast.text.strings import from_arrow
from emofast.text.tokens import DROPPED, Tokens, sort_terms
from emofast.text.words import Vocabulary, Words, concatenated

_SPELT_AT_ONCE = 1 << 15  # n-grams whose words stay in the cache while they are joined
_FEW = 1 << 14  # pairs that are not worth a second thread
_SORTED_AT_ONCE = 1 << 20  # pairs whose sort stays in the last-level cache
_SAMPLE = 1 << 12  # enough pairs to cut them all into even ranges
_MOST_RANGES = 32  # each range costs a scan of all the pairs


def _number_pairs(firsts: Ids, seconds: Ids) -> tuple[Ids, Ids, Ids]:
    """The number of the pair at each place, and the two halves of the distinct pairs, sorted.

    Each task takes a range of firsts, so their results need no merging.
    """
    n_ranges = min(len(firsts) // _SORTED_AT_ONCE + 2, _MOST_RANGES) if len(firsts) > _FEW else 1
    sample = np.sort(firsts[:: len(firsts) // _SAMPLE + 1])
    inner = sample[np.arange(1, n_ranges) * len(sample) // n_ranges].clip(0).tolist()
    numbers = np.full(len(firsts), DROPPED, np.int32)

    def sort_range(edges: tuple[int, int]) -> tuple[Array, Ids, Ids]:
        places = np.flatnonzero((firsts >= edges[0]) & (firsts < edges[1]))
        pairs = firsts[places].astype(np.int64) << 32 | seconds[places]
        distinct, numbers[places] = np.unique(pairs, return_inverse=True)
        return places, (distinct >> 32).astype(np.int32), distinct.astype(np.int32)

    found = parallel_map(sort_range, list(pairwise([0, *inner, np.iinfo(np.int32).max])))
    places, distinct_firsts, distinct_seconds = zip(*found, strict=True)
    starts = np.cumsum([0, *map(len, distinct_firsts)], dtype=np.int32)

    def count_on(i: int) -> None:
        numbers[places[i]] += starts[i]

    parallel_map(count_on, range(1, len(found)))
    return numbers, np.concatenate(distinct_firsts), np.concatenate(distinct_seconds)


def _spell(words: pa.Array, columns: list[Ids]) -> pa.ChunkedArray:
    """Column i holds each n-gram's word i, or DROPPED past its end."""
    space = pa.scalar(" ", words.type)

    def spell(at: int) -> pa.Array:
        runs = (column[at : at + _SPELT_AT_ONCE] for column in columns)
        parts = (words.take(pa.array(run, mask=run == DROPPED)) for run in runs)
        return pc.binary_join_element_wise(*parts, space, null_handling="skip")

    chunks = parallel_map(spell, range(0, len(columns[0]), _SPELT_AT_ONCE))
    return pa.chunked_array(chunks, words.type)


def with_ngrams(tokens: Tokens, shortest: int, longest: int) -> Tokens:
    """The sorted n-grams of sorted words. Dropped words leave no gap, as in scikit-learn."""
    if not len(tokens.terms):
        return tokens
    ngrams = _in_order_of_words(tokens, shortest, longest)
    offsets, data, _ = from_arrow(tokens.terms)
    if data[offsets[0] : offsets[-1]].min(initial=255) > ord(" "):
        return ngrams
    # With a space or a control character in a word, n-grams sort otherwise and two may be one.
    vocabulary = Vocabulary(grow=True)
    numbers = vocabulary.number(whole_strings(from_arrow(ngrams.terms.combine_chunks()))).ids
    return sort_terms(ngrams.renumbered(numbers, vocabulary.to_arrow()))


def _in_order_of_words(tokens: Tokens, shortest: int, longest: int) -> Tokens:
    blocks = tokens.map(lambda words: words)
    starts = np.cumsum([0, *(len(block.ids) for block in blocks)])
    ids, ends, _ = concatenated(blocks)

    # Per length: the n-gram that starts at each word, and each n-gram's row in `columns`.
    grams, rows = [ids], [np.arange(len(tokens.terms), dtype=np.int32)]
    columns = [rows[0]]
    for n in range(1, longest):
        prefixes = grams[-1].copy()
        prefixes[ends[ends >= n] - n] = DROPPED  # its next word is another text's
        numbers, parents, lasts = _number_pairs(prefixes, ids[n:])
        parents = rows[-1][parents]
        sizes = np.bincount(parents, minlength=len(columns[0])) + 1
        moved = (sizes.cumsum() - sizes).astype(np.int32)
        grams.append(numbers)
        rows = [
            *(moved[old] for old in rows),
            np.arange(1, len(lasts) + 1, dtype=np.int32) + parents,
        ]
        columns = [*(old.repeat(sizes) for old in columns), np.full(sizes.sum(), DROPPED, np.int32)]
        columns[-1][rows[-1]] = lasts

    grams, rows = grams[shortest - 1 :], rows[shortest - 1 :]
    if shortest > 1:
        wanted = columns[shortest - 1] != DROPPED
        closed_up = wanted.cumsum(dtype=np.int32) - 1
        rows, columns = [closed_up[old] for old in rows], [old[wanted] for old in columns]
    # One numbering serves all lengths; before each length stands an id for no n-gram.
    term_of = np.concatenate([np.insert(each, 0, DROPPED) for each in rows])
    shifts = np.cumsum([1, *(len(each) + 1 for each in rows[:-1])], dtype=np.int32)

    def interleave(b: int) -> Words:
        mixed = np.stack(
            [each[starts[b] : starts[b + 1]] + by for each, by in zip(grams, shifts, strict=True)],
            1,
        )
        return Words(mixed.ravel(), blocks[b].ends * len(grams))

    interleaved = parallel_map(interleave, range(len(blocks)))
    return Tokens(interleaved, [term_of] * len(blocks), _spell(tokens.terms, columns))
