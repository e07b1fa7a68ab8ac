"""Making the estimators that stay in scikit-learn say so."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

from sklearn import decomposition
from sklearn.base import BaseEstimator
from sklearn.feature_extraction import text

from emofast._kernels.routing import accelerated

_CALL_OF_METHOD = {
    "fit": "fit",
    "fit_transform": "fit",
    "partial_fit": "partial_fit",
    "transform": "transform",
}

# The estimator whose call is running. Its calls to itself get no line of their own.
_reported: ContextVar[object] = ContextVar("reported", default=None)


def text_and_decomposition_estimators() -> list[type]:
    public = [getattr(module, name) for module in (text, decomposition) for name in module.__all__]
    return [cls for cls in public if inspect.isclass(cls) and issubclass(cls, BaseEstimator)]


def _reporting(method: Callable[..., Any], call: str, obstacle: str) -> Callable[..., Any]:
    @wraps(method)
    def report(self: object, *args: Any, **options: Any) -> Any:
        if _reported.get() is not self:
            accelerated(self, call, obstacle)
        token = _reported.set(self)
        try:
            return method(self, *args, **options)
        finally:
            _reported.reset(token)

    return report


def reporting_methods(cls: type, obstacle: str) -> dict[str, Callable[..., Any]]:
    """The class's fitting and transforming methods, each of which first logs the obstacle."""
    return {
        name: _reporting(method, call, obstacle)
        for name, call in _CALL_OF_METHOD.items()
        if inspect.isfunction(method := inspect.getattr_static(cls, name, None))
    }
