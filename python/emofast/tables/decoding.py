"""From the bytes of a text file to blocks of UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from encodings import utf_8

import numpy as np
import pyarrow as pa

from emofast.errors import InputError
from emofast.tables import formats
from emofast.tables.cells import one_string
from emofast.tables.sources import Stream

_REST_OF_CHARACTER = re.compile(rb"[\x80-\xbf]{0,3}")
_NOT_ASCII_TO_LINE_END = re.compile(rb"[\x80-\xff][^\r\n]*")
# Accents, curly quotes and emoji in UTF-8, or a word of another alphabet in its own code page.
_NOT_WESTERN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f|[\xc0-\xff]{6}")
_ENCODINGS = ["utf_8", "cp1252"]


def count_lines(block: bytes) -> int:
    """The number of line ends in a block."""
    end = b"\n" if b"\n" in block else b"\r"
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(end)))


def line_blocks(stream: Stream, encoding: str | None) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines in UTF-8, each with the number of its first line; at least one."""
    line, pending = 1, io.BytesIO()
    decoded = _decode(stream, encoding)
    piece: bytes | None = None
    try:
        following: bytes | None = next(decoded, b"").removeprefix(codecs.BOM_UTF8)
        while (piece := following) is not None:
            following = next(decoded, None)
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if following is None or end:
                end = len(piece) if following is None else end
                pending.write(memoryview(piece)[:end])
                block, pending = pending.getvalue(), io.BytesIO()
                yield line, block
                line += count_lines(block)
            pending.write(piece[end:])
            if pending.tell() > formats.MAX_ROW_BYTES:
                raise formats.row_too_long(stream.source.name, line)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "ignore").encode()
        line += count_lines(pending.getvalue() + (piece or b"") + before)
        raise InputError(
            f"{stream.source.name}, line {line}: "
            f"byte 0x{error.object[error.start]:02x} is not valid in the file's encoding. "
            "Save the file as UTF-8, or give --encoding."
        ) from None


def _decode(stream: Stream, encoding: str | None) -> Iterator[bytes]:
    decoder = _decoder(encoding) if encoding else None
    while piece := stream.read(formats.BLOCK_BYTES):
        if rest := _REST_OF_CHARACTER.match(stream.peek(3)):
            piece += stream.read(rest.end())
        if decoder is None and not piece.isascii():
            decoder = _decoder(_detect(piece, stream))
        if decoder is None or (_expects_utf8(decoder) and _is_utf8(piece)):
            yield piece
        else:
            yield decoder.decode(piece).encode()
    if decoder:
        decoder.decode(b"", final=True)


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise InputError(f'"{encoding}" is no encoding. Try utf-8, cp1252 or utf-16.') from None


def _detect(piece: bytes, stream: Stream) -> str:
    from charset_normalizer import from_bytes

    if piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    # Only the first such line counts: a stray byte further on is then an error that names its
    # line, and does not turn every accent of a UTF-8 file into two wrong letters.
    sample = next(_NOT_ASCII_TO_LINE_END.finditer(piece))[0]
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=np.inf)
    if {match.encoding for match in matches} != {"cp1252"} or _NOT_WESTERN.search(piece):
        return "utf_8"
    stream.notes.append(f"{stream.source.name} was read as cp1252; --encoding names another.")
    return "cp1252"


def _expects_utf8(decoder: codecs.IncrementalDecoder) -> bool:
    return isinstance(decoder, utf_8.IncrementalDecoder) and not decoder.getstate()[0]


def _is_utf8(piece: bytes) -> bool:
    """Arrow checks this several times faster than Python decodes."""
    try:
        one_string(piece).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
