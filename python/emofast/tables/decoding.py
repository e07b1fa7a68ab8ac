"""From a source's bytes to blocks of UTF-8."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.buffers import is_utf8
from emofast.tables.read_options import ReadContext
from emofast.tables.sources import Source
from emofast.tables.unpacking import open_source

_REST_OF_CHARACTER = re.compile(rb"[\x80-\xbf]*")
_ASCII = bytes(range(128))
_NKO = re.compile("[a-z][\u07c0-\u07ff]")  # what UTF-8 makes of cp1252's "ß" before punctuation
_MOST_CHAOS = 1.0  # A price in pounds scores 0.5, and another alphabet's code page more than 1.
_LENIENT = '`encoding="utf-8:replace"` if it is UTF-8 with stray bytes'


class TextBlock(NamedTuple):
    """Whole lines in UTF-8, the first one's number, and the share of the file that was read."""

    text: bytes
    line: int
    progress: float


def count_lines(text: bytes) -> int:
    """The number of line ends in a block."""
    end = b"\n" if b"\n" in text else b"\r"
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(end)))


def text_blocks(
    source: Source, context: ReadContext, limit: int = 0, cut: int = 1
) -> Iterator[TextBlock]:
    """A text file in blocks, each `cut` in so many. A line may have `limit` bytes."""
    encoding, size = context.encoding, formats.BLOCK_BYTES // cut
    decoder, line, pending = _decoder(encoding or "ascii"), 1, list[bytes]()
    with open_source(source) as (data, file):
        while True:
            piece = data.read(size) + data.readline(size)
            piece += data.read(len(_REST_OF_CHARACTER.findall(data.peek(3)[:3])[0]))
            final = not data.peek(1)
            if encoding is None and not piece.isascii():
                decoder = _decoder(encoding := _detect(piece, source.name, context.notes))
            try:
                if not (encoding in (None, "utf_8") and is_utf8(piece)):
                    piece = decoder.decode(piece, final).encode()
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(error.encoding, "ignore").encode()
                raise InputError(
                    f"{source.name}, line {line + count_lines(before)}: byte "
                    f"0x{error.object[error.start]:02x} is not valid in the file's encoding. Give "
                    f'{_LENIENT}, or else its name, such as `encoding="utf-16-le"`.'
                ) from None
            end = len(piece) if final else piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if end or final:
                text, pending = b"".join([*pending, piece[:end]]), []
                text = text.removeprefix(codecs.BOM_UTF8) if line == 1 else text
                yield TextBlock(text, line, file.tell() / source.size if source.size else 0.0)
                line += count_lines(text)
            if final:
                return
            pending += filter(None, [piece[end:]])
            if sum(map(len, pending)) > (limit or formats.MAX_ROW_BYTES):
                raise formats.too_long(source.name, line, limit)


def whole_text(source: Source, context: ReadContext, limit: int = 0) -> bytearray:
    """All of a text file, of at most `limit` bytes, in UTF-8."""
    text = bytearray()
    for block in text_blocks(source, context, limit):
        text += block.text
        if len(text) > (limit or formats.MAX_ROW_BYTES):
            raise formats.too_long(source.name, 1, limit)
    return text


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    name, _, errors = encoding.partition(":")
    try:
        "".encode(name), codecs.lookup_error(errors or "strict")
        return codecs.getincrementaldecoder(name)(errors or "strict")
    except LookupError:
        raise InputError(f'"{encoding}" is no encoding. Try utf-8, cp1252 or utf-16.') from None


def _detect(piece: bytes, name: str, notes: list[str]) -> str:
    from charset_normalizer import from_bytes

    if piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    # Judged by one line, a stray byte elsewhere is an error, and garbles no other accent.
    accented = (line for line in piece.splitlines() if not line.isascii())
    richest = max(accented, key=lambda line: len(line.translate(None, _ASCII)))
    matches = from_bytes(richest, cp_isolation=["utf_8", "cp1252"], threshold=np.inf)
    chaos = {m.encoding: m.chaos for m in matches if not _NKO.search(str(m))}
    if "utf_8" in chaos or chaos.get("cp1252", np.inf) >= _MOST_CHAOS:
        return "utf_8"
    notes.append(f"{name} was read as cp1252. Give {_LENIENT}, or another encoding's name.")
    return "cp1252"
