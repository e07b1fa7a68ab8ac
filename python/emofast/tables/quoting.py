"""Where the rows and cells of delimited text begin and end.

Arrow's parser is fast but takes any quote on trust, so that a stray one merges rows. It is given
only text whose quotes were checked here, or rows that were rewritten here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emofast.tables.formats import MAX_COLUMNS

NO_SEPARATOR = b"\x1f"  # stands in for it in a file of one column
_QUOTE = ord('"')
_INSIDE = rb'[^"]*+(?:""[^"]*+)*+'
_LINE_END = rb"(?:\r\n|\n|\r)"
_QUOTED = re.compile(b'"(' + _INSIDE + b')("?)')
_BREAK = re.compile(_LINE_END)
_REST_OF_LINE = re.compile(rb"[^\r\n]*+")
_TWO_LINES = re.compile(rb"([^\r\n]++)[\r\n]++([^\r\n]++)")
_NEEDS_QUOTES = re.compile(rb'["\t\r\n]')


@dataclass(frozen=True)
class Record:
    """A row's cells, the offset after it, and whether one of its quotes never closes."""

    cells: list[bytes]
    end: int
    unclosed: bool = False


@dataclass(frozen=True)
class Dialect:
    """The separator, and how far quotes are to be believed.

    Most tab-separated files quote nothing, and their quotes are text. Unless the header is quoted
    they are `bare`: only a cell that could not have been written without quotes loses them.
    """

    separator: bytes
    bare: bool = False

    @cached_property
    def _plain_cell(self) -> re.Pattern[bytes]:
        stops = b"" if self.separator == NO_SEPARATOR else re.escape(self.separator)
        return re.compile(rb"[^\r\n" + stops + b"]*+")

    def sound_end(self, text: bytes) -> int:
        """The end of the last whole row if every quote is where it should be, else 0."""
        if b'"' not in text:
            return len(text)
        codes = np.frombuffer(text, np.uint8)
        quotes = np.flatnonzero(codes == _QUOTE)
        is_edge = np.zeros(256, bool)
        is_edge[list(self.separator + b'\r\n"')] = True
        # Offset -1 wraps around to the final line end, as good an edge as any.
        before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
        if self.bare or not (is_edge[before].all() and is_edge[after].all()):
            return 0
        openers, end = quotes[::2][before != _QUOTE], len(text)
        while np.searchsorted(quotes, end) % 2:  # inside a cell: back to the line where it opens
            end = text.rfind(b"\n", 0, int(openers[np.searchsorted(openers, end) - 1])) + 1
        return end

    def sound_rows(self, width: int) -> re.Pattern[bytes]:
        """A pattern for any run of rows that Arrow reads rightly."""
        separator = re.escape(self.separator)
        cell = rb'(?!")[^\r\n' + separator + b"]*+"
        if self.separator != b"\t":
            cell = b'(?:"' + _INSIDE + b'"|' + cell + b")"
        row = b"%b(?:%b%b){%d}%b" % (cell, separator, cell, width - 1, _LINE_END)
        return re.compile(b"(?:" + row + b")*+")

    def records(self, text: bytes, start: int = 0) -> Iterator[Record]:
        """Every row of a text that ends with a line end."""
        width = 0
        while start < len(text) and (record := self.record(text, start, width, final=True)):
            yield record
            start, width = record.end, max(width, len(record.cells))

    def record(self, text: bytes, start: int, width: int, *, final: bool) -> Record | None:
        """The row at `start`, or None if that depends on text that is yet to come."""
        cells, position, unclosed = list[bytes](), start, False
        while True:
            quoted = _QUOTED.match(text, position)
            runs_on = bool(quoted and (not quoted[2] or _BREAK.search(text, *quoted.span())))
            if runs_on and self.separator == b"\t" and _two_whole_rows(text, start, width):
                quoted = None
            if quoted and not quoted[2] and not final:
                return None
            if quoted and self._is_cell(quoted):
                cells.append(quoted[1].replace(b'""', b'"'))
                position = quoted.end()
            else:
                unclosed |= runs_on and self.separator != b"\t"
                cell = self._plain_cell if len(cells) < MAX_COLUMNS else _REST_OF_LINE
                plain = next(cell.finditer(text, position))
                cells.append(plain[0])
                position = plain.end()
            if line_end := _BREAK.match(text, position):
                return Record(cells, line_end.end(), unclosed)
            position += 1

    def _is_cell(self, quoted: re.Match[bytes]) -> bool:
        if not quoted[2] or quoted.string[quoted.end()] not in self.separator + b"\r\n":
            return False
        return not self.bare or not quoted[1] or bool(_NEEDS_QUOTES.search(quoted[1]))

    def join(self, cells: list[bytes]) -> bytes:
        """A row in the form that leaves no doubt."""
        return self.separator.join(b'"%b"' % cell.replace(b'"', b'""') for cell in cells) + b"\n"


def _two_whole_rows(text: bytes, start: int, width: int) -> bool:
    """Whether the next two lines are rows by themselves, which no stray quote is to merge."""
    lines = _TWO_LINES.match(text, start)
    tabs = {line.count(b"\t") for line in lines.groups()} if lines else None
    return width > 1 and tabs == {width - 1}
