"""scikit-learn's vectorisers, with their three slow private steps on the kernels.

scikit-learn's own `fit_transform` and `transform` still run, with all their checks and warnings.
"""

from collections import UserDict
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.feature_extraction import text

from emofast._kernels.arrays import Array
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    HOOKS,
    INNER_TRANSFORMER,
    NGRAM_ANALYSIS,
    STOCK,
    hooking,
    in_sklearn_flavour,
    left_to_scikit_learn,
)
from emofast._kernels.validation import rows_of
from emofast.text.alphabet import word_characters
from emofast.text.ngrams import with_ngrams
from emofast.text.set_output import FrameOutput, framed
from emofast.text.strings import Packed, numbered, text_blocks
from emofast.text.tokens import DROPPED, Tokens, sort_terms, tokenise
from emofast.text.weighting import TfidfTransformer

_stock = STOCK[text.CountVectorizer]

_SHORTEST_BY_PATTERN = {
    r"(?u)\b\w\w+\b": 2,
    r"\b\w\w+\b": 2,
    r"(?u)\b\w+\b": 1,
    r"\b\w+\b": 1,
    r"\w+": 1,
}
_ANALYSIS = ("build_analyzer", "build_tokenizer", "build_preprocessor", "decode", *NGRAM_ANALYSIS)
_WORTHWHILE_CHARACTERS = 20_000
_CHARACTERS_PER_DOCUMENT = 20
_LONGEST_NGRAM = 8

# The vectoriser whose `fit_transform` is running, and will turn its pending vocabulary into a dict.
_fitting: ContextVar[object] = ContextVar("fitting", default=None)


class _PendingVocabulary(UserDict[str, int]):
    """Passes through our steps in place of a dict, which is built once, at the end.

    scikit-learn's own steps can use it too, as they do if another thread unpatches during a fit.
    """

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    @cached_property
    def data(self) -> dict[str, int]:  # type: ignore[override]
        return numbered(self.tokens.terms)


def _is_pending(vocabulary: object) -> bool:
    return isinstance(vocabulary, _PendingVocabulary) and "data" not in vars(vocabulary)


def _obstacle(vectorizer: Any, fixed_vocab: bool) -> str | None:
    if vectorizer.analyzer != "word" or vectorizer.tokenizer is not None:
        return "only the word analyzer with its own tokenizer has a kernel"
    if vectorizer.token_pattern not in _SHORTEST_BY_PATTERN:
        return f"there is no kernel for token_pattern={vectorizer.token_pattern!r}"
    if not 1 <= vectorizer.ngram_range[0] <= vectorizer.ngram_range[1] <= _LONGEST_NGRAM:
        return f"there is no kernel for ngram_range={vectorizer.ngram_range}"
    if not fixed_vocab and _fitting.get() is not vectorizer:
        return "fit_transform is overridden"
    steps = () if fixed_vocab else HOOKS[text.CountVectorizer]
    return overridden(vectorizer, _ANALYSIS, text.CountVectorizer) or overridden(
        vectorizer, steps, CountVectorizer
    )


def _as_list(documents: Any) -> Any:
    if isinstance(documents, list):
        return documents
    is_column = getattr(documents, "ndim", 0) == 1
    return documents.tolist() if hasattr(documents, "tolist") and is_column else list(documents)


def _is_small(documents: list[Any]) -> bool:
    size = _CHARACTERS_PER_DOCUMENT * len(documents)
    if size < _WORTHWHILE_CHARACTERS:
        size += sum(len(document) for document in documents if isinstance(document, str | bytes))
    return size < _WORTHWHILE_CHARACTERS


class _NeedsPython(Exception):
    """A block holds something other than strings, or a letter whose lower case depends on more."""


def _checked(block: Callable[[], Packed], lowercase: bool) -> Packed:
    try:
        packed = block()
    except TypeError as error:
        raise _NeedsPython from error
    data = packed.data[packed.offsets[0] : packed.offsets[-1]]
    if packed.missing is not None:
        raise _NeedsPython
    if lowercase and data.max(initial=0) > 127:
        for first, second in map(str.encode, "Σİ"):
            if ((data[:-1] == first) & (data[1:] == second)).any():
                raise _NeedsPython
    return packed


def _words(vectorizer: Any, documents: list[Any]) -> Tokens:
    shortest, lowercase = _SHORTEST_BY_PATTERN[vectorizer.token_pattern], bool(vectorizer.lowercase)
    if vectorizer.input == "content" and not (vectorizer.preprocessor or vectorizer.strip_accents):
        try:
            blocks = [partial(_checked, block, lowercase) for block in text_blocks(documents)]
            return tokenise(blocks, word_characters(lowercase, shortest))
        except _NeedsPython:
            pass
    preprocess = vectorizer.build_preprocessor()
    documents = [preprocess(vectorizer.decode(document)) for document in documents]
    for document in documents:
        if not isinstance(document, str):
            vectorizer.build_tokenizer()(document)  # for its error
    return tokenise(text_blocks(documents), word_characters(False, shortest))


def _spelt(terms: pa.Array) -> list[str]:
    spelt: list[str] = terms.to_numpy(zero_copy_only=False).tolist()
    return spelt


def _matrix(tokens: Tokens, dtype: Any) -> Any:
    indptr, indices, data = tokens.count(np.intc if dtype is None else dtype)
    indptr = indptr.astype(np.int32) if indptr[-1] <= np.iinfo(np.int32).max else indptr
    shape = len(indptr) - 1, len(tokens.terms)
    matrix = sparse.csr_matrix((data, indices, indptr), shape, dtype)  # which refuses float16
    matrix.has_canonical_format = True
    return in_sklearn_flavour(matrix)


def _in_columns(tokens: Tokens, vocabulary: dict[str, int]) -> Tokens:
    columns = np.array([vocabulary.get(term, DROPPED) for term in _spelt(tokens.terms)], np.int64)
    if ((columns < DROPPED) | (columns >= len(vocabulary))).any():
        raise ValueError(f"vocabulary_ has an index out of range [0, {len(vocabulary)}).")
    return tokens.renumbered(columns.astype(np.int32), pa.nulls(len(vocabulary)))


def _kept_terms(X: Any, most: float, least: float, limit: int | None) -> Array:
    if most >= X.shape[0] and least <= 1:
        kept = np.arange(X.shape[1])
    else:
        frequencies = rows_of(X).count_columns().sum(axis=0)
        kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))
    if limit is not None and len(kept) > limit:
        # The sort that scikit-learn makes, on the same values, so that ties fall the same way.
        totals = np.asarray(X.sum(axis=0)).ravel()[kept]
        kept = np.sort(kept[(-totals).argsort()[:limit]])
    return kept


def _framed_counts(vectorizer: Any, X: Any, documents: Any) -> Any:
    is_yet_to_be_weighed = isinstance(vectorizer, text.TfidfVectorizer)
    return X if is_yet_to_be_weighed else framed(vectorizer, X, documents)


@hooking(text.CountVectorizer)
class CountVectorizer(FrameOutput, text.CountVectorizer):
    """`sklearn.feature_extraction.text.CountVectorizer`, on emofast's kernels.

    It takes the same parameters and gives the same vocabulary and counts, and adds `set_output`.
    Character n-grams, a callable analyzer or tokenizer, and most other token patterns run in
    scikit-learn.

    Examples
    --------
    >>> from emofast import CountVectorizer
    >>> CountVectorizer().fit_transform(["so so glad", "so sad"]).toarray()
    array([[1, 0, 2],
           [0, 1, 1]])
    """

    vocabulary_: dict[str, int]

    def _count_vocab(self, raw_documents: Any, fixed_vocab: bool) -> Any:
        obstacle = _obstacle(self, fixed_vocab)
        if not obstacle and self.input == "content":
            raw_documents = _as_list(raw_documents)
            obstacle = "the input is too small to gain" if _is_small(raw_documents) else None
        if not accelerated(self, "transform" if fixed_vocab else "fit", obstacle):
            return _stock["_count_vocab"](self, raw_documents, fixed_vocab)
        self.build_analyzer()  # for its checks and warnings
        stop_words = [word for word in self.get_stop_words() or () if isinstance(word, str)]
        tokens = sort_terms(_words(self, raw_documents), without=stop_words)
        if self.ngram_range[1] > 1:
            tokens = with_ngrams(tokens, *self.ngram_range)
        if fixed_vocab:
            return self.vocabulary_, _matrix(_in_columns(tokens, self.vocabulary_), self.dtype)
        if not len(tokens.terms):
            raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
        return _PendingVocabulary(tokens), _matrix(tokens, self.dtype)

    def _sort_features(self, X: Any, vocabulary: Any) -> Any:
        return X if _is_pending(vocabulary) else _stock["_sort_features"](self, X, vocabulary)

    def _limit_features(
        self, X: Any, vocabulary: Any, high: Any = None, low: Any = None, limit: Any = None
    ) -> Any:
        if not _is_pending(vocabulary):
            return _stock["_limit_features"](self, X, vocabulary, high, low, limit)
        kept = _kept_terms(X, high, low, limit)
        if not len(kept):
            raise ValueError(
                "After pruning, no terms remain. Try a lower min_df or a higher max_df."
            )
        if len(kept) < X.shape[1]:
            vocabulary.tokens = vocabulary.tokens.keeping(kept)
            X = _matrix(vocabulary.tokens, self.dtype)
            if self.binary:
                X.data.fill(1)
        return X

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary, and return the documents' counts."""
        left_to_scikit_learn(self, "fit", text.CountVectorizer)
        token = _fitting.set(self)
        try:
            X = _stock["fit_transform"](self, raw_documents, y)
        finally:
            _fitting.reset(token)
            if isinstance(pending := vars(self).get("vocabulary_"), _PendingVocabulary):
                del self.vocabulary_  # first, so that an interruption leaves it unfitted
                self.vocabulary_ = pending.data
        return _framed_counts(self, X, raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """The documents' counts."""
        left_to_scikit_learn(self, "transform", text.CountVectorizer)
        return _framed_counts(self, super().transform(raw_documents), raw_documents)


class TfidfVectorizer(text.TfidfVectorizer, CountVectorizer):
    """`sklearn.feature_extraction.text.TfidfVectorizer`, on emofast's kernels.

    It takes the same parameters and has the same attributes; see `CountVectorizer`.
    """

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary and its weights, and return the documents' tf-idf."""
        return framed(self, super().fit_transform(raw_documents, y), raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """The documents' tf-idf."""
        return framed(self, super().transform(raw_documents), raw_documents)

    def __setattr__(self, name: str, value: Any) -> None:
        # scikit-learn makes its own transformer by name; this is the one place to hand it ours.
        if name == INNER_TRANSFORMER and type(value) is text.TfidfTransformer:
            value.__class__ = TfidfTransformer
        super().__setattr__(name, value)
