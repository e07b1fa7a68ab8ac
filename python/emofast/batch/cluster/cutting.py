"""Cutting the input into pieces of work. They depend on the input alone, never on the cluster."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from emofast.tables.reading import Survey, row_groups
from emofast.tables.sources import Source, Span

Item = TypeVar("Item")

# Small row groups are joined, up to this share of their file or this many bytes.
_PIECE_SHARE, _PIECE_BYTES = 1 / 32, 64 << 20


def gather(items: Iterable[tuple[Item, float]], limit: float) -> Iterator[tuple[list[Item], float]]:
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
    """As `gather`, for the numbers of rows that make up a file."""
    start, total = 0, sum(rows for rows, _ in groups)
    for number, (run, weight) in enumerate(gather(groups, limit)):
        yield Span(number, start, start + sum(run), sum(run) / total), weight
        start += sum(run)


def by_row_groups(found: Survey) -> Survey:
    """The same rows, with each Parquet file of several row groups as several sources."""
    cut = [
        (piece, schema)
        for source, schema in zip(found.sources, found.schemas, strict=True)
        for piece in _pieces(source)
    ]
    sources, schemas = [piece for piece, _ in cut], [schema for _, schema in cut]
    return replace(found, sources=sources, schemas=schemas, _begun={})


def _pieces(source: Source) -> list[Source]:
    groups = row_groups(source)
    if len(groups) < 2:
        return [source]
    limit = min(_PIECE_SHARE * sum(size for _, size in groups), _PIECE_BYTES)
    return [replace(source, span=span) for span, _ in spans(groups, limit)]
