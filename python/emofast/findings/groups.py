"""The values of a column as groups, and the order that they have of their own."""

import calendar

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from emofast.errors import InputError
from emofast.findings.dates import DateReader
from emofast.tables.stringify import as_text

BLANK = "(blank)"
OTHERS = "(all others)"

_KEPT_KINDS = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_boolean,
    pa.types.is_date,
    pa.types.is_timestamp,
)
_NAMED_SEQUENCES = (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
# So many words, such as "unknown", may stand among numbers or dates. They go last.
_MOST_STRAY_WORDS = 2
# A column with more values holds ids, in which case matters.
_MOST_TYPED_VALUES = 1000


def read_values(column: pa.ChunkedArray) -> pl.Series:
    """Numbers, dates and booleans as they are; all else as trimmed text. Blanks are null."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        kind = pa.timestamp(kind.unit, "UTC")  # as for an offset in text; polars lacks +05:30
    if any(is_kind(kind) for is_kind in _KEPT_KINDS):
        values = pl.Series(column.cast(kind))
        return values.fill_nan(None) if values.dtype.is_float() else values
    texts = as_text(column)
    values = pl.Series(texts).str.strip_chars().replace("", None)
    is_ascii = pc.all(pc.string_is_ascii(texts)).as_py()  # far quicker than normalising
    return values if is_ascii else values.str.normalize("NFC")


def spelt(values: pl.Series) -> pl.Series:
    """Values as text, with no ".0" after a whole number."""
    if values.dtype == pl.String:
        return values
    return pl.Series(as_text(values.to_arrow()))


def look_alikes(values: pl.Series) -> list[str]:
    """The first distinct values that differ only in case, width or a closing full stop."""
    if values.dtype != pl.String or len(values) > _MOST_TYPED_VALUES:
        return []
    plain = pl.col("value").str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    alike = values.sort().to_frame("value").filter(plain.is_duplicated())
    return alike.filter(plain == plain.first())["value"].to_list()


def declared_order(column: pa.ChunkedArray) -> list[str]:
    """The categories of an ordered categorical column; of any other, none."""
    if pa.types.is_dictionary(column.type) and column.type.ordered and column.num_chunks:
        categories: list[str] = as_text(column.chunk(0).dictionary).to_pylist()
        return categories
    return []


def in_own_order(
    values: pl.Series, declared: list[str], date_order: str | None
) -> pl.Series | None:
    """Distinct values in their own order, or None if they are mere names.

    Numbers, dates, months, weekdays and numbered names such as "Chapter 2" have one.
    """
    if values.dtype != pl.String:
        return values.sort()
    if declared:
        return _sorted_by(values, _places(values, declared))
    for sequence in _NAMED_SEQUENCES:
        places = _places(values.str.to_lowercase(), [name.lower() for name in sequence])
        if not places.has_nulls():
            return _sorted_by(values, places)
    has_digit = values.str.contains("[0-9]")
    numbered, words = values.filter(has_digit).sort(), values.filter(~has_digit).sort()
    if len(words) > min(_MOST_STRAY_WORDS, len(numbered) - 1):
        return None
    keys = _sort_keys(numbered, date_order)
    return None if keys is None else pl.concat([_sorted_by(numbered, keys), words])


def _sort_keys(values: pl.Series, date_order: str | None) -> pl.Series | None:
    numbers = values.str.replace(",", ".").cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return numbers
    reader = DateReader("", date_order)
    try:
        readings = reader.read(values)
        if not readings.to_series().has_nulls():
            return readings[reader.finish()[0]]
    except InputError:  # dates, in an order that nothing shows
        return None
    if values.str.replace_all("[0-9]+", "0").str.strip_suffix("s").n_unique() > 1:
        return None
    return values.str.extract_all("[0-9]+").cast(pl.List(pl.Float64))


def _places(values: pl.Series, sequence: list[str]) -> pl.Series:
    places = {name: place for place, name in enumerate(sequence)}
    return values.replace_strict(places, default=None, return_dtype=pl.Int64)


def _sorted_by(values: pl.Series, keys: pl.Series) -> pl.Series:
    frame = pl.DataFrame({"value": values, "key": keys})
    return frame.sort("key", "value", nulls_last=True)["value"]
