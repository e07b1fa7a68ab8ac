"""The figures of an evaluation. Each draws on the axes that it is given, or on new ones."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emofast.emotion.categories import NORM_NAMES
from emofast.errors import InputError
from emofast.evaluation import Comparison, Evaluation, text_points, threshold_curve
from emofast.reports.drawing import GREY, SERIES_COLOURS, emotion_colours, new_figure, plain
from emofast.reports.evaluation_tables import with_baseline

MOST_CLASSES = 15  # a larger matrix would not be legible on a page

_BESIDE: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1.02, 0.5), "frameon": False}


def plot_measures(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Draw each method's macro precision, recall and F1 as bars: the paper's Figure 2.

    Parameters
    ----------
    comparison : Comparison
        From `emofast.evaluation.compare`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> comparison = compare(["joy", "fear"], predictions={"mine": ["joy", "joy"]})
    >>> plot_measures(comparison).figure.savefig("measures.png")
    """
    ax = ax or new_figure(height=3.2)[1][0]
    rows = with_baseline(comparison)
    width = 0.8 / len(rows)
    for index, (name, result) in enumerate(rows):
        places = np.arange(3) - 0.4 + (index + 0.5) * width
        heights = result.macro.precision, result.macro.recall, result.macro.f1
        colour = _colour(index) if index < len(rows) - 1 else GREY
        bars = ax.bar(places, heights, 0.92 * width, color=colour, label=plain(name))
        ax.bar_label(bars, fmt="%.2f", fontsize=8, padding=2, rotation=90 * (len(rows) > 6))
    ax.set_xticks(range(3), ["precision", "recall", "F1"])
    ax.set(ylim=(0, 1.08), ylabel="mean over the classes")
    ax.legend(**_BESIDE)
    return ax


def plot_kappa(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Draw each method's kappa with its standard error: the paper's Figure 3.

    Parameters
    ----------
    comparison : Comparison
        From `emofast.evaluation.compare`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> comparison = compare(["joy", "fear"], predictions={"mine": ["joy", "joy"]})
    >>> [label.get_text() for label in plot_kappa(comparison).get_yticklabels()]
    ['mine']
    """
    results = comparison.methods
    ax = ax or new_figure(height=0.9 + 0.4 * len(results))[1][0]
    kappas, errors = np.array([(result.kappa, result.kappa_se) for result in results.values()]).T
    places = range(len(results))
    colours = [_colour(index) for index in places]
    ax.barh(places, np.nan_to_num(kappas), 0.6, xerr=errors, color=colours, capsize=4)
    for place in np.flatnonzero(np.isnan(kappas)):
        ax.text(0.01, float(place), "undefined", va="center", color=GREY)
    ax.set_yticks(places, [plain(name) for name in results])
    lowest = np.nanmin([0, *(kappas - errors)])
    ax.set(xlim=(1.1 * lowest, 1), ylim=(len(results) - 0.5, -0.5))
    ax.set_xlabel("Cohen's kappa, ± one standard error")
    return ax


def plot_confusion(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw the counts of gold against predicted labels, shaded by their share of each row.

    Parameters
    ----------
    evaluation : Evaluation
        Of many classes, the 15 commonest are drawn.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> [cell.get_text() for cell in plot_confusion(result).texts]
    ['1', '0', '1', '2']
    """
    confusion = evaluation.confusion
    counts = np.array(confusion.counts)
    support, k = counts.sum(axis=1), len(counts)
    rows = _largest(support, MOST_CLASSES)
    columns = [*rows, *(k + _largest(counts[:, k:].sum(axis=0), 6))]
    counts = counts[np.ix_(rows, columns)]
    shares = counts / support[rows, None]

    width = 1.8 + len(columns) * max(0.55, 0.1 * len(f"{counts.max():,}"))
    ax = ax or new_figure(width, 1.4 + 0.38 * len(rows))[1][0]
    ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black" if count else GREY
        ax.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
    answers = [plain(confusion.predicted[column] or "no answer") for column in columns]
    ax.set_xticks(np.arange(len(columns)) + 0.5, answers, rotation=35, ha="right")
    ax.set_yticks(np.arange(len(rows)) + 0.5, [plain(confusion.gold[row]) for row in rows])
    ax.set(xlabel="predicted", ylabel="gold", ylim=(len(rows), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_threshold(
    comparison: Comparison, ax: Axes | None = None, *, method: str | None = None
) -> Axes:
    """Draw macro F1 against the least score that an emotion needs, under which a text is neutral.

    Parameters
    ----------
    comparison : Comparison
        From `emofast.evaluation.compare`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    method : str, optional
        The name of one of the comparison's models. By default, the first.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> plot_threshold(comparison).get_xlabel()
    'the least score that an emotion needs'
    """
    curve = threshold_curve(comparison, method)
    ax = ax or new_figure(height=2.8)[1][0]
    ax.plot(curve.thresholds, curve.f1, color=SERIES_COLOURS[4], lw=2, label="F1, all items")
    ax.plot(curve.thresholds, curve.f1_of_kept, color=SERIES_COLOURS[0], label="F1, those kept")
    ax.plot(curve.thresholds, curve.kept, color=GREY, ls="--", label="share kept")
    evaluated = comparison.methods[method or next(iter(comparison.runs))].macro.f1
    ax.axhline(evaluated, color=SERIES_COLOURS[4], ls=":", label="F1 as evaluated")
    ax.set(xlabel="the least score that an emotion needs", ylim=(0, 1.03))
    ax.legend(**_BESIDE)
    return ax


def plot_space_3d(comparison: Comparison, ax: Any = None) -> Any:
    """Draw the texts by valence, arousal and dominance: the paper's Figure 1, in three dimensions.

    Parameters
    ----------
    comparison : Comparison
        Of many texts, a sample is drawn. The colour is the gold label.
    ax : mpl_toolkits.mplot3d.Axes3D, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    mpl_toolkits.mplot3d.Axes3D

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> plot_space_3d(comparison).get_zlabel()
    'dominance'
    """
    ax = ax or Figure(figsize=(8.5, 4.6), layout="constrained").add_subplot(projection="3d")
    if ax.name != "3d":
        raise InputError('These axes are flat. Make them with projection="3d".')
    ax.computed_zorder = False
    _scatter(ax, comparison, NORM_NAMES, depthshade=False)
    ax.set_box_aspect(None, zoom=0.92)
    ax.legend(**_BESIDE | {"bbox_to_anchor": (1.12, 0.5)}, markerscale=1.5)
    return ax


def plot_space_2d(
    comparison: Comparison,
    ax: Axes | None = None,
    *,
    x: str = "valence",
    y: str = "arousal",
    legend: bool = True,
) -> Axes:
    """Draw the texts on two of the three dimensions, with a ring at each gold class's mean.

    Parameters
    ----------
    comparison : Comparison
        From `emofast.evaluation.compare`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    x, y : {"valence", "arousal", "dominance"}
        The dimensions to draw across and upwards.
    legend : bool, default=True
        Whether to name the classes beside the axes.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> plot_space_2d(comparison, y="dominance").get_ylabel()
    'dominance'
    """
    if not {x, y} <= set(NORM_NAMES):
        raise InputError(f"Got x={x!r} and y={y!r}. Choose from {', '.join(NORM_NAMES)}.")
    ax = ax or new_figure(6, 4)[1][0]
    for colour, points in _scatter(ax, comparison, (x, y)):
        across, up = points.mean(axis=0)
        ax.scatter(across, up, s=70, color=colour, edgecolors="black", zorder=4)
    if legend:
        ax.legend(**_BESIDE, markerscale=1.5)
    return ax


def _scatter(
    ax: Any, comparison: Comparison, dimensions: tuple[str, ...], **style: Any
) -> list[tuple[str, np.ndarray]]:
    """Draw the commonest classes' texts, and return the colour and the points of each."""
    by_class = text_points(comparison)
    sizes = np.array([len(points) for points in by_class.values()])
    names = [comparison.gold.names[index] for index in _largest(sizes, MOST_CLASSES)]
    style |= {"s": 18 if sizes.sum() < 300 else 8, "alpha": 0.6, "linewidths": 0}
    drawn = []
    for name, colour in emotion_colours(names).items():
        points = by_class[name][:, [NORM_NAMES.index(dimension) for dimension in dimensions]]
        # Smaller classes lie on top, or the largest would hide them.
        layer = 3 - len(points) / (sizes.sum() + 1)
        ax.scatter(*points.T, color=colour, label=plain(name), zorder=layer, **style)
        drawn += [(colour, points)] if len(points) else []
    ax.set(**{f"{axis}label": name for axis, name in zip("xyz", dimensions, strict=False)})
    return drawn


def _largest(sizes: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.argsort(-sizes, kind="stable")[:most])


def _colour(index: int) -> str:
    return SERIES_COLOURS[index % len(SERIES_COLOURS)]
