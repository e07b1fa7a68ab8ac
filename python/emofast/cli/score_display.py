"""What a person sees of ``emofast score``: the progress bar, the rows and the closing summary."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from emofast.batch.planning import Target
from emofast.batch.run import OnProgress
from emofast.batch.run_summary import RunSummary
from emofast.cli.terminal import note, print_table, spell
from emofast.tables.stringify import as_text

SHOWN_ROWS = 100  # a few screens; more belong in a file
_SHOWN_CHARACTERS = 200  # of a cell, so that no row fills the screen
_SHOWN_WORDS = 5  # of the evidence, which comes strongest first
_ROOM_FOR_TEXT = 24  # A longer cell is folded, so it needs no more width than this.
_BAR_WIDTH = 30  # with the name and the count beside it, under 80 columns


@contextmanager
def progress_bar(*, hidden: bool) -> Iterator[OnProgress | None]:
    """A bar with the rate and the time left, if a person is watching standard error."""
    if hidden or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = (BarColumn(16), TaskProgressColumn(), "{task.description}", TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("reading", total=None)
    first: list[tuple[float, int]] = []

    def advance(share: float | None, rows: int) -> None:
        if not first:  # Rates count from here, since a resumed run starts with many rows.
            first.append((time.monotonic(), rows))
            bar.reset(task, total=None if share is None else 1, completed=share or 0)  # type: ignore[arg-type]
        rate = (rows - first[0][1]) / max(time.monotonic() - first[0][0], 1e-3)
        left = "" if share is None else ", time left"
        words = f"{rows:,} rows, {rate:,.0f} a second{left}"
        bar.update(task, completed=share or 0, description=words)

    with bar:
        yield advance


class Screen:
    """The first rows of a run, as a table that fits a terminal."""

    def __init__(self) -> None:
        self._rows: list[dict[str, Any]] = []
        self._count = 0

    def collect(self, tables: Iterator[pa.Table], target: Target) -> None:
        """Keep the first rows and count the rest."""
        self._job = target.job
        for table in tables:
            shown = table.slice(0, min(SHOWN_ROWS - len(self._rows), len(table)))
            for index, name in enumerate(target.job.kept):  # Python lacks some of Arrow's times.
                if not (
                    pa.types.is_integer(kind := shown[index].type) or pa.types.is_floating(kind)
                ):
                    shown = shown.set_column(index, name, as_text(shown[index]))
            self._rows += shown.to_pylist()
            self._count += len(table)

    def print(self) -> None:
        """Print as many columns as there is room for, the telling ones first."""
        job = self._job
        added = dict(zip(job.scores, job.schema.names[len(job.kept) :], strict=True))
        cells = {name: [_cell(row[name]) for row in self._rows] for name in job.schema.names}
        if self._count == 1:
            [label] = cells.pop(added["emotion"])
            rows = [(name, spell(cell)) for name, [cell] in cells.items()]
            print_table([added["emotion"], str(label or "nothing to go on")], rows)
            return
        others = [[name] for name in job.kept if name != job.text]
        scores = [added[name] for name in job.scorer.emotions]
        dimensions = [[added[name]] for name in ("valence", "arousal", "dominance")]
        shown = {job.text, added["emotion"], added.get("evidence", job.text)} & set(cells)

        def width(names: list[str]) -> int:
            longest = (max(len(spell(cell)) for cell in [name, *cells[name]]) for name in names)
            return sum(min(length, _ROOM_FOR_TEXT) + 3 for length in longest)

        room = shutil.get_terminal_size().columns - width(list(shown))
        for names in [
            *others[:1],
            *dimensions[:2],
            scores,
            dimensions[2],
            *others[1:],
            [added["matched"]],
        ]:
            if width(names) <= room:
                shown, room = shown | set(names), room - width(names)
        headers = [name for name in cells if name in shown]
        print_table(headers, zip(*(cells[name] for name in headers), strict=True))
        if len(self._rows) < self._count or len(headers) < len(cells):
            note(
                f"Shown: {len(self._rows):,} of {self._count:,} rows, {len(headers)} of "
                f"{len(cells)} columns. -o FILE or a pipe gets all."
            )


def _cell(value: Any) -> object:
    if isinstance(value, list) and all(isinstance(v, dict) and "word" in v for v in value):
        return ", ".join(str(found["word"]) for found in value[:_SHOWN_WORDS])
    if value is None or isinstance(value, int | float):
        return value
    text = " ".join(str(value)[: _SHOWN_CHARACTERS + 1].split())
    return text if len(str(value)) <= _SHOWN_CHARACTERS else f"{text[:-1]}…"


def print_summary(summary: RunSummary, rejects: Path | None) -> None:
    """The rows, each emotion's share, and whatever else the user should know."""
    total = summary.total
    resumed = f", {summary.resumed_rows:,} of them before the break" if summary.resumed_rows else ""
    column = f'The texts are in the column "{summary.text}".'
    note(f"Scored {_counted(total.rows, 'row')}{resumed}. {column}")
    counts = {name: total.emotions[name] for name in summary.emotions}
    counts["nothing to go on"] = total.unlabelled
    names, digits = max(map(len, counts)), len(f"{total.rows:,}")
    for name, count in counts.items() if total.rows else ():
        share = count / total.rows
        bar = "█" * round(share * _BAR_WIDTH) if sys.stderr.isatty() else ""
        note(f"  {name:<{names}}  {count:>{digits},}  {share:6.1%}  {bar}".rstrip())
    if summary.rejected_rows:
        note(f"Set aside in {rejects}: {_counted(summary.rejected_rows, 'unreadable row')}.")
    if summary.guarded_cells:
        note(
            f"Put an apostrophe before {_counted(summary.guarded_cells, 'cell')} that a "
            "spreadsheet would run as a formula; --verbatim leaves cells as they are."
        )
    note(*summary.notes)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
