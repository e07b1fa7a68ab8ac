"""Percentile intervals from drawing the items again, with replacement."""

from collections.abc import Mapping

import numpy as np

from emofast.agreement.coefficients import Statistic
from emofast.agreement.comparison import Comparison
from emofast.agreement.statistics import ratio, sums_by


def group_means(comparison: Comparison) -> dict[str, Statistic]:
    """Each group's recognition, entropy and distance. Z-scores stay as they are."""
    ratings = comparison.ratings

    def pooled_mean(members: np.ndarray, values: np.ndarray) -> Statistic:
        total, count = sums_by(ratings.item[members], values[members], len(ratings.items))
        return lambda weights: float(ratio(np.sum(weights * total), np.sum(weights * count)))

    return {
        f"groups.{group}.{name}": pooled_mean(members, values)
        for group, members in ratings.groups.items()
        for name, values in comparison.measures.items()
    }


def intervals(
    statistics: Mapping[str, Statistic], n_items: int, draws: int, random_state: int | None
) -> dict[str, tuple[float, float]]:
    """The 95% interval of each statistic, over the draws in which it is defined."""
    random = np.random.default_rng(random_state)
    samples: dict[str, list[float]] = {name: [] for name in statistics}
    for _ in range(draws):
        weights = np.bincount(random.integers(n_items, size=n_items), minlength=n_items) * 1.0
        for name, statistic in statistics.items():
            samples[name].append(statistic(weights))
    return {
        name: tuple(np.nanquantile(values, [0.025, 0.975]).tolist())
        for name, values in samples.items()
        if not np.isnan(values).all()
    }
