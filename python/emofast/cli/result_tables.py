"""The tables of ``evaluate``, ``agree`` and ``reproduce`` on a terminal."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from emofast.cli.terminal import print_table

if TYPE_CHECKING:
    from emofast.reports.page import Cell, ReportTable


def print_tables(tables: Iterable["ReportTable"]) -> None:
    """Print the tables that have rows. An undefined figure is left blank."""
    for table in tables:
        if table.rows:
            rows = [list(map(_shown, row)) for row in table.rows]
            print_table(table.header, rows, title=table.caption)


def _shown(cell: "Cell") -> "Cell":
    if not isinstance(cell, float):
        return cell
    return None if math.isnan(cell) else round(cell, 3) + 0.0  # Adding zero makes 0 of -0.
