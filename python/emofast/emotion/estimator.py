"""What both classifiers are: a scikit-learn estimator of texts around a frozen model."""

import os
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from emofast._kernels.sklearn_private import check_parameters
from emofast.emotion.model import Model


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A subclass has a `random_state`, and ends its `fit` with `_adopt`."""

    model_: Model

    def _checked_parameters(self) -> dict[str, Any]:
        """With Python's own numbers, and a seed in place of any other `random_state`."""
        check_parameters(self)
        parameters = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
        }
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        return parameters

    def _adopt(self, model: Model) -> Self:
        raise NotImplementedError

    @classmethod
    def _restored(cls, model: Model) -> Self:
        saved = model.about.get("parameters", {}).items()
        known = cls().get_params()
        return cls(**{name: value for name, value in saved if name in known})._adopt(model)

    def _fitted_model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, whole or not at all.

        Parameters
        ----------
        path : path
            The file, which `emofast.load` opens and every ``model=`` takes. It is replaced.

        Examples
        --------
        >>> import emofast
        >>> texts = ["Late parcel", "Charged twice"]
        >>> model = emofast.SupervisedClassifier().fit(texts, ["post", "pay"])
        >>> model.save("tickets.emofast")
        >>> emofast.load("tickets.emofast").classes_.tolist()
        ['pay', 'post']
        """
        self._fitted_model().save(path)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
