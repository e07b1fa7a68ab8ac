"""Reading CSV and TSV. Every cell stays the string that it was."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
import pyarrow.csv

from emofast.errors import InputError
from emofast.tables import formats, header
from emofast.tables.buffers import text_table
from emofast.tables.chunks import BadRow, Chunk
from emofast.tables.decoding import count_lines, text_blocks
from emofast.tables.dialects import NO_SEPARATOR, Dialect
from emofast.tables.lines import line_chunks
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import STANDARD_INPUT, Source

MAX_COLUMNS = 20_000  # More means that the line ends were missed.
_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(rb'"?sep=([\x00-\x7f])"?[,;\t]*(?:\r*\n|\r)', re.IGNORECASE)
_DOUBLED_RETURN = re.compile(rb"[^\r\n]*+\r\r\n")  # as Python's csv often writes on Windows
_MTURK_VERDICTS = ["Approve", "Reject"]  # It heads these columns, and writes no cells in them.


@dataclass(frozen=True)
class _Layout:
    """How a file is cut into cells, what its columns are, and the offset of its first row."""

    dialect: Dialect
    names: list[str]
    start: int


def read_delimited(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """The rows below the header."""
    blocks = text_blocks(source, context)
    first = next(blocks)
    doubled = _DOUBLED_RETURN.match(first.text)

    def tidied(text: bytes) -> bytes:
        text = text.replace(b"\r\r\n", b"\r\n") if doubled else text
        return text if text.endswith((b"\n", b"\r")) or not text else text + b"\n"

    text, progress = tidied(first.text), first.progress
    if not (layout := _find_layout(text, source, context)):
        yield from line_chunks(chain([first], blocks), source.name)
        return
    line, text, left_over = 1 + count_lines(text[: layout.start]), text[layout.start :], 0
    del first
    for following in chain(blocks, [None]):
        # Waiting until an unfinished row has doubled keeps a huge cell from costing its square.
        if following is None or len(text) >= min(2 * left_over, formats.MAX_ROW_BYTES):
            if left_over > formats.MAX_ROW_BYTES:
                raise formats.too_long(source.name, line)
            table, end, bad_rows = _parse(text, layout, source.name, line, following is None)
            text, left_over = text[end:], len(text) - end
            line = following.line - count_lines(text) if following else line
            if len(table) or bad_rows or following is None:
                yield Chunk(table, progress, bad_rows)
        if following:
            text, progress = text + tidied(following.text), following.progress


def candidate_separators(text: bytes, format: str) -> tuple[list[str], int]:
    """The separators to try, likeliest first, and the offset after any ``sep=`` line."""
    if hint := _EXCEL_HINT.match(text):
        return [hint[1].decode()], hint.end()
    return sorted(_SEPARATORS, key=lambda found: found != "\t" or format != "tsv"), 0


def _find_layout(text: bytes, source: Source, context: ReadContext) -> _Layout | None:
    """None for sentences that were piped in."""
    separators, start = candidate_separators(text, source.format)
    if given := context.separator:
        separators = ["\t" if given.lower() in ("tab", "\\t") else given]
        if len(separators[0]) != 1 or not given.isascii() or given in '"\r\n':
            raise InputError(f'"{given}" cannot separate cells. Give one character, or "tab".')
    lines = text[start:].splitlines(keepends=True)

    def top(separator: str) -> tuple[tuple[float, ...], str, list[list[str]], list[int], int]:
        records = Dialect(separator).records(lines, header.SAMPLE_ROWS)
        rows = [record.cells for record in records] or [[]]
        names = rows[index := header.find_header(rows, context)]
        merit = header.names_any(names, context.expect), len(names) > 1, header.fit(rows, index)
        return (*merit, len(names)), separator, rows, [0, *(r.end for r in records)], index

    _, separator, rows, starts, index = max(map(top, separators), key=lambda found: found[0])
    if "\0" in "".join(rows[index]):
        raise InputError(
            f'{source.name} is not plain text. Give `format=`, or try `encoding="utf-16-le"`.'
        )
    if len(rows[index]) > MAX_COLUMNS:
        raise InputError(
            f"{source.name} has more than the limit of {MAX_COLUMNS:,} columns. "
            "Check its line ends and its `separator=`."
        )
    untold = source.path == STANDARD_INPUT and context.header and not (context.format or given)
    is_sentence = header.reads_as_phrase(rows[index]) and any(" " in c.strip() for c in rows[index])
    if untold and is_sentence and not header.names_any(rows[index], context.expect):
        return None
    if len(rows[index]) == 1 and not given:
        separator = "\t" if source.format == "tsv" else NO_SEPARATOR
    names, first = header.read_header(rows, index, source.name, context)
    bare = separator == "\t" and not lines[starts[index]].startswith(b'"')
    return _Layout(Dialect(separator, bare), names, start + sum(map(len, lines[: starts[first]])))


def _parse(
    text: bytes, layout: _Layout, name: str, line: int, final: bool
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


def _parse_sound(text: memoryview, layout: _Layout) -> pa.Table:
    if not text:
        return text_table(layout.names, [])
    if bytes(text[:3]) == codecs.BOM_UTF8:  # Arrow drops one, but here it is part of a cell.
        text = memoryview(codecs.BOM_UTF8 + text)
    names, separator = layout.names, layout.dialect.separator
    read = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1)
    parse = pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=len(names) > 1)
    kinds = dict.fromkeys(names, pa.string())
    convert = pyarrow.csv.ConvertOptions(column_types=kinds, check_utf8=False)
    return pyarrow.csv.read_csv(pa.BufferReader(pa.py_buffer(text)), read, parse, convert)


def _repair(
    text: bytes, layout: _Layout, name: str, line: int, final: bool
) -> tuple[bytes, int, list[BadRow]]:
    """Rewrite the odd rows in a sound form, and take out those that cannot be read."""
    dialect, width = layout.dialect, len(layout.names)
    lines, separator = text.splitlines(keepends=True), dialect.separator.encode()
    omitted = len(_MTURK_VERDICTS) * (layout.names[-2:] == _MTURK_VERDICTS)
    sound, bad_rows, start = [], list[BadRow](), 0
    while start < len(lines):
        if b'"' not in lines[start] and lines[start].count(separator) == width - 1:
            sound.append(lines[start])
            start += 1
            continue
        cells, end, unclosed = dialect.record(lines, start, width, final)
        if end == start:
            break
        if dialect.separator == NO_SEPARATOR:
            cells = [NO_SEPARATOR.join(cells)]
        if not unclosed and len(cells) >= width - omitted and not "".join(cells[width:]).strip():
            sound.append(dialect.join([*cells, *[""] * omitted][:width]))
        elif (content := b"".join(lines[start:end])).strip():
            cause = f"the header has {width} cells and this row has {len(cells)}"
            cause = "a quote opens and never closes" if unclosed else cause
            bad_rows.append(BadRow(name, line + start, cause, content.decode().rstrip("\r\n")))
        start = end
    return b"".join(sound), sum(map(len, lines[:start])), bad_rows
