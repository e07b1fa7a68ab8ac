"""What a run found, in a size that does not grow with its rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

MAX_NOTES = 20  # A folder of many files may have the same to say of each.


@dataclass(frozen=True)
class LabelCounts:
    """Counts over some scored rows. They add.

    Attributes
    ----------
    rows : int
    emotions : Counter
        Rows per label.
    """

    rows: int = 0
    emotions: Counter[str] = field(default_factory=Counter)

    @property
    def unlabelled(self) -> int:
        """The rows whose text was missing or gave nothing to go on."""
        return self.rows - self.emotions.total()

    def share(self, emotion: str) -> float:
        """The part of all rows, from 0 to 1, that has this label."""
        return self.emotions[emotion] / max(self.rows, 1)

    def __add__(self, other: "LabelCounts") -> "LabelCounts":
        return LabelCounts(self.rows + other.rows, self.emotions + other.emotions)


@dataclass(frozen=True)
class RunSummary:
    """The outcome of a run, or of a part of one. Summaries add.

    Attributes
    ----------
    model : str
        The model's checksum.
    emotions : tuple of str
        The labels that the model can give, in its order.
    total : LabelCounts
    resumed_rows, rejected_rows, guarded_cells : int
        Rows taken over from a broken run, rows set aside, and cells kept from being formulas.
    notes : tuple of str
        What the reader skipped or assumed.
    text : str or None
        The column that was scored.
    """

    model: str
    emotions: tuple[str, ...]
    total: LabelCounts = field(default_factory=LabelCounts)
    resumed_rows: int = 0
    rejected_rows: int = 0
    guarded_cells: int = 0
    notes: tuple[str, ...] = ()
    text: str | None = None

    def __add__(self, other: "RunSummary") -> "RunSummary":
        return replace(
            self,
            total=self.total + other.total,
            resumed_rows=self.resumed_rows + other.resumed_rows,
            rejected_rows=self.rejected_rows + other.rejected_rows,
            guarded_cells=self.guarded_cells + other.guarded_cells,
            notes=tuple(dict.fromkeys(self.notes + other.notes))[:MAX_NOTES],
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures, as JSON values."""
        return {
            "rows": self.total.rows,
            "resumed_rows": self.resumed_rows,
            "rejected_rows": self.rejected_rows,
            "unlabelled_rows": self.total.unlabelled,
            "guarded_cells": self.guarded_cells,
            "emotions": {name: self.total.emotions[name] for name in self.emotions},
            "text_column": self.text,
            "model": self.model,
            "notes": list(self.notes),
        }

    def to_state(self) -> dict[str, Any]:
        """Everything, as JSON values from which `from_state` rebuilds the summary."""
        return vars(self) | {"total": vars(self.total)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "RunSummary":
        """The inverse of `to_state`."""
        rebuilt = {
            "emotions": tuple(state["emotions"]),
            "notes": tuple(state["notes"]),
            "total": LabelCounts(state["total"]["rows"], Counter(state["total"]["emotions"])),
        }
        return cls(**{**state, **rebuilt})


def count_labels(scores: pa.Table) -> LabelCounts:
    """Count the labels in a table from `emofast.score`."""
    labels, counts = pc.value_counts(scores["emotion"].drop_null()).flatten()
    return LabelCounts(
        len(scores), Counter(dict(zip(labels.to_pylist(), counts.to_pylist(), strict=True)))
    )
