"""Counting labels by group and period, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
import pyarrow as pa

from emofast._kernels.arrays import Array
from emofast.emotion.categories import NORM_NAMES
from emofast.errors import InputError
from emofast.findings import groups
from emofast.findings.dates import DateReader
from emofast.findings.periods import PERIODS, check_period, choose_period, finest_needed
from emofast.findings.score_columns import ScoreColumns
from emofast.findings.shares import Shares
from emofast.tables.columns import find_column

# A column with more labels than this holds something else.
_MOST_LABELS = 1000
_SUMS = ["rows", *NORM_NAMES, *(f"with_{name}" for name in NORM_NAMES)]


@dataclass(frozen=True)
class Question:
    """How to divide the rows: the parameters of `emofast.summarize`."""

    by: tuple[str, ...] = ()
    time: str | None = None
    every: str | None = None
    date_order: str | None = None
    time_zone: str | None = None
    prefix: str | None = None

    def resolve(self, names: Sequence[str], source: str) -> "Question":
        """With the columns spelt as the table spells them, or an error if it cannot be answered."""
        check_period(self.every)
        DateReader("", self.date_order, self.time_zone)  # for its errors
        if self.every and self.time is None:
            raise InputError("`every=` divides time. Name the column of dates with `time=`.")
        time = self.time and find_column(names, self.time, source=source, parameter="time")
        by = (find_column(names, name, source=source, parameter="by") for name in self.by)
        return replace(
            self, by=tuple(name for name in dict.fromkeys(by) if name != time), time=time
        )

    @property
    def asked_columns(self) -> list[str]:
        """Those by which it divides the rows."""
        return [*self.by, *filter(None, [self.time])]

    def columns(self, scores: ScoreColumns) -> list[str]:
        """Those that a `RowCounter` reads."""
        names = (*map(scores.find, ("emotion", *NORM_NAMES)), *self.asked_columns)
        return [name for name in dict.fromkeys(names) if name]


def group_key(place: int) -> str:
    """What frames of rows call a column of `Question.by`, whose own name may be taken."""
    return f"by_{place}"


@dataclass(frozen=True)
class Breakdown:
    """The counts of all rows.

    Attributes
    ----------
    question : Question
        With the period and the order of dates that were found.
    emotions : list of str
    cells : polars.DataFrame
        Sums for each group, ``period`` and ``label``.
    orders : dict
        For each `group_key`, the values in their own order, or None if they have none.
    notes : list of str
        What was assumed or left out.
    """

    question: Question
    emotions: list[str]
    cells: pl.DataFrame
    orders: dict[str, pl.Series | None]
    notes: list[str] = field(default_factory=list)

    def shares(self, *keys: str) -> Shares:
        """The counts for each value of some `group_key` columns and ``period``, in order."""
        label, rows = pl.col("label"), pl.col("rows")
        sums = [
            pl.sum(*_SUMS),
            *(
                rows.filter(label == name).sum().alias(f"{i}")
                for i, name in enumerate(self.emotions)
            ),
        ]
        if keys:
            places = [self._place(key) for key in keys]
            found = self.cells.group_by(keys).agg(sums).sort(*places, *keys, nulls_last=True)
        else:
            found = self.cells.select(sums)
        counts = [found[f"{i}"].to_numpy() for i in range(len(self.emotions))]
        return Shares(
            found.select(keys),
            self.emotions,
            found["rows"].to_numpy(),
            np.array(counts, np.int64).reshape(len(counts), len(found)).T,
            found.select(NORM_NAMES).to_numpy(),
            found.select(f"with_{name}" for name in NORM_NAMES).to_numpy(),
        )

    def where(self, condition: pl.Expr) -> "Breakdown":
        """The counts of some groups or periods."""
        return replace(self, cells=self.cells.filter(condition))

    def per(self, every: str) -> "Breakdown":
        """With the cells' times cut into this period, which must be made of whole counted ones."""
        period = pl.col(self.question.date_order or "").dt.truncate(PERIODS[every])
        cells, question = (
            self.cells.with_columns(period=period),
            replace(self.question, every=every),
        )
        return replace(self, cells=cells, question=question)

    def table(self) -> pl.DataFrame:
        """A row per group and period, as `emofast.summarize` gives it."""
        question = self.question
        names = {group_key(place): name for place, name in enumerate(question.by)}
        names |= {"period": question.time} if question.time else {}
        shares = self.shares(*names)
        added: list[tuple[str, Array]] = [
            ("rows", shares.rows),
            *zip(self.emotions, shares.fractions.T, strict=True),
            *zip(NORM_NAMES, shares.norms.T, strict=True),
        ]
        columns = [shares.keys[key].alias(name) for key, name in names.items()]
        for name, values in added:
            if any(column.name == name for column in columns):
                raise InputError(f'The summary would have two columns "{name}". Rename yours.')
            columns.append(pl.Series(name, values, nan_to_null=True))
        return pl.DataFrame(columns)

    def _place(self, key: str) -> pl.Expr:
        if (order := self.orders.get(key)) is None or order.is_empty():
            return pl.col(key)
        return pl.col(key).replace_strict(order, pl.int_range(len(order), eager=True), default=None)


class RowCounter:
    """Builds a `Breakdown`. Its memory grows with the groups and periods, and not with the rows.

    Parameters
    ----------
    scores : ScoreColumns
    question : Question
        Resolved.
    most_groups : int, optional
        A column's further values are pooled as `groups.OTHERS`, and all values become text.
    """

    def __init__(
        self, scores: ScoreColumns, question: Question, most_groups: int | None = None
    ) -> None:
        self._scores, self._question, self._most_groups = scores, question, most_groups
        self._columns = {group_key(place): name for place, name in enumerate(question.by)}
        self._dates = None
        if question.time:
            self._dates = DateReader(question.time, question.date_order, question.time_zone)
        self._unit = question.every or "hour"
        self._labels = set[str]()
        self._declared: dict[str, list[str]] = {}
        self._kept = {key: pl.Series(dtype=pl.String) for key in self._columns}
        self._parts: list[pl.DataFrame] = []

    def add(self, table: pa.Table) -> pl.DataFrame:
        """Count some rows. Returns their labels, norms, groups, and times in each date order."""
        rows = self._scores.read(table).with_columns(
            **{key: self._groups(key, table[name]) for key, name in self._columns.items()}
        )
        if self._dates:
            rows = rows.hstack(self._dates.read(groups.read_values(table[self._dates.column])))
        counted = rows.group_by(self._keys()).agg(
            pl.len().cast(pl.Int64).alias("rows"),
            pl.sum(*NORM_NAMES),
            pl.col(NORM_NAMES).count().cast(pl.Int64).name.prefix("with_"),
        )
        self._labels.update(counted["label"].drop_nulls().unique())
        if len(self._labels) > _MOST_LABELS:
            raise InputError(
                f'"{self._scores.find("emotion")}" holds over {_MOST_LABELS:,} different labels, '
                "so it is no column of emotions. Score the texts first."
            )
        self._parts.append(counted)
        # Merging only when the parts have doubled keeps the work linear.
        if sum(map(len, self._parts)) >= 2 * len(self._parts[0]):
            self._merge()
        return rows

    def finish(self) -> Breakdown:
        """The counts of all that was added, which must be at least one table, if an empty one."""
        self._merge()
        cells, question, notes = self._parts[0], self._question, list[str]()
        if self._dates:
            order, notes = self._dates.finish()
            dated, rows = (int(part["rows"].sum()) for part in (cells.drop_nulls(order), cells))
            if rows and not dated:
                raise InputError(f'"{question.time}" holds no dates. Give `time=` another column.')
            if dated < rows:
                notes.append(f"Rows without a date, and so in no period: {rows - dated:,}.")
            every = question.every or choose_period(cells[order], dated, self._unit)
            question = replace(question, every=every, date_order=order)
        orders = {}
        for key, name in self._columns.items():
            values = cells[key].drop_nulls().unique()
            if self._most_groups and (values == groups.OTHERS).any():
                notes.append(f'Only the first {self._most_groups:,} values of "{name}" are groups.')
            if alike := groups.look_alikes(values):
                notes.append(
                    f'"{alike[0]}" and "{alike[1]}" in "{name}" are counted apart. If they are one '
                    "group, spell them alike."
                )
            orders[key] = groups.in_own_order(
                values, self._declared[key], self._question.date_order
            )
        emotions = self._scores.emotions
        emotions += sorted(self._labels.difference(emotions))
        breakdown = Breakdown(question, emotions, cells, orders, notes)
        return breakdown.per(question.every) if question.every else breakdown

    def _groups(self, key: str, column: pa.ChunkedArray) -> pl.Series:
        self._declared[key] = self._declared.get(key) or groups.declared_order(column)
        values = groups.read_values(column)
        if self._most_groups is None:
            return values
        values, kept = groups.spelt(values), self._kept[key]
        if len(kept) < self._most_groups:
            seen = pl.concat([kept, values.drop_nulls()]).unique(maintain_order=True)
            kept = self._kept[key] = seen.head(self._most_groups)
            if len(seen) == len(kept):
                return values
        return values.set(~values.is_in(kept.implode()), groups.OTHERS)

    def _keys(self) -> list[pl.Expr]:
        orders = self._dates.orders if self._dates else []
        periods = [pl.col(order).dt.truncate(PERIODS[self._unit]) for order in orders]
        return [pl.col("label", *self._columns), *periods]

    def _merge(self) -> None:
        cells = pl.concat(self._parts, how="diagonal_relaxed")
        if self._dates and not self._question.every:
            needed = (finest_needed(cells[order]) for order in self._dates.orders)
            places = list(PERIODS).index
            self._unit = max(self._unit, min(needed, key=places), key=places)
        self._parts = [cells.group_by(self._keys()).agg(pl.sum(*_SUMS))]
