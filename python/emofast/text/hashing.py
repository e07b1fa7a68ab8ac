"""scikit-learn's hashing vectoriser on the kernels."""

from collections.abc import Iterable, Iterator
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.feature_extraction import text

from emofast._kernels.arrays import Csr, Ngrams
from emofast._kernels.pool import parallel_map
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import HASHER, STOCK, version_obstacle
from emofast._kernels.sparse_rows import SparseRows
from emofast.text import analysis
from emofast.text.counts import stack, sum_signs
from emofast.text.matrices import as_sklearn_matrix
from emofast.text.ngrams import hash_ngrams, spaced_word_ngrams, whole_strings
from emofast.text.parameters import describing_parameters
from emofast.text.preprocessing import as_list, read_files
from emofast.text.spelling import surrounded
from emofast.text.strings import from_arrow
from emofast.text.tokens import is_among
from emofast.text.weight_formulas import Local, weigh
from emofast.text.words import Words, concatenated

_stock = STOCK[text.HashingVectorizer]

_BATCH_CHARACTERS = 1 << 25  # of a stream at once: enough for the threads, and little memory


def _obstacle(vectorizer: Any, documents: Any) -> str | None:
    """scikit-learn's `transform` checks no parameter, so those that it would refuse go to it."""
    if obstacle := version_obstacle(text.HashingVectorizer):
        return obstacle
    if isinstance(documents, str):
        return "the input is one string"
    n_features, dtype = vectorizer.n_features, np.dtype(vectorizer.dtype)
    if not (isinstance(n_features, Integral) and 0 < int(n_features) < 2**31):
        return f"there is no kernel for n_features={n_features!r}"
    if vectorizer.norm not in ("l1", "l2", None):
        return f"there is no kernel for norm={vectorizer.norm!r}"
    if dtype.char not in "fd" and dtype.kind not in ("i" if vectorizer.alternate_sign else "iu"):
        return f"there is no kernel for dtype={dtype}"
    return analysis.analysis_obstacle(vectorizer, text.HashingVectorizer) or overridden(
        vectorizer, HASHER, text.HashingVectorizer
    )


def _batches(documents: Iterable[Any]) -> Iterator[list[Any]]:
    """At least one. A stream is never held whole, since that is what hashing is chosen for."""
    if isinstance(documents, list | tuple) or hasattr(documents, "tolist"):
        yield as_list(documents)
        return
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document) if isinstance(document, str | bytes) else 0
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _hash_batch(vectorizer: Any, documents: list[Any]) -> list[Csr]:
    """The documents' rows, in blocks. Where it can, it hashes each distinct word only once."""
    n_columns, lengths = int(vectorizer.n_features), analysis.ngram_lengths(vectorizer)

    def keys(ngrams: Ngrams) -> Words:
        return hash_ngrams(ngrams, n_columns, bool(vectorizer.alternate_sign))

    if vectorizer.analyzer == "char":
        blocks = analysis.ngrams_across_words(vectorizer, documents)
        return parallel_map(lambda block: sum_signs(keys(block()), n_columns), blocks)
    words = analysis.find_words(vectorizer, documents)
    if vectorizer.analyzer == "char_wb":
        blocks = analysis.ngrams_within_words(words, lengths)
        of_words = concatenated(parallel_map(lambda block: keys(block()), blocks))
        return words.map(lambda block: sum_signs(of_words.gather(block), n_columns))
    if stop_words := analysis.stop_words(vectorizer):
        words = words.keeping(np.flatnonzero(~is_among(words.terms, stop_words)))
    if lengths == (1, 1):
        key_of = words.lookups(keys(whole_strings(from_arrow(words.terms))).ids)

        def sum_words(b: int) -> Csr:
            ids, ends, _ = words.blocks[b]
            return sum_signs(Words(key_of[b].take(ids), ends), n_columns)

        return parallel_map(sum_words, range(len(key_of)))
    spaced = surrounded(words.terms, "", " ")

    def sum_ngrams(block: Words) -> Csr:
        ngrams = spaced_word_ngrams(from_arrow(spaced.take(block.ids)), block.ends, lengths)
        return sum_signs(keys(ngrams), n_columns)

    return words.map(sum_ngrams)


def _scaled(vectorizer: Any, blocks: list[Csr]) -> Any:
    indptr, indices, data = stack(blocks, vectorizer.dtype)
    if vectorizer.binary:
        data.fill(1)
    if vectorizer.norm:
        data = data if data.dtype.kind == "f" else data.astype(np.float64)
        rows = SparseRows.of(indptr, indices, data, vectorizer.n_features)
        weigh(rows, Local.COUNT, None, vectorizer.norm, out=data)
    return as_sklearn_matrix(Csr(indptr, indices, data), vectorizer.n_features)


@describing_parameters
class HashingVectorizer(text.HashingVectorizer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Count each document's terms in columns chosen by their hashes, with no vocabulary.

    This is `sklearn.feature_extraction.text.HashingVectorizer` on emofast's kernels, and gives the
    same matrix. It learns nothing, so it needs no `fit`, and a stream of documents is read a part
    at a time. A column cannot be traced back to its terms.

    Parameters
    ----------
    {analysis}
    n_features : int, default=2**20
        The number of columns. With fewer, more terms share one.
    binary : bool, default=False
        Whether every column that a document uses gets 1, before `norm`.
    {norm}
    alternate_sign : bool, default=True
        Whether half of the terms, chosen by their hashes, count as -1. Terms that share a column
        then cancel on average. Turn it off for a model that takes no negative values, such as NMF.
    dtype : type, default=numpy.float64
        The type of the counts. With a `norm`, integers become float64.

    Examples
    --------
    >>> from emofast import HashingVectorizer
    >>> HashingVectorizer(n_features=4, norm=None).transform(["so so glad", "so sad"]).toarray()
    array([[-1.,  2.,  0.,  0.],
           [ 1.,  1.,  0.,  0.]])
    """

    def transform(self, X: Iterable[Any]) -> Any:
        """Hash the documents' terms.

        Parameters
        ----------
        X : iterable of documents
            Strings, bytes, files or paths, as `input` says.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
        """
        if not (obstacle := analysis.size_obstacle(self, X) or _obstacle(self, X)):
            batches = _batches(read_files(self, X))
            X = first = next(batches)  # all that there is, if it is small
            obstacle = analysis.size_obstacle(self, X) if X else "there are no documents"
        if not accelerated(self, "transform", obstacle):
            return _stock["transform"](self, X)
        self.build_analyzer()  # for its checks and warnings
        hashed = [_hash_batch(self, batch) for batch in chain([first], batches) if batch]
        return _scaled(self, list(chain.from_iterable(hashed)))
