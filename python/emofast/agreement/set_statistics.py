"""Statistics of many sets at once. NaN is a gap going in, and undefined coming out."""

from typing import Any

import numpy as np
from scipy.special import fdtrc

ROUNDING = 1e-12  # A difference under this share of its terms is rounding error.
_FEWEST_PAIRS = 3  # Any two points lie on a line.


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """Divide, with NaN where the divisor is not positive."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def mean(values: np.ndarray, copies: np.ndarray | float = 1) -> float:
    """The mean of the values that are there, each taken `copies` times."""
    return float(ratio(np.nansum(values * copies), np.sum(~np.isnan(values) * copies)))


def sums_by(key: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of the values of each key below `size`."""
    known = ~np.isnan(values)
    return np.bincount(key, np.where(known, values, 0), size), np.bincount(key, known, size)


def mean_by(key: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The mean per key. Equal values give exactly that value, so their spread is exactly 0."""
    lowest = np.full(size, np.nan)
    np.fmin.at(lowest, key, values)
    return np.asarray(lowest + ratio(*sums_by(key, values - lowest[key], size)))


def centre_by(key: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Each value less the mean of its key."""
    return np.asarray(values - mean_by(key, values, size)[key])


def correlation_by(key: np.ndarray, x: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """Pearson's r per key, for values on the scale of z-scores."""
    known = ~np.isnan(x + y)
    key = key[known]
    x, y = centre_by(key, x[known], size), centre_by(key, y[known], size)
    xx, yy, xy = (np.bincount(key, product, size) for product in (x * x, y * y, x * y))
    defined = (np.bincount(key, minlength=size) >= _FEWEST_PAIRS) & (np.minimum(xx, yy) > 1e-20)
    return np.asarray(np.clip(ratio(xy, np.sqrt(xx * yy) * defined), -1, 1))


def anova(is_self: np.ndarray, values: np.ndarray) -> dict[str, float]:
    """F and p of a one-way analysis of variance between the two groups."""
    known = ~np.isnan(values)
    group, values = is_self[known].astype(np.intp), values[known]
    means, sizes = mean_by(group, values, 2), np.bincount(group, minlength=2)
    between = ratio(np.prod(sizes), len(values)) * (means[0] - means[1]) ** 2
    within = ratio(np.sum((values - means[group]) ** 2), len(values) - 2)
    f = float(ratio(between, within * (within > 1e-20)))
    return {"f": f, "p": float(fdtrc(1, len(values) - 2, f))}
