"""The page of ``emofast score --report``: shares, the valence-arousal map and the top words."""

import os
from collections.abc import Mapping

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from emofast.batch.summary import MAP_RANGE, OTHER_GROUPS, Summary, Tally
from emofast.reports.drawing import GREY, emotion_colours, new_figure, plain
from emofast.reports.page import Cell, Chart, Section, Table, write_page

_UNLABELLED = "nothing to go on"
_MOST_MAPS = 12
_DENSITY = LinearSegmentedColormap.from_list("density", ["#ffffff", "#7fb0d8", "#14305a"])


def write_scores_report(summary: Summary, path: str | os.PathLike[str]) -> None:
    """Write one self-contained page on a scoring run.

    Parameters
    ----------
    summary : Summary
        Of a run that was asked for details.
    path : path
    """
    total, groups = summary.total, _largest_first(summary.groups)
    sections = [Section("Emotions", [_headline(summary)])]
    if total.rows:
        sections = [
            Section("Emotions", [_headline(summary), Chart("Share of rows", shares(summary))]),
            Section("Valence and arousal", _maps({"": total}, "Where the texts lie")),
            Section("Words", _words(summary, total, "The words that most often led to each label")),
        ]
    if groups:
        chart = Chart("Share of each group's rows", group_shares(summary))
        maps = _maps(dict(list(groups.items())[:_MOST_MAPS]), "Where the largest groups' texts lie")
        words = [table for name in groups for table in _words(summary, groups[name], name, 6)]
        sections += [
            Section(f"Emotions by {summary.by}", [chart, _group_table(summary), *maps]),
            Section(f"Words by {summary.by}", words),
        ]
    rejected = [f"Unreadable rows set aside: {summary.rejected_rows:,}."]
    sections.append(Section("Notes", [*rejected * bool(summary.rejected_rows), *summary.notes]))
    subtitle = f"Rows: {total.rows:,}. Model: {summary.model[:19]}."
    write_page(path, "Emotions in the texts", sections, subtitle)


def shares(summary: Summary) -> Figure:
    """Draw each label's share of all rows."""
    counts, colours = _counts(summary, summary.total), _colours(summary)
    figure, [axes] = new_figure(height=0.7 + 0.32 * len(counts))
    widths = np.array(counts) / max(summary.total.rows, 1)
    bars = axes.barh(range(len(counts)), widths, color=colours)
    axes.bar_label(
        bars, [f"{w:.1%} ({n:,})" for w, n in zip(widths, counts, strict=True)], padding=4
    )
    axes.set_yticks(range(len(counts)), [plain(name) for name in _labels(summary)])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.margins(x=0.22)
    axes.invert_yaxis()
    return figure


def group_shares(summary: Summary) -> Figure:
    """Draw the labels' shares as one stacked bar per group."""
    groups = _largest_first(summary.groups)
    widths = np.array([np.divide(_counts(summary, group), group.rows) for group in groups.values()])
    figure, [axes] = new_figure(height=1.2 + 0.3 * len(groups))
    starts = np.cumsum(widths, axis=1) - widths
    for index, (name, colour) in enumerate(zip(_labels(summary), _colours(summary), strict=True)):
        at, width, left = range(len(groups)), widths[:, index], starts[:, index]
        axes.barh(at, width, left=left, color=colour, label=plain(name))
    axes.set_yticks(range(len(groups)), [plain(name) for name in groups])
    axes.set(xlim=(0, 1), ylim=(len(groups) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def valence_arousal_maps(tallies: Mapping[str, Tally]) -> Figure:
    """Draw where the texts of each tally lie, under its name. Darker is more texts."""
    columns = min(len(tallies), 4)
    rows, side = -(-len(tallies) // columns), min(8.5 / columns, 4.6)
    figure, panels = new_figure(side * columns, side * rows + 0.3, rows=rows, columns=columns)
    for axes, (name, tally) in zip(panels, tallies.items(), strict=False):
        counts = tally.histogram.T
        shades = PowerNorm(0.5, 0, max(counts.max(), 1))
        extent = (*MAP_RANGE, *MAP_RANGE)
        axes.imshow(counts, _DENSITY, shades, origin="lower", extent=extent, interpolation="none")
        axes.axhline(5, color=GREY, linewidth=0.5)
        axes.axvline(5, color=GREY, linewidth=0.5)
        axes.set(xticks=range(1, 10, 2), yticks=range(1, 10, 2))
        axes.set_title(plain(name), fontsize=9)
    for axes in panels[len(tallies) :]:
        axes.set_visible(False)
    figure.supxlabel("valence: unpleasant to pleasant", fontsize=10)
    figure.supylabel("arousal: calm to excited", fontsize=10)
    return figure


def _labels(summary: Summary) -> list[str]:
    return [*summary.emotions, _UNLABELLED]


def _counts(summary: Summary, tally: Tally) -> list[int]:
    return [*(tally.emotions[name] for name in summary.emotions), tally.unlabelled]


def _colours(summary: Summary) -> list[str]:
    return [*emotion_colours(summary.emotions).values(), "#dfe3e8"]


def _largest_first(groups: Mapping[str, Tally]) -> dict[str, Tally]:
    order = sorted(groups, key=lambda name: (name == OTHER_GROUPS, -groups[name].rows, name))
    return {name: groups[name] for name in order}


def _headline(summary: Summary) -> str:
    total = summary.total
    if not total.rows:
        return "The input has no rows."
    felt = {name: count for name, count in total.emotions.items() if name != "neutral"}
    if not felt:
        return "No text shows an emotion."
    leaders = sorted(name for name, count in felt.items() if count == max(felt.values()))
    subject, each = ("emotion is", "") if len(leaders) == 1 else ("emotions are", " each")
    return (
        f"{sum(felt.values()) / total.rows:.0%} of the rows show an emotion. The commonest "
        f"{subject} {', '.join(leaders)}, with {total.share(leaders[0]):.0%} of all rows{each}."
    )


def _maps(tallies: Mapping[str, Tally], caption: str) -> list[Chart]:
    if not any(tally.cells for tally in tallies.values()):
        return []
    return [Chart(f"{caption}; darker is more texts", valence_arousal_maps(tallies))]


def _words(summary: Summary, tally: Tally, caption: str, n: int = 10) -> list[Table]:
    rows = [
        [emotion, ", ".join(f"{word[:40]} ({count:,})" for word, count in found)]
        for emotion in summary.emotions
        if (found := tally.top_words(emotion, n))
    ]
    return [Table(caption, ["label", "words (times)"], rows)] if rows else []


def _group_table(summary: Summary) -> Table:
    rows: list[list[Cell]] = [
        [name, group.rows, *(f"{count / group.rows:.1%}" for count in _counts(summary, group))]
        for name, group in _largest_first(summary.groups).items()
    ]
    return Table("The same in figures", [summary.by or "", "rows", *_labels(summary)], rows)
