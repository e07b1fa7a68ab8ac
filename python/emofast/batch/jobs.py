"""The work on one piece of input. It touches no file and keeps no state, so it can run anywhere."""

from dataclasses import dataclass, replace

import pyarrow as pa

from emofast.batch.summary import Summary, tally
from emofast.emotion.scoring import Scorer
from emofast.tables.cells import as_text, is_text
from emofast.tables.formats import BadRow, Chunk
from emofast.tables.json_lines import keep_keys
from emofast.tables.schemas import conform, spelled_as
from emofast.tables.writing import Writer


@dataclass(frozen=True, order=True)
class Position:
    """A place in the input: after so many pieces of a source."""

    source: int = 0
    pieces: int = 0


@dataclass(frozen=True)
class Piece:
    """Rows to score, and the place at which they end."""

    chunk: Chunk
    end: Position


@dataclass(frozen=True)
class Part:
    """A scored piece.

    Attributes
    ----------
    table : pyarrow.Table
        The output's rows.
    lines : pyarrow.Buffer or None
        The same as bytes, for a text format.
    summary : Summary
        Without groups, since only the run knows which have room.
    grouped : tuple or None
        The scores and the values of ``--by``, from which the run tallies them.
    """

    table: pa.Table
    lines: pa.Buffer | None
    summary: Summary
    grouped: tuple[pa.Table, pa.ChunkedArray] | None
    bad_rows: tuple[BadRow, ...]
    end: Position
    progress: float


@dataclass(frozen=True)
class Job:
    """How pieces become the parts of one output.

    Attributes
    ----------
    columns : pyarrow.Schema
        Of the input, united over its files.
    text, by : str
        Names among `columns`.
    kept, scores : list of str
        The input's columns and the scorer's that go into the output.
    schema : pyarrow.Schema
        Of the output.
    """

    scorer: Scorer
    writer: Writer
    columns: pa.Schema
    text: str
    by: str | None
    kept: list[str]
    scores: list[str]
    schema: pa.Schema
    detailed: bool

    def __call__(self, piece: Piece) -> Part:
        chunk = piece.chunk
        rows = conform(chunk.table, self.columns)
        texts = rows[self.text]
        scores = self.scorer(texts if is_text(texts.type) else as_text(texts))
        columns = rows.select(self.kept).columns + scores.select(self.scores).columns
        table = pa.Table.from_arrays(columns, schema=self.schema)
        lines, guarded = self._render(table, chunk) if self.writer.is_text else (None, 0)
        summary = replace(
            self.blank_summary(),
            total=tally(scores, detailed=self.detailed),
            rejected_rows=len(chunk.bad_rows),
            guarded_cells=guarded,
            notes=chunk.notes,
        )
        grouped = None if self.by is None else (scores, rows[self.by])
        return Part(table, lines, summary, grouped, chunk.bad_rows, piece.end, chunk.progress)

    def blank_summary(self) -> Summary:
        """The summary of no rows."""
        return Summary(self.scorer.model.checksum, tuple(self.scorer.emotions), self.by)

    def _render(self, table: pa.Table, chunk: Chunk) -> tuple[pa.Buffer, int]:
        if chunk.records is None or self.writer.format != "jsonl":
            return self.writer.lines(table)
        records = chunk.records
        if self.kept != self.columns.names:
            keys = chunk.table.column_names
            own = dict(zip(spelled_as(keys, self.columns.names), keys, strict=True))
            records = keep_keys(records, [own[name] for name in self.kept if name in own])
        return self.writer.lines(table.drop_columns(self.kept), records)
