"""The bootstrap and the permutation test, at a cost that does not grow with the items.

Items with the same labels are interchangeable. So drawing items with replacement is one
multinomial draw over the kinds of item, and swapping two methods' answers at random is one
binomial draw per kind. Classes are numbered below k, and k stands for every other answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from emofast.errors import InputError
from emofast.evaluation.results import Interval, Intervals

_NUMBERS_AT_ONCE = 1 << 22  # 32 MB of draws


class ClassCounts(NamedTuple):
    """Per sample and class: the right answers, all answers, and the items."""

    hits: np.ndarray
    answers: np.ndarray
    support: np.ndarray

    @classmethod
    def of(cls, gold: np.ndarray, answer: np.ndarray, weights: np.ndarray, k: int) -> "ClassCounts":
        """From ``weights[s, i]`` items in sample s that are ``gold[i]`` and got ``answer[i]``."""

        def total(classes: np.ndarray) -> np.ndarray:
            rows = np.arange(len(classes) + 1)
            members = csr_array((np.ones(len(classes)), classes, rows), (len(classes), k + 1))
            return np.asarray(weights @ members)[:, :k]

        return cls(total(np.where(gold == answer, gold, k)), total(answer), total(gold))

    @property
    def precision_per_class(self) -> np.ndarray:
        return np.asarray(self.hits / np.maximum(self.answers, 1))

    @property
    def recall_per_class(self) -> np.ndarray:
        return np.asarray(self.hits / np.maximum(self.support, 1))

    @property
    def f1_per_class(self) -> np.ndarray:
        return np.asarray(2 * self.hits / np.maximum(self.answers + self.support, 1))

    @property
    def f1(self) -> np.ndarray:
        return self.macro(self.f1_per_class)

    @property
    def kappa(self) -> np.ndarray:
        n = self.support.sum(axis=1)
        chance = (self.answers * self.support).sum(axis=1) / n
        defined = np.count_nonzero(self.support, axis=1) > 1
        return np.asarray((self.hits.sum(axis=1) - chance) / np.where(defined, n - chance, np.nan))

    def macro(self, per_class: np.ndarray) -> np.ndarray:
        """The mean over the classes that each sample has items of."""
        return np.asarray(per_class.mean(axis=1, where=self.support > 0))


def _count_kinds(k: int, *columns: np.ndarray) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """The distinct rows of some columns of class numbers, and how often each occurs."""
    shape = (k + 1,) * len(columns)
    keys, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    return np.unravel_index(keys, shape), counts


def bootstrap_intervals(
    gold: np.ndarray, answer: np.ndarray, k: int, draws: int, random: np.random.Generator
) -> Intervals:
    """Percentile intervals of the macro scores and of kappa."""
    (gold, answer), counts = _count_kinds(k, gold, answer)
    figures = [np.empty((4, 0))]
    for weights in _resamples(counts, draws, random):
        totals = ClassCounts.of(gold, answer, weights, k)
        precision, recall = map(totals.macro, (totals.precision_per_class, totals.recall_per_class))
        figures.append(np.array([precision, recall, totals.f1, totals.kappa]))
    return Intervals(*map(_middle_95, np.hstack(figures)))


def f1_difference(
    columns: tuple[np.ndarray, ...], k: int, draws: int, random: np.random.Generator
) -> tuple[float, Interval, float]:
    """For (gold, first, second): the difference in macro F1, its interval, and its p."""
    (gold, first, second), counts = _count_kinds(k, *columns)
    golds, answers = np.tile(gold, 2), np.concatenate([first, second])

    def difference(kept: np.ndarray, swapped: np.ndarray) -> np.ndarray:
        one = ClassCounts.of(golds, answers, np.hstack([kept, swapped]), k)
        other = ClassCounts.of(golds, answers, np.hstack([swapped, kept]), k)
        return np.asarray(one.f1 - other.f1)

    observed = difference(counts[None], 0 * counts[None]).item()
    if not draws:
        return observed, (np.nan, np.nan), np.nan
    resampled = [difference(sample, 0 * sample) for sample in _resamples(counts, draws, random)]
    as_large = 0
    for size in _batch_sizes(draws, len(counts)):
        swapped = random.binomial(counts, 0.5, (size, len(counts)))
        as_large += int(np.sum(abs(difference(counts - swapped, swapped)) >= abs(observed) - 1e-12))
    return observed, _middle_95(np.concatenate(resampled)), (as_large + 1) / (draws + 1)


def _batch_sizes(draws: int, n_kinds: int) -> Iterator[int]:
    if draws < 0:
        raise InputError(f"bootstrap is {draws}. Give a number of draws, such as 2000.")
    step = max(_NUMBERS_AT_ONCE // n_kinds, 1)
    return (min(step, draws - done) for done in range(0, draws, step))


def _resamples(counts: np.ndarray, draws: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    n = counts.sum()
    return (random.multinomial(n, counts / n, size) for size in _batch_sizes(draws, len(counts)))


def _middle_95(values: np.ndarray) -> Interval:
    defined = values[~np.isnan(values)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)
