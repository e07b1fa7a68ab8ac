"""Word n-grams, found and sorted as numbers, and spelt out only once each.

A space sorts before any letter, so n-grams sort as the tuples of their words' ranks do: they are
the nodes of a trie, in depth-first order.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array
from emofast._kernels.pool import parallel_map
from emofast.text.counting import DROPPED, Tokens
from emofast.text.words import Words

_SPELT_AT_ONCE = 1 << 15


def _without_dropped(words: Words, term_of: Array) -> Words:
    ids = term_of[words.ids]
    kept = np.flatnonzero(ids != DROPPED)
    return Words(ids[kept], kept.searchsorted(words.ends))


def _extend(blocks: list[Words], prefixes: list[Array], n: int) -> tuple[list[Array], Array, Array]:
    """The n-gram at each position, and for each distinct one its prefix and its last word."""

    def pairs_in(b: int) -> tuple[Array, Array]:
        ids, ends, _ = blocks[b]
        pairs = np.full(len(ids), DROPPED, np.int64)
        last = ids[n - 1 :]
        pairs[: len(last)] = prefixes[b][: len(last)].astype(np.int64) << 32 | last
        pairs[ends[ends >= n - 1] - (n - 1)] = DROPPED  # its last word is the next text's
        distinct, inverse = np.unique(np.maximum(pairs, DROPPED), return_inverse=True)
        return distinct, inverse

    found = parallel_map(pairs_in, range(len(blocks)))
    pairs = np.sort(np.concatenate([[DROPPED], *(distinct for distinct, _ in found)]))
    pairs = pairs[1:][pairs[1:] != pairs[:-1]]

    def number(block: tuple[Array, Array]) -> Array:
        distinct, inverse = block
        numbers = np.where(distinct == DROPPED, DROPPED, pairs.searchsorted(distinct))
        return numbers.astype(np.int32)[inverse]

    return parallel_map(number, found), pairs >> 32, pairs & 0xFFFFFFFF


def _depth_first_ranks(n_words: int, parents: list[Array]) -> list[Array]:
    """Each node's place in the trie's order. A level's nodes are sorted by parent."""
    counts = [n_words, *map(len, parents)]
    sizes = [np.ones(count, np.int64) for count in counts]
    for level in reversed(range(len(parents))):
        sizes[level] += np.bincount(parents[level], sizes[level + 1], counts[level]).astype(
            np.int64
        )
    ranks = [sizes[0].cumsum() - sizes[0]]
    for level, parent in enumerate(parents):
        below = sizes[level] - 1
        first_child = ranks[level] + 1 - (below.cumsum() - below)
        ranks.append(first_child[parent] + sizes[level + 1].cumsum() - sizes[level + 1])
    return ranks


def _join(prefixes: pa.Array, words: pa.Array, parent: Array, last: Array) -> pa.Array:
    space = pa.scalar(" ", pa.large_string())
    return pc.binary_join_element_wise(prefixes.take(parent), words.take(last), space)


def _in_parallel(spell: Callable[..., pa.Array], *indices: Array) -> pa.Array:
    runs = range(0, max(len(indices[0]), 1), _SPELT_AT_ONCE)
    return pa.concat_arrays(
        parallel_map(lambda at: spell(*(i[at : at + _SPELT_AT_ONCE] for i in indices)), runs)
    )


def with_ngrams(tokens: Tokens, shortest: int, longest: int) -> Tokens:
    """The sorted n-grams of sorted words. Dropped words leave no gap, as in scikit-learn."""
    pairs = list(zip(tokens.blocks, tokens.term_of, strict=True))
    blocks = parallel_map(lambda pair: _without_dropped(*pair), pairs)
    grams, spelt, parents = [[words.ids for words in blocks]], [tokens.terms], []
    for n in range(2, longest + 1):
        ids, parent, last = _extend(blocks, grams[-1], n)
        grams.append(ids)
        parents.append(parent)
        spelt.append(_in_parallel(partial(_join, spelt[-1], spelt[0]), parent, last))

    ranks = [
        np.append(rank, DROPPED).astype(np.int32)
        for rank in _depth_first_ranks(len(spelt[0]), parents)
    ]
    levels = range(shortest - 1, longest)
    terms = pa.concat_arrays(spelt[shortest - 1 :])
    # Ranks count the n-grams that are too short as well; `term_of` closes those gaps.
    listed = np.full(sum(map(len, spelt)), DROPPED, np.int64)
    listed[np.concatenate([ranks[level][:-1] for level in levels])] = np.arange(len(terms))
    wanted = listed != DROPPED
    term_of = np.append(wanted.cumsum() - 1, DROPPED).astype(np.int32)

    def interleave(b: int) -> Words:
        ids = np.stack([ranks[level][grams[level][b]] for level in levels], axis=1).ravel()
        ids[ids == DROPPED] = len(listed)
        return Words(ids, blocks[b].ends * len(levels))

    interleaved = parallel_map(interleave, range(len(blocks)))
    return Tokens(interleaved, [term_of] * len(blocks), _in_parallel(terms.take, listed[wanted]))
