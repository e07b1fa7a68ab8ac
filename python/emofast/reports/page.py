"""One self-contained HTML page, made of sections of sentences, tables and charts."""

import base64
import io
import math
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | int | float | None

_FIGURES = re.compile(r"(?:[-–<\d.,%/() ]|\bto\b)*")


@dataclass(frozen=True)
class ReportTable:
    """Rows of cells under a header. Columns of numbers are set to the right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        """Whether the column holds only figures, be they spelled out as shares or intervals."""
        cells = (row[column] for row in self.rows)
        return all(_FIGURES.fullmatch(cell) for cell in cells if isinstance(cell, str))


@dataclass(frozen=True)
class Chart:
    """A matplotlib figure and its caption."""

    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Panels:
    """Small charts that stand side by side, or under each other on a phone."""

    caption: str
    charts: Sequence[Chart]
    note: str = ""


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    sentences: Sequence[str]


@dataclass(frozen=True)
class CardEntry:
    """A heading, a remark beside it, and quotes. Every second piece of a quote is marked."""

    heading: str
    remark: str = ""
    quotes: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Card:
    """Entries under a title, with an edge in a CSS colour."""

    title: str
    colour: str
    entries: Sequence[CardEntry]
    note: str = ""


@dataclass(frozen=True)
class Cards:
    """Cards that stand side by side, or under each other on a phone."""

    cards: Sequence[Card]
    note: str = ""


PageBlock = str | ReportTable | Chart | Panels | Bullets | Cards


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A ``str`` is a paragraph."""

    title: str
    blocks: Sequence[PageBlock]


def format_cell(cell: Cell) -> str:
    """Spell a cell: counts with separators, figures to three places, a dash if undefined."""
    if isinstance(cell, str):
        return cell
    if cell is None or math.isnan(cell):
        return "–"
    return f"{cell:z.3f}" if isinstance(cell, float) else f"{cell:,}"


def shorten(text: str, longest: int) -> str:
    """A text of at most so many characters, which ends in an ellipsis if it was cut."""
    return text if len(text) <= longest else text[: longest - 1] + "…"


def span(interval: tuple[float, float] | None) -> str | None:
    """An interval as a cell."""
    if interval is None or math.isnan(interval[0]):
        return None
    return " to ".join(map(format_cell, interval))


def render_page(title: str, sections: Sequence[Section], subtitle: str = "") -> str:
    """Build the page. Every string is shown as text, whatever markup it holds.

    Parameters
    ----------
    title : str
    sections : sequence of Section
        Those without blocks are left out.
    subtitle : str, optional

    Returns
    -------
    str
        HTML that runs no script and loads nothing.
    """
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("emofast.reports", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(cell=format_cell, data_url=_data_url)
    template = environment.get_template("page.html")
    return template.render(title=title, subtitle=subtitle, sections=sections)


def write_page(
    path: str | os.PathLike[str], title: str, sections: Sequence[Section], subtitle: str = ""
) -> None:
    """Write the page of `render_page` to `path`, whole or not at all."""
    from emofast.tables import atomic_path

    html = render_page(title, sections, subtitle)
    with atomic_path(path) as temporary:
        temporary.write_text(html, encoding="utf-8", errors="replace")


def figure_bytes(figure: "Figure", format: str, dpi: int = 100) -> bytes:
    """A figure as "svg" or "png", the same bytes each time."""
    import matplotlib

    file = io.BytesIO()
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "emofast"})
    with settings, warnings.catch_warnings():
        # Text stays text in the SVG, so the browser supplies the scripts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format=format, dpi=dpi, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _data_url(figure: "Figure") -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(figure_bytes(figure, "svg")).decode()
