"""Cutting an output's sources into pieces of work."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from emofast.batch.jobs import Piece, Position
from emofast.batch.planning import Target
from emofast.batch.request import Request
from emofast.batch.run_summary import MAX_NOTES
from emofast.batch.running_text import check_not_wrapped, running_text
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.tables.chunks import Chunk
from emofast.tables.columnar import MAX_CHUNK_ROWS
from emofast.tables.scanning import Scan

PIECE_ROWS = MAX_CHUNK_ROWS  # so that a chunk of Parquet is one piece
_SPLIT_PIECE_BYTES = 1 << 20  # A text may hold very many passages, each a row of the output.
_SLOW_PIECE_BYTES = 1 << 16  # Seconds of the encoder's work: what Ctrl-C waits for, or loses.


class LateKey(Exception):
    """A key that a glance at the first lines of JSON did not see."""


def read_pieces(scan: Scan, target: Target, start: Position, request: Request) -> Iterator[Piece]:
    """The pieces of an output's sources after `start`."""
    rows = start.rows if start.source in target.sources else 0
    for index in range(max(start.source, target.sources.start), target.sources.stop):
        source = scan.sources[index]
        rows = source.span.start if source.span else rows
        chunks = scan.chunks(index, target.job.columns.names)
        cut = enumerate(_cut(chunks, source.name, request, target.job.scorer), 1)
        for count, (chunk, offset) in islice(
            cut, start.pieces if index == start.source else 0, None
        ):
            if scan.context.glance and not set(chunk.keys) <= set(scan.schemas[index].names):
                raise LateKey
            if chunk.bad_rows and not request.rejects:
                raise InputError(
                    f"{chunk.bad_rows[0]} Correct it, or set such rows aside with `rejects=FILE`."
                )
            rows += 0 if offset else len(chunk.table)
            notes = tuple(scan.context.notes[:MAX_NOTES])
            yield Piece(chunk, Position(index, count, rows), notes, offset)


def _cut(
    chunks: Iterator[Chunk], name: str, request: Request, scorer: Scorer
) -> Iterator[tuple[Chunk, int]]:
    first = next(chunks)
    parts = (part for chunk in chain([first], chunks) for part in _slices(chunk, scorer))
    if first.is_lines and request.split:
        return running_text(parts, name)
    if first.is_lines and not request.read_options.format:
        check_not_wrapped(first, name)
    return ((part, 0) for part in parts)


def _slices(chunk: Chunk, scorer: Scorer) -> Iterator[Chunk]:
    """Short rows grow many times over when scored, so pieces are bounded in rows too."""
    rows, is_slow = PIECE_ROWS, scorer.model.head.is_threaded
    if is_slow or scorer.split:
        most_bytes = _SLOW_PIECE_BYTES if is_slow else _SPLIT_PIECE_BYTES
        rows = min(rows, 1 + len(chunk.table) * most_bytes // (chunk.table.nbytes or 1))
    for start in range(0, max(len(chunk.table), 1), rows):
        yield replace(
            chunk,
            table=chunk.table.slice(start, min(rows, len(chunk.table) - start)),
            records=chunk.records and chunk.records.slice(start, rows),
            bad_rows=() if start else chunk.bad_rows,
        )
