"""One coefficient for a whole table of ratings."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from emofast.agreement import cell_values, coefficients
from emofast.agreement.loading import read_ratings
from emofast.agreement.ratings import DIMENSIONS, Ratings
from emofast.agreement.roles import role_of
from emofast.errors import InputError


def fleiss_kappa(ratings: Any) -> float:
    """Fleiss' kappa of the labels, for any number of raters per item.

    Parameters
    ----------
    ratings : data frame, path or Ratings
        One rating a row, with the columns ``item``, ``rater`` and ``label``. For other layouts
        and names, see `read_ratings`.

    Returns
    -------
    float
        NaN where it is undefined, with a ``RuntimeWarning`` that says why.

    Examples
    --------
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> round(fleiss_kappa(votes), 3)
    0.467
    """
    if not isinstance(ratings, Ratings):
        ratings, _ = _read_column(ratings, "label", "nominal")
    return _evaluate(coefficients.kappa(ratings), ratings, "label", "Fleiss' kappa")


def krippendorff_alpha(ratings: Any, column: str = "label", level: str = "nominal") -> float:
    """Krippendorff's alpha of one column.

    Parameters
    ----------
    ratings : data frame, path or Ratings
        As for `fleiss_kappa`.
    column : str
        The labels, a dimension, or any other column of the table.
    level : {"nominal", "ordinal", "interval", "ratio"}
        All but the first need numbers; the last, numbers that are not negative.

    Returns
    -------
    float
        NaN where it is undefined, with a ``RuntimeWarning`` that says why.

    Examples
    --------
    >>> ratings = {"item": [1, 1, 2, 2], "rater": [*"abab"], "valence": [1, 2, 3, 3]}
    >>> round(krippendorff_alpha(ratings, "valence", level="interval"), 3)
    0.727
    """
    if level not in coefficients.LEVELS:
        raise InputError(f'There is no level "{level}". Use {", ".join(coefficients.LEVELS)}.')
    role = role_of(column)
    if not isinstance(ratings, Ratings):
        ratings, role = _read_column(ratings, column, level)
    if role == "label" and level == "nominal":
        statistic = coefficients.label_alpha(ratings)
    else:
        item, values = _numbers(ratings, role)
        if level == "ratio" and (values < 0).any():
            raise InputError(f'"{column}" has negative values, so no ratios. Use level="interval".')
        statistic = coefficients.value_alpha(item, values, len(ratings.items), level)
    return _evaluate(statistic, ratings, role, "Krippendorff's alpha")


def why_undefined(ratings: Ratings, role: str) -> str:
    """The reason that a coefficient of the labels, or of a dimension, has no value."""
    given = ratings.n_votes > 0 if role == "label" else ~np.isnan(ratings.dimensions[role])
    if not given.any():
        return "there are no labels"
    if len(ratings.raters) == 1:
        return "there is only one rater"
    if ratings.per_item(given).max() < 2:
        return "no item has more than one rater"
    return f"only one {'category' if role == 'label' else 'value'} is used where raters overlap"


def _read_column(source: Any, column: str, level: str) -> tuple[Ratings, str]:
    """Read the ratings without the groups and dimensions that play no part."""
    unused = dict.fromkeys(["group", *DIMENSIONS], "")
    if (role := role_of(column)) in DIMENSIONS:
        del unused[role]
    elif column != "label":
        role = "label" if level == "nominal" else "valence"
        unused[role] = column
    elif level != "nominal":  # Many distinct numbers are read far sooner as numbers than as labels.
        with suppress(InputError):
            return read_ratings(source, unused | {"valence": column}), "valence"
    return read_ratings(source, unused), role


def _numbers(ratings: Ratings, role: str) -> tuple[np.ndarray, np.ndarray]:
    """Every value of a role, and its item."""
    if role in ratings.dimensions:
        return ratings.item, ratings.dimensions[role]
    if role != "label":
        raise InputError(f"The ratings have no {role}. Choose another column.")
    try:
        values = cell_values.numbers(pa.array(ratings.labels, pa.string()), "A label")
    except cell_values.BadCell as bad:
        label = ratings.labels[bad.index]
        raise InputError(f'The label "{label}" is not a number. Use level="nominal".') from None
    return np.repeat(ratings.item, ratings.n_votes), values[ratings.votes.indices]


def _evaluate(statistic: coefficients.Statistic, ratings: Ratings, role: str, name: str) -> float:
    value = coefficients.once_each(statistic, ratings)
    if np.isnan(value):
        warnings.warn(f"{name} is undefined: {why_undefined(ratings, role)}.", RuntimeWarning, 3)
    return value
