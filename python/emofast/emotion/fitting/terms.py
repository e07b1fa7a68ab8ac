"""From a shard of texts to its rows of the document-term matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emofast._kernels.arrays import Array, Csr, Floats, Ids
from emofast._kernels.layout import zero_factor
from emofast._kernels.pool import parallel_map
from emofast._kernels.rows import SparseRows
from emofast.decomposition.corpus import Block, Corpus
from emofast.decomposition.lanczos import leading_eigenpairs
from emofast.emotion.fitting.shards import Column, Shards
from emofast.emotion.table import NO_WORD, Table
from emofast.text.counts import count_terms, stack
from emofast.text.strings import Packed, text_blocks
from emofast.text.weights import Local, entropy_sums, entropy_weights, weigh

_LANCZOS_TOL = 1e-4


@dataclass(frozen=True)
class Terms:
    """The matrix's columns: which entries of a table count as which term, and their weights."""

    table: Table
    term_of: Ids
    global_weights: Floats
    totals: Array

    def __len__(self) -> int:
        return len(self.totals)

    def read(self, texts: Column, norm: str | None) -> tuple[SparseRows, Floats]:
        """The log-entropy weights of the texts, and their sums of the table's rows."""
        counts, sums = _read(texts, self.table, self.term_of, len(self))
        return weigh(counts, Local.LOG2_OF_ONE_PLUS, self.global_weights, norm), sums


def _read(texts: Column, table: Table, term_of: Ids, n_terms: int) -> tuple[SparseRows, Floats]:
    def read_block(block: Callable[[], Packed]) -> tuple[Csr, Floats]:
        words, weights = reading = table.read(block())
        sums = table.sum(reading)[: len(words.ends), : table.values.shape[1]]
        words.ids[weights < 0] = NO_WORD  # "not happy" says nothing of where "happy" belongs
        return count_terms(words, term_of, n_terms), sums

    blocks = parallel_map(read_block, text_blocks(texts if len(texts) else [""]))
    counts = stack([counts for counts, _ in blocks], np.float32)
    return SparseRows.of(*counts, n_terms), np.concatenate([sums for _, sums in blocks])


def _entropy_sums(texts: Column, table: Table, term_of: Ids, n_terms: int) -> tuple[Array, int]:
    return entropy_sums(_read(texts, table, term_of, n_terms)[0]), len(texts)


def choose_terms(shards: Shards, table: Table, term_of: Ids, least_count: int) -> Terms:
    """Keep the candidate terms that the texts use often enough, and weigh them."""
    sums, n_texts = shards.total(_entropy_sums, table, term_of, int(term_of.max()) + 1)
    kept = sums[:, 0] >= least_count
    number_of = np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)
    weights = entropy_weights(sums[kept], n_texts).astype(np.float32)
    return Terms(table, number_of[term_of], weights, sums[kept, 0])


def sum_per_term(block: Block) -> Array:
    """X' times the documents' factor."""
    return block.by_term.multiply(block.documents)


def _gram_product(block: Block, vectors: Array) -> Array:
    return block.by_term.multiply(block.by_document.multiply(vectors))


def term_vectors(corpus: Corpus, k: int, seed: int) -> tuple[Array, Array]:
    """The squares of the k leading singular values, and the right singular vectors, padded."""

    def apply(vectors: Array, out: Array) -> None:
        out[:] = corpus.total(_gram_product, vectors)

    n_terms, rng = corpus.shape[1], np.random.default_rng(seed)
    found = min(k, n_terms)
    values, vectors = leading_eigenpairs(apply, n_terms, found, corpus.dtype, _LANCZOS_TOL, rng)
    padded = zero_factor(n_terms, k, corpus.dtype)
    padded[:, :found] = vectors[:, :found] * (values > 1e-6 * values[0])
    return np.pad(np.maximum(values, 0), (0, k - found)), padded
