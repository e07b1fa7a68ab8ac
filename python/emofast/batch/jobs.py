"""The work on one piece of input. It touches no file and keeps no state, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.batch.decimals import with_six_decimals
from emofast.batch.run_summary import RunSummary, count_labels
from emofast.batch.shortlist import OutputRows, Shortlist
from emofast.emotion.scoring import Scorer
from emofast.tables.buffers import integers, split_lines
from emofast.tables.chunks import BadRow, Chunk
from emofast.tables.raw_json import children, written
from emofast.tables.scanning import check_flat
from emofast.tables.schemas import conform, spelled_as
from emofast.tables.stringify import as_text, is_text
from emofast.tables.writing import Writer

# In the metadata of `ScoredPart.reported`: the index of the rows' source.
SOURCE_KEY = b"source"


@dataclass(frozen=True, order=True)
class Position:
    """A place in the input: after so many pieces of a source, and so many rows of an output."""

    source: int = 0
    pieces: int = 0
    rows: int = 0


@dataclass(frozen=True)
class Piece:
    """Rows to score, the place at which they end, and what was skipped or assumed so far."""

    chunk: Chunk
    end: Position
    notes: tuple[str, ...]
    offset: int = 0  # the characters before its one row, if that goes on with a running text


@dataclass(frozen=True)
class ScoredPart:
    """A scored piece.

    Attributes
    ----------
    table : pyarrow.Table
        The output's rows.
    lines : pyarrow.Buffer or None
        The same as bytes, for a text format.
    summary : RunSummary
    reported : pyarrow.Buffer or None
        What a report needs of the rows, as a compressed Arrow stream.
    shortlist : Shortlist or None
        With `Job.unsure`, the rows that may be written in the end. `table` then has none.
    """

    table: pa.Table
    lines: pa.Buffer | None
    summary: RunSummary
    end: Position
    progress: float
    reported: pa.Buffer | None = None
    bad_rows: Sequence[BadRow] = ()
    shortlist: Shortlist | None = None


@dataclass(frozen=True)
class Job:
    """How pieces become the parts of one output.

    Attributes
    ----------
    columns : pyarrow.Schema
        Those of the input that are needed, united over its files.
    text : str
        A name among `columns`.
    kept, scores : list of str
        The input's columns and the scorer's that go into the output.
    schema : pyarrow.Schema
        Of the output.
    reported : list of str
        The input's columns that a report reads, the text first; none if there is no report.
    extends : bool
        Whether JSON records pass through with all their keys, none of which is then in `kept`.
    unsure : int or None
        How many of the least sure rows are wanted, in place of all.
    """

    scorer: Scorer
    writer: Writer
    columns: pa.Schema
    text: str
    kept: list[str]
    scores: list[str]
    schema: pa.Schema
    reported: list[str]
    extends: bool
    unsure: int | None = None

    def __call__(self, piece: Piece) -> ScoredPart:
        chunk = piece.chunk
        check_flat(chunk, self.text)
        rows, records = conform(chunk.table, self.columns), chunk.records
        texts = rows[self.text]
        texts = texts if is_text(texts.type) else as_text(texts)
        if self.scorer.split:
            passages, scores = self.scorer.with_passages(texts)
            origins = scores["row"].combine_chunks()
            # Without its texts, which would be copied once for each of their passages.
            place = rows.schema.get_field_index(self.text)
            rows = rows.set_column(place, self.text, pa.nulls(len(rows))).take(origins)
            rows = rows.set_column(place, self.text, as_text(passages))
            records = records and records.take(origins)
            scores = _shifted(scores, piece)
        else:
            scores = self.scorer(texts)
        records = self._extended(records, chunk, rows[self.text])
        columns = rows.select(self.kept).columns + scores.select(self.scores).columns
        table = pa.Table.from_arrays(columns, schema=self.schema)
        output, shortlist = OutputRows(table, records, tuple(self._own_keys(chunk))), None
        if self.unsure:
            chances = scores.select(self.scorer.emotions).columns
            shortlist = Shortlist.of(output, rows[self.text], chances, self.unsure)
            nothing = [pa.nulls(0, field.type) for field in self.schema]
            output = OutputRows(pa.Table.from_arrays(nothing, schema=self.schema))
        table, lines, guarded = self.rendered(output)
        summary = replace(
            self.blank_summary(),
            total=count_labels(scores),
            rejected_rows=len(chunk.bad_rows),
            guarded_cells=guarded,
            notes=piece.notes,
        )
        reported = self._for_report(rows, scores, piece) if self.reported else None
        return ScoredPart(
            table, lines, summary, piece.end, chunk.progress, reported, chunk.bad_rows, shortlist
        )

    def rendered(self, output: OutputRows) -> tuple[pa.Table, pa.Buffer | None, int]:
        """A part's `table` and `lines`, and the number of cells guarded."""
        table, records, own_keys = output
        added = table if records is None else table.drop_columns(list(own_keys))
        if self.writer.is_text or self.writer.is_json:
            floats = [
                f.name for f in self.schema if f.type == pa.float32() and f.name not in self.kept
            ]
            added = with_six_decimals(added, floats, self.writer.format)
        if self.writer.is_text:
            return table, *self.writer.lines(added, records)
        return self.writer.prepared(added, records), None, 0

    def blank_summary(self) -> RunSummary:
        """The summary of no rows."""
        return RunSummary(self.scorer.model.checksum, tuple(self.scorer.emotions), text=self.text)

    @property
    def score_fields(self) -> list[pa.Field]:
        """The scores' columns, as the output names them."""
        return list(self.schema)[len(self.kept) :]

    def _for_report(self, rows: pa.Table, scores: pa.Table, piece: Piece) -> pa.Buffer:
        cells = rows.select(self.reported).set_column(0, self.text, as_text(rows[self.text]))
        for field, name in zip(self.score_fields, self.scores, strict=True):
            cells = cells.append_column(field, scores[name])
        cells = cells.replace_schema_metadata({SOURCE_KEY: str(piece.end.source)})
        packed, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="lz4")
        with pa.ipc.new_stream(packed, cells.schema, options=options) as stream:
            stream.write_table(cells)
        return packed.getvalue()

    def _own_keys(self, chunk: Chunk) -> list[str]:
        return [name for name in self.kept if name not in chunk.derived]

    def _extended(
        self, records: pa.Array | None, chunk: Chunk, texts: pa.ChunkedArray
    ) -> pa.Array | None:
        """The JSON objects that the output extends, so that their values stay as they were."""
        if records is None or not self.writer.is_json:
            return None
        if self.extends and not self.scorer.split:
            return records
        keys = chunk.table.column_names
        own = dict(zip(spelled_as(keys, self.columns.names), keys, strict=True))
        kept = None if self.extends else [own[n] for n in self._own_keys(chunk) if n in own]
        is_cut = self.scorer.split and self.text in own and self.text not in chunk.derived
        return _rewrite_records(records, kept, {own[self.text]: texts} if is_cut else {})


def _shifted(scores: pa.Table, piece: Piece) -> pa.Table:
    """With rows counted from the start of the output, and characters from that of the text."""
    first_row, offset = integers(np.array([piece.end.rows - len(piece.chunk.table), piece.offset]))
    for index, shift in enumerate([first_row, offset, offset]):
        scores = scores.set_column(index, scores.field(index), pc.add(scores[index], shift))
    return scores


def _rewrite_records(
    records: pa.Array, keys: Sequence[str] | None, changed: dict[str, pa.Array]
) -> pa.Array:
    """The records with some of their keys only, if `keys` are given, and with new strings."""
    rows = list(map(children, records.view(pa.binary()).to_pylist()))
    for name, values in changed.items():
        for row, value in zip(rows, values.to_pylist(), strict=True):
            row[name] = written(value)
    kept = ({k: bytes(row[k]) for k in (row if keys is None else keys) if k in row} for row in rows)
    return split_lines(b"\n".join(map(written, kept)))
