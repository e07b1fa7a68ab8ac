"""What an evaluation finds. An undefined figure is NaN, and null in ``to_dict()``."""

import math
from dataclasses import asdict, dataclass
from typing import Any

Interval = tuple[float, float]


class _Result:
    def to_dict(self: Any) -> dict[str, Any]:
        """Every figure, as JSON values."""
        return asdict(self, dict_factory=lambda pairs: {key: _json(value) for key, value in pairs})


def _json(value: Any) -> Any:
    if isinstance(value, tuple):
        return None if math.isnan(value[0]) else list(value)
    return None if isinstance(value, float) and math.isnan(value) else value


@dataclass(frozen=True)
class PrecisionRecall:
    """Precision, recall and their harmonic mean."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class ClassMeasures(PrecisionRecall):
    """One class's scores, and its number of items. A class never answered has precision 0."""

    support: int


@dataclass(frozen=True)
class Measures:
    """The measures of Kim et al. on some items.

    Attributes
    ----------
    n : int
    macro : PrecisionRecall
        The plain means over the gold classes.
    classes : dict of str to ClassScores
    accuracy : float
    kappa, kappa_se : float
        Cohen's kappa and its standard error (Fleiss, Cohen and Everitt 1969).
    """

    n: int
    macro: PrecisionRecall
    classes: dict[str, ClassMeasures]
    accuracy: float
    kappa: float
    kappa_se: float


@dataclass(frozen=True)
class Baseline(Measures):
    """The measures of always answering `label`, the commonest gold label."""

    label: str


@dataclass(frozen=True)
class Intervals:
    """95% bootstrap intervals of the macro scores and of kappa."""

    precision: Interval
    recall: Interval
    f1: Interval
    kappa: Interval


@dataclass(frozen=True)
class Confusion:
    """``counts[i][j]`` items are ``gold[i]`` and got ``predicted[j]``, where None is no answer."""

    gold: list[str]
    predicted: list[str | None]
    counts: list[list[int]]


@dataclass(frozen=True, repr=False)
class Evaluation(Measures, _Result):
    """The `Measures` on all items that have a gold label, and what stands beside them.

    Attributes
    ----------
    dropped : int
        The rows without a gold label.
    coverage : float
        The share of items that got a label. ``neutral`` is one only if it is a gold label too.
    labelled_only : Measures
        On those items alone.
    baseline : Baseline
    confusion : Confusion
    intervals : Intervals
    notes : list of str
    """

    dropped: int
    coverage: float
    labelled_only: Measures
    baseline: Baseline
    confusion: Confusion
    intervals: Intervals
    notes: list[str]

    def __repr__(self) -> str:
        figures = f"f1={self.macro.f1:.3f}, kappa={self.kappa:.3f}, coverage={self.coverage:.3f}"
        return f"Evaluation(n={self.n}, {figures})"


@dataclass(frozen=True)
class PairedTest(_Result):
    """Whether two methods differ on the same items.

    Attributes
    ----------
    difference : float
        The first's macro F1 less the second's.
    interval : (float, float)
        Its 95% interval, from a paired bootstrap.
    p : float
        The two-sided p of a permutation test of that difference.
    only_first, only_second : int
        The items that one got right and the other did not.
    mcnemar_p : float
        The two-sided p of McNemar's exact test on those counts, which compares accuracy.
    """

    difference: float
    interval: Interval
    p: float
    only_first: int
    only_second: int
    mcnemar_p: float
