"""The private names of scikit-learn that emofast relies on, and what happens without them.

Any release may drop one. The estimator that needs it then runs in scikit-learn, and says so.
"""

import inspect
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

import sklearn
from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer

from emofast._kernels.arrays import Array
from emofast._kernels.routing import accelerated, logger

Decorated = TypeVar("Decorated")

# Private methods that our subclasses, and so the patch, replace.
HOOKS: dict[type, tuple[str, ...]] = {
    NMF: ("_fit_transform",),
    CountVectorizer: ("_count_vocab", "_sort_features", "_limit_features"),
}
# Private methods that the kernels pass over, and so must find not overridden.
NMF_START = ("_check_w_h",)
NGRAM_ANALYSIS = ("_word_ngrams", "_char_ngrams", "_char_wb_ngrams")
HASHER = ("_get_hasher",)
LDA_STEPS = (
    "_approx_bound",
    "_check_non_neg_array",
    "_e_step",
    "_em_step",
    "_init_latent_vars",
    "_perplexity_precomp_distr",
    "_unnormalized_transform",
)
MINIBATCH_STEPS = ("_fit_transform", "_minibatch_convergence", "_minibatch_step", "_solve_W")
# What a MiniBatchNMF keeps from one call to the next, so that either library can go on with it.
MINIBATCH_HISTORY = ("_components_numerator", "_components_denominator")
_MINIBATCH_SETTINGS = ("_beta_loss", "_rho", "_transform_max_iter")
# Where `clone` looks for the choice of `set_output`.
OUTPUT_CONFIG = "_sklearn_output_config"
# Where a TfidfVectorizer keeps its TfidfTransformer.
INNER_TRANSFORMER = "_tfidf"

_NMF_SETUP = (*NMF_START, "_check_params", "_compute_regularization")
_METHODS_NEEDED: dict[type, tuple[str, ...]] = {
    NMF: (*HOOKS[NMF], *_NMF_SETUP),
    MiniBatchNMF: (*MINIBATCH_STEPS, *_NMF_SETUP),
    CountVectorizer: (*HOOKS[CountVectorizer], *NGRAM_ANALYSIS),
    HashingVectorizer: (*HASHER, *NGRAM_ANALYSIS),
    LatentDirichletAllocation: LDA_STEPS,
    TfidfTransformer: (),
    TruncatedSVD: (),
}

# scikit-learn's own methods, taken before emofast.accel puts ours in their place.
STOCK = {cls: dict(vars(cls)) for cls in _METHODS_NEEDED}


def _find(name: str) -> Any:
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        return None


def _any_number(kind: type, *bounds: Any, closed: str) -> type:
    return kind


def _any_string(options: set[str]) -> type:
    return str


# Without these, only a parameter's type is checked.
Interval = _find("sklearn.utils._param_validation:Interval") or _any_number
StrOptions = _find("sklearn.utils._param_validation:StrOptions") or _any_string
_fit_context = _find("sklearn.base:_fit_context")
_align_api = _find("sklearn.feature_extraction.text:_align_api_if_sparse")


def _lacking(cls: type) -> list[str]:
    names = [name for name in _METHODS_NEEDED[cls] if not hasattr(cls, name)]
    if cls is MiniBatchNMF:  # only a fit makes these attributes, so look for them in its code
        methods = filter(inspect.isfunction, STOCK[cls].values())
        used = {name for method in methods for name in method.__code__.co_names}
        names += [name for name in (*MINIBATCH_HISTORY, *_MINIBATCH_SETTINGS) if name not in used]
    if not _fit_context and cls not in (CountVectorizer, HashingVectorizer):
        names.append("_fit_context")
    # Releases without this setting have no need of the function.
    if not _align_api and "sparse_interface" in sklearn.get_config():
        returns_sparse = cls in (CountVectorizer, HashingVectorizer, TfidfTransformer)
        names += ["_align_api_if_sparse"] if returns_sparse else []
    return names


@cache
def version_obstacle(cls: type) -> str | None:
    """Why this class cannot be accelerated in the installed version, if so. It warns once."""
    if not (names := _lacking(cls)):
        return None
    obstacle = f"version {sklearn.__version__} lacks {', '.join(names)}"
    logger.warning("emofast leaves %s to scikit-learn: %s", cls.__name__, obstacle)
    return obstacle


def left_to_scikit_learn(estimator: object, call: str, cls: type) -> bool:
    """Whether `cls` has a `version_obstacle`. If so, the call is logged."""
    obstacle = version_obstacle(cls)
    return bool(obstacle) and not accelerated(estimator, call, obstacle)


def hooking(cls: type) -> Callable[[Decorated], Decorated]:
    """Mark a subclass that replaces the `HOOKS` of `cls`. It loses them if they cannot work."""

    def decorate(subclass: Decorated) -> Decorated:
        for name in HOOKS[cls] if _lacking(cls) else ():
            delattr(subclass, name)
        return subclass

    return decorate


def checking_parameters(fit: Decorated) -> Decorated:
    """Make a fitting method check the parameters first, as scikit-learn's do."""
    return _fit_context(prefer_skip_nested_validation=True)(fit) if _fit_context else fit


def check_parameters(estimator: Any) -> None:
    """Hold the parameters to the estimator's ``_parameter_constraints``."""
    if hasattr(estimator, "_validate_params"):
        estimator._validate_params()


def constraints_of(cls: type) -> dict[str, Any]:
    return getattr(cls, "_parameter_constraints", {})


def in_sklearn_flavour(matrix: Any) -> Any:
    """As a sparse matrix or a sparse array, whichever scikit-learn is set to return."""
    return _align_api(matrix) if _align_api else matrix


def check_nmf_parameters(nmf: Any, X: Any) -> None:
    """Refuse parameters that do not go together. It must come before `nmf_start`."""
    nmf._check_params(X)


def nmf_start(nmf: Any, X: Any, W: Any, H: Any, update_terms: bool) -> tuple[Array, Array]:
    W, H = nmf._check_w_h(X, W, H, update_terms)
    return W, H


def nmf_penalties(nmf: Any, X: Any) -> list[float]:
    """L1 on the documents and on the terms, then L2 on each."""
    return [float(penalty) for penalty in nmf._compute_regularization(X)]


class MinibatchSettings(NamedTuple):
    beta: float
    memory: float  # what the earlier steps count for in the next
    transform_max_iter: int


def minibatch_settings(nmf: Any) -> MinibatchSettings:
    """As `check_nmf_parameters` worked them out when the fit began."""
    return MinibatchSettings(*(getattr(nmf, name) for name in _MINIBATCH_SETTINGS))
