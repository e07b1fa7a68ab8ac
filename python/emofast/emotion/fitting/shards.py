"""What a fit sees of the user's texts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from emofast._kernels.pool import parallel_map
from emofast.decomposition.row_blocks import Block, RowBlocks
from emofast.emotion.reading.reader import ALPHABETS
from emofast.text.strings import Packed, pack, text_blocks, without_hidden_bytes
from emofast.text.tokens import tokenise

Result = TypeVar("Result")
Column: TypeAlias = list[Any] | pa.ChunkedArray

MOST_WORDS = 1_000_000  # bounds what the workers of a cluster send back


def blocks_of(texts: Column) -> list[Callable[[], Packed]]:
    """As `text_blocks`, with a missing text as an empty one."""

    def present(block: Callable[[], Packed]) -> Packed:
        return without_hidden_bytes(block())

    return [partial(present, block) for block in text_blocks(texts)]


class Shards(Protocol):
    """A source of runs of texts. Only vocabulary-sized results leave it."""

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """The sum of ``function(texts, *arguments)`` over the shards, as in `RowBlocks.total`."""

    def corpus(self, function: Callable[..., Block], *arguments: Any) -> RowBlocks:
        """The corpus whose blocks are ``function(texts, *arguments)``."""

    def extended(self, texts: list[str]) -> "Shards":
        """With these texts at the end."""


@dataclass(frozen=True)
class InMemory:
    """Texts in this process, as one shard."""

    texts: Column

    def total(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return function(self.texts, *arguments)

    def corpus(self, function: Callable[..., Block], *arguments: Any) -> RowBlocks:
        return function(self.texts, *arguments)

    def extended(self, texts: list[str]) -> "InMemory":
        own = parallel_map(lambda block: block().to_arrow(), blocks_of(self.texts))
        return InMemory(pa.chunked_array([*own, pack(texts).to_arrow()]))


@dataclass(frozen=True)
class WordCounts:
    """In how many texts each word stands. A sum keeps the commonest `MOST_WORDS`."""

    counts: dict[str, int]

    def __add__(self, other: "WordCounts") -> "WordCounts":
        merged = Counter(self.counts)
        merged.update(other.counts)
        return WordCounts(
            dict(merged.most_common(MOST_WORDS)) if len(merged) > MOST_WORDS else merged
        )


def count_words(texts: Column, alphabet: str) -> WordCounts:
    tokens = tokenise(blocks_of(texts), ALPHABETS[alphabet]())
    frequencies = np.bincount(tokens.count(np.int8).indices, minlength=len(tokens.terms))
    words = tokens.terms.to_numpy(zero_copy_only=False).tolist()
    return WordCounts(dict(zip(words, frequencies.tolist(), strict=True)))
