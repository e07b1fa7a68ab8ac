"""Percent agreement, Fleiss' kappa, Gwet's AC1 and Krippendorff's alpha, in linear time and memory.

Each comes as a function of how often each item counts, which is all that a bootstrap changes.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from emofast.agreement.ratings import Ratings, count_pairs, entry_rows
from emofast.agreement.set_statistics import ratio

Statistic = Callable[[np.ndarray], float | np.ndarray]

LEVELS = ("nominal", "ordinal", "interval", "ratio")
_LOG_STEP = 0.3  # The trapezoid rule then errs by under 1e-11.


def once_each(statistic: Statistic, ratings: Ratings) -> float:
    """The value on the items as they are."""
    return float(statistic(np.ones(len(ratings.items))))


def squares(counts: csr_array) -> np.ndarray:
    """The sum of squares of each row."""
    return np.bincount(entry_rows(counts), counts.data**2, counts.shape[0])


def agreeing_pairs(votes: np.ndarray, sum_of_squares: np.ndarray) -> np.ndarray:
    """The share of pairs of votes that agree; 0 where there is no pair."""
    return np.asarray((sum_of_squares - votes) / np.maximum(votes * (votes - 1), 1))


def beyond_chance(observed: np.ndarray, pooled: csr_array) -> np.ndarray:
    """Kappa, from the mean agreement and a row of pooled votes for each."""
    chance = ratio(squares(pooled), pooled.sum(axis=1) ** 2)
    return ratio(observed - chance, 1 - chance)


def percent_agreement(ratings: Ratings) -> Statistic:
    """The mean share of an item's pairs of votes that agree."""
    agreement = agreeing_pairs(ratings.counts.sum(axis=1), squares(ratings.counts))
    usable = _has_pairs(ratings)
    return lambda weights: float(ratio(np.sum(weights * usable * agreement), weights @ usable))


def kappa(ratings: Ratings) -> Statistic:
    """Fleiss' kappa of the labels, with each item's own number of votes."""
    observed, usable = percent_agreement(ratings), _has_pairs(ratings)

    def statistic(weights: np.ndarray) -> float:
        pooled = csr_array([(weights * usable) @ ratings.counts])
        return float(beyond_chance(np.asarray(observed(weights)), pooled)[0])

    return statistic


def gwet_ac1(ratings: Ratings) -> Statistic:
    """Gwet's (2008) AC1. Items with one vote count towards chance agreement, as he defines it."""
    observed, votes = percent_agreement(ratings), ratings.counts.sum(axis=1)

    def statistic(weights: np.ndarray) -> float:
        shares = ratio((weights / np.maximum(votes, 1)) @ ratings.counts, weights @ (votes > 0))
        chance = ratio(np.sum(shares * (1 - shares)), len(shares) - 1)
        return float(ratio(observed(weights) - chance, 1 - chance))

    return statistic


def _has_pairs(ratings: Ratings) -> np.ndarray:
    # One rater's several labels make pairs too, but alone they say nothing of agreement.
    return np.asarray((ratings.counts.sum(axis=1) > 1) & (ratings.n_voters > 1).any())


def label_alpha(ratings: Ratings) -> Statistic:
    """Krippendorff's alpha of the labels, as categories."""
    counts = ratings.counts * (ratings.n_voters > 1).any()
    return _alpha(counts, np.zeros(len(ratings.labels)), "nominal")


def value_alpha(item: np.ndarray, values: np.ndarray, n_items: int, level: str) -> Statistic:
    """Krippendorff's alpha of numbers, NaN for a gap."""
    known = ~np.isnan(values)
    distinct, number = np.unique(values[known], return_inverse=True)
    return _alpha(count_pairs(item[known], number, (n_items, len(distinct))), distinct, level)


def _alpha(counts: csr_array, values: np.ndarray, level: str) -> Statistic:
    sizes = counts.sum(axis=1)
    pairable = sizes > 1
    if level == "ordinal":  # The ordinal distance is the interval distance between mid-ranks.
        totals = pairable @ counts
        values = np.cumsum(totals) - totals / 2
    within = np.nan_to_num(ratio(_disagreement(counts, values, level), sizes - 1))

    def statistic(weights: np.ndarray) -> float:
        pooled = csr_array([(weights * pairable) @ counts])
        if pooled.nnz < 2:
            return np.nan
        expected = _disagreement(pooled, values, level)[0] / (pooled.sum() - 1)
        return float(1 - ratio(np.sum(weights * within), expected))

    return statistic


def _disagreement(counts: csr_array, values: np.ndarray, level: str) -> np.ndarray:
    """Per row, the squared distance summed over all ordered pairs of its values."""
    if level == "nominal":
        return np.asarray(counts.sum(axis=1) ** 2 - squares(counts))
    row, value, size = entry_rows(counts), values[counts.indices], counts.shape[0]

    def squared_differences(weight: np.ndarray) -> np.ndarray:
        total = np.bincount(row, weight, size)
        centre = np.nan_to_num(ratio(np.bincount(row, weight * value, size), total))
        return np.asarray(2 * total * np.bincount(row, weight * (value - centre[row]) ** 2, size))

    if level != "ratio" or not value.any():
        return squared_differences(counts.data)
    # 1 / (a + b)^2 is the integral of t^2 exp(-ta) exp(-tb) over log t. At each t the sum over
    # pairs is then a weighted variance, so no table of pairs is needed.
    ends = np.log([1e-6 / value.max(), 40 / value[value > 0].min()])
    total = np.zeros(size)
    for t in np.exp(np.arange(ends[0], ends[1] + _LOG_STEP, _LOG_STEP)):
        total += _LOG_STEP * t * t * squared_differences(counts.data * np.exp(-t * value))
    return total
