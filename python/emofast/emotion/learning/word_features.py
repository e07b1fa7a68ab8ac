"""Features of texts that are sums over their entries, so that their weights fold into a table."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.heads.learnt import BASE_LENGTH
from emofast.emotion.heads.word_table import WordTable
from emofast.emotion.model import builtin_model
from emofast.emotion.reading.reader import RESERVED, UNKNOWN_WORD, Reading, tokens_of
from emofast.emotion.stemming import stems
from emofast.emotion.word_vectors import read_word_vectors
from emofast.text.alphabet import informal_writing
from emofast.text.strings import Packed

# Each kind of feature's size beside the stems'. The larger it is, the less it is penalised.
_VECTOR_SIZE = 0.63
_SPELLING_SIZE = 0.4
_DENIED_SIZE = 0.7

_MOST_NEW_WORDS = 100_000  # bounds the size of the model
_COMMON_WORDS = 300  # the vector of the word of this rank counts half
_FLATTENING = 0.3  # how far the vectors' later, narrower axes are widened
_DENIED_PLAIN = 0.7  # a denied word still names its subject
_DENIED_FEELING = -0.2  # but a denied feeling is evidence against itself
_FEELING_VALENCE = 2.0  # this far from the middle, a word is all feeling


class _BuiltinWords(NamedTuple):
    """What is known of the built-in table's entries before any text is read."""

    words: sparse.csr_array  # a row per entry, with a one for each of its words
    stem_numbers: dict[str, int]
    stem_of: Array
    vector_ids: Array
    vectors: Floats


def _ones(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _numbered_stems(words: list[str], numbers: dict[str, int]) -> Array:
    found = [numbers.setdefault(stem, len(numbers)) for stem in stems(words)]
    return np.array(found, np.int64)


@cache
def _builtin_words() -> _BuiltinWords:
    table = builtin_model().table
    n, (firsts, seconds, phrases) = len(table), table.reader.steps.T
    single = np.setdiff1d(np.arange(len(RESERVED), n), phrases, assume_unique=True)
    rows, columns = np.hstack([single, phrases, phrases]), np.hstack([single, firsts, seconds])
    words = _ones(rows, columns, (n, n))
    while np.isin(words.indices, phrases).any():
        words = words @ words

    numbers: dict[str, int] = {}
    stem_of = np.zeros(n, np.int64)
    stem_of[single] = _numbered_stems([table.entries[word] for word in single.tolist()], numbers)

    ids, vectors = read_word_vectors()
    vectors *= (10 + np.arange(vectors.shape[1], dtype=np.float32)) ** _FLATTENING
    ranks = 20 + np.arange(len(ids), dtype=np.float32)
    sizes = _VECTOR_SIZE * ranks / (ranks + _COMMON_WORDS) / np.linalg.norm(vectors, axis=1)
    return _BuiltinWords(words, numbers, stem_of, ids, vectors * sizes[:, np.newaxis])


def with_new_words(texts: Packed) -> WordTable:
    """The built-in table, with a row of no feeling for each word of the texts that it lacks."""
    table = builtin_model().table
    ids, _, spans = (reading := table.read(texts, spans=True)).words
    data = reading.sentences.packed.data.data
    found = Counter(bytes(data[start:end]) for start, end in spans[ids == UNKNOWN_WORD].tolist())
    words = [word.decode(errors="ignore") for word, _ in found.most_common(_MOST_NEW_WORDS)]
    tokens = tokens_of(words, informal_writing())
    grown, _ = table.with_entries([word for word, *rest in filter(None, tokens) if not rest])
    return grown.updated(np.arange(len(table), len(grown)), english=0, known=1)


def _uses(reading: Reading, n_entries: int) -> sparse.csr_array:
    """A row per text, and a column per entry and then per denied entry, with their weights."""
    (ids, ends, _), weights = reading.by_text(), reading.weights
    arrays = np.abs(weights), ids + n_entries * (weights < 0), np.append(0, ends)
    return sparse.csr_array(arrays, (len(ends), 2 * n_entries))


class WordFeatures:
    """Tf-idf of stems, of spellings and of denied stems, and the sum of the words' vectors.

    Attributes
    ----------
    lengths : ndarray, one per entry
        Its stems' squared idf. The root of their sum stands in for the norm of a text's tf-idf.
    counts : ndarray, one per entry
        How often the texts use it.
    """

    def __init__(self, table: WordTable, reading: Reading) -> None:
        builtin, n = _builtin_words(), len(table)
        numbers, n_old = dict(builtin.stem_numbers), len(builtin.stem_of)
        stem_of = np.append(builtin.stem_of, _numbered_stems(table.entries[n_old:], numbers))
        new_words = sparse.eye_array(n - n_old, dtype=np.float32, format="csr")
        words = sparse.block_diag([builtin.words, new_words], "csr")
        by_stem = words @ _ones(np.arange(n), stem_of, (n, len(numbers)))

        ids, ends, _ = reading.by_text()
        texts = sparse.csr_array(
            (np.ones(len(ids), np.float32), ids, np.append(0, ends)), (len(ends), n)
        )
        frequencies = np.bincount((texts @ by_stem).indices, minlength=len(numbers))
        idf = 1 - np.log1p(frequencies, dtype=np.float32) / np.float32(1 + np.log1p(len(ends)))
        lengths = by_stem @ idf**2
        lengths[UNKNOWN_WORD] = 1
        self.lengths = lengths.astype(np.float16).astype(np.float32)
        self.counts = np.bincount(ids, minlength=n) * (np.arange(n) >= len(RESERVED))

        terms = (by_stem @ sparse.diags_array(idf))[:, np.flatnonzero(frequencies)]
        repeated = np.flatnonzero(self.counts > 1)
        spellings = _ones(repeated, np.arange(len(repeated)), (n, len(repeated)))
        spellings.data *= _SPELLING_SIZE * np.sqrt(np.minimum(lengths[repeated], 1))
        denied = np.unique(terms[ids[reading.weights < 0]].indices)
        valence = table.norms[:, 0] / np.maximum(table.norm_weights, 1e-3, dtype=np.float32)
        kept = np.interp(abs(valence), [0, _FEELING_VALENCE], [_DENIED_PLAIN, _DENIED_FEELING])
        when_denied = sparse.diags_array(kept.astype(np.float32))
        self._terms = sparse.block_array(
            [
                [terms, spellings, None],
                [when_denied @ terms, None, _DENIED_SIZE * terms[:, denied]],
            ],
            format="csr",
        )
        vector_words = words[:, builtin.vector_ids]
        self._vector_words = sparse.vstack([vector_words, when_denied @ vector_words], "csr")

    def of(self, reading: Reading) -> tuple[Floats, sparse.csr_array]:
        """The dense features and the sparse ones, with a row per text."""
        uses = _uses(reading, len(self.lengths))
        counted = sparse.csr_array((np.ones_like(uses.data), uses.indices, uses.indptr), uses.shape)
        totals = BASE_LENGTH + counted @ np.tile(self.lengths, 2)
        uses.data *= (totals**-0.5).repeat(np.diff(uses.indptr))
        return uses @ self._vector_words @ _builtin_words().vectors, uses @ self._terms

    def fold(self, on_dense: Array, on_sparse: Array) -> Array:
        """The scores of each entry, plain and denied, that these weights amount to."""
        scores = self._terms @ on_sparse + self._vector_words @ (
            _builtin_words().vectors @ on_dense
        )
        return np.asarray(scores.reshape(2, len(self.lengths), -1))
