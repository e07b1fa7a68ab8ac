"""Several models and columns of predictions, side by side on the same items."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from emofast.emotion.categories import NEUTRAL, Emotions, parse_emotions
from emofast.emotion.model import Model, resolve_model
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.evaluation.label_codes import (
    LabelCodes,
    as_arrow,
    check_length,
    quoted,
    read_answers,
    read_gold,
    read_labels,
)
from emofast.evaluation.measures import DRAWS, evaluate_labels, pair_labels, warn_of_unmatched
from emofast.evaluation.results import Evaluation, PairedTest
from emofast.tables.label_spelling import tidy, tidy_renames
from emofast.tables.stringify import as_text, is_text

BUILTIN = "built-in"


@dataclass(frozen=True, eq=False)
class ModelRun:
    """A model and, per item, its nearest emotion and that one's score (NaN for none).

    `neutral` is what its neutral answers are called, once labels are renamed.
    """

    new_scorer: Callable[..., Scorer]
    nearest: LabelCodes
    confidence: np.ndarray
    neutral: str


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several methods on the same items: the result of `compare`.

    Attributes
    ----------
    methods : dict of str to Evaluation
        Each method's figures, by its name.
    pairs : dict of (str, str) to PairedTest
        One for every two methods.
    notes : list of str
        What was left out or assumed.
    texts : pyarrow.ChunkedArray or None
        The texts of the items that have a gold label.

    Examples
    --------
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> comparison.methods["built-in"].accuracy
    0.75
    """

    methods: dict[str, Evaluation]
    pairs: dict[tuple[str, str], PairedTest]
    notes: list[str]
    # Item by item, for the diagnoses and the figures.
    gold: LabelCodes = field(repr=False)
    answers: dict[str, LabelCodes] = field(repr=False)
    runs: dict[str, ModelRun] = field(repr=False)
    texts: pa.ChunkedArray | None

    @property
    def first(self) -> Evaluation:
        """The first method's figures. Its items, classes and baseline are those of all."""
        return next(iter(self.methods.values()))

    def to_dict(self) -> dict[str, Any]:
        """Give the first method's figures, with all ``methods`` and ``pairs``, as JSON values.

        Returns
        -------
        dict
            With None for what is undefined.

        Examples
        --------
        >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
        >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
        >>> list(comparison.to_dict()["methods"])
        ['built-in']
        """
        methods = {name: result.to_dict() for name, result in self.methods.items()}
        pairs = [{"first": a, "second": b, **test.to_dict()} for (a, b), test in self.pairs.items()]
        rest = {"notes": self.notes, "methods": methods, "pairs": pairs}
        return {"method": next(iter(methods)), **self.first.to_dict(), **rest}

    def __repr__(self) -> str:
        return f"Comparison({self.methods})"


def compare(
    gold: Iterable[Any],
    texts: Iterable[Any] | None = None,
    *,
    models: Mapping[str, Any] | None = None,
    predictions: Mapping[str, Iterable[Any]] | None = None,
    builtin: bool = True,
    rename: Mapping[Any, Any] | None = None,
    emotions: Emotions | None = None,
    neutral: bool | None = None,
    bootstrap: int = DRAWS,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Evaluate several methods on the same items, and test every two against each other.

    Parameters
    ----------
    gold : iterable of labels or missing values
        The right label of each item.
    texts : iterable of str or missing values, optional
        Needed for models.
    models : mapping, optional
        By name: what `emofast.score` takes as ``model``. An `emofast.EmotionClassifier` that is
        not fitted is copied and fitted on all the texts, without their labels.
    predictions : mapping, optional
        By name: the labels that any other tool gave.
    builtin : bool, default=True
        Add the built-in model, last, if there are texts and it has the gold labels.
    rename, bootstrap, random_state
        As in `evaluate`.
    emotions, neutral, n_jobs
        As in `emofast.score`, for every model. What `emotions` merges is merged in the labels too.

    Returns
    -------
    Comparison

    Raises
    ------
    InputError
        If a model does not have one of the gold labels.

    Examples
    --------
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> gold, other = ["joy", "fear", "joy", "fear"], ["joy", "joy", "joy", "fear"]
    >>> comparison = compare(gold, texts, predictions={"other": other})
    >>> {name: result.accuracy for name, result in comparison.methods.items()}
    {'other': 0.75, 'built-in': 1.0}
    """
    for parameter, named in {"models": models, "predictions": predictions}.items():
        if not isinstance(named, Mapping | None):
            raise TypeError(
                f"{parameter} is {type(named).__name__}; expected a mapping that names each, as in "
                '{"mine": ...}.'
            )
    models, predictions = models or {}, predictions or {}
    rename = _with_merges(rename or {}, emotions)
    truth, kept = read_gold(gold, rename)
    if twice := sorted(models.keys() & predictions.keys()):
        raise InputError(f"{quoted(twice)} names a model and predictions. Rename one of them.")
    column = None if texts is None else _text_column(texts)
    if column is not None:
        check_length(len(column), "texts", kept)
    elif models or not predictions:
        raise InputError("A model needs texts. Give them, or give predictions alone.")

    def prepare(name: str, model: Any) -> Callable[..., Scorer]:
        model, chosen = _ready(model, column, emotions)
        new_scorer = partial(Scorer, model, emotions=chosen, neutral=neutral, n_jobs=n_jobs)
        _check_labels(name, read_labels(new_scorer().emotions, rename, name).names, truth)
        return new_scorer

    notes = []
    scorers = {name: prepare(name, model) for name, model in models.items()}
    given = {
        name: read_answers(labels, rename, kept, truth.names)
        for name, labels in predictions.items()
    }
    for name, labels in given.items():
        warn_of_unmatched(truth, labels, f"The predictions in {quoted([name])}")
    if builtin and column is not None and BUILTIN not in (*models, *predictions):
        try:
            scorers[BUILTIN] = prepare(BUILTIN, None)
        except InputError as error:
            if not (scorers or given):
                raise
            notes.append(f"The built-in model is left out. {error}")
    if not (names := list(dict.fromkeys([*models, *given, *scorers]))):
        raise InputError("There is nothing to evaluate. Give models or predictions.")

    column = column if column is None or kept.all() else column.filter(kept)
    runs = {}
    for name, new_scorer in scorers.items():
        given[name], runs[name] = _run(new_scorer, column, rename)
    answers = {name: given[name] for name in names}
    dropped, resampling = len(kept) - len(truth), (bootstrap, random_state)
    methods = {name: evaluate_labels(truth, answers[name], dropped, *resampling) for name in names}
    pairs = {
        (a, b): pair_labels(truth, answers[a], answers[b], *resampling)
        for a, b in combinations(names, 2)
    }
    notes += _notes(methods, runs)
    return Comparison(methods, pairs, notes, truth, answers, runs, column)


def _text_column(texts: Iterable[Any]) -> pa.ChunkedArray:
    column = as_arrow(texts, "The texts")
    # Arrow cannot take rows of string views, which is what polars gives.
    if is_text(column.type) and column.type != pa.large_string():
        return pa.chunked_array(map(as_text, column.chunks), pa.string())
    return column


def _with_merges(rename: Mapping[Any, Any], emotions: Emotions | None) -> dict[str, str]:
    groups = parse_emotions(emotions) if isinstance(emotions, str) else emotions
    merged = {
        tidy(part): tidy(name)
        for name, parts in (groups.items() if isinstance(groups, Mapping) else ())
        for part in ([parts] if isinstance(parts, str) else parts)
    }
    renamed = tidy_renames(rename)
    return {
        old: renamed.get(new, new) if old not in renamed else merged.get(new, new)
        for old, new in (merged | renamed).items()
    }


def _ready(model: Any, texts: Any, emotions: Emotions | None) -> tuple[Model, Emotions | None]:
    """A model that is loaded or fitted, and the emotions still to be picked from it."""
    if not hasattr(model, "__sklearn_tags__"):
        return resolve_model(model), emotions
    # Only now: scikit-learn takes longer to import than most evaluations take to run.
    from sklearn.base import clone
    from sklearn.exceptions import NotFittedError
    from sklearn.utils import get_tags
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except NotFittedError:
        if get_tags(model).target_tags.required:
            raise InputError(
                "A model that learns from labels must be fitted first, on other rows than these."
            ) from None
        model = clone(model)
        if emotions is not None:
            model.set_params(emotions=emotions)
        model, emotions = model.fit(texts), None
    return resolve_model(model), emotions


def _check_labels(name: str, known: list[str], gold: LabelCodes) -> None:
    if unknown := [label for label in gold.names if label not in known]:
        example = unknown[0][:40]
        raise InputError(
            f"The gold labels include {quoted(unknown)}, which the {name} model does not have. It "
            f'has {", ".join(known)}. Rename each with `rename={{"{example}": "EMOTION"}}`, or '
            f'leave its rows out with `rename={{"{example}": ""}}`.'
        )


def _run(
    new_scorer: Callable[..., Scorer], texts: Any, rename: Mapping[str, str]
) -> tuple[LabelCodes, ModelRun]:
    scorer = new_scorer()
    table = scorer(texts)
    emotions = [name for name in scorer.emotions if name.strip().casefold() != NEUTRAL]
    scores = np.array([table[name].to_numpy() for name in emotions])
    own = read_labels(emotions, rename, "The model's emotions")
    nearest = LabelCodes(own.names, own.codes[scores.argmax(axis=0)])
    answers = read_labels(table["emotion"], rename, "The model's answers", own.names)
    return answers, ModelRun(new_scorer, nearest, scores.max(axis=0), rename.get(NEUTRAL, NEUTRAL))


def _notes(methods: Mapping[str, Evaluation], runs: Mapping[str, ModelRun]) -> list[str]:
    subjects: dict[str, list[str]] = {}
    for name, result in methods.items():
        notes = list(result.notes)
        beyond_gold = result.confusion.predicted[len(result.classes) :] if name in runs else []
        if set(beyond_gold) - {NEUTRAL, None}:
            notes.append("To keep a model to your own emotions, list them with `emotions=`.")
        if NEUTRAL in beyond_gold:
            notes.append(
                "No gold label is neutral, so it is a miss; `neutral=False` forces a choice."
            )
        for note in notes:
            subjects.setdefault(note, []).append(name)
    return [f"{', '.join(names)}: {note}" for note, names in subjects.items()]
