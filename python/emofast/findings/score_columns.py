"""Finding the scores among a table's columns, whichever model and format they came through."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import polars as pl
import pyarrow as pa

from emofast.emotion.categories import NEUTRAL, NORM_NAMES
from emofast.errors import InputError
from emofast.tables.columns import fold
from emofast.tables.stringify import as_text, is_text

# How R, pandas and databases write a missing label.
_NO_LABEL = {"", "na", "n/a", "nan", "null", "none", "<na>"}
# Of the built-in models, for when their columns no longer stand together.
_USUAL_EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise", NEUTRAL)


@dataclass(frozen=True)
class ScoreColumns:
    """Where a table keeps what `emofast.score` gave it.

    Attributes
    ----------
    names : tuple of str
        All of the table's columns.
    prefix : str
        What stands before the name of each score column.
    """

    names: tuple[str, ...]
    prefix: str

    @classmethod
    def among(cls, names: Sequence[str], prefix: str | None, source: str) -> "ScoreColumns":
        """Find the scores. `source` is what an error calls the table."""
        ends = [name[: -len("emotion")] for name in names if name.lower().endswith("emotion")]
        found = [cls(tuple(names), start) for start in ends if prefix in (None, start)]
        # People's own labels are often called "emotion" too, but have no valence beside them.
        scored = [columns for columns in found if columns.find("valence")]
        found = scored or [columns for columns in found if columns.prefix == (prefix or "")]
        if not found:
            raise InputError(f'{source} has no column "{prefix or ""}emotion". Score it first.')
        if len(found) > 1:
            listed = " and ".join(f'"{columns.prefix}"' for columns in found)
            raise InputError(
                f"{source} was scored more than once, with the prefixes {listed}. "
                "Choose one with `prefix=`."
            )
        return found[0]

    def find(self, name: str) -> str | None:
        """The column that holds this part of the scores, such as "valence" or "joy"."""
        wanted = self.prefix + name
        if wanted in self.names:
            return wanted
        return next((own for own in self.names if fold(own) == fold(wanted)), None)

    @property
    def emotions(self) -> list[str]:
        """The labels that have a column of scores, in the model's order."""
        label, *ends = (self.find(name) for name in ("emotion", *NORM_NAMES))
        if label and all(ends):
            first, *places = (self.names.index(name) for name in (label, *ends))
            if first + 1 < places[0] == places[1] - 1 == places[2] - 2:
                return [name[len(self.prefix) :] for name in self.names[first + 1 : places[0]]]
        return [name for name in _USUAL_EMOTIONS if self.find(name)]

    @property
    def own(self) -> list[str]:
        """The columns that scoring added."""
        parts = ("emotion", *self.emotions, *NORM_NAMES, "matched", "evidence")
        return [name for name in map(self.find, parts) if name]

    def read(self, table: pa.Table) -> pl.DataFrame:
        """Each row's ``label`` and `NORM_NAMES`, with nulls for any that the table lacks."""
        labels = pl.Series("label", as_text(table[self.find("emotion")]))
        known = dict.fromkeys(_NO_LABEL) | {_as_typed(name): name for name in self.emotions}
        respelt = {
            label: known.get(_as_typed(label), normalize("NFC", label).strip())
            for label in set(labels.unique().drop_nulls()) - set(self.emotions)
        }
        labels = labels.replace(respelt) if respelt else labels
        # Scoring gives norms only with a label. Any others, such as a row of totals, are no scores.
        norms = {name: self.numbers(table, name).set(labels.is_null(), None) for name in NORM_NAMES}
        return labels.to_frame().with_columns(**norms)

    def numbers(self, table: pa.Table, name: str) -> pl.Series:
        """One part of the scores as numbers."""
        column = self.find(name)
        if column is None:
            return pl.Series(dtype=pl.Float64).clear(len(table))
        return read_numbers(table[column], column)


def _as_typed(label: str) -> str:
    """Without what differs when somebody corrects a label by hand."""
    return normalize("NFKC", label).strip().removesuffix(".").casefold()


def read_numbers(column: pa.ChunkedArray, name: str) -> pl.Series:
    """Numbers, also from text with decimal commas. A cell without a digit is missing."""
    cells = pl.Series(as_text(column) if is_text(column.type) else column)
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and cells.filter(numbers.is_null()).str.contains(r"\d").any():
        numbers = cells.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        if len(bad := cells.filter(numbers.is_null() & cells.str.contains(r"\d"))):
            raise InputError(f'"{name}" holds "{bad[0][:60]}", which is no number. Correct it.')
    return numbers.set(~numbers.is_finite(), None)
