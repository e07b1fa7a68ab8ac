"""Fitting a softmax whose penalty, scale and favour for rare classes come from held-out rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse, special

from emofast._kernels.arrays import Array, Floats
from emofast.emotion.heads.learnt import to_probabilities
from emofast.emotion.learning.regression import Regression, Weights, cross_entropy

FOLDS = 5  # each fit then sees most of the rows

_ENOUGH_HELD_OUT = 2000  # rows; more would cost time and change no choice
_ENOUGH_TO_CHOOSE = 12_000  # rows; the best penalty on a summed loss hardly depends on their number
_ENOUGH_PER_CLASS = 1000  # rows, where the classes are so many that this is more
_USUAL_PENALTY = 0.5  # where the search starts
_PENALTY_STEP = 3.0  # a factor; the loss changes little within it
_MOST_STEPS = 4  # from the usual penalty, either way
_STEP_COST = 1.0  # in log likelihood, times the steps squared: a few rows must not decide alone
_BALANCE = 0.5  # a row weighs its class's size to minus this power; an offset does the rest
_CURVATURE = 0.3  # over the number of classes
_SOLVER = {"maxiter": 60, "maxcor": 5, "ftol": 1e-3}
_SCALE_PRIOR = 2.0  # the penalty on the squared logarithm of the logits' factor
_SHARES_PRIOR = 2.0  # and on how far the shares' factor is from 1
_FAVOURS = np.linspace(0, 1.25, 11)  # times minus the logarithm of a class's share


@dataclass(frozen=True)
class Examples:
    """Labelled texts as features.

    Attributes
    ----------
    dense, sparse : a row per text
    start : ndarray, a row per dense feature and a column per class
        The weights to which the penalty draws.
    codes : ndarray, one per text
    copies : ndarray, one per text
        A number that equal texts share, which keeps them in one fold.
    trust : float
        About how many rows the start is worth.
    """

    dense: Floats
    sparse: sparse.csr_array
    start: Floats
    codes: Array
    copies: Array
    trust: float

    @property
    def n_classes(self) -> int:
        return int(self.start.shape[1])

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes, minlength=self.n_classes)

    @property
    def log_shares(self) -> Floats:
        smoothed = self.sizes + 1
        return np.asarray(np.log(smoothed / smoothed.sum()), np.float32)

    @property
    def say(self) -> float:
        """How much these rows count against the start, from 0 to 1."""
        return 1 / (1 + (self.trust / len(self.codes)) ** 2)

    def penalty(self, steps: int) -> float:
        return float(_USUAL_PENALTY * _PENALTY_STEP**steps / self.say)

    def take(self, rows: Array) -> "Examples":
        parts = self.dense[rows], self.sparse[rows], self.start, self.codes[rows]
        return Examples(*parts, self.copies[rows], self.trust)

    def folds(self, n_folds: int, seed: int) -> Array:
        """Each row's fold. The distinct texts of each class are dealt out in turn."""
        _, firsts, text_of = np.unique(self.copies, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(seed).random(len(firsts))
        places = np.lexsort([shuffled, self.codes[firsts]]).argsort()
        return np.asarray(places[text_of] % n_folds)


class Solution(NamedTuple):
    """Calibrated logits are ``dense @ weights.dense + sparse @ weights.sparse + bias``."""

    weights: Weights
    bias: Array
    favour: Array
    penalty: float

    def probabilities(self, examples: Examples) -> Array:
        logits = _logits(examples, self.weights) + self.bias
        return to_probabilities(logits.T, self.favour).T


def _logits(examples: Examples, weights: Weights) -> Array:
    return np.asarray(examples.dense @ weights.dense + examples.sparse @ weights.sparse)


class _Softmax:
    """Logits as if all classes were as common, for one set of rows and any penalty."""

    def __init__(self, examples: Examples) -> None:
        k, self._start = examples.n_classes, examples.start
        sizes = np.maximum(examples.sizes, 1)[examples.codes] ** -_BALANCE
        # With a class's numbers side by side in memory, sums over the classes are quick.
        self._targets = np.zeros((len(sizes), k), np.float32, "F")
        self._targets[np.arange(len(sizes)), examples.codes] = sizes / sizes.mean()
        offsets = examples.dense @ examples.start + (1 - _BALANCE) * examples.log_shares
        self._offsets = np.asfortranarray(offsets)
        # Only differences between classes count, so one column fewer gives the same fit.
        self._contrasts = linalg.helmert(k).astype(np.float32)
        self._regression = Regression(examples.dense, examples.sparse, _CURVATURE / k)

    def _loss(self, rows: Array) -> tuple[float, Array]:
        logits = self._offsets + (self._contrasts.T @ rows.T).T
        value, errors = cross_entropy(logits, self._targets)
        return value, errors @ self._contrasts.T

    def solve(self, penalty: float, near: Weights | None) -> Weights:
        """In contrasts, and less the start."""
        return self._regression.solve(self._loss, len(self._contrasts), penalty, near, **_SOLVER)

    def per_class(self, solved: Weights) -> Weights:
        dense, own = (part @ self._contrasts for part in solved)
        return Weights(self._start + dense, own)


class _Calibration(NamedTuple):
    """The factors of the logits and of the classes' log shares that fit held-out rows best."""

    loss: float
    scale: float
    by_shares: float

    @classmethod
    def fit(cls, logits: Array, codes: Array, log_shares: Array) -> "_Calibration":
        logits = np.asfortranarray(logits, float)
        targets = np.asfortranarray(np.eye(len(log_shares))[codes])

        def objective(point: Array) -> tuple[float, Array]:
            scaled = np.exp(point[0]) * logits
            value, errors = cross_entropy(scaled + (1 + point[1]) * log_shares, targets)
            gradient = np.array([(errors * scaled).sum(), errors.sum(axis=0) @ log_shares])
            pulls = np.array([_SCALE_PRIOR, _SHARES_PRIOR]) * point
            return value + pulls @ point, gradient + 2 * pulls

        bounds = [(-5, 5)] * 2
        best = optimize.minimize(objective, np.zeros(2), jac=True, bounds=bounds, tol=1e-5)
        return cls(best.fun, float(np.exp(best.x[0])), float(1 + best.x[1]))


def _best_favour(logits: Array, log_shares: Array) -> Array:
    """The one with the highest macro F1, counted in probabilities: few labels are too noisy."""
    chances = special.softmax(logits, axis=1)

    def expected_f1(favour: Array) -> float:
        answers = np.eye(len(favour))[(logits + favour).argmax(axis=1)]
        totals = np.maximum((answers + chances).sum(axis=0), 1e-9)
        return float(((answers * chances).sum(axis=0) / totals).sum())

    return max(np.outer(_FAVOURS, -log_shares), key=expected_f1)


class _Trial(NamedTuple):
    steps: int
    solved: list[Weights | None]
    logits: Array
    calibration: _Calibration

    @property
    def cost(self) -> float:
        return self.calibration.loss + _STEP_COST * self.steps**2


def _best_trial(examples: Examples, seed: int) -> _Trial:
    """Walk from the usual penalty for as long as the held-out rows grow likelier."""
    n, k = len(examples.codes), examples.n_classes
    n_folds = max(FOLDS, FOLDS * n // max(_ENOUGH_TO_CHOOSE, _ENOUGH_PER_CLASS * k))
    fold_of, fits, held_out = examples.folds(n_folds, seed), [], list[Examples]()
    for fold in range(FOLDS):
        others = (fold_of != fold) & (fold_of < FOLDS)
        # A row whose class has no other text says nothing of the penalty.
        rows = (fold_of == fold) & np.isin(examples.codes, examples.codes[others])
        if rows.any() and sum(len(part.codes) for part in held_out) < _ENOUGH_HELD_OUT:
            fits.append(_Softmax(examples.take(others)))
            held_out.append(examples.take(rows))
    codes = np.concatenate([np.zeros(0, int), *(part.codes for part in held_out)])

    def trial(steps: int, before: _Trial | None) -> _Trial:
        solved: list[Weights | None] = []
        logits = [np.zeros((0, k))]
        for i, (fit, part) in enumerate(zip(fits, held_out, strict=True)):
            # Only its own fold's weights may start a fit: another's have seen the held-out rows.
            solved.append(
                weights := fit.solve(examples.penalty(steps), before and before.solved[i])
            )
            logits.append(_logits(part, fit.per_class(weights)))
        found = np.vstack(logits)
        return _Trial(steps, solved, found, _Calibration.fit(found, codes, examples.log_shares))

    best = trial(0, None)
    for step in -1, 1:
        while step * best.steps in range(_MOST_STEPS):
            if (further := trial(best.steps + step, best)).cost >= best.cost:
                break
            best = further
    return best


def learn(examples: Examples, seed: int) -> Solution:
    best, fit, log_shares = _best_trial(examples, seed), _Softmax(examples), examples.log_shares
    _, scale, by_shares = best.calibration
    penalty, bias = examples.penalty(best.steps), by_shares * log_shares
    dense, own = fit.per_class(fit.solve(penalty, next(iter(best.solved), None)))
    favour = _best_favour(scale * best.logits + bias, log_shares)
    # A favour that cancels the bias leaves the choice to the start.
    favour = examples.say * favour - (1 - examples.say) * bias
    return Solution(Weights(scale * dense, scale * own), bias, favour, penalty)


def cross_validate(examples: Examples, seed: int) -> Array:
    """Each row's probabilities from a whole fit, choices included, that never saw its text."""
    fold_of = examples.folds(FOLDS, seed)
    probabilities = np.full((len(fold_of), examples.n_classes), 1 / examples.n_classes)
    for fold in np.unique(fold_of):
        if not (rows := fold_of == fold).all():
            solution = learn(examples.take(~rows), seed)
            probabilities[rows] = solution.probabilities(examples.take(rows))
    return probabilities
