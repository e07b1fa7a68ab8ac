"""The tables of an agreement analysis, for a page or a terminal. One without rows is omitted."""

import math
from collections.abc import Callable, Sequence

from emofast.agreement.intraclass import FORMS
from emofast.agreement.results import Agreement, RaterMeasures
from emofast.agreement.roles import listed
from emofast.reports.page import Cell, ReportTable, shorten, span

MOST_RATERS = 200  # A longer table is not read.
_LONGEST_TEXT = 120  # Enough to know an item by.
_INTERVALS = " In brackets are 95% intervals."
_RATER_MODELS = {"1": "any raters", "2": "absolute agreement", "3": "consistency"}


def overall(result: Agreement) -> ReportTable:
    """The coefficients, and whatever else has a bootstrap interval."""
    rows = [
        ("Percent agreement", "percent_agreement", result.percent_agreement),
        ("Gwet's AC1", "gwet_ac1", result.gwet_ac1),
        ("Fleiss' kappa", "fleiss_kappa", result.fleiss_kappa),
        ("Krippendorff's alpha", "krippendorff_alpha", result.krippendorff_alpha),
    ]
    if len(result.groups) > 1:
        rows += [
            (f"{name}, others only", f"others_only.{key}", result.others_only[key])
            for name, key, _ in rows
            if key in result.others_only
        ]
    for name, alpha in result.dimension_alpha.items():
        rows.append((f"Interval alpha of {name}", f"dimension_alpha.{name}", alpha))
    for measure in "recognition", "entropy", "distance":
        for name, group in result.groups.items():
            if (key := f"groups.{name}.{measure}") in result.intervals:
                rows.append((f"{measure.capitalize()}, {name}", key, getattr(group, measure)))
    header = ["measure", "value", "95% interval"][: 3 if result.intervals else 2]
    cells = [
        (name, value, span(result.intervals.get(key)))[: len(header)]
        for name, key, value in rows
        if not math.isnan(value)
    ]
    return ReportTable("Agreement over all items", header, cells)


def intraclass(result: Agreement) -> ReportTable:
    """The intraclass correlations of each dimension."""
    rows: list[list[Cell]] = []
    for form in FORMS:
        values = [forms[form] for forms in result.icc.values()]
        if _any_defined(values):
            keys = [f"icc.{name}.{form}" for name in result.icc]
            rows.append([f"ICC({form})", _RATER_MODELS[form[0]], *_cells(result, keys, values)])
    note = "Of the raw ratings: the reliability of one rater (1), and of an item's mean rating (k)."
    note += _INTERVALS if result.intervals else ""
    return ReportTable("Intraclass correlations", ["form", "model", *result.icc], rows, note)


def pairs(result: Agreement, most: int = MOST_RATERS) -> ReportTable:
    """Cohen's kappa of the pairs of raters who share most items."""
    measures = {"cohen_kappa": "labels"} if result.reading.labels else {}
    measures |= {f"weighted_kappa.{name}": name for name in result.icc}
    rows: list[list[Cell]] = []
    for index, pair in enumerate(result.pairs[:most]):
        values = [pair.cohen_kappa, *pair.weighted_kappa.values()][-len(measures) :]
        keys = [f"pairs.{index}.{key}" for key in measures]
        rows.append([*pair.raters, pair.items, *_cells(result, keys, values)])
    note = "A dimension's kappa has quadratic weights." if result.icc else ""
    note += _INTERVALS if result.intervals else ""
    if len(result.pairs) > most:
        note += f" Of {len(result.pairs):,} pairs, the {most} that share most items are shown."
    header = ["rater", "with", "items", *measures.values()]
    return ReportTable("Cohen's kappa of each pair of raters", header, rows, note.strip())


def disputed(result: Agreement, most: int | None = None) -> ReportTable:
    """The items with the least agreement, from the least."""
    items = result.disputed[:most]
    votes = [listed([f"{label} ({n:,})" for label, n in item.votes.items()], 5) for item in items]
    columns: dict[str, Sequence[Cell]] = {
        "item": [shorten(item.item, _LONGEST_TEXT) for item in items]
    }
    if any(item.text for item in items):
        columns["text"] = [shorten(item.text or "", _LONGEST_TEXT) for item in items]
    columns["raters"] = [item.raters for item in items]
    if result.reading.labels:
        columns |= {"votes": votes, "agreement": [item.percent_agreement for item in items]}
    if result.icc:
        columns["spread"] = [item.spread for item in items]
    note = "Spread is the standard deviation of an item's raw ratings." if result.icc else ""
    rows = list(zip(*columns.values(), strict=True))
    return ReportTable("The items with the least agreement", list(columns), rows, note)


def recognition(result: Agreement, most: int = MOST_RATERS) -> ReportTable:
    """The paper's Table 1: recognition in all, and per speaker."""
    groups, speakers = list(result.groups), _busiest(result, list(result.speakers), most)
    rows: list[list[Cell]] = [["all", *(group.recognition for group in result.groups.values())]]
    rows += [[name, *(result.speakers[name][group] for group in groups)] for name in speakers]
    note = "The share of ratings that hold the others' majority label. Ties are left out."
    return _table("Recognition", ["speaker", *groups], rows, note, len(result.speakers), most)


def categories(result: Agreement, most: int = MOST_RATERS) -> ReportTable:
    """The paper's Table 2: entropy, and kappa without and with each rater."""
    rows = _rater_rows(
        result, most, lambda row: [row.entropy, row.kappa_without, row.kappa_with, row.kappa_change]
    )
    header = ["rater", "group", "items", "entropy", "kappa without", "kappa with", "change"]
    note = (
        "Entropy is what a rating adds, in bits, to that of its item's other votes: lower agrees "
        "more. Kappa is on the rater's own items; a group's is the mean of its raters'."
    )
    return _table("Labels, leaving one rater out", header, rows, note, len(result.raters), most)


def dimensions(result: Agreement, most: int = MOST_RATERS) -> ReportTable:
    """The paper's Table 3: distance from the other raters, and correlation with them."""
    names = next(iter(result.groups.values())).correlation
    rows = _rater_rows(result, most, lambda row: [row.distance, *row.correlation.values()])
    header = ["rater", "group", "items", "distance", *(f"r {name}" for name in names)]
    note = "Each rater's z-scores against the mean of the item's other raters."
    return _table("Dimensions, leaving one rater out", header, rows, note, len(result.raters), most)


def ranking(result: Agreement, most: int = 10) -> ReportTable:
    """The raters who agree least, from the worst."""
    raters = {name: result.raters[name] for name in result.ranking[:most]}
    titles = {"kappa_change": "change in kappa", "entropy": "entropy", "distance": "distance"}
    shown = [key for key in titles if _any_defined([getattr(r, key) for r in raters.values()])]
    rows: list[list[Cell]] = [
        [name, rater.group, rater.items, *(getattr(rater, key) for key in shown)]
        for name, rater in raters.items()
    ]
    header = ["rater", "group", "items", *(titles[key] for key in shown)]
    note = "Among raters of five items or more. One who differs need not be wrong."
    return ReportTable("Raters, from the one who agrees least", header, rows, note)


def _cells(result: Agreement, keys: Sequence[str], values: Sequence[float]) -> list[Cell]:
    """Figures, each followed by its bootstrap interval if it has one."""
    return [
        f"{value:z.2f} ({ends[0]:z.2f} to {ends[1]:z.2f})"
        if (ends := result.intervals.get(key))
        else value
        for key, value in zip(keys, values, strict=True)
    ]


def _busiest(result: Agreement, names: Sequence[str], most: int) -> list[str]:
    kept = sorted(names, key=lambda name: -result.raters[name].items)[:most]
    return sorted(kept, key=lambda name: (result.raters[name].group != "self", name))


def _rater_rows(
    result: Agreement, most: int, figures: Callable[[RaterMeasures], Sequence[float]]
) -> list[list[Cell]]:
    rows: list[tuple[str, str, RaterMeasures]] = [
        ("all", *group) for group in result.groups.items()
    ]
    if result.model:
        rows.append(("the model", "model", result.model))
    rated = [name for name, rater in result.raters.items() if _any_defined(figures(rater))]
    for name in _busiest(result, rated, most):
        rows.append((name, result.raters[name].group, result.raters[name]))
    return [[name, group, row.items, *figures(row)] for name, group, row in rows]


def _any_defined(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, float) and not math.isnan(cell) for cell in cells)


def _table(
    caption: str, header: list[str], rows: Sequence[Sequence[Cell]], note: str, of: int, most: int
) -> ReportTable:
    if of > most:
        note += f" Of {of:,} raters, the {most} with most items are shown."
    return ReportTable(caption, header, [row for row in rows if _any_defined(row)], note)
