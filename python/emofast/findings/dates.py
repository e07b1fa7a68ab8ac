"""Reading a column of dates as people's files spell them, a batch at a time."""

from itertools import combinations

import polars as pl

from emofast.errors import InputError
from emofast.findings.date_formats import ORDERS, formats_of

MOMENT = pl.Datetime("us")

# A column that needs more formats than this holds something other than dates.
_MOST_FORMATS = 40
# Beyond this share of unreadable dates, the column is the wrong one or the spelling unknown.
_MOST_UNREADABLE = 0.1
# "n/a" and "0000-00-00" say that there is no date.
_HAS_A_VALUE = "[1-9]"
# Into what strptime has fields for: "p.m.", "3 PM" and "GMT-7" are not.
_RESPELLINGS = {
    r"(?i)([ap])\.\s?m\.": "${1}m",
    r"(?i)(\s\d\d?)\s*([ap]m)\b": "${1}:00 ${2}",
    r"((?:GMT|UTC)[+-])(\d)\b": "${1}0${2}",
}
# %Y also accepts the 24 of 1/2/24, and some databases write the year 1 for no date.
_YEARS = (1000, 9999)
# Spreadsheets count days from 30 December 1899.
_SERIAL_OF_1970 = 25_569
_MICROSECONDS_A_DAY = 86_400e6

_NUMBER = pl.first()
_DIGITS = _NUMBER.cast(pl.Int64, strict=False).cast(pl.String)
# What numbers mean, by their range. Those of Unix times run from 1973 to 2286.
_NUMBER_KINDS = {
    "years": (1e3, 2200, (_DIGITS + "0101").str.to_date("%Y%m%d", strict=False)),
    "a spreadsheet's day numbers": (
        1e4,
        8e4,
        ((_NUMBER - _SERIAL_OF_1970) * _MICROSECONDS_A_DAY).round_sig_figs(13),
    ),
    "YYYYMM": (1e5, 22e4, (_DIGITS + "01").str.to_date("%Y%m%d", strict=False)),
    "YYYYMMDD": (1e7, 22e6, _DIGITS.str.to_date("%Y%m%d", strict=False)),
    "Unix seconds": (1e8, 1e10, _NUMBER * 1e6),
    "Unix milliseconds": (1e11, 1e13, _NUMBER * 1e3),
    "YYYYMMDDhhmmss": (1e13, 22e12, _DIGITS.str.to_datetime("%Y%m%d%H%M%S", strict=False)),
    "Unix microseconds": (1e14, 1e16, _NUMBER),
    "Unix nanoseconds": (1e17, 9e18, _NUMBER / 1e3),
}


class DateReader:
    """Turns cells into clock times without a zone.

    Whether 01/02/2024 is in January may show only on the last row, so each batch is read in every
    order that is still possible. `finish` says which one held.

    Parameters
    ----------
    column : str
        What messages call it.
    order : {"dmy", "mdy", "ymd"}, optional
    zone : str, optional
        Where the clock stands for times that have an offset. By default, in the zone of the
        column's type, or else in UTC.
    """

    def __init__(self, column: str, order: str | None = None, zone: str | None = None) -> None:
        if order is not None and order not in ORDERS:
            raise InputError(f'`date_order=` is "{order}". Choose from {", ".join(ORDERS)}.')
        try:
            pl.Series(dtype=MOMENT).dt.replace_time_zone(zone)
        except pl.exceptions.PolarsError:
            raise InputError(
                f'There is no time zone "{zone}". Give `time_zone=` a name such as Europe/Paris.'
            ) from None
        self.column, self.zone = column, zone
        self.orders = list(ORDERS) if order is None else [order]
        self._order_is_given = order is not None
        self._remarks: dict[str, None] = {}
        self._refuted_by: dict[str, str] = {}
        self._told_apart_by: dict[tuple[str, str], str] = {}
        self._filled = self._unreadable = 0
        self._first_unreadable = ""

    def read(self, cells: pl.Series) -> pl.DataFrame:
        """A column of times for each of `orders`, which this may narrow."""
        if cells.dtype == pl.Date or cells.dtype == pl.Datetime:
            return pl.DataFrame(dict.fromkeys(self.orders, self._on_the_clock(cells)))
        if cells.dtype.is_numeric():
            numbers = cells.cast(pl.Float64).fill_nan(None)
            readings = dict.fromkeys(self.orders, self._from_numbers(numbers))
        else:
            cells = cells.cast(pl.String).str.strip_chars()
            readings = self._from_text(cells, self.orders)
            self._compare(cells, readings)
        moments = readings[self.orders[0]]
        unread = cells.filter(moments.is_null()).cast(pl.String)
        unread = unread.filter(unread.str.contains(_HAS_A_VALUE))
        if self._refuted_by:  # It could be that only an order that was ruled out reads these.
            self._compare(unread, self._from_text(unread, list(ORDERS)))
        self._filled += moments.count() + len(unread)
        self._unreadable += len(unread)
        if len(unread) and not self._first_unreadable:
            self._first_unreadable = unread[0][:60]
        return pl.DataFrame({order: readings[order] for order in self.orders})

    def finish(self) -> tuple[str, list[str]]:
        """The order in which the dates are right, and notes on what was assumed or left out."""
        for pair in combinations(self.orders, 2):
            if example := self._told_apart_by.get(pair):
                choices = " or ".join(f'`date_order="{order}"`' for order in self.orders)
                raise InputError(
                    f'The dates in "{self.column}", such as {example}, could be '
                    f"{' or '.join(ORDERS[order] for order in self.orders)}. "
                    f"Say which with {choices}."
                )
        notes = [f'The times in "{self.column}" {remark}.' for remark in self._remarks]
        if self._refuted_by:
            order = ORDERS[self.orders[0]]
            notes.append(f'The dates in "{self.column}" were read {order}: no other order fits.')
        if self._unreadable:
            problem = (
                f'{self._unreadable:,} of the {self._filled:,} values in "{self.column}" could not '
                f'be read as dates, such as "{self._first_unreadable}".'
            )
            if self._unreadable > _MOST_UNREADABLE * self._filled:
                raise InputError(
                    f"{problem} Write them as 2024-01-31, or give `time=` another column."
                )
            notes.append(problem)
        return self.orders[0], notes

    def _from_text(self, cells: pl.Series, orders: list[str]) -> dict[str, pl.Series]:
        """Take the format of the first cell that is still unread, and apply it to all of them."""
        readings = dict.fromkeys(orders, _no_moments(len(cells)))
        waiting = pl.DataFrame({"cell": cells}).with_row_index().drop_nulls()
        for _ in range(_MOST_FORMATS):
            if waiting.is_empty():
                break
            found = self._parse_like_first(waiting["cell"], orders)
            for order, moments in found.items():
                if len(moments) < len(cells):
                    moments = readings[order].clone().scatter(waiting["index"], moments)
                readings[order] = moments
            failed = pl.DataFrame(found).select(pl.all_horizontal(pl.all().is_null())).to_series()
            waiting = waiting.filter(failed)
            if failed[0]:  # Cells of the same shape, and those without a value, would fail too.
                shape = pl.col("cell").str.replace_all("[0-9]", "0")
                has_a_value = pl.col("cell").str.contains(_HAS_A_VALUE)
                is_tried = (shape == shape.first()) & has_a_value.first()
                waiting = waiting.filter(has_a_value & ~is_tried)
        return readings

    def _parse_like_first(self, cells: pl.Series, orders: list[str]) -> dict[str, pl.Series]:
        if cells[:1].cast(pl.Float64, strict=False).count():
            return dict.fromkeys(orders, self._from_numbers(cells.cast(pl.Float64, strict=False)))
        for pattern, plainer in _RESPELLINGS.items():
            if cells[:1].str.contains(pattern)[0]:
                cells = cells.str.replace(pattern, plainer)
        formats = formats_of(cells[0])
        # Dates such as 15/01/24 hardly ever start with the year, as 24-01-15 does.
        if not self._order_is_given and formats.get("ymd", "").startswith(("%y/", "%y.")):
            del formats["ymd"]
        parsed = {each: self._parse(cells, each) for each in set(map(formats.get, orders))}
        return {order: parsed[formats.get(order)] for order in orders}

    def _parse(self, cells: pl.Series, spelling: str | None) -> pl.Series:
        if spelling is None:
            return _no_moments(len(cells))
        return self._on_the_clock(cells.str.to_datetime(spelling, time_unit="us", strict=False))

    def _from_numbers(self, numbers: pl.Series) -> pl.Series:
        moments = _no_moments(len(numbers))
        for kind, (low, high, conversion) in _NUMBER_KINDS.items():
            if (inside := numbers.is_between(low, high)).any():
                self._remarks[f"were read as {kind}"] = None
                found = numbers.to_frame().select(pl.when(inside).then(conversion)).to_series()
                found = found.cast(MOMENT, strict=False)
                if kind.startswith("Unix"):
                    found = self._on_the_clock(found.dt.replace_time_zone("UTC"))
                moments = moments.fill_null(found)
        return moments

    def _on_the_clock(self, moments: pl.Series) -> pl.Series:
        if own_zone := getattr(moments.dtype, "time_zone", None):
            self._remarks[f"are shown in {self.zone or own_zone}"] = None
            moments = moments.dt.convert_time_zone(self.zone or own_zone).dt.replace_time_zone(None)
        return moments.cast(MOMENT).set(~moments.dt.year().is_between(*_YEARS), None)

    def _compare(self, cells: pl.Series, readings: dict[str, pl.Series]) -> None:
        """Rule out each order that cannot read a date which another one can."""
        for first, second in combinations(readings, 2):
            one, other = readings[first], readings[second]
            if len(differing := cells.filter(one != other)):
                self._told_apart_by.setdefault((first, second), differing[0])
            for order, own, rival in (first, one, other), (second, other, one):
                if len(missed := cells.filter(own.is_null() & rival.is_not_null())):
                    self._refuted_by.setdefault(order, missed[0])
        self.orders = [order for order in self.orders if order not in self._refuted_by]
        if not self.orders:
            raise InputError(
                f'The dates in "{self.column}" follow no one order: {self._refuted_by["dmy"]} is '
                f"not day first, and {self._refuted_by['mdy']} is not month first. "
                "Correct them, or give `date_order=`."
            )


def _no_moments(length: int) -> pl.Series:
    return pl.Series(dtype=MOMENT).clear(length)
