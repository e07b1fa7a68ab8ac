"""What lies behind a comparison's figures: its words, its thresholds and its mistakes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from emofast.emotion.categories import NORM_NAMES
from emofast.emotion.scoring import Scorer
from emofast.errors import InputError
from emofast.evaluation.comparison import Comparison, ModelRun
from emofast.evaluation.label_codes import LabelCodes, quoted
from emofast.evaluation.resampling import ClassCounts
from emofast.text.alphabet import word_characters
from emofast.text.strings import text_blocks
from emofast.text.tokens import sort_terms, tokenise

GOLD = "gold labels"

# What is left of "didn't" or "we'll" once it is cut at the apostrophe.
_STUBS = "aren couldn didn doesn don hadn hasn haven isn ll shouldn ve wasn weren wouldn"
_THRESHOLDS = 60  # enough for a smooth line across a page


@dataclass(frozen=True, eq=False)
class ThresholdCurve:
    """A model's figures at each threshold, which `emofast.score` takes as ``threshold``.

    Attributes
    ----------
    thresholds : ndarray
        Evenly spaced, and rising.
    f1 : ndarray
        Macro F1 on all items.
    kept : ndarray
        The share of the texts that keep an emotion.
    f1_of_kept : ndarray
        On those texts, the mean F1 of the emotions. NaN once one of them has no text left.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> threshold_curve(comparison).kept[[0, -1]].tolist()
    [1.0, 0.25]
    """

    thresholds: np.ndarray
    f1: np.ndarray
    kept: np.ndarray
    f1_of_kept: np.ndarray


@dataclass(frozen=True)
class Mistake:
    """A wrong answer.

    Attributes
    ----------
    text : str
        What the model read.
    gold, predicted : str
        The right label, and the model's.
    score : float
        The model's score for its answer.
    evidence : list of str
        The words that led to it, strongest first.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> [mistake] = confident_mistakes(comparison)
    >>> mistake.predicted, mistake.evidence
    ('fear', ['scary'])
    """

    text: str
    gold: str
    predicted: str
    score: float
    evidence: list[str]


def frequent_words(
    comparison: Comparison, n: int = 10, stop_words: Iterable[str] | None = None
) -> dict[str, dict[str, list[str]]]:
    """Find the most frequent unstemmed words per gold and per predicted emotion.

    Parameters
    ----------
    comparison : Comparison
        From `compare`, with texts.
    n : int, default=10
        The most words for each emotion.
    stop_words : iterable of str, optional
        By default, scikit-learn's English list. Numbers are always left out.

    Returns
    -------
    dict
        For ``"gold labels"`` and for each method, each gold class's words, commonest first.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> frequent_words(comparison, n=1)["built-in"]
    {'fear': ['scary'], 'joy': ['happy']}
    """
    stopped = {*_STUBS.split(), *(ENGLISH_STOP_WORDS if stop_words is None else stop_words)}
    alphabet = word_characters(lowercase=True, shortest=2)
    tokens = sort_terms(tokenise(text_blocks(_texts(comparison)), alphabet), without=stopped)
    tokens = tokens.keeping(np.flatnonzero(pc.invert(pc.utf8_is_digit(tokens.terms))))
    indptr, indices, data = tokens.count(np.int32)
    counts = csr_array((data, indices, indptr), (len(indptr) - 1, len(tokens.terms)))

    def commonest(labels: LabelCodes) -> dict[str, list[str]]:
        found, class_of = {}, labels.numbered_as(comparison.gold.names)
        for index, name in enumerate(comparison.gold.names):
            totals = counts[np.flatnonzero(class_of == index)].sum(axis=0)
            used = np.flatnonzero(totals)
            top = used[np.argsort(-totals[used], kind="stable")[:n]]
            found[name] = tokens.terms.take(top).to_pylist()
        return found

    sources = {GOLD: comparison.gold, **comparison.answers}
    return {source: commonest(labels) for source, labels in sources.items()}


def text_points(comparison: Comparison, most: int = 1500) -> dict[str, np.ndarray]:
    """Place texts by the mean valence, arousal and dominance of their words.

    Parameters
    ----------
    comparison : Comparison
        The norms are those of its first model, or else the built-in ones.
    most : int, default=1500
        The size of the random sample that stands for more texts than that.

    Returns
    -------
    dict
        For each gold class, an array of shape (n_texts, 3). Texts without norms are left out.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> text_points(comparison)["joy"].shape
    (3, 3)
    """
    texts, gold = _texts(comparison), comparison.gold
    rows = np.sort(np.random.default_rng(0).choice(len(gold), min(most, len(gold)), replace=False))
    scorer = next((run.new_scorer for run in comparison.runs.values()), Scorer)()
    table = scorer(texts.take(rows))
    points = np.column_stack([table[name].to_numpy() for name in NORM_NAMES])
    placed = np.isfinite(points).all(axis=1)
    return {name: points[placed & (gold.codes[rows] == i)] for i, name in enumerate(gold.names)}


def threshold_curve(comparison: Comparison, method: str | None = None) -> ThresholdCurve:
    """Measure a model as if a threshold alone chose between its nearest emotion and neutral.

    Parameters
    ----------
    comparison : Comparison
        From `compare`, with a model.
    method : str, optional
        The name of one of its models. By default, the first.

    Returns
    -------
    ThresholdCurve
        From the lowest score that a text has to the highest; empty if none has a score.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> import emofast
    >>> curve = threshold_curve(comparison)
    >>> best = curve.thresholds[curve.f1.argmax()]
    >>> emofast.score("I am so happy", threshold=best)["emotion"].to_pylist()
    ['joy']
    """
    run, gold = _model_run(comparison, method)[1], comparison.gold
    k, scored = len(gold.names), np.isfinite(run.confidence)
    if not scored.any():
        return ThresholdCurve(*np.empty((4, 0)))
    confidence, truth = run.confidence[scored].astype(float), gold.codes[scored]
    nearest = run.nearest.numbered_as(gold.names)[scored]
    thresholds = np.linspace(confidence.min(), confidence.max(), _THRESHOLDS)
    highest_passed = np.searchsorted(thresholds, confidence, "right") - 1

    def passing(classes: np.ndarray) -> np.ndarray:
        """Per threshold and class, the items that reach the threshold."""
        counts = np.bincount(highest_passed * (k + 1) + classes, minlength=_THRESHOLDS * (k + 1))
        return counts.reshape(_THRESHOLDS, k + 1)[::-1].cumsum(axis=0)[::-1, :k]

    kept = ClassCounts(
        passing(np.where(truth == nearest, truth, k)), passing(nearest), passing(truth)
    )
    whole = ClassCounts(kept.hits.copy(), kept.answers.copy(), np.bincount(gold.codes)[None])
    if run.neutral in gold.names:
        neutral, held_back = gold.names.index(run.neutral), kept.support[0] - kept.support
        whole.hits[:, neutral] += held_back[:, neutral]
        whole.answers[:, neutral] += held_back.sum(axis=1)
    emotions = [name != run.neutral for name in gold.names] if k > 1 else [True]
    f1_of_kept = np.where(kept.support, kept.f1_per_class, np.nan)[:, emotions].mean(axis=1)
    return ThresholdCurve(thresholds, whole.f1, kept.support.sum(axis=1) / len(gold), f1_of_kept)


def confident_mistakes(
    comparison: Comparison, method: str | None = None, n: int = 10
) -> list[Mistake]:
    """Find the texts to which a model gave a wrong emotion with the highest scores.

    Parameters
    ----------
    comparison : Comparison
        From `compare`, with a model.
    method : str, optional
        The name of one of its models. By default, the first.
    n : int, default=10
        The most to find.

    Returns
    -------
    list of Mistake
        The highest score first, and each text once.

    Examples
    --------
    >>> from emofast.evaluation import compare
    >>> texts = ["A happy day", "A scary night", "So happy", "A scary film"]
    >>> comparison = compare(["joy", "fear", "joy", "joy"], texts)
    >>> [mistake.text for mistake in confident_mistakes(comparison)]
    ['A scary film']
    """
    (name, run), gold = _model_run(comparison, method), comparison.gold
    answers = comparison.answers[name]
    gave_emotion = answers.numbered_as(run.nearest.names) == run.nearest.codes
    wrong = np.flatnonzero(gave_emotion & (answers.numbered_as(gold.names) != gold.codes))
    wrong = wrong[np.argsort(-run.confidence[wrong], kind="stable")]
    coded = _texts(comparison).take(wrong).cast(pa.large_string()).combine_chunks()
    coded = coded.dictionary_encode()
    rows = wrong[np.unique(coded.indices.to_numpy(), return_index=True)[1][:n]]
    texts = coded.dictionary[:n]
    evidence = run.new_scorer(explain=True)(texts)["evidence"].to_pylist()
    return [
        Mistake(
            text,
            gold.names[gold.codes[row]],
            answers.names[answers.codes[row]],
            float(run.confidence[row]),
            [item["word"] for item in words],
        )
        for row, text, words in zip(rows, texts.to_pylist(), evidence, strict=True)
    ]


def _texts(comparison: Comparison) -> pa.ChunkedArray:
    if comparison.texts is None:
        raise InputError("This needs the texts. Pass them to compare().")
    return comparison.texts


def _model_run(comparison: Comparison, method: str | None) -> tuple[str, ModelRun]:
    name = next(iter(comparison.runs), "") if method is None else method
    if name not in comparison.runs:
        models = quoted(list(comparison.runs)) or "a comparison that has one"
        raise InputError(f"This needs a model's scores, not only labels. Choose from {models}.")
    return name, comparison.runs[name]
