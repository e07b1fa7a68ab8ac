"""What a reader is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    r"""What to assume of a file. None leaves it to be found.

    Parameters
    ----------
    format : str, optional
        A file extension, or ``"documents"`` for one row per file.
    encoding : str, optional
        With ``":replace"`` after it, bytes that do not fit become U+FFFD.
    separator : str, optional
        One character, or ``"tab"``.
    sheet : str, optional
        The sheet of a workbook.
    header : bool, default=True
        Without one, the columns are ``column_1``, ``column_2`` and so on.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from emofast.agreement import ReadOptions, read_ratings
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "votes.dat")
    ...     _ = path.write_text("item;rater;label\n1;ann;joy")
    ...     read_ratings(path, options=ReadOptions(format="csv", separator=";")).raters
    ['ann']
    """

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool = True


@dataclass(frozen=True)
class ReadContext(ReadOptions):
    """The user's options, with what the caller wants of the input."""

    expect: Sequence[str] = ()  # Any of these marks the header; dotted ones may be nested fields.
    only: Sequence[str] | None = None  # the columns that are needed, where others are dear
    glance: bool = False  # whether the first block of JSON is taken to have all the keys
    notes: list[str] = field(default_factory=list)  # gets what was skipped or assumed
