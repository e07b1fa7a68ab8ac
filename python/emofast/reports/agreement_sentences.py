"""What an agreement analysis shows, in plain sentences."""

import math
from collections.abc import Iterator

from emofast.agreement.results import Agreement, ModelRater
from emofast.agreement.roles import listed

_SIGNIFICANT = 0.05  # the conventional level
_MOST_LISTED = 30  # labels; more make no sentence
_PARADOX = 0.2  # AC1 this far above kappa puts them in different classes of Landis and Koch.
# Landis and Koch (1977)
_KAPPA_WORDS = {
    0.8: "almost perfect",
    0.6: "substantial",
    0.4: "moderate",
    0.2: "fair",
    0: "slight",
}


def extent(result: Agreement) -> str:
    """How much was rated."""
    raters = f", raters: {len(result.raters):,}" if result.raters else ""
    return f"Items: {result.items:,}, ratings: {result.ratings:,}{raters}."


def how_read(result: Agreement) -> list[str]:
    """The layout, the columns, the labels, and what was taken for a gap."""
    reading = result.reading
    columns = [f" {role.capitalize()}: {listed(names)}." for role, names in reading.columns.items()]
    commonest = sorted(reading.gaps.items(), key=lambda gap: -gap[1])
    gaps = [f'"{cell}" ({n:,})' if cell else f"empty cells ({n:,})" for cell, n in commonest]
    labels = f"Labels ({len(reading.labels):,}): {listed(reading.labels, _MOST_LISTED)}."
    return [
        f"Layout: {reading.layout}.{''.join(columns)}",
        *([labels] if reading.labels else []),
        f"Taken for gaps: {listed(gaps) or 'nothing'}.",
    ]


def findings(result: Agreement) -> list[str]:
    """A sentence or two on each figure that is defined."""
    found = [
        *_overall(result),
        *_confusion(result),
        *_self_against_others(result),
        *_raters(result),
    ]
    if result.model:
        found += _model(result.model)
    return found or ["These ratings give no figure of agreement. The notes say why."]


def _known(*figures: float) -> bool:
    return not any(map(math.isnan, figures))


def _overall(result: Agreement) -> Iterator[str]:
    if _known(kappa := result.fleiss_kappa):
        word = next((w for low, w in _KAPPA_WORDS.items() if kappa > low), "no better than chance")
        yield f"Agreement on labels is {word}: Fleiss' kappa is {kappa:z.2f}, where 0 is chance."
        if result.gwet_ac1 - kappa > _PARADOX:
            yield (
                "Some labels are far commoner than others, which holds kappa down: "
                f"{result.percent_agreement:.0%} of pairs of votes agree, and Gwet's AC1 is "
                f"{result.gwet_ac1:z.2f}."
            )
    alphas = [f"{x:z.2f} for {name}" for name, x in result.dimension_alpha.items() if _known(x)]
    if alphas:
        yield f"Krippendorff's alpha is {', '.join(alphas)}."


def _confusion(result: Agreement) -> Iterator[str]:
    shares = result.confusion
    # The lesser direction, or any rare label would seem confused with the commonest.
    both_ways = {(a, b): min(shares[a][b], shares[b][a]) for a in shares for b in shares if a < b}
    if len(shares) > 2 and any(both_ways.values()):
        one, other = max(both_ways, key=both_ways.__getitem__)
        yield (
            f"The labels most confused are {one} and {other}: where one rater says {one}, "
            f"another says {other} {shares[one][other]:.0%} of the time."
        )


def _self_against_others(result: Agreement) -> Iterator[str]:
    if len(result.groups) < 2:
        return
    own, others = result.groups["self"], result.groups["others"]
    if _known(own.recognition, others.recognition):
        yield (
            f"{own.recognition:.0%} of self ratings and {others.recognition:.0%} of the others' "
            "hold the majority label. The others' votes make that label, so it favours them."
        )
    for measure, what in ("entropy", "labels"), ("distance", "dimensions"):
        if not _known(p := result.anova[measure]["p"]):
            continue
        test = f"ANOVA of {measure}, " + ("p < 0.001" if p < 0.001 else f"p = {p:.3f}")
        if p >= _SIGNIFICANT:
            yield f"On {what}, self ratings are not clearly unlike the others' ({test})."
        else:
            way = "less" if getattr(own, measure) > getattr(others, measure) else "more"
            yield f"On {what}, self ratings agree {way} with the rest than others' do ({test})."
    ends = [
        f"{share:.0%} against {others.extremes[name]:.0%} for {name}"
        for name, share in own.extremes.items()
        if _known(share, others.extremes[name])
    ]
    if ends:
        yield f"Ratings at an end of the scale, self against others: {', '.join(ends)}."


def _raters(result: Agreement) -> Iterator[str]:
    if result.ranking and (worst := result.raters[result.ranking[0]]).kappa_change < -0.005:
        yield (
            f"{result.ranking[0]} lowers agreement most: on their {worst.items:,} items, kappa is "
            f"{worst.kappa_with:z.2f} with them and {worst.kappa_without:z.2f} without."
        )


def _model(model: ModelRater) -> Iterator[str]:
    low, high = model.difference
    if _known(low):
        verdict = "cannot be told apart from a person"
        if high < 0 or low > 0:
            way = "less" if high < 0 else "more"
            verdict = f"agrees with people {way} than they agree with each other"
        yield (
            f"The model {verdict}: on {model.compared:,} items its label matches a person's "
            f"{model.with_people:.0%} of the time, and two people's match {model.among_people:.0%} "
            f"(95% interval of the difference: {100 * low:+z.1f} to {100 * high:+z.1f} points). "
            f"It labelled {model.coverage:.0%} of the items."
        )
    correlations = [f"{r:z.2f} for {name}" for name, r in model.correlation.items() if _known(r)]
    if correlations:
        yield f"The model's correlation with people's mean is {', '.join(correlations)}."
