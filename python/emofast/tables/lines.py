"""Reading plain text: a row per line, or a row per file."""

import re
from collections.abc import Iterator

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.buffers import split_lines, text_table
from emofast.tables.chunks import Chunk
from emofast.tables.decoding import TextBlock, text_blocks, whole_text
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import Source


def unix_lines(text: bytes) -> bytes:
    """With a line feed for every line end."""
    if b"\r" not in text:
        return text
    return re.sub(rb"\r\r?\n", b"\n", text) if b"\n" in text else text.replace(b"\r", b"\n")


def read_lines(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """A column ``text``, with every line, empty or not."""
    return line_chunks(text_blocks(source, context), source.name)


def line_chunks(blocks: Iterator[TextBlock], name: str) -> Iterator[Chunk]:
    """As `read_lines`, for a file that is open."""
    for text, line, progress in blocks:
        if line == 1 and text.count(b"\0", 0, 64) > max(min(len(text), 64) // 3, 1):
            raise InputError(f'{name} is not plain text. Try `encoding="utf-16-le"`.')
        table = pa.Table.from_arrays([split_lines(unix_lines(text))], names=["text"])
        yield Chunk(table, progress, is_lines=True)


def read_documents(source: Source, context: ReadContext) -> Iterator[Chunk]:
    """The columns ``file`` and ``text``, with a row for each file."""
    rows, size = [], 0
    for count, document in enumerate(source.documents, 1):
        text = whole_text(document, context).decode()
        rows.append((document.relative.as_posix(), text))
        size += len(text)
        if size >= formats.BLOCK_BYTES or count == len(source.documents):
            yield Chunk(text_table(["file", "text"], rows), count / len(source.documents))
            rows, size = [], 0
