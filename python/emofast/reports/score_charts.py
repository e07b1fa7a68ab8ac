"""Which charts the report on scored rows has. The page, the slides and notebooks share them."""

from dataclasses import replace

import numpy as np

from emofast.findings.groups import OTHERS
from emofast.findings.shares import Shares
from emofast.findings.story import Story
from emofast.findings.views import Grouping, Timeline
from emofast.reports import score_panels as draw
from emofast.reports.drawing import emotion_colours
from emofast.reports.panels import Panel

# More groups are pooled, or drawn as a line if they have an order.
_MOST_ROWS_IN_A_CHART = 15
_MOST_TIMELINES = 8  # groups with a panel each: four rows of the page
# More lines with bands hide each other.
_LINES_IN_A_PANEL = 3


def over_time(timeline: Timeline) -> list[Panel]:
    """A panel for each emotion, and one for the number of rows."""
    periods, every = timeline.periods, timeline.every
    emotions = _charted(periods, [stretch.emotion for stretch in timeline.stretches])
    panels = [
        draw.time_panel(periods.emotions[at], periods, every, [at], stretches=timeline.stretches)
        for at in emotions
    ]
    return [*panels, draw.volume_panel(periods, every)]


def by_group(grouping: Grouping) -> list[Panel]:
    """A panel for each emotion."""
    emotions = _charted(grouping.groups, [contrast.emotion for contrast in grouping.contrasts])
    if grouping.is_ordered and len(grouping.groups) > _MOST_ROWS_IN_A_CHART:
        sequence = grouping.sequence()
        return [draw.sequence_panel(sequence, emotion) for emotion in emotions]
    groups = grouping.largest(_MOST_ROWS_IN_A_CHART)
    return [draw.group_panel(groups, emotion) for emotion in emotions]


def by_group_over_time(grouping: Grouping, timeline: Timeline) -> list[Panel]:
    """A panel for each of the largest groups, with the emotions that moved or are commonest."""
    moved = [stretch.emotion for stretch in timeline.stretches]
    emotions = _charted(timeline.periods, moved, _LINES_IN_A_PANEL)
    largest = np.sort(np.argsort(-grouping.groups.rows, kind="stable")[:_MOST_TIMELINES]).tolist()
    courses = {
        f"{grouping.name(place)} ({periods.rows.sum():,})": periods
        for place in largest
        if grouping.name(place) != OTHERS and len(periods := timeline.of_group(grouping, place))
    }
    return [
        draw.time_panel(name, periods, timeline.every, emotions, scaled_for=list(courses.values()))
        for name, periods in courses.items()
        if emotions
    ]


def by_topic(story: Story) -> list[Panel]:
    """A panel for each emotion."""
    colours = emotion_colours(story.total.emotions)
    themes = list(story.themes.items())[: draw.MOST_EMOTIONS]
    return [draw.topics_panel(label, own.topics, colours[label]) for label, own in themes]


def leading(story: Story) -> list[Panel]:
    """For the first screen: the chart of the main finding, and the shares of all rows."""
    timeline, arc, main = story.timeline, story.main_arc, list[Panel]()
    contrasting = [grouping for grouping in story.groupings if grouping.contrasts]
    if timeline and (timeline.stretches or not (contrasting or arc)):
        emotion = timeline.stretches[0].emotion if timeline.stretches else None
        main = _one_of(over_time(timeline), emotion, f"per {timeline.every}")
    elif arc:
        main = draw.arc_panels(arc, story.total.emotions)[:1]
    elif contrasting:
        grouping = contrasting[0]
        main = _one_of(by_group(grouping), grouping.contrasts[0].emotion, f"by {grouping.title}")
    else:
        main = [replace(panel, title=f"topics of {panel.title}") for panel in by_topic(story)[:1]]
    return [*main, draw.shares_panel(story.total)]


def _one_of(panels: list[Panel], title: str | None, ending: str) -> list[Panel]:
    chosen = [panel for panel in panels if title in (None, panel.title)][:1]
    return [
        replace(panel, title=f"{panel.title.removesuffix(ending)} {ending}") for panel in chosen
    ]


def _charted(shares: Shares, standing_out: list[str], most: int = draw.MOST_EMOTIONS) -> list[int]:
    """The emotions to draw, commonest first. Those that stand out are never the ones left out."""
    wanted = dict.fromkeys([*map(shares.emotions.index, standing_out), *shares.commonest])
    return [emotion for emotion in shares.commonest if emotion in list(wanted)[:most]]
