"""Emotion labels without training data, as a scikit-learn estimator."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, column_or_1d

from emofast._kernels.arrays import Array
from emofast._kernels.pool import threads
from emofast._kernels.sklearn_private import Interval, StrOptions
from emofast.emotion.categories import Emotions
from emofast.emotion.estimator import TextClassifier
from emofast.emotion.fitting.recipe import Recipe, fit_model
from emofast.emotion.fitting.shards import InMemory, Shards
from emofast.emotion.model import Model, resolve_model
from emofast.emotion.scoring import Scorer
from emofast.emotion.supervised import SupervisedClassifier
from emofast.text.strings import as_column


class EmotionClassifier(TextClassifier):
    """Fit an emotion model to unlabelled texts, by a method of Kim, Valitutti and Calvo (2010).

    Parameters
    ----------
    method : {"nmf", "lsa", "plsa", "vad"}, default="nmf"
        The paper's CNMF, CLSA, CPLSA and DIM.
    lexicon : mapping of emotion to words, or path, optional
        Replaces the built-in emotions. A few seed words each are enough.
    norms : mapping of word to valence, arousal and dominance, or path, optional
        Replaces the built-in norms.
    emotions : list or mapping, optional
        Picks, merges and renames the lexicon's emotions, as in `emofast.score`.
    neutral : bool, default=True
        False gives every text that has something to go on the nearest emotion.
    preset : {"paper"}, optional
        The published recipe. Without it, the method starts from the built-in word scores, or the
        lexicon's, and refines them.
    stop_words : list of words, "english" or path, optional
        Words to ignore.
    n_components : int, optional
        The rank of the factorisation: by default one topic per class, or 100 for LSA without the
        preset. 0 leaves the starting scores as they are.
    threshold : float, optional
        A text is neutral if no emotion has this probability; with the preset, this cosine (0.65).
        For ``"vad"`` it is the greatest distance (with the preset, 4).
    random_state : int, RandomState or None, default=0
        Seeds the factorisation.
    n_jobs : int, optional
        The number of threads. It never changes the result.

    Attributes
    ----------
    classes_ : ndarray of str
        The labels that `predict` can give, in the order of `decision_function`'s columns.
    model_ : Model
        What is saved and scored with.

    Examples
    --------
    >>> seeds = {"boredom": ["bored", "dull"], "confusion": ["confused", "puzzled"]}
    >>> EmotionClassifier(lexicon=seeds).fit_predict(["What a tedious talk", "I am baffled"])
    array(['boredom', 'confusion'], dtype=object)
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "method": [StrOptions({"nmf", "lsa", "plsa", "vad"})],
        "lexicon": [Mapping, str, os.PathLike, None],
        "norms": [Mapping, str, os.PathLike, None],
        "emotions": [Iterable, None],
        "neutral": ["boolean"],
        "preset": [StrOptions({"paper"}), None],
        "stop_words": [Iterable, os.PathLike, None],
        "n_components": [Interval(Integral, 0, 1000, closed="both"), None],
        "threshold": [Interval(Real, None, None, closed="neither"), None],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        method: str = "nmf",
        *,
        lexicon: Any = None,
        norms: Any = None,
        emotions: Emotions | None = None,
        neutral: bool = True,
        preset: str | None = None,
        stop_words: Any = None,
        n_components: int | None = None,
        threshold: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.lexicon = lexicon
        self.norms = norms
        self.emotions = emotions
        self.neutral = neutral
        self.preset = preset
        self.stop_words = stop_words
        self.n_components = n_components
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Fit to unlabelled texts.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.
        y : ignored
            There for pipelines.

        Returns
        -------
        self

        Examples
        --------
        >>> texts = ["A happy day", "A scary night"]
        >>> model = EmotionClassifier(emotions=["fear", "joy"]).fit(texts)
        >>> model.classes_.tolist()
        ['fear', 'joy', 'neutral']
        """
        return self.fit_shards(InMemory(as_column(X)))

    def fit_shards(self, shards: Shards) -> Self:
        """Fit to texts that may be spread over a cluster.

        :meta private:
        """
        parameters = self._checked_parameters()
        with threads(parameters.pop("n_jobs")):
            return self._adopt(fit_model(Recipe.read(**parameters), shards))

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.classes_ = np.array(model.classes if model.neutral else model.classes[:-1], object)
        return self

    def predict(self, X: Iterable[Any]) -> Array:
        """Label texts.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.

        Returns
        -------
        ndarray of str
            With None where a text is missing or gives nothing to go on.

        Examples
        --------
        >>> texts = ["A happy day", "A scary night"]
        >>> model = EmotionClassifier(emotions=["fear", "joy"]).fit(texts)
        >>> model.predict(["I am terrified", None]).tolist()
        ['fear', None]
        """
        labels = Scorer(self, n_jobs=self.n_jobs)(X)["emotion"]
        return np.asarray(labels.to_numpy(), object)

    def fit_predict(self, X: Iterable[Any], y: Any = None) -> Array:
        """Fit to texts, and label them.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.
        y : ignored
            There for pipelines.

        Returns
        -------
        ndarray of str
            As `predict` gives it.

        Examples
        --------
        >>> EmotionClassifier().fit_predict(["A happy day", "A scary night"]).tolist()
        ['joy', 'fear']
        """
        texts = as_column(X)
        return self.fit(texts).predict(texts)

    def decision_function(self, X: Iterable[Any]) -> Array:
        """Score texts for each class.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            In the order of `classes_`, higher for more. NaN where a text gets no label.

        Examples
        --------
        >>> texts = ["A happy day", "A scary night"]
        >>> model = EmotionClassifier(emotions=["fear", "joy"]).fit(texts)
        >>> model.decision_function(["I am terrified", "So glad"]).argmax(axis=1).tolist()
        [0, 1]
        """
        scores = Scorer(self, n_jobs=self.n_jobs)(X)
        return np.column_stack([scores[name].to_numpy() for name in self.classes_])

    def score(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy on labelled texts.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.
        y : array-like of str
            Their right labels.
        sample_weight : array-like, optional
            How much each text counts.

        Returns
        -------
        float
            The share of the texts that get the label in `y`.

        Examples
        --------
        >>> texts = ["A happy day", "A scary night"]
        >>> model = EmotionClassifier(emotions=["fear", "joy"]).fit(texts)
        >>> model.score(["I am terrified", "So glad"], ["fear", "fear"])
        0.5
        """
        labels, gold = self.predict(X), column_or_1d(np.asarray(y, object))
        check_consistent_length(labels, gold)
        # A gold label may be missing in any way, and no label is never the right one.
        right = [isinstance(g, str) and g == label for g, label in zip(gold, labels, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def top_words(self, n: int = 10) -> dict[str, list[str]]:
        """List the words of the fitted texts that are the best evidence of each emotion.

        Parameters
        ----------
        n : int, default=10
            The most words for each. The model keeps 500.

        Returns
        -------
        dict of str to list of str
            The strongest first.

        Examples
        --------
        >>> texts = ["A happy day", "A scary night", "Happy cats", "Scary dogs"]
        >>> model = EmotionClassifier(emotions=["fear", "joy"]).fit(texts)
        >>> model.top_words(1)
        {'fear': ['scary'], 'joy': ['happy']}
        """
        top = self._fitted_model().about.get("top_words", {})
        return {emotion: top.get(emotion, [])[:n] for emotion in self.model_.groups}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


def load(path: str | os.PathLike[str]) -> EmotionClassifier | SupervisedClassifier:
    """Open a saved model as a fitted classifier. Nothing in the file is run.

    Parameters
    ----------
    path : path or {"fast", "accurate", "fine"}
        A file that a ``save`` method or the ``fit`` command wrote, or a built-in model's name.

    Returns
    -------
    EmotionClassifier or SupervisedClassifier
        The second, if the model was learnt from labels.

    Examples
    --------
    >>> import emofast
    >>> emofast.correct({"sick": "joy"}).save("skating.emofast")
    >>> load("skating.emofast").predict(["That trick was sick"]).tolist()
    ['joy']
    """
    model = resolve_model(path)
    if "labels" in model.about:
        return SupervisedClassifier._restored(model)
    return EmotionClassifier._restored(model)
