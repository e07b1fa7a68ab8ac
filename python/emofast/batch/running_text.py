"""Plain text whose lines are not its rows: one running text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.buffers import text_table
from emofast.tables.chunks import Chunk

_WRAP_WIDTHS = range(40, 133)  # from a narrow column to a line printer
_LEAST_WRAPS = 3  # Fewer may be chance.
_JUDGED_LINES = 1000  # enough to get past a table of contents
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)]*$")


def running_text(chunks: Iterator[Chunk], name: str) -> Iterator[tuple[Chunk, int]]:
    """The lines as one text, cut between paragraphs, with the characters before each part."""
    pending, offset = "", 0
    for chunk in chunks:
        lines = "\n".join([*chunk.table["text"].to_pylist(), ""])
        end = lines.rstrip().rfind("\n\n")
        if end > 0 and (whole := pending + lines[:end]).strip():
            yield replace(chunk, table=text_table(["text"], [[whole]])), offset
            pending, lines, offset = "", lines[end:], offset + len(whole)
        if len(pending := pending + lines) > formats.MAX_ROW_BYTES:
            raise InputError(
                f"{name} has more than the limit of {formats.MAX_ROW_BYTES >> 20} MB without an "
                "empty line. Put one between its paragraphs."
            )
    yield Chunk(text_table(["text"], [[pending]]), 1.0), offset


def check_not_wrapped(chunk: Chunk, name: str) -> None:
    """Refuse lines of which many stop in mid-sentence, where the next word would not fit."""
    lines = [line.rstrip() for line in chunk.table["text"][:_JUDGED_LINES].to_pylist()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    width = lengths[len(lengths) * 9 // 10]
    if width not in _WRAP_WIDTHS or not any(_SENTENCE_END.search(line[-4:]) for line in lines):
        return
    wraps = sum(
        len(line) + len(following.split()[0]) >= 0.9 * width and following.lstrip()[0].islower()
        for line, following in pairwise(lines)
        if following and not _SENTENCE_END.search(line[-4:])
    )
    if wraps >= max(len(lengths) / 4, _LEAST_WRAPS):
        raise InputError(
            f'{name} looks like one text whose lines were wrapped. Give `split="sentence"` or '
            '`split="paragraph"` to read it so, or `format="txt"` for a row per line.'
        )
