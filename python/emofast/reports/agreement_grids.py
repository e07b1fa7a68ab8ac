"""Which labels raters confuse, and which raters agree, as shaded grids."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from emofast.agreement.ratings import FEW_RATINGS
from emofast.agreement.results import Agreement, Pair
from emofast.agreement.set_statistics import mean
from emofast.errors import InputError
from emofast.reports.drawing import GREY, new_figure, plain

MOST_ROWS = 16  # More cells would be too narrow for their figures on a page.
_DARK = 0.6  # From this shade on, a cell's figure is white.


def label_confusion(result: Agreement) -> Figure:
    """Draw what other raters say of an item, given one rater's label, for the commonest labels.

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
    >>> figure = label_confusion(analyze({"ann": ["joy", "awe"], "bob": ["joy", "joy"]}))
    >>> [cell.get_text() for cell in figure.axes[0].texts]
    ['67%', '33%', '100%', '0%']
    """
    labels = list(result.confusion)[:MOST_ROWS]
    if not labels:
        raise InputError("There is no confusion to draw. Give items that two raters labelled.")
    shares = np.array([[result.confusion[row][column] for column in labels] for row in labels])
    figure = _grid(labels, shares, "{:.0%}")
    figure.axes[0].set(ylabel="when one rater says", xlabel="another says")
    return figure


def pair_kappas(result: Agreement) -> Figure:
    """Draw the kappa of each pair, among the raters who share most items.

    Those who agree least come last. Without labels, it is the mean of the weighted kappas.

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
    >>> figure = pair_kappas(analyze({"ann": ["joy", "awe"], "bob": ["joy", "awe"]}))
    >>> [cell.get_text() for cell in figure.axes[0].texts]
    ['1.00', '1.00']
    """
    if not (kappas := defined_kappas(result)):
        raise InputError("There is no pair to draw. Give named raters who share items.")
    raters = list(dict.fromkeys(rater for pair in kappas for rater in pair))[:MOST_ROWS]
    grid = np.array([[kappas.get((min(a, b), max(a, b)), np.nan) for b in raters] for a in raters])
    order = np.argsort([-mean(row) for row in grid], kind="stable")
    return _grid([raters[index] for index in order], grid[np.ix_(order, order)], "{:z.2f}")


def defined_kappas(result: Agreement) -> dict[tuple[str, str], float]:
    """The one figure by which each pair is drawn. Pairs with few items yield to the others."""

    def kappa(pair: Pair) -> float:
        weighted = np.array(list(pair.weighted_kappa.values()))
        return pair.cohen_kappa if result.reading.labels else mean(weighted)

    pairs = [pair for pair in result.pairs if pair.items >= FEW_RATINGS] or result.pairs
    return {pair.raters: value for pair in pairs if not math.isnan(value := kappa(pair))}


def _grid(names: Sequence[str], values: np.ndarray, spelling: str) -> Figure:
    ticks, size = [plain(name) for name in names], len(names)
    margin = 0.08 * max(map(len, ticks))
    figure, [axes] = new_figure(1 + margin + 0.5 * size, 0.8 + 0.6 * margin + 0.34 * size)
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            colour = "white" if value > _DARK else "black" if value else GREY
            text = spelling.format(value)
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=9)
    places = np.arange(size) + 0.5
    axes.set_xticks(places, ticks, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, ticks)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
