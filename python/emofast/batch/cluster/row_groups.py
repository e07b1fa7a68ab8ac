"""Cutting the input into pieces of work. They depend on the input alone, never on the cluster."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from emofast.tables.parquet import open_parquet
from emofast.tables.scanning import Scan, blaming
from emofast.tables.sources import Source, Span

Item = TypeVar("Item")

# Small row groups are joined, up to the lesser of these.
_PIECE_SHARE = 1 / 32  # of their file, so that one file keeps many workers busy
_PIECE_BYTES = 64 << 20  # so that a lost worker costs little


def runs_within(
    items: Iterable[tuple[Item, float]], limit: float
) -> Iterator[tuple[list[Item], float]]:
    """Runs of weighed items, and their weights. Only a run of one item may be over the limit."""
    run, total = list[Item](), 0.0
    for item, weight in items:
        if run and total + weight > limit:
            yield run, total
            run, total = [], 0.0
        run.append(item)
        total += weight
    yield run, total


def spans(groups: Sequence[tuple[int, float]], limit: float) -> Iterator[tuple[Span, float]]:
    """As `runs_within`, for the numbers of rows that make up a file."""
    start, total = 0, sum(rows for rows, _ in groups)
    for number, (run, weight) in enumerate(runs_within(groups, limit)):
        yield Span(number, start, start + sum(run), sum(run) / total), weight
        start += sum(run)


def row_groups(source: Source) -> list[tuple[int, int]]:
    """The rows and the unpacked bytes of each row group, if it is a plain Parquet file."""
    if source.format != "parquet" or source.is_pipe or source.is_packed:
        return []
    with blaming(source), ExitStack() as stack:
        metadata = open_parquet(source, stack).metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [(group.num_rows, group.total_byte_size) for group in groups if group.num_rows]


def portable(scan: Scan, sources: Iterable[Source]) -> Scan:
    """For a process in another folder to read these sources: with no row and no open file."""
    sample = pa.Table.from_batches([], scan.sample.schema)
    moved = list(map(_absolute, sources))
    return replace(scan, sources=moved, schemas=[], sample=sample, _begun={})


def _absolute(source: Source) -> Source:
    documents = tuple(map(_absolute, source.documents))
    return replace(source, path=source.path.absolute(), documents=documents)


def by_row_groups(scan: Scan) -> Scan:
    """The same rows, with each Parquet file of several row groups as several sources."""
    cut = [
        (piece, schema)
        for source, schema in zip(scan.sources, scan.schemas, strict=True)
        for piece in _pieces(source)
    ]
    sources, schemas = [piece for piece, _ in cut], [schema for _, schema in cut]
    return replace(scan, sources=sources, schemas=schemas, _begun={})


def _pieces(source: Source) -> list[Source]:
    groups = row_groups(source)
    if len(groups) < 2:
        return [source]
    limit = min(_PIECE_SHARE * sum(size for _, size in groups), _PIECE_BYTES)
    return [replace(source, span=span) for span, _ in spans(groups, limit)]
