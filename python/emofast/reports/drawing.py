"""The look that all figures share: their axes, their colours, and users' text in them."""

import itertools
import re
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emofast.reports.page import figure_bytes, shorten

GREY = "#8a929b"
SERIES_COLOURS = (
    "#17a2a8", "#8c564b", "#d96fb4", "#a3a51f", "#27346b", "#f2937d", "#7fbfe8", "#1d5c45",
)  # fmt: skip

# Keyed by how the names begin, so that "sad" and "Sadness" look alike.
_EMOTION_COLOURS = {
    ("anger", "angry"): "#d1392f",
    ("disgust",): "#5a9a3c",
    ("fear",): "#8156b5",
    ("joy", "happ"): "#e8b010",
    ("sad",): "#3274b8",
    ("surprise",): "#ee7d22",
    ("neutral",): GREY,
}
_LONGEST_LABEL = 30  # characters; longer ones squeeze the axes


class _ShownFigure(Figure):
    """A notebook shows a plain figure only once pyplot has been imported."""

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png")


def emotion_colours(emotions: Iterable[str]) -> dict[str, str]:
    """Give each emotion a colour: its usual one if it has one that is free, else a spare."""
    usual, spare = dict(_EMOTION_COLOURS), itertools.cycle(SERIES_COLOURS)
    colours = {}
    for emotion in emotions:
        stems = next((stems for stems in usual if emotion.lower().startswith(stems)), None)
        colours[emotion] = usual.pop(stems) if stems else next(spare)
    return colours


def plain(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Fit a user's text for a figure: short, on one line, and never read as mathematics."""
    text = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    # A legend skips labels that start with an underscore.
    return re.sub("^_", "\u200b_", shorten(text, longest)).replace("$", r"\$")


def new_figure(
    width: float = 8.5, height: float = 3.5, *, rows: int = 1, columns: int = 1
) -> tuple[Figure, list[Axes]]:
    """Start a figure, sized in inches, without pyplot's global state; axes come row by row."""
    figure = _ShownFigure(figsize=(width, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(color=GREY)
        axes.set_axisbelow(True)
    return figure, panels
