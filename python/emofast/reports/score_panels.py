"""The charts of the report on scored rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.ticker import EngFormatter, FixedLocator, FuncFormatter, MaxNLocator

from emofast._kernels.arrays import Array
from emofast.findings.arcs import Arc
from emofast.findings.contrasts import Contrast
from emofast.findings.gathering import NORM_RANGE
from emofast.findings.shares import Shares
from emofast.reports.drawing import GREY, emotion_colours, plain
from emofast.reports.panels import Panel

if TYPE_CHECKING:
    from emofast.findings.topic_model import Topics

UNLABELLED = "no label"
# Below it, a share is drawn hollow.
FEW_ROWS = 10
# Of a model with more, only the commonest get a chart each.
MOST_EMOTIONS = 7

_INK = "#27346b"
_MOST_BARS = 12  # rarer labels share one more
_MOST_MARKERS = 40  # more points get small ones, or they would touch
_BAR_HEIGHT = 0.24  # inches: a line of 9 points, and some air
_LONGEST_NAME = 22  # characters; a longer one leaves its bar no room
# The mean width of a character of 9 points, in inches.
_CHARACTER_WIDTH = 0.075
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.44, "year": 365.25}
_LEAST_SHARE_JOINED = 0.8  # see `_joined`
_MOST_TICKS = 5  # dates that fit under a panel
# For ticks that step by years, months, days, hours, minutes and seconds: their labels, those of
# the ticks that start a larger unit, and what stands in the corner.
_TICK_FORMATS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%d %b"]
_ZERO_FORMATS = ["%Y", "%Y", "%d %b", "%d %b", "%H:%M", "%d %b"]
_CORNER_FORMATS = ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%Y"]
_DENSITY = LinearSegmentedColormap.from_list("density", ["#ffffff", "#7fb0d8", "#14305a"])


class _Bar(NamedTuple):
    name: str
    share: float
    label: str
    colour: str


def shares_panel(total: Shares) -> Panel:
    """Each label's share of all rows."""
    [counts], [rows] = total.counts, total.rows
    shown = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    colours = emotion_colours(total.emotions)
    bars = [(name := total.emotions[place], counts[place], colours[name]) for place in shown]
    rest = {"other labels": counts.sum() - counts[shown].sum(), UNLABELLED: rows - counts.sum()}
    bars += [(name, count, "#dfe3e8") for name, count in rest.items() if count]
    shares = [count / max(rows, 1) for _, count, _ in bars]
    labelled = [
        _Bar(plain(name, _LONGEST_NAME), share, f"{share:.0%} ({count:,})", colour)
        for (name, count, colour), share in zip(bars, shares, strict=True)
    ]
    return _bars_panel("Share of all rows", labelled)


def topics_panel(title: str, topics: "Topics", colour: str = _INK) -> Panel:
    """Each topic's share of the texts, beside its first words."""
    bars = [
        _Bar(plain(", ".join(words[:3])), share, f"{share:.0%}", colour)
        for words, share in zip(topics.words, topics.shares, strict=True)
    ]
    return _bars_panel(title, bars)


def _bars_panel(title: str, bars: Sequence[_Bar]) -> Panel:
    def draw(axes: Axes) -> None:
        widths = [bar.share for bar in bars]
        drawn = axes.barh(range(len(bars)), widths, color=[bar.colour for bar in bars])
        axes.bar_label(drawn, [bar.label for bar in bars], padding=4, fontsize=9)
        _name_rows(axes, names)
        axes.set(xticks=[], xlim=(0, 1.6 * max(widths, default=0) or 1))
        axes.spines["bottom"].set_visible(False)

    names = [bar.name for bar in bars]
    return _rows_panel(title, draw, names)


def group_panel(groups: Shares, emotion: int) -> Panel:
    """An emotion's share in each named group, with its interval, against that of all rows."""
    colour = emotion_colours(groups.emotions)[groups.emotions[emotion]]
    names = [
        f"{plain(name, _LONGEST_NAME)} ({rows:,})"
        for name, rows in zip(groups.keys["name"], groups.rows, strict=True)
    ]

    def draw(axes: Axes) -> None:
        share, low, high = (each[:, emotion] for each in (groups.fractions, *groups.intervals))
        places, sure = np.arange(len(groups)), groups.rows >= FEW_ROWS
        axes.axvline(
            groups.counts[:, emotion].sum() / groups.rows.sum(), color=GREY, lw=0.8, ls=":"
        )
        axes.hlines(places, low, high, color=colour, lw=np.where(sure, 3, 1), alpha=0.45)
        faces = np.where(sure, colour, "white").tolist()
        axes.scatter(share, places, 28, faces, edgecolors=colour, zorder=3)
        _name_rows(axes, names)
        top = _top(high, sure)
        axes.set_xlim(-0.03 * top, top)
        axes.xaxis.set(major_locator=_few_ticks(), major_formatter=_percent)

    return _rows_panel(groups.emotions[emotion], draw, names)


def sequence_panel(groups: Shares, emotion: int) -> Panel:
    """An emotion's share along named groups that have an order, such as chapters."""
    names = groups.keys["name"].to_list()

    def name_at(place: float, _: object) -> str:
        return plain(names[int(place)], 12) if 0 <= place < len(names) else ""

    def draw(axes: Axes) -> None:
        _draw_course(axes, np.arange(len(groups)), 1, groups, [emotion])
        ticks = MaxNLocator(8 if max(map(len, names)) < 5 else 3, integer=True)
        axes.xaxis.set(major_locator=ticks, major_formatter=FuncFormatter(name_at))

    return Panel(groups.emotions[emotion], draw)


def time_panel(
    title: str,
    periods: Shares,
    every: str,
    emotions: Sequence[int],
    *,
    stretches: Sequence[Contrast] = (),
    scaled_for: Sequence[Shares] = (),
) -> Panel:
    """Some emotions' shares in each period. Panels that are `scaled_for` the same share axes."""
    days = _days(periods)

    def draw(axes: Axes) -> None:
        step = _DAYS[every]
        _draw_course(axes, days, step, periods, emotions, scaled_for)
        for stretch in stretches:
            if stretch.emotion in [periods.emotions[emotion] for emotion in emotions]:
                start, end = days[stretch.start] - step / 2, days[stretch.stop - 1] + step / 2
                axes.axvspan(start, end, color=GREY, alpha=0.16, lw=0, zorder=0)
        _date_axis(axes, np.concatenate([days, *map(_days, scaled_for)]), step)
        if len(emotions) > 1:
            _legend(axes)

    return Panel(title, draw)


def volume_panel(periods: Shares, every: str) -> Panel:
    """The number of rows in each period."""

    def draw(axes: Axes) -> None:
        days, step = _days(periods), _DAYS[every]
        edges, heights = _steps(days, step, periods.rows.astype(float))
        axes.fill_between(edges, heights, color=GREY, lw=0)
        axes.set_ylim(0)
        axes.yaxis.set(major_locator=_few_ticks(integer=True), major_formatter=EngFormatter(sep=""))
        _date_axis(axes, days, step)

    return Panel(f"rows per {every}", draw)


def valence_panel(arc: Arc, title: str = "valence: unpleasant (1) to pleasant (9)") -> Panel:
    """A document's valence, with its highest and lowest point."""

    def draw(axes: Axes) -> None:
        mean = np.nanmean(arc.valence)
        axes.plot(arc.positions, arc.valence, color=_INK)
        for side, colour in (np.maximum, "#e8b010"), (np.minimum, "#3274b8"):
            axes.fill_between(arc.positions, side(arc.valence, mean), mean, color=colour, alpha=0.3)
        for peak in arc.peaks[:2]:
            axes.plot(peak.position, peak.value, "o", color=_INK, markersize=5, clip_on=False)
        axes.yaxis.set_major_locator(_few_ticks())
        _position_axis(axes, arc)

    return Panel(title, draw)


def arc_panels(arc: Arc, emotions: Sequence[str], *, joined: bool = False) -> list[Panel]:
    """A document's valence, and its emotions: each in a panel, or `joined` in one."""
    colours = emotion_colours(emotions)
    peaks = {peak.name: peak for peak in arc.peaks}

    def draw(names: Sequence[str], axes: Axes) -> None:
        for name in names:
            colour, peak = colours[name], peaks[name]
            axes.plot(arc.positions, arc.shares[name], color=colour, label=plain(name, 12))
            axes.plot(peak.position, peak.value, "o", color=colour, markersize=5, clip_on=False)
            if not joined:
                axes.fill_between(arc.positions, arc.shares[name], color=colour, alpha=0.15, lw=0)
        _share_axis(axes, max(peaks[name].value for name in names) * (1.5 if joined else 1.1))
        _position_axis(axes, arc)
        if joined:
            _legend(axes)

    shown = list(arc.shares)[:MOST_EMOTIONS]
    sets = {name: [name] for name in shown}
    if joined and shown:
        sets = {"emotions": shown}
    valence = [] if np.isnan(arc.valence).all() else [valence_panel(arc)]
    return valence + [Panel(title, partial(draw, names)) for title, names in sets.items()]


def map_panel(norm_map: Array) -> Panel:
    """Where the texts lie by valence and arousal. Darker is more texts."""

    def draw(axes: Axes) -> None:
        shades, extent = PowerNorm(0.5, 0, max(norm_map.max(), 1)), (*NORM_RANGE, *NORM_RANGE)
        axes.imshow(
            norm_map.T, _DENSITY, shades, origin="lower", extent=extent, interpolation="none"
        )
        axes.axhline(5, color=GREY, linewidth=0.5)
        axes.axvline(5, color=GREY, linewidth=0.5)
        axes.set(xticks=range(1, 10, 2), yticks=range(1, 10, 2))
        axes.set_xlabel("valence: unpleasant to pleasant", fontsize=9)
        axes.set_ylabel("arousal: calm to excited", fontsize=9)

    return Panel("Where the texts lie; darker is more", draw, 3.6)


def _draw_course(
    axes: Axes,
    places: Array,
    step: float,
    shares: Shares,
    emotions: Sequence[int],
    scaled_for: Sequence[Shares] = (),
) -> None:
    """Lines with bands for their intervals, which break where a period has no rows."""
    colours = emotion_colours(shares.emotions)
    sure = shares.rows >= FEW_ROWS
    joined = _joined(shares)
    gaps = _gaps(places, step)
    for emotion in emotions:
        colour = colours[name := shares.emotions[emotion]]
        share, low, high = (each[:, emotion] for each in (shares.fractions, *shares.intervals))
        (edges, lows), (_, highs) = (
            _steps(places, step, np.where(joined, end, np.nan)) for end in (low, high)
        )
        axes.fill_between(edges, lows, highs, color=colour, alpha=0.18, lw=0)
        line = (
            np.insert(1.0 * each, gaps, np.nan)
            for each in (places, np.where(joined, share, np.nan))
        )
        size = 3.5 if len(places) <= _MOST_MARKERS else 1.5
        axes.plot(*line, "o-", color=colour, lw=1.4, markersize=size, label=plain(name, 12))
        axes.plot(places[~sure], share[~sure], "o", color=colour, mfc="white", ms=3.5, mew=0.6)
    tops = (
        _top(each.intervals[1][:, emotions].max(axis=1), _joined(each))
        for each in scaled_for or [shares]
    )
    _share_axis(axes, max(tops) * (1.2 if len(emotions) > 1 else 1))


def _joined(shares: Shares) -> Array:
    """The points that the line runs through: all, if leaving out the small ones would shred it."""
    sure: Array = shares.rows >= FEW_ROWS
    return sure if sure.mean() >= _LEAST_SHARE_JOINED else np.ones_like(sure)


def _gaps(places: Array, step: float) -> Array:
    return np.flatnonzero(np.diff(places) > 1.5 * step) + 1


def _steps(places: Array, step: float, values: Array) -> tuple[Array, Array]:
    """The outline of values that each hold for a step around their place."""
    gaps = _gaps(places, step)
    edges = (places[:, None] + [-step / 2, step / 2]).ravel()
    return np.insert(edges, 2 * gaps, np.nan), np.insert(values.repeat(2), 2 * gaps, np.nan)


def _top(highs: Array, sure: Array) -> float:
    """The end of an axis. The wide intervals of a few rows do not set it."""
    return 1.05 * float(highs[sure].max() if sure.any() else 1)


def _days(periods: Shares) -> Array:
    days: Array = dates.date2num(periods.keys["period"].cast(pl.Datetime).to_numpy())
    return days


def _date_axis(axes: Axes, days: Array, step: float) -> None:
    last_day = dates.date2num(np.datetime64("9999-12-31"))
    axes.set_xlim(days.min() - step / 2, min(days.max() + step / 2, last_day))
    starts = np.unique(days).tolist()
    is_short = np.ptp(days) < _MOST_TICKS * step  # Ticks would fall between the periods.
    # Round days of the month would put the 29th next to the 1st.
    is_by_days = _MOST_TICKS < np.ptp(days) < _DAYS["month"] * 2
    spaced = dates.AutoDateLocator(None, 3, _MOST_TICKS + 2, interval_multiples=not is_by_days)
    ticks = FixedLocator(starts) if is_short else spaced
    names = dates.ConciseDateFormatter(ticks, None, _TICK_FORMATS, _CORNER_FORMATS, _ZERO_FORMATS)
    axes.xaxis.set(major_locator=ticks, major_formatter=names)
    axes.xaxis.get_offset_text().set_fontsize(8)


def _position_axis(axes: Axes, arc: Arc) -> None:
    axes.set_xlim(0, arc.positions[-1])
    axes.set_xlabel("minutes" if arc.is_timed else "through the text", fontsize=8, labelpad=2)
    if not arc.is_timed:
        axes.xaxis.set_major_formatter(_percent)


def _share_axis(axes: Axes, top: float) -> None:
    axes.set_ylim(0, top)
    ticks = [tick for tick in _few_ticks().tick_values(0, top) if tick <= min(top, 1)]
    axes.set_yticks(ticks, list(map(_percent, ticks)))


def _percent(share: float, _: object = None) -> str:
    return f"{100 * share:g}%"


def _few_ticks(*, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(4, steps=[1, 2, 5, 10], integer=integer)


def _legend(axes: Axes) -> None:
    spacing = {"handlelength": 1, "columnspacing": 0.8, "borderaxespad": 0, "labelspacing": 0.1}
    axes.legend(loc="upper left", ncols=4, frameon=False, fontsize=8, **spacing)


def _rows_panel(title: str, draw: Callable[[Axes], None], names: Sequence[str]) -> Panel:
    margin = 0.2 + _CHARACTER_WIDTH * max(map(len, names), default=0)
    return Panel(title, draw, 0.8 + _BAR_HEIGHT * max(len(names), 2), margin)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
