"""Percentile intervals from drawing the items again, with replacement."""

from collections.abc import Mapping

import numpy as np

from emofast.agreement.against_others import ComparedRatings
from emofast.agreement.coefficients import Statistic
from emofast.agreement.set_statistics import ratio


def group_means(comparison: ComparedRatings) -> dict[str, Statistic]:
    """Each group's recognition, entropy and distance. Z-scores stay as they are."""
    ratings = comparison.ratings

    def pooled_mean(members: np.ndarray, values: np.ndarray) -> Statistic:
        known = members & ~np.isnan(values)
        total, count = ratings.per_item(np.where(known, values, 0)), ratings.per_item(known)
        return lambda weights: float(ratio(np.sum(weights * total), np.sum(weights * count)))

    return {
        f"groups.{group}.{name}": pooled_mean(members, values)
        for group, members in ratings.groups.items()
        for name, values in comparison.measures.items()
    }


def intervals(
    statistics: Mapping[tuple[str, ...], Statistic],
    n_items: int,
    draws: int,
    random_state: int | None,
) -> dict[str, tuple[float, float]]:
    """The 95% interval of each figure, over the draws in which it is defined.

    A statistic gives one figure for each of the names under which it stands.
    """
    random = np.random.default_rng(random_state)
    samples = {names: np.empty((len(names), draws)) for names in statistics}
    for draw in range(draws):
        weights = np.bincount(random.integers(n_items, size=n_items), minlength=n_items) * 1.0
        for names, statistic in statistics.items():
            samples[names][:, draw] = statistic(weights)
    return {
        name: tuple(np.nanquantile(values, [0.025, 0.975]).tolist())
        for names, rows in samples.items()
        for name, values in zip(names, rows, strict=True)
        if not np.isnan(values).all()
    }
