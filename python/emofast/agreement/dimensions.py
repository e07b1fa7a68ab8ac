"""Valence, arousal and dominance: z-scores, distances between raters, and their shapes."""

from dataclasses import replace

import numpy as np

from emofast.agreement import label_matches
from emofast.agreement.ratings import FEW_RATINGS, Ratings
from emofast.agreement.results import Ellipse, Histogram
from emofast.agreement.roles import listed
from emofast.agreement.set_statistics import centre_by, ratio, sums_by
from emofast.errors import InputError

ELLIPSE_MASS = 0.2  # Busso and Narayanan's
_MOST_BARS = 11  # one for each point of a scale from 0 to 10


def scoring_units(ratings: Ratings) -> tuple[np.ndarray, list[str]]:
    """Per rating, whose scale it is on: its rater's, or its group's if those rate too little."""
    rated = np.any([~np.isnan(values) for values in ratings.dimensions.values()], axis=0)
    unit, notes, size = ratings.rater.copy(), [], len(ratings.raters)
    for index, (group, members) in enumerate(ratings.groups.items() if rated.any() else ()):
        each = np.bincount(ratings.rater[members & rated])
        if each.any() and (not size or np.mean(each[each > 0] < FEW_RATINGS) > 0.5):
            unit[members] = size + index
            why = f"most of its raters have under {FEW_RATINGS} ratings" if size else "no names"
            notes.append(f'The group "{group}" is z-scored as one rater: {why}.')
    return unit, notes


def z_scores(unit: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Standardise the values of each unit; NaN for a unit whose values do not vary."""
    size = int(unit.max(initial=0)) + 1
    centred = centre_by(unit, values, size)
    squares, count = sums_by(unit, centred**2, size)
    return ratio(centred, np.sqrt(ratio(squares, count - 1))[unit])


def standardise(ratings: Ratings, unit: np.ndarray) -> tuple[Ratings, list[str]]:
    """The ratings with z-scores for their dimensions, and notes on who has none."""
    scores, notes, size = {}, [], max(len(ratings.raters), 1)
    for name, values in ratings.dimensions.items():
        spread, count = sums_by(ratings.rater, centre_by(ratings.rater, values, size) ** 2, size)
        stuck = ((spread == 0) & (count >= FEW_RATINGS))[ratings.rater]
        z = z_scores(unit, np.where(stuck, np.nan, values))
        if np.isnan(z).all():
            notes.append(f"No rater's {name} varies, so it is left out of the z-scores.")
            continue
        scores[name] = z
        left_out = np.unique(ratings.rater[np.isnan(z) & ~np.isnan(values)])
        if len(left_out) and ratings.raters:
            who = listed(sorted(ratings.raters[rater] for rater in left_out))
            notes.append(f"Left out of the z-scores of {name}, for giving one value only: {who}.")
    return replace(ratings, dimensions=scores), notes


def references(ratings: Ratings) -> dict[str, np.ndarray]:
    """Per dimension and rating, the mean of the item's other raters."""
    means = {}
    for name, values in ratings.dimensions.items():
        total, count = sums_by(ratings.item, values, len(ratings.items))
        means[name] = ratio(total[ratings.item] - values, count[ratings.item] - 1)
    return means


def distances(ratings: Ratings, reference: dict[str, np.ndarray]) -> np.ndarray:
    """Per rating, the Euclidean distance from its reference; NaN if either lacks a dimension."""
    squares = [(ratings.dimensions[name] - means) ** 2 for name, means in reference.items()]
    return np.asarray(np.sqrt(sum(squares))) if squares else np.full(len(ratings), np.nan)


def find_scale(
    ratings: Ratings, given: tuple[float, float] | None
) -> tuple[tuple[float, float] | None, list[str]]:
    """The ends of the scale: as given, as the format fixes them, else as far as ratings go."""
    if given is not None and not (len(given) == 2 and -np.inf < given[0] < given[1] < np.inf):
        raise InputError(f"The scale is {given}. Give its low end and then its high end.")
    if not ratings.dimensions:
        return None, []
    values = np.concatenate(list(ratings.dimensions.values()))
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if given is None:
        if ratings.scale:
            return ratings.scale, []
        note = f"The scale is taken to run from {low:g} to {high:g}, as the ratings do."
        return (low, high), [note]
    if low < given[0] or high > given[1]:
        raise InputError(
            f"A rating of {low if low < given[0] else high:g} is off the scale from {given[0]:g} "
            f"to {given[1]:g}. Empty that cell if it marks a gap, or give a wider scale."
        )
    return (float(given[0]), float(given[1])), []


def extreme_share(values: np.ndarray, scale: tuple[float, float]) -> float:
    """The share of the values that lie at either end of the scale."""
    at_an_end = (values <= scale[0]) | (values >= scale[1])
    return float(ratio(at_an_end.sum(), np.isfinite(values).sum()))


def histogram(values: np.ndarray, scale: tuple[float, float]) -> Histogram:
    """A bar for each point of a scale such as 1 to 5, else for evenly spaced values."""
    low, high = scale
    bars = int(high - low) + 1 if high - low in (0, *range(2, _MOST_BARS)) else _MOST_BARS
    half = (high - low) / (bars - 1) / 2 if bars > 1 else 0.5
    known = np.clip(values[~np.isnan(values)], low, high)
    counts, edges = np.histogram(known, bars, (low - half, high + half))
    return Histogram((edges[:-1] + half).tolist(), ratio(counts, len(known)).tolist())


def ellipses(scored: Ratings) -> dict[str, list[Ellipse]]:
    """Each category's region per group, under the others' labels and under the group's own."""
    found: dict[str, list[Ellipse]] = {"imposed": [], "own": []}
    if not {"valence", "arousal"} <= scored.dimensions.keys():
        return found
    points = np.column_stack([scored.dimensions["valence"], scored.dimensions["arousal"]])
    placed, imposed = ~np.isnan(points).any(axis=1), label_matches.others_majority(scored)
    for group, members in scored.groups.items():
        own = label_matches.majority(scored.select(members))
        item, cloud = scored.item[members & placed], points[members & placed].T.copy()
        for kind, label in ("imposed", imposed[item]), ("own", own[item]):
            sizes = np.bincount(label[label != label_matches.NO_MAJORITY])
            found[kind] += [
                _fit_ellipse(scored.labels[index], group, cloud.compress(label == index, axis=1))
                for index in np.flatnonzero(sizes >= FEW_RATINGS)
            ]
    return found


def _fit_ellipse(label: str, group: str, points: np.ndarray) -> Ellipse:
    variances, axes = np.linalg.eigh(np.cov(points))
    chi_square = -2 * np.log(1 - ELLIPSE_MASS)  # the quantile, for two degrees of freedom
    minor, major = np.sqrt(chi_square * np.maximum(variances, 0)).tolist()
    valence, arousal = points.mean(axis=1).tolist()
    angle = float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) % 180)
    return Ellipse(label, group, points.shape[1], valence, arousal, major, minor, angle)
