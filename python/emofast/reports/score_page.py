"""The page on scored rows."""

import os
from collections.abc import Sequence

import emofast
from emofast.emotion.scoring import Scorer
from emofast.findings.arcs import LEAST_PASSAGES
from emofast.findings.shares import Shares
from emofast.findings.story import Story
from emofast.findings.views import Grouping, Timeline
from emofast.reports import score_charts as charts
from emofast.reports.page import Bullets, Cell, PageBlock, ReportTable, Section, write_page
from emofast.reports.panels import on_page
from emofast.reports.score_panels import FEW_ROWS, arc_panels, map_panel
from emofast.reports.score_sentences import opening, percent, tell_stretch
from emofast.reports.score_texts import TextSections

_MOST_STRETCHES = 10  # sentences under the timeline; the weaker ones are no news
_MOST_TABLE_ROWS = 200  # a longer table is not read
_MOST_TABLE_EMOTIONS = 30  # room for all those of the model fine
# With more documents, each gets two charts and no more.
_MOST_ARCS_IN_FULL = 2
_INTERVALS = f"95% intervals. A hollow point has fewer than {FEW_ROWS} rows."


def write_scores_report(
    story: Story,
    path: str | os.PathLike[str],
    *,
    source: str,
    model: str,
    scorer: Scorer,
    quotes: bool,
    notes: Sequence[str] = (),
) -> None:
    """Write one self-contained page.

    Parameters
    ----------
    story : Story
    path : path
    source, model : str
        What the page calls the input and the model.
    scorer : Scorer
        With ``explain=True``, to find the evidence that the rows do not bring.
    quotes : bool
        Whether the page may quote texts.
    notes : sequence of str
        Beside those of the findings.
    """
    findings, texts = story.findings, TextSections(story, scorer, quotes)
    sections = [Section("In short", [Bullets(opening(story))])]
    if story.rows:
        norm_map = [on_page("", [map_panel(findings.norm_map)])] * bool(findings.norm_map.any())
        sections = [
            Section("In short", [*sections[0].blocks, on_page("", charts.leading(story))]),
            Section("When", _when(story, story.timeline) if story.timeline else []),
            *(Section(f"By {each.title}", _who(each, story.timeline)) for each in story.groupings),
            *_arcs(story, texts),
            Section("About what", texts.topics()),
            Section("The strongest texts", texts.strongest()),
            Section("Words, valence and arousal", [*texts.words(), *norm_map]),
        ]
    sections.append(Section("Notes", [*notes, *findings.notes]))
    quoting = "quotes the data" if quotes and len(findings.sample) else "quotes no text"
    subtitle = (
        f"Rows: {story.rows:,}. Model: {model}. emofast {emofast.__version__}. This page {quoting}."
    )
    write_page(path, f"Emotions in {source}", sections, subtitle)


def _when(story: Story, timeline: Timeline) -> list[PageBlock]:
    every = timeline.every
    note = f"Bands are {_INTERVALS} Grey stretches stand out."
    if (asked := story.findings.breakdown.question.every) != every:
        note += f" The {asked}s are too many to draw."
    if timeline.strays:
        note += f" Rows with dates far from all others, and not drawn: {timeline.strays:,}."
    blocks: list[PageBlock] = [
        on_page(f"Share of each {every}'s rows", charts.over_time(timeline), note)
    ]
    told = [tell_stretch(story, stretch) for stretch in timeline.stretches[:_MOST_STRETCHES]]
    return [*blocks, Bullets(told)] if told else blocks


def _who(grouping: Grouping, timeline: Timeline | None) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    if panels := charts.by_group(grouping):
        blocks.append(on_page("Share of each group's rows", panels, f"With {_INTERVALS}"))
    is_long = grouping.is_ordered and len(grouping.groups) > _MOST_TABLE_ROWS
    groups = grouping.sequence() if is_long else grouping.largest(_MOST_TABLE_ROWS)
    blocks.append(_group_table(grouping.title, groups))
    if timeline and (panels := charts.by_group_over_time(grouping, timeline)):
        caption = f"The largest groups, per {timeline.every}"
        blocks.append(on_page(caption, panels, f"Bands are {_INTERVALS}"))
    return blocks


def _group_table(title: str, groups: Shares) -> ReportTable:
    shown = groups.commonest[:_MOST_TABLE_EMOTIONS]
    shares, (lows, highs), norms = groups.fractions, groups.intervals, groups.norms
    rows: list[list[Cell]] = [
        [
            name[:80],
            int(groups.rows[at]),
            *(
                f"{percent(shares[at, e])} ({100 * lows[at, e]:.0f}–{100 * highs[at, e]:.0f})"
                for e in shown
            ),
            f"{norms[at, 0]:.2f}".replace("nan", "–"),
        ]
        for at, name in enumerate(groups.keys["name"])
    ]
    header = [title, "rows", *(groups.emotions[emotion] for emotion in shown), "valence"]
    return ReportTable("The same in figures", header, rows, "In brackets, the 95% interval.")


def _arcs(story: Story, texts: TextSections) -> list[Section]:
    arcs, documents = story.findings.arcs, story.findings.documents
    joined = len(arcs) > _MOST_ARCS_IN_FULL
    sections = []
    for arc in arcs:
        caption = f"Smoothed over its {arc.passages:,} passages"
        note = "An emotion's curve is its share of the passages nearby. Dots mark the peaks."
        chart = on_page(caption, arc_panels(arc, story.total.emotions, joined=joined), note)
        peaks = texts.peaks(arc, 2) if joined else texts.peaks(arc)
        sections.append(Section(f"Through {arc.title[:80]}", [chart, *peaks]))
    if documents > len(arcs):
        left_out = (
            f"{len(arcs)} of the {documents:,} documents are drawn: the longest, "
            f"if they have {LEAST_PASSAGES} passages or more."
        )
        sections.insert(0, Section("Arcs", [left_out]))
    return sections
