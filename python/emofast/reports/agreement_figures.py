"""Busso and Narayanan's four figures: how the groups use the labels and the dimensions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Patch
from matplotlib.ticker import PercentFormatter

from emofast.agreement import results
from emofast.errors import InputError
from emofast.reports.drawing import GREY, emotion_colours, new_figure, plain

MOST_LABELS = 20  # more would not be legible across a page
MOST_ELLIPSES = 12  # more would hide each other, and run out of colours

_GROUP_COLOURS = {"self": "#e08a2e", "others": "#33577f"}
_GROUP_LINES = {"others": "solid", "self": "dashed"}


def label_shares(result: results.Agreement) -> Figure:
    """Draw each group's share of votes per label, for the commonest labels.

    Parameters
    ----------
    result : Agreement
        From `emofast.agreement.analyze`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> votes = {"ann": ["joy", "joy", "fear", "fear"], "bob": ["joy", "joy", "fear", "joy"]}
    >>> result = analyze(votes)
    >>> [float(bar.get_height()) for bar in label_shares(result).axes[0].patches]
    [0.625, 0.375]
    """
    labels = _commonest_labels(result)[:MOST_LABELS]
    if not labels:
        raise InputError("There are no labels to draw. Give ratings with a label column.")
    figure, [axes] = new_figure(height=3.3)
    shares = {name: [g.labels[label] for label in labels] for name, g in result.groups.items()}
    _side_by_side(axes, range(len(labels)), shares)
    slanted = len(labels) * max(map(len, labels)) > 90
    axes.set_xticks(range(len(labels)), [plain(label) for label in labels])
    axes.tick_params("x", labelrotation=40 if slanted else 0)
    for tick in axes.get_xticklabels() if slanted else ():
        tick.set(horizontalalignment="right", rotation_mode="anchor")
    axes.set_ylabel("share of votes")
    _group_legend(figure, axes)
    return figure


def dimension_histograms(result: results.Agreement) -> Figure:
    """Draw each group's raw ratings of valence, arousal and dominance.

    Parameters
    ----------
    result : Agreement
        From `emofast.agreement.analyze`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2], "rater": [*"abab"], "valence": [1, 2, 3, 3]}
    >>> result = analyze(ratings)
    >>> dimension_histograms(result).axes[0].get_xlabel()
    'valence'
    """
    if not result.dimension_alpha:
        raise InputError("There is no dimension to draw. Give valence, arousal or dominance.")
    figure, panels = new_figure(height=3, columns=len(result.dimension_alpha))
    for axes, name in zip(panels, result.dimension_alpha, strict=True):
        histograms = {group: figures.histograms[name] for group, figures in result.groups.items()}
        values = next(iter(histograms.values())).values
        _side_by_side(axes, values, {group: found.shares for group, found in histograms.items()})
        axes.set_xticks(values if len(values) < 10 else values[::5])
        axes.set_xlabel(name)
    top = max(axes.get_ylim()[1] for axes in panels)
    for axes in panels:
        axes.set_ylim(0, top)
    panels[0].set_ylabel("share of ratings")
    _group_legend(figure, panels[0])
    return figure


def imposed_ellipses(result: results.Agreement) -> Figure:
    """Draw the categories by valence and arousal, with the others' labels for both groups.

    Parameters
    ----------
    result : Agreement
        From `emofast.agreement.analyze`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2, 3, 3], "rater": [*"ababab"], "label": ["joy"] * 6}
    >>> ratings |= {"valence": [4, 5, 3, 4, 5, 5], "arousal": [3, 4, 2, 2, 4, 5]}
    >>> result = analyze(ratings)
    >>> len(imposed_ellipses(result).axes[0].patches)
    1
    """
    return _ellipses(result, "imposed")


def own_ellipses(result: results.Agreement) -> Figure:
    """Draw the categories by valence and arousal, with each group's own labels.

    Parameters
    ----------
    result : Agreement
        From `emofast.agreement.analyze`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from emofast.agreement import analyze
    >>> ratings = {"item": [1, 1, 2, 2, 3, 3], "rater": [*"ababab"], "label": ["joy"] * 6}
    >>> ratings |= {"valence": [4, 5, 3, 4, 5, 5], "arousal": [3, 4, 2, 2, 4, 5]}
    >>> result = analyze(ratings)
    >>> len(own_ellipses(result).axes[0].patches)
    1
    """
    return _ellipses(result, "own")


def _commonest_labels(result: results.Agreement) -> list[str]:
    groups = result.groups.values()
    labels = next(iter(groups)).labels
    return sorted(labels, key=lambda label: -np.nansum([group.labels[label] for group in groups]))


def _side_by_side(axes: Axes, at: Sequence[float], shares: Mapping[str, Sequence[float]]) -> None:
    width = 0.8 * (at[1] - at[0] if len(at) > 1 else 1) / len(shares)
    for index, (group, heights) in enumerate(shares.items()):
        centres = np.add(at, (index - (len(shares) - 1) / 2) * width)
        axes.bar(centres, heights, width, color=_GROUP_COLOURS[group], label=group)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="y", alpha=0.3)


def _group_legend(figure: Figure, axes: Axes) -> None:
    if len(axes.containers) > 1:
        figure.legend(handles=axes.containers, loc="outside upper right", ncols=2, frameon=False)


def _ellipses(result: results.Agreement, kind: str) -> Figure:
    if not result.ellipses[kind]:
        raise InputError("There is no ellipse to draw. Give more labels, valence and arousal.")
    # Both figures take their colours and their extent from both sets, so that they compare.
    every = [ellipse for found in result.ellipses.values() for ellipse in found]
    placed = {ellipse.label for ellipse in every}
    labels = [label for label in _commonest_labels(result) if label in placed][:MOST_ELLIPSES]
    colours = emotion_colours(sorted(labels))
    reach = 1.15 * max(max(abs(e.valence), abs(e.arousal)) + e.major for e in every) or 1

    figure, [axes] = new_figure(7, 5)
    shown = [ellipse for ellipse in result.ellipses[kind] if ellipse.label in colours]
    for found in shown:
        centre, colour = (found.valence, found.arousal), colours[found.label]
        outline = Ellipse(centre, 2 * found.major, 2 * found.minor, angle=found.angle, fill=False)
        outline.set(edgecolor=colour, linestyle=_GROUP_LINES[found.group], linewidth=1.8)
        axes.add_patch(outline)
        face = colour if found.group == "others" else "white"
        axes.plot(*centre, "o", color=colour, markerfacecolor=face, markersize=4)
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set(xlabel="valence (z-score)", ylabel="arousal (z-score)")
    drawn = sorted({ellipse.label for ellipse in shown})
    keys = [Patch(color=colours[label], label=plain(label)) for label in drawn]
    lines = [Line2D([], [], color="black", ls=_GROUP_LINES[g], label=g) for g in result.groups]
    figure.legend(handles=[*keys, *lines], loc="outside right upper", frameon=False)
    return figure
