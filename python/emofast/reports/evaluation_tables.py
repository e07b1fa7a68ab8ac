"""The tables of an evaluation, for the terminal and for the page."""

from emofast.evaluation import Comparison, Evaluation
from emofast.evaluation.results import Measures, PrecisionRecall
from emofast.reports.page import Cell, ReportTable, format_cell, span

BASELINE = "baseline"

_WIDEST = 9  # columns of a confusion matrix that fit a terminal


def extent(comparison: Comparison) -> str:
    """A sentence on the items."""
    first = comparison.first
    dropped = f" Rows left out for want of a gold label: {first.dropped:,}." * bool(first.dropped)
    return f"Items: {first.n:,}. Classes: {len(first.classes):,}.{dropped}"


def with_baseline(comparison: Comparison) -> list[tuple[str, Measures]]:
    """Each method's measures, then the majority class's."""
    return [*comparison.methods.items(), (BASELINE, comparison.first.baseline)]


def overall(comparison: Comparison) -> ReportTable:
    """The paper's Table 4, with intervals and kappa."""
    rows: list[list[Cell]] = []
    for name, result in with_baseline(comparison):
        interval = span(result.intervals.f1) if isinstance(result, Evaluation) else None
        rows.append([name, *_scores(result.macro), interval, result.kappa, result.kappa_se])
    header = ["method", "precision", "recall", "F1", "95% interval", "kappa", "SE"]
    note = (
        "Plain means over the gold classes, the bootstrap interval of F1, and Cohen's kappa with "
        f'its standard error. The baseline always answers "{comparison.first.baseline.label}".'
    )
    return ReportTable("All items", header, rows, note)


def labelled_only(comparison: Comparison) -> ReportTable:
    """Coverage, and the same measures on the items that each method labelled."""
    rows: list[list[Cell]] = []
    for name, result in comparison.methods.items():
        part = result.labelled_only
        rows.append([name, result.coverage, part.n, *_scores(part.macro), part.kappa])
    header = ["method", "coverage", "items", "precision", "recall", "F1", "kappa"]
    note = (
        "Without the items that got no answer, or neutral where no gold label is. Each method "
        "keeps different items, so these rows cannot be compared as those above can."
    )
    return ReportTable("Labelled items only", header, rows, note)


def per_class(comparison: Comparison) -> ReportTable:
    """The paper's Table 3."""
    rows: list[list[Cell]] = []
    for label, own in comparison.first.classes.items():
        for index, (name, result) in enumerate(with_baseline(comparison)):
            opening: list[Cell] = ["", ""] if index else [label, own.support]
            rows.append([*opening, name, *_scores(result.classes[label])])
    return ReportTable(
        "Each class", ["class", "items", "method", "precision", "recall", "F1"], rows
    )


def pairs(comparison: Comparison) -> ReportTable:
    """The paired tests."""
    rows: list[list[Cell]] = [
        [first, second, test.difference, span(test.interval), _p(test.p), _p(test.mcnemar_p)]
        for (first, second), test in comparison.pairs.items()
    ]
    header = ["first", "second", "difference", "95% interval", "p", "McNemar p"]
    note = (
        "The first's macro F1 less the second's, on the same items. p is from a permutation test "
        "of that difference; McNemar's tests accuracy. Neither is corrected for the other pairs."
    )
    return ReportTable("Paired tests", header, rows, note)


def confusion(name: str, result: Evaluation) -> ReportTable:
    """The confusion matrix; without rows if it is too wide for a terminal."""
    matrix = result.confusion
    header = ["gold", *(label or "no answer" for label in matrix.predicted)]
    rows: list[list[Cell]] = [
        [gold, *row] for gold, row in zip(matrix.gold, matrix.counts, strict=True)
    ]
    return ReportTable(f"Answers of {name}", header, rows if len(header) <= _WIDEST else [])


def _scores(scores: PrecisionRecall) -> list[Cell]:
    return [scores.precision, scores.recall, scores.f1]


def _p(value: float) -> Cell:
    return "<0.001" if value < 0.001 else format_cell(value)
