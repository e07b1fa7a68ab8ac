"""A corpus as word ids, with the sorted terms that they stand for."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array, Csr, Ids
from emofast._kernels.pool import parallel_map
from emofast.text.alphabet import Alphabet
from emofast.text.counts import count_terms, stack
from emofast.text.strings import Packed, pack
from emofast.text.words import Vocabulary, Words

DROPPED = -1


@dataclass(frozen=True)
class Tokens:
    """Blocks of texts as ids. Id i of block b stands for ``terms[term_of[b][i]]``, or for none."""

    blocks: list[Words]
    term_of: list[Ids]
    terms: pa.Array

    def renumbered(self, number_of: Ids, terms: pa.Array) -> "Tokens":
        """With term t as number_of[t] of the new `terms`, or dropped."""
        number_of = np.append(number_of, DROPPED).astype(np.int32)
        new = {id(old): number_of[old] for old in {id(old): old for old in self.term_of}.values()}
        return Tokens(self.blocks, [new[id(old)] for old in self.term_of], terms)

    def keeping(self, kept: Array) -> "Tokens":
        """With only these terms, in this order."""
        number_of = np.full(len(self.terms), DROPPED, np.int32)
        number_of[kept] = np.arange(len(kept))
        return self.renumbered(number_of, self.terms.take(kept))

    def count(self, dtype: np.typing.DTypeLike) -> Csr:
        """One row per text, with sorted indices."""
        count_block = partial(count_terms, n_terms=len(self.terms))
        pairs = list(zip(self.blocks, self.term_of, strict=True))
        return stack(parallel_map(lambda pair: count_block(*pair), pairs), dtype)


def tokenise(blocks: Sequence[Callable[[], Packed]], alphabet: Alphabet) -> Tokens:
    """Every word of the texts, in no fixed order: each thread numbers the words that it meets."""
    vocabularies: dict[int, Vocabulary] = {}

    def read(block: Callable[[], Packed]) -> tuple[Words, int]:
        if (thread := threading.get_ident()) not in vocabularies:
            vocabularies[thread] = Vocabulary(grow=True)
        words = vocabularies[thread].find(block(), alphabet)
        return words._replace(ids=words.ids.copy()), thread

    found = parallel_map(read, blocks)
    merged = max(vocabularies.values(), key=len, default=Vocabulary())
    term_of = {
        thread: np.arange(len(own), dtype=np.int32)
        if own is merged
        else merged.find(own.packed, alphabet).ids
        for thread, own in vocabularies.items()
    }
    return Tokens([words for words, _ in found], [term_of[t] for _, t in found], merged.to_arrow())


def sort_terms(tokens: Tokens, without: Collection[str] = ()) -> Tokens:
    """With the terms in code point order."""
    order = _sorted_order(tokens.terms)
    if without:
        unwanted = pc.is_in(tokens.terms, pack(list(without)).to_arrow())
        order = order[~unwanted.to_numpy(zero_copy_only=False)[order]]
    return tokens.keeping(order)


def _sorted_order(terms: pa.Array) -> Array:
    """Sorting the first eight bytes as a number settles most words, and is many times quicker."""
    _, raw_offsets, raw_data = terms.buffers()
    offsets = np.frombuffer(raw_offsets, np.int64, len(terms) + 1)
    data = np.append(np.frombuffer(raw_data, np.uint8, offsets[-1]), np.zeros(8, np.uint8))
    windows = np.ndarray(len(data) - 7, ">u8", data, strides=1)
    surplus = 8 * np.maximum(8 - np.diff(offsets), 0).astype(np.uint64)
    prefixes = windows[offsets[:-1]] >> surplus << surplus
    order: Array = prefixes.argsort()
    same = prefixes[order[1:]] == prefixes[order[:-1]]
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))[: len(order)]
    order[tied] = order[tied][pc.sort_indices(terms.take(order[tied])).to_numpy()]
    return order
