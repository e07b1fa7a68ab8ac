"""Reading plain text: one row per line, or one row per file."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.cells import split_lines, text_table
from emofast.tables.decoding import line_blocks
from emofast.tables.formats import Chunk, ReadOptions
from emofast.tables.sources import Source, open_source


def read_lines(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """A column ``text``, with every line, empty or not."""
    with open_source(source) as stream:
        for line, block in line_blocks(stream, options.encoding):
            if line == 1 and block.count(b"\0", 0, 64) > max(min(len(block), 64) // 3, 1):
                raise InputError(f"{source.name} is not plain text. Try --encoding utf-16-le.")
            if b"\r" in block:
                block = block.replace(b"\r\n" if b"\n" in block else b"\r", b"\n")
            table = pa.Table.from_arrays([split_lines(block)], names=["text"])
            yield Chunk(table, stream.progress, notes=tuple(stream.notes))


def read_documents(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Chunk]:
    """The columns ``file`` and ``text``, with a row for each file."""
    rows, size = [], 0
    for count, document in enumerate(source.documents, 1):
        text = whole_text(document, options.encoding)
        rows.append((document.relative.as_posix(), text))
        size += len(text)
        if size >= formats.BLOCK_BYTES or count == len(source.documents):
            yield Chunk(text_table(["file", "text"], rows), count / len(source.documents))
            rows, size = [], 0


def whole_text(source: Source, encoding: str | None) -> str:
    """All of a file, decoded."""
    text = bytearray()
    with open_source(source) as stream:
        for _, block in line_blocks(stream, encoding):
            text += block
            if len(text) > formats.MAX_ROW_BYTES:
                raise InputError(
                    f"{source.name} is longer than the limit of {formats.MAX_ROW_BYTES >> 20} MB "
                    "for one text. Split it."
                )
    return text.decode()
