"""The tables that set a rerun of the study of Kim et al. beside its published figures."""

from emofast.datasets import EMOTIONS
from emofast.evaluation import Evaluation, Study
from emofast.evaluation.study import BASELINE, PUBLISHED, PUBLISHED_COUNTS
from emofast.reports.page import Cell, ReportTable, format_cell, span


def study_tables(study: Study) -> list[ReportTable]:
    """The corpora's sizes, macro F1, how near the recipe comes, and the other measures."""
    sizes: list[list[Cell]] = []
    f1: list[list[Cell]] = []
    nearness: list[list[Cell]] = []
    others: list[list[Cell]] = []
    for corpus, rerun in study.corpora.items():
        counts = [rerun.counts.get(name, 0) for name in EMOTIONS]
        sizes.append([corpus, *counts, "yes" if counts == PUBLISHED_COUNTS[corpus] else "no"])
        for method, ours in rerun.recipe.items():
            paper, row = PUBLISHED[corpus][method], [corpus, method]
            default = rerun.defaults[method].macro.f1 if method in rerun.defaults else None
            f1.append([*row, paper.f1, ours.macro.f1, _verdict(paper.f1, ours), default])
            if method != BASELINE:
                labelled = [ours.coverage, ours.labelled_only.macro.f1]
                nearness.append([*row, paper.f1, span(ours.intervals.f1), *labelled])
                both = [
                    (paper.precision, ours.macro.precision),
                    (paper.recall, ours.macro.recall),
                    (paper.kappa, ours.kappa),
                ]
                others.append([*row, *(" / ".join(map(format_cell, pair)) for pair in both)])
        f1.append([corpus, "built-in", None, None, "", rerun.builtin.macro.f1])

    key = ["corpus", "method"]
    return [
        ReportTable("Texts", ["corpus", *EMOTIONS, "as in the paper"], sizes),
        ReportTable("Macro F1", [*key, "paper", "recipe", "recipe is", "defaults"], f1),
        ReportTable(
            "The recipe's F1, and its F1 on the items that it labels",
            [*key, "paper", "95% interval", "coverage", "labelled only"],
            nearness,
        ),
        ReportTable("Paper / recipe", [*key, "precision", "recall", "kappa"], others),
    ]


def as_markdown(table: ReportTable) -> str:
    """A table under its caption, in GitHub's Markdown."""
    rule = ["---:" if table.is_numeric(i) else "---" for i in range(len(table.header))]
    rows = [table.header, rule, *([format_cell(cell) for cell in row] for row in table.rows)]
    return f"**{table.caption}**\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _verdict(published: float, ours: Evaluation) -> str:
    low, high = (round(end, 3) for end in ours.intervals.f1)  # as the paper rounds
    if round(ours.macro.f1, 3) == published:
        return "the same"
    return "lower" if high < published else "higher" if low > published else "within noise"
