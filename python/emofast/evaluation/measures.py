"""The measures of Kim, Valitutti and Calvo (2010), from gold labels and predictions."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy.special import bdtr

from emofast.emotion.categories import NEUTRAL
from emofast.evaluation.label_codes import LabelCodes, quoted, read_answers, read_gold
from emofast.evaluation.resampling import ClassCounts, bootstrap_intervals, f1_difference
from emofast.evaluation.results import (
    Baseline,
    ClassMeasures,
    Confusion,
    Evaluation,
    Measures,
    PairedTest,
    PrecisionRecall,
)

DRAWS = 2000  # fifty of them lie beyond each end of a 95% interval


def evaluate(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    rename: Mapping[Any, Any] | None = None,
    bootstrap: int = DRAWS,
    random_state: int | None = 0,
) -> Evaluation:
    """Measure predictions against gold labels.

    Labels match whatever their case and spacing. Rows without a gold label are dropped. A missing
    prediction is a miss, and so is ``neutral`` unless it is one of the gold labels.

    Parameters
    ----------
    gold, predicted : iterable of labels or missing values
        Lists, NumPy or Arrow arrays, or pandas or polars Series, paired by position.
    rename : mapping, optional
        New names for labels on both sides, as in ``{"happy": "joy"}``. None blanks a label.
    bootstrap : int, default=2000
        The number of draws behind the intervals. With 0 they are undefined.
    random_state : int or None, default=0
        The seed of those draws.

    Returns
    -------
    Evaluation

    Warns
    -----
    UserWarning
        If each side has labels that the other lacks, which are often two names for one emotion.

    Examples
    --------
    >>> evaluate(["joy", "Joy", "fear", "fear"], ["joy", "joy", "fear", None])
    Evaluation(n=4, f1=0.833, kappa=0.600, coverage=0.750)
    """
    truth, kept = read_gold(gold, rename)
    answers = read_answers(predicted, rename, kept, truth.names)
    warn_of_unmatched(truth, answers, "The predictions")
    return evaluate_labels(truth, answers, len(kept) - len(truth), bootstrap, random_state)


def paired_test(
    gold: Iterable[Any],
    first: Iterable[Any],
    second: Iterable[Any],
    *,
    rename: Mapping[Any, Any] | None = None,
    bootstrap: int = DRAWS,
    random_state: int | None = 0,
) -> PairedTest:
    """Test whether two methods' predictions for the same items differ in macro F1.

    Parameters
    ----------
    gold, first, second : iterable of labels or missing values
        The right labels, and each method's, paired by position.
    rename, bootstrap, random_state
        As in `evaluate`. There are as many permutations as draws.

    Returns
    -------
    PairedTest

    Examples
    --------
    >>> gold = ["joy", "fear"] * 5
    >>> test = paired_test(gold, gold, ["joy"] * 10)
    >>> round(test.difference, 3)
    0.667
    """
    truth, kept = read_gold(gold, rename)
    one, other = (read_answers(column, rename, kept, truth.names) for column in (first, second))
    warn_of_unmatched(truth, one, "The first predictions")
    warn_of_unmatched(truth, other, "The second predictions")
    return pair_labels(truth, one, other, bootstrap, random_state)


def warn_of_unmatched(gold: LabelCodes, answers: LabelCodes, what: str) -> None:
    """Say so where gold labels are never answered while unknown ones are."""
    if (unanswered := _unanswered(gold, answers)) and (foreign := _foreign(gold, answers)):
        warnings.warn(
            f"{what} never say {quoted(unanswered)}, but say {quoted(foreign)}. If these are the "
            f"same emotions, match them with "
            f'`rename={{"{unanswered[0][:40]}": "{foreign[0][:40]}"}}`.',
            stacklevel=3,
        )


def evaluate_labels(
    gold: LabelCodes, answers: LabelCodes, dropped: int, draws: int, random_state: int | None
) -> Evaluation:
    """`evaluate`, for labels that are already numbered."""
    classes, k = gold.names, len(gold.names)
    columns = [*classes, *(name for name in answers.names if name not in classes)]
    answer = answers.numbered_as(columns)
    width = len(columns) + 1
    counts = np.bincount(gold.codes * width + answer, minlength=k * width).reshape(k, width)

    is_label = [name != NEUTRAL or name in classes for name in columns]
    labelled = counts * np.array([*is_label, False])
    support = counts.sum(axis=1)
    always_commonest = np.outer(support, np.arange(k) == support.argmax())
    shown: list[str | None] = [*columns, None] if counts[:, -1].any() else [*columns]
    random = np.random.default_rng(random_state)
    return Evaluation(
        **vars(_measure(classes, counts)),
        dropped=dropped,
        coverage=float(labelled.sum() / counts.sum()),
        labelled_only=_measure(classes, labelled),
        baseline=Baseline(
            **vars(_measure(classes, always_commonest)), label=classes[support.argmax()]
        ),
        confusion=Confusion(classes, shown, counts[:, : len(shown)].tolist()),
        intervals=bootstrap_intervals(gold.codes, np.minimum(answer, k), k, draws, random),
        notes=_notes(gold, answers),
    )


def pair_labels(
    gold: LabelCodes, first: LabelCodes, second: LabelCodes, draws: int, random_state: int | None
) -> PairedTest:
    """`paired_test`, for labels that are already numbered."""
    one, other = first.numbered_as(gold.names), second.numbered_as(gold.names)
    random = np.random.default_rng(random_state)
    figures = f1_difference((gold.codes, one, other), len(gold.names), draws, random)
    wins, losses = (int(np.sum((side == gold.codes) & (one != other))) for side in (one, other))
    mcnemar = min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)
    return PairedTest(*figures, wins, losses, mcnemar)


def _measure(classes: list[str], counts: np.ndarray) -> Measures:
    """From a confusion matrix whose first columns are the classes."""
    n, k, support = int(counts.sum()), len(classes), counts.sum(axis=1)
    scores = np.full((3, k), np.nan)
    accuracy = kappa = kappa_se = np.nan
    if n:
        totals = ClassCounts(*np.array([[counts.diagonal()], [counts.sum(axis=0)[:k]], [support]]))
        scores = np.vstack(
            [totals.precision_per_class, totals.recall_per_class, totals.f1_per_class]
        )
        accuracy, kappa = float(counts.trace() / n), totals.kappa.item()
    if not np.isnan(kappa):
        kappa_se = _kappa_error(counts, kappa)
    per_class = {
        name: ClassMeasures(precision, recall, f1, size)
        for name, precision, recall, f1, size in zip(
            classes, *scores.tolist(), support.tolist(), strict=True
        )
    }
    return Measures(
        n, PrecisionRecall(*scores.mean(axis=1).tolist()), per_class, accuracy, kappa, kappa_se
    )


def _kappa_error(counts: np.ndarray, kappa: float) -> float:
    """Fleiss, Cohen and Everitt's (1969) variance, as that of each cell's influence on kappa."""
    (k, width), n = counts.shape, counts.sum()
    shares = counts / n
    gold, answered = np.pad(shares.sum(axis=1), (0, width - k)), shares.sum(axis=0)
    influence = np.eye(k, width) - (1 - kappa) * np.add.outer(answered[:k], gold)
    variance = np.sum(shares * (influence - np.sum(shares * influence)) ** 2)
    return float(np.sqrt(variance / n) / (1 - gold @ answered))


def _foreign(gold: LabelCodes, answers: LabelCodes) -> list[str]:
    return [name for name in answers.names if name not in (*gold.names, NEUTRAL)]


def _unanswered(gold: LabelCodes, answers: LabelCodes) -> list[str]:
    return [name for name in gold.names if name not in answers.names]


def _notes(gold: LabelCodes, answers: LabelCodes) -> list[str]:
    notes = []
    if len(gold.names) == 1:
        notes.append(f"Every gold label is {quoted(gold.names)}, so kappa is undefined.")
    if foreign := _foreign(gold, answers):
        notes.append(f"No gold label is {quoted(foreign)}, so such answers count as wrong.")
    if unanswered := _unanswered(gold, answers):
        notes.append(f"No answer is {quoted(unanswered)}, so precision there is taken as 0.")
    return notes
