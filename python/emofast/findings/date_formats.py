"""The strptime format of a date, from the way that it is spelled."""

import re

# The orders in which three numbers can make a date.
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_MONTHS = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec"
)
_NAMES = {
    rf"\b(?:{_MONTHS})(?=t?\b)": "%B",
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)\b": "%A",
    r"(?<![a-z])[ap]m\b": "%p",
}
_CLOCK = re.compile(r"(?<![\d:+-])\d\d?:\d\d(?P<seconds>:\d\d(?:\.\d+)?)?")
_OFFSET = re.compile(r"(?<=%M|\.f|%p)(\s*(?:GMT|UTC)?)(?:Z|[+-]\d\d(?::?\d\d)?)\b")
_NUMBER = re.compile(r"\d+")
# Letters between numbers make a week, a quarter or an id, and no date.
_LETTER_BETWEEN_NUMBERS = re.compile(r"\d\D*[a-z]\D*\d", re.IGNORECASE)
_KIND_BY_DIGITS = {1: "n", 2: "n", 4: "Y"}
# Room for words around it, as in "Reviewed in Canada on 3 May 2021".
_LONGEST_DATE = 100


def formats_of(date: str) -> dict[str, str]:
    """A date's format in each of the `ORDERS` that its spelling allows.

    Examples
    --------
    >>> formats_of("3/4/2024 5:06 PM")
    {'dmy': '%d/%m/%Y %I:%M %p', 'mdy': '%m/%d/%Y %I:%M %p'}
    """
    # No date has a per cent sign, and polars takes "%%H" for an hour, though it is escaped.
    if len(date) > _LONGEST_DATE or "%" in date:
        return {}
    pattern = date
    for names, field in _NAMES.items():
        pattern = re.sub(names, field, pattern, count=1, flags=re.IGNORECASE)
    clock = "%I:%M" if "%p" in pattern else "%H:%M"
    pattern = _CLOCK.sub(lambda found: clock + (":%S%.f" if found["seconds"] else ""), pattern, 1)
    pattern = _OFFSET.sub(r"\1%#z", pattern, 1)
    if "%p" in pattern and "%I" not in pattern:
        return {}
    return {
        order: _NUMBER.sub("%{}", pattern.replace("{", "{{").replace("}", "}}")).format(*fields)
        for order, fields in _fields(pattern).items()
    }


def _fields(pattern: str) -> dict[str, str]:
    """For each order, the letters of the fields that a pattern's remaining numbers stand for."""
    shape = "".join(_KIND_BY_DIGITS.get(len(number), "?") for number in _NUMBER.findall(pattern))
    if "%B" in pattern:
        fields = {"nY": "dY", "Yn": "Yd", "nn": "dy", "Y": "Y"}.get(shape)
    elif _LETTER_BETWEEN_NUMBERS.search(pattern):
        fields = None
    elif shape == "nnY":
        return {"dmy": "dmY", "mdy": "mdY"}
    elif shape == "nnn":
        return {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
    else:
        fields = {"Ynn": "Ymd", "Yn": "Ym", "nY": "mY"}.get(shape)
    return dict.fromkeys(ORDERS, fields) if fields else {}
