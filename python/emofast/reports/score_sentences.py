"""What happened, in the few sentences that open the report on scored rows."""

import polars as pl

from emofast.emotion.categories import NEUTRAL
from emofast.findings.arcs import Arc, Peak
from emofast.findings.contrasts import Contrast
from emofast.findings.story import Story
from emofast.findings.views import Grouping

# Of each kind, so that all fit the first screen.
_MOST_STRETCHES = 2
_MOST_GROUPS = 2
_MOST_THEMES = 2
_LONGEST_NAME = 60  # characters; a longer one would swamp its sentence
# The topics of fewer are on the page, but are no headline.
_LEAST_TEXTS_OF_A_THEME = 30


def opening(story: Story) -> list[str]:
    """How much of each emotion there is, then when, where and about what."""
    if not story.rows:
        return ["The input has no rows."]
    sentences = [_how_much(story)]
    if timeline := story.timeline:
        found = [tell_stretch(story, stretch) for stretch in timeline.stretches[:_MOST_STRETCHES]]
        sentences += found or [f"No {timeline.every} stands out from the others."]
    for grouping in story.groupings[: len(story.findings.breakdown.question.by)]:
        # The strongest of each emotion: a second group with more joy is no news.
        contrasts = {each.emotion: each for each in reversed(grouping.contrasts)}.values()
        strongest = sorted(contrasts, key=lambda each: -each.strength)[:_MOST_GROUPS]
        found = [_who(story, grouping, contrast) for contrast in strongest]
        sentences += [" ".join(found) or f"No group of “{grouping.title}” stands out."]
    if arc := story.main_arc:
        sentences += _course(arc)
    felt = [
        (label, themes)
        for label, themes in story.themes.items()
        if label != NEUTRAL and len(themes.rows) >= _LEAST_TEXTS_OF_A_THEME
    ]
    for label, themes in felt[:_MOST_THEMES]:
        topics = list(zip(themes.topics.words, themes.topics.shares, strict=True))[:3]
        listed = _listed([f"“{words[0]}” ({share:.0%})" for words, share in topics])
        sentences.append(f"The main topics of {label}: {listed}.")
    return sentences


def percent(share: float) -> str:
    """A share, with a decimal only where it would round to nothing."""
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def position(arc: Arc, peak: Peak) -> str:
    """Where in its document a peak is."""
    if arc.is_timed:
        minutes, seconds = divmod(round(60 * peak.position), 60)
        return f"at {minutes}:{seconds:02}"
    share = f"{peak.position:.0%}"
    return {"0%": "at the start", "100%": "at the end"}.get(share, f"{share} of the way in")


def _how_much(story: Story) -> str:
    total = story.total
    if not total.commonest:
        return "No text shows an emotion."
    [shares] = total.fractions
    leaders = [f"{total.emotions[at]} ({percent(shares[at])})" for at in total.commonest[:3]]
    felt = percent(shares[total.commonest].sum())
    if NEUTRAL not in total.emotions:
        return f"The commonest labels: {_listed(leaders)}."
    return f"{felt} of the rows show an emotion, most often {_listed(leaders)}."


def tell_stretch(story: Story, stretch: Contrast) -> str:
    """How far an emotion moved and when; for a rise, also where and about what."""
    assert story.timeline
    sentence = (
        f"{_capitalised(stretch.emotion)} {'rose' if stretch.is_rise else 'fell'} to "
        f"{percent(stretch.share)} {story.timeline.spell(stretch)}, "
        f"against {percent(stretch.elsewhere)} at other times"
    )
    if not stretch.is_rise:
        return sentence + "."
    if behind := story.group_behind(stretch):
        sentence += f", mostly where {_group(*behind)}"
    return sentence + _about(story, stretch, story.timeline.during(stretch))


def _who(story: Story, grouping: Grouping, contrast: Contrast) -> str:
    return (
        f"Where {_group(grouping, contrast.start)}, {contrast.emotion} is "
        f"{percent(contrast.share)}, against {percent(contrast.elsewhere)} elsewhere"
    ) + _about(story, contrast, grouping.holds(contrast.start))


def _about(story: Story, contrast: Contrast, chosen: pl.Expr) -> str:
    themes = story.themes.get(contrast.emotion)
    if themes is None or (topic := themes.topic_of(chosen)) is None:
        return "."
    return f", often about “{', '.join(themes.topics.words[topic][:3])}”."


def _course(arc: Arc) -> list[str]:
    peaks = {peak.name: position(arc, peak) for peak in arc.peaks}
    sentences = []
    if peaks.get("highest valence") != peaks.get("lowest valence"):
        sentences.append(
            f"“{arc.title[:_LONGEST_NAME]}” is darkest {peaks['lowest valence']}, "
            f"and brightest {peaks['highest valence']}."
        )
    if names := list(arc.shares)[:3]:
        sentences.append(f"Its peaks: {_listed([f'{name} {peaks[name]}' for name in names])}.")
    return sentences


def _group(grouping: Grouping, place: int) -> str:
    return f"{grouping.title} is “{grouping.name(place)[:_LONGEST_NAME]}”"


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
