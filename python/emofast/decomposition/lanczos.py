"""The leading eigenvectors of a Gram matrix, by block Lanczos with thick restarts."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from emofast._kernels.arrays import Array
from emofast._kernels.layout import TILE_ROWS, aligned_zeros, pad, round_up
from emofast.decomposition.dense_algebra import combine, orthonormalize, remove

# Writes the Gram matrix times its first argument into its second.
GramProduct = Callable[[Array, Array], object]

_MOST_RESTARTS = 100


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
        values, vectors = _iterate(apply, n, k, width, dtype, tol, rng)
        # A block finds at most `width` copies of an eigenvalue, so that many may hide more.
        first, last = values[: max(k - width + 1, 0)], values[width - 1 :]
        margin = max(tol * tol, 64 * float(np.finfo(dtype).eps))
        if not ((first - last <= margin * first) & (last > (1 + 2e-5) * values[-1] + margin)).any():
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


def _iterate(
    apply: GramProduct,
    n: int,
    k: int,
    width: int,
    dtype: np.dtype[Any],
    tol: float,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    capacity = _capacity(k, width)
    basis = aligned_zeros((capacity + 1, round_up(n, TILE_ROWS), width), dtype)
    projected = np.zeros((capacity * width, capacity * width))  # basis' G basis, upper triangle
    basis[0, :n] = rng.random((n, width), np.float32) - 0.5
    orthonormalize(basis[0], (n, width), rng)
    epsilon = float(np.finfo(dtype).eps)

    held, next_check = 0, 2 * k
    for _ in range(_MOST_RESTARTS):
        for j in range(held, capacity):
            size, block = (j + 1) * width, basis[j + 1]
            apply(basis[j], block)
            # In exact arithmetic only the last two blocks overlap the new one.
            recent = 0 if j == held else j - 1
            column = projected[:size, size - width : size]
            column[recent * width :] = remove(basis[recent : j + 1], block)
            column += remove(basis[: j + 1], block)
            scale = np.abs(projected.diagonal()).max()
            coupling = orthonormalize(block, (n, width), rng, basis[: j + 1], scale)
            if size < next_check and j + 1 < capacity:
                continue
            next_check = size + size // 10
            values, ritz = linalg.eigh(projected[:size, :size], lower=False, driver="evd")
            values, ritz = values[::-1], ritz[:, ::-1]
            residuals = np.linalg.norm(coupling @ ritz[-width:, :k], axis=0)
            if (residuals <= tol * values[:k] + 8 * epsilon * values[0]).all():
                return values[:k], combine(basis[: j + 1], ritz[:, :k])

        held = (capacity + round_up(k, width) // width) // 3 + 1
        kept = combine(basis[:capacity], ritz[:, : held * width])
        for i in range(held):
            basis[i] = kept[:, i * width : (i + 1) * width]
        basis[held], next_check = basis[capacity], 0
        projected[:] = 0
        projected[: held * width, : held * width] = np.diag(values[: held * width])
    warnings.warn("Lanczos did not reach its tolerance; raise tol.", ConvergenceWarning, 2)
    return values[:k], combine(basis[:held], np.eye(held * width, k))
