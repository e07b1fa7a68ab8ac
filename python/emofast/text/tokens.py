"""A corpus as word ids, with the terms that they stand for."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array, Csr, Ids, Ngrams
from emofast._kernels.pool import parallel_map, thread_count
from emofast.text.alphabet import Alphabet
from emofast.text.counts import count_terms, stack
from emofast.text.ngrams import whole_strings
from emofast.text.strings import Packed, from_arrow, pack
from emofast.text.words import Vocabulary, Words, concatenated

Block = TypeVar("Block")
Result = TypeVar("Result")

DROPPED = -1  # the number of a word that stands for no term

_LEAST_SORTED_APART = 1 << 13  # fewer terms are not worth a thread
_SAMPLE = 1 << 10  # enough terms to cut the alphabet into even ranges


@dataclass(frozen=True)
class Tokens:
    """Blocks of texts as ids. Id i of block b stands for ``terms[term_of[b][i]]``, or for none."""

    blocks: list[Words]
    term_of: list[Ids]
    terms: pa.Array

    def lookups(self, number_of: Ids) -> list[Ids]:
        """For each block, the table from an id to number_of[its term], or to DROPPED."""
        number_of = np.append(number_of, np.int32(DROPPED))
        shared = {id(old): old for old in self.term_of}
        new = {key: number_of.take(old) for key, old in shared.items()}
        return [new[id(old)] for old in self.term_of]

    def renumbered(self, number_of: Ids, terms: pa.Array) -> "Tokens":
        """With term t as number_of[t] of the new `terms`, or dropped."""
        return Tokens(self.blocks, self.lookups(number_of), terms)

    def keeping(self, kept: Array, terms: pa.Array | None = None) -> "Tokens":
        """With only these terms, in this order. `terms` may give them already spelt."""
        number_of = np.full(len(self.terms), DROPPED, np.int32)
        number_of[kept] = np.arange(len(kept), dtype=np.int32)
        return self.renumbered(number_of, self.terms.take(kept) if terms is None else terms)

    def replaced(self, replacements: Words, terms: pa.Array) -> "Tokens":
        """With term t as text t of `replacements`: any number of the new `terms`."""
        sizes = np.diff(replacements.ends, prepend=0)
        if sizes.max(initial=0) <= 1:
            number_of = np.full(len(sizes), DROPPED, np.int32)
            number_of[sizes == 1] = replacements.ids
            return self.renumbered(number_of, terms)
        blocks = self.map(replacements.gather)
        return Tokens(blocks, [np.arange(len(terms), dtype=np.int32)] * len(blocks), terms)

    def map(self, function: Callable[[Words], Result]) -> list[Result]:
        """The function of each block, given as the terms' numbers, without dropped words."""

        def call(b: int) -> Result:
            ids, ends = self.term_of[b].take(self.blocks[b].ids), self.blocks[b].ends
            if ids.min(initial=0) == DROPPED:
                kept = np.flatnonzero(ids != DROPPED)
                ids, ends = ids.take(kept), kept.searchsorted(ends)
            return function(Words(ids, ends))

        return parallel_map(call, range(len(self.blocks)))

    def joined(self) -> Words:
        """All the texts in one block, as the terms' numbers."""
        return concatenated(self.map(lambda words: words))

    def count(self, dtype: np.typing.DTypeLike, between: Callable[[], None] | None = None) -> Csr:
        """One row per text, with sorted indices.

        Counting leaves the GIL free, so threads call `between` before each block, for other work.
        """

        def count_block(b: int) -> Csr:
            if between:
                between()
            return count_terms(self.blocks[b], self.term_of[b], len(self.terms))

        return stack(parallel_map(count_block, range(len(self.blocks))), dtype)


def _number(blocks: Sequence[Block], read: Callable[[Vocabulary, Block], Words]) -> Tokens:
    """The terms come in no fixed order: each thread numbers those that it meets."""
    vocabularies: dict[int, Vocabulary] = {}

    def read_in_thread(block: Block) -> tuple[Words, int]:
        if (thread := threading.get_ident()) not in vocabularies:
            vocabularies[thread] = Vocabulary(grow=True)
        return read(vocabularies[thread], block), thread

    found = parallel_map(read_in_thread, blocks)
    merged = max(vocabularies.values(), key=len, default=Vocabulary())
    term_of = {
        thread: np.arange(len(own), dtype=np.int32)
        if own is merged
        else merged.number(whole_strings(own.packed)).ids
        for thread, own in vocabularies.items()
    }
    return Tokens([words for words, _ in found], [term_of[t] for _, t in found], merged.to_arrow())


def tokenise(blocks: Sequence[Callable[[], Packed]], alphabet: Alphabet) -> Tokens:
    """Every word of the texts."""

    def read(vocabulary: Vocabulary, block: Callable[[], Packed]) -> Words:
        words = vocabulary.find(block(), alphabet)
        return words._replace(ids=words.ids.copy())  # which frees the room for an id per byte

    return _number(blocks, read)


def number_ngrams(blocks: Sequence[Callable[[], Ngrams]]) -> Tokens:
    """Every n-gram of the texts."""
    return _number(blocks, lambda vocabulary, block: vocabulary.number(block()))


def is_among(terms: pa.Array, words: Collection[str]) -> Array:
    found: Array = pc.is_in(terms, pack(list(words)).to_arrow()).to_numpy(zero_copy_only=False)
    return found


def _prefixes(terms: pa.Array) -> Array:
    """Each term's first eight bytes, as a number that sorts as they do."""
    data, offsets, *_ = whole_strings(from_arrow(terms))
    windows = np.ndarray(len(data) - 7, ">u8", data, strides=1)
    masks = ~(~np.uint64(0) >> np.arange(0, 65, 8, dtype=np.uint64))
    prefixes: Array = windows[offsets[:-1]] & masks.take(np.diff(offsets), mode="clip")
    return prefixes


def sort_terms(tokens: Tokens, without: Collection[str] = ()) -> Tokens:
    """With the terms in code point order.

    Sorting their first bytes as numbers settles most, and is many times quicker than sorting
    strings. Each thread takes a range of those numbers.
    """
    terms = tokens.terms
    prefixes = _prefixes(terms)
    n_ranges = min(thread_count(), len(terms) // _LEAST_SORTED_APART) or 1
    sample = np.sort(prefixes[:: len(terms) // _SAMPLE + 1])
    inner = sample[np.arange(1, n_ranges) * len(sample) // n_ranges]

    def sort_range(edges: tuple[int, int]) -> tuple[Array, pa.Array]:
        order = np.flatnonzero((prefixes >= edges[0]) & (prefixes < edges[1]))
        order = order.take(prefixes.take(order).argsort())
        same = np.diff(prefixes.take(order)) == 0
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        order[tied] = order[tied][pc.sort_indices(terms.take(order[tied])).to_numpy()]
        spelt = terms.take(order)
        if not without:
            return order, spelt
        wanted = ~is_among(spelt, without)
        return order[wanted], spelt.filter(wanted)

    ranges = list(pairwise([0, *inner.tolist(), np.iinfo(np.uint64).max]))
    orders, spelt = zip(*parallel_map(sort_range, ranges), strict=True)
    return tokens.keeping(np.concatenate(orders), pa.concat_arrays(spelt))
