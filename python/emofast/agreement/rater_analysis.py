"""The whole analysis, from ratings to results."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from emofast.agreement import coefficients, dimensions, label_matches
from emofast.agreement.against_others import ComparedRatings
from emofast.agreement.bootstrap import group_means, intervals
from emofast.agreement.disagreement import disputed_items, label_confusion
from emofast.agreement.intraclass import FORMS, intraclass, is_crossed
from emofast.agreement.loading import as_ratings
from emofast.agreement.model_rater import rate_with_model
from emofast.agreement.overall import why_undefined
from emofast.agreement.pairs import choose_pairs
from emofast.agreement.ratings import FEW_RATINGS, Ratings
from emofast.agreement.results import Agreement, Group, Rater, RaterMeasures
from emofast.agreement.set_statistics import anova, ratio
from emofast.errors import InputError


def analyze(
    ratings: Any,
    scale: tuple[float, float] | None = None,
    *,
    bootstrap: int = 0,
    random_state: int | None = 0,
    model: Any = None,
    quotes: bool = False,
) -> Agreement:
    """Measure how raters agree, and how ``self`` ratings differ from those of ``others``.

    Parameters
    ----------
    ratings : data frame, path or Ratings
        One rating a row: ``item``, ``rater``, then ``label`` or any of ``valence``, ``arousal``
        and ``dominance``, or both; and optionally ``group`` and ``text``. For other layouts and
        names, see `read_ratings`.
    scale : (float, float), optional
        The ends of the dimensions' scale. By default, the lowest and the highest rating.
    bootstrap : int, default=0
        How many times to draw the items again, for 95% intervals.
    random_state : int or None, default=0
        The seed of those draws.
    model : {"fast", "accurate", "fine"}, Model, fitted classifier or path, optional
        A model to rate the items' texts. Its votes never enter the people's figures.
    quotes : bool, default=False
        Whether the result holds the texts of the most disputed items.

    Returns
    -------
    Agreement

    Examples
    --------
    >>> votes = {"item": [1, 1, 2, 2], "rater": [*"abab"], "label": ["joy", "joy", "fear", "fear"]}
    >>> analyze(votes).fleiss_kappa
    1.0
    """
    if bootstrap < 0:
        raise InputError(f"bootstrap is {bootstrap}. Give a number of draws, such as 1000.")
    ratings = as_ratings(ratings)
    scale, scale_notes = dimensions.find_scale(ratings, scale)
    pairing, pair_notes = choose_pairs(ratings)
    pairs = pairing.figures()  # Early, while little else takes memory.
    unit, unit_notes = dimensions.scoring_units(ratings)
    scored, score_notes = dimensions.standardise(ratings, unit)
    in_scope, scope_notes = _scope(ratings)
    truth = label_matches.others_majority(ratings)
    comparison = ComparedRatings.of(scored.select(in_scope), truth)
    as_rater, model_notes = (None, []) if model is None else rate_with_model(model, scored, truth)

    statistics = _coefficients(ratings)
    overall = {name: coefficients.once_each(value, ratings) for name, value in statistics.items()}
    correlations = {name: intraclass(ratings, name) for name in ratings.dimensions}
    icc = {
        name: dict(zip(FORMS, forms(np.ones(len(ratings.items))).tolist(), strict=True))
        for name, forms in correlations.items()
    }
    drawn: dict[tuple[str, ...], coefficients.Statistic] = {}
    if bootstrap:
        drawn |= {(name,): one for name, one in (statistics | group_means(comparison)).items()}
        for name, forms in correlations.items():
            drawn[tuple(f"icc.{name}.{form}" for form in FORMS)] = forms
        drawn |= pairing.statistics()
    raters, raw = _raters(comparison, ratings), ratings.select(in_scope)
    return Agreement(
        items=len(ratings.items),
        ratings=int(ratings.copies.sum()),
        reading=ratings.reading,
        percent_agreement=overall["percent_agreement"],
        fleiss_kappa=overall["fleiss_kappa"],
        krippendorff_alpha=overall["krippendorff_alpha"],
        gwet_ac1=overall["gwet_ac1"],
        others_only=_under("others_only.", overall),
        dimension_alpha=_under("dimension_alpha.", overall),
        icc=icc,
        pairs=pairs,
        confusion=label_confusion(ratings),
        disputed=disputed_items(ratings, quotes),
        raters=raters,
        groups={
            name: _group(figures, raw.select(raw.groups[name]), scale)
            for name, figures in comparison.by_group(unit[in_scope]).items()
        },
        speakers=comparison.by_speaker(),
        anova={
            name: anova(raw.is_self, comparison.measures[name]) for name in ("entropy", "distance")
        },
        ranking=_ranking(raters),
        ellipses=dimensions.ellipses(comparison.ratings),
        scale=scale,
        intervals=intervals(drawn, len(ratings.items), bootstrap, random_state),
        model=as_rater,
        notes=[
            *ratings.notes,
            *_undefined_notes(ratings, overall),
            *_icc_notes(ratings, icc),
            *pair_notes,
            *scope_notes,
            *scale_notes,
            *unit_notes,
            *score_notes,
            *model_notes,
        ],
    )


def _scope(ratings: Ratings) -> tuple[np.ndarray, list[str]]:
    """The ratings of items that have a ``self`` rating, or all if none has."""
    has_self = ratings.per_item(ratings.is_self) > 0
    if has_self.all() or not has_self.any():
        return np.ones(len(ratings), bool), []
    note = f"Raters and groups are compared on the {has_self.sum():,} items with a self rating."
    return has_self[ratings.item], [note]


def _coefficients(ratings: Ratings) -> dict[str, coefficients.Statistic]:
    statistics = {
        "percent_agreement": coefficients.percent_agreement(ratings),
        "gwet_ac1": coefficients.gwet_ac1(ratings),
    }
    for prefix, part in ("", ratings), ("others_only.", ratings.select(~ratings.is_self)):
        statistics[f"{prefix}fleiss_kappa"] = coefficients.kappa(part)
        statistics[f"{prefix}krippendorff_alpha"] = coefficients.label_alpha(part)
    for name, values in ratings.dimensions.items():
        alpha = coefficients.value_alpha(ratings.item, values, len(ratings.items), "interval")
        statistics[f"dimension_alpha.{name}"] = alpha
    return statistics


def _under(prefix: str, figures: Mapping[str, float]) -> dict[str, float]:
    return {name.removeprefix(prefix): x for name, x in figures.items() if name.startswith(prefix)}


def _undefined_notes(ratings: Ratings, overall: Mapping[str, float]) -> list[str]:
    subjects = {"label": ("Kappa and alpha of labels are", overall["fleiss_kappa"])}
    for name, alpha in _under("dimension_alpha.", overall).items():
        subjects[name] = f"Alpha of {name} is", alpha
    return [
        f"{subject} undefined: {why_undefined(ratings, role)}."
        for role, (subject, value) in subjects.items()
        if math.isnan(value)
    ]


def _icc_notes(ratings: Ratings, icc: Mapping[str, Mapping[str, float]]) -> list[str]:
    one_way = [
        name
        for name, forms in icc.items()
        if not (math.isnan(forms["1,1"]) or is_crossed(ratings, name))
    ]
    note = f"ICC(2) and ICC(3) of {', '.join(one_way)} are undefined: "
    return [f"{note}they need the same raters on every item."] if one_way else []


def _raters(comparison: ComparedRatings, ratings: Ratings) -> dict[str, Rater]:
    own = ratio(np.bincount(ratings.rater, ratings.is_self), np.bincount(ratings.rater))
    raters = {
        name: Rater(**vars(figures), group={0: "others", 1: "self"}.get(share, "both"))
        for name, figures, share in zip(ratings.raters, comparison.by_rater(), own, strict=False)
    }
    return {name: raters[name] for name in sorted(raters)}


def _group(figures: RaterMeasures, ratings: Ratings, scale: tuple[float, float] | None) -> Group:
    shares = ratio(ratings.counts.sum(axis=0), ratings.counts.sum()).tolist()
    extremes, histograms = {}, {}
    for name, values in ratings.dimensions.items():
        assert scale is not None
        extremes[name] = dimensions.extreme_share(values, scale)
        histograms[name] = dimensions.histogram(values, scale)
    labels = dict(zip(ratings.labels, shares, strict=True))
    return Group(**vars(figures), labels=labels, extremes=extremes, histograms=histograms)


def _ranking(raters: Mapping[str, Rater]) -> list[str]:
    """By what a rater's votes do to kappa; where no rater has that, by entropy or distance."""
    enough = {name: rater for name, rater in raters.items() if rater.items >= FEW_RATINGS}
    for figure, sign in ("kappa_change", 1), ("entropy", -1), ("distance", -1):
        merits = {name: round(sign * getattr(rater, figure), 12) for name, rater in enough.items()}
        if ranked := [name for name, value in merits.items() if not math.isnan(value)]:
            return sorted(ranked, key=merits.__getitem__)
    return []
