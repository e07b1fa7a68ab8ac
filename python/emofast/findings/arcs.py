"""The course of valence and of each emotion through a long text or a film."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from emofast._kernels.arrays import Array
from emofast.emotion.categories import NEUTRAL
from emofast.errors import InputError
from emofast.findings.excerpts import Excerpter, compact
from emofast.findings.score_columns import ScoreColumns, read_numbers
from emofast.tables.stringify import as_text

# A shorter document has no course.
LEAST_PASSAGES = 10
# The longest ones are kept. A page of more is not read.
MOST_DOCUMENTS = 12

# A document is held as at most so many stretches, which double in length as it grows.
_MOST_STRETCHES = 2048
_CURVE_POINTS = 201  # one for each half per cent of the way
# The Gaussian window's standard deviation, as a share of the document: about a chapter of a novel.
_WINDOW = 0.02
# Fewer passages are noisier, so it is at least this over the root of their number.
_WINDOW_OF_ONE = 0.8
# "Oh!" scores high and tells nothing, so passages under so many bytes are quoted less readily.
_TELLING_BYTES = 100
# Cues may overlap, but a clock that goes back by more seconds than this starts another film.
_LONGEST_OVERLAP = 30
# A flat curve must not get peaks from rounding errors.
_VALENCE_DECIMALS = 6
# Columns that name a document. Only the first is sure to hold nothing that people wrote.
_TITLE_COLUMNS = ("file", "title", "name", "chapter", "id")
# Beside the scores, all that tells of a row's document and its place there.
DOCUMENT_COLUMNS = ("begins", "ends", *_TITLE_COLUMNS)
_SUMS = ("passages", "valence_sum", "with_valence")


@dataclass(frozen=True)
class Peak:
    """Where a curve is at its highest or lowest, and the strongest passage near there.

    Attributes
    ----------
    name : str
        An emotion, "highest valence" or "lowest valence".
    position : float
        In the units of `Arc.positions`.
    value : float
    passage : dict or None
        Its ``text``, ``label``, ``strength`` and ``evidence``.
    """

    name: str
    position: float
    value: float
    passage: dict[str, Any] | None


@dataclass(frozen=True)
class Arc:
    """One document's smoothed course.

    Attributes
    ----------
    title : str
    passages : int
    is_timed : bool
        Whether positions are minutes. Otherwise they run from 0 to 1 through the text.
    positions, valence : array
    shares : dict of str to array
        Each emotion's share of the passages around each position, the commonest first.
    peaks : list of Peak
        The highest and lowest valence, if there is any, then each emotion's.
    """

    title: str
    passages: int
    is_timed: bool
    positions: Array
    valence: Array
    shares: dict[str, Array]
    peaks: list[Peak]


class _Document:
    """Sums and the most telling passage, for each stretch and label."""

    def __init__(self, title: str | None, source: str, number: int) -> None:
        self.title, self.source, self.number = title, source, number
        self.passages, self.width = 0, 1
        self.stretches = pl.DataFrame()

    def add(self, table: pa.Table, rows: pl.DataFrame, excerpter: Excerpter) -> None:
        self.passages += len(rows)
        while rows.select(pl.max("position")).item() >= self.width * _MOST_STRETCHES:
            self.width *= 2
        rows = rows.select(
            "position",
            "label",
            "place",
            "strength",
            "appeal",
            "valence",
            passages=pl.lit(1, pl.Int64),
            valence_sum=pl.col("valence").fill_null(0),
            with_valence=pl.col("valence").is_not_null().cast(pl.Int64),
        )
        added = excerpter.with_texts(table, self._merged(rows))
        self.stretches = compact(self._merged(pl.concat([self.stretches, added], how="diagonal")))

    def _merged(self, rows: pl.DataFrame) -> pl.DataFrame:
        return (
            rows.with_columns(pl.col("position") // self.width * self.width)
            .group_by("position", "label", maintain_order=True)
            .agg(pl.sum(*_SUMS), pl.exclude(_SUMS).get(pl.col("appeal").arg_max()))
        )


class ArcTracer:
    """Follows the documents of split texts or of subtitles, and keeps the longest.

    A document's passages must stand together, as scoring writes them. With `quotes`, it may be
    named by a column such as ``title``.
    """

    def __init__(
        self, scores: ScoreColumns, excerpter: Excerpter, first_rows: pa.Table, *, quotes: bool
    ) -> None:
        self._scores, self._excerpter, self._source = scores, excerpter, ""
        self._is_timed = _hold_numbers(first_rows, ["begins", "ends"])
        self._is_split = _hold_numbers(first_rows, map(scores.find, ("row", "start", "end")))
        named = {name.casefold(): name for name in scores.names if name != excerpter.text}
        titles = _TITLE_COLUMNS if quotes else _TITLE_COLUMNS[:1]
        self._title = next((named[name] for name in titles if name in named), None)
        self._longest: list[_Document] = []
        self._open: _Document | None = None
        self._last_mark: float | None = None
        self.documents = Counter[str]()  # of any length, in each source

    @property
    def columns(self) -> list[str]:
        """Those that it reads; none if the rows are no passages."""
        places = [self._scores.find(name) for name in ("row", "start")] * self._is_split
        places = ["begins"] if self._is_timed else places
        return [name for name in (*places, self._title) if name and places]

    def add(self, source: str, table: pa.Table, rows: pl.DataFrame) -> None:
        """Follow some rows from `Excerpter.with_strengths`. No document spans two sources."""
        if not self.columns:
            return
        if source != self._source:
            self._source, self._last_mark = source, None
        if self._is_timed:
            marks = read_numbers(table["begins"], "begins")
            positions = marks * 1000
        else:
            marks, positions = (self._scores.numbers(table, name) for name in ("row", "start"))
        text = self._excerpter.text
        sizes = pl.lit(pl.Series(as_text(table[text])).str.len_bytes() if text else _TELLING_BYTES)
        rows = rows.with_columns(
            mark=marks,
            position=positions.cast(pl.Int64, strict=False).clip(0),
            appeal=(pl.col("strength") * (sizes / _TELLING_BYTES).clip(0, 1)).fill_null(0),
        ).drop_nulls(["mark", "position"])
        if rows.is_empty():
            return
        steps = np.diff(
            rows["mark"], prepend=np.nan if self._last_mark is None else self._last_mark
        )
        goes_on = steps >= -_LONGEST_OVERLAP if self._is_timed else steps == 0
        self._last_mark = rows["mark"][-1]

        edges = np.append(np.flatnonzero(~goes_on), len(rows))
        if self._open and edges[0]:
            self._open.add(table, rows[: edges[0]], self._excerpter)
        lengths = np.diff(edges)
        # Of those that end in this batch, only the longest can be among the longest of all.
        longest = np.argsort(-lengths[:-1], kind="stable")[:MOST_DOCUMENTS]
        for run in [*sorted(longest), len(lengths) - 1] if len(lengths) else []:
            self._close()
            if run == len(lengths) - 1 or lengths[run] > self._length_to_beat:
                own = rows[edges[run] : edges[run + 1]]
                number = self.documents[source] + run + 1
                self._open = _Document(self._title_at(table, own["place"][0]), source, number)
                self._open.add(table, own, self._excerpter)
        self.documents[source] += len(lengths)

    def finish(self) -> list[Arc]:
        """The arcs of the longest documents, in the input's order."""
        self._close()
        return [_smooth(each, self._name(each), self._is_timed) for each in self._longest]

    @property
    def _length_to_beat(self) -> int:
        if len(self._longest) < MOST_DOCUMENTS:
            return LEAST_PASSAGES - 1
        return min(document.passages for document in self._longest)

    def _close(self) -> None:
        if self._open and self._open.passages > self._length_to_beat:
            self._longest.append(self._open)
        if len(self._longest) > MOST_DOCUMENTS:
            self._longest.remove(min(reversed(self._longest), key=lambda kept: kept.passages))
        self._open = None

    def _title_at(self, table: pa.Table, place: int) -> str | None:
        title = self._title and as_text(table[self._title].slice(place, 1))[0].as_py()
        return f"{self._title} {title}" if title and title.isdigit() else title

    def _name(self, document: _Document) -> str:
        number = f", document {document.number:,}" if self.documents[document.source] > 1 else ""
        return document.title or (document.source or "the text") + number


def _hold_numbers(rows: pa.Table, names: Iterable[str | None]) -> bool:
    """A table of events may have "begins" and "ends" too, but with dates."""
    try:
        for name in names:
            if name is None or name not in rows.column_names:
                return False
            read_numbers(pa.chunked_array([as_text(rows[name])]), name)
    except InputError:
        return False
    return True


def _smooth(document: _Document, title: str, is_timed: bool) -> Arc:
    """Gaussian-weighted means along the document."""
    stretches = document.stretches
    places = stretches["position"].to_numpy()
    length = max(int(places.max()), 1)
    window = length * max(_WINDOW, _WINDOW_OF_ONE / document.passages**0.5)
    grid = np.linspace(0, length, _CURVE_POINTS)
    distances = np.abs(grid[:, None] - places) / window
    weights = np.exp(-(distances**2) / 2)

    def mean(sums: pl.Series, counts: pl.Series) -> Array:
        """NaN where less than about one passage is in reach, as in a film's long silence."""
        reach = weights @ counts.to_numpy()
        return np.where(reach > 0.5, weights @ sums.to_numpy() / np.maximum(reach, 0.5), np.nan)

    def peak(name: str, curve: Array, at: np.intp, fitness: pl.Expr) -> Peak:
        # Nearer passages are preferred, and none beyond two windows is quoted.
        near = stretches.with_columns(fitness=fitness * weights[at]).filter(distances[at] < 2)
        best = near.filter(pl.col("fitness") > 0).top_k(1, by="fitness").to_dicts()
        return Peak(name, positions[at], curve[at], best[0] if best else None)

    positions = grid / (60_000 if is_timed else length)
    passages, labels = stretches["passages"], stretches["label"]
    valence = mean(stretches["valence_sum"], stretches["with_valence"]).round(_VALENCE_DECIMALS)
    felt = stretches.filter(labels != NEUTRAL).group_by("label").agg(pl.sum("passages"))
    shares = {
        label: mean(passages * labels.eq_missing(label), passages)
        for label in felt.sort("passages", "label", descending=[True, False])["label"]
    }
    peaks = []
    if not np.isnan(valence).all():
        lift = (pl.col("valence") - float(np.nanmean(valence))) * pl.col("appeal")
        peaks += [
            peak("highest valence", valence, np.nanargmax(valence), lift),
            peak("lowest valence", valence, np.nanargmin(valence), -lift),
        ]
    for label, curve in shares.items():
        own = pl.col("appeal") * (pl.col("label") == label)
        peaks.append(peak(label, curve, np.nanargmax(curve), own))
    return Arc(title, document.passages, is_timed, positions, valence, shares, peaks)
