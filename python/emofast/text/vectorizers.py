"""scikit-learn's vectorisers, with their three slow private steps on the kernels.

scikit-learn's own `fit_transform` and `transform` still run, with all their checks and warnings.
"""

from collections import UserDict
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction import text

from emofast._kernels.arrays import Array
from emofast._kernels.routing import accelerated, overridden
from emofast._kernels.sklearn_private import (
    HOOKS,
    INNER_TRANSFORMER,
    STOCK,
    hooking,
    left_to_scikit_learn,
)
from emofast._kernels.validation import rows_of
from emofast.text.analysis import analysis_obstacle, find_terms, size_obstacle
from emofast.text.matrices import as_sklearn_matrix
from emofast.text.parameters import describing_parameters
from emofast.text.preprocessing import as_list, read_files
from emofast.text.set_output import FrameOutput, framed
from emofast.text.spelling import Numbering, unpack
from emofast.text.tokens import DROPPED, Tokens
from emofast.text.weighting import TfidfTransformer

_stock = STOCK[text.CountVectorizer]

# The vectoriser whose `fit_transform` is running, and will turn its pending vocabulary into a dict.
_fitting: ContextVar[object] = ContextVar("fitting", default=None)


class _PendingVocabulary(UserDict[str, int]):
    """Passes through our steps in place of a dict, which is built once, at the end.

    scikit-learn's own steps can use it too, as they do if another thread unpatches during a fit.
    """

    def __init__(self, tokens: Tokens) -> None:
        self.stand_for(tokens)

    def stand_for(self, tokens: Tokens) -> None:
        self.tokens, self.numbering = tokens, Numbering(tokens.terms)

    @cached_property
    def data(self) -> dict[str, int]:  # type: ignore[override]
        return self.numbering.finish()


def _is_pending(vocabulary: object) -> bool:
    return isinstance(vocabulary, _PendingVocabulary) and "data" not in vars(vocabulary)


def _obstacle(vectorizer: Any, fixed_vocab: bool) -> str | None:
    if obstacle := analysis_obstacle(vectorizer, text.CountVectorizer):
        return obstacle
    if fixed_vocab:
        return None
    if _fitting.get() is not vectorizer:
        return "fit_transform is overridden"
    return overridden(vectorizer, HOOKS[text.CountVectorizer], CountVectorizer)


def _matrix(tokens: Tokens, dtype: Any, between: Callable[[], None] | None = None) -> Any:
    counts = tokens.count(np.intc if dtype is None else dtype, between)
    return as_sklearn_matrix(counts, len(tokens.terms), dtype)


def _keeps_every_term(vectorizer: Any) -> bool:
    limits = vectorizer.min_df, vectorizer.max_df, vectorizer.max_features
    return limits == (1, 1, None) and isinstance(vectorizer.max_df, float)


def _in_columns(tokens: Tokens, vocabulary: dict[str, int]) -> Tokens:
    columns = np.array([vocabulary.get(term, DROPPED) for term in unpack(tokens.terms)], np.int64)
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


@describing_parameters
@hooking(text.CountVectorizer)
class CountVectorizer(FrameOutput, text.CountVectorizer):
    """Count how often each term occurs in each document.

    This is `sklearn.feature_extraction.text.CountVectorizer` on emofast's kernels. It gives the
    same vocabulary and counts, and adds `set_output`. Very small inputs run in scikit-learn.

    Parameters
    ----------
    {analysis}
    {vocabulary}
    dtype : type, default=numpy.int64
        The type of the counts.

    Attributes
    ----------
    {learnt_vocabulary}

    Examples
    --------
    >>> from emofast import CountVectorizer
    >>> CountVectorizer().fit_transform(["so so glad", "so sad"]).toarray()
    array([[1, 0, 2],
           [0, 1, 1]])
    """

    vocabulary_: dict[str, int]

    def _count_vocab(self, raw_documents: Any, fixed_vocab: bool) -> Any:
        obstacle = size_obstacle(self, raw_documents) or _obstacle(self, fixed_vocab)
        if not obstacle:
            raw_documents = as_list(read_files(self, raw_documents))
            obstacle = size_obstacle(self, raw_documents)
        if not accelerated(self, "transform" if fixed_vocab else "fit", obstacle):
            return _stock["_count_vocab"](self, raw_documents, fixed_vocab)
        self.build_analyzer()  # for its checks and warnings
        tokens = find_terms(self, raw_documents)
        if fixed_vocab:
            return self.vocabulary_, _matrix(_in_columns(tokens, self.vocabulary_), self.dtype)
        if not len(tokens.terms):
            raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
        vocabulary = _PendingVocabulary(tokens)
        between = vocabulary.numbering.step if _keeps_every_term(self) else None
        return vocabulary, _matrix(tokens, self.dtype, between)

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
            vocabulary.stand_for(vocabulary.tokens.keeping(kept))
            X = _matrix(vocabulary.tokens, self.dtype, vocabulary.numbering.step)
            if self.binary:
                X.data.fill(1)
        return X

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary, and count the documents' terms.

        Parameters
        ----------
        raw_documents : iterable of documents
            Strings, bytes, files or paths, as `input` says.
        y : None
            Ignored; it is there for pipelines.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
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
        """Count the documents' terms, ignoring those outside the vocabulary.

        Parameters
        ----------
        raw_documents : iterable of documents
            Strings, bytes, files or paths, as `input` says.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        left_to_scikit_learn(self, "transform", text.CountVectorizer)
        return _framed_counts(self, super().transform(raw_documents), raw_documents)


@describing_parameters
class TfidfVectorizer(text.TfidfVectorizer, CountVectorizer):
    """Count each document's terms, and weigh them by how few documents have them.

    This is `sklearn.feature_extraction.text.TfidfVectorizer` on emofast's kernels: a
    `CountVectorizer` and then a `TfidfTransformer`. It gives the same vocabulary and weights, and
    adds `set_output`.

    Parameters
    ----------
    {analysis}
    {vocabulary}
    dtype : {numpy.float64, numpy.float32}, default=numpy.float64
        The type of the weights.
    {norm}
    {tfidf}

    Attributes
    ----------
    {learnt_vocabulary}
    {learnt_idf}

    Examples
    --------
    >>> from emofast import TfidfVectorizer
    >>> vectorizer = TfidfVectorizer()
    >>> vectorizer.fit_transform(["so so glad", "so sad"]).toarray().round(2)
    array([[0.57, 0.  , 0.82],
           [0.  , 0.81, 0.58]])
    >>> vectorizer.get_feature_names_out().tolist()
    ['glad', 'sad', 'so']
    """

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary and its weights, and weigh the documents' terms.

        Parameters
        ----------
        raw_documents : iterable of documents
            Strings, bytes, files or paths, as `input` says.
        y : None
            Ignored; it is there for pipelines.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        return framed(self, super().fit_transform(raw_documents, y), raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """Weigh the documents' terms, ignoring those outside the vocabulary.

        Parameters
        ----------
        raw_documents : iterable of documents
            Strings, bytes, files or paths, as `input` says.

        Returns
        -------
        sparse matrix of shape (n_documents, n_features)
            Or the data frame that `set_output` asks for.
        """
        return framed(self, super().transform(raw_documents), raw_documents)

    def __setattr__(self, name: str, value: Any) -> None:
        # scikit-learn makes its own transformer by name; this is the one place to hand it ours.
        if name == INNER_TRANSFORMER and type(value) is text.TfidfTransformer:
            value.__class__ = TfidfTransformer
        super().__setattr__(name, value)
