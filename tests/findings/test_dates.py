from datetime import date, datetime, timedelta

import polars as pl
import pytest

from emofast import InputError
from emofast.findings.dates import DateReader
from emofast.findings.periods import choose_period

MOMENT = datetime(2024, 9, 25, 15, 4)
DAY = datetime(2024, 9, 25)


def read(*batches, **options):
    reader = DateReader("when", **options)
    found = [reader.read(pl.Series(batch)) for batch in batches]
    order, notes = reader.finish()
    return [moment for readings in found for moment in readings[order]], " ".join(notes)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-09-25", DAY),
        (" 2024/9/25 ", DAY),
        ("25.09.2024", DAY),
        ("25/09/24", DAY),
        ("25-Sep-24", DAY),
        ("25 SEPT 2024", DAY),
        ("Wednesday, September 25th, 2024", DAY),
        ("Reviewed in Canada on September 25, 2024", DAY),
        ("2024年9月25日", DAY),
        ("20240925", DAY),
        (20240925, DAY),
        ("45560", DAY),
        (date(2024, 9, 25), DAY),
        ("2024-09", datetime(2024, 9, 1)),
        ("Sep 2024", datetime(2024, 9, 1)),
        (2024.0, datetime(2024, 1, 1)),
        ("2024-09-25 15:04", MOMENT),
        ("2024-09-25T15:04:00.000Z", MOMENT),
        ("2024-09-25T20:34:00+05:30", MOMENT),
        ("2024-09-25 07:04:00 -0800", MOMENT),
        ("2024-09-25 17:04:00+02", MOMENT),
        ("2024-09-25 15:04:00 UTC", MOMENT),
        ("9/25/2024 3:04 PM", MOMENT),
        ("9/25/24, 3:04\u202fpm", MOMENT),
        ("9/25/24 3:04 p.m.", MOMENT),
        ("2024/09/25 8:04:00 AM GMT-7", MOMENT),
        ("Wed Sep 25 15:04:00 +0000 2024", MOMENT),
        ("Wed, 25 Sep 2024 11:04:00 -0400", MOMENT),
        ("Wed Sep 25 2024 17:04:00 GMT+0200 (Central European Summer Time)", MOMENT),
        ("Sep 25, 2024 at 3pm", datetime(2024, 9, 25, 15)),
        ("45560.6277777778", MOMENT),
        ("1727276640", MOMENT),
        (1727276640000, MOMENT),
        (1727276640000000000, MOMENT),
    ],
)
def test_dates_are_read_as_people_spell_them(cell, expected):
    assert read([cell])[0] == [expected]


def test_one_column_may_mix_spellings_and_gaps():
    cells = ["n/a", "2024-09-25", "", "1st May 2024", None, "2nd May 2024", "0000-00-00", "45560"]
    may = [datetime(2024, 5, day) for day in (1, 2)]
    assert read(cells)[0] == [None, DAY, None, may[0], None, may[1], None, DAY]


@pytest.mark.parametrize(("last", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_the_last_row_can_settle_the_order_of_all(last, month):
    moments, notes = read(["01/02/2024"], ["03/03/2024"], [last])
    assert moments[0].month == month
    assert ("day first" if month == 2 else "month first") in notes


@pytest.mark.parametrize("cell", ["01/02/2024", "1.2.2024", "1/2/24 10:00", "24-01-15"])
def test_a_date_that_could_be_either_way_is_refused(cell):
    with pytest.raises(InputError, match=f'{cell}.*date_order="dmy"'):
        read([cell])


def test_a_given_order_is_followed_and_leaves_iso_dates_alone():
    moments, _ = read(["01/02/2024", "2024-01-02"], order="dmy")
    assert moments == [datetime(2024, 2, 1), datetime(2024, 1, 2)]
    assert read(["24/01/15"], order="ymd")[0] == [datetime(2024, 1, 15)]


def test_both_orders_in_one_column_are_refused():
    with pytest.raises(InputError, match="01/13/2024 is not day first, and 13/01/2024 is not"):
        read(["13/01/2024"], ["01/13/2024"])


@pytest.mark.parametrize("cell", ["2024Q1", "2024-W05", "15:04", "17", "3 days ago", "A-1-2-33"])
def test_what_is_no_date_is_not_read_as_one(cell):
    with pytest.raises(InputError, match=cell):
        read([cell])


def test_a_few_unreadable_dates_are_counted_and_hide_no_later_one():
    junk = [f"2024-02-{day}" for day in range(30, 100)]
    moments, notes = read([*junk, *["2024-09-25"] * 900, "25 Sep 2024"])
    assert moments == [None] * 70 + [DAY] * 901
    assert "70 of the 971" in notes


def test_a_zone_moves_only_times_that_have_an_offset():
    cells = ["2024-09-25T13:04:00Z", "2024-09-25 15:04", "1727269440"]
    assert read(cells, zone="Europe/Paris")[0] == [MOMENT] * 3
    with pytest.raises(InputError, match="no time zone"):
        read(cells, zone="Paris")


@pytest.mark.parametrize(
    ("step", "steps", "rows", "expected"),
    [
        (timedelta(hours=1), 48, 10_000, "hour"),
        (timedelta(hours=1), 24 * 8, 10_000, "day"),
        (timedelta(days=1), 3, 6, "day"),
        (timedelta(days=1), 1, 100, "day"),
        (timedelta(days=1), 90, 300, "week"),
        (timedelta(days=1), 365, 10**6, "week"),
        (timedelta(days=1), 2000, 10**6, "month"),
        (timedelta(days=31), 12, 10**6, "month"),
        (timedelta(days=1), 8000, 10**6, "year"),
    ],
)
def test_the_period_suits_the_span_and_the_rows(step, steps, rows, expected):
    moments = pl.Series([DAY + step * n for n in range(steps)])
    assert choose_period(moments, rows, "hour") == expected


@pytest.mark.parametrize("field", ["%H", "%I", "%M", "%S", "%p", "%z", "%"])
def test_a_field_of_a_format_in_a_cell_is_no_date(field):
    moments, notes = read([f"2024-09-25 {field}", *["2024-09-25"] * 20])
    assert moments == [None, *[DAY] * 20]
    assert "1 of the 21 values" in notes
