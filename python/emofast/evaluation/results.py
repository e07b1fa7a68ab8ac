"""What an evaluation finds. An undefined figure is NaN, and null in ``to_dict()``."""

from dataclasses import dataclass
from typing import Any

from emofast.tables.json_figures import as_json

Interval = tuple[float, float]


@dataclass(frozen=True)
class PrecisionRecall:
    """Precision, recall and F1, of one class or as means over the classes.

    Attributes
    ----------
    precision : float
        The share of the answers that are right.
    recall : float
        The share of the items that got the right answer.
    f1 : float
        For a class, the harmonic mean of the two.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result.macro.precision
    0.75
    """

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class ClassMeasures(PrecisionRecall):
    """One class's `PrecisionRecall`. A class that is never answered has precision 0.

    Attributes
    ----------
    support : int
        Its number of items.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result.classes["fear"].recall, result.classes["fear"].support
    (1.0, 1)
    """

    support: int


@dataclass(frozen=True)
class Measures:
    """The measures of Kim et al. on some items.

    Attributes
    ----------
    n : int
        The number of items.
    macro : PrecisionRecall
        The plain means over the gold classes.
    classes : dict of str to ClassMeasures
        For each gold class.
    accuracy : float
        The share of right answers.
    kappa, kappa_se : float
        Cohen's kappa and its standard error (Fleiss, Cohen and Everitt 1969).

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result.labelled_only.accuracy, result.labelled_only.kappa
    (0.75, 0.5)
    """

    n: int
    macro: PrecisionRecall
    classes: dict[str, ClassMeasures]
    accuracy: float
    kappa: float
    kappa_se: float


@dataclass(frozen=True)
class Baseline(Measures):
    """The `Measures` of always giving the same answer.

    Attributes
    ----------
    label : str
        That answer: the commonest gold label.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result.baseline.label, result.baseline.kappa
    ('joy', 0.0)
    """

    label: str


@dataclass(frozen=True)
class Intervals:
    """95% intervals, from drawing the items again with replacement.

    Attributes
    ----------
    precision, recall, f1 : (float, float)
        Of the means over the classes.
    kappa : (float, float)
        Of Cohen's kappa.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> low, high = result.intervals.f1
    >>> low < result.macro.f1 < high
    True
    """

    precision: Interval
    recall: Interval
    f1: Interval
    kappa: Interval


@dataclass(frozen=True)
class Confusion:
    """The confusion matrix.

    Attributes
    ----------
    gold : list of str
        The labels of its rows.
    predicted : list of str or None
        Those of its columns: the gold ones, any other answers, and None for no answer.
    counts : list of list of int
        ``counts[i][j]`` items are ``gold[i]`` and got ``predicted[j]``.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result.confusion.gold, result.confusion.counts
    (['fear', 'joy'], [[1, 0], [1, 2]])
    """

    gold: list[str]
    predicted: list[str | None]
    counts: list[list[int]]


@dataclass(frozen=True, repr=False)
class Evaluation(Measures):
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
        What always answering the commonest label would score.
    confusion : Confusion
        Which labels were taken for which.
    intervals : Intervals
        How sure the figures are.
    notes : list of str
        What was assumed, and why a figure is undefined.

    Examples
    --------
    >>> from emofast.evaluation import evaluate
    >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
    >>> result
    Evaluation(n=4, f1=0.733, kappa=0.500, coverage=1.000)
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

    def to_dict(self) -> dict[str, Any]:
        """Give every figure as JSON values.

        Returns
        -------
        dict
            With None for what is undefined.

        Examples
        --------
        >>> from emofast.evaluation import evaluate
        >>> result = evaluate(["joy", "joy", "joy", "fear"], ["joy", "joy", "fear", "fear"])
        >>> result.to_dict()["classes"]["fear"]["precision"]
        0.5
        """
        return dict(as_json(self))


@dataclass(frozen=True)
class PairedTest:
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

    Examples
    --------
    >>> from emofast.evaluation import paired_test
    >>> gold = ["joy", "fear"] * 5
    >>> test = paired_test(gold, gold, ["joy"] * 10)
    >>> test.only_first, test.only_second, round(test.mcnemar_p, 4)
    (5, 0, 0.0625)
    """

    difference: float
    interval: Interval
    p: float
    only_first: int
    only_second: int
    mcnemar_p: float

    def to_dict(self) -> dict[str, Any]:
        """Give every figure as JSON values.

        Returns
        -------
        dict
            With None for what is undefined.

        Examples
        --------
        >>> from emofast.evaluation import paired_test
        >>> gold = ["joy", "fear"] * 5
        >>> test = paired_test(gold, gold, ["joy"] * 10)
        >>> test.to_dict()["only_first"]
        5
        """
        return dict(as_json(self))
