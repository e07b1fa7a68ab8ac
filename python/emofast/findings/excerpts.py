"""The few texts that are kept from all rows: a sample of each label, and its strongest."""

import numpy as np
import polars as pl
import pyarrow as pa

from emofast.findings.score_columns import ScoreColumns
from emofast.tables.stringify import as_text

# Of a longer text, only the start is kept.
LONGEST_TEXT = 2000

# Enough for a topic with 2% of a label's texts to show.
_SAMPLE_PER_LABEL = 4000
# For models with dozens of labels.
_SAMPLE_IN_ALL = 60_000
_STRONGEST_PER_LABEL = 3  # as many as a label's card quotes
_FIRST_ROWS = 4096  # of a batch, which set the bar for the others
# Text formats round scores. Comparing fewer places picks the same texts from every format.
_STRENGTH_DECIMALS = 4


class Excerpter:
    """Takes chosen rows' texts out of a table.

    Parameters
    ----------
    scores : ScoreColumns
    text : str or None
        The column of texts, if there is one.
    """

    def __init__(self, scores: ScoreColumns, text: str | None) -> None:
        self._scores, self.text = scores, text

    @property
    def columns(self) -> list[str]:
        """Those that it reads."""
        return [*self._scores.own, *filter(None, [self.text])]

    def with_strengths(self, table: pa.Table, rows: pl.DataFrame) -> pl.DataFrame:
        """Add each row's ``place`` in the table, and its ``strength``: its own label's score."""
        rows = rows.with_row_index("place")
        strengths = np.full(len(rows), np.nan)
        for (label,), labelled in rows.select("label", "place").drop_nulls().group_by("label"):
            places = labelled["place"].to_numpy()
            if (column := self._scores.find(label)) in table.column_names:
                own = table.select([column]).take(places)
                strengths[places] = self._scores.numbers(own, label).to_numpy()
        return rows.with_columns(
            strength=pl.Series(strengths, nan_to_null=True).round(_STRENGTH_DECIMALS)
        )

    def with_texts(self, table: pa.Table, rows: pl.DataFrame) -> pl.DataFrame:
        """Add ``text``, and ``evidence`` as JSON, to some rows from `with_strengths`."""
        places = rows["place"].to_arrow()
        columns = {"text": self.text, "evidence": self._scores.find("evidence")}
        cells = {
            name: pl.Series(as_text(table[column].take(places)))
            if column
            else pl.lit(None, pl.String)
            for name, column in columns.items()
        }
        return compact(
            rows.with_columns(**cells).with_columns(pl.col("text").str.head(LONGEST_TEXT))
        )


def compact(rows: pl.DataFrame) -> pl.DataFrame:
    """A copy of some rows, whose strings no longer keep those of their whole batch in memory."""
    return pl.DataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()), rows.schema)


class Excerpts:
    """A uniform sample of each label's rows, and its strongest distinct texts.

    Neither depends on how the rows are cut into batches.
    """

    def __init__(self, excerpter: Excerpter) -> None:
        self._excerpter = excerpter
        self._random = np.random.default_rng(0)
        self.sample = self.strongest = pl.DataFrame()
        self._highest_lots: dict[str, float] = {}
        self._least_strengths: dict[str, float] = {}

    def add(self, table: pa.Table, rows: pl.DataFrame) -> None:
        """Look through some rows from `Excerpter.with_strengths`."""
        rows = rows.with_columns(lot=self._random.random(len(rows))).drop_nulls("label")
        self._add_to_sample(table, rows)
        # The first rows set a bar, so that the texts of few others need to be fetched.
        for part in rows[:_FIRST_ROWS], rows[_FIRST_ROWS:]:
            self._add_to_strongest(table, part)

    def _add_to_sample(self, table: pa.Table, rows: pl.DataFrame) -> None:
        """Each row draws a lot, and the lowest win."""
        place_in_label = pl.col("lot").rank("ordinal").over("label")
        rows = rows.filter(pl.col("lot") < _of_label(self._highest_lots, 1))
        rows = self._excerpter.with_texts(table, rows.filter(place_in_label <= _SAMPLE_PER_LABEL))
        rows = pl.concat([self.sample, rows], how="diagonal_relaxed")
        size = min(_SAMPLE_PER_LABEL, _SAMPLE_IN_ALL // max(rows["label"].n_unique(), 1))
        self.sample = compact(rows.filter(place_in_label <= size))
        self._highest_lots = _bounds(self.sample, pl.max("lot"), size)

    def _add_to_strongest(self, table: pa.Table, rows: pl.DataFrame) -> None:
        rows = rows.filter(pl.col("strength") > _of_label(self._least_strengths, -np.inf))
        if rows.is_empty() and self.strongest.width:
            return
        rows = self._excerpter.with_texts(table, rows)
        self.strongest = compact(
            pl.concat([self.strongest, rows], how="diagonal_relaxed")
            .sort("strength", descending=True, maintain_order=True)
            .unique(["label", "text"], keep="first", maintain_order=True)
            .filter(pl.int_range(pl.len()).over("label") < _STRONGEST_PER_LABEL)
        )
        self._least_strengths = _bounds(self.strongest, pl.min("strength"), _STRONGEST_PER_LABEL)


def _bounds(kept: pl.DataFrame, bound: pl.Expr, size: int) -> dict[str, float]:
    """What a row must beat, for each label that has no room left."""
    full = kept.group_by("label").agg(bound, pl.len()).filter(pl.col("len") >= size)
    return dict(full.drop("len").iter_rows())


def _of_label(values: dict[str, float], default: float) -> pl.Expr:
    if not values:
        return pl.lit(default)
    return pl.col("label").replace_strict(values, default=default, return_dtype=pl.Float64)
