"""A classifier that learns a user's own labels, as a scikit-learn estimator."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emofast._kernels.arrays import Array
from emofast._kernels.blas import serial_blas
from emofast._kernels.pool import parallel_map, threads
from emofast._kernels.sklearn_private import StrOptions
from emofast.emotion.estimator import TextClassifier
from emofast.emotion.fitting.shards import blocks_of
from emofast.emotion.heads.rows import class_scores
from emofast.emotion.learning.classes import NO_LABEL, read_classes
from emofast.emotion.learning.selection import cross_validate, learn
from emofast.emotion.learning.task import Task
from emofast.emotion.model import Model
from emofast.errors import InputError
from emofast.text.strings import as_column


class SupervisedClassifier(TextClassifier):
    """Learn your own labels, of emotions or of anything else, from a few hundred texts.

    It picks its penalty by cross-validation, calibrates its probabilities and allows for uneven
    classes, so there is nothing to tune.

    Parameters
    ----------
    base : {"fast", "accurate"}, default="fast"
        The built-in model to build on.
    random_state : int, RandomState or None, default=0
        Deals the rows into folds.
    n_jobs : int, optional
        The number of threads. It never changes the result.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted, in the order of `predict_proba`'s columns.
    model_ : Model
        What is saved and scored with.

    Examples
    --------
    >>> texts = ["My parcel is late", "The courier never came", "Charged twice", "Refund my money"]
    >>> model = SupervisedClassifier().fit(texts, ["delivery", "delivery", "billing", "billing"])
    >>> model.predict(["Where is my package?", "This invoice is wrong"])
    array(['delivery', 'billing'], dtype=object)
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "base": [StrOptions({"fast", "accurate"})],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self, base: str = "fast", *, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.base = base
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        """Learn from labelled texts.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.
        y : iterable of str or int
            A label for each. Rows whose text or label is missing or blank are left out.

        Returns
        -------
        self

        Examples
        --------
        >>> texts = ["My parcel is late", "The parcel never came", "Refund me", "I want a refund"]
        >>> model = SupervisedClassifier().fit(texts, ["post", "post", "pay", "pay"])
        >>> model.classes_.tolist()
        ['pay', 'post']
        """
        self._fit(X, y)
        return self

    def fit_held_out(self, X: Iterable[Any], y: Iterable[Any]) -> Array:
        """Fit, and give each row's probabilities from a fit that did not see its text.

        That takes five more fits, each on four fifths of the rows.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.
        y : iterable of str or int
            A label for each. Rows whose text or label is missing or blank are left out.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            In the order of `classes_`. A row that is left out gets NaN.

        Examples
        --------
        >>> texts = ["My parcel is late", "The parcel never came", "Refund me", "I want a refund"]
        >>> SupervisedClassifier().fit_held_out(texts, ["post", "post", "pay", "pay"]).shape
        (4, 2)
        """
        task, seed = self._fit(X, y)
        probabilities = np.full((len(task.classes.codes), len(self.classes_)), np.nan)
        with serial_blas():
            probabilities[task.classes.codes != NO_LABEL] = cross_validate(task.examples, seed)
        return probabilities[:, self._columns]

    def _fit(self, X: Iterable[Any], y: Iterable[Any]) -> tuple[Task, int]:
        parameters = self._checked_parameters()
        if y is None:
            raise InputError(
                "SupervisedClassifier requires y to be passed, but the target y is None. Without "
                "labels, use EmotionClassifier."
            )
        blocks = [block().to_arrow() for block in blocks_of(as_column(X))]
        texts = pa.chunked_array(blocks, pa.large_string()).combine_chunks()
        has_text = pc.binary_length(pc.ascii_trim_whitespace(texts)).to_numpy() > 0
        classes, seed = read_classes(y, has_text), parameters["random_state"]
        with threads(parameters.pop("n_jobs")), serial_blas():
            task = self._task_type()(texts, classes)
            self._adopt(task.model(learn(task.examples, seed), {"parameters": parameters}))
        return task, seed

    def _task_type(self) -> type[Task]:
        if self.base == "fast":
            return Task
        from emofast.emotion.learning.contextual_task import ContextualTask

        return ContextualTask

    def _adopt(self, model: Model) -> Self:
        labels = model.about["labels"]
        values = np.array(labels, object if isinstance(labels[0], str) else None)
        self.model_, self._columns = model, values.argsort()
        self.classes_ = values[self._columns]
        return self

    def predict_proba(self, X: Iterable[Any]) -> Array:
        """Give each text's probability of each label.

        They are calibrated, except where a rare label is chosen over a likelier common one: it is
        then lifted just above the others, so that `predict` always gives the highest.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them. A missing one counts as empty.

        Returns
        -------
        ndarray of shape (n_texts, n_classes)
            In the order of `classes_`.

        Examples
        --------
        >>> texts = ["My parcel is late", "The parcel never came", "Refund me", "I want a refund"]
        >>> model = SupervisedClassifier().fit(texts, ["post", "post", "pay", "pay"])
        >>> [[pay, post]] = model.predict_proba(["Where is my parcel?"]).tolist()
        >>> post > pay
        True
        """
        head, k = self._fitted_model().head, len(self.classes_)

        def probabilities(block: Any) -> Array:
            scores = head.score(head.read(block()))
            return class_scores(scores.rows, k)[: len(scores.ends), self._columns]

        blocks = blocks_of(as_column(X))
        with threads(self.n_jobs):
            found = parallel_map(probabilities, blocks, 1 if head.is_threaded else None)
        return np.vstack([np.zeros((0, k)), *found])

    def predict(self, X: Iterable[Any]) -> Array:
        """Label every text, even one that gives nothing to go on.

        Parameters
        ----------
        X : iterable of str or missing values
            The texts, as `emofast.score` takes them.

        Returns
        -------
        ndarray
            The likeliest of `classes_` for each.

        Examples
        --------
        >>> texts = ["My parcel is late", "The parcel never came", "Refund me", "I want a refund"]
        >>> model = SupervisedClassifier().fit(texts, ["post", "post", "pay", "pay"])
        >>> model.predict(["Where is my parcel?"]).tolist()
        ['post']
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def top_words(self, n: int = 10) -> dict[Any, list[str]]:
        """List the words of the fitted texts that are the best evidence of each label.

        Parameters
        ----------
        n : int, default=10
            The most words for each. The model keeps 500.

        Returns
        -------
        dict of label to list of str
            The strongest first.

        Examples
        --------
        >>> texts = ["My parcel is late", "The parcel never came", "Refund me", "I want a refund"]
        >>> model = SupervisedClassifier().fit(texts, ["post", "post", "pay", "pay"])
        >>> model.top_words(1)
        {'pay': ['refund me'], 'post': ['my parcel']}
        """
        top = self._fitted_model().about["top_words"]
        return {label: top[str(label)][:n] for label in self.classes_.tolist()}
