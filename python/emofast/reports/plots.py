"""The report's charts for notebooks: each takes a scored frame and gives a matplotlib figure."""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure

from emofast.errors import InputError
from emofast.findings.arcs import LEAST_PASSAGES
from emofast.findings.breakdown import Breakdown, Question
from emofast.findings.gathering import gather
from emofast.findings.score_columns import ScoreColumns
from emofast.findings.summarizing import SOURCE, as_names, as_table, count_frame
from emofast.findings.topic_model import Topics
from emofast.findings.views import Grouping, Timeline
from emofast.reports import score_charts as charts
from emofast.reports.panels import as_figure
from emofast.reports.score_panels import arc_panels, shares_panel, topics_panel


def plot_shares(
    scored: Any, by: str | Iterable[str] | None = None, *, prefix: str | None = None
) -> Figure:
    """Draw each emotion's share of all rows, or of each group's with its interval.

    Parameters
    ----------
    scored, by, prefix
        As in `emofast.summarize`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import emofast
    >>> figure = plot_shares(emofast.score(["I am so happy", "I am furious"]))
    """
    breakdown = _count(scored, Question(as_names(by), prefix=prefix))
    if groupings := Grouping.all_of(breakdown):
        return as_figure(charts.by_group(groupings[-1]), f"By {groupings[-1].title}")
    return as_figure([shares_panel(breakdown.shares())])


def plot_time(
    scored: Any,
    time: str,
    every: str | None = None,
    by: str | Iterable[str] | None = None,
    **options: Any,
) -> Figure:
    """Draw each emotion's share over time, or with `by`, the largest groups' main emotions.

    Parameters
    ----------
    scored, time, every, by, **options
        As in `emofast.summarize`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import emofast, pyarrow as pa
    >>> posts = pa.table({"day": ["2025-03-01", "2025-03-02"], "text": ["So happy", "So sad"]})
    >>> figure = plot_time(emofast.score_frame(posts), "day")
    """
    breakdown = _count(scored, Question(as_names(by), time, every, **options))
    timeline, groupings = Timeline.of(breakdown), Grouping.all_of(breakdown)
    if timeline is None:
        raise InputError("Name the column of dates with `time=`.")
    panels = (
        charts.by_group_over_time(groupings[-1], timeline)
        if groupings
        else charts.over_time(timeline)
    )
    return as_figure(panels, f"Share of each {timeline.every}'s rows")


def plot_arc(scored: Any, *, prefix: str | None = None) -> Figure:
    """Draw the smoothed valence and emotions through the longest document.

    Parameters
    ----------
    scored : frame
        Scored with ``split=``, or subtitles.
    prefix : str, optional
        As in `emofast.summarize`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import emofast, pyarrow as pa
    >>> cues = {"begins": range(12), "ends": range(1, 13), "text": ["Sad"] * 6 + ["Happy"] * 6}
    >>> figure = plot_arc(emofast.score_frame(pa.table(cues)))
    """
    table = as_table(scored)
    scores = ScoreColumns.among(table.column_names, prefix, SOURCE)
    findings = gather(lambda _: [("", table)], table, scores, None, Question())
    if not findings.arcs:
        raise InputError(
            f"{SOURCE} has no document of {LEAST_PASSAGES} passages or more. "
            'Score a long text with `split="sentence"`.'
        )
    longest = max(findings.arcs, key=lambda arc: arc.passages)
    return as_figure(arc_panels(longest, findings.breakdown.emotions))


def plot_topics(topics: Topics) -> Figure:
    """Draw each topic's share of the texts, beside its first words.

    Parameters
    ----------
    topics : Topics
        From `emofast.topics`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import emofast
    >>> figure = plot_topics(emofast.topics(["My bag", "No bag", "A refund", "No refund"]))
    """
    return as_figure([topics_panel("Share of the texts", topics)])


def _count(scored: Any, question: Question) -> Breakdown:
    table, breakdown = count_frame(scored, question)
    if not len(table):
        raise InputError(f"{SOURCE} has no rows to draw.")
    return breakdown
