"""Small charts, which a page sets side by side and a slide or a notebook gets as one figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emofast.reports.drawing import new_figure, plain
from emofast.reports.page import Chart, Panels

# In inches. Two fit a page's width, and one stays legible on a phone.
_WIDTH = 4.2
_LONGEST_TITLE = 44  # characters that fit that width
_ABOVE = 0.3  # inches of room for the title
_BELOW = 0.45  # and for the axis


@dataclass(frozen=True)
class Panel:
    """A title, and a function that draws under it.

    Attributes
    ----------
    height : float
        In inches.
    margin : float
        The inches that the labels of the vertical axis need.
    """

    title: str
    draw: Callable[[Axes], None]
    height: float = 2.1
    margin: float = 0.5


def on_page(caption: str, panels: Sequence[Panel], note: str = "") -> Panels:
    """Each panel as a figure of its own, so that they can wrap."""
    charts = []
    for panel in panels:
        figure, [axes] = new_figure(_WIDTH, panel.height)
        # Fixed margins line the panels up, and halve the time that drawing takes.
        figure.set_layout_engine(None)
        top, bottom = 1 - _ABOVE / panel.height, _BELOW / panel.height
        figure.subplots_adjust(left=panel.margin / _WIDTH, right=0.96, top=top, bottom=bottom)
        _draw(panel, axes, -panel.margin / (0.96 * _WIDTH - panel.margin))
        charts.append(Chart(panel.title, figure))
    return Panels(caption, charts, note)


def as_figure(panels: Sequence[Panel], title: str = "") -> Figure:
    """All panels in one figure, about as wide as a slide."""
    columns = 3 if len(panels) > 4 else min(len(panels), 2) or 1
    rows = -(-len(panels) // columns) or 1
    height = max((panel.height for panel in panels), default=1) * (1.5 if columns == 1 else 1.1)
    width = _WIDTH * (1.7 if columns == 1 else columns)
    figure, grid = new_figure(width, height * rows + 0.3, rows=rows, columns=columns)
    for panel, axes in zip(panels, grid, strict=False):
        _draw(panel, axes, 0)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    figure.suptitle(plain(title, 2 * _LONGEST_TITLE))
    return figure


def _draw(panel: Panel, axes: Axes, title_start: float) -> None:
    axes.tick_params(labelsize=9)
    title = plain(panel.title, _LONGEST_TITLE)
    axes.set_title(title, loc="left", x=title_start, y=1, fontsize=10, fontweight="bold")
    panel.draw(axes)
