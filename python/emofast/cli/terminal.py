"""Showing users' text on a terminal as text, never as markup or escape codes."""

import errno
import platform
import re
import sys
from collections.abc import Iterable, Sequence

from emofast.cli.messages import with_flags

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """A value on one line, with its control characters spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(value))


def is_closed_pipe(error: BaseException) -> bool:
    """Whether a write failed because nothing reads it any more, as after ``| head``."""
    # Windows reports that as an invalid argument. So it does a bad file name, but gives the name.
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (is_invalid and platform.system() == "Windows")


def note(*lines: str) -> None:
    """Print lines to standard error, each once, if anything still reads it."""
    try:
        for line in dict.fromkeys(lines):
            print(printable(with_flags(line)), file=sys.stderr)
    except OSError as error:
        if not is_closed_pipe(error):
            raise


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


def spell(value: object) -> str:
    """A cell of a printed table."""
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else printable(value)
