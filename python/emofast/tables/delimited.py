"""Reading CSV and TSV. Every cell stays the string that it was."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv

from emofast.errors import InputError
from emofast.tables import formats, header
from emofast.tables.cells import text_table
from emofast.tables.decoding import count_lines, line_blocks
from emofast.tables.formats import BadRow, Chunk, ReadOptions
from emofast.tables.quoting import NO_SEPARATOR, Dialect
from emofast.tables.sources import STANDARD_INPUT, Source, Stream, open_source

SEPARATORS = (b",", b";", b"\t", b"|")
_WORDS_IN_SENTENCE = 5
_EXCEL_HINT = re.compile(rb'"?sep=([\x00-\x7f])"?[,;\t]*(?:\r\n|\n|\r)', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """How a file is cut into cells, what its columns are, and the offset of its first row."""

    dialect: Dialect
    names: list[str]
    start: int


@dataclass(frozen=True)
class _Top:
    """A file's first rows under one separator, with the header's index and offsets."""

    separator: bytes
    rows: list[list[str]]
    index: int
    start: int
    end: int

    @classmethod
    def read(
        cls, text: bytes, start: int, separator: bytes, options: ReadOptions, expect: Sequence[str]
    ) -> "_Top":
        records = list(islice(Dialect(separator).records(text, start), header.SAMPLE_ROWS))
        rows = [[cell.decode() for cell in record.cells] for record in records] or [[]]
        index = header.find_header(rows, expect) if options.header else header.first_filled(rows)
        offsets = [start, *(record.end for record in records), len(text)]
        return cls(separator, rows, index, offsets[index], offsets[index + 1])

    @property
    def names(self) -> list[str]:
        return self.rows[self.index]

    def merit(self, expect: Sequence[str]) -> tuple[float, ...]:
        """Higher for the separator that makes more sense of the rows."""
        names, fit = self.names, header.fit(self.rows, self.index)
        return header.names_any(names, expect), len(names) > 1, fit, len(names)


def read_delimited(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """The rows below the header."""
    with open_source(source) as stream:
        blocks = (end_line(block) for _, block in line_blocks(stream, options.encoding))
        first = next(blocks)
        layout = _find_layout(first, stream, options, expect)
        line, text, left_over = 1 + count_lines(first[: layout.start]), first[layout.start :], 0
        del first
        for following in chain(blocks, [None]):
            # Waiting until an unfinished row has doubled keeps a huge cell from costing its square.
            if following is None or len(text) >= min(2 * left_over, formats.MAX_ROW_BYTES):
                if left_over > formats.MAX_ROW_BYTES:
                    raise formats.row_too_long(source.name, line)
                final = following is None
                table, end, bad_rows = _parse(text, layout, source.name, line, final)
                line, text = line + count_lines(text[:end]), text[end:]
                left_over = len(text)
                if len(table) or bad_rows or final:
                    yield Chunk(table, stream.progress, tuple(bad_rows), tuple(stream.notes))
            text += following or b""


def end_line(block: bytes) -> bytes:
    """The block with a line end after its last line."""
    return block if block.endswith((b"\n", b"\r")) or not block else block + b"\n"


def separator_byte(separator: str) -> bytes:
    """The separator that a user named."""
    found = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(found) != 1 or not found.isascii() or found in '"\r\n':
        raise InputError(f'"{separator}" cannot separate cells. Give one character, or "tab".')
    return found.encode()


def candidate_separators(text: bytes, format: str) -> tuple[list[bytes], int]:
    """The separators to try, likeliest first, and the offset after any ``sep=`` line."""
    if hint := _EXCEL_HINT.match(text):
        return [hint[1]], hint.end()
    return sorted(SEPARATORS, key=lambda found: found != b"\t" or format != "tsv"), 0


def _find_layout(
    text: bytes, stream: Stream, options: ReadOptions, expect: Sequence[str]
) -> Layout:
    source = stream.source
    separators, start = candidate_separators(text, source.format)
    if options.separator:
        separators = [separator_byte(options.separator)]
    readings = [_Top.read(text, start, separator, options, expect) for separator in separators]
    top = max(readings, key=lambda reading: reading.merit(expect))
    if not header.width(top.names):
        raise InputError(f"{source.name} is empty. It needs at least a header.")
    if "\0" in "".join(top.names):
        raise InputError(
            f"{source.name} is not plain text. Give --input-format, or try --encoding utf-16-le."
        )

    if len(top.names) > formats.MAX_COLUMNS:
        raise InputError(
            f"{source.name} has more than the limit of {formats.MAX_COLUMNS:,} columns. "
            "Check its line ends and its --separator."
        )

    separator = top.separator
    if len(top.names) == 1 and not options.separator:
        separator = b"\t" if source.format == "tsv" else NO_SEPARATOR
    dialect = Dialect(separator, bare=separator == b"\t" and not text.startswith(b'"', top.start))
    if not options.header:
        return Layout(dialect, header.numbered_names(len(top.names)), top.start)
    if not header.names_any(top.names, expect):
        words = max(len(name.split()) for name in top.names)
        untold = source.path == STANDARD_INPUT and options == ReadOptions()
        if untold and words > 1 and header.reads_as_phrase(top.names):
            return Layout(Dialect(NO_SEPARATOR), ["text"], start)
        if words >= _WORDS_IN_SENTENCE:
            stream.notes.append(f"{source.name}: if the first row is data, give --no-header.")
    stream.notes += header.title_notes(source.name, top.rows[: top.index])
    return Layout(dialect, header.column_names(top.names, top.rows[top.index :]), top.end)


def _parse(
    text: bytes, layout: Layout, name: str, line: int, final: bool
) -> tuple[pa.Table, int, list[BadRow]]:
    """The whole rows at the start of `text`, the offset after them, and the bad ones among them."""
    end = layout.dialect.sound_end(text)
    if end == len(text) or (end and not final):
        try:
            return _parse_sound(memoryview(text)[:end], layout), end, []
        except pa.ArrowInvalid:
            pass  # A row has the wrong width. Going row by row finds its line.
    sound, end, bad_rows = _repair(text, layout, name, line, final)
    return _parse_sound(memoryview(sound), layout), end, bad_rows


def _parse_sound(text: memoryview, layout: Layout) -> pa.Table:
    if not text:
        return text_table(layout.names, [])
    if bytes(text[:3]) == codecs.BOM_UTF8:  # Arrow drops one, but here it is part of a cell.
        text = memoryview(codecs.BOM_UTF8 + text)
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        pyarrow.csv.ReadOptions(
            column_names=layout.names, use_threads=False, block_size=len(text) + 1
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.dialect.separator.decode(),
            newlines_in_values=True,
            ignore_empty_lines=len(layout.names) > 1,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(layout.names, pa.string()), check_utf8=False
        ),
    )


def _repair(
    text: bytes, layout: Layout, name: str, line: int, final: bool
) -> tuple[bytes, int, list[BadRow]]:
    """Rewrite the odd rows in a sound form, and take out those that cannot be read."""
    dialect, width = layout.dialect, len(layout.names)
    sound_rows = dialect.sound_rows(width)
    pieces, bad_rows, position, counted = [], list[BadRow](), 0, 0
    while True:
        run = next(sound_rows.finditer(text, position))
        pieces.append(run[0])
        position = run.end()
        record = position < len(text) and dialect.record(text, position, width, final=final)
        if not record:
            return b"".join(pieces), position, bad_rows
        cells, content = record.cells, text[position : record.end]
        if not record.unclosed and len(cells) >= width and not b"".join(cells[width:]).strip():
            pieces.append(dialect.join(cells[:width]))
        elif content.strip():
            line, counted = line + count_lines(text[counted:position]), position
            cause = f"the header has {width} cells and this row has {len(cells)}"
            cause = "a quote opens and never closes" if record.unclosed else cause
            bad_rows.append(BadRow(name, line, cause, content.decode().rstrip("\r\n")))
        position = record.end
