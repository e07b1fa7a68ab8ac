"""The six intraclass correlations of Shrout and Fleiss (1979)."""

from collections.abc import Callable

import numpy as np

from emofast.agreement.ratings import Ratings
from emofast.agreement.set_statistics import ROUNDING, ratio

FORMS = ("1,1", "2,1", "3,1", "1,k", "2,k", "3,k")


def intraclass(ratings: Ratings, dimension: str) -> Callable[[np.ndarray], np.ndarray]:
    """A dimension's correlations, in the order of `FORMS`, given how often each item counts."""
    values, size = ratings.dimensions[dimension], len(ratings.items)
    known = ~np.isnan(values)
    item, values = ratings.item[known], values[known] - values[known][0]
    sizes = np.bincount(item, minlength=size)
    means = np.bincount(item, values, size) / np.maximum(sizes, 1)
    deviations = values - means[item]
    squares = np.bincount(item, deviations**2, size)
    by_rater = None
    if is_crossed(ratings, dimension):
        rater = np.cumsum(np.bincount(ratings.rater[known]) > 0)[ratings.rater[known]] - 1
        by_rater = np.zeros((size, rater.max() + 1))
        by_rater[item, rater] = deviations

    def statistic(weights: np.ndarray) -> np.ndarray:
        weights = weights * (sizes > 0)
        n, total = weights.sum(), weights @ sizes
        # The raters per item; where they differ, the size that makes the estimate unbiased.
        k = ratio(total - ratio(weights @ sizes**2, total), n - 1)
        centre = ratio(weights @ (sizes * means), total)
        between = ratio(weights @ (sizes * (means - centre) ** 2), n - 1)
        within = ratio(weights @ squares, total - n)
        between = between * (between > ROUNDING * (within + centre**2))
        raters = np.nan
        if by_rater is not None:
            raters = float(ratio(np.sum((weights @ by_rater) ** 2), n * (k - 1)))
        error = np.maximum(ratio(n * within - raters, n - 1), 0)
        # Each model's residual, and the variance between raters that it holds against them.
        residual = np.array([within, error, error])
        bias = np.array([0, ratio(raters - error, n), 0])
        single = ratio(between - residual, between + (k - 1) * residual + k * bias)
        return np.concatenate([single, ratio(between - residual, between + bias)])

    return statistic


def is_crossed(ratings: Ratings, dimension: str) -> bool:
    """Whether the same raters gave this dimension for every item, as the two-way forms need."""
    known = ~np.isnan(ratings.dimensions[dimension])
    items = np.count_nonzero(np.bincount(ratings.item[known]))
    raters = np.count_nonzero(np.bincount(ratings.rater[known]))
    return bool(ratings.raters and known.sum() == items * raters)
