"""The page on an evaluation, and its figures."""

import os
from collections.abc import Iterable
from itertools import combinations
from typing import Any

from emofast.emotion.categories import NORM_NAMES
from emofast.evaluation import Comparison, confident_mistakes, frequent_words
from emofast.reports import evaluation_tables as tables
from emofast.reports.drawing import new_figure
from emofast.reports.evaluation_figures import (
    MOST_CLASSES,
    plot_confusion,
    plot_kappa,
    plot_measures,
    plot_space_2d,
    plot_space_3d,
    plot_threshold,
)
from emofast.reports.page import Cell, Chart, ReportTable, Section, shorten, write_page

__all__ = [
    "plot_confusion",
    "plot_kappa",
    "plot_measures",
    "plot_space_2d",
    "plot_space_3d",
    "plot_threshold",
    "write_evaluation_report",
]

_LONGEST_TEXT = 300  # characters: a few lines of a table's cell


def write_evaluation_report(
    comparison: Comparison,
    path: str | os.PathLike[str],
    *,
    stop_words: Iterable[str] | None = None,
    quotes: bool = True,
) -> None:
    """Write one self-contained page with the tables and figures of Kim et al., and the mistakes.

    Parameters
    ----------
    comparison : Comparison
        From `emofast.evaluation.compare`. Without texts, the parts that need them are left out.
    path : path
        The HTML file. It is replaced, whole or not at all.
    stop_words : iterable of str, optional
        As in `emofast.evaluation.frequent_words`.
    quotes : bool, default=True
        Whether the page shows the texts of the most confident mistakes.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> comparison = compare(["joy", "fear"], predictions={"mine": ["joy", "joy"]})
    >>> write_evaluation_report(comparison, "evaluation.html")
    """
    has_texts = comparison.texts is not None
    sections = [
        Section("Results", _results(comparison)),
        Section("Classes", _classes(comparison)),
        Section("The neutral threshold", _thresholds(comparison)),
        Section("The most confident mistakes", _mistakes(comparison) if quotes else []),
        Section("The most frequent words", [_words(comparison, stop_words)] if has_texts else []),
        Section("Valence, arousal and dominance", _space(comparison) if has_texts else []),
    ]
    write_page(path, "Evaluation against gold labels", sections, tables.extent(comparison))


def _chart(caption: str, axes: Any) -> Chart:
    return Chart(caption, axes.figure)


def _results(comparison: Comparison) -> list[str | ReportTable | Chart]:
    return [
        tables.overall(comparison),
        *comparison.notes,
        *([tables.pairs(comparison)] if comparison.pairs else []),
        tables.labelled_only(comparison),
        _chart("Precision, recall and F1", plot_measures(comparison)),
        _chart("Agreement with the gold labels beyond chance", plot_kappa(comparison)),
    ]


def _classes(comparison: Comparison) -> list[ReportTable | Chart]:
    many = len(comparison.gold.names) > MOST_CLASSES
    cut = f" (the {MOST_CLASSES} commonest classes)" if many else ""
    charts = [
        _chart(f"Confusion matrix: {name}{cut}", plot_confusion(result))
        for name, result in comparison.methods.items()
    ]
    return [tables.per_class(comparison), *charts]


def _thresholds(comparison: Comparison) -> list[str | Chart]:
    charts = [
        _chart(f"F1 against the threshold: {name}", plot_threshold(comparison, method=name))
        for name in comparison.runs
    ]
    guide = (
        "Here each text keeps its nearest emotion if that reaches the threshold, and is neutral "
        "otherwise. A threshold picked from these curves will do less well on new texts."
    )
    return [guide, *charts] if charts else []


def _mistakes(comparison: Comparison) -> list[str | ReportTable]:
    blocks: list[str | ReportTable] = []
    for name in comparison.runs:
        rows: list[list[Cell]] = []
        for each in confident_mistakes(comparison, name):
            text, words = (shorten(t, _LONGEST_TEXT) for t in (each.text, ", ".join(each.evidence)))
            rows.append([text, each.gold, each.predicted, each.score, words])
        header = ["text", "gold", "predicted", "score", "evidence"]
        blocks.append(ReportTable(name, header, rows) if rows else f"{name} gave no wrong emotion.")
    return blocks


def _words(comparison: Comparison, stop_words: Iterable[str] | None) -> ReportTable:
    found = frequent_words(comparison, stop_words=stop_words)
    rows: list[list[Cell]] = [
        ["" if index else label, source, shorten(", ".join(words[label]), _LONGEST_TEXT)]
        for label in comparison.gold.names
        for index, (source, words) in enumerate(found.items())
    ]
    note = "Commonest first, unstemmed, and without stop words."
    return ReportTable(
        "The ten most frequent words", ["class", "according to", "words"], rows, note
    )


def _space(comparison: Comparison) -> list[str | Chart]:
    planes, panels = new_figure(height=2.9, columns=3)
    for axes, (x, y) in zip(panels, combinations(NORM_NAMES, 2), strict=True):
        plot_space_2d(comparison, axes, x=x, y=y, legend=False)
    guide = (
        "Each dot is a text, placed by its words' norms on scales from 1 to 9, in the colour of "
        "its gold label. A random sample stands for a large set."
    )
    return [
        guide,
        _chart("In three dimensions", plot_space_3d(comparison)),
        Chart("In two, with a ring at each class's mean", planes),
    ]
