"""The distinct rows of a run of which the model is least sure, in memory for those alone."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast.tables.buffers import integers, scalar
from emofast.tables.stringify import as_text

_ADDRESSES = r"https?://\S+|@\w+"  # the model skips them, so they make no text new
_SPARE = 4  # times the rows wanted, which nearly always hold enough distinct ones


class OutputRows(NamedTuple):
    """Rows of the output, and for JSON the objects that they extend, which hold `own_keys`."""

    table: pa.Table
    records: pa.Array | None = None
    own_keys: tuple[str, ...] = ()


def _first_distinct(texts: pa.ChunkedArray, order: np.ndarray, n: int) -> np.ndarray:
    """The first n of these rows whose texts differ in more than case, spacing and addresses."""
    for rows in order[: _SPARE * n], order:
        plain = pc.replace_substring_regex(
            pc.utf8_lower(texts.take(integers(rows))), _ADDRESSES, ""
        )
        plain = pc.utf8_trim_whitespace(pc.replace_substring_regex(plain, r"[\s\pZ]+", " "))
        codes = np.from_dlpack(plain.combine_chunks().dictionary_encode().indices)
        if len(firsts := np.sort(np.unique(codes, return_index=True)[1])) >= n:
            break
    return np.asarray(rows[firsts[:n]])


class Shortlist(NamedTuple):
    """The least sure first, and among equals the earlier.

    Attributes
    ----------
    about : pyarrow.Table
        For each row of `table`: its ``text``, its highest ``score``, and its ``record`` and
        ``own_keys`` (as JSON), which differ where the inputs are of several formats.
    """

    table: pa.Table
    about: pa.Table

    @classmethod
    def of(
        cls, output: OutputRows, texts: pa.ChunkedArray, scores: Sequence[pa.ChunkedArray], n: int
    ) -> "Shortlist":
        size = len(texts)
        about = {
            "text": as_text(texts),
            "score": pc.max_element_wise(*scores),
            "record": pa.nulls(size, pa.string()) if output.records is None else output.records,
            "own_keys": pa.repeat(scalar(json.dumps(output.own_keys)), size),
        }
        return cls(output.table, pa.Table.from_arrays([*about.values()], names=[*about]))._cut(n)

    def _cut(self, n: int) -> "Shortlist":
        """Without the rows that gave nothing to go on: a label would teach nothing of them."""
        scores = self.about["score"]
        order = np.from_dlpack(pc.sort_indices(scores))[: len(scores) - scores.null_count]
        rows = integers(_first_distinct(self.about["text"], order, n))
        return Shortlist(self.table.take(rows), self.about.take(rows))

    def joined(self, later: "Shortlist", n: int) -> "Shortlist":
        return Shortlist(*map(pa.concat_tables, zip(self, later, strict=True)))._cut(n)

    def outputs(self) -> list[OutputRows]:
        """Its rows, in runs that can be written alike."""
        records, outputs, start = self.about["record"].combine_chunks(), [], 0
        kinds = zip(records.is_valid().to_pylist(), self.about["own_keys"].to_pylist(), strict=True)
        for (has_records, own_keys), run in groupby(kinds):
            rows = slice(start, start := start + len(list(run)))
            outputs.append(
                OutputRows(
                    self.table[rows],
                    records[rows] if has_records else None,
                    tuple(json.loads(own_keys)),
                )
            )
        return outputs
