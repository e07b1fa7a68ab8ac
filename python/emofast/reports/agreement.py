"""The page on agreement among raters."""

import os

from emofast.agreement.results import Agreement
from emofast.reports import agreement_figures as figures
from emofast.reports import agreement_tables as tables
from emofast.reports.agreement_figures import (
    dimension_histograms,
    imposed_ellipses,
    label_shares,
    own_ellipses,
)
from emofast.reports.agreement_grids import MOST_ROWS, defined_kappas, label_confusion, pair_kappas
from emofast.reports.agreement_sentences import extent, findings, how_read
from emofast.reports.page import Chart, ReportTable, Section, write_page

__all__ = [
    "dimension_histograms",
    "imposed_ellipses",
    "label_confusion",
    "label_shares",
    "own_ellipses",
    "pair_kappas",
    "write_agreement_report",
]


def write_agreement_report(result: Agreement, path: str | os.PathLike[str]) -> None:
    """Write one self-contained page with the findings, the tables and the figures.

    Parameters
    ----------
    result : Agreement
        From `emofast.agreement.analyze`. What it has no figures for is left out.
    path : path
        The HTML file. It is replaced, whole or not at all.

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> write_agreement_report(result, "agreement.html")
    """
    sections = [
        Section("What the ratings show", [*findings(result), *_filled(tables.overall(result))]),
        Section("How the ratings were read", how_read(result)),
        Section("Labels", _labels(result)),
        Section("Dimensions", _dimensions(result)),
        Section("Labels by valence and arousal", _plane(result)),
        Section(
            "Raters", [*_pair_chart(result), *_filled(tables.ranking(result), tables.pairs(result))]
        ),
        Section("Items", _filled(tables.disputed(result))),
        Section("Notes", result.notes),
    ]
    write_page(path, "Agreement between raters", sections, extent(result))


def _filled(*candidates: ReportTable) -> list[ReportTable]:
    return [table for table in candidates if table.rows]


def _labels(result: Agreement) -> list[ReportTable | Chart]:
    if not (count := len(next(iter(result.groups.values())).labels)):
        return []
    cut = f" (the {figures.MOST_LABELS} commonest)" if count > figures.MOST_LABELS else ""
    charts = [Chart(f"The labels that each group chose{cut}", label_shares(result))]
    if len(result.confusion) > 1:
        cut = f" (the {MOST_ROWS} commonest)" if len(result.confusion) > MOST_ROWS else ""
        charts.append(Chart(f"Which labels are confused{cut}", label_confusion(result)))
    return [*charts, *_filled(tables.recognition(result), tables.categories(result))]


def _pair_chart(result: Agreement) -> list[Chart | str]:
    if not (raters := {rater for pair in defined_kappas(result) for rater in pair}):
        return []
    measure = "Cohen's kappa" if result.reading.labels else "the mean weighted kappa"
    cut = f" (the {MOST_ROWS} who share most items)" if len(raters) > MOST_ROWS else ""
    guide = f"Each cell is {measure} of two raters, and is blank if they share too few items."
    return [Chart(f"Which raters agree{cut}", pair_kappas(result)), guide]


def _dimensions(result: Agreement) -> list[ReportTable | Chart]:
    if not result.dimension_alpha:
        return []
    chart = Chart("The ratings that each group gave", dimension_histograms(result))
    return [chart, *_filled(tables.intraclass(result), tables.dimensions(result))]


def _plane(result: Agreement) -> list[str | Chart]:
    charts = []
    if result.ellipses["imposed"]:
        charts.append(Chart("With the others' majority label", imposed_ellipses(result)))
    if result.ellipses["own"] and "self" in result.groups:
        charts.append(Chart("With each group's own label", own_ellipses(result)))
    guide = (
        "Each ellipse is the central 20% of a Gaussian fitted to the ratings of one category by "
        "one group, if there are five or more. The farther it lies from the centre, the more "
        "intense that category is to them."
    )
    return [guide, *charts] if charts else []
