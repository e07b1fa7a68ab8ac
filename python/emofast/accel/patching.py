"""Putting our methods on scikit-learn's classes, and taking them off.

The classes stay scikit-learn's, so earlier imports see the change and pickles never name emofast.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib.parallel import LokyBackend
from sklearn import decomposition
from sklearn.feature_extraction import text

from emofast._kernels.sklearn_private import HOOKS, version_obstacle
from emofast.accel.reporting import reporting_methods, text_and_decomposition_estimators
from emofast.decomposition.lda import LatentDirichletAllocation
from emofast.decomposition.minibatch_nmf import MiniBatchNMF
from emofast.decomposition.nmf import NMF
from emofast.decomposition.svd import TruncatedSVD
from emofast.text.hashing import HashingVectorizer
from emofast.text.vectorizers import CountVectorizer
from emofast.text.weighting import TfidfTransformer

_stock_configure = LokyBackend.configure


def _start_worker(initializer: Callable[..., object] | None, arguments: tuple[Any, ...]) -> None:
    patch()
    if initializer:
        initializer(*arguments)


class _PatchingLoky:
    """joblib's workers are new processes. It replaces idle ones when their initializer changes."""

    def configure(self: Any, *args: Any, **options: Any) -> Any:
        given = getattr(self, "backend_kwargs", {}) | options
        own = given.get("initializer"), given.get("initargs", ())
        options.update(initializer=_start_worker, initargs=own)
        return _stock_configure(self, *args, **options)


# TfidfVectorizer needs nothing of its own: it is a CountVectorizer that holds a TfidfTransformer.
_ACCELERATED: dict[type, tuple[type, tuple[str, ...]]] = {
    decomposition.LatentDirichletAllocation: (
        LatentDirichletAllocation,
        ("fit", "partial_fit", "transform", "score", "perplexity"),
    ),
    decomposition.MiniBatchNMF: (MiniBatchNMF, ("fit_transform", "partial_fit", "transform")),
    decomposition.NMF: (NMF, ("fit_transform", "transform")),
    decomposition.TruncatedSVD: (TruncatedSVD, ("fit_transform", "transform")),
    text.TfidfTransformer: (TfidfTransformer, ("fit", "transform")),
    text.CountVectorizer: (CountVectorizer, ("fit_transform",)),
    text.HashingVectorizer: (HashingVectorizer, ("transform",)),
}
_replaced: dict[tuple[type, str], Any] = {}
_lock = threading.Lock()


def _replacements(theirs: type) -> dict[str, Any]:
    if theirs not in _ACCELERATED:
        inherits_kernels = issubclass(theirs, tuple(_ACCELERATED))
        return {} if inherits_kernels else reporting_methods(theirs, "there is no kernel for it")
    if obstacle := version_obstacle(theirs):
        return reporting_methods(theirs, obstacle)
    ours, names = _ACCELERATED[theirs]
    return {name: vars(ours)[name] for name in (*names, *HOOKS.get(theirs, ()))}


def patch() -> None:
    """Accelerate scikit-learn's classes, here and in joblib's workers. A second call does nothing.

    They are `CountVectorizer`, `HashingVectorizer`, `TfidfTransformer`, `TfidfVectorizer`, `NMF`,
    `MiniBatchNMF`, `LatentDirichletAllocation` and `TruncatedSVD`. Their methods are replaced, so
    the patch also holds for earlier imports and for objects that exist already.

    Examples
    --------
    >>> import emofast
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> emofast.accel.patch()
    >>> CountVectorizer().fit_transform(["so glad", "so sad"] * 5000).shape
    (10000, 3)
    >>> emofast.accel.unpatch()
    """
    with _lock:
        if _replaced:
            return
        methods = {cls: _replacements(cls) for cls in text_and_decomposition_estimators()}
        methods[LokyBackend] = {"configure": _PatchingLoky.configure}
        for theirs, replacements in methods.items():
            for name, method in replacements.items():
                _replaced[theirs, name] = vars(theirs).get(name)
                setattr(theirs, name, method)


def unpatch() -> None:
    """Give scikit-learn its own methods back. Fitted models keep working.

    Examples
    --------
    >>> import emofast
    >>> emofast.accel.patch()
    >>> emofast.accel.unpatch()
    >>> emofast.accel.is_patched()
    False
    """
    with _lock:
        for (theirs, name), method in _replaced.items():
            if method:
                setattr(theirs, name, method)
            else:  # it was inherited
                delattr(theirs, name)
        _replaced.clear()


def is_patched() -> bool:
    """Say whether `patch` is in force in this process.

    Returns
    -------
    bool
        True from `patch` until `unpatch`.

    Examples
    --------
    >>> import emofast
    >>> emofast.accel.is_patched()
    False
    """
    return bool(_replaced)


@contextmanager
def patched() -> Iterator[None]:
    """Patch for the length of a ``with`` block, in all threads, and then put back what was.

    Examples
    --------
    >>> import emofast
    >>> with emofast.accel.patched():
    ...     emofast.accel.is_patched()
    True
    """
    was_patched = is_patched()
    patch()
    try:
        yield
    finally:
        if not was_patched:
            unpatch()
