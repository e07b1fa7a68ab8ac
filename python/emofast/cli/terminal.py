"""Showing users' text on a terminal as text, never as markup or escape codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from emofast.cli.messages import with_flags

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """A value on one line, with its control characters spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(value))


def note(message: str) -> None:
    """Print a line to standard error, if anything still reads it."""
    with suppress(BrokenPipeError):
        print(printable(with_flags(message)), file=sys.stderr)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None
) -> None:
    """Print a table to standard output. Numbers align right; None is left blank."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    body = list(rows)
    heading = Text(printable(title)) if title else None
    table = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for index, name in enumerate(headers):
        numeric = all(isinstance(row[index], int | float | None) for row in body)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in body:
        table.add_row(*(Text(spell(value)) for value in row))
    Console().print(table)


def spell(value: object, digits: int = 3) -> str:
    """A cell of a printed table."""
    if value is None:
        return ""
    return f"{value:.{digits}f}" if isinstance(value, float) else printable(value)
