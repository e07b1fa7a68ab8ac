"""From a shard of texts to its rows of the document-term matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from emofast._kernels.arrays import Array, Csr, Floats, Ids
from emofast._kernels.layout import zero_factor
from emofast._kernels.pool import parallel_map
from emofast._kernels.sparse_rows import SparseRows
from emofast.decomposition.lanczos import leading_eigenpairs
from emofast.decomposition.lanczos_svd import gram_of
from emofast.decomposition.row_blocks import Block, RowBlocks
from emofast.emotion.fitting.shards import Column, Shards, blocks_of
from emofast.emotion.heads.pooling import pool
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.reading.reader import NO_WORD, Reading
from emofast.text.counts import count_terms, stack
from emofast.text.weight_formulas import Local, entropy_sums, entropy_weights, weigh

Result = TypeVar("Result")

_LANCZOS_TOL = 1e-4  # finer than the float16 in which word scores are kept


@dataclass(frozen=True)
class Terms:
    """The matrix's columns: which entries of a table count as which term, and their weights."""

    table: WordTable
    term_of: Ids
    global_weights: Floats
    totals: Array

    def __len__(self) -> int:
        return len(self.totals)

    def rows(self, texts: Column) -> SparseRows:
        """The log-entropy weights of the texts."""
        return self._weigh(_count_matrix(texts, self.table, self.term_of, len(self)), None)

    def rows_and_scores(self, texts: Column, norm: str | None) -> tuple[SparseRows, Floats]:
        """`rows` with this norm, and `pooled_scores`, from one reading."""

        def both(reading: Reading) -> tuple[Floats, Csr]:
            return _pooled(self.table, reading), _counts(reading, self.term_of, len(self))

        scores, counts = zip(*_read(texts, self.table, both), strict=True)
        return self._weigh(_stacked(list(counts), len(self)), norm), np.concatenate(scores)

    def _weigh(self, counts: SparseRows, norm: str | None) -> SparseRows:
        return weigh(counts, Local.LOG2_OF_ONE_PLUS, self.global_weights, norm)


def _read(texts: Column, table: WordTable, function: Callable[[Reading], Result]) -> list[Result]:
    return parallel_map(lambda block: function(table.read(block())), blocks_of(texts))


def _pooled(table: WordTable, reading: Reading) -> Floats:
    return pool(table.score(reading)).rows[: len(reading.sentences.ends)]


def _counts(reading: Reading, term_of: Ids, n_terms: int) -> Csr:
    """Uses up the reading."""
    words = reading.by_text()
    words.ids[reading.weights < 0] = NO_WORD  # "not happy" says nothing of where "happy" belongs
    return count_terms(words, term_of, n_terms)


def _stacked(blocks: list[Csr], n_terms: int) -> SparseRows:
    return SparseRows.of(*stack(blocks, np.float32), n_terms)


def _count_matrix(texts: Column, table: WordTable, term_of: Ids, n_terms: int) -> SparseRows:
    blocks = _read(texts, table, lambda reading: _counts(reading, term_of, n_terms))
    return _stacked(blocks, n_terms)


def pooled_scores(texts: Column, table: WordTable) -> Floats:
    """Each text's row under the table."""
    return np.concatenate(_read(texts, table, partial(_pooled, table)))


def _entropy_sums(texts: Column, table: WordTable, term_of: Ids, n_terms: int) -> tuple[Array, int]:
    return entropy_sums(_count_matrix(texts, table, term_of, n_terms)), len(texts)


def choose_terms(shards: Shards, table: WordTable, term_of: Ids, least_count: int) -> Terms:
    """Keep the candidate terms that the texts use often enough, and weigh them."""
    sums, n_texts = shards.total(_entropy_sums, table, term_of, int(term_of.max()) + 1)
    kept = sums[:, 0] >= least_count
    number_of = np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)
    weights = entropy_weights(sums[kept], n_texts).astype(np.float32)
    return Terms(table, number_of[term_of], weights, sums[kept, 0])


def sum_per_term(block: Block) -> Array:
    """X' times the documents' factor."""
    return block.by_term.multiply(block.documents)


def gram_product(block: Block, vectors: Array) -> Array:
    """X' X times the vectors."""
    return gram_of(block.by_document, block.by_term)(vectors, None)


def term_vectors(corpus: RowBlocks, k: int, seed: int) -> tuple[Array, Array]:
    """The squares of the k leading singular values, and the right singular vectors, padded."""

    def apply(vectors: Array, out: Array) -> None:
        out[:] = corpus.total(gram_product, vectors)

    n_terms, rng = corpus.shape[1], np.random.default_rng(seed)
    found = min(k, n_terms)
    values, vectors = leading_eigenpairs(apply, n_terms, found, corpus.dtype, _LANCZOS_TOL, rng)
    padded = zero_factor(n_terms, k, corpus.dtype)
    padded[:, :found] = vectors[:, :found] * (values > 1e-6 * values[0])
    return np.pad(np.maximum(values, 0), (0, k - found)), padded
