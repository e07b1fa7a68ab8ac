"""Topics by NMF: what texts are about."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from emofast._kernels.arrays import Array
from emofast.decomposition.nmf import NMF
from emofast.errors import InputError
from emofast.findings.subjects import Subjects, find_subjects
from emofast.text.strings import text_blocks, without_hidden_bytes

NO_TOPIC = -1

# Of more distinct texts, a sample gives the same topics, and the rest are assigned to them.
_MOST_FITTED = 50_000
_MOST_WORDS = 8  # as many as it takes to recognise a topic
# A word with less of the first word's weight is there by chance.
_LEAST_WORD_WEIGHT = 0.01
_TYPICAL_TEXTS = 3  # for each topic, to quote
# A text belongs to no topic unless it is about this close to one, as a cosine.
_LEAST_FIT = 0.08
# Topics this alike share their main words.
_TWIN_COSINE = 0.25
# A term in this share of the texts may be a word of every topic, as "flight" is for an airline.
_FREQUENT = 0.15
# It is one if nearly all topics, by their texts, use it at a third of its mean rate or more.
_NEARLY_ALL = 0.85
_LEAST_RELATIVE_RATE = 1 / 3
# Unless it comes in bursts, as "dress" does in a shop's reviews, and most texts go without it.
_BURSTY = 1.1
_MOST_TEXTS = 0.5  # the share that counts as most of them


@dataclass(frozen=True, eq=False)
class Topics:
    """The topics of some texts, numbered from the largest.

    Attributes
    ----------
    labels : array of int
        Each text's topic, or -1 for none.
    words : list of list of str
        Each topic's words and phrases, the weightiest first.
    typical : list of list of int
        For each topic, the positions of the texts that fit it best.

    Examples
    --------
    >>> found = topics(["My bag", "No bag", "Lost bag", "A refund", "No refund"], n_topics=2)
    >>> found.words, found.shares.tolist()
    ([['bag'], ['refund']], [0.6, 0.4])
    """

    labels: Array
    words: list[list[str]]
    typical: list[list[int]]

    @property
    def shares(self) -> Array:
        """Each topic's share of all texts."""
        counts = np.bincount(self.labels[self.labels != NO_TOPIC], minlength=len(self.words))
        return counts / max(len(self.labels), 1)


def topics(texts: Iterable[Any], n_topics: int = 10) -> Topics:
    """Find what texts are about.

    Topics are subjects. Feeling words, handles, links and the words of every topic are left out.
    Copies of a text count once in the fit, and the same texts always give the same topics.

    Parameters
    ----------
    texts : iterable of str or missing values
        As in `emofast.score`.
    n_topics : int, default=10
        The most to find. A topic that gets no text is dropped.

    Returns
    -------
    Topics
        With ``labels``, ``words``, ``shares`` and ``typical``.

    Examples
    --------
    >>> found = topics(["My bag is gone", "Where is my bag?", "Still no bags", "I hate it",
    ...                 "No refund yet", "I want a refund"], n_topics=2)
    >>> found.words, found.labels.tolist()
    ([['bag'], ['refund']], [0, 0, 0, -1, 1, 1])
    """
    if not isinstance(n_topics, Integral) or n_topics < 1:
        raise InputError(f"n_topics is {n_topics!r}. Give a whole number from 1.")
    distinct, distinct_of_text = _distinct(texts)
    subjects = find_subjects(distinct.sample(min(len(distinct), _MOST_FITTED), seed=0).sort())
    fit = _Fit(subjects, subjects.weights * ~_in_every_topic(subjects, n_topics), n_topics)
    blocks = (distinct.slice(at, _MOST_FITTED) for at in range(0, len(distinct), _MOST_FITTED))
    counts = map(subjects.count, blocks) if len(distinct) > _MOST_FITTED else [subjects.counts]
    labels, fits = map(np.concatenate, zip(*map(fit.assign, counts), strict=True))
    components = fit.components

    sizes = np.bincount(labels[distinct_of_text] + 1, minlength=len(components) + 1)[1:]
    order = [topic for topic in np.argsort(-sizes, kind="stable") if sizes[topic]]
    numbers = np.full(len(components) + 1, NO_TOPIC)
    numbers[order] = range(len(order))
    first_places = np.unique(distinct_of_text, return_index=True)[1]
    # Texts that fit equally well differ only in words that were left out.
    best_first = np.unique(np.column_stack([-fits.round(5), labels]), axis=0, return_index=True)[1]
    return Topics(
        numbers[labels][distinct_of_text],
        [_top_words(subjects, components[topic]) for topic in order],
        [
            first_places[best_first[labels[best_first] == topic][:_TYPICAL_TEXTS]].tolist()
            for topic in order
        ],
    )


def _distinct(texts: Iterable[Any]) -> tuple[pl.Series, Array]:
    """The distinct texts, sorted, and each text's place among them. A missing one is empty."""
    blocks = [without_hidden_bytes(block()).to_arrow() for block in text_blocks(texts)]
    coded = pa.chunked_array(blocks, pa.large_string()).combine_chunks().dictionary_encode()
    raw = coded.dictionary.cast(pa.large_binary())
    try:
        distinct = pl.Series(raw.cast(pa.large_string()))
    except pa.ArrowInvalid:  # a lone surrogate, which polars refuses
        distinct = pl.Series([text.decode(errors="replace") for text in raw.to_pylist()])
    order = distinct.arg_sort().to_numpy()
    return distinct.gather(order), order.argsort()[coded.indices.to_numpy()]


class _Fit:
    """NMF of weighted counts. Where it cuts a subject in parts for want of others, they are joined.

    Attributes
    ----------
    components : array, topics by terms
    """

    def __init__(self, subjects: Subjects, weights: Array, n_topics: int) -> None:
        self._weights = sparse.diags(weights.astype(np.float32), shape=(len(weights),) * 2)
        self.components = np.zeros((0, len(weights)))
        filled = np.count_nonzero(subjects.counts @ weights)
        if not (rank := min(n_topics, np.count_nonzero(weights), filled)):
            return
        self._nmf = NMF(rank, init="nndsvda", random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            loads = self._nmf.fit_transform(self._documents(subjects.counts))
        parts = self._nmf.components_
        are_twins = normalize(parts) @ normalize(parts).T > _TWIN_COSINE
        n_families, families = connected_components(are_twins)
        members = families[:, None] == np.arange(n_families)
        # From loads on the parts to lengths along the topics.
        self._joining = members * np.linalg.norm(parts, axis=1, keepdims=True)
        self.components = members.T @ (parts * loads.sum(axis=0)[:, None])

    def assign(self, counts: Any) -> tuple[Array, Array]:
        """Each text's topic, and how typical of it the text is."""
        if not len(self.components):
            return np.full(counts.shape[0], NO_TOPIC), np.zeros(counts.shape[0])
        documents = self._documents(counts)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            loads = self._nmf.transform(documents) @ self._joining
        fits = loads.max(axis=1)
        labels = np.where(fits < _LEAST_FIT, NO_TOPIC, loads.argmax(axis=1))
        # A text of one word fits its topic perfectly, and shows nothing about it.
        return labels, fits * np.log1p(np.diff(documents.indptr))

    def _documents(self, counts: Any) -> Any:
        damped = counts.copy()
        damped.data = 1 + np.log(damped.data)
        return normalize(damped @ self._weights)


def _in_every_topic(subjects: Subjects, n_topics: int) -> Array:
    """Which terms are frequent, and spread over the topics that the other terms make."""
    rates = subjects.text_counts / max(subjects.counts.shape[0], 1)
    suspects: Array = (rates > _FREQUENT) & (
        (subjects.burstiness < _BURSTY) | (rates > _MOST_TEXTS)
    )
    if not suspects.any():
        return suspects
    fit = _Fit(subjects, subjects.weights * ~suspects, max(n_topics, 2))
    labels = fit.assign(subjects.counts)[0] + 1
    sizes = np.bincount(labels)
    if np.count_nonzero(sizes) < 2:
        return np.zeros_like(suspects)
    holders = subjects.counts[:, suspects].T.tocsr()
    for term, holder in zip(np.flatnonzero(suspects), holders, strict=True):
        uses = np.bincount(labels[holder.indices], minlength=len(sizes))
        using = uses >= _LEAST_RELATIVE_RATE * rates[term] * sizes
        suspects[term] = sizes[using].sum() >= _NEARLY_ALL * len(labels)
    return suspects


def _top_words(subjects: Subjects, weights: Array) -> list[str]:
    """The weightiest terms. A phrase takes the place of words that mostly stand in it."""
    text_counts, chosen = subjects.text_counts, list[int]()
    for term in np.argsort(-weights, kind="stable")[: 3 * _MOST_WORDS]:
        if weights[term] < _LEAST_WORD_WEIGHT * weights.max():
            break
        stems = subjects.stems[term]
        if any(stems <= subjects.stems[other] for other in chosen):
            continue
        parts = [
            other
            for other in chosen
            if subjects.stems[other] < stems
            and text_counts[term] > _MOST_TEXTS * text_counts[other]
        ]
        place = chosen.index(parts[0]) if parts else len(chosen)
        chosen = [other for other in chosen if other not in parts]
        chosen.insert(place, int(term))
    return [subjects.names[term] for term in chosen[:_MOST_WORDS]]
