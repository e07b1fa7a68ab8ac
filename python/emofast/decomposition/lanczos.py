"""The leading eigenvectors of a Gram matrix, by block Lanczos with thick restarts."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from emofast._kernels.arrays import Array
from emofast._kernels.layout import TILE_ROWS, aligned_zeros, pad, round_up
from emofast.decomposition.dense_algebra import combine, gram_schmidt, orthonormalize, remove

# Writes the Gram matrix times its first argument into its second.
GramProduct = Callable[[Array, Array], object]

_MOST_RESTARTS = 100  # text needs one or two
_DIGITS_PER_STEP = 0.7  # residuals seldom shrink faster, so an earlier check would be wasted
_STRAY = 1 / 16  # at most about this share of a step's rounding falls along any one vector
_EQUAL = 2e-5  # a hidden copy of an eigenvalue this close to the last would change nothing


def _capacity(k: int, width: int) -> int:
    """Blocks in a full basis: a small multiple of the result."""
    return max(round_up(5 * k, width) // width, 16)


def leading_eigenpairs(
    apply: GramProduct, n: int, k: int, dtype: np.dtype[Any], tol: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The k largest eigenvalues, and their vectors as a padded block.

    It stops when each residual is below `tol` times its eigenvalue.
    """
    width = 8 if k <= 24 or dtype == np.float64 else 16
    while (_capacity(k, width) + 2) * width < n:
        values, vectors = _iterate(apply, _Basis(n, k, width, dtype, rng), k, tol)
        # A block finds at most `width` copies of an eigenvalue, so that many may hide more.
        first, last = values[: max(k - width + 1, 0)], values[width - 1 :]
        margin = max(tol * tol, 64 * float(np.finfo(dtype).eps))
        if not (
            (first - last <= margin * first) & (last > (1 + _EQUAL) * values[-1] + margin)
        ).any():
            return values, vectors
        width *= 2
    identity = pad(np.eye(n, dtype=dtype))
    gram = aligned_zeros(identity.shape, dtype)
    apply(identity, gram)
    wanted = (
        {"subset_by_index": (n - k, n - 1), "driver": "evx"} if 8 * k <= n else {"driver": "evd"}
    )
    values, vectors = linalg.eigh(gram[:n, :n].astype(np.float64), check_finite=False, **wanted)
    return values[::-1][:k], pad(vectors[:, ::-1][:, :k], dtype)


class _Basis:
    """Blocks that span a Krylov space of the Gram matrix G, and G's projection on them.

    In exact arithmetic a new block overlaps only the last two. Rounding adds a drift toward the
    others, which each step multiplies by up to |G| over the least singular value of the coupling.
    It does no harm below the root of epsilon (Simon 1984), so it is only removed on nearing that.
    """

    def __init__(self, n: int, k: int, width: int, dtype: np.dtype[Any], rng: np.random.Generator):
        self.shape, self.rng, self.epsilon = (n, width), rng, float(np.finfo(dtype).eps)
        self.capacity = _capacity(k, width)
        self.blocks = aligned_zeros((self.capacity + 1, round_up(n, TILE_ROWS), width), dtype)
        self.projected = np.zeros((self.capacity * width,) * 2)  # its upper triangle
        self.held = 0  # the leading blocks, which a restart has filled with Ritz vectors
        self.drift, self.has_drifted = 0.0, False
        self.blocks[0, :n] = rng.random((n, width), np.float32) - 0.5
        orthonormalize(self.blocks[0], self.shape, rng)

    def extend(self, apply: GramProduct, j: int) -> Array:
        """Make block j + 1 from G times block j. Returns their coupling."""
        width, block, earlier = self.shape[1], self.blocks[j + 1], self.blocks[: j + 1]
        apply(earlier[j], block)
        recent = 0 if j == self.held else j - 1
        column = self.projected[: (j + 1) * width, j * width : (j + 1) * width]
        column[recent * width :] = remove(earlier[recent:], block)
        scale = np.abs(self.projected.diagonal()).max()
        coupling = orthonormalize(block, self.shape, self.rng, earlier, scale)

        singular_values = np.linalg.svd(coupling, compute_uv=False)
        least = singular_values[-1]
        growth = (scale + singular_values[0]) / least if least else np.inf
        before, self.drift = self.drift, (self.drift + _STRAY * self.epsilon) * growth
        harmless = np.sqrt(self.epsilon)
        if self.drift * growth < harmless and self.held < j < self.capacity - 1:
            self.has_drifted = True
            return coupling
        if not before or self._remove_drift_of_pair(j) > harmless or self.drift > harmless:
            overlap = remove(earlier, block)
            column += overlap @ coupling
            while (size := np.linalg.norm(overlap)) > harmless:  # the block has lost length
                coupling = orthonormalize(block, self.shape, self.rng, earlier, 1.0) @ coupling
                overlap = remove(earlier, block) if size > 0.5 else 0 * overlap
        self.drift = 0.0
        return coupling

    def _remove_drift_of_pair(self, j: int) -> float:
        """Clean both blocks that the next step uses, in one reading. Returns the drift found."""
        last_two = self.blocks[j : j + 2]
        pair = np.concatenate(last_two, axis=1)
        overlap = remove(self.blocks[:j], pair)
        last_two[0], last_two[1] = np.hsplit(pair, 2)
        remove(last_two[0], last_two[1])  # their own overlap would pile up from step to step
        return float(np.linalg.norm(overlap))

    def ritz_pairs(self, j: int) -> tuple[Array, Array]:
        """The eigenvalues of the projection on blocks up to j, the largest first, and vectors."""
        size = (j + 1) * self.shape[1]
        values, weights = linalg.eigh(self.projected[:size, :size], lower=False, driver="evd")
        return values[::-1], weights[:, ::-1]

    def vectors(self, weights: Array) -> Array:
        """Drift points along the leading eigenvectors, so Gram-Schmidt takes it out of the rest."""
        vectors = combine(self.blocks[: len(weights) // self.shape[1]], weights)
        return gram_schmidt(vectors, weights.shape[1]) if self.has_drifted else vectors

    def restart(self, k: int, values: Array, weights: Array) -> None:
        """Keep the best Ritz vectors of a full basis, and the block that follows it."""
        width = self.shape[1]
        self.held = (self.capacity + round_up(k, width) // width) // 3 + 1
        size = self.held * width
        kept = combine(self.blocks[: self.capacity], weights[:, :size])
        for i in range(self.held):
            self.blocks[i] = kept[:, i * width : (i + 1) * width]
        self.blocks[self.held] = self.blocks[self.capacity]
        self.projected[:] = 0
        self.projected[:size, :size] = np.diag(values[:size])


def _allowed_residuals(values: Array, tol: float, epsilon: float) -> Array:
    """Rounding sets a floor: that of the projection, or for a negligible value, of the basis."""
    negligible = values < np.sqrt(epsilon) * values[0]
    rounding = np.where(negligible, epsilon, np.finfo(np.float64).eps)
    allowed: Array = tol * values + 8 * rounding * values[0]
    return allowed


def _iterate(apply: GramProduct, basis: _Basis, k: int, tol: float) -> tuple[Array, Array]:
    width = basis.shape[1]
    steps_to_check = 2 * k / width
    for _ in range(_MOST_RESTARTS):
        for j in range(basis.held, basis.capacity):
            coupling = basis.extend(apply, j)
            steps_to_check -= 1
            if steps_to_check > 0 and j + 1 < basis.capacity:
                continue
            values, weights = basis.ritz_pairs(j)
            residuals = np.linalg.norm(coupling @ weights[-width:, :k], axis=0)
            allowed = _allowed_residuals(values[:k], tol, basis.epsilon)
            if (residuals <= allowed).all():
                return values[:k], basis.vectors(weights[:, :k])
            missing_digits = np.log10((residuals / np.where(allowed > 0, allowed, 1)).max())
            steps_to_check = max(missing_digits / _DIGITS_PER_STEP, (j + 1) / 16)
        basis.restart(k, values, weights)
    warnings.warn("Lanczos did not reach its tolerance; raise tol.", ConvergenceWarning, 2)
    return values[:k], basis.vectors(np.eye(basis.held * width, k))
